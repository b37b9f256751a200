// The hand that a pointer sends out. It only moves an imaginary controller, so the server still decides
// where it stops and what it takes.

import { isLoose, massOf, takenThrough } from '../assembly.js';
import { bring, isButton, isSeat, isWrench, moveJoint, press, pullOut, reachForScrew, reachForWrench, seat, turnByHand, turnWithTool, wait, withdraw, type Arm, type Gesture, type SpareHand } from '../gestures/index.js';
import { pointingAlong, SQUEEZE_CURLED, STAND_OFF } from '../gestures/parts.js';
import { aboutY, compose, headingOf, IDENTITY, inverse, levelOf, middleOf, multiply, offset, poseAt, positionOf, relative, rotationOf, shifted, unit } from '../math.js';
import type { Controller, Joint, Pointer, Pose, Quat, RayHit, RoomObject, Side, Vec3 } from '../types.js';
import { baseOf, pointNow, poseOf, type PredictedRoom, type Target } from './targets.js';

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
// A heavy thing gets a second hand this far beside the first, and is lifted by this much if they can.
const [HELPER_GAP, HEAVY_LIFT] = [0.12, 0.15];
// Of its range: a screw that is this near to a stop can only be meant to leave it.
const AT_END = 0.05;

/** The way that each screw was last turned: 1 or -1. */
export type Ways = WeakMap<RoomObject, number>;

/** One frame. `head` and `realGrip`, which is where the real hand is if that is known, are in tracking space. */
export interface PointerFrame {
  room: PredictedRoom;
  dt: number;
  head: Pose;
  realGrip?: Pose;
}

export const rigPose = ({ you }: PredictedRoom): Pose => [...you.origin, ...aboutY(you.yaw)];

/** The end of a sprung joint that is farther from its rest. */
const pressedOf = ({ min, max, spring = min }: Joint) => (max - spring >= spring - min ? max : min);

class OtherHand implements SpareHand {
  tracked = false;
  squeeze = 0;
  /** In tracking space. */
  local = IDENTITY;

  constructor(private readonly now: () => { room: PredictedRoom; side: Side }) {}

  get grip(): Pose {
    return compose(rigPose(this.now().room), this.local);
  }

  set grip(grip: Pose) {
    this.local = relative(rigPose(this.now().room), grip);
  }

  get held(): number | undefined {
    const { room, side } = this.now();
    return room.you[side]?.holding;
  }
}

export class RemoteHand implements Arm {
  done = false;
  tracked = false;
  squeeze = SQUEEZE_CURLED;
  /** In tracking space. */
  #grip: Pose;
  /** It is at a thing that one hand cannot lift. */
  #heavy = false;
  /** In its last step it only followed the user. */
  #carrying = false;
  /** It is turning a screw by itself. */
  #turning = false;
  /** How far the pointer moved it in its last frame. */
  #delta: Vec3 = [0, 0, 0];
  /** What it is to do with what it holds. */
  #mode: 'drag' | 'carry' | 'drop' | Target = 'drag';
  readonly #spare = new OtherHand(() => ({ room: this.frame.room, side: this.side === 'left' ? 'right' : 'left' }));
  #age = 0;
  readonly #gesture = this.#run();

  /** It goes for a target that is to be taken. */
  constructor(
    readonly side: Side,
    private readonly target: Target,
    private frame: PointerFrame,
    private readonly ways: Ways,
  ) {
    this.#grip = this.#atTarget();
  }

  get controller(): Controller | undefined {
    return this.tracked ? { grip: this.#grip, squeeze: this.squeeze, trigger: 0 } : undefined;
  }

  /** The other hand, if it is needed. */
  get helper(): Controller | undefined {
    const [{ controller }, spare] = [this, this.#spare];
    if (spare.tracked) return { grip: spare.local, squeeze: spare.squeeze, trigger: 0 };
    return controller && this.#heavy ? { ...controller, grip: compose(this.#grip, poseAt([this.side === 'left' ? HELPER_GAP : -HELPER_GAP, 0, 0])) } : undefined;
  }

  get dt(): number {
    return this.frame.dt;
  }

  get grip(): Pose {
    return compose(rigPose(this.frame.room), this.#grip);
  }

  set grip(grip: Pose) {
    const local = relative(rigPose(this.frame.room), grip);
    this.#grip = [...positionOf(local), ...unit(rotationOf(local))];
  }

  get held(): number | undefined {
    return this.frame.room.you[this.side]?.holding;
  }

  get joints(): readonly number[] | undefined {
    return this.frame.room.you[this.side]?.joints;
  }

  get eye(): Vec3 {
    return positionOf(this.frame.room.you.head);
  }

  get inputs(): Arm['inputs'] {
    return this.frame.room.inputs;
  }

  poseOf(object: number): Pose | undefined {
    return this.frame.room.poseOf(object);
  }

  valueOf(object: number): number | undefined {
    return this.frame.room.valueOf(object);
  }

  raycast(origin: Vec3, direction: Vec3, range: number): RayHit | undefined {
    return this.frame.room.solver.ray(origin, direction, range);
  }

  /** What it holds with no pinch to keep it. */
  get carried(): RoomObject | undefined {
    return this.#mode === 'carry' && !this.#turning ? this.#held : undefined;
  }

  step(frame: PointerFrame): void {
    // It turns with the user, or its fingers would end up pointing at them.
    if (this.#carrying && !this.#heavy) this.#turn(aboutY(headingOf(frame.head) - headingOf(this.frame.head)));
    this.frame = frame;
    this.#age += frame.dt;
    this.#carrying = false;
    this.done = Boolean(this.#gesture.next().done);
  }

  /** Moves as the pointer has. With no grip to go by, it stays where it is on the ray. */
  follow(from: Pointer, to: Pointer): void {
    this.#mode = 'drag';
    if (!this.#held || this.#turning) return;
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

  /** Puts what it carries there, or turns that with it. */
  use(target: Target): void {
    this.#mode = target;
  }

  /** A press of a pointer of this side, if it has one. Returns whether there was a turning for it to end. */
  interrupt(side = this.side): boolean {
    const was = this.#turning && side === this.side;
    this.#turning &&= !was;
    return was;
  }

  /** The tracking space has jumped, and `change` takes the old one to the new. */
  recenter(change: Pose): void {
    this.#grip = compose(change, this.#grip);
    this.frame = { ...this.frame, head: compose(change, this.frame.head) };
  }

  get #held(): RoomObject | undefined {
    return this.frame.room.objects.get(this.held ?? 0);
  }

  #atTarget(): Pose {
    const goal = this.#toTracking(pointNow(this.frame.room, this.target));
    const direction = unit(offset(goal, positionOf(this.frame.head), -1));
    return [...offset(goal, direction, -STAND_OFF), ...pointingAlong(direction)];
  }

  *#run(): Gesture {
    const { objects, strength } = this.frame.room;
    const object = takenThrough(objects.get(this.target.object ?? 0), objects);
    const joint = object && !isLoose(object) ? object.joint : undefined;
    this.#heavy = object !== undefined && !joint && massOf(object, objects) > strength;
    yield* this.#show(false);
    if (object && joint?.spring !== undefined && isButton(object, poseOf(this.frame.room, object), pressedOf(joint), this.eye)) {
      // It appears well short of the button, which the hand must not brush.
      this.#grip = compose(this.#atTarget(), poseAt([0, 2 * CLEARANCE, 0]));
      yield* this.#show(true);
      yield* press(this, object, joint, pressedOf(joint), () => this.#mode === 'drag');
    } else {
      this.#grip = this.#atTarget();
      yield* this.#show(true);
      yield* this.#take(object, joint);
    }
    this.#mode = 'drop';
    this.squeeze = SQUEEZE_CURLED;
    yield* wait(this, OPENING_SECONDS);
    yield* this.#show(false);
  }

  *#take(object: RoomObject | undefined, joint: Joint | undefined): Gesture {
    const { carrier, socket } = object ?? {};
    const from = this.frame.room.sockets.get(socket ?? '');
    let seated = object !== undefined && from !== undefined && isSeat(from, object);
    if (object && joint?.type === 'screw') yield* reachForScrew(this, object, joint);
    else if (object && !joint && isWrench(object)) yield* reachForWrench(this, object);
    this.squeeze = 1;
    yield;
    yield* wait(this, CLOSING_SECONDS, () => this.held !== undefined);
    const lifted = this.#grip[1] + HEAVY_LIFT;
    for (let held; (held = this.#held); yield) {
      const mode = this.#mode;
      if (mode === 'drop') return;
      // What is dragged has been taken out by the user.
      seated &&= mode !== 'drag' || this.#age < TAP_SECONDS;
      if (mode === 'drag') continue;
      if (this.valueOf(held.id) !== undefined) {
        if (!(yield* this.#work(held, held.joint!))) return;
      } else if (seated) {
        yield* withdraw(this, held, carrier);
      } else if (mode === 'carry') {
        this.#carry(lifted);
      } else {
        if (mode.action === 'turn') yield* this.#turnWith(held, mode);
        else if (yield* this.#putDown(held, mode)) return;
        this.#mode = 'carry';
      }
      seated = false;
    }
  }

  *#show(tracked: boolean): Gesture {
    this.tracked = tracked;
    yield;
    yield* wait(this, UNTRACKED_SECONDS - this.dt);
  }

  /** From a stop it goes to the other, and from between them against the way that it last went. */
  #goalOf(screw: RoomObject, { min, max }: Joint): number {
    const along = ((this.valueOf(screw.id) ?? min) - min) / (max - min);
    const way = along < AT_END ? 1 : along > 1 - AT_END ? -1 : -(this.ways.get(screw) ?? (along < 0.5 ? -1 : 1));
    this.ways.set(screw, way);
    return way > 0 ? max : min;
  }

  /** What a tap does with a joint: it turns a screw, and presses a spring. Returns whether that has left a screw to carry. */
  *#work(held: RoomObject, joint: Joint): Gesture<boolean> {
    if (joint.spring !== undefined) yield* moveJoint(this, held, pressedOf(joint), () => true);
    if (joint.type !== 'screw' || joint.spring !== undefined) return false;
    const goal = this.#goalOf(held, joint);
    this.#turning = true;
    const outcome = yield* turnByHand(this, held, joint, goal, () => this.#turning);
    const isOut = outcome === 'arrived' && goal === joint.max && joint.comes_out === true && (yield* pullOut(this, held, joint));
    this.#turning = false;
    return isOut;
  }

  *#turnWith(tool: RoomObject, { object = 0 }: Target): Gesture {
    const screw = this.frame.room.objects.get(object);
    this.#turning = true;
    if (screw?.joint) yield* turnWithTool(this, tool, screw, screw.joint, this.#goalOf(screw, screw.joint), () => this.#turning);
    this.#turning = false;
  }

  /** A heavy thing stays where it is from the user, at the height `lifted`. */
  #carry(lifted: number): void {
    const { dt, head, realGrip } = this.frame;
    const [x, y, z] = CARRYING;
    const own = this.#heavy ? poseAt([this.#grip[0], lifted, this.#grip[2]]) : compose(levelOf(head), poseAt([this.side === 'left' ? -x : x, y, z]));
    const [rising, nearing] = [RISING_SECONDS, NEARING_SECONDS].map((seconds) => 1 - Math.exp(-dt / seconds));
    const [east, up, south] = offset(positionOf(realGrip ?? own), positionOf(this.#grip), -1);
    this.#grip = shifted(this.#grip, [east * nearing, up * (up > 0 ? rising : nearing), south * nearing], 3);
    this.#carrying = true;
  }

  /** Comes down on a surface from above, and to a socket from the user's side, short of what that is mounted on. Returns whether to let go. */
  *#putDown(held: RoomObject, target: Target): Gesture<boolean> {
    const { socket } = target;
    const [point, pose] = [() => pointNow(this.frame.room, target), () => poseOf(this.frame.room, held)];
    if (socket && isSeat(socket, held)) {
      if (!(yield* seat(this, held, socket, this.#heavy ? undefined : this.#spare))) return false;
    } else {
      const away = socket ? unit(offset(this.eye, point(), -1)) : ([0, 1, 0] as const);
      const short = socket ? Math.min(socket.radius / 2, CLEARANCE) : 0;
      const withPartAt = (gap: number) => shifted(pose(), offset(offset(point(), away, gap), (socket ? middleOf : baseOf)(held, pose()), -1), 3);
      for (const gap of [short + CLEARANCE, short]) yield* bring(this, () => withPartAt(gap), undefined, SPEED);
    }
    yield* wait(this, STILL_SECONDS);
    return true;
  }

  #turn(by: Quat): void {
    const turned = multiply(by, rotationOf(this.#grip));
    this.#grip = [...positionOf(this.#grip), ...unit(turned)];
  }

  #toTracking(point: Vec3): Vec3 {
    return positionOf(relative(rigPose(this.frame.room), [...point, 0, 0, 0, 1]));
  }
}
