// An imaginary controller, and the two ways in which gestures move it. They go by where things are in
// each step and never by a remembered place, so they work the same on moving ground.

import { alongJoint, angleBetween, compose, distance, mixPose, motion, positionOf, relative, transform } from '../math.js';
import type { Pose, RayHit, RoomObject, Vec3 } from '../types.js';

/** It yields whenever it has to wait for the next step. */
export type Gesture<Outcome = void> = Generator<void, Outcome, void>;

/** What a gesture drives, and what it knows of the room. All of it is in world space, as of the last step. */
export interface Arm {
  /** The length of this step, in seconds. */
  readonly dt: number;
  grip: Pose;
  squeeze: number;
  /** While it is not, it can be put anywhere, and sweeps nothing on the way. */
  tracked: boolean;
  /** Of the hand as it was resolved. */
  readonly joints: readonly number[] | undefined;
  /** The id of what it holds. */
  readonly held: number | undefined;
  readonly eye: Vec3;
  /** The numbers of the last input that was sent, and of the last that the server has applied. */
  readonly inputs: { sent: number; applied: number };
  poseOf(object: number): Pose | undefined;
  valueOf(object: number): number | undefined;
  raycast(origin: Vec3, direction: Vec3, range: number): RayHit | undefined;
}

/** The user's other hand, where a gesture may borrow it. */
export type SpareHand = Pick<Arm, 'grip' | 'squeeze' | 'held' | 'tracked'>;

/** `slipped` is out of the hand, and `stopped` by the caller. */
export type JointOutcome = 'arrived' | 'blocked' | 'slipped' | 'stopped';

// Metres and radians a second.
const [HAND_SPEED, WRIST_SPEED] = [0.9, 9];
// A knob is turned as if it were a wheel of this radius.
const MIN_LEVER = HAND_SPEED / WRIST_SPEED;
// How far the hand gets ahead of the object: well under the 0.25 m at which the server ends a hold.
const HAND_LEAD = 0.12;
// Near enough, in metres at the hand.
const [AT_STOP, AT_PLACE] = [0.0005, 0.002];
// With under this much progress, something is in the way.
const MIN_PROGRESS = 0.01;
// A screw that is turned much further than this past its end comes out.
const STAYING_IN = 0.2;
const STUCK_SECONDS = 0.3;

export function* wait(arm: Arm, seconds: number, done = () => false): Gesture {
  for (let waited = 0; waited < seconds && !done(); waited += arm.dt) yield;
}

/** How far apart two poses are, with a turn counted at a knob's rim. */
const gap = (a: Pose, b: Pose) => Math.max(distance(a, b), MIN_LEVER * angleBetween(a, b));

/**
 * Moves the hand so that what it holds comes to `goal`, or with nothing in it the hand itself. Returns whether that got
 * there. `pivot` is the point of it, in its own frame, that goes in a straight line.
 */
export function* bring(arm: Arm, goal: () => Pose, pivot: Vec3 = [0, 0, 0], speed = HAND_SPEED): Gesture<boolean> {
  const { held } = arm;
  const about = (pose: Pose) => compose(pose, [...pivot, 0, 0, 0, 1]);
  const now = () => about((held && arm.poseOf(held)) || arm.grip);
  const inHand = relative(now(), arm.grip);
  const lead = (grip: Pose) => gap(grip, compose(now(), inHand));
  for (let [least, stuckFor] = [Infinity, 0]; arm.held === held; yield) {
    const [from, to] = [now(), about(goal())];
    const left = gap(from, to);
    if (left < AT_PLACE) return true;
    [least, stuckFor] = left < least - AT_PLACE / 2 ? [left, 0] : [least, stuckFor + arm.dt];
    if (stuckFor > STUCK_SECONDS) {
      // Or it would leap ahead once it is free.
      arm.grip = compose(from, inHand);
      break;
    }
    const next = compose(motion(from, mixPose(from, to, Math.min((speed * arm.dt) / left, 1))), arm.grip);
    arm.grip = lead(next) < HAND_LEAD ? next : arm.grip;
  }
  return false;
}

/** Tells when a joint has stopped moving, in the server's state and not just in the prediction. */
class StallDetector {
  #seconds = 0;
  /** The input that the server has to have applied, once it has been still for long enough. */
  #awaited?: number;

  /** A change of under `threshold` from `value` is no movement. */
  constructor(
    private readonly arm: Arm,
    private readonly threshold: number,
    private value: number,
  ) {}

  /** Call it in each step. True once the server has seen the value stand for `seconds`. */
  stillFor(value: number, seconds: number): boolean {
    const { inputs, dt } = this.arm;
    if (Math.abs(value - this.value) > this.threshold) [this.value, this.#seconds] = [value, 0];
    this.#seconds += dt;
    // A new connection counts its inputs from 1 again.
    this.#awaited = this.#seconds > seconds ? Math.min(this.#awaited ?? Infinity, inputs.sent) : undefined;
    return this.#awaited !== undefined && inputs.applied >= this.#awaited;
  }
}

/**
 * Moves a joint to `goal` with what the hand holds, which is that object, a part of it or a tool on it. `goOn` is asked in each step.
 * It counts as blocked once it has stood still for `patience` seconds.
 */
export function* moveJoint(arm: Arm, { id, joint }: RoomObject, goal: number, goOn: () => boolean, patience = STUCK_SECONDS): Gesture<JointOutcome> {
  const [{ held }, start, first] = [arm, arm.poseOf(id), arm.valueOf(id)];
  if (!joint || !start || first === undefined) return 'slipped';
  const onJoint = relative(start, arm.grip);
  const tiny = 1e-3;
  const lever = Math.max(distance(transform(alongJoint(start, joint, tiny), positionOf(onJoint)), arm.grip) / tiny, MIN_LEVER);
  const [lead, direction] = [HAND_LEAD / lever, Math.sign(goal - first)];
  // Pressing on past a stop makes up for any slack in the grip.
  const end = goal + (goal === joint.min || goal === joint.max ? direction * Math.min(lead, joint.comes_out && direction > 0 ? STAYING_IN : Infinity) : 0);
  const stall = new StallDetector(arm, MIN_PROGRESS / lever, first);
  const clamp = (value: number, middle: number, most: number) => Math.min(Math.max(value, middle - most), middle + most);
  for (let asked = first; ; yield) {
    const [pose, value] = [arm.poseOf(id), arm.valueOf(id)];
    // A screw that is turned on past its end comes out.
    if (!pose || value === undefined) return pose && direction > 0 ? 'arrived' : 'slipped';
    const arrived = direction * (goal - value) * lever < AT_STOP;
    if (arm.held !== held) return arrived ? 'arrived' : 'slipped';
    // The prediction does not move what lies in a drawer or behind a door, so the server has the last word.
    const outcome = !goOn() ? 'stopped' : stall.stillFor(value, arrived ? 0 : patience) ? (arrived ? 'arrived' : 'blocked') : undefined;
    asked = outcome ? value : clamp(clamp(end, asked, (HAND_SPEED * arm.dt) / lever), value, lead);
    arm.grip = compose(alongJoint(pose, joint, asked - value), onJoint);
    if (outcome) return outcome;
  }
}
