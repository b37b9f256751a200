// What lies between two states of an avatar or an object.

import { alongJoint, distance, mix, mixPose } from '../math.js';
import type { Avatar, Hand, RoomObject } from '../types.js';

/** Where an object is at one moment. */
export type Placement = Readonly<Pick<RoomObject, 'pose' | 'value' | 'joint'>>;

export function placementOf({ pose, value, joint }: Placement): Placement {
  return { pose, value, joint };
}

// Farther than anything runs or is thrown between two states: a teleport, which must not be seen to slide.
const TELEPORT_DISTANCE = 1.5;

function blendHand(from: Hand | undefined, to: Hand | undefined, t: number): Hand | undefined {
  if (!from || !to) return from;
  const wrist = mixPose(from.wrist, to.wrist, t);
  const { joints, ...rest } = from;
  return joints && to.joints ? { ...rest, wrist, joints: mix(joints, to.joints, t) } : { ...rest, wrist };
}

export function blendAvatar(from: Avatar, to: Avatar, t: number): Avatar {
  if (distance(from.feet, to.feet) > TELEPORT_DISTANCE) return from;
  return {
    head: mixPose(from.head, to.head, t),
    feet: mix(from.feet, to.feet, t),
    left: blendHand(from.left, to.left, t),
    right: blendHand(from.right, to.right, t),
  };
}

export function blendObject(from: Placement, to: Placement, t: number): Placement {
  return !from.joint && distance(from.pose, to.pose) > TELEPORT_DISTANCE ? from : mixObject(from, to, t);
}

/** As `blendObject`, however far apart the two are. */
export function mixObject(from: Placement, to: Placement, t: number): Placement {
  const { pose, joint, value = 0 } = from;
  if (!joint) return { pose: mixPose(pose, to.pose, t) };
  // A blend of the poses would cut the corner of a door's swing, and take a fast wheel the short way round.
  const change = ((to.value ?? value) - value) * t;
  return { pose: alongJoint(pose, joint, change), value: value + change, joint };
}
