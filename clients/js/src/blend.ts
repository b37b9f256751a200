// What lies between two states of an avatar or an object.

import { distance, mix, mixPose } from './space.js';
import type { Avatar, Hand, Pose } from './types.js';

// Farther than anything runs or is thrown between two states: a teleport, which must not be seen to slide.
const JUMP = 1.5;

function blendHand(from: Hand | undefined, to: Hand | undefined, t: number): Hand | undefined {
  if (from?.joints && to?.joints) return { ...from, joints: mix(from.joints, to.joints, t) };
  if (from?.wrist && to?.wrist) return { ...from, wrist: mixPose(from.wrist, to.wrist, t) };
  return from;
}

export function blendAvatar(from: Avatar, to: Avatar, t: number): Avatar {
  if (distance(from.feet, to.feet) > JUMP) return from;
  return {
    head: mixPose(from.head, to.head, t),
    feet: mix(from.feet, to.feet, t),
    left: blendHand(from.left, to.left, t),
    right: blendHand(from.right, to.right, t),
  };
}

export function blendObject(from: Pose, to: Pose, t: number): Pose {
  return distance(from, to) > JUMP ? from : mixPose(from, to, t);
}
