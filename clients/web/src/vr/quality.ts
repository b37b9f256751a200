// Keeps a headset at its frame rate. It starts at what a Quest 2 can draw, and goes by the frames that are missed.

import type { WebXRManager } from 'three';

interface Level {
  /** The fraction of each eye's width and height that is drawn. */
  scale: number;
  /** Whether to ask for the lowest comfortable frame rate, in place of the headset's own. */
  slow: boolean;
  foveation: number;
  /** Shadows and reflections. */
  highQuality: boolean;
}

const PLAIN: Level = { scale: 1, slow: true, foveation: 1, highQuality: false };
const LEVELS: readonly Level[] = [
  { ...PLAIN, scale: 0.55 },
  { ...PLAIN, scale: 0.7 },
  { ...PLAIN, scale: 0.85 },
  PLAIN,
  { ...PLAIN, slow: false, foveation: 0.5 },
  { ...PLAIN, slow: false, foveation: 0.5, highQuality: true },
];

const COMFORTABLE_RATE = 72;
// No headset's display is slower. Some do not say how fast theirs is.
const SLOWEST_RATE = 60;
// Frames are judged a second at a time, by how many took this many times as long as they should.
const LATE = 1.25;
const [TOO_MANY_LATE, FEW_LATE] = [0.1, 0.02];
// Time to spare cannot be seen, only tried for: after so many good seconds, and four times as many after each failure.
const FIRST_SECONDS_TO_TRY = 5;
const BACK_OFF = 4;

export class Quality {
  readonly #levels: readonly Level[];
  #level = 0;
  /** For each level, the good seconds that it takes to try it. */
  #secondsToTry: number[] = [];
  #goodSeconds = 0;
  #intervals: number[] = [];
  #elapsed = 0;
  /** The first second after a change has its shaders to compile, and says nothing of the level. */
  #settling = false;
  #shownAt = NaN;
  #ownRate?: number;
  #fastestRate = SLOWEST_RATE;

  /** `setHighQuality` turns shadows and reflections on or off. Without `highQuality` they are never on. */
  constructor(
    private readonly xr: WebXRManager,
    highQuality: boolean,
    private readonly setHighQuality: (highQuality: boolean) => void,
  ) {
    this.#levels = LEVELS.filter((level) => highQuality || !level.highQuality);
    xr.addEventListener('sessionstart', () => {
      this.#ownRate = xr.getSession()?.frameRate;
      this.#secondsToTry = this.#levels.map(() => FIRST_SECONDS_TO_TRY);
      this.#set(this.#levels.indexOf(PLAIN));
    });
    xr.addEventListener('sessionend', () => setHighQuality(highQuality));
  }

  /** Call it in each of the headset's frames, with the frame's time in seconds. */
  update(seconds: number, frame: XRFrame): void {
    const { session } = frame;
    // It takes effect in the next frame, since three.js has this one's viewports already.
    for (const view of frame.getViewerPose(this.xr.getReferenceSpace()!)?.views ?? []) view.requestViewportScale?.(this.#levels[this.#level].scale);
    const interval = seconds - this.#shownAt;
    // Behind the system's menu, a browser holds frames back on purpose.
    this.#shownAt = session.visibilityState === 'visible' ? seconds : NaN;
    if (!(interval > 0 && this.#shownAt > 0)) return;
    this.#intervals.push(interval);
    // One long stall, as when the headset was off, is one late frame and not a bad second.
    this.#elapsed += Math.min(interval, 0.1);
    if (this.#elapsed < 1) return;
    const intervals = this.#intervals.sort((a, b) => a - b);
    const settling = this.#settling;
    [this.#intervals, this.#elapsed, this.#settling] = [[], 0, false];
    this.#fastestRate = Math.max(this.#fastestRate, 1 / intervals[intervals.length >> 1]);
    const period = 1 / (session.frameRate || this.#fastestRate);
    if (!settling) this.#adapt(intervals.filter((each) => each > LATE * period).length / intervals.length);
  }

  #adapt(late: number): void {
    const level = this.#level;
    this.#goodSeconds = late <= FEW_LATE ? this.#goodSeconds + 1 : 0;
    if (late > TOO_MANY_LATE && level > 0) {
      this.#secondsToTry[level] *= BACK_OFF;
      this.#set(level - 1);
    } else if (this.#goodSeconds >= (this.#secondsToTry[level + 1] ?? Infinity)) {
      this.#set(level + 1);
    }
  }

  #set(level: number): void {
    [this.#level, this.#goodSeconds, this.#intervals, this.#elapsed, this.#settling] = [level, 0, [], 0, true];
    const { slow, foveation, highQuality } = this.#levels[level];
    this.xr.setFoveation(foveation);
    this.setHighQuality(highQuality);
    const session = this.xr.getSession()!;
    const rates = [...(session.supportedFrameRates ?? [])].filter((rate) => rate >= COMFORTABLE_RATE);
    const rate = Math.min(this.#ownRate ?? Infinity, ...(slow ? rates : []));
    // A headset that refuses keeps its rate, and is judged by that.
    if (rates.includes(rate) && rate !== session.frameRate) session.updateTargetFrameRate(rate).catch(() => undefined);
  }
}
