// Reads a recording's packed states with the server's own decoder.

import type { Solver } from '../predict/solver.js';
import { mixPose } from '../math.js';
import type { State } from '../net/messages.js';
import type { Start } from './types.js';

/** A state with only its objects read. A seek passes many, and needs the avatars of two. */
export type Skimmed = ReturnType<Solver['skim']>;

const MOST_UNFOLDED = 3;

export class Reader {
  /** Each state builds on the one before it, so one chunk is read at a time, from its start. */
  chunk?: object;
  readonly #unfolded = new Map<Skimmed, State['users']>();

  constructor(
    private readonly solver: Solver,
    private readonly start: Start,
  ) {}

  begin(chunk: object): void {
    this.chunk = chunk;
    this.solver.start(this.start);
  }

  next(packed: Uint8Array): Skimmed {
    const state = this.solver.skim(packed);
    // Rotations are rounded in a recording.
    for (const news of state.objects) news.pose = mixPose(news.pose, news.pose, 0);
    return state;
  }

  avatars(state: Skimmed): State['users'] {
    const avatars = this.#unfolded.get(state) ?? this.solver.unfold(state.folded)[0].users;
    this.#unfolded.set(state, avatars);
    for (const oldest of this.#unfolded.keys()) if (this.#unfolded.size > MOST_UNFOLDED) this.#unfolded.delete(oldest);
    return avatars;
  }
}
