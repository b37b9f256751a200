// Fetches the chunks of a recording, and keeps the few that were used last.

import type { HoldfastError } from '../error.js';
import { Chunk, type StateDecoder } from './chunk.js';
import { countUntil } from './event-list.js';
import type { RecordingApi } from './recording-api.js';
import type { RecordingIndex } from './types.js';

const [MAX_CACHED, MAX_READ_AHEAD] = [24, 8];
// Leaves a seek some of the six connections that a browser has for a host.
const MAX_REQUESTS = 3;
// The server's ways to say that it cannot read this part of a file.
const DAMAGE_CODES = ['unknown_chunk', 'recording_unreadable'];

export class ChunkCache {
  /** By number, the least lately used first. The last one of a growing recording is known only `until` some time. */
  readonly #cached = new Map<number, { chunk: Chunk; until: number }>();
  readonly #pending = new Map<number, Promise<void>>();
  readonly #failed = new Set<number>();

  constructor(
    public index: RecordingIndex,
    private readonly api: RecordingApi,
    readonly decoder: StateDecoder,
  ) {}

  get count(): number {
    return this.index.chunks.length;
  }

  numberAt(time: number): number {
    return Math.max(countUntil(this.index.chunks, time) - 1, 0);
  }

  /** The chunk, if it is here and reaches as far as `time`. */
  get(number: number, time: number): Chunk | undefined {
    const cached = this.#cached.get(number);
    if (!cached || time > cached.until) return undefined;
    this.#cached.delete(number);
    this.#cached.set(number, cached);
    return cached.chunk;
  }

  load(number: number): Promise<void> {
    const loading = this.#pending.get(number) ?? this.#fetch(number).finally(() => this.#pending.delete(number));
    this.#pending.set(number, loading);
    return loading;
  }

  /** Starts to fetch what playing from `time` by `seconds` will need, and one chunk more. They may be negative. */
  readAhead(time: number, seconds: number): void {
    const [first, step] = [this.numberAt(time), seconds < 0 ? -1 : 1];
    const wanted = Math.min(Math.abs(this.numberAt(time + seconds) - first) + 1, MAX_READ_AHEAD);
    for (let ahead = 0; ahead <= wanted && this.#pending.size < MAX_REQUESTS; ahead++) {
      const number = first + step * ahead;
      if (!this.index.chunks[number] || this.#failed.has(number) || this.get(number, this.#end(number))) continue;
      // It is tried again, and the failure reported, when it is needed.
      this.load(number).catch(() => this.#failed.add(number));
    }
  }

  /** Only this chunk and its neighbours stay decoded. */
  shrinkAround(number: number): void {
    for (const [other, { chunk }] of this.#cached) if (Math.abs(other - number) > 1) chunk.shrink();
  }

  clear(): void {
    this.#cached.clear();
  }

  #end(number: number): number {
    return this.index.chunks[number + 1]?.time ?? this.index.duration;
  }

  async #fetch(number: number): Promise<void> {
    const until = number + 1 < this.count ? Infinity : this.index.duration;
    const bytes = await this.api.bytes(`/chunks/${this.index.chunks[number].offset}`).catch((error: HoldfastError) => {
      if (DAMAGE_CODES.includes(error.code)) return error.message;
      throw error;
    });
    this.#failed.delete(number);
    this.#cached.delete(number);
    this.#cached.set(number, { chunk: new Chunk(bytes, this.decoder), until });
    for (const oldest of this.#cached.keys()) if (this.#cached.size > MAX_CACHED) this.#cached.delete(oldest);
  }
}
