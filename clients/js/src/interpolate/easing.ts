// Hides a jump: what is drawn goes on from where it was, and the difference dies away.

import { alongJoint, distance, IDENTITY, inverse, mixPose, multiply, offset, samePose, shifted } from '../math.js';
import type { Pose, Vec3 } from '../types.js';
import type { Placement } from './blend.js';

// Two thirds of a difference are gone in this many seconds, and all of it in a second.
const [TIME_CONSTANT, DURATION] = [0.08, 1];
const CHANGE_SECONDS = 0.4;
// A longer jump than this would be seen to fly through the room, and is better cut.
export const MAX_EASED_DISTANCE = 1;

/** The part of a difference that is left after so many seconds. */
function remainingOfJump(seconds: number): number {
  return seconds < DURATION ? Math.exp(-seconds / TIME_CONSTANT) : 0;
}

/** The same for a change in what a thing is drawn by. That may have a metre to cover, so it starts and ends at rest. */
export function remainingOfChange(seconds: number): number {
  const t = Math.min(seconds / CHANGE_SECONDS, 1);
  return 1 - t * t * (3 - 2 * t);
}

export class EasedPoint {
  #difference: Vec3 = [0, 0, 0];
  #since = -Infinity;

  /** What to add to the true position. */
  at(now: number): Vec3 {
    return offset([0, 0, 0], this.#difference, remainingOfJump(now - this.#since));
  }

  jumped(from: Vec3 | Pose, to: Vec3 | Pose, now: number): void {
    if (distance(from, to) === 0) return;
    const difference = shifted(this.at(now), [from[0] - to[0], from[1] - to[1], from[2] - to[2]]);
    this.#difference = difference;
    this.#since = Math.hypot(...difference) > MAX_EASED_DISTANCE ? -Infinity : now;
  }

  cut(): void {
    this.#since = -Infinity;
  }
}

export class EasedObject {
  /** A shift and a turn, each along the world's axes. */
  #difference = IDENTITY;
  #value = 0;
  #since = -Infinity;

  constructor(
    private readonly maxDistance = MAX_EASED_DISTANCE,
    private readonly remaining = remainingOfJump,
  ) {}

  apply(placed: Placement, now: number): Placement {
    const weight = this.remaining(now - this.#since);
    if (weight === 0) return placed;
    const { pose, joint, value = 0 } = placed;
    if (joint) return { joint, pose: alongJoint(pose, joint, this.#value * weight), value: value + this.#value * weight };
    const [x, y, z, ...turn] = mixPose(IDENTITY, this.#difference, weight);
    const [a, b, c, ...rotation] = pose;
    return { value: placed.value, pose: [a + x, b + y, c + z, ...multiply(turn, rotation)] };
  }

  jumped(from: Placement, to: Placement, now: number): void {
    if (samePose(from.pose, to.pose)) return;
    const drawn = this.apply(from, now);
    const [[x, y, z, ...before], [a, b, c, ...after]] = [drawn.pose, to.pose];
    this.#difference = [x - a, y - b, z - c, ...multiply(before, inverse(after))];
    this.#value = drawn.joint && to.joint ? drawn.value! - to.value! : 0;
    this.#since = distance(drawn.pose, to.pose) > this.maxDistance ? -Infinity : now;
  }
}
