// Reads a recording's packed states with the server's own decoder.

import { mixPose } from '../math.js';
import type { State } from '../net/messages.js';
import type { Solver } from '../predict/solver.js';
import type { RecordingStart } from './types.js';

/** A state with only its objects read. A seek passes many, and needs the avatars of two. */
export type PartialState = ReturnType<Solver['receiveObjects']>;

const MAX_DECODED = 3;

export class StateDecoder {
  /** Each state builds on the one before it, so one chunk is read at a time, from its start. */
  chunk?: object;
  readonly #decodedAvatars = new Map<PartialState, State['users']>();

  constructor(
    private readonly solver: Solver,
    private readonly start: RecordingStart,
  ) {}

  begin(chunk: object): void {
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
