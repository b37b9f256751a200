// The little geometry that the SDK needs: blending and composing poses, and moving joints.

import type { Joint, Pose, Quat, Vec3 } from './types.js';

export const IDENTITY: Pose = [0, 0, 0, 0, 0, 0, 1];
export const AXES: readonly Vec3[] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
export const SIDES = ['left', 'right'] as const;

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
  return turned(turn[0], turn[1], turn[2], turn[3], point[0], point[1], point[2]);
}

/** Every rider's every joint comes through here in each frame, so it takes no arrays apart. */
function turned(x: number, y: number, z: number, w: number, a: number, b: number, c: number): Vec3 {
  const along = 2 * (x * a + y * b + z * c);
  const kept = w * w - x * x - y * y - z * z;
  return [kept * a + along * x + 2 * w * (y * c - z * b), kept * b + along * y + 2 * w * (z * a - x * c), kept * c + along * z + 2 * w * (x * b - y * a)];
}

export function offset(from: Vec3, direction: Vec3, factor: number): Vec3 {
  return [from[0] + direction[0] * factor, from[1] + direction[1] * factor, from[2] + direction[2] * factor];
}

/** Where an object at `pose` goes when its joint's value changes by `change`. */
export function alongJoint([x, y, z, ...before]: Pose, { type, anchor, axis, pitch = 0 }: Pick<Joint, 'type' | 'anchor' | 'axis' | 'pitch'>, change: number): Pose {
  if (type === 'slider') return [...offset([x, y, z], rotate(before, axis), change), ...before];
  const after = multiply(before, [...offset([0, 0, 0], axis, Math.sin(change / 2)), Math.cos(change / 2)]);
  const pivot = offset([x, y, z], rotate(before, offset(anchor, axis, (pitch * change) / (2 * Math.PI))), 1);
  return [...offset(pivot, rotate(after, anchor), -1), ...after];
}

export function shifted<T extends readonly number[]>(numbers: T, by: Vec3, count = numbers.length): T {
  return numbers.map((value, i) => (i < count ? value + by[i % 3] : value)) as unknown as T;
}

export function compose(frame: Pose, local: Pose): Pose {
  const at = turned(frame[3], frame[4], frame[5], frame[6], local[0], local[1], local[2]);
  const turn = multiply(rotationOf(frame), rotationOf(local));
  return [frame[0] + at[0], frame[1] + at[1], frame[2] + at[2], turn[0], turn[1], turn[2], turn[3]];
}

/** The pose `outer` in the frame `frame`. */
export function relative([x, y, z, ...turn]: Pose, [a, b, c, ...outer]: Pose): Pose {
  return [...rotate(inverse(turn), [a - x, b - y, c - z]), ...multiply(inverse(turn), outer)];
}

/** The point `local` of the frame `frame`, in the world. */
export function transform([x, y, z, ...turn]: Pose, local: Vec3): Vec3 {
  return offset([x, y, z], rotate(turn, local), 1);
}

/** As `transform`, for a flat list of many points. */
export function transformAll(frame: Pose, numbers: readonly number[]): number[] {
  const [x, y, z] = AXES.map((axis) => rotate(rotationOf(frame), axis));
  const moved = numbers.slice();
  for (let i = 0; i < numbers.length; i += 3) {
    for (let axis = 0; axis < 3; axis++) moved[i + axis] = frame[axis] + x[axis] * numbers[i] + y[axis] * numbers[i + 1] + z[axis] * numbers[i + 2];
  }
  return moved;
}

/** The rigid motion that takes what is at `from` to `to`. */
export function motion(from: Pose, to: Pose): Pose {
  return compose(to, relative(from, IDENTITY));
}

/** The angle by which one pose is turned from another. */
export function angleBetween(a: Pose, b: Pose): number {
  const [x, y, z, w] = multiply(inverse(rotationOf(a)), rotationOf(b));
  return 2 * Math.atan2(Math.hypot(x, y, z), Math.abs(w));
}

export const cross = (a: Vec3, b: Vec3): Vec3 => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** The least turn that takes one unit direction to another. */
export function turnBetween(from: Vec3, to: Vec3): Quat {
  const opposite = dot(from, to) < -1 + 1e-9;
  return unit<Quat>(opposite ? [...cross(from, AXES[Math.abs(from[0]) < 0.5 ? 0 : 1]), 0] : [...cross(from, to), 1 + dot(from, to)]);
}

export const scaled = (direction: Vec3, factor: number): Vec3 => offset([0, 0, 0], direction, factor);
export const poseAt = (point: Vec3): Pose => [...point, 0, 0, 0, 1];
export const samePose = (a: Pose, b: Pose): boolean => a.every((value, i) => value === b[i]);
export const positionOf = ([x, y, z]: Pose): Vec3 => [x, y, z];
export const rotationOf = (pose: Pose): Quat => [pose[3], pose[4], pose[5], pose[6]];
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
  return motion(levelOf(before), levelOf(after));
}

/** The middle of an object's bounds, when it is at `pose`. */
export function middleOf({ min, max }: { min: Vec3; max: Vec3 }, pose: Pose): Vec3 {
  return transform(pose, mix(min, max, 0.5));
}

/** The way from the nearest point of an object's bounds to `point`, when the object is at `pose`. */
export function outside({ min, max }: { min: Vec3; max: Vec3 }, pose: Pose, point: Vec3): Vec3 {
  const local = relative(pose, poseAt(point));
  const beyond = (axis: number) => local[axis] - Math.min(Math.max(local[axis], min[axis]), max[axis]);
  return rotate(rotationOf(pose), [beyond(0), beyond(1), beyond(2)]);
}
