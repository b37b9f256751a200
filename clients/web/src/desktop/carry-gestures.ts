// The desktop's gestures with loose objects: picking up, taking off, putting down, seating and throwing.

import { gestures, isNearSocket, poseIn, type RoomObject, type Socket, type View } from 'holdfast-client';
import { matrixOf, type Prop } from 'holdfast-client/three';
import { Vector3, type Box3 } from 'three';
import { pointOf, toVec3, UP } from '../math.js';
import { HANDSHAKE, PALM_DOWN, type Arms, type Gesture } from './arms.js';
import type { Grasp } from './crosshair.js';
import { SQUEEZE_RELAXED } from './hand.js';
import type { JointedObject } from './jointed-object.js';

// Things lower than this are taken from above, since a hand on its side would not fit over the table.
const LOW_OBJECT = 0.07;
const CLEARANCE = 0.12;
// An object that is this far from its spot has not got there.
const FAR_OFF = 0.25;
// Either side of the 0.6 at which the server grasps, so that the fingertips stay on a low thing.
const SQUEEZE_BEFORE_PINCH = 0.52;
const SQUEEZE_PINCH = 0.62;
const THROW_SPEED = 7;
const THROW_SWING = 0.5;
// A throw goes this much above the line of sight, and drops back to it some metres on.
const THROW_LOFT = 0.2;

/** An object's upright bounds in world space. */
export function extentOf({ bounds, object }: Prop, view: View): Box3 {
  return bounds.clone().applyMatrix4(matrixOf(view.objects.get(object.id) ?? object.pose));
}

export function* pickUp(arms: Arms, prop: Prop): Gesture {
  const extent = extentOf(prop, arms.view);
  const size = extent.getSize(new Vector3());
  const hold = extent.getCenter(new Vector3());
  const low = size.y < LOW_OBJECT;
  // Straight fingers would meet the wall behind a tool that hangs.
  const hangs = !low && prop.object.socket !== undefined;
  const halfWidth = Math.min(size.x, size.z) / 2;
  if (low) hold.y = extent.max.y + 0.02;
  else hold.add(arms.fromView(Math.max(0, halfWidth - 0.025), 0.01, hangs ? 0.02 : 0));
  const ready = hold.clone().add(low ? arms.fromView(0, CLEARANCE, 0) : arms.fromView(0.07, 0.04, halfWidth + 0.08));

  arms.turn = low ? PALM_DOWN : HANDSHAKE;
  arms.right.squeeze = low ? SQUEEZE_BEFORE_PINCH : hangs ? SQUEEZE_RELAXED : 0;
  yield* arms.take(prop.object, arms.approach(arms.fix(ready), arms.fix(hold)), low ? SQUEEZE_PINCH : 1);
  if (arms.right.held === undefined) yield* arms.letGo();
  else yield* arms.moveTo(hold.add(hangs ? arms.fromView(0, 0, CLEARANCE) : arms.fromView(0, CLEARANCE, 0)), 0.04);
}

/** Takes a part off its seat, or a wrench so that the hand will not be between it and a screw. */
export function* takeOff(arms: Arms, object: RoomObject, { object: part, point, outward }: Grasp): Gesture {
  const [{ carrier }, { right }] = [object, arms];
  yield* arms.take(object, gestures.isWrench(object) ? gestures.reachForWrench(right, object) : gestures.reachFor(right, part, toVec3(point), toVec3(outward)), 1);
  yield* right.held === object.id ? gestures.withdraw(right, object, carrier) : arms.letGo();
}

/** Draws a screw that is at its last thread out of its hole. */
export function* takeOut(arms: Arms, { object, joint }: JointedObject): Gesture {
  yield* arms.take(object, gestures.reachForScrew(arms.right, object, joint), 1);
  if (!(yield* gestures.pullOut(arms.right, object, joint))) yield* arms.letGo();
}

const didNotGetThere = ({ name }: RoomObject) => `The ${name} did not get there. Try from closer, or another place`;

interface Placement {
  /** Where the hand goes first. */
  ready: Vector3;
  /** The point of the object that goes to `goal`. */
  part: () => Vector3;
  goal: Vector3;
  /** Whether it would stay there if it were let go now. */
  arrived: () => boolean;
  /** How the hand then draws back. */
  away: Vector3;
}

/** Leaves the object at its goal. If something is in the way, or the user has walked off, they keep it. */
function* place(arms: Arms, { object }: Prop, { ready, part, goal, arrived, away }: Placement): Gesture {
  arms.fix(goal);
  yield* arms.moveTo(arms.fix(ready));
  // The wrist is still turning, and with it the object.
  yield* arms.wait(0.15);
  const there = arms.fix(ready.clone().add(goal).sub(part()));
  yield* arms.moveTo(there);
  yield* arms.wait(0.3, arrived);
  if (arms.right.held === object.id && !arrived()) return arms.notify(didNotGetThere(object));
  yield* arms.letGo();
  yield* arms.moveTo(there.add(away), 0.04);
}

/** Stands the object on `spot`, which is within reach. */
export function putDown(arms: Arms, prop: Prop, spot: Vector3): Gesture {
  const extent = () => extentOf(prop, arms.view);
  const height = extent().getSize(new Vector3()).y;
  const base = () => extent().getCenter(new Vector3()).setY(extent().min.y);
  const away = arms.turn === PALM_DOWN ? arms.fromView(0, CLEARANCE, 0) : arms.fromView(0.08, 0.05, 0.1);
  const arrived = () => {
    const middle = extent().getCenter(new Vector3());
    const below = arms.room.raycast(toVec3(middle), [0, -1, 0], middle.y - base().y + CLEARANCE);
    return below !== undefined && extent().distanceToPoint(spot) < FAR_OFF;
  };
  return place(arms, prop, { ready: spot.clone().addScaledVector(UP, height / 2 + CLEARANCE), part: base, goal: spot, arrived, away });
}

/** Lines a part up with its seat, pushes it home and lets go. */
function* putOnSeat(arms: Arms, object: RoomObject, socket: Socket): Gesture {
  const seated = yield* gestures.seat(arms.right, object, socket, arms.left);
  arms.left.relax();
  if (!seated) return arms.notify(didNotGetThere(object));
  yield* arms.letGo();
  yield* arms.retract();
}

/** At a socket that turns things by itself, it lets go on the near side, short of whatever that is mounted on. */
export function putInSocket(arms: Arms, prop: Prop, socket: Socket): Gesture {
  const { object } = prop;
  if (gestures.isSeat(socket, object)) return putOnSeat(arms, object, socket);
  const centre = pointOf(socket.position);
  const toward = pointOf(arms.view.you.head).sub(centre).normalize();
  const short = (distance: number) => centre.clone().addScaledVector(toward, distance);
  const ready = short(prop.bounds.getSize(new Vector3()).length() / 2 + CLEARANCE);
  const middle = () => extentOf(prop, arms.view).getCenter(new Vector3());
  const arrived = () => isNearSocket(object, arms.view.objects.get(object.id) ?? object.pose, socket, poseIn(socket, arms.view.objects));
  return place(arms, prop, { ready, part: middle, goal: short(Math.min(socket.radius / 2, CLEARANCE)), arrived, away: toward.clone().setLength(CLEARANCE) });
}

export function* throwAlong(arms: Arms, gaze: Vector3): Gesture {
  const velocity = gaze.addScaledVector(UP, THROW_LOFT).setLength(THROW_SPEED);
  // The swing goes with the head, so that a throw works on the run.
  const shoulder = () => pointOf(arms.view.you.head).add(arms.fromView(0.18, -0.08, -0.1));
  arms.turn = HANDSHAKE;
  // The shoulder goes with the ground.
  yield* arms.moveTo(arms.fix(shoulder()), 0.03);
  const swung = new Vector3();
  const swing = () => arms.right.steer(shoulder().add(swung.addScaledVector(velocity, arms.dt)));
  while (swung.length() < THROW_SWING) yield swing();
  // The server takes the speed from the input that opens the hand, so that one has to move too.
  arms.right.squeeze = 0;
  yield swing();
  yield* arms.released();
}
