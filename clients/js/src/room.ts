import { placementOf, type Placement } from './blend.js';
import { Emitter } from './emitter.js';
import { HoldfastError } from './error.js';
import { Inputs } from './inputs.js';
import type { Link } from './link.js';
import { OwnBody } from './own-body.js';
import { Playback } from './playback.js';
import { fetchScene, sceneUrl, withAbsoluteMesh } from './scene.js';
import type { Input, RoomEvents, RoomObject, Scene, Socket, User, View, You } from './types.js';
import type { EventMessage, ObjectNews, ServerMessage, State, Welcome } from './wire.js';

// The server pauses states after half a second without an acknowledgement.
const ACK_INTERVAL = 0.1;

// A spectator is told only `seq` and `epoch`.
const BODILESS: Omit<You, 'seq' | 'epoch'> = {
  origin: [0, 0, 0],
  yaw: 0,
  feet: [0, 0, 0],
  head: [0, 0, 0, 0, 0, 0, 1],
  grounded: false,
  fade: 0,
  bump: [],
};

// The kinds of event that listeners get as they came.
const PASSED_ON = ['grab', 'release', 'refused', 'stop', 'socket', 'unsocket', 'respawn'] as const;

const clock = () => performance.now() / 1000;
const closedError = () => new HoldfastError('closed', 'the connection is closed');

/** Your connection to one room, and what is known of that room. `connect` makes one. */
export class Room extends Emitter<RoomEvents> {
  /** Your own user id. */
  readonly id: number;
  /** The scene's sockets, by name. */
  readonly sockets: ReadonlyMap<string, Socket>;
  readonly #link: Link;
  readonly #sceneUrl: URL;
  readonly #users = new Map<number, User>();
  readonly #objects = new Map<number, RoomObject>();
  readonly #inputs = new Inputs();
  readonly #playback: Playback;
  readonly #pings = new Map<number, { resolve(): void; reject(error: HoldfastError): void }>();
  // The first state sets these, before `connect` hands the room out.
  #you!: You;
  #body!: OwnBody;
  #tick = 0;
  #ackedAt = -Infinity;
  #pingCount = 0;

  /** @internal */
  constructor(link: Link, url: URL, welcome: Welcome) {
    super();
    this.id = welcome.id;
    this.sockets = new Map(welcome.sockets?.map((socket) => [socket.name, socket]));
    this.#link = link;
    this.#sceneUrl = sceneUrl(url, welcome.scene.url);
    this.#playback = new Playback(welcome);
    for (const user of welcome.users) if (user.id !== this.id) this.#users.set(user.id, user);
    for (const object of welcome.objects) this.#objects.set(object.id, withAbsoluteMesh(object, this.#sceneUrl));
    link.listener = { message: (message) => this.#receive(message), closed: (cause) => this.#closed(cause) };
  }

  /** The server's latest word on you. A spectator has no body, and stays at the world's origin. */
  get you(): You {
    return this.#you;
  }

  /** Everyone else in the room, as of the latest state. */
  get users(): ReadonlyMap<number, User> {
    return this.#users;
  }

  /** The objects, as of the latest state. */
  get objects(): ReadonlyMap<number, RoomObject> {
    return this.#objects;
  }

  /** The number of the last input sent. The server has applied it once `you.seq` has come up to it. */
  get seq(): number {
    return this.#inputs.seq;
  }

  get connected(): boolean {
    return this.#link.open;
  }

  /** Reports one frame of tracking and intent. Call it every frame: the body only moves with input. */
  input(input: Input): void {
    const now = clock();
    const message = this.#inputs.next(input, now);
    if (!message) return;
    this.#link.send({ ...message, ack: this.#tick });
    this.#ackedAt = now;
    this.#body.sent(message);
  }

  /** What to draw now. Call it after `input`, so that it has this frame's head and hands. */
  view(): View {
    const now = clock();
    const { held, ...own } = this.#body.view(now);
    const { users, objects } = this.#playback.view(now);
    const view: View = { ...own, users, objects: new Map(), values: new Map() };
    for (const [id, played] of objects) {
      const { pose, value } = held.get(id) ?? played;
      view.objects.set(id, pose);
      if (value !== undefined) view.values.set(id, value);
    }
    return view;
  }

  /** Sends application data to everyone else, or to the user `to`. */
  send(topic: string, data?: unknown, to?: number): void {
    this.#link.send({ type: 'message', topic, data, to });
  }

  /** Measures one round trip to the room, in seconds. */
  async ping(): Promise<number> {
    if (!this.connected) throw closedError();
    const t = ++this.#pingCount;
    const start = clock();
    this.#link.send({ type: 'ping', t });
    await new Promise<void>((resolve, reject) => this.#pings.set(t, { resolve, reject }));
    return clock() - start;
  }

  /** Fetches the description of the static scene. */
  scene(): Promise<Scene> {
    return fetchScene(this.#sceneUrl);
  }

  /** Leaves the room, which lets go of whatever you hold. */
  close(): void {
    this.#link.close();
  }

  #receive(message: ServerMessage): void {
    switch (message.type) {
      case 'state':
        return this.#state(message);
      case 'event':
        return this.#event(message);
      case 'message':
        return this.emit('message', { topic: message.topic, data: message.data, from: message.from });
      case 'error':
        return this.emit('error', new HoldfastError(message.code, message.message, message.retry));
      case 'pong':
        this.#pings.get(message.t)?.resolve();
        this.#pings.delete(message.t);
    }
  }

  #state(state: State): void {
    const now = clock();
    this.#tick = state.tick;
    const you = (this.#you = { ...BODILESS, ...state.you });
    const users = state.users?.filter(({ id }) => this.#users.has(id)) ?? [];
    for (const { id, ...avatar } of users) this.#users.get(id)!.avatar = avatar;
    const objects = state.objects?.flatMap((news) => this.#update(news) ?? []) ?? [];

    this.#playback.add(state.tick, users, objects, now);
    this.#body ??= new OwnBody(you, this.#playback.interval, this.#playback.delay);
    this.#body.confirm(you, this.#held(), this.#inputs.confirm(you), now);
    if (now - this.#ackedAt > ACK_INTERVAL) {
      this.#link.send({ type: 'ack', tick: state.tick });
      this.#ackedAt = now;
    }
    this.emit('state', state.tick);
  }

  #update(news: ObjectNews): RoomObject | undefined {
    const object = this.#objects.get(news.id);
    // One that has left its socket says so by leaving the key out.
    if (object) delete object.socket;
    return object && Object.assign(object, news);
  }

  #held(): Map<number, Placement> {
    const held = new Map<number, Placement>();
    for (const hand of [this.#you.left, this.#you.right]) {
      const object = this.#objects.get(hand?.holding ?? 0);
      if (object) held.set(object.id, placementOf(object));
    }
    return held;
  }

  #event(event: EventMessage): void {
    const { kind, user: id = 0 } = event;
    const known = this.#users.get(id);
    if (kind === 'join' && !known && id !== this.id) {
      const user = { id, name: event.name ?? '', role: event.role ?? 'participant' };
      this.#users.set(id, user);
      this.emit('join', user);
    } else if (kind === 'leave' && known) {
      this.#users.delete(id);
      this.#playback.removeUser(id);
      this.emit('leave', known);
    }
    const name = PASSED_ON.find((each) => each === kind);
    if (name) this.emit(name, event as RoomEvents[typeof name]);
    this.emit('event', event);
  }

  #closed(cause?: HoldfastError): void {
    for (const ping of this.#pings.values()) ping.reject(cause ?? closedError());
    this.#pings.clear();
    this.emit('close', cause);
  }
}
