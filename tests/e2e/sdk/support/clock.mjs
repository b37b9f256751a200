// A clock that takes the place of the process's timers. It jumps from one timer to the next, so what
// happens on it does not depend on how fast the machine is, or on whether the machine stalls.

import { setImmediate } from 'node:timers/promises';

export class Clock {
  /** Milliseconds. */
  now = 0;
  /** In the order in which they will run. */
  #timers = [];
  #wake;

  /** Stands in for the global timers and `performance.now`, by calls of `replace(owner, name, value)`. */
  constructor(replace) {
    const clear = (timer) => (this.#timers = this.#timers.filter((each) => each !== timer));
    replace(performance, 'now', () => this.now);
    replace(globalThis, 'setTimeout', (call, delay = 0, ...values) => this.#add({ call: () => call(...values) }, delay));
    replace(globalThis, 'setInterval', (call, period) => this.#add({ call, period }, period));
    replace(globalThis, 'clearTimeout', clear);
    replace(globalThis, 'clearInterval', clear);
  }

  /** Real work, such as reading a pipe, takes no time: the clock stands still until `promise` settles. */
  waitFor(promise) {
    const work = Promise.allSettled([promise]);
    return new Promise((resolve) => this.#add({ work, call: () => resolve(promise) }, 0));
  }

  /** Makes `run` reject. */
  fail(error) {
    this.#add({ call() { throw error; } }, 0);
  }

  /** Runs timers until `story` settles, and settles as it does. It fails at `limit` milliseconds. */
  async run(story, limit) {
    let ended = false;
    const end = () => ((ended = true), this.#wake?.());
    story.then(end, end);
    // Whatever follows from one timer through promises is over before the next one runs.
    for (await setImmediate(); !ended; await setImmediate()) {
      const timer = this.#timers.shift();
      if (!timer) {
        await new Promise((resolve) => (this.#wake = resolve));
        continue;
      }
      if (timer.due > limit) throw new Error(`the test is still waiting after ${limit / 1000} s on its clock`);
      this.now = timer.due;
      if (timer.period) this.#add(timer, timer.period);
      if (timer.work) await timer.work;
      timer.call();
    }
    await Promise.all(this.#timers.map(({ work }) => work));
    return story;
  }

  #add(timer, delay) {
    Object.assign(timer, { due: this.now + Math.max(delay, 0), unref: () => timer });
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    this.#wake?.();
    return timer;
  }
}
