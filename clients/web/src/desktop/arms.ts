// The desktop user's arms. They only move two imaginary controllers, as a person would: the server
// still decides where the hands stop and what they take. Gestures drive the right one.

import type { Controller, Input, Room, RoomObject, View } from 'holdfast-client';
import { toPose } from 'holdfast-client/three';
import { Euler, MathUtils, Quaternion, Vector3 } from 'three';
import { ease, pointOf, UP } from '../math.js';
import { heldByAnother } from '../page/notices.js';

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
export const SQUEEZE_RELAXED = 0.25;
const HAND_SPEED = 2.5;
// A wrist is about 0.1 m from its grip. One that is this far from it is being held back.
const SNAGGED = 0.17;
const TUCK_SECONDS = 0.5;
const TIMEOUT_SECONDS = 1.5;

/** A gesture that takes many steps: it yields whenever it has to wait for the next one. */
export type Gesture = Generator<void, void, void>;

function controller(position: Vector3, rotation: Quaternion, squeeze: number): Controller {
  return { grip: toPose(position, rotation), squeeze, trigger: squeeze };
}

export class Arms {
  /** The predicted outcome of the last step, which is all that gestures go by. */
  view: View;
  /** How the right hand is turned for a gesture, and how far it is closed. */
  grip = RELAXED;
  squeeze = SQUEEZE_RELAXED;
  /** The length of this step. */
  dt = 0;
  /** How the gesture wants the user to walk in this step, in world space. */
  readonly walkVelocity = new Vector3();
  /** Of the right hand, in tracking space. */
  readonly #position = new Vector3();
  readonly #rotation = RELAXED.clone();
  #gesture?: Gesture;
  /** Where the gesture wants the hand, in world space. */
  #goal?: Vector3;
  /** Whether the gesture has placed the hand itself in this step. */
  #steered = false;
  #tracked = true;
  #time = 0;
  #tuckUntil = 0;
  #heading = 0;
  readonly #reach: number;

  constructor(
    readonly room: Room,
    reach: number,
    private readonly standing: number,
    /** Tells the user why a gesture came to nothing. */
    readonly notify: (text: string) => void,
  ) {
    this.#reach = 0.9 * reach;
    this.#position.copy(RESTING).y += standing;
    this.view = room.view();
  }

  /** The id of what the right hand holds. */
  get held(): number | undefined {
    return this.view.you.right?.holding;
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

  /** How far the head has to come down for the hand to get to its goal. */
  highestEye(): number {
    if (!this.#goal) return Infinity;
    const { x, y, z } = this.#toTracking(this.#goal);
    return Math.max(LOWEST_EYE, y + Math.sqrt(Math.max(0, this.#reach ** 2 - x * x - z * z)));
  }

  perform(gesture: Gesture): void {
    this.#gesture = gesture;
  }

  relax(): void {
    this.#gesture = this.#goal = undefined;
    this.#tracked = true;
    this.grip = RELAXED;
    this.squeeze = SQUEEZE_RELAXED;
  }

  step(dt: number, eye: Vector3, gaze: Euler): Pick<Input, 'left' | 'right'> {
    this.#time += this.dt = dt;
    this.#heading = gaze.y;
    this.#steered = false;
    this.walkVelocity.set(0, 0, 0);
    if (this.#gesture?.next().done) this.#gesture = this.#goal = undefined;
    if (!this.busy && !this.#carrying) this.relax();

    const facing = new Quaternion().setFromAxisAngle(UP, gaze.y);
    if (!this.#steered) this.#follow(eye, gaze, facing);
    const leftAt = RESTING.clone().setX(-RESTING.x).applyQuaternion(facing).add(eye);
    return {
      left: controller(leftAt, facing.multiply(RELAXED), SQUEEZE_RELAXED),
      right: this.#tracked ? controller(this.#position, this.#rotation, this.squeeze) : undefined,
    };
  }

  /** A direction as the user sees it (right, up, back), in world space. */
  fromView(x: number, y: number, z: number): Vector3 {
    return new Vector3(x, y, z).applyAxisAngle(UP, this.view.rig.yaw + this.#heading);
  }

  /** Puts the hand at a place in the world for this step, with no easing. */
  steer(position: Vector3, rotation?: Quaternion): void {
    this.#steered = true;
    this.#goal = position;
    this.#position.copy(this.#toTracking(position));
    if (rotation) this.#rotation.setFromAxisAngle(UP, -this.view.rig.yaw).multiply(rotation);
  }

  /** Takes the hand to a place in the world, and turns it to `rotation` or else to `grip`. */
  *moveTo(goal: Vector3, within = 0.005, rotation?: Quaternion): Gesture {
    this.#goal = goal;
    if (rotation) this.grip = new Quaternion().setFromAxisAngle(UP, -this.view.rig.yaw - this.#heading).multiply(rotation);
    const distance = () => this.#toTracking(goal).distanceTo(this.#position);
    // Walking away from the goal must not drag the arm out behind.
    yield* this.wait(TIMEOUT_SECONDS, () => distance() < within || this.#toTracking(goal).setY(0).length() > this.#reach + 0.3);
  }

  /** Takes the hand to `goal` by way of `ready`. */
  *approach(ready: Vector3, goal: Vector3, rotation?: Quaternion): Gesture {
    yield* this.moveTo(ready, 0.04, rotation);
    yield* this.moveTo(goal, 0.005, rotation);
  }

  /** Plays `approach`, and closes the hand on an object, unless someone else gets there first. Says why if it has no hold. */
  *take(object: RoomObject, approach: Gesture, squeeze: number): Gesture {
    const taken = () => object.holders.some(({ user }) => user !== this.room.id);
    while (!taken() && !approach.next().done) yield;
    if (!taken()) {
      this.squeeze = squeeze;
      yield* this.wait(0.5, () => this.held !== undefined || taken());
      if (this.held === undefined) yield* this.confirmed();
    }
    if (this.held !== undefined || object.locked) return;
    this.notify(taken() ? heldByAnother(object.name) : `You missed the ${object.name}. Try from closer, or from another side`);
  }

  *letGo(): Gesture {
    // A hand that opens while it still moves throws.
    yield* this.wait(0.12);
    this.squeeze = 0;
    yield* this.released();
  }

  /** Brings the hand to rest unseen, since on its way it could catch on a handle and undo its work. */
  *retract(): Gesture {
    this.#goal = undefined;
    this.#tracked = false;
    this.grip = RELAXED;
    yield* this.wait(0.5);
  }

  *released(): Gesture {
    yield* this.wait(TIMEOUT_SECONDS, () => this.held === undefined);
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
    return this.held !== undefined && !this.room.objects.get(this.held)?.joint;
  }

  #follow(eye: Vector3, gaze: Euler, facing: Quaternion): void {
    const goal = this.#goal ? this.#toTracking(this.#goal) : this.#posture(gaze).applyQuaternion(facing).add(eye);
    const stride = goal.sub(this.#position).multiplyScalar(ease(this.dt, 0.05));
    this.#position.add(stride.clampLength(0, HAND_SPEED * this.dt));
    // A palm that faces down would hide what it carries.
    const grip = this.#carrying && !this.#goal ? HANDSHAKE : this.grip;
    this.#rotation.slerp(facing.clone().multiply(grip), ease(this.dt, 0.06));
  }

  #posture(gaze: Euler): Vector3 {
    const { you: { right }, bump } = this.view;
    if (!this.#carrying) return RESTING.clone();
    const wrist = right?.joints && this.#toTracking(pointOf(right.joints));
    const snagged = wrist && wrist.distanceTo(this.#position) > SNAGGED;
    if (snagged || bump.some((side) => side !== 'up' && side !== 'down')) this.#tuckUntil = this.#time + TUCK_SECONDS;
    if (this.#time < this.#tuckUntil) return TUCKED.clone();
    return CARRYING.clone().applyEuler(new Euler(0.7 * gaze.x, 0, 0));
  }

  #toTracking(point: Vector3): Vector3 {
    const { origin, yaw } = this.view.rig;
    return point.clone().sub(pointOf(origin)).applyAxisAngle(UP, -yaw);
  }
}
