// Hides a jump: what is drawn goes on from where it was, and the difference dies away.

import type { Placement } from '../interpolate/blend.js';
import { alongJoint, distance, inverse, mixPose, multiply, offset, shifted } from '../math.js';
import type { Pose, Vec3 } from '../types.js';

// Two thirds of a difference are gone in this many seconds, and all of it in a second.
const [TIME_CONSTANT, DURATION] = [0.08, 1];
// A longer jump than this would be seen to fly through the room, and is better cut.
export const MAX_EASED_DISTANCE = 1;

const NO_CHANGE: Pose = [0, 0, 0, 0, 0, 0, 1];

function remaining(since: number, now: number): number {
  return now - since < DURATION ? Math.exp((since - now) / TIME_CONSTANT) : 0;
}

export class EasedPoint {
  #difference: Vec3 = [0, 0, 0];
  #since = -Infinity;

  /** What to add to the true position. */
  at(now: number): Vec3 {
    return offset([0, 0, 0], this.#difference, remaining(this.#since, now));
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
  #difference = NO_CHANGE;
  #value = 0;
  #since = -Infinity;

  apply(placed: Placement, now: number): Placement {
    const weight = remaining(this.#since, now);
    if (weight === 0) return placed;
    const { pose, joint, value = 0 } = placed;
    if (joint) return { joint, pose: alongJoint(pose, joint, this.#value * weight), value: value + this.#value * weight };
    const [x, y, z, ...turn] = mixPose(NO_CHANGE, this.#difference, weight);
    const [a, b, c, ...rotation] = pose;
    return { pose: [a + x, b + y, c + z, ...multiply(turn, rotation)] };
  }

  jumped(from: Placement, to: Placement, now: number): void {
    if (from.pose.every((value, i) => value === to.pose[i])) return;
    const drawn = this.apply(from, now);
    const [[x, y, z, ...before], [a, b, c, ...after]] = [drawn.pose, to.pose];
    this.#difference = [x - a, y - b, z - c, ...multiply(before, inverse(after))];
    this.#value = (drawn.value ?? 0) - (to.value ?? 0);
    this.#since = distance(drawn.pose, to.pose) > MAX_EASED_DISTANCE ? -Infinity : now;
  }
}
