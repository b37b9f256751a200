// The desktop user's arms. They only move two imaginary controllers, as a person would: the server
// still decides where the hands stop and what they take. Most gestures drive the right one.

import { isLoose, isPowered, type Input, type Pose, type Room, type RoomObject, type View } from 'holdfast-client';
import { matrixOf } from 'holdfast-client/three';
import { Euler, MathUtils, Quaternion, Vector3 } from 'three';
import { ease, pointOf, UP } from '../math.js';
import { heldByAnother } from '../page/notices.js';
import { Hand, toTracking } from './hand.js';

// Grip rotations of a right hand, for a user who faces -Z.
export const HANDSHAKE = new Quaternion().setFromEuler(new Euler(Math.PI / 2, 0, 0));
const RELAXED = new Quaternion().setFromEuler(new Euler(1.1, 0, 0));
export const PALM_DOWN = new Quaternion().setFromEuler(new Euler(-0.5, 0, Math.PI / 2)).multiply(HANDSHAKE);

// Where the right hand is from the eyes: hanging, carrying, and carrying within the body's
// own radius, where nothing can catch on a wall or a door frame.
const RESTING = new Vector3(0.25, -0.56, -0.16);
const CARRYING = new Vector3(0.17, -0.17, -0.42);
const TUCKED = new Vector3(0.06, -0.34, -0.1);

const LOWEST_EYE = 0.6;
const HAND_SPEED = 2.5;
// A wrist is about 0.1 m from its grip. One that is this far from it is being held back.
const SNAGGED = 0.17;
const TUCK_SECONDS = 0.5;
const TIMEOUT_SECONDS = 1.5;
// Beyond its reach, for a gesture that the user walks away from.
const STRETCH = 0.3;

/** A gesture that takes many steps: it yields whenever it has to wait for the next one. */
export type Gesture = Generator<void, void, void>;

/** A gesture that goes on until it is done or the user clicks again, which they can while it has a hint. */
export interface Ongoing {
  readonly hint: string;
  stop(): void;
}

export class Arms {
  /** The predicted outcome of the last step, which is all that gestures go by. */
  view: View;
  readonly left: Hand;
  readonly right: Hand;
  /** How the right hand is turned for a gesture, unless that places the hand itself. */
  turn = RELAXED;
  /** The length of this step. */
  dt = 0;
  /** How far the user looks up. */
  pitch = 0;
  /** How the gesture wants the user to walk in this step, and a direction in which it does not let them; in world space. */
  readonly walkVelocity = new Vector3();
  barred?: Vector3;
  #gesture?: Gesture;
  /** Where the gesture wants the right hand, in world space. */
  #goal?: Vector3;
  /** The object that the gesture's places are on, and the points that go with it. */
  #anchor?: { id: number; pose?: Pose; points: Set<Vector3> };
  #time = 0;
  #tuckUntil = 0;
  #heading = 0;

  constructor(
    readonly room: Room,
    /** The scene's, which may change. */
    public reach: number,
    private readonly standing: number,
    /** Tells the user why a gesture came to nothing. */
    readonly notify: (text: string) => void,
  ) {
    this.left = new Hand('left', this);
    this.right = new Hand('right', this);
    this.right.position.copy(RESTING).y += standing;
    this.right.rotation.copy(RELAXED);
    this.view = room.view();
  }

  get stretch(): number {
    return this.#reach + STRETCH;
  }

  get #reach(): number {
    return 0.9 * this.reach;
  }

  get busy(): boolean {
    return this.#gesture !== undefined;
  }

  /** Whether a point in the world can be reached, stooping if need be. */
  canReach(point: Vector3): boolean {
    const { x, y, z } = this.#toTracking(point);
    const level = Math.hypot(x, z);
    const rise = y - MathUtils.clamp(y, LOWEST_EYE, this.standing);
    return level < 0.9 * this.#reach && Math.hypot(level, rise) < this.#reach;
  }

  /** How far the head has to come down for the hands to get to their goals. */
  highestEye(): number {
    const goals = [this.left, this.right].flatMap((hand) => (hand.placed ? hand.position : hand === this.right && this.#goal ? this.#toTracking(this.#goal) : []));
    return Math.min(...goals.map(({ x, y, z }) => Math.max(LOWEST_EYE, y + Math.sqrt(Math.max(0, this.#reach ** 2 - x * x - z * z)))));
  }

  /** `on` is the object that the gesture's places are on, if any. They go with its machine: what a hand can push would flee from it. */
  perform(gesture: Gesture, on = 0): void {
    const { objects } = this.room;
    let machine = objects.get(on);
    for (let depth = 0; machine && !isPowered(machine) && depth < objects.size; depth++) machine = objects.get(machine.carrier ?? 0);
    const anchor = machine?.id ?? 0;
    this.#gesture = gesture;
    this.#anchor = { id: anchor, pose: this.view.objects.get(anchor), points: new Set() };
  }

  /** From now on, this point of the world moves with the gesture's anchor. */
  fix(point: Vector3): Vector3 {
    this.#anchor?.points.add(point);
    return point;
  }

  relax(): void {
    this.#gesture = this.#goal = this.#anchor = undefined;
    this.turn = RELAXED;
    this.left.relax();
    this.right.relax();
  }

  step(dt: number, eye: Vector3, gaze: Euler): Pick<Input, 'left' | 'right'> {
    const { left, right } = this;
    this.#time += this.dt = dt;
    [this.pitch, this.#heading, this.barred] = [gaze.x, gaze.y, undefined];
    this.walkVelocity.set(0, 0, 0);
    this.#moveWithAnchor();
    if (this.#gesture?.next().done) {
      this.#gesture = this.#goal = undefined;
      right.placed = false;
    }
    if (!this.busy && !this.#carrying) this.relax();

    const facing = new Quaternion().setFromAxisAngle(UP, gaze.y);
    if (!right.placed) this.#follow(eye, gaze, facing);
    if (!left.placed) {
      left.position.copy(RESTING).setX(-RESTING.x).applyQuaternion(facing).add(eye);
      left.rotation.multiplyQuaternions(facing, RELAXED);
    }
    return { left: left.controller, right: right.controller };
  }

  /** A direction as the user sees it (right, up, back), in world space. */
  fromView(x: number, y: number, z: number): Vector3 {
    return new Vector3(x, y, z).applyAxisAngle(UP, this.view.rig.yaw + this.#heading);
  }

  /** Takes the hand to a place in the world, and turns it to `rotation` or else to `turn`. */
  *moveTo(goal: Vector3, within = 0.005, rotation?: Quaternion): Gesture {
    [this.#goal, this.right.placed] = [goal, false];
    if (rotation) this.turn = new Quaternion().setFromAxisAngle(UP, -this.view.rig.yaw - this.#heading).multiply(rotation);
    const distance = () => this.#toTracking(goal).distanceTo(this.right.position);
    // Walking away from the goal must not drag the arm out behind.
    yield* this.wait(TIMEOUT_SECONDS, () => distance() < within || this.#toTracking(goal).setY(0).length() > this.stretch);
  }

  /** Takes the hand to `goal` by way of `ready`. */
  *approach(ready: Vector3, goal: Vector3, rotation?: Quaternion): Gesture {
    yield* this.moveTo(ready, 0.04, rotation);
    yield* this.moveTo(goal, 0.005, rotation);
  }

  /** Plays `approach`, and closes the hand on an object, unless someone else gets there first. */
  *tryToTake(object: RoomObject, approach: Gesture, squeeze: number): Gesture {
    const taken = () => object.holders.some(({ user }) => user !== this.room.id);
    while (!taken() && !approach.next().done) yield;
    if (!taken()) {
      this.right.squeeze = squeeze;
      yield* this.wait(0.5, () => this.right.held !== undefined || taken());
      if (this.right.held === undefined) yield* this.confirmed();
    }
  }

  /** The same, and says why if the hand is empty. */
  *take(object: RoomObject, approach: Gesture, squeeze: number): Gesture {
    yield* this.tryToTake(object, approach, squeeze);
    if (this.right.held === undefined) this.reportMiss(object);
  }

  /** The server itself refuses what is locked or fastened, which has its own notice. */
  reportMiss({ name, holders, locked, fastened }: RoomObject): void {
    if (!locked && !fastened) this.notify(holders.some(({ user }) => user !== this.room.id) ? heldByAnother(name) : `You missed the ${name}. Try from closer, or from another side`);
  }

  *letGo(): Gesture {
    // A hand that opens while it still moves throws.
    yield* this.wait(0.12);
    this.right.squeeze = 0;
    yield* this.released();
  }

  /** Brings the hand to rest unseen, since on its way it could catch on a handle and undo its work. */
  *retract(): Gesture {
    this.#goal = undefined;
    this.right.tracked = this.right.placed = false;
    this.turn = RELAXED;
    yield* this.wait(0.5);
    this.right.tracked = true;
  }

  *released(): Gesture {
    yield* this.wait(TIMEOUT_SECONDS, () => this.right.held === undefined);
  }

  *wait(seconds: number, done = () => false): Gesture {
    const end = this.#time + seconds;
    while (this.#time < end && !done()) yield;
  }

  /** Waits until the server has applied this step, however slow the connection is. */
  *confirmed(): Gesture {
    const { room } = this;
    const before = room.seq;
    // A new connection counts from 1 again.
    while (room.you.seq <= before && room.seq >= before) yield;
  }

  /** A jointed object is held only during a gesture. */
  get #carrying(): boolean {
    const held = this.room.objects.get(this.right.held ?? 0);
    // A screw that has just come out is so in the view first.
    return held !== undefined && (isLoose(held) || !this.view.values.has(held.id));
  }

  #moveWithAnchor(): void {
    const anchor = this.#anchor;
    const pose = anchor && this.view.objects.get(anchor.id);
    if (!anchor?.pose || !pose) return;
    const motion = matrixOf(pose).multiply(matrixOf(anchor.pose).invert());
    for (const point of anchor.points) point.applyMatrix4(motion);
    anchor.pose = pose;
  }

  #follow(eye: Vector3, gaze: Euler, facing: Quaternion): void {
    const goal = this.#goal ? this.#toTracking(this.#goal) : this.#posture(gaze).applyQuaternion(facing).add(eye);
    const stride = goal.sub(this.right.position).multiplyScalar(ease(this.dt, 0.05));
    this.right.position.add(stride.clampLength(0, HAND_SPEED * this.dt));
    // A palm that faces down would hide what it carries.
    const grip = this.#carrying && !this.#goal ? HANDSHAKE : this.turn;
    this.right.rotation.slerp(facing.clone().multiply(grip), ease(this.dt, 0.06));
  }

  #posture(gaze: Euler): Vector3 {
    const { you: { right }, bump } = this.view;
    if (!this.#carrying) return RESTING.clone();
    const wrist = right?.joints && this.#toTracking(pointOf(right.joints));
    const snagged = wrist && wrist.distanceTo(this.right.position) > SNAGGED;
    if (snagged || bump.some((side) => side !== 'up' && side !== 'down')) this.#tuckUntil = this.#time + TUCK_SECONDS;
    if (this.#time < this.#tuckUntil) return TUCKED.clone();
    return CARRYING.clone().applyEuler(new Euler(0.7 * gaze.x, 0, 0));
  }

  #toTracking(point: Vector3): Vector3 {
    return toTracking(this.view, point);
  }
}
