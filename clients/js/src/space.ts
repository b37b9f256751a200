// The little geometry that the SDK needs: blending poses, moving joints, and going from tracking space to the world.

import type { Joint, Pose, Quat, Rig, Vec3 } from './types.js';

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

function multiply([ax, ay, az, aw]: Quat, [bx, by, bz, bw]: Quat): Quat {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

function rotate(turn: Quat, point: Vec3): Vec3 {
  const [x, y, z] = multiply(multiply(turn, [...point, 0]), [-turn[0], -turn[1], -turn[2], turn[3]]);
  return [x, y, z];
}

function offset(from: Vec3, way: Vec3, factor: number): Vec3 {
  return [from[0] + way[0] * factor, from[1] + way[1] * factor, from[2] + way[2] * factor];
}

/** Where an object at `pose` goes when its joint's value changes by `change`. */
export function alongJoint([x, y, z, ...before]: Pose, { type, anchor, axis }: Joint, change: number): Pose {
  if (type === 'slider') return [...offset([x, y, z], rotate(before, axis), change), ...before];
  const after = multiply(before, [...offset([0, 0, 0], axis, Math.sin(change / 2)), Math.cos(change / 2)]);
  const pivot = offset([x, y, z], rotate(before, anchor), 1);
  return [...offset(pivot, rotate(after, anchor), -1), ...after];
}

export function pointInWorld({ origin, yaw }: Rig, x: number, y: number, z: number): Vec3 {
  const sin = Math.sin(yaw);
  const cos = Math.cos(yaw);
  return [origin[0] + cos * x + sin * z, origin[1] + y, origin[2] - sin * x + cos * z];
}

export function poseInWorld(rig: Rig, [x, y, z, qx, qy, qz, qw]: Pose): Pose {
  const sin = Math.sin(rig.yaw / 2);
  const cos = Math.cos(rig.yaw / 2);
  const position = pointInWorld(rig, x, y, z);
  return [...position, cos * qx + sin * qz, cos * qy + sin * qw, cos * qz - sin * qx, cos * qw - sin * qy];
}

export function jointsInWorld(rig: Rig, joints: readonly number[]): number[] {
  const placed: number[] = [];
  for (let i = 0; i < joints.length; i += 3) placed.push(...pointInWorld(rig, joints[i], joints[i + 1], joints[i + 2]));
  return placed;
}

/** The rig, facing `yaw`, in which the head tracked at `after` is over the spot where `before` was in `rig`. */
export function reanchor(rig: Rig, before: Pose, after: Pose, yaw: number): Rig {
  const head = pointInWorld(rig, before[0], 0, before[2]);
  return { origin: pointInWorld({ origin: head, yaw }, -after[0], 0, -after[2]), yaw };
}
