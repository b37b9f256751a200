// Turning a screw for as many turns as it takes, with the fingers or a tool. Where the hand or the tool
// runs into something, it lets go, goes back and takes hold again.

import { alongJoint, AXES, compose, cross, dot, IDENTITY, mix, offset, poseAt, positionOf, relative, rotate, rotationOf, scaled, transform, turnBetween, unit } from '../math.js';
import type { Joint, Pose, RoomObject, Vec3 } from '../types.js';
import { bring, moveJoint, wait, type Arm, type Gesture, type JointOutcome } from './arm.js';
import { depthOf, GRASP_SECONDS, headOf, outOf, reachFor, rolled, SQUEEZE_CURLED, withdraw } from './parts.js';

// A stroke of fewer radians than this shows that it is the screw that is stuck, and not the hand.
const LEAST_STROKE = 0.1;
const PULL = 0.1;
// From a screw's head to where a tool waits.
const ABOVE_HEAD = 0.07;
// The server takes a tool that is much faster to be on its way to another screw.
const TOOL_SPEED = 0.25;
// Between strokes a tool goes back by so many radians, and up to so many times that.
const [SWING, MOST_SWINGS, SWING_SPEED] = [0.75, 6, 0.45];
// A handle that sticks out sideways by over the first is raised by so many radians as the tool goes on.
const [LEAST_HANDLE, TILT] = [0.08, 0.3];
// A tool that is no flatter than this is a driver, which goes on by its tip.
const DRIVER = 0.6;

/** Repeats strokes toward `goal`, with `again` between them, for as long as they get anywhere. */
function* inStrokes(arm: Arm, screw: RoomObject, goal: number, goOn: () => boolean, again: (turned: number) => Gesture<boolean>): Gesture<JointOutcome> {
  for (let idle = 0; ; ) {
    const from = arm.valueOf(screw.id) ?? goal;
    const outcome = yield* moveJoint(arm, screw, goal, goOn);
    const turned = (arm.valueOf(screw.id) ?? goal) - from;
    idle = Math.abs(turned) < LEAST_STROKE ? idle + 1 : 0;
    if (outcome === 'arrived' || outcome === 'stopped' || idle > 1 || !(yield* again(turned))) return outcome;
  }
}

/** Takes the open hand to a screw's head. */
export const reachForScrew = (arm: Arm, screw: RoomObject, joint: Joint): Gesture => reachFor(arm, screw.id, headOf(screw, joint), outOf(joint));

/** Draws a screw that the hand holds, and that is at its end, out of its hole. Returns whether it came. */
export function* pullOut(arm: Arm, screw: RoomObject, joint: Joint): Gesture<boolean> {
  const { id, carrier } = screw;
  for (let pulled = 0; pulled < PULL && arm.held === id && arm.valueOf(id) !== undefined; yield) {
    pulled += TOOL_SPEED * arm.dt;
    arm.grip = compose(poseAt(rotate(rotationOf(arm.poseOf(id)!), scaled(outOf(joint), TOOL_SPEED * arm.dt))), arm.grip);
  }
  if (arm.held !== id || arm.valueOf(id) !== undefined) return false;
  yield* withdraw(arm, screw, carrier);
  return true;
}

/** Turns a screw that the hand holds to `goal`. */
export function turnByHand(arm: Arm, screw: RoomObject, joint: Joint, goal: number, goOn: () => boolean): Gesture<JointOutcome> {
  return inStrokes(arm, screw, goal, goOn, function* () {
    arm.squeeze = SQUEEZE_CURLED;
    yield* wait(arm, GRASP_SECONDS, () => arm.held === undefined);
    yield* reachForScrew(arm, screw, joint);
    arm.squeeze = 1;
    yield* wait(arm, GRASP_SECONDS, () => arm.held !== undefined);
    return arm.held === screw.id;
  });
}

/** Where a tool goes on a screw, in its own frame. With no `mate` that is its end away from the hand. */
function bitOf(tool: RoomObject, grip: Vec3): { point: Vec3; axis: Vec3 } {
  if (tool.mate) return { point: positionOf(tool.mate), axis: rotate(rotationOf(tool.mate), [0, 1, 0]) };
  const [thin, wide, long] = [...AXES].sort((a, b) => depthOf(tool, a) - depthOf(tool, b));
  const middle = mix(tool.min, tool.max, 0.5);
  const toHand = scaled(long, Math.sign(dot(offset(grip, middle, -1), long)) || 1);
  const end = offset(middle, toHand, -depthOf(tool, long) / 2);
  if (depthOf(tool, thin) > DRIVER * depthOf(tool, wide)) return { point: end, axis: toHand };
  return { point: offset(end, toHand, depthOf(tool, wide) / 2), axis: thin };
}

/** Whether it is a tool whose handle is across the screw, and not along it. */
export function isWrench(tool: RoomObject): boolean {
  const { point, axis } = bitOf(tool, tool.max);
  return tool.tool === true && Math.abs(dot(unit(offset(mix(tool.min, tool.max, 0.5), point, -1)), axis)) < DRIVER;
}

/** Takes the open hand to a wrench's handle from its flat side, which leaves the other side free. */
export function* reachForWrench(arm: Arm, tool: RoomObject): Gesture {
  const pose = arm.poseOf(tool.id) ?? tool.pose;
  const [eye, middle] = [positionOf(relative(pose, poseAt(arm.eye))), mix(tool.min, tool.max, 0.5)];
  const { point, axis } = bitOf(tool, eye);
  const along = offset(middle, point, -1);
  const outward = scaled(axis, Math.sign(dot(offset(eye, middle, -1), axis)) || 1);
  const over = offset(offset(middle, along, 0.6), outward, depthOf(tool, axis) / 2 + 0.001);
  // A ratchet's handle is much thinner than its head.
  const hit = arm.raycast(transform(pose, over), rotate(rotationOf(pose), scaled(outward, -1)), depthOf(tool, axis));
  yield* reachFor(arm, tool.id, offset(over, outward, -(hit?.distance ?? 0)), outward);
}

/** Puts the tool that the hand holds on a screw, turns that to `goal`, and takes the tool off again. */
export function* turnWithTool(arm: Arm, tool: RoomObject, screw: RoomObject, joint: Joint, goal: number, goOn: () => boolean): Gesture<JointOutcome> {
  const poseOf = ({ id, pose }: RoomObject) => arm.poseOf(id) ?? pose;
  const hand = positionOf(relative(poseOf(tool), arm.grip));
  const bit = bitOf(tool, hand);
  const [head, out] = [headOf(screw, joint), outOf(joint)];
  // The hand has to be on the open side.
  const axis = scaled(bit.axis, dot(offset(hand, bit.point, -1), bit.axis) < -0.01 ? -1 : 1);
  const upright = compose([...head, ...turnBetween(axis, out)], relative(poseAt(bit.point), IDENTITY));
  const inScrew = () => relative(poseOf(screw), poseOf(tool));
  // It is never asked to roll about the screw on its way on or off, which would turn that.
  const over = (height: number, like: Pose) => compose(poseOf(screw), compose(poseAt(scaled(out, height)), rolled(upright, bit.point, axis, like)));
  const goTo = (height: number, speed?: number) => bring(arm, () => over(height, inScrew()), bit.point, speed);
  const lever = cross(offset(hand, bit.point, -1), axis);
  const tilt = Math.hypot(...lever) > LEAST_HANDLE ? TILT : 0;
  const tilted = (height: number) => alongJoint(over(height, inScrew()), { type: 'hinge', anchor: bit.point, axis: unit(lever) }, tilt);
  /** The handle comes down last, since the fingers round it may not fit between it and what the screw is in. */
  function* putOn(): Gesture<boolean> {
    yield* bring(arm, () => tilted(ABOVE_HEAD), bit.point);
    const inHand = relative(poseOf(tool), arm.grip);
    yield* bring(arm, () => tilted(0), bit.point, TOOL_SPEED);
    if (!(yield* goTo(0, TOOL_SPEED / 2))) arm.grip = compose(over(0, inScrew()), inHand);
    return arm.held === tool.id;
  }
  function* again(turned: number): Gesture<boolean> {
    yield* goTo(ABOVE_HEAD, TOOL_SPEED);
    const back = -Math.sign(goal - (arm.valueOf(screw.id) ?? goal));
    for (let swings = Math.min(Math.max(Math.floor(Math.abs(turned) / SWING), 1), MOST_SWINGS); swings > 0; swings--) {
      const like = alongJoint(inScrew(), { type: 'hinge', anchor: bit.point, axis }, back * dot(out, joint.axis) * SWING);
      if (!(yield* bring(arm, () => over(ABOVE_HEAD, like), bit.point, SWING_SPEED))) break;
    }
    return yield* putOn();
  }
  const outcome = (yield* putOn()) ? yield* inStrokes(arm, screw, goal, goOn, again) : 'slipped';
  if (arm.held === tool.id) yield* goTo(ABOVE_HEAD, TOOL_SPEED);
  return outcome;
}
