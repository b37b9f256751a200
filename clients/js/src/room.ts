import { selfIn, type Arrival } from './arrival.js';
import { clock } from './clock.js';
import { Commands } from './commands.js';
import { Contents, type Turnover } from './contents.js';
import { Emitter } from './emitter.js';
import { HoldfastError } from './error.js';
import { checkNumbers, Inputs, MAX_IN_WORLD } from './inputs.js';
import { Playback } from './playback.js';
import { Prediction } from './prediction.js';
import { fetchScene, sceneUrl } from './scene.js';
import { closedError, type Session } from './session.js';
import type { Solver } from './solver.js';
import type { Command, Input, Landing, RayHit, RoomEvents, RoomObject, Scene, Socket, Stats, User, Vec3, View, Workings, You, Zone } from './types.js';
import type { EventMessage, ServerMessage } from './wire.js';

// The server pauses states once half a second's worth is unacknowledged. They are counted and not
// timed, since that many may arrive at once.
const ACKS_A_SECOND = 10;
// After longer than this away, the user may have gone anywhere in their own room meanwhile.
const LONG_ABSENCE = 2;

// A spectator is told only `seq` and `epoch`.
const BODILESS: You = {
  seq: 0,
  epoch: 0,
  origin: [0, 0, 0],
  yaw: 0,
  feet: [0, 0, 0],
  head: [0, 0, 0, 0, 0, 0, 1],
  grounded: false,
  fade: 0,
  bump: [],
};

// The kinds of event that listeners get as they came.
const PASSED_ON = ['grab', 'release', 'refused', 'stop', 'socket', 'unsocket', 'respawn', 'zone_enter', 'zone_leave', 'moved', 'locked', 'unlocked', 'reset'] as const;

/** Your connection to one room, and what is known of that room. `connect` makes one. */
export class Room extends Emitter<RoomEvents> {
  readonly #session: Session;
  readonly #contents = new Contents();
  readonly #commands = new Commands();
  readonly #inputs = new Inputs();
  readonly #prediction = new Prediction(this.#contents.objects, this.#contents.sockets);
  // Each link sets these, and the first has done so before `connect` hands the room out.
  #self: User = { id: 0, name: '', role: 'spectator' };
  #solver!: Solver;
  #sceneUrl!: URL;
  #playback!: Playback;
  #resume?: string;
  #followed?: number;
  #you = BODILESS;
  #tick = 0;
  #heardAt = Infinity;
  #unacknowledged = 0;
  #statesPerAck = 1;
  /** What to tell listeners of a new link, once its first state is in. */
  #announce?: (arrived: boolean) => void;

  private constructor(session: Session) {
    super();
    this.#session = session;
  }

  /** @internal */
  static async enter(session: Session): Promise<Room> {
    const room = new Room(session);
    let failure: HoldfastError | undefined;
    // Whoever awaits this has yet to add their listeners, and messages may have come during the download.
    const release = room.holdBack(['message', 'error']);
    await session.open({
      arrived: (arrival) => room.#arrived(arrival),
      message: (message) => room.#receive(message),
      lost(cause) {
        room.#commands.abandon(cause);
        room.emit('disconnect', cause);
      },
      closed(cause) {
        room.#commands.abandon(cause ?? closedError());
        room.#announce?.(false);
        room.emit('close', (failure = cause));
      },
    });
    if (failure) throw failure;
    setTimeout(() => release());
    return room;
  }

  /** Your own user id. It changes only with a `reconnect` that has not `resumed`. */
  get id(): number {
    return this.#self.id;
  }

  /** Your own id, name and role, as the server settled them. */
  get self(): User {
    return this.#self;
  }

  /** A secret with which `connect` comes back as this user, within a minute of a lost link. */
  get resume(): string {
    return this.#resume!;
  }

  /** The server's latest word on you. A spectator has no body, and stays at the world's origin. */
  get you(): You {
    return this.#you;
  }

  /** Everyone else in the room, as of the latest state. */
  get users(): ReadonlyMap<number, User> {
    return this.#contents.users;
  }

  /** The objects, as of the latest state. */
  get objects(): ReadonlyMap<number, RoomObject> {
    return this.#contents.objects;
  }

  /** The scene's sockets, by name. */
  get sockets(): ReadonlyMap<string, Socket> {
    return this.#contents.sockets;
  }

  /** The scene's zones, by name. */
  get zones(): ReadonlyMap<string, Zone> {
    return this.#contents.zones;
  }

  /** The number of the last input sent on this link. The server has applied it once `you.seq` has come up to it. */
  get seq(): number {
    return this.#inputs.seq;
  }

  /** False between `disconnect` and `reconnect`, and after `close`. */
  get connected(): boolean {
    return this.#session.connected;
  }

  get stats(): Stats {
    const { corrections, lastCorrection } = this.#prediction;
    const { heartbeat, traffic } = this.#session;
    return { roundTrip: heartbeat.roundTrip, delay: this.#playback.delay, ...traffic, corrections, lastCorrection };
  }

  /** Reports one frame of tracking and intent. Call it every frame: the body only moves with input. */
  input(input: Input): void {
    const now = clock();
    const { frame, sent } = this.#inputs.next(input, now, this.connected);
    const message = this.#solver.frame(frame, this.#tick, sent);
    if (sent) {
      this.#session.send(message);
      this.#unacknowledged = 0;
    }
    const touches = this.#prediction.stepped(this.#solver, frame, sent, now);
    this.#inputs.follow(this.#prediction.you ?? this.#you);
    for (const touch of touches) this.emit('touch', touch);
  }

  /** What to draw now. Call it after `input`, so that it answers this frame. */
  view(): View {
    const now = clock();
    const played = this.#playback.view(now);
    const view: View = { ...this.#prediction.view(this.#you, played, now), users: played.users, objects: new Map(), values: new Map() };
    for (const [id, { pose, value }] of played.objects) {
      view.objects.set(id, pose);
      if (value !== undefined) view.values.set(id, value);
    }
    return view;
  }

  /** The first surface along a ray, of the scene or of an object that you do not hold. It needs prediction. */
  raycast(origin: Vec3, direction: Vec3, range = 100): RayHit | undefined {
    checkNumbers('origin', origin, 3, MAX_IN_WORLD);
    checkNumbers('direction', direction, 3);
    return this.#solver.ray(origin, direction, range);
  }

  /** What the server would make of a teleport to this point. It needs prediction. */
  checkTeleport(point: Vec3): Landing {
    checkNumbers('point', point, 3, MAX_IN_WORLD);
    return this.#solver.teleport(point);
  }

  /** The solver's workings within `range` metres of you, to draw. It needs prediction. */
  debug(range = 4): Workings {
    return this.#solver.workings(range);
  }

  /** Sends application data to everyone else, or to the user `to`. Returns false, and drops it, with no link. */
  send(topic: string, data?: unknown, to?: number): boolean {
    this.#session.send({ type: 'message', topic, data, to });
    return this.connected;
  }

  /** For an instructor. Resolves once it is done, with the `object` that a spawn made. */
  command(command: Command): Promise<{ object?: number }> {
    if (!this.connected) return Promise.reject(closedError());
    return this.#commands.ask((id) => this.#session.send({ ...command, type: 'command', id }));
  }

  /** Has the server send what this user would be sent, fingers and all, to draw from their head. With none, it stops. */
  follow(user?: number): void {
    this.#followed = user;
    this.#session.send({ type: 'follow', user });
  }

  /** Measures one round trip to the room, in seconds. */
  ping(): Promise<number> {
    return this.connected ? this.#session.heartbeat.ping() : Promise.reject(closedError());
  }

  /** Fetches the description of the static scene. */
  scene(): Promise<Scene> {
    return fetchScene(this.#sceneUrl);
  }

  /** Leaves the room, which lets go of whatever you hold. */
  close(): void {
    this.#session.close();
  }

  #arrived({ welcome, solver }: Arrival): void {
    const first = this.id === 0;
    const resumed = welcome.id === this.id && welcome.resume === this.#resume;
    this.#sceneUrl = sceneUrl(this.#session.url, welcome.scene.url);
    const turnover = this.#contents.enter(welcome, this.#sceneUrl, resumed);
    solver.start(welcome);
    [this.#self, this.#resume, this.#solver, this.#tick] = [selfIn(welcome), welcome.resume, solver, 0];
    this.#playback = new Playback(welcome);
    this.#statesPerAck = welcome.send_rate / ACKS_A_SECOND;
    this.#prediction.restart(solver);
    this.#inputs.restart(first ? this.#session.options.resume !== undefined : clock() - this.#heardAt > LONG_ABSENCE);
    if (first) return;
    // Until the first state there is no prediction for a listener to use.
    const release = this.holdBack();
    this.#announce = (arrived) => {
      this.#announce = undefined;
      release(() => arrived && this.#tellOfReturn(turnover, resumed));
    };
  }

  #tellOfReturn({ joined, left, added, removed }: Turnover, resumed: boolean): void {
    for (const user of left) this.emit('leave', user);
    for (const user of joined) this.emit('join', user);
    for (const object of removed) this.emit('removed', object);
    for (const object of added) this.emit('added', object);
    if (this.#followed) this.follow(resumed && this.users.has(this.#followed) ? this.#followed : undefined);
    this.emit('reconnect', { resumed });
  }

  #receive(message: ServerMessage): void {
    try {
      this.#handle(message);
    } catch (error) {
      this.#session.close(new HoldfastError('protocol', `the server sent an unreadable message: ${(error as Error).message}`));
    }
  }

  #handle(message: ServerMessage): void {
    switch (message.type) {
      case 'packed':
        return this.#state(message.bytes);
      case 'event':
        return this.#event(message);
      case 'result':
        return this.#commands.answer(message);
      case 'message':
        return this.emit('message', { topic: message.topic, data: message.data, from: message.from });
      case 'error':
        return this.emit('error', new HoldfastError(message.code, message.message, message.retry));
    }
  }

  #state(packed: Uint8Array): void {
    const now = (this.#heardAt = clock());
    const [state, verdict] = this.#solver.receive(packed);
    this.#tick = state.tick;
    this.#you = { ...BODILESS, ...state.you };
    const { users, objects } = this.#contents.apply(state);
    const stamp = this.#playback.add(state.tick, users, objects, now);
    this.#prediction.confirmed(this.#solver, verdict, state.you.seq, stamp, now);
    this.#inputs.confirm(state.you.seq);
    this.#inputs.follow(this.#prediction.you ?? this.#you);
    if (++this.#unacknowledged >= this.#statesPerAck) {
      this.#session.send({ type: 'ack', tick: state.tick });
      this.#unacknowledged = 0;
    }
    this.#announce?.(true);
    this.emit('state', state.tick);
  }

  #event({ solver: change, item, ...event }: EventMessage): void {
    if (change) {
      this.#solver.edit(change);
      this.#prediction.edited(this.#solver, event.object ?? 0, clock());
    }
    this.#changeUsers(event);
    this.#changeObjects(event, item);
    const name = PASSED_ON.find((each) => each === event.kind);
    if (name) this.emit(name, event as RoomEvents[typeof name]);
    this.emit('event', event);
  }

  #changeObjects({ kind, object: id = 0 }: EventMessage, item?: RoomObject): void {
    const known = this.#contents.objects.get(id);
    if (kind === 'added' && item) {
      const object = this.#contents.add(item, this.#sceneUrl);
      this.#playback.addObject(object);
      this.emit('added', object);
    } else if (kind === 'removed' && known) {
      this.#contents.objects.delete(id);
      this.#playback.removeObject(id);
      this.emit('removed', known);
    } else if (kind === 'locked' || kind === 'unlocked') {
      this.#contents.lock(id, kind === 'locked');
    }
  }

  #changeUsers(event: EventMessage): void {
    const { kind, user: id = 0 } = event;
    const { users } = this.#contents;
    const known = users.get(id);
    if (kind === 'join' && !known && id !== this.id) {
      const user = { id, name: event.name ?? '', role: event.role ?? 'participant' };
      users.set(id, user);
      this.emit('join', user);
    } else if (kind === 'leave' && known) {
      users.delete(id);
      this.#playback.removeUser(id);
      this.#solver.forget(id);
      this.emit('leave', known);
    }
  }
}
