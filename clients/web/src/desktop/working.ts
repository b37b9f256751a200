// The desktop's gesture with a door, a valve or a drawer: takes its handle and moves it to one end,
// stepping out of its way and after it as a person would.

import { MathUtils, Matrix4, Quaternion, Vector3 } from 'three';
import { pointOf, UP } from '../maths.js';
import { HANDSHAKE, type Arms, type Gesture } from './arms.js';
import { endsOf, type Mechanism } from './mechanism.js';

const APPROACH = 0.12;
// Just open, and drawn back as it opens, since straightening fingers would push the object.
const SQUEEZE_CURLED = 0.38;
const RECOIL = 0.06;
// From the handle to the hollow of the hand, which leaves the fingertips just short of it.
const STAND_OFF = 0.058;
const HAND_SPEED = 0.9;
// A knob is turned as if it were a wheel of this radius.
const LEAST_LEVER = 0.1;
// How far the hand gets ahead of the object: well under the 0.25 m at which the server ends a hold.
const HAND_LEAD = 0.12;
// Near enough to the end, in metres at the handle.
const ARRIVED = 0.0005;
const STEP_SPEED = 1;
// Beyond the body's radius, so that resting hands do not push the object back.
const ELBOW_ROOM = 0.15;
// Following ends this far before giving way begins, or the two would take turns.
const SLACK = 0.1;
const EASY_REACH = 0.95;
// With under this much headway in this long, something is in the way.
const HEADWAY = 0.01;
const STALL_SECONDS = 1.5;

/** A hand that points at a face, with its thumb as near to up as can be. */
function pointingAt(outward: Vector3): Quaternion {
  return new Quaternion().setFromRotationMatrix(new Matrix4().lookAt(outward, new Vector3(), UP)).multiply(HANDSHAKE);
}

export class Working {
  /** Whether the hand is on the object and moving it. */
  moving = false;
  readonly #goal: number;

  constructor(
    private readonly arms: Arms,
    private readonly mechanism: Mechanism,
    way: 'open' | 'close',
    private readonly bodyRadius: number,
    private readonly notify: (text: string) => void,
  ) {
    this.#goal = endsOf(mechanism.joint, mechanism.value)[way];
  }

  progress(): string {
    return `The ${this.mechanism.name} is ${Math.round(100 * this.mechanism.openness)}% open`;
  }

  stop(): void {
    this.moving = false;
  }

  *gesture(): Gesture {
    const { arms, mechanism } = this;
    const { position, outward } = mechanism.handle(pointOf(arms.view.you.head));
    position.addScaledVector(outward, STAND_OFF);
    const rotation = pointingAt(outward);
    arms.squeeze = SQUEEZE_CURLED;
    yield* arms.moveTo(position.clone().addScaledVector(outward, APPROACH), 0.04, rotation);
    yield* arms.moveTo(position, 0.005, rotation);
    yield* arms.close(1);
    const carry = (change: number) => {
      const motion = mechanism.motion(change);
      position.applyMatrix4(motion);
      outward.transformDirection(motion);
      rotation.premultiply(new Quaternion().setFromRotationMatrix(motion));
      arms.steer(position, rotation);
    };
    if (this.#holding) yield* this.#move(position, carry);
    arms.squeeze = SQUEEZE_CURLED;
    arms.steer(position.addScaledVector(outward, RECOIL));
    yield* arms.released();
    yield* arms.slipBack();
  }

  get #holding(): boolean {
    return this.arms.held === this.mechanism.prop.object.id;
  }

  /** `carry` moves `hand` as a change of value would. */
  *#move(hand: Vector3, carry: (change: number) => void): Gesture {
    const { arms, mechanism } = this;
    const lever = Math.max(mechanism.lever(hand), LEAST_LEVER);
    const lead = HAND_LEAD / lever;
    const way = Math.sign(this.#goal - mechanism.value);
    const atStop = this.#goal === mechanism.joint.min || this.#goal === mechanism.joint.max;
    // Pressing on past a stop makes up for any slack in the grip.
    const end = this.#goal + (atStop ? way * lead : 0);
    const stalled = this.#watchHeadway(HEADWAY / lever);
    let asked = mechanism.value;
    this.moving = true;
    while (this.moving && this.#holding && way * (this.#goal - mechanism.value) * lever > ARRIVED) {
      const stride = (HAND_SPEED * arms.dt) / lever;
      const next = MathUtils.clamp(MathUtils.clamp(end, asked - stride, asked + stride), mechanism.value - lead, mechanism.value + lead);
      carry(next - asked);
      asked = next;
      this.#step(hand);
      if (stalled()) {
        this.notify(`Something is in the way of the ${mechanism.name}`);
        break;
      }
      yield;
    }
    this.moving = false;
    carry(mechanism.value - asked);
  }

  /** Returns a test, for each step, of whether the object has stopped moving. */
  #watchHeadway(least: number): () => boolean {
    const { arms, mechanism } = this;
    let mark = { value: mechanism.value, seconds: 0 };
    return () => {
      if (Math.abs(mechanism.value - mark.value) > least) mark = { value: mechanism.value, seconds: 0 };
      mark.seconds += arms.dt;
      return mark.seconds > STALL_SECONDS;
    };
  }

  #step(hand: Vector3): void {
    const { arms, mechanism } = this;
    const feet = pointOf(arms.view.you.feet);
    const room = this.bodyRadius + ELBOW_ROOM;
    const toHand = hand.clone().sub(feet).setY(0);
    const follows = toHand.length() > EASY_REACH && !mechanism.wayOut(feet, this.#goal, room + SLACK);
    const way = follows ? toHand : mechanism.wayOut(feet, this.#goal, room);
    if (way) arms.footwork.copy(way).setLength(STEP_SPEED);
  }
}
