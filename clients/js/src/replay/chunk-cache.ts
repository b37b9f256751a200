// Fetches the chunks of a recording, and keeps the few that were used last.

import type { HoldfastError } from '../error.js';
import { Chunk } from './chunk.js';
import type { Reader } from './state-decoder.js';
import type { Remote } from './recording-api.js';
import { countUntil } from './search.js';
import type { Index } from './types.js';

const [MOST_KEPT, MOST_AHEAD] = [24, 8];
// Leaves a seek some of the six connections that a browser has for a host.
const MOST_UNDER_WAY = 3;
// The server's ways to say that it cannot read this part of a file.
const DAMAGE = ['unknown_chunk', 'recording_unreadable'];

export class Chunks {
  /** By number, the least lately used first. The last one of a growing recording is known only `until` some time. */
  readonly #kept = new Map<number, { chunk: Chunk; until: number }>();
  readonly #underWay = new Map<number, Promise<void>>();
  readonly #failed = new Set<number>();

  constructor(
    public index: Index,
    private readonly remote: Remote,
    readonly reader: Reader,
  ) {}

  get count(): number {
    return this.index.chunks.length;
  }

  numberAt(time: number): number {
    return Math.max(countUntil(this.index.chunks, time) - 1, 0);
  }

  /** The chunk, if it is here and reaches as far as `time`. */
  get(number: number, time: number): Chunk | undefined {
    const kept = this.#kept.get(number);
    if (!kept || time > kept.until) return undefined;
    this.#kept.delete(number);
    this.#kept.set(number, kept);
    return kept.chunk;
  }

  load(number: number): Promise<void> {
    const loading = this.#underWay.get(number) ?? this.#fetch(number).finally(() => this.#underWay.delete(number));
    this.#underWay.set(number, loading);
    return loading;
  }

  /** Starts to fetch what playing from `time` by `seconds` will need, and one chunk more. They may be negative. */
  readAhead(time: number, seconds: number): void {
    const [first, step] = [this.numberAt(time), seconds < 0 ? -1 : 1];
    const wanted = Math.min(Math.abs(this.numberAt(time + seconds) - first) + 1, MOST_AHEAD);
    for (let ahead = 0; ahead <= wanted && this.#underWay.size < MOST_UNDER_WAY; ahead++) {
      const number = first + step * ahead;
      if (!this.index.chunks[number] || this.#failed.has(number) || this.get(number, this.#end(number))) continue;
      // It is tried again, and the failure told of, when it is needed.
      this.load(number).catch(() => this.#failed.add(number));
    }
  }

  /** Only this chunk and its neighbours stay decoded. */
  shrinkAround(number: number): void {
    for (const [other, { chunk }] of this.#kept) if (Math.abs(other - number) > 1) chunk.shrink();
  }

  clear(): void {
    this.#kept.clear();
  }

  #end(number: number): number {
    return this.index.chunks[number + 1]?.time ?? this.index.duration;
  }

  async #fetch(number: number): Promise<void> {
    const until = number + 1 < this.count ? Infinity : this.index.duration;
    const bytes = await this.remote.bytes(`/chunks/${this.index.chunks[number].offset}`).catch((error: HoldfastError) => {
      if (DAMAGE.includes(error.code)) return error.message;
      throw error;
    });
    this.#failed.delete(number);
    this.#kept.delete(number);
    this.#kept.set(number, { chunk: new Chunk(bytes, this.reader), until });
    for (const oldest of this.#kept.keys()) if (this.#kept.size > MOST_KEPT) this.#kept.delete(oldest);
  }
}
