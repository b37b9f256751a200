// Cuts the time that has passed into steps, so that what a desktop user does comes out the same at any frame rate.

const SHORTEST = 1 / 240;
const LONGEST = 1 / 50;
// Every gesture is played in steps of exactly this length.
const GESTURE_STEP = 1 / 120;
// After a longer freeze, the rest of the time is dropped. The server allows a second at once.
const MOST_OWED = 0.5;

export class Pace {
  #countedTo = performance.now();
  #owed = 0;

  /** Adds the time since it was last called. */
  catchUp(): void {
    const now = performance.now();
    this.#owed = Math.min(this.#owed + (now - this.#countedTo) / 1000, MOST_OWED);
    this.#countedTo = now;
  }

  /** The length of the next step, or nothing until more time has passed. */
  take(gesture: boolean): number | undefined {
    // Walking uses the time up exactly, or it would judder on a display whose rate is not the steps'.
    const dt = gesture ? GESTURE_STEP : this.#owed / Math.ceil(this.#owed / LONGEST);
    if (!(dt >= SHORTEST && dt <= this.#owed)) return undefined;
    this.#owed -= dt;
    return dt;
  }
}
