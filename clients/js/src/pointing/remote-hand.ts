// The hand that a pointer sends out. It only moves an imaginary controller, so the server still decides
// where it stops and what it takes.

import { aboutY, compose, headingOf, inverse, levelOf, middleOf, multiply, offset, positionOf, relative, rotationOf, shifted, unit } from '../math.js';
import type { Controller, Pointer, Pose, Quat, RoomObject, Side, Vec3 } from '../types.js';
import { baseOf, type PredictedRoom, type Target } from './targets.js';

// From a surface to the hollow of a half closed hand, which leaves the fingertips just short of it.
const STAND_OFF = 0.058;
const HALF_CLOSED = 0.35;
// A hand that is out of sight for this long appears in its next place, and sweeps nothing on the way.
const UNTRACKED_SECONDS = 0.03;
const [CLOSING_SECONDS, OPENING_SECONDS] = [0.2, 0.12];
// A pinch that is over this soon is a tap, after which the hand carries what it took.
const TAP_SECONDS = 0.3;
// From the eyes to a right hand that carries.
const CARRYING: Vec3 = [0.2, -0.3, -0.4];
// Time constants of the way there. It rises first, to get clear of what the object lay among.
const [RISING_SECONDS, NEARING_SECONDS] = [0.08, 0.25];
const SPEED = 1.5;
const CLEARANCE = 0.1;
// A hand that opens while it still moves throws.
const STILL_SECONDS = 0.15;

/** It yields whenever it has to wait for the next frame. */
type Gesture = Generator<void, void, void>;

/** One frame. `head` and `realGrip`, which is where the real hand is if that is known, are in tracking space. */
export interface PointerFrame {
  room: PredictedRoom;
  dt: number;
  head: Pose;
  realGrip?: Pose;
}

export const rigPose = ({ you }: PredictedRoom): Pose => [...you.origin, ...aboutY(you.yaw)];

/** A grip whose fingers point along `direction`, with the thumb as near to up as can be. */
function pointingAlong([x, y, z]: Vec3): Quat {
  const tilt = (Math.PI / 2 + Math.asin(y)) / 2;
  return multiply(aboutY(Math.atan2(-x, -z)), [Math.sin(tilt), 0, 0, Math.cos(tilt)]);
}

export class RemoteHand {
  done = false;
  /** In tracking space. */
  #grip: Pose;
  /** Absent while the hand is out of sight. */
  #squeeze?: number;
  /** How far the pointer moved it in its last frame. */
  #delta: Vec3 = [0, 0, 0];
  /** What it is to do with what it holds. */
  #mode: 'drag' | 'carry' | 'drop' | Target = 'drag';
  #age = 0;
  readonly #gesture = this.#run();

  /** It goes for a point in the world. */
  constructor(
    readonly side: Side,
    point: Vec3,
    private frame: PointerFrame,
  ) {
    const goal = this.#toTracking(point);
    const direction = unit(offset(goal, positionOf(frame.head), -1));
    this.#grip = [...offset(goal, direction, -STAND_OFF), ...pointingAlong(direction)];
  }

  get controller(): Controller | undefined {
    return this.#squeeze === undefined ? undefined : { grip: this.#grip, squeeze: this.#squeeze, trigger: 0 };
  }

  /** What it holds with no pinch to keep it. */
  get carried(): RoomObject | undefined {
    return this.#mode === 'carry' ? this.#held : undefined;
  }

  step(frame: PointerFrame): void {
    // It turns with the user, or its fingers would end up pointing at them.
    if (this.#mode === 'carry') this.#turn(aboutY(headingOf(frame.head) - headingOf(this.frame.head)));
    this.frame = frame;
    this.#age += frame.dt;
    this.done = Boolean(this.#gesture.next().done);
  }

  /** Moves as the pointer has. With no grip to go by, it stays where it is on the ray. */
  follow(from: Pointer, to: Pointer): void {
    this.#mode = 'drag';
    if (!this.#held) return;
    const before = positionOf(this.#grip);
    if (from.grip && to.grip) {
      this.#grip = shifted(this.#grip, offset(positionOf(to.grip), positionOf(from.grip), -1), 3);
      this.#turn(multiply(rotationOf(to.grip), inverse(rotationOf(from.grip))));
    } else {
      this.#grip = compose(to.ray, relative(from.ray, this.#grip));
    }
    const delta = offset(positionOf(this.#grip), before, -1);
    // The server takes a throw from the input that opens the hand, and a transient pointer has gone by then.
    if (!to.pressed && Math.hypot(...delta) === 0) this.#grip = shifted(this.#grip, this.#delta, 3);
    this.#delta = delta;
  }

  /** The pinch is over. */
  release(): void {
    this.#mode = this.#age < TAP_SECONDS ? 'carry' : 'drop';
  }

  /** The pinch is gone, but the user did not open it. */
  keep(): void {
    this.#mode = 'carry';
  }

  put(place: Target): void {
    this.#mode = place;
  }

  /** The tracking space has jumped, and `change` takes the old one to the new. */
  recenter(change: Pose): void {
    this.#grip = compose(change, this.#grip);
    this.frame = { ...this.frame, head: compose(change, this.frame.head) };
  }

  get #held(): RoomObject | undefined {
    const { objects, you } = this.frame.room;
    return objects.get(you[this.side]?.holding ?? 0);
  }

  *#run(): Gesture {
    yield* this.#pose(undefined, UNTRACKED_SECONDS);
    yield* this.#pose(HALF_CLOSED, UNTRACKED_SECONDS);
    yield* this.#pose(1, CLOSING_SECONDS, () => this.#held !== undefined);
    for (let held; (held = this.#held); yield) {
      const mode = this.#mode;
      if (typeof mode === 'object') yield* this.#putDown(held, mode);
      // A door cannot be carried.
      if (mode !== 'drag' && (mode !== 'carry' || held.joint)) break;
      if (mode === 'carry') this.#carry();
    }
    this.#mode = 'drop';
    yield* this.#pose(HALF_CLOSED, OPENING_SECONDS);
    yield* this.#pose(undefined, UNTRACKED_SECONDS);
  }

  *#pose(squeeze: number | undefined, seconds: number, done = () => false): Gesture {
    this.#squeeze = squeeze;
    const end = this.#age + seconds;
    do yield;
    while (this.#age < end && !done());
  }

  #carry(): void {
    const { dt, head, realGrip } = this.frame;
    const [x, y, z] = CARRYING;
    const goal = realGrip ?? compose(levelOf(head), [this.side === 'left' ? -x : x, y, z, 0, 0, 0, 1]);
    const [rising, nearing] = [RISING_SECONDS, NEARING_SECONDS].map((seconds) => 1 - Math.exp(-dt / seconds));
    const [east, up, south] = offset(positionOf(goal), positionOf(this.#grip), -1);
    this.#grip = shifted(this.#grip, [east * nearing, up * (up > 0 ? rising : nearing), south * nearing], 3);
  }

  /** Comes down on a surface from above, and to a socket from the user's side, short of what that is mounted on. */
  *#putDown(held: RoomObject, { point, socket }: Target): Gesture {
    const away = socket ? unit(offset(positionOf(this.frame.room.you.head), point, -1)) : ([0, 1, 0] as const);
    const part = () => (socket ? middleOf : baseOf)(held, this.frame.room.poseOf(held));
    const short = socket ? Math.min(socket.radius / 2, CLEARANCE) : 0;
    for (const gap of [short + CLEARANCE, short]) {
      const direction = offset(this.#toTracking(offset(point, away, gap)), this.#toTracking(part()), -1);
      for (let left = Math.hypot(...direction); left > 0; yield) {
        const delta = Math.min(SPEED * this.frame.dt, left);
        this.#grip = shifted(this.#grip, offset([0, 0, 0], unit(direction), delta), 3);
        left -= delta;
      }
    }
    yield* this.#pose(1, STILL_SECONDS);
  }

  #turn(by: Quat): void {
    const turned = multiply(by, rotationOf(this.#grip));
    this.#grip = [...positionOf(this.#grip), ...unit(turned)];
  }

  #toTracking(point: Vec3): Vec3 {
    return positionOf(relative(rigPose(this.frame.room), [...point, 0, 0, 0, 1]));
  }
}
