// Cuts the time that has passed into steps, so that what a desktop user does comes out the same at any frame rate.

const MIN_STEP = 1 / 240;
const MAX_STEP = 1 / 50;
// Every gesture is played in steps of exactly this length.
const GESTURE_STEP = 1 / 120;
// After a longer freeze, the rest of the time is dropped. The server allows a second at once.
const MAX_ACCUMULATED = 0.5;

export class Timestep {
  #countedTo = performance.now();
  #accumulated = 0;

  /** Adds the time since it was last called. */
  catchUp(): void {
    const now = performance.now();
    this.#accumulated = Math.min(this.#accumulated + (now - this.#countedTo) / 1000, MAX_ACCUMULATED);
    this.#countedTo = now;
  }

  /** The length of the next step, or nothing until more time has passed. */
  take(gesture: boolean): number | undefined {
    // Walking uses the time up exactly, or it would judder on a display whose rate is not the steps'.
    const dt = gesture ? GESTURE_STEP : this.#accumulated / Math.ceil(this.#accumulated / MAX_STEP);
    if (!(dt >= MIN_STEP && dt <= this.#accumulated)) return undefined;
    this.#accumulated -= dt;
    return dt;
  }
}
