// Fetches the parts of the baked scene that the solver asks for.

import type { Solver } from '../predict/solver.js';
import { fetchFile, sleep } from './download.js';

// A browser makes six connections to a server, and the models need some.
const MAX_AT_ONCE = 4;
const RETRY_SECONDS = 2;

export class Parts {
  /** Each connection sets it. */
  locate!: (name: string) => URL;
  #fetching = 0;
  readonly #closing = new AbortController();

  constructor(readonly solver: Solver) {}

  /** Only a state begins a far part, and only when no other is on its way, so those leave room on the link. */
  fetchMore(onState: boolean): void {
    for (let name; this.#fetching < MAX_AT_ONCE && (name = this.solver.nextPart(!onState || this.#fetching > 0));) void this.#fetch(name);
  }

  close(): void {
    this.#closing.abort();
  }

  async #fetch(name: string): Promise<void> {
    const { signal } = this.#closing;
    for (this.#fetching++; ; await sleep(RETRY_SECONDS)) {
      const bytes = await fetchFile(this.locate(name), signal).catch(() => undefined);
      if (signal.aborted) return;
      if (bytes && this.solver.addPart(bytes)) break;
    }
    this.#fetching--;
    this.fetchMore(false);
  }
}
