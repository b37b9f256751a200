// The desktop's gestures with joints: it takes a handle and moves it to one end, stepping out of its way and
// after it as a person would; presses a button; and turns a screw, with the fingers or a tool.

import { gestures, type RoomObject } from 'holdfast-client';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { pointOf, UP } from '../math.js';
import { endsOf, hindranceOf, wordsFor } from '../page/joint-words.js';
import { HANDSHAKE, type Arms, type Gesture, type Ongoing } from './arms.js';
import type { JointedObject } from './jointed-object.js';

const APPROACH = 0.12;
// Just open, and drawn back as it opens, since straightening fingers would push the object.
const SQUEEZE_CURLED = 0.38;
const RECOIL = 0.06;
// From the handle to the hollow of the hand, which leaves the fingertips just short of it.
const STAND_OFF = 0.058;
const STEP_SPEED = 1;
// Beyond the body's radius, so that resting hands do not push the object back.
const CLEARANCE = 0.15;
// Following ends this far before giving way begins, or the two would take turns.
const SLACK = 0.1;
const EASY_REACH = 0.95;
// With no progress in this long, something is in the way. It may be the user, who is stepping aside.
const STALL_SECONDS = 1.5;
const TRIES = 3;

type Outcome = gestures.JointOutcome | 'missed';

/** A hand that points at a face, with its thumb as near to up as can be. */
function pointingAt(outward: Vector3): Quaternion {
  return new Quaternion().setFromRotationMatrix(new Matrix4().lookAt(outward, new Vector3(), UP)).multiply(HANDSHAKE);
}

export class JointGesture implements Ongoing {
  /** Whether the hand is on the object and moving it. */
  #moving = false;
  #stopped = false;

  constructor(
    private readonly arms: Arms,
    private readonly jointed: JointedObject,
    private readonly goal: number,
    private readonly bodyRadius: number,
  ) {}

  get hint(): string {
    if (!this.#moving || this.#stopped) return '';
    const { name, object, joint, value, along } = this.jointed;
    const { label } = wordsFor({ ...object, joint }, endsOf(joint, value).far);
    const where = label === 'open' ? label : label ? `of the way to ${label}` : 'of the way';
    return `The ${name} is ${Math.round(100 * along)}% ${where} · Click to stop`;
  }

  stop(): void {
    this.#stopped = true;
  }

  *byHand(latch?: JointedObject): Gesture {
    const { arms, jointed, goal } = this;
    const { object, joint } = jointed;
    if (!latch && gestures.isButton(object, jointed.pose, goal, arms.right.eye)) {
      // One that fingers may not push has to be taken.
      if (yield* gestures.press(arms.right, object, joint, goal)) return yield* arms.retract();
    }
    // The server ends a hold when the page freezes or the connection stalls for long, or a leaf snags.
    for (let tries = 0; tries < TRIES; tries++) if ((yield* this.#try(latch)) !== 'slipped') return;
  }

  *withTool(tool: RoomObject): Gesture {
    const { arms, jointed, goal } = this;
    const first = jointed.value;
    const outcome = yield* gestures.turnWithTool(arms.right, tool, jointed.object, jointed.joint, goal, () => this.#goOn());
    this.#moving = false;
    if (outcome === 'blocked' && Math.abs(jointed.value - first) < 0.2) arms.notify(`The ${tool.name} did not turn the ${jointed.name}. Try from another side`);
    else this.#report(outcome);
  }

  /** With a `latch`, that is the handle, and is held down first. */
  *#try(latch?: JointedObject): gestures.Gesture<Outcome> {
    const { arms, jointed, goal } = this;
    const [{ right }, { object, joint }, handle] = [arms, jointed, latch ?? jointed];
    const isScrew = joint.type === 'screw' && jointed.isKnob;
    right.squeeze = SQUEEZE_CURLED;
    yield* arms.take(handle.object, isScrew ? gestures.reachForScrew(right, object, joint) : this.#approach(handle), 1);
    if (latch && right.held === latch.object.id) {
      yield* gestures.moveJoint(right, latch.object, endsOf(latch.joint).far, () => true);
      yield* arms.confirmed();
    }
    // A hand on a jointed part pulls its whole along.
    const held = arms.room.objects.get(right.held ?? 0);
    const hasHold = held === object || (held?.joint !== undefined && held.carrier === object.id);
    let outcome: Outcome = 'missed';
    if (hasHold && object.fastened) outcome = 'blocked';
    else if (held === object && isScrew) outcome = yield* gestures.turnByHand(right, object, joint, goal, () => this.#goOn());
    else if (hasHold) outcome = yield* gestures.moveJoint(right, object, goal, () => this.#goOn() && this.#step(), STALL_SECONDS);
    this.#moving = false;
    this.#report(outcome);
    // A screw that has come out after all is carried.
    if (right.held === object.id && right.valueOf(object.id) === undefined) {
      yield* gestures.withdraw(right, object);
      return outcome;
    }
    right.squeeze = SQUEEZE_CURLED;
    // A grip's +Y is toward the wrist.
    right.position.add(new Vector3(0, RECOIL, 0).applyQuaternion(right.rotation));
    right.placed = true;
    yield* arms.released();
    yield* arms.retract();
    return outcome;
  }

  #approach(handle: JointedObject): Gesture {
    const { arms } = this;
    const { position, outward } = handle.handle(pointOf(arms.view.you.head));
    position.addScaledVector(outward, STAND_OFF);
    return arms.approach(arms.fix(position.clone().addScaledVector(outward, APPROACH)), arms.fix(position), pointingAt(outward));
  }

  #goOn(): boolean {
    this.#moving = true;
    return !this.#stopped;
  }

  #report(outcome: Outcome): void {
    if (outcome === 'blocked') this.arms.notify(hindranceOf({ ...this.jointed.object, joint: undefined }) ?? `Something is in the way of the ${this.jointed.name}`);
  }

  #step(): true {
    const { arms, jointed, goal } = this;
    const feet = pointOf(arms.view.you.feet);
    const clearance = this.bodyRadius + CLEARANCE;
    const toHand = pointOf(arms.right.grip).sub(feet).setY(0);
    const follows = toHand.length() > EASY_REACH && !jointed.escapeDirection(feet, goal, clearance + SLACK);
    const direction = follows ? toHand : jointed.escapeDirection(feet, goal, clearance);
    if (direction) arms.walkVelocity.copy(direction).setLength(STEP_SPEED);
    return true;
  }
}
