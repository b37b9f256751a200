// Plays values that arrive in bursts at an even pace. Times are in seconds.

// The jitter buffer covers this fraction of the latest arrivals, and a little more.
const [WINDOW, QUANTILE, MARGIN] = [120, 0.95, 0.008];
// States that come this close together were held up together, as by a stall, and count as one.
const BURST = 0.002;
// Later than usual by more than this is a stall or a frozen page, which no buffer is worth covering.
const MAX_JITTER = 0.25;
// The least send rate is one state a second.
const MAX_GAP = 1;
// Playing faster or slower by this fraction goes unnoticed. A larger error than SKIP is not worth hiding.
const [SLEW, SKIP] = [0.1, 0.5];
// Bounds a track that nobody reads, as in a hidden tab.
const MAX_SAMPLES = 64;

function quantile(values: number[], fraction: number): number {
  return values.sort((a, b) => a - b)[Math.floor(fraction * (values.length - 1))];
}

function approach(value: number, target: number, seconds: number): number {
  const error = target - value;
  return Math.abs(error) > SKIP ? target : value + Math.sign(error) * Math.min(Math.abs(error), SLEW * seconds);
}

/** Follows the sender's clock, as little behind the newest state as leaves a later sample to move toward. */
export class JitterBuffer {
  readonly #arrivals: { timestamp: number; at: number; gap: number }[] = [];
  #target = 0;
  #medianOffset = 0;
  #offset = -Infinity;
  #askedAt = 0;
  #time = -Infinity;

  /** `interval` is the time between states, until it has been measured. */
  constructor(public interval: number) {}

  /** How far it plays behind a state that arrives when most do. */
  get delay(): number {
    return (this.#offset > -Infinity ? this.#offset : this.#target) - this.#medianOffset;
  }

  get started(): boolean {
    return this.#arrivals.length > 0;
  }

  /** How long after its stamp a state usually arrives, with the difference of the two clocks. */
  get medianOffset(): number {
    return this.#medianOffset;
  }

  arrived(timestamp: number, now: number): void {
    const arrivals = this.#arrivals;
    const last = arrivals.at(-1);
    if (last && now - last.at < BURST) arrivals.pop();
    arrivals.push({ timestamp, at: now, gap: last ? Math.min(timestamp - last.timestamp, MAX_GAP) : this.interval });
    arrivals.splice(0, arrivals.length - WINDOW);
    const offsets = arrivals.map((arrival) => arrival.at - arrival.timestamp);
    this.interval = quantile(arrivals.map(({ gap }) => gap), 0.5);
    this.#medianOffset = quantile(offsets, 0.5);
    this.#target = Math.min(quantile(offsets, QUANTILE), this.#medianOffset + MAX_JITTER) + this.interval + MARGIN;
  }

  /** Never runs backward. */
  time(now: number): number {
    this.#offset = approach(this.#offset, this.#target, now - this.#askedAt);
    this.#askedAt = now;
    return (this.#time = Math.max(this.#time, now - this.#offset));
  }
}

/** The recent history of one value. It is never extrapolated, since that could cross a wall. */
export class Track<T> {
  readonly #samples: { timestamp: number; value: T }[];
  #extraGap = 0;
  #lag = 0;
  #time = 0;

  /** After a longer silence than `rest`, the value is taken to have stood still until just before this sample. */
  constructor(
    first: T,
    private readonly rest: number,
    private readonly blend: (from: T, to: T, t: number) => T,
  ) {
    this.#samples = [{ timestamp: -Infinity, value: first }];
  }

  get newest(): T {
    return this.#samples[this.#samples.length - 1].value;
  }

  /** It has been read up to its newest sample. */
  get ended(): boolean {
    return this.#samples.length === 1;
  }

  /** Changes all of its history. */
  rewrite(change: (value: T) => T): void {
    for (const sample of this.#samples) sample.value = change(sample.value);
  }

  /** `interval` is the usual time between states. */
  add(timestamp: number, value: T, interval: number): void {
    const samples = this.#samples;
    const last = samples[samples.length - 1];
    const gap = timestamp - last.timestamp;
    if (gap <= 0) {
      last.value = value;
      return;
    }
    if (gap > this.rest + interval) samples.push({ timestamp: timestamp - interval, value: last.value });
    else this.#extraGap += (Math.max(gap - interval, 0) - this.#extraGap) / 4;
    samples.push({ timestamp, value });
    samples.splice(0, samples.length - MAX_SAMPLES);
  }

  /** As `at`, but further back for a value that is not in every state, as a far avatar is not. */
  delayedAt(time: number): T {
    this.#lag = approach(this.#lag, Math.min(this.#extraGap, SKIP), 2 * (time - this.#time));
    this.#time = time;
    return this.at(time - this.#lag);
  }

  /** `time` may not run backward, since older samples are dropped. */
  at(time: number): T {
    const samples = this.#samples;
    while (samples.length > 1 && samples[1].timestamp <= time) samples.shift();
    const [from, to] = samples;
    if (samples.length === 1 || time <= from.timestamp || from.value === to.value) return from.value;
    return this.blend(from.value, to.value, (time - from.timestamp) / (to.timestamp - from.timestamp));
  }
}
