// Reads a room's event log newest first, from an API that only reads forward.

import type { Told } from '../page/event-text.js';
import type { Api, Query } from './api.js';

export interface Entry extends Told {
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

interface Answer {
  events: Entry[];
  next: number;
  more: boolean;
}

const MOST_AT_ONCE = 200;

export class Log {
  constructor(
    private readonly api: Api,
    private readonly room: string,
    private readonly filter: Query,
    private readonly size: number,
  ) {}

  /** The newest page. Given the last one, it only asks for what has come since. */
  async latest(known?: LogPage): Promise<LogPage> {
    const news = known && (await this.#ask(known.through));
    // With nothing to give, the API still says where the log ends.
    if (!news || news.more || news.next < known.through) return this.upTo((await this.#ask(Number.MAX_SAFE_INTEGER)).next);
    return this.#page([...news.events.reverse(), ...known.entries], news.next, known.older);
  }

  /** Steps back through stretches of numbers: longer ones while few events match, and shorter after one that had too many. */
  async upTo(through: number): Promise<LogPage> {
    const found: Entry[] = [];
    for (let [end, span] = [through, this.size + 1]; end > 0 && found.length <= this.size; ) {
      const after = Math.max(0, end - span);
      const { events, next, more } = await this.#ask(after);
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

  #ask(after: number): Promise<Answer> {
    return this.api.get(`rooms/${this.room}/events`, { ...this.filter, after, limit: MOST_AT_ONCE });
  }
}
