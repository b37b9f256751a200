// Reads a room's event log newest first, from an API that only reads forward.

import type { LoggedEvent } from '../page/event-text.js';
import type { Api, Query } from './api.js';

export interface Entry extends LoggedEvent {
  number: number;
  date: string;
}

export interface LogPage {
  /** Newest first. */
  entries: Entry[];
  /** Whether older ones match too. */
  older: boolean;
  /** The highest number that has been looked at. */
  through: number;
}

interface EventsResponse {
  events: Entry[];
  next: number;
  more: boolean;
}

const MAX_PER_REQUEST = 200;

export class Log {
  constructor(
    private readonly api: Api,
    private readonly room: string,
    private readonly filter: Query,
    private readonly size: number,
  ) {}

  /** The newest page. Given the last one, it only asks for what has come since. */
  async latest(known?: LogPage): Promise<LogPage> {
    const newer = known && (await this.#fetchAfter(known.through));
    // With nothing to give, the API still says where the log ends.
    if (!newer || newer.more || newer.next < known.through) return this.upTo((await this.#fetchAfter(Number.MAX_SAFE_INTEGER)).next);
    return this.#page([...newer.events.reverse(), ...known.entries], newer.next, known.older);
  }

  /** Steps back through ranges of event numbers: longer ones while few events match, and shorter after one that had too many. */
  async upTo(through: number): Promise<LogPage> {
    const found: Entry[] = [];
    for (let [end, span] = [through, this.size + 1]; end > 0 && found.length <= this.size; ) {
      const after = Math.max(0, end - span);
      const { events, next, more } = await this.#fetchAfter(after);
      if (more && next < end) {
        span = Math.ceil((end - next) / 2);
      } else {
        found.push(...events.filter(({ number }) => number <= end).reverse());
        [end, span] = [after, 4 * span];
      }
    }
    return this.#page(found, through, false);
  }

  #page(entries: Entry[], through: number, older: boolean): LogPage {
    return { entries: entries.slice(0, this.size), older: older || entries.length > this.size, through };
  }

  #fetchAfter(after: number): Promise<EventsResponse> {
    return this.api.get(`rooms/${this.room}/events`, { ...this.filter, after, limit: MAX_PER_REQUEST });
  }
}
