// Pressing a button with a fingertip, since a hand that closed on it would be stopped by its panel.

import { alongJoint, compose, distance, dot, middleOf, mix, offset, poseAt, positionOf, relative, rotate, rotationOf, scaled, transform } from '../math.js';
import type { Joint, Pose, RoomObject, Vec3 } from '../types.js';
import { bring, wait, type Arm, type Gesture } from './arm.js';
import { depthOf, pointingAlong } from './parts.js';

const LARGEST_BUTTON = 0.25;
const FINGERTIPS = [9, 14, 19];
// From the button: where the hand takes its shape, and where the fingertip starts and ends.
const [SHAPING, READY] = [0.22, 0.04];
const OVERTRAVEL = 0.005;
const [REACHING_SPEED, PRESSING_SPEED] = [2.5, 0.2];
const [SHAPING_SECONDS, HOLDING_SECONDS] = [0.1, 0.25];

const inwardOf = ({ axis }: Joint, value: number, goal: number) => scaled(axis, Math.sign(goal - value));

/** Whether it is a small slider that goes away from the eye on its way to `goal`. */
export function isButton(object: RoomObject, pose: Pose, goal: number, eye: Vec3): boolean {
  const { joint, min, max, value = 0 } = object;
  if (joint?.type !== 'slider' || distance(min, max) > LARGEST_BUTTON || Math.abs(goal - value) > distance(min, max)) return false;
  return dot(rotate(rotationOf(pose), inwardOf(joint, value, goal)), offset(middleOf(object, pose), eye, -1)) > 0;
}

/** Pushes it to `goal`, and keeps it there for a moment and while `keep` says so. Returns whether it got there. */
export function* press(arm: Arm, button: RoomObject, joint: Joint, goal: number, keep = () => false): Gesture<boolean> {
  const value = () => arm.valueOf(button.id) ?? goal;
  const first = value();
  const inward = inwardOf(joint, first, goal);
  const face = offset(mix(button.min, button.max, 0.5), inward, -depthOf(button, inward) / 2);
  /** A hand that points at the face as it was at first, from `gap` before it. */
  const before = (gap: number): Pose => {
    const pose = alongJoint(arm.poseOf(button.id) ?? button.pose, joint, first - value());
    const at = transform(pose, offset(face, inward, -gap));
    return [...at, ...pointingAlong(rotate(rotationOf(pose), inward), offset(at, arm.eye, -1))];
  };
  arm.squeeze = 0;
  yield* bring(arm, () => before(SHAPING), undefined, REACHING_SPEED);
  yield* wait(arm, SHAPING_SECONDS);
  const { joints, grip } = arm;
  if (!joints) return false;
  // The fingers point along the grip's -Y.
  const [foremost] = FINGERTIPS.map((tip) => relative(grip, poseAt([joints[3 * tip], joints[3 * tip + 1], joints[3 * tip + 2]]))).sort((a, b) => a[1] - b[1]);
  const fromTip = poseAt(scaled(positionOf(foremost), -1));
  const tipTo = (gap: number, speed?: number) => bring(arm, () => compose(before(gap), fromTip), undefined, speed);
  yield* tipTo(READY);
  yield* tipTo(-Math.abs(goal - first) - OVERTRAVEL, PRESSING_SPEED);
  yield* wait(arm, HOLDING_SECONDS);
  const arrived = Math.abs(goal - value()) < Math.abs(goal - first) / 10;
  while (arrived && keep()) yield;
  yield* tipTo(READY);
  return arrived;
}
