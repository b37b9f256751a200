// The little geometry that the SDK needs: blending and composing poses, and moving joints.

import type { Joint, Pose, Quat, Vec3 } from './types.js';

export function mix<T extends readonly number[]>(a: T, b: T, t: number): T {
  return a.map((value, i) => value + (b[i] - value) * t) as unknown as T;
}

/** States are close together, so a normalised blend of the rotations is as good as a spherical one. */
export function mixPose(a: Pose, b: Pose, t: number): Pose {
  const sign = a[3] * b[3] + a[4] * b[4] + a[5] * b[5] + a[6] * b[6] < 0 ? -1 : 1;
  const [x, y, z, ...turn] = mix<Pose>(a, [b[0], b[1], b[2], sign * b[3], sign * b[4], sign * b[5], sign * b[6]], t);
  const length = Math.hypot(...turn);
  return [x, y, z, turn[0] / length, turn[1] / length, turn[2] / length, turn[3] / length];
}

export function distance(a: Vec3 | Pose, b: Vec3 | Pose): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

export function multiply([ax, ay, az, aw]: Quat, [bx, by, bz, bw]: Quat): Quat {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

export function inverse([x, y, z, w]: Quat): Quat {
  return [-x, -y, -z, w];
}

export function rotate(turn: Quat, point: Vec3): Vec3 {
  const [x, y, z] = multiply(multiply(turn, [...point, 0]), inverse(turn));
  return [x, y, z];
}

export function offset(from: Vec3, direction: Vec3, factor: number): Vec3 {
  return [from[0] + direction[0] * factor, from[1] + direction[1] * factor, from[2] + direction[2] * factor];
}

/** Where an object at `pose` goes when its joint's value changes by `change`. */
export function alongJoint([x, y, z, ...before]: Pose, { type, anchor, axis }: Joint, change: number): Pose {
  if (type === 'slider') return [...offset([x, y, z], rotate(before, axis), change), ...before];
  const after = multiply(before, [...offset([0, 0, 0], axis, Math.sin(change / 2)), Math.cos(change / 2)]);
  const pivot = offset([x, y, z], rotate(before, anchor), 1);
  return [...offset(pivot, rotate(after, anchor), -1), ...after];
}

export function shifted<T extends readonly number[]>(numbers: T, by: Vec3, count = numbers.length): T {
  return numbers.map((value, i) => (i < count ? value + by[i % 3] : value)) as unknown as T;
}

export function compose([x, y, z, ...turn]: Pose, [a, b, c, ...local]: Pose): Pose {
  return [...offset([x, y, z], rotate(turn, [a, b, c]), 1), ...multiply(turn, local)];
}

/** The pose `outer` in the frame `frame`. */
export function relative([x, y, z, ...turn]: Pose, [a, b, c, ...outer]: Pose): Pose {
  return [...rotate(inverse(turn), [a - x, b - y, c - z]), ...multiply(inverse(turn), outer)];
}

export const positionOf = ([x, y, z]: Pose): Vec3 => [x, y, z];
export const rotationOf = ([, , , ...rotation]: Pose): Quat => rotation;
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const aboutY = (angle: number): Quat => [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)];

export function unit<T extends readonly number[]>(numbers: T): T {
  const length = Math.hypot(...numbers) || 1;
  return numbers.map((value) => value / length) as unknown as T;
}

/** The yaw that a head faces, which stays well defined when it looks straight up or down. */
export function headingOf([, , , , y, , w]: Pose): number {
  return 2 * Math.atan2(y, w);
}

/** A head's place and heading, with no tilt. */
export function levelOf(head: Pose): Pose {
  return [...positionOf(head), ...aboutY(headingOf(head))];
}

/** What takes a tracking space to the one that it has jumped to, given the head in each. */
export function changeOfSpace(before: Pose, after: Pose): Pose {
  return compose(levelOf(after), relative(levelOf(before), [0, 0, 0, 0, 0, 0, 1]));
}

/** The middle of an object's bounds, when it is at `pose`. */
export function middleOf({ min, max }: { min: Vec3; max: Vec3 }, pose: Pose): Vec3 {
  return positionOf(compose(pose, [...mix(min, max, 0.5), 0, 0, 0, 1]));
}
