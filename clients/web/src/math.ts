import type { Pose, Vec3 } from 'holdfast-client';
import { Quaternion, Vector3 } from 'three';

export const UP: Readonly<Vector3> = new Vector3(0, 1, 0);
/** The height of a desktop user's eyes. */
export const EYE_HEIGHT = 1.62;

/** The point that a pose or a list of joints starts with. */
export function pointOf(numbers: readonly number[], index = 0): Vector3 {
  return new Vector3().fromArray(numbers, 3 * index);
}

export function rotationOf(pose: Pose): Quaternion {
  return new Quaternion().fromArray(pose, 3).normalize();
}

/** The same angle, within half a turn of zero. */
export function wrapAngle(angle: number): number {
  return Math.atan2(Math.sin(angle), Math.cos(angle));
}

export function toVec3({ x, y, z }: Vector3): Vec3 {
  return [x, y, z];
}

/** The part of the way to a goal to cover in `dt`, so that the gap shrinks with the time constant `lag`. */
export function ease(dt: number, lag: number): number {
  return 1 - Math.exp(-dt / lag);
}
