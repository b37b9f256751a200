// One state of an avatar or an object in the frame of what carries it, and what lies between two such.

import { alongJoint, compose, distance, IDENTITY, mix, mixPose, motion, relative, transform, transformAll } from '../math.js';
import type { Avatar, Hand, Pose, RoomObject } from '../types.js';

/** With a `carrier`, the positions beside it are in that object's frame. */
export interface Carried {
  carrier?: number;
  /** The carrier's pose in the world at the same moment. */
  frame?: Pose;
  /** Where the state before had another carrier: that one's pose at this moment. */
  formerFrame?: Pose;
}

/** Where an object is at one moment. */
export type Placement = Readonly<Pick<RoomObject, 'pose' | 'value' | 'joint'> & Carried>;

/** A hand that goes wherever the object that it holds is drawn has that object's pose, as `on`. */
export type BodyHand = Hand & { on?: Pose };
export type Body = Avatar & Carried & { left?: BodyHand; right?: BodyHand };

/** The objects' poses in the world, at one moment. */
export type Poses = (id: number) => Pose | undefined;

// Farther than anything runs or is thrown between two states: a teleport, which must not be seen to slide.
export const TELEPORT_DISTANCE = 1.5;

function carriedBy(carrier: number | undefined, poses: Poses, before?: Carried): Carried {
  const frame = carrier ? poses(carrier) : undefined;
  const formerFrame = before?.carrier && before.carrier !== carrier ? (poses(before.carrier) ?? before.frame) : undefined;
  return { carrier: frame && carrier, frame, formerFrame };
}

/** `object` has its pose in the world. A screw that is out has no value, and so no joint to keep to. */
export function placementOf({ pose, value, joint }: Placement, carrier: number | undefined, poses: Poses, before?: Carried): Placement {
  const carried = carriedBy(carrier, poses, before);
  return { pose: carried.frame ? relative(carried.frame, pose) : pose, value, joint: value === undefined ? undefined : joint, ...carried };
}

export function bodyOf(avatar: Body, carrier: number | undefined, poses: Poses, before?: Carried): Body {
  const carried = carriedBy(carrier, poses, before);
  return { ...(carried.frame ? movedBody(avatar, relative(carried.frame, IDENTITY)) : avatar), ...carried };
}

export function movedHand(hand: BodyHand, by: Pose): BodyHand {
  const { wrist, joints, on } = hand;
  return { ...hand, wrist: compose(by, wrist), ...(joints && { joints: transformAll(by, joints) }), ...(on && { on: compose(by, on) }) };
}

export function movedBody<T extends Body>(body: T, by: Pose): T {
  const { head, feet, left, right } = body;
  return { ...body, head: compose(by, head), feet: transform(by, feet), left: left && movedHand(left, by), right: right && movedHand(right, by) };
}

/** A blend keeps to the first state's carrier. `change` takes the second's positions into that frame. */
function between(from: Carried, to: Carried, t: number): { carried: Carried; change?: Pose } {
  const same = from.carrier === to.carrier;
  const end = from.frame && ((same ? to.frame : to.formerFrame) ?? from.frame);
  const carried = from.frame ? { carrier: from.carrier, frame: mixPose(from.frame, end!, t) } : {};
  return same ? { carried } : { carried, change: relative(end ?? IDENTITY, to.frame ?? IDENTITY) };
}

function blendHand(from: BodyHand | undefined, to: BodyHand | undefined, t: number): BodyHand | undefined {
  if (!from || !to) return from;
  const { joints, on, ...rest } = from;
  const hand: BodyHand = { ...rest, wrist: mixPose(from.wrist, to.wrist, t) };
  if (joints && to.joints) hand.joints = mix(joints, to.joints, t);
  if (on) hand.on = to.on && to.holding === from.holding ? mixPose(on, to.on, t) : compose(motion(from.wrist, hand.wrist), on);
  return hand;
}

export function blendBody(from: Body, next: Body, t: number): Body {
  const { carried, change } = between(from, next, t);
  const to = change ? movedBody(next, change) : next;
  if (distance(from.feet, to.feet) > TELEPORT_DISTANCE) return { ...from, ...carried };
  return {
    ...from,
    ...carried,
    head: mixPose(from.head, to.head, t),
    feet: mix(from.feet, to.feet, t),
    left: blendHand(from.left, to.left, t),
    right: blendHand(from.right, to.right, t),
  };
}

export function blendObject(from: Placement, next: Placement, t: number): Placement {
  const { carried, change } = between(from, next, t);
  const to = change ? { ...next, pose: compose(change, next.pose) } : next;
  const jumps = !(from.joint && to.joint) && distance(from.pose, to.pose) > TELEPORT_DISTANCE;
  return { ...(jumps ? from : mixObject(from, to, t)), ...carried };
}

/** Of two in one frame, however far apart they are. */
export function mixObject(from: Placement, to: Placement, t: number): Placement {
  const { pose, joint, value } = from;
  const change = ((to.value ?? value ?? 0) - (value ?? 0)) * t;
  // A blend of the poses would cut the corner of a door's swing, and take a fast wheel the short way round.
  if (joint && to.joint) return { pose: alongJoint(pose, joint, change), value: (value ?? 0) + change, joint };
  // An animation's time falls when it starts over.
  return { pose: mixPose(pose, to.pose, t), value: value === undefined ? undefined : value + Math.max(change, 0) };
}
