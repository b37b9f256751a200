// Orientations from the positions of a hand's joints, which are all that the protocol carries.

import { cross, dot, multiply, offset, rotate, SIDES } from './math.js';
import type { Avatar, Pose, Quat, Side, Vec3 } from './types.js';

const JOINTS = 25;
const THUMB_TIP = 4;
// The thumb's nail faces about this far round from the back of the hand. Positions cannot tell.
const THUMB_ROLL = 1.65;

const at = (joints: readonly number[], joint: number): Vec3 => [joints[3 * joint], joints[3 * joint + 1], joints[3 * joint + 2]];

/** Turns `frame` by the least that makes its own `axis` point along `direction`. `spare` is square to that axis. */
function aimed(frame: Quat, axis: Vec3, direction: Vec3, spare: Vec3): Quat {
  const length = Math.hypot(...direction);
  if (length < 1e-9) return frame;
  const from = rotate(frame, axis);
  const turn: Quat = [...cross(from, direction), length + dot(from, direction)];
  const size = Math.hypot(...turn);
  if (size < 1e-6 * length) return multiply(frame, [...spare, 0]);
  return multiply([turn[0] / size, turn[1] / size, turn[2] / size, turn[3] / size], frame);
}

const pointed = (frame: Quat, from: Vec3, to: Vec3) => aimed(frame, [0, 0, -1], offset(to, from, -1), [1, 0, 0]);

/** The same frame as the server gives a wrist. */
function wristOf(joints: readonly number[], side: Side): Pose {
  const [wrist, index, middle, ring, little] = [0, 6, 11, 16, 21].map((joint) => at(joints, joint));
  const [inner, outer] = [offset(index, middle, 1), offset(ring, little, 1)];
  const forward = pointed([0, 0, 0, 1], wrist, offset([0, 0, 0], offset(inner, outer, 1), 0.25));
  const across = offset(offset(outer, inner, -1), offset(little, index, -1), 1);
  const back = rotate(forward, [0, 0, 1]);
  const level = offset(across, back, -dot(across, back));
  return [...wrist, ...aimed(forward, [side === 'right' ? 1 : -1, 0, 0], level, [0, 0, 1])];
}

/** Gives a wrist to each hand that came with joints in place of one. */
export function addWrists(avatar: Partial<Avatar>): void {
  for (const side of SIDES) {
    const hand = avatar[side];
    if (hand?.joints) hand.wrist = wristOf(hand.joints, side);
  }
}

/**
 * The orientation of each of a hand's 25 joints, in the space of their positions, for a skinned
 * model. As in WebXR, -Z runs along the bone away from the wrist and +Y out of the back of the finger.
 */
export function jointOrientations(joints: readonly number[], side: Side): Quat[] {
  const [, , , ...wrist] = wristOf(joints, side);
  const roll = (side === 'right' ? THUMB_ROLL : -THUMB_ROLL) / 2;
  const turns: Quat[] = [wrist];
  for (let joint = 1; joint < JOINTS; joint++) {
    const isTip = joint % 5 === THUMB_TIP;
    const parent = joint === 1 ? multiply(wrist, [0, 0, Math.sin(roll), Math.cos(roll)]) : turns[joint % 5 === 0 ? 0 : joint - 1];
    turns.push(isTip ? parent : pointed(parent, at(joints, joint), at(joints, joint + 1)));
  }
  return turns;
}
