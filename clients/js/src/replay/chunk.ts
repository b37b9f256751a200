// A few seconds of a recording. Its states are decoded only as far as they are asked for.

import { decodeMulti } from '@msgpack/msgpack';
import { mixPose } from '../math.js';
import type { EventMessage, State } from '../net/messages.js';
import type { Solver } from '../predict/solver.js';
import type { Opening, RecordingStart } from './types.js';

/** A state with only its objects read. A seek passes many, and needs the avatars of two. */
export type PartialState = ReturnType<Solver['receiveObjects']>;

const MAX_DECODED = 3;

/** Reads packed states with the server's own decoder. */
export class StateDecoder {
  /** Each state builds on the one before it, so one chunk is read at a time, from its start. */
  chunk?: Chunk;
  readonly #decodedAvatars = new Map<PartialState, State['users']>();

  constructor(
    private readonly solver: Solver,
    private readonly start: RecordingStart,
  ) {}

  begin(chunk: Chunk): void {
    this.chunk = chunk;
    this.solver.start(this.start);
  }

  next(packed: Uint8Array): PartialState {
    const state = this.solver.receiveObjects(packed);
    // Rotations are rounded in a recording.
    for (const update of state.objects) update.pose = mixPose(update.pose, update.pose, 0);
    return state;
  }

  avatars(state: PartialState): State['users'] {
    const avatars = this.#decodedAvatars.get(state) ?? this.solver.decodeState(state.encoded)[0].users;
    this.#decodedAvatars.set(state, avatars);
    for (const oldest of this.#decodedAvatars.keys()) if (this.#decodedAvatars.size > MAX_DECODED) this.#decodedAvatars.delete(oldest);
    return avatars;
  }
}

/** An event, or a state. */
export interface Entry {
  time: number;
  event?: EventMessage;
  packed?: Uint8Array;
  state?: PartialState;
}

function checked(opening: Opening): Opening {
  const lists = [opening.users, opening.removed ?? [], opening.objects ?? [], opening.layers ?? []];
  if (lists.every((list) => Array.isArray(list) && list.every(Boolean))) return opening;
  throw new Error("a chunk's opening is not whole");
}

export class Chunk {
  opening?: Opening;
  /** All that could be read. */
  readonly entries: Entry[] = [];
  /** Why there is no more than that, if there should be. */
  damage?: string;
  #decoded = 0;

  /** In place of the bytes there may be the reason that the server has none. */
  constructor(
    bytes: Uint8Array | string,
    private readonly decoder: StateDecoder,
  ) {
    try {
      if (typeof bytes === 'string') throw new Error(bytes);
      for (const value of decodeMulti(bytes)) this.#take(value);
      if (!this.opening || !this.entries.some(({ packed }) => packed)) throw new Error('a chunk has no opening or no state');
    } catch (error) {
      this.damage = (error as Error).message;
    }
  }

  /** The first state that is later than `time`. It and all before it are decoded. */
  stateAfter(time: number): Entry | undefined {
    const index = this.entries.findIndex((entry) => entry.packed && entry.time > time);
    this.#decode(index < 0 ? this.entries.length : index + 1);
    return this.entries[index];
  }

  /** Frees the decoded states, which are many times as large as the packed ones. */
  shrink(): void {
    for (; this.#decoded > 0; this.#decoded--) this.entries[this.#decoded - 1].state = undefined;
    if (this.decoder.chunk === this) this.decoder.chunk = undefined;
  }

  #take(value: unknown): void {
    const [time, message] = Array.isArray(value) ? (value as [number, Uint8Array | Opening | EventMessage | { type: 'damage' } | null]) : [];
    if (typeof time !== 'number' || !(time >= (this.entries.at(-1)?.time ?? 0))) throw new Error('a time is missing or out of order');
    if (message instanceof Uint8Array) this.entries.push({ time, packed: message });
    else if (message?.type === 'event') this.entries.push({ time, event: message });
    else if (message?.type === 'opening') this.opening = checked(message);
    else if (message?.type === 'damage') throw new Error('a block of its file fails its check');
  }

  #decode(count: number): void {
    if (count <= this.#decoded) return;
    if (this.decoder.chunk !== this) {
      this.shrink();
      this.decoder.begin(this);
    }
    try {
      for (; this.#decoded < count; this.#decoded++) {
        const entry = this.entries[this.#decoded];
        if (entry.packed) entry.state = this.decoder.next(entry.packed);
      }
    } catch (error) {
      this.entries.length = this.#decoded;
      this.damage = (error as Error).message;
    }
  }
}
