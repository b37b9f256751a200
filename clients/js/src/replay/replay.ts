import { after, clock } from '../clock.js';
import { Emitter } from '../emitter.js';
import { HoldfastError } from '../error.js';
import { SPECTATOR } from '../net/messages.js';
import { fetchScene } from '../net/scene.js';
import type { RoomObject, Scene, Socket, User, View, Zone } from '../types.js';
import type { ChunkCache } from './chunk-cache.js';
import { Cursor } from './cursor.js';
import { countUntil, type EventList, type ListedEvent } from './event-list.js';
import { closedReplay, type RecordingApi } from './recording-api.js';
import type { RecordedEvent, Recording, RecordingIndex, RecordingStart, ReplayEvents } from './types.js';

// Seconds by the clock. A longer step than this is a hidden tab, in which nobody was watching.
const MAX_STEP = 1;
const READ_AHEAD = 2;
const UPDATE_EVERY = 2;
// The recording of a room that is paused looks cut, and may yet go on.
const UPDATES_WHILE_CUT = 30;

function summary({ id, room, status, reason, scene, scene_changed, started, duration, bytes }: RecordingIndex): Recording {
  return { id, room, status, reason, scene, scene_changed, started, duration, bytes };
}

/** A recording that is being watched, and the room as it was at one moment of it. `openReplay` makes one. */
export class Replay extends Emitter<ReplayEvents> {
  readonly #api: RecordingApi;
  readonly #chunks: ChunkCache;
  readonly #eventList: EventList;
  readonly #cursor: Cursor;
  readonly #sceneUrl?: URL;
  #time = 0;
  #speed = 1;
  #playing = false;
  #steppedAt = 0;
  /** The number of the chunk that `time` waits for. */
  #missingChunk?: number;
  #loading?: Promise<void>;
  #damage?: HoldfastError;
  #timer?: ReturnType<typeof setTimeout>;
  #closed = false;

  /** @internal */
  constructor(api: RecordingApi, start: RecordingStart, chunks: ChunkCache, eventList: EventList) {
    super();
    [this.#api, this.#chunks, this.#eventList] = [api, chunks, eventList];
    this.#sceneUrl = start.scene.url === undefined ? undefined : api.resolve(start.scene.url);
    this.#cursor = new Cursor(start, this.#sceneUrl ?? api.resolve('/scenes/'), chunks.decoder);
    if (this.#growing) this.#updateLater(UPDATES_WHILE_CUT);
  }

  get recording(): Recording {
    return summary(this.#chunks.index);
  }

  /** Seconds. It rises while the recording is still being written. */
  get duration(): number {
    return this.#chunks.index.duration;
  }

  /** All of the recording's events, in order. */
  get events(): readonly RecordedEvent[] {
    return this.#eventList.events;
  }

  /** The moment, in seconds. `seek` sets it, and while it is playing `view` moves it on. */
  get time(): number {
    return this.#time;
  }

  /** Seconds of the recording for each by the clock. A negative speed plays backward. */
  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    if (!Number.isFinite(speed)) throw new HoldfastError('bad_input', 'the speed must be a finite number');
    this.#speed = speed;
  }

  get playing(): boolean {
    return this.#playing;
  }

  /** The moment has yet to be fetched, and the room is still as at an earlier one. */
  get waiting(): boolean {
    return this.#missingChunk !== undefined;
  }

  /** The moment is in a part that cannot be read, and the room is as at the last that could. */
  get damaged(): boolean {
    return this.#damage !== undefined;
  }

  get users(): ReadonlyMap<number, User> {
    return this.#cursor.roomState.users;
  }

  get objects(): ReadonlyMap<number, RoomObject> {
    return this.#cursor.roomState.objects;
  }

  get sockets(): ReadonlyMap<string, Socket> {
    return this.#cursor.roomState.sockets;
  }

  get zones(): ReadonlyMap<string, Zone> {
    return this.#cursor.roomState.zones;
  }

  get layers(): ReadonlyMap<string, boolean> {
    return this.#cursor.roomState.layers;
  }

  /** Fetches the description of the static scene, as the server has it now. */
  async scene(): Promise<Scene> {
    if (this.#sceneUrl) return fetchScene(this.#sceneUrl);
    throw new HoldfastError('unknown_scene', `the server no longer has the scene "${this.recording.scene}"`);
  }

  /** At the end, it starts again. */
  play(): void {
    if (this.#playing || this.#closed) return;
    [this.#playing, this.#steppedAt] = [true, clock()];
    // A failure is reported when the first step meets it again.
    if (this.#ended) this.seek(this.#speed < 0 ? this.duration : 0).catch(() => undefined);
  }

  pause(): void {
    this.#playing = false;
  }

  /** Resolves once the room is as at this time, or at that of a later seek. */
  async seek(time: number): Promise<void> {
    if (typeof time !== 'number' || Number.isNaN(time)) throw new HoldfastError('bad_input', 'the time must be a number of seconds');
    if (this.#closed) throw closedReplay();
    this.#time = this.#within(time);
    this.#missingChunk = this.#show(this.#time);
    if (this.waiting) await this.#load();
    this.#steppedAt = clock();
    if (this.#damage) throw this.#damage;
  }

  /** What to draw now. Nobody is `you`, and the rig stays at the world's origin. */
  view(): View {
    if (this.#playing) this.#step();
    if (!this.#closed && !this.waiting) this.#chunks.readAhead(this.#time, this.#playing ? READ_AHEAD * this.#speed : 0);
    const { origin, yaw, head, feet, fade, grounded, bump } = SPECTATOR;
    return { rig: { origin, yaw }, you: { head, feet }, fade, grounded, climbing: false, bump, ...this.#cursor.view() };
  }

  /** Ends its requests, and frees what it has fetched. */
  close(): void {
    [this.#closed, this.#playing] = [true, false];
    clearTimeout(this.#timer);
    this.#api.close();
    this.#chunks.clear();
  }

  get #growing(): boolean {
    return this.#chunks.index.status === 'recording';
  }

  get #ended(): boolean {
    return this.#speed < 0 ? this.#time <= 0 : this.#time >= this.duration && !this.#growing;
  }

  #within(time: number): number {
    return Math.min(Math.max(time, 0), this.duration);
  }

  #step(): void {
    const [from, since, wasDamaged] = [this.#time, this.#steppedAt, this.damaged];
    this.#steppedAt = clock();
    if (this.#loading && this.waiting) return;
    if (!this.waiting) this.#time = this.#within(from + this.#speed * Math.min(this.#steppedAt - since, MAX_STEP));
    const time = this.#time;
    this.#missingChunk = this.#show(time);
    if (this.waiting) this.#load().then(() => this.#emitDamage(wasDamaged), (error: HoldfastError) => this.#fail(error));
    else this.#emitDamage(wasDamaged);
    const ended = this.#ended;
    if (ended) this.pause();
    for (const event of this.events.slice(countUntil(this.events, from), countUntil(this.events, time))) this.emit('event', event);
    if (ended) this.emit('end', time);
  }

  #emitDamage(wasDamaged: boolean): void {
    if (this.#damage && !wasDamaged) this.emit('error', this.#damage);
  }

  #fail(error: HoldfastError): void {
    this.pause();
    if (!this.#closed) this.emit('error', error);
  }

  #load(): Promise<void> {
    return (this.#loading ??= this.#catchUp());
  }

  /** One chunk at a time, so that dragging along a timeline asks for no more than can be shown. */
  async #catchUp(): Promise<void> {
    try {
      while (this.#missingChunk !== undefined) {
        const asked = this.#time;
        await this.#chunks.load(this.#missingChunk);
        if (this.waiting && asked !== this.#time) this.#show(asked);
        this.#missingChunk = this.#show(this.#time);
      }
    } finally {
      this.#loading = undefined;
    }
  }

  /** Makes the room as it was at `time`, or returns the number of a chunk that this needs. */
  #show(time: number): number | undefined {
    const number = this.#chunks.numberAt(time);
    const chunk = this.#chunks.get(number, time);
    if (!chunk) return number;
    const first = chunk.stateAfter(-1);
    const moment = Math.max(time, first?.time ?? 0);
    let next = chunk.stateAfter(moment);
    const lost = !next && chunk.damage;
    if (!next && !lost && number + 1 < this.#chunks.count) {
      const following = this.#chunks.get(number + 1, 0);
      if (!following) return number + 1;
      next = following.stateAfter(-1);
    }
    if (first && chunk.opening) this.#cursor.moveTo(chunk, chunk.opening, moment, next);
    this.#damage = lost ? new HoldfastError('recording_damaged', `the recording is damaged at ${time.toFixed(1)} s: ${lost}`) : undefined;
    this.#chunks.shrinkAround(number);
    return undefined;
  }

  #updateLater(whileCut: number): void {
    this.#timer = after(UPDATE_EVERY, () => void this.#update(whileCut));
  }

  async #update(whileCut: number): Promise<void> {
    try {
      const [known, index] = [this.#chunks.index, await this.#api.json<RecordingIndex>('')];
      if (index.bytes !== known.bytes) this.#eventList.extend((await this.#api.json<{ events: ListedEvent[] }>(`/events?from=${this.#eventList.resumeFrom}`)).events);
      this.#chunks.index = index;
      if (index.bytes !== known.bytes || index.status !== known.status) this.emit('update', this.recording);
    } catch (error) {
      if (!(error as HoldfastError).retry) return this.#closed ? undefined : this.emit('error', error as HoldfastError);
    }
    if (this.#closed) return;
    if (this.#growing) this.#updateLater(UPDATES_WHILE_CUT);
    else if (this.#chunks.index.status === 'cut' && whileCut > 0) this.#updateLater(whileCut - 1);
  }
}
