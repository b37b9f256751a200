// The desktop user's arms. They only move two imaginary controllers, as a person would: the server
// still decides where the hands stop and what they take.

import type { Controller, Input, Room } from 'holdfast-client';
import { Euler, MathUtils, Quaternion, Vector3 } from 'three';
import type { Prop } from './props.js';
import { ease, toPose, UP } from './three-tools.js';

// Grip rotations of a right hand, for a user who faces -Z.
const HANDSHAKE = new Quaternion().setFromEuler(new Euler(Math.PI / 2, 0, 0));
const RELAXED = new Quaternion().setFromEuler(new Euler(1.1, 0, 0));
const PALM_DOWN = new Quaternion().setFromEuler(new Euler(-0.5, 0, Math.PI / 2)).multiply(HANDSHAKE);

// Where the right hand is from the eyes: hanging, carrying, and carrying within the body's
// own radius, where nothing can catch on a wall or a door frame.
const RESTING = new Vector3(0.25, -0.56, -0.16);
const CARRYING = new Vector3(0.17, -0.17, -0.42);
const TUCKED = new Vector3(0.06, -0.34, -0.1);

// Things lower than this are taken from above, since a hand on its side would not fit over the table.
const LOW_OBJECT = 0.07;
const CLEARANCE = 0.12;
const LOWEST_EYE = 0.6;
const SQUEEZE_RELAXED = 0.25;
// Either side of the 0.6 at which the server grasps, so that the fingertips stay on a low thing.
const SQUEEZE_BEFORE_PINCH = 0.52;
const SQUEEZE_PINCH = 0.62;
const HAND_SPEED = 2.5;
// A wrist is about 0.1 m from its grip. One that is this far from it is being held back.
const SNAGGED = 0.17;
const TUCK_SECONDS = 0.5;

/** A gesture that takes several frames: it yields whenever it has to wait for the next one. */
type Gesture = Generator<void, void, void>;

function controller(position: Vector3, rotation: Quaternion, squeeze: number): Controller {
  return { grip: toPose(position, rotation), squeeze, trigger: squeeze };
}

export class Arms {
  /** The id of what the right hand holds. It follows events, since a hold outlasts a gap in input. */
  held?: number;
  /** Of the right hand, in tracking space. */
  readonly #position = new Vector3();
  readonly #rotation = RELAXED.clone();
  #grip = RELAXED;
  #squeeze = SQUEEZE_RELAXED;
  #gesture?: Gesture;
  /** Where the gesture wants the hand, in world space. */
  #goal?: Vector3;
  #time = 0;
  #tuckUntil = 0;
  #heading = 0;
  readonly #reach: number;

  constructor(
    private readonly room: Room,
    reach: number,
    private readonly standing: number,
  ) {
    this.#reach = 0.9 * reach;
    this.#position.copy(RESTING).y += standing;
    room.on('event', ({ kind, user, hand, object }) => {
      if (user !== room.id || hand !== 'right') return;
      if (kind === 'grab') this.held = object;
      if (kind === 'release') this.held = undefined;
    });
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

  pickUp(prop: Prop): void {
    this.#gesture = this.#pickUp(prop);
  }

  /** Stands the object on `spot` if that is within reach, and otherwise lets it fall. */
  putDown(prop: Prop, spot: Vector3 | undefined): void {
    this.#gesture = spot && this.canReach(spot) ? this.#place(prop, spot) : this.#letGo();
  }

  relax(): void {
    this.#gesture = this.#goal = undefined;
    this.#grip = RELAXED;
    this.#squeeze = SQUEEZE_RELAXED;
  }

  step(dt: number, eye: Vector3, gaze: Euler): Pick<Input, 'left' | 'right'> {
    this.#time += dt;
    this.#heading = gaze.y;
    if (this.#gesture?.next().done) this.#gesture = this.#goal = undefined;
    if (!this.busy && !this.#holding) this.relax();

    const facing = new Quaternion().setFromAxisAngle(UP, gaze.y);
    const goal = this.#goal ? this.#toTracking(this.#goal) : this.#posture(gaze).applyQuaternion(facing).add(eye);
    const stride = goal.sub(this.#position).multiplyScalar(ease(dt, 0.05));
    this.#position.add(stride.clampLength(0, HAND_SPEED * dt));
    // A palm that faces down would hide what it carries.
    const grip = this.#holding && !this.#goal ? HANDSHAKE : this.#grip;
    this.#rotation.slerp(facing.clone().multiply(grip), ease(dt, 0.06));

    const leftAt = RESTING.clone().setX(-RESTING.x).applyQuaternion(facing).add(eye);
    return {
      left: controller(leftAt, facing.multiply(RELAXED), SQUEEZE_RELAXED),
      right: controller(this.#position, this.#rotation, this.#squeeze),
    };
  }

  get #holding(): boolean {
    return this.held !== undefined;
  }

  #posture(gaze: Euler): Vector3 {
    const { right, bump } = this.room.you;
    if (!this.#holding) return RESTING.clone();
    const wrist = right?.joints && this.#toTracking(new Vector3().fromArray(right.joints));
    const snagged = wrist && wrist.distanceTo(this.#position) > SNAGGED;
    if (snagged || bump.some((side) => side !== 'up' && side !== 'down')) this.#tuckUntil = this.#time + TUCK_SECONDS;
    if (this.#time < this.#tuckUntil) return TUCKED.clone();
    return CARRYING.clone().applyEuler(new Euler(0.7 * gaze.x, 0, 0));
  }

  #toTracking(point: Vector3): Vector3 {
    const { origin, yaw } = this.room.you;
    return point.clone().sub(new Vector3(...origin)).applyAxisAngle(UP, -yaw);
  }

  /** A direction as the user sees it (right, up, back), in world space. */
  #seen(x: number, y: number, z: number): Vector3 {
    return new Vector3(x, y, z).applyAxisAngle(UP, this.room.you.yaw + this.#heading);
  }

  *#pickUp(prop: Prop): Gesture {
    const extent = prop.extent();
    const size = extent.getSize(new Vector3());
    const hold = extent.getCenter(new Vector3());
    const low = size.y < LOW_OBJECT;
    const halfWidth = Math.min(size.x, size.z) / 2;
    if (low) hold.y = extent.max.y + 0.02;
    else hold.add(this.#seen(Math.max(0, halfWidth - 0.025), 0.01, 0));
    const ready = hold.clone().add(low ? this.#seen(0, CLEARANCE, 0) : this.#seen(0.07, 0.04, halfWidth + 0.08));

    this.#grip = low ? PALM_DOWN : HANDSHAKE;
    this.#squeeze = low ? SQUEEZE_BEFORE_PINCH : 0;
    yield* this.#moveTo(ready, 0.04);
    yield* this.#moveTo(hold);
    this.#squeeze = low ? SQUEEZE_PINCH : 1;
    yield* this.#wait(1.5, () => this.#holding);
    if (this.#holding) yield* this.#moveTo(hold.add(this.#seen(0, CLEARANCE, 0)), 0.04);
    else yield* this.#letGo();
  }

  *#place(prop: Prop, spot: Vector3): Gesture {
    const height = prop.extent().getSize(new Vector3()).y;
    const above = spot.clone().add(this.#seen(0, height / 2 + CLEARANCE, 0));
    yield* this.#moveTo(above);
    // How the object sits in the hand shows only once the server has caught up with it.
    yield* this.#wait(0.2);
    const extent = prop.extent();
    const base = extent.getCenter(new Vector3()).setY(extent.min.y);
    const down = above.clone().add(spot).sub(base);
    yield* this.#moveTo(down);
    yield* this.#letGo();
    const away = this.#grip === PALM_DOWN ? this.#seen(0, CLEARANCE, 0) : this.#seen(0.08, 0.05, 0.1);
    yield* this.#moveTo(down.add(away), 0.04);
  }

  *#letGo(): Gesture {
    // A hand that opens while it still moves throws.
    yield* this.#wait(0.12);
    this.#squeeze = 0;
    yield* this.#wait(1.5, () => !this.#holding);
  }

  *#moveTo(goal: Vector3, within = 0.005): Gesture {
    this.#goal = goal;
    const distance = () => this.#toTracking(goal).distanceTo(this.#position);
    // Walking away from the goal must not drag the arm out behind.
    yield* this.#wait(1.5, () => distance() < within || this.#toTracking(goal).setY(0).length() > this.#reach + 0.3);
  }

  *#wait(seconds: number, done = () => false): Gesture {
    const end = this.#time + seconds;
    while (this.#time < end && !done()) yield;
  }
}
