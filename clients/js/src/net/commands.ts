// An instructor's commands that have yet to be answered.

import { HoldfastError } from '../error.js';
import type { Result } from './messages.js';

export class Commands {
  readonly #waiting = new Map<number, { resolve(result: { object?: number }): void; reject(error: HoldfastError): void }>();
  #count = 0;

  /** `send` is given the command's id. */
  ask(send: (id: number) => void): Promise<{ object?: number }> {
    return new Promise((resolve, reject) => {
      send(++this.#count);
      this.#waiting.set(this.#count, { resolve, reject });
    });
  }

  answer({ id, error, object }: Result): void {
    const asker = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) asker?.reject(new HoldfastError(error.code, error.message));
    else asker?.resolve(object === undefined ? {} : { object });
  }

  /** No answer can come now. */
  abandon(cause: HoldfastError): void {
    for (const asker of this.#waiting.values()) asker.reject(cause);
    this.#waiting.clear();
  }
}
