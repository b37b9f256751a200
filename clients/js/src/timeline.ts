// Plays values that arrive in bursts at an even pace. Times are in seconds.

// How fast a playhead gives way to arrivals that are later than the earliest it has seen.
const DRIFT = 0.03;
// Bounds a track that nobody reads, as in a hidden tab.
const MAX_SAMPLES = 64;
// After a longer silence than this, the value is taken to have rested until just before the news.
const REST = 0.25;

/** Follows the sender's clock, `delay` behind the news, so that there is a later sample to move toward. */
export class Playhead {
  #offset = Infinity;
  #time = -Infinity;

  constructor(readonly delay: number) {}

  arrived(stamp: number, now: number): void {
    const offset = now - stamp;
    this.#offset = offset < this.#offset ? offset : this.#offset + (offset - this.#offset) * DRIFT;
  }

  /** Never runs backward. */
  time(now: number): number {
    return (this.#time = Math.max(this.#time, now - this.#offset - this.delay));
  }
}

/** The recent history of one value. It is never extrapolated, since a guess could cross a wall. */
export class Track<T> {
  readonly #samples: { stamp: number; value: T }[];

  /** `interval` is the usual time between samples. */
  constructor(
    first: T,
    private readonly interval: number,
    private readonly blend: (from: T, to: T, t: number) => T,
  ) {
    this.#samples = [{ stamp: -Infinity, value: first }];
  }

  add(stamp: number, value: T): void {
    const samples = this.#samples;
    const last = samples[samples.length - 1];
    if (stamp <= last.stamp) {
      last.value = value;
      return;
    }
    if (stamp - last.stamp > REST + this.interval) samples.push({ stamp: stamp - this.interval, value: last.value });
    samples.push({ stamp, value });
    samples.splice(0, samples.length - MAX_SAMPLES);
  }

  /** `time` may not run backward, since older samples are dropped. */
  at(time: number): T {
    const samples = this.#samples;
    while (samples.length > 1 && samples[1].stamp <= time) samples.shift();
    const [from, to] = samples;
    if (samples.length === 1 || time <= from.stamp || from.value === to.value) return from.value;
    return this.blend(from.value, to.value, (time - from.stamp) / (to.stamp - from.stamp));
  }
}
