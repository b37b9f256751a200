// Behind a headset's system menu a browser may stop its frames, and the server takes a silent user's connection
// for stalled. So the room sends inputs by itself meanwhile, timed by the server's states, which nothing throttles.

import type { Input, Pose } from '../types.js';

const SILENT_SECONDS = 0.25;

type Fallback = () => Input | undefined;

// By the head, since a page may build an input of its own from the parts of the tracker's.
const fallbacks = new WeakMap<Pose, Fallback>();

/** If an input with this `head` is the last, `next` is asked for more. It gives one only while that is right. */
export function setFallbackInput(head: Pose, next: Fallback): void {
  fallbacks.set(head, next);
}

export class KeepAlive {
  #next?: Fallback;
  #sentAt = 0;

  sent({ head }: Input, now: number): void {
    [this.#next, this.#sentAt] = [fallbacks.get(head), now];
  }

  /** An input to send in place of the page's. */
  due(now: number): Input | undefined {
    return now - this.#sentAt > SILENT_SECONDS ? this.#next?.() : undefined;
  }
}
