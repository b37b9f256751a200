// The desktop's gesture with a door, a valve or a drawer: takes its handle and moves it to one end,
// stepping out of its way and after it as a person would.

import { MathUtils, Matrix4, Quaternion, Vector3 } from 'three';
import { pointOf, UP } from '../math.js';
import { HANDSHAKE, type Arms, type Gesture } from './arms.js';
import { endsOf, type JointedObject } from './jointed-object.js';

const APPROACH = 0.12;
// Just open, and drawn back as it opens, since straightening fingers would push the object.
const SQUEEZE_CURLED = 0.38;
const RECOIL = 0.06;
// From the handle to the hollow of the hand, which leaves the fingertips just short of it.
const STAND_OFF = 0.058;
const HAND_SPEED = 0.9;
// A knob is turned as if it were a wheel of this radius.
const MIN_LEVER = 0.1;
// How far the hand gets ahead of the object: well under the 0.25 m at which the server ends a hold.
const HAND_LEAD = 0.12;
// Near enough to the end, in metres at the handle.
const ARRIVED = 0.0005;
const STEP_SPEED = 1;
// Beyond the body's radius, so that resting hands do not push the object back.
const CLEARANCE = 0.15;
// Following ends this far before giving way begins, or the two would take turns.
const SLACK = 0.1;
const EASY_REACH = 0.95;
// With under this much progress in this long, something is in the way.
const MIN_PROGRESS = 0.01;
const STALL_SECONDS = 1.5;
const TRIES = 3;

type Outcome = 'missed' | 'slipped' | 'done';

/** A hand that points at a face, with its thumb as near to up as can be. */
function pointingAt(outward: Vector3): Quaternion {
  return new Quaternion().setFromRotationMatrix(new Matrix4().lookAt(outward, new Vector3(), UP)).multiply(HANDSHAKE);
}

/** Tells when a jointed object has stopped moving, in the server's state and not just in the prediction. */
class StallDetector {
  #seconds = 0;
  /** The input that the server has to have applied, once it has been still for long enough. */
  #awaited?: number;

  /** A change of under `threshold` from `value` is no movement. */
  constructor(
    private readonly arms: Arms,
    private readonly threshold: number,
    private value: number,
  ) {}

  /** Call it in each step. True once the server has seen the value stand for `seconds`. */
  stillFor(value: number, seconds: number): boolean {
    const { room, dt } = this.arms;
    if (Math.abs(value - this.value) > this.threshold) [this.value, this.#seconds] = [value, 0];
    this.#seconds += dt;
    // A new connection counts its inputs from 1 again.
    this.#awaited = this.#seconds > seconds ? Math.min(this.#awaited ?? Infinity, room.seq) : undefined;
    return this.#awaited !== undefined && room.you.seq >= this.#awaited;
  }
}

export class JointGesture {
  /** Whether the hand is on the object and moving it. */
  moving = false;
  readonly #goal: number;

  constructor(
    private readonly arms: Arms,
    private readonly jointed: JointedObject,
    direction: 'open' | 'close',
    private readonly bodyRadius: number,
  ) {
    this.#goal = endsOf(jointed.joint, jointed.value)[direction];
  }

  progress(): string {
    return `The ${this.jointed.name} is ${Math.round(100 * this.jointed.openness)}% open`;
  }

  stop(): void {
    this.moving = false;
  }

  *gesture(): Gesture {
    // The server ends a hold when the page freezes or the connection stalls for long, or a leaf snags.
    for (let tries = 0; tries < TRIES; tries++) if ((yield* this.#try()) !== 'slipped') return;
  }

  *#try(): Generator<void, Outcome, void> {
    const { arms, jointed } = this;
    const { position, outward } = jointed.handle(pointOf(arms.view.you.head));
    position.addScaledVector(outward, STAND_OFF);
    const rotation = pointingAt(outward);
    arms.squeeze = SQUEEZE_CURLED;
    yield* arms.take(jointed.prop.object, arms.approach(position.clone().addScaledVector(outward, APPROACH), position, rotation), 1);
    const carry = (change: number) => {
      const motion = jointed.motion(change);
      position.applyMatrix4(motion);
      outward.transformDirection(motion);
      rotation.premultiply(new Quaternion().setFromRotationMatrix(motion));
      arms.steer(position, rotation);
    };
    const outcome = this.#holding ? yield* this.#move(position, carry) : 'missed';
    arms.squeeze = SQUEEZE_CURLED;
    arms.steer(position.addScaledVector(outward, RECOIL));
    yield* arms.released();
    yield* arms.retract();
    return outcome;
  }

  get #holding(): boolean {
    return this.arms.held === this.jointed.prop.object.id;
  }

  /** `carry` moves `hand` as a change of value would. */
  *#move(hand: Vector3, carry: (change: number) => void): Generator<void, Outcome, void> {
    const { arms, jointed } = this;
    const lever = Math.max(jointed.lever(hand), MIN_LEVER);
    const lead = HAND_LEAD / lever;
    const direction = Math.sign(this.#goal - jointed.value);
    const atStop = this.#goal === jointed.joint.min || this.#goal === jointed.joint.max;
    // Pressing on past a stop makes up for any slack in the grip.
    const end = this.#goal + (atStop ? direction * lead : 0);
    const stall = new StallDetector(arms, MIN_PROGRESS / lever, jointed.value);
    const arrived = () => direction * (this.#goal - jointed.value) * lever < ARRIVED;
    let asked = jointed.value;
    this.moving = true;
    while (this.moving && this.#holding) {
      const stride = (HAND_SPEED * arms.dt) / lever;
      const next = MathUtils.clamp(MathUtils.clamp(end, asked - stride, asked + stride), jointed.value - lead, jointed.value + lead);
      carry(next - asked);
      asked = next;
      this.#step(hand);
      // The prediction does not move what lies in a drawer or behind a door, so the server has the last word.
      if (stall.stillFor(jointed.value, arrived() ? 0 : STALL_SECONDS)) {
        if (!arrived()) arms.notify(`Something is in the way of the ${jointed.name}`);
        break;
      }
      yield;
    }
    const slipped = this.moving && !this.#holding && !arrived();
    this.moving = false;
    if (!slipped) carry(jointed.value - asked);
    return slipped ? 'slipped' : 'done';
  }

  #step(hand: Vector3): void {
    const { arms, jointed } = this;
    const feet = pointOf(arms.view.you.feet);
    const clearance = this.bodyRadius + CLEARANCE;
    const toHand = hand.clone().sub(feet).setY(0);
    const follows = toHand.length() > EASY_REACH && !jointed.escapeDirection(feet, this.#goal, clearance + SLACK);
    const direction = follows ? toHand : jointed.escapeDirection(feet, this.#goal, clearance);
    if (direction) arms.walkVelocity.copy(direction).setLength(STEP_SPEED);
  }
}
