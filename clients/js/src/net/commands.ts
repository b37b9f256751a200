// An instructor's commands that have yet to be answered.

import { HoldfastError } from '../error.js';
import type { CommandResult } from '../events.js';
import type { Result } from './messages.js';

export class Commands {
  readonly #waiting = new Map<number, { resolve(result: CommandResult): void; reject(error: HoldfastError): void }>();
  #count = 0;

  /** `send` is given the command's id. */
  request(send: (id: number) => void): Promise<CommandResult> {
    return new Promise((resolve, reject) => {
      send(++this.#count);
      this.#waiting.set(this.#count, { resolve, reject });
    });
  }

  answer({ id, error, object, value, target }: Result): void {
    const pending = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) pending?.reject(new HoldfastError(error.code, error.message));
    else pending?.resolve(Object.fromEntries(Object.entries({ object, value, target }).filter(([, given]) => given !== undefined)));
  }

  /** No answer can come now. */
  abandon(cause: HoldfastError): void {
    for (const pending of this.#waiting.values()) pending.reject(cause);
    this.#waiting.clear();
  }
}
