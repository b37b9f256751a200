import { after, clock } from '../clock.js';
import { Emitter } from '../emitter.js';
import { HoldfastError } from '../error.js';
import { fetchScene } from '../net/scene.js';
import type { RoomObject, Scene, Socket, User, View, Zone } from '../types.js';
import { BODILESS } from '../net/messages.js';
import type { Chunks } from './chunk-cache.js';
import { Cursor } from './cursor.js';
import { closedReplay, type Remote } from './recording-api.js';
import { countUntil } from './search.js';
import type { Listed, Story } from './event-list.js';
import type { Index, RecordedEvent, Recording, ReplayEvents, Start } from './types.js';

// Seconds by the clock. A longer step than this is a hidden tab, in which nobody was watching.
const LONGEST_STEP = 1;
const READ_AHEAD = 2;
const UPDATE_EVERY = 2;
// The recording of a room that is paused looks cut, and may yet go on.
const UPDATES_WHILE_CUT = 30;

function summary({ id, room, status, reason, scene, scene_changed, started, duration, bytes }: Index): Recording {
  return { id, room, status, reason, scene, scene_changed, started, duration, bytes };
}

/** A recording that is being watched, and the room as it was at one moment of it. `openReplay` makes one. */
export class Replay extends Emitter<ReplayEvents> {
  readonly #remote: Remote;
  readonly #chunks: Chunks;
  readonly #story: Story;
  readonly #cursor: Cursor;
  readonly #sceneUrl?: URL;
  #time = 0;
  #speed = 1;
  #playing = false;
  #steppedAt = 0;
  /** The number of the chunk that `time` waits for. */
  #lacking?: number;
  #loading?: Promise<void>;
  #damage?: HoldfastError;
  #timer?: ReturnType<typeof setTimeout>;
  #closed = false;

  /** @internal */
  constructor(remote: Remote, start: Start, chunks: Chunks, story: Story) {
    super();
    [this.#remote, this.#chunks, this.#story] = [remote, chunks, story];
    this.#sceneUrl = start.scene.url === undefined ? undefined : remote.resolve(start.scene.url);
    this.#cursor = new Cursor(start, this.#sceneUrl ?? remote.resolve('/scenes/'), chunks.reader);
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
    return this.#story.events;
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
    return this.#lacking !== undefined;
  }

  /** The moment is in a part that cannot be read, and the room is as at the last that could. */
  get damaged(): boolean {
    return this.#damage !== undefined;
  }

  get users(): ReadonlyMap<number, User> {
    return this.#cursor.contents.users;
  }

  get objects(): ReadonlyMap<number, RoomObject> {
    return this.#cursor.contents.objects;
  }

  get sockets(): ReadonlyMap<string, Socket> {
    return this.#cursor.contents.sockets;
  }

  get zones(): ReadonlyMap<string, Zone> {
    return this.#cursor.contents.zones;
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
    // A failure is told of when the first step meets it again.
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
    this.#lacking = this.#show(this.#time);
    if (this.waiting) await this.#load();
    this.#steppedAt = clock();
    if (this.#damage) throw this.#damage;
  }

  /** What to draw now. Nobody is `you`, and the rig stays at the world's origin. */
  view(): View {
    if (this.#playing) this.#step();
    if (!this.#closed && !this.waiting) this.#chunks.readAhead(this.#time, this.#playing ? READ_AHEAD * this.#speed : 0);
    const { origin, yaw, head, feet, fade, grounded, bump } = BODILESS;
    return { rig: { origin, yaw }, you: { head, feet }, fade, grounded, bump, ...this.#cursor.view() };
  }

  /** Ends its requests, and frees what it has fetched. */
  close(): void {
    [this.#closed, this.#playing] = [true, false];
    clearTimeout(this.#timer);
    this.#remote.close();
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
    if (!this.waiting) this.#time = this.#within(from + this.#speed * Math.min(this.#steppedAt - since, LONGEST_STEP));
    const time = this.#time;
    this.#lacking = this.#show(time);
    if (this.waiting) this.#load().then(() => this.#tellOfDamage(wasDamaged), (error: HoldfastError) => this.#fail(error));
    else this.#tellOfDamage(wasDamaged);
    const ended = this.#ended;
    if (ended) this.pause();
    for (const event of this.events.slice(countUntil(this.events, from), countUntil(this.events, time))) this.emit('event', event);
    if (ended) this.emit('end', time);
  }

  #tellOfDamage(wasDamaged: boolean): void {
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
      while (this.#lacking !== undefined) {
        const asked = this.#time;
        await this.#chunks.load(this.#lacking);
        if (this.waiting && asked !== this.#time) this.#show(asked);
        this.#lacking = this.#show(this.#time);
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
      const [known, index] = [this.#chunks.index, await this.#remote.json<Index>('')];
      if (index.bytes !== known.bytes) this.#story.extend((await this.#remote.json<{ events: Listed[] }>(`/events?from=${this.#story.open}`)).events);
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
