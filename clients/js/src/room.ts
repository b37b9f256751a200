import { ClientState } from './client-state.js';
import { clock } from './clock.js';
import { Emitter } from './emitter.js';
import { HoldfastError } from './error.js';
import type { Command, CommandResult, RoomEvents } from './events.js';
import { Commands } from './net/commands.js';
import type { Handshake } from './net/handshake.js';
import { KeepAlive } from './net/keep-alive.js';
import { publicEvent, type EventMessage, type ServerMessage, type Welcome } from './net/messages.js';
import { fetchScene, sceneUrl } from './net/scene.js';
import { closedError, type Session } from './net/session.js';
import { checkNumbers, MAX_IN_WORLD } from './predict/inputs.js';
import type { RoomChanges } from './room-state.js';
import type { Aim, Input, Landing, RayHit, RoomObject, Scene, Socket, Stats, User, Vec3, View, Workings, You, Zone } from './types.js';

// The server pauses states once half a second's worth is unacknowledged. They are counted and not
// timed, since that many may arrive at once.
const ACKS_A_SECOND = 10;

// The kinds of event that listeners get as they came.
const FORWARDED = [
  'grab', 'release', 'refused', 'stop', 'socket', 'unsocket', 'respawn', 'zone_enter', 'zone_leave',
  'moved', 'locked', 'unlocked', 'layer_on', 'layer_off', 'reset', 'recording_started', 'recording_stopped',
] as const;

/** Your connection to one room, and what is known of that room. `connect` makes one. */
export class Room extends Emitter<RoomEvents> {
  readonly #session: Session;
  readonly #clientState: ClientState;
  readonly #commands = new Commands();
  readonly #keepAlive = new KeepAlive();
  #welcome?: Welcome;
  #askedForWalk = false;
  #recording: string | null = null;
  #paused = false;
  #followed?: number;
  #unacknowledged = 0;
  /** Emits the events of a reconnection or a change of scene, once its first state is in. */
  #flushReconnect?: (ready: boolean) => void;

  private constructor(session: Session) {
    super();
    this.#session = session;
    this.#clientState = new ClientState(session.options.resume !== undefined);
  }

  /** @internal */
  static async enter(session: Session): Promise<Room> {
    const room = new Room(session);
    let failure: HoldfastError | undefined;
    // Whoever awaits this has yet to add their listeners, and messages may have come during the download.
    const release = room.holdBack(['message', 'error', 'pause', 'unpause']);
    await session.open({
      ready: (handshake) => room.#onReady(handshake),
      message: (message) => room.#receive(message),
      lost(cause) {
        room.#paused = false;
        room.#commands.abandon(cause);
        room.emit('disconnect', cause);
      },
      closed(cause) {
        room.#paused = false;
        room.#commands.abandon(cause ?? closedError());
        room.#flushReconnect?.(false);
        room.emit('close', (failure = cause));
      },
    });
    if (failure) throw failure;
    setTimeout(() => release());
    return room;
  }

  /** Your own user id. It changes only with a `reconnect` that has not `resumed`. */
  get id(): number {
    return this.#clientState.self.id;
  }

  /** Your own id, name and role, as the server settled them. */
  get self(): User {
    return this.#clientState.self;
  }

  /** A secret with which `connect` comes back as this user, within a minute of a lost connection. */
  get resume(): string {
    return this.#welcome!.resume;
  }

  /** The name of the scene that the room is on. */
  get sceneName(): string {
    return this.#welcome!.scene.name;
  }

  /** Your body in the server's latest state. A spectator has no body, and stays at the world's origin. */
  get you(): You {
    return this.#clientState.you;
  }

  /** Everyone else in the room, as of the latest state. */
  get users(): ReadonlyMap<number, User> {
    return this.#clientState.roomState.users;
  }

  /** The objects, as of the latest state. */
  get objects(): ReadonlyMap<number, RoomObject> {
    return this.#clientState.roomState.objects;
  }

  /** The scene's sockets, by name. */
  get sockets(): ReadonlyMap<string, Socket> {
    return this.#clientState.roomState.sockets;
  }

  /** The scene's zones, by name. */
  get zones(): ReadonlyMap<string, Zone> {
    return this.#clientState.roomState.zones;
  }

  /** The kilograms that one hand lifts. */
  get strength(): number {
    return this.#clientState.roomState.strength;
  }

  /** Whether each of the scene's layers is on, by name. */
  get layers(): ReadonlyMap<string, boolean> {
    return this.#clientState.roomState.layers;
  }

  /** The number of the last input sent on this connection. The server has applied it once `you.seq` has come up to it. */
  get seq(): number {
    return this.#clientState.seq;
  }

  /** False between `disconnect` and `reconnect`, and after `close`. */
  get connected(): boolean {
    return this.#session.connected;
  }

  /** True between `pause` and `unpause`: the connection is good, but the room stands still. */
  get paused(): boolean {
    return this.#paused;
  }

  /** The id of the recording that is being made of the room, if one is. Show that to the user. */
  get recording(): string | null {
    return this.#recording;
  }

  /** In a cluster, it rises each time that a server takes the room over. */
  get fence(): number | undefined {
    return this.#welcome?.fence;
  }

  /** What the last input's `pointers` are on, to draw. */
  get aims(): readonly Aim[] {
    return this.#clientState.aims;
  }

  get stats(): Stats {
    const { heartbeat, traffic } = this.#session;
    return { roundTrip: heartbeat.roundTrip, ...traffic, ...this.#clientState.stats };
  }

  /** Reports one frame of tracking and intent. Call it every frame: the body only moves with input. */
  input(input: Input): void {
    const { message, touches } = this.#clientState.frame(input, this.connected && !this.#paused && !this.#session.changing);
    this.#keepAlive.sent(input, clock());
    if (input.pointers && !this.#askedForWalk) void this.#fetchWalk();
    if (message) {
      this.#session.send(message);
      this.#unacknowledged = 0;
    }
    for (const touch of touches) this.emit('touch', touch);
  }

  /** What to draw now. Call it after `input`, so that it answers this frame. */
  view(): View {
    return this.#clientState.view();
  }

  /** The first surface along a ray, of the scene or of an object that you do not hold. It needs prediction. */
  raycast(origin: Vec3, direction: Vec3, range = 100): RayHit | undefined {
    checkNumbers('origin', origin, 3, MAX_IN_WORLD);
    checkNumbers('direction', direction, 3);
    return this.#clientState.solver.ray(origin, direction, range);
  }

  /** What the server would make of a teleport to this point. It needs prediction. */
  checkTeleport(point: Vec3): Landing {
    checkNumbers('point', point, 3, MAX_IN_WORLD);
    return this.#clientState.solver.teleport(point);
  }

  /** The solver's internal state within `range` metres of you, to draw. It needs prediction. */
  debug(range = 4): Workings {
    return this.#clientState.solver.workings(range);
  }

  /** Sends application data to everyone else, or to the user `to`. Returns false, and drops it, with no connection or in a pause. */
  send(topic: string, data?: unknown, to?: number): boolean {
    if (this.#paused) return false;
    this.#session.send({ type: 'message', topic, data, to });
    return this.connected;
  }

  /** For an instructor. Resolves once it is done, or a powered joint has been sent on its way. */
  command(command: Command): Promise<CommandResult> {
    if (!this.connected) return Promise.reject(closedError());
    return this.#commands.request((id) => this.#session.send({ ...command, type: 'command', id }));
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
  async scene(): Promise<Scene> {
    const url = this.#clientState.sceneUrl;
    const scene = await fetchScene(url);
    if (url.href === this.#clientState.sceneUrl.href) this.#clientState.walk = scene.walk;
    return scene;
  }

  /** Leaves the room, which lets go of whatever you hold. */
  close(): void {
    this.#session.close();
  }

  /** Pointers need the scene's reach, and a page that draws the scene has fetched that already. */
  async #fetchWalk(): Promise<void> {
    this.#askedForWalk = true;
    if (!this.#clientState.walk) await this.scene().catch((error: HoldfastError) => this.emit('error', error));
  }

  #onReady(handshake: Handshake): void {
    const [last, { welcome }] = [this.#welcome, handshake];
    const resumed = welcome.id === last?.id && welcome.resume === last.resume;
    const { name, version, url } = welcome.scene;
    // The session is still connected if the scene has changed under it.
    const live = this.connected;
    const reshaped = !!last && (name !== last.scene.name || version !== last.scene.version);
    // What such a program has drawn would no longer be what one bumps into.
    if (reshaped && !live && !this.hasListener('scene_changed')) throw new HoldfastError('scene_changed', `the room's scene is not as it was: it is now a new "${name}"`, true);
    const anotherScene = live || reshaped || (!!last && url !== last.scene.url);
    const changes = this.#clientState.applyWelcome(handshake, sceneUrl(this.#session.url, url), resumed, anotherScene);
    const recorded = this.#recording;
    [this.#welcome, this.#recording] = [welcome, welcome.recording ?? null];
    this.#askedForWalk = false;
    if (!last) return;
    if (!resumed) this.#followed = undefined;
    // The server takes no input, and no command for an object, until a state of the new scene is acknowledged.
    this.#unacknowledged = Infinity;
    // Until the first state there is no prediction for a listener to use.
    const release = this.holdBack();
    this.#flushReconnect = (ready) => {
      this.#flushReconnect = undefined;
      release(() => {
        if (!ready) return;
        this.#emitMissed(changes, recorded, welcome.recording);
        if (anotherScene) this.emit('scene_changed', { kind: 'scene_changed', tick: this.#clientState.tick, name });
        if (!live) this.emit('reconnect', { resumed });
      });
    };
  }

  #emitMissed(changes: RoomChanges, recorded: string | null, recording?: string): void {
    const { tick } = this.#clientState;
    if (this.#followed && this.users.has(this.#followed)) this.follow(this.#followed);
    this.#emitChanges(changes);
    if (recorded && !recording) this.emit('recording_stopped', { kind: 'recording_stopped', tick, name: recorded });
    if (recording && recorded !== recording) this.emit('recording_started', { kind: 'recording_started', tick, name: recording });
  }

  #emitChanges({ joined = [], left = [], added = [], removed = [] }: Partial<RoomChanges>): void {
    for (const user of left) this.emit('leave', user);
    for (const user of joined) this.emit('join', user);
    for (const object of removed) this.emit('removed', object);
    for (const object of added) this.emit('added', object);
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
        return this.#onState(message.bytes);
      case 'event':
        return this.#onEvent(message);
      case 'result':
        return this.#commands.answer(message);
      case 'message':
        return this.emit('message', { topic: message.topic, data: message.data, from: message.from });
      case 'error':
        return this.#onError(new HoldfastError(message.code, message.message, message.retry));
    }
  }

  #onError(error: HoldfastError): void {
    if (error.code !== 'paused') return this.emit('error', error);
    if (this.#paused) return;
    this.#paused = true;
    this.emit('pause', error);
  }

  #onState(packed: Uint8Array): void {
    const wasPaused = this.#paused;
    this.#paused = false;
    if (wasPaused) this.#clientState.unpause();
    this.#clientState.applyState(packed);
    const { tick } = this.#clientState;
    if (++this.#unacknowledged >= this.#welcome!.send_rate / ACKS_A_SECOND) {
      this.#session.send({ type: 'ack', tick });
      this.#unacknowledged = 0;
    }
    this.#flushReconnect?.(true);
    if (wasPaused) this.emit('unpause', tick);
    for (const refusal of this.#clientState.lostGrasps()) this.emit('refused', refusal);
    this.emit('state', tick);
    const fallback = this.#keepAlive.due(clock());
    if (fallback) this.input(fallback);
  }

  #onEvent(message: EventMessage): void {
    const event = publicEvent(message);
    if (event.kind === 'recording_started') this.#recording = event.name ?? null;
    if (event.kind === 'recording_stopped') this.#recording = null;
    // In a room that has come back from its store, the one who was followed may be back later than we are.
    if (event.kind === 'join' && event.user === this.#followed) this.follow(event.user);
    this.#emitChanges(this.#clientState.applyEvent(message));
    const name = FORWARDED.find((each) => each === event.kind);
    if (name) this.emit(name, event as RoomEvents[typeof name]);
    this.emit('event', event);
  }
}
