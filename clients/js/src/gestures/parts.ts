// Taking a part off its seat, and putting it there: straight out and straight in, by a way that is open.

import { isNearSocket, poseIn } from '../assembly.js';
import { aboutY, alongJoint, AXES, compose, dot, IDENTITY, inverse, middleOf, mix, multiply, offset, poseAt, positionOf, relative, rotate, rotationOf, scaled, shifted, transform, unit } from '../math.js';
import type { Joint, Pose, Quat, RoomObject, Socket, Vec3 } from '../types.js';
import { bring, wait, type Arm, type Gesture, type SpareHand } from './arm.js';

// Beyond its own depth, so that it is clear of studs and of the socket's pull.
const CLEARANCE = 0.08;
const [SEATING_SPEED, REACHING_SPEED] = [0.4, 2.5];
// From a surface to the hollow of a half closed hand, which leaves the fingertips just short of it.
export const STAND_OFF = 0.058;
export const SQUEEZE_CURLED = 0.35;
// A hand that is not this well on a part's open side would be between it and its seat, or its rim and a casing.
const OPEN_SIDE = 0.6;
// A hand takes a ring or a plate this far in from its rim.
const RIM = 0.03;
export const GRASP_SECONDS = 0.3;
const APPEARING_SECONDS = 0.05;
const STEEP = 0.99;
// What it counts for that a way is along a part's thinnest side or its mate's axis, against 1 for one that leads to the eye.
const ALONG_AXIS = 1;

/** The direction in which a screw comes out, in its own frame. */
export const outOf = ({ axis, pitch = 0 }: Joint): Vec3 => scaled(axis, pitch < 0 ? -1 : 1);

/** The length of an object's bounds along a direction in its own frame. */
export const depthOf = ({ min, max }: RoomObject, way: Vec3): number => way.reduce((sum, each, axis) => sum + Math.abs(each) * (max[axis] - min[axis]), 0);

/** Whether things go into it one way only. Any other turns them by itself. */
export const isSeat = (socket: Socket, object: RoomObject): boolean => Boolean(socket.parent ?? socket.part ?? socket.thread ?? object.mate);

/** In the object's own frame, when that is at `seated`. A scene does not say, so this looks around. */
function wayOut(arm: Arm, object: RoomObject, seated: Pose): Vec3 {
  if (object.joint?.comes_out) return outOf(object.joint);
  const middle = middleOf(object, seated);
  const toEye = unit(offset(arm.eye, middle, -1));
  const thinnest = AXES.reduce((best, axis) => (depthOf(object, axis) < depthOf(object, best) ? axis : best));
  const axis = object.mate ? rotate(rotationOf(object.mate), [0, 1, 0]) : thinnest;
  const merit = (way: Vec3) => {
    const [direction, range] = [rotate(rotationOf(seated), way), depthOf(object, way) + CLEARANCE];
    const open = (arm.raycast(middle, direction, range)?.distance ?? range) / range;
    return 4 * open + dot(direction, toEye) + ALONG_AXIS * Math.abs(dot(way, axis));
  };
  const ways = [axis, ...AXES].flatMap((way) => [way, scaled(way, -1)]).map((way) => ({ way, merit: merit(way) }));
  return ways.reduce((best, each) => (each.merit > best.merit ? each : best)).way;
}

const clearOf = (object: RoomObject, seated: Pose, way: Vec3) => compose(seated, poseAt(scaled(way, depthOf(object, way) + CLEARANCE)));

/** `pose` turned about its own `axis` through `point`, so that it is as near as can be to `like`. */
export function rolled(pose: Pose, point: Vec3, axis: Vec3, like: Pose): Pose {
  const [x, y, z, w] = multiply(inverse(rotationOf(pose)), rotationOf(like));
  return alongJoint(pose, { type: 'hinge', anchor: point, axis }, 2 * Math.atan2(dot([x, y, z], axis), w));
}

/** Where an object that is now at `pose` would sit in a socket at `seat`. */
function seatedIn(socket: Socket, seat: Pose, { joint, mate = IDENTITY }: RoomObject, pose: Pose): Pose {
  if (!socket.rotation) return [...offset(positionOf(seat), rotate(rotationOf(pose), positionOf(mate)), -1), ...rotationOf(pose)];
  const seated = compose(seat, relative(mate, IDENTITY));
  if (!socket.thread || !joint) return seated;
  const { min, max, anchor, axis } = joint;
  return rolled(alongJoint(seated, joint, max - Math.min(Math.max(0, min), max)), anchor, axis, pose);
}

/** Draws what the hand holds clear of where it is. `carrier` is what it was on. */
export function* withdraw(arm: Arm, object: RoomObject, carrier = 0): Gesture {
  const pose = arm.poseOf(object.id);
  if (!pose) return;
  const frame = () => arm.poseOf(carrier) ?? IDENTITY;
  const clear = relative(frame(), clearOf(object, pose, wayOut(arm, object, pose)));
  yield* bring(arm, () => compose(frame(), clear), undefined, SEATING_SPEED);
}

/** The spare hand keeps what the hand holds, while that goes round and takes it from the side `way`, in the object's frame. */
function* regrip(arm: Arm, spare: SpareHand, object: RoomObject, way: Vec3): Gesture {
  const up = rotate(inverse(rotationOf(arm.poseOf(object.id) ?? object.pose)), [0, 1, 0]);
  const rim = AXES.filter((axis) => Math.abs(dot(axis, way)) < OPEN_SIDE).reduce((best, axis) => (Math.abs(dot(axis, up)) > Math.abs(dot(best, up)) ? axis : best));
  const face = offset(mix(object.min, object.max, 0.5), way, depthOf(object, way) / 2);
  const point = offset(face, rim, Math.sign(dot(rim, up)) * Math.max(depthOf(object, rim) / 2 - RIM, 0));
  [spare.tracked, spare.grip, spare.squeeze] = [false, arm.grip, SQUEEZE_CURLED];
  yield* wait(arm, APPEARING_SECONDS);
  spare.tracked = true;
  yield* wait(arm, APPEARING_SECONDS);
  spare.squeeze = 1;
  yield* wait(arm, GRASP_SECONDS, () => spare.held !== undefined);
  if (spare.held === object.id) {
    const before = arm.grip;
    yield* appearAndTake(arm, () => gripAt(arm, object.id, point, way, 0));
    if (arm.held === undefined) yield* appearAndTake(arm, () => before);
  }
  spare.squeeze = SQUEEZE_CURLED;
  yield* wait(arm, GRASP_SECONDS, () => spare.held === undefined);
  spare.tracked = false;
}

/** Lets go, and takes hold at another place. It goes there unseen, since the way is round what it takes. */
function* appearAndTake(arm: Arm, grip: () => Pose): Gesture {
  arm.squeeze = SQUEEZE_CURLED;
  yield* wait(arm, GRASP_SECONDS, () => arm.held === undefined);
  arm.tracked = false;
  yield* wait(arm, APPEARING_SECONDS);
  [arm.tracked, arm.grip] = [true, grip()];
  yield* wait(arm, APPEARING_SECONDS);
  arm.squeeze = 1;
  yield* wait(arm, GRASP_SECONDS, () => arm.held !== undefined);
}

/**
 * Lines up what the hand holds with a socket, and pushes it in. Returns whether it is near enough to be let go.
 * With a `spare` hand, it can change a grip that would be in the way.
 */
export function* seat(arm: Arm, object: RoomObject, socket: Socket, spare?: SpareHand): Gesture<boolean> {
  const place = () => poseIn(socket, { get: (id) => arm.poseOf(id) });
  const pose = () => arm.poseOf(object.id) ?? object.pose;
  const onSeat = relative(place(), seatedIn(socket, place(), object, pose()));
  const seated = () => compose(place(), onSeat);
  const [way, middle] = [wayOut(arm, object, seated()), mix(object.min, object.max, 0.5)];
  const hand = positionOf(relative(pose(), arm.grip));
  // A grip's +Y is toward the wrist.
  const wrist = rotate(rotationOf(relative(pose(), arm.grip)), [0, 1, 0]);
  if (spare && (dot(wrist, way) < OPEN_SIDE || dot(offset(hand, middle, -1), way) < 0)) {
    // It is turned first, so that its open side is the user's.
    const there = relative(place(), shifted(seated(), offset(middleOf(object, pose()), middleOf(object, seated()), -1), 3));
    yield* bring(arm, () => compose(place(), there), middle);
    yield* regrip(arm, spare, object, way);
  }
  // From beside or behind the seat, a straight line would lead through what that is on.
  const behind = dot(offset(middleOf(object, clearOf(object, seated(), way)), middleOf(object, pose()), -1), rotate(rotationOf(seated()), way));
  if (behind > 0) {
    const aside = relative(place(), [...offset(positionOf(pose()), rotate(rotationOf(seated()), way), behind), ...rotationOf(pose())]);
    yield* bring(arm, () => compose(place(), aside), middle);
  }
  for (const [goal, speed] of [[() => clearOf(object, seated(), way), undefined], [seated, SEATING_SPEED]] as const) {
    if (arm.held === object.id) yield* bring(arm, goal, middle, speed);
  }
  return arm.held === object.id && isNearSocket(object, pose(), socket, place());
}

/** The middle of the end of a screw that is out in the open, in its own frame. */
export function headOf(screw: RoomObject, joint: Joint): Vec3 {
  const way = outOf(joint);
  return offset(joint.anchor, way, dot(offset(mix(screw.min, screw.max, 0.5), joint.anchor, -1), way) + depthOf(screw, way) / 2);
}

/** A grip whose fingers point along `direction`, with the thumb as near to up as can be, or else toward `ahead`. */
export function pointingAlong([x, y, z]: Vec3, ahead: Vec3 = [x, y, z]): Quat {
  const tilt = (Math.PI / 2 + Math.asin(Math.min(Math.max(y, -1), 1))) / 2;
  const [east, , south] = Math.abs(y) > STEEP ? ahead : [x, y, z];
  return multiply(aboutY(Math.atan2(-east, -south)), [Math.sin(tilt), 0, 0, Math.cos(tilt)]);
}

/** A grip that points at a point of an object from the side `outward`, `gap` short of taking it. */
function gripAt(arm: Arm, object: number, point: Vec3, outward: Vec3, gap: number): Pose {
  const pose = arm.poseOf(object) ?? IDENTITY;
  const at = transform(pose, offset(point, outward, STAND_OFF + gap));
  return [...at, ...pointingAlong(rotate(rotationOf(pose), scaled(outward, -1)), offset(at, arm.eye, -1))];
}

/** Takes the half closed hand to a point of an object, from the side `outward`. Both are in the object's frame. */
export function* reachFor(arm: Arm, object: number, point: Vec3, outward: Vec3): Gesture {
  const goal = (gap: number) => gripAt(arm, object, point, outward, gap);
  arm.squeeze = SQUEEZE_CURLED;
  yield* bring(arm, () => goal(CLEARANCE), undefined, REACHING_SPEED);
  yield* bring(arm, () => goal(0));
}
