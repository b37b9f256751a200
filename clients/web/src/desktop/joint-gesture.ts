// The desktop's gestures with joints: it takes a handle and moves it to one end, stepping out of its way and
// after it as a person would; presses a button; and turns a screw, with the fingers or a tool.

import { gestures, type RoomObject } from 'holdfast-client';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { pointOf, toVec3, UP } from '../math.js';
import { endsOf, hindranceOf, wordsFor } from '../page/joint-words.js';
import { HANDSHAKE, type Arms, type Gesture, type Ongoing } from './arms.js';
import type { Handle } from './handles.js';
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
// A hand that comes again brushes along a sliding leaf, so with under this much of the way left it would only push that back.
const NEARLY_THERE = 0.25;
// A handle is in sight if nothing else is met this far before it.
const SIGHT_MARGIN = 0.05;
// A place to stand aside is looked for in so many directions, at these distances, past whatever is at these heights.
const DIRECTIONS = 16;
const DISTANCES = [0.15, 0.3, 0.45, 0.6, 0.8, 1, 1.25];
const OBSTACLE_HEIGHTS = [0.4, 1, 1.5];
// In a small room, this much beyond the body's radius has to do.
const TIGHT = 0.02;

type Outcome = gestures.JointOutcome | 'missed';

/** A hand that points at a face, with its thumb as near to up as can be. */
function pointingAt(outward: Vector3): Quaternion {
  return new Quaternion().setFromRotationMatrix(new Matrix4().lookAt(outward, new Vector3(), UP)).multiply(HANDSHAKE);
}

export class JointGesture implements Ongoing {
  /** Whether the hand is on the object and moving it. */
  #moving = false;
  #stopped = false;
  /** Where the user is stepping to, to be out of the object's way. */
  #aside?: Vector3;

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
    const [tried, way] = [new Set<number>(), Math.abs(goal - jointed.value)];
    let outcome = 'missed' as Outcome;
    // The server ends a hold when the page freezes or the connection stalls for long, or a leaf snags. And the hand may not
    // fit at the first place that it tries, or be stopped there by the frame.
    for (let tries = 0; tries < TRIES && !this.#stopped; tries++) {
      const handles = (latch ?? jointed).handles(pointOf(arms.view.you.head));
      const index = this.#choose(handles, latch ?? jointed, tried) ?? (tries === 0 || outcome === 'slipped' ? 0 : undefined);
      if (index === undefined) break;
      const latest = yield* this.#try(handles[index], latch);
      outcome = latest === 'missed' && outcome === 'blocked' ? outcome : latest;
      const isTheirs = object.holders.some(({ user }) => user !== arms.room.id);
      if (outcome === 'arrived' || outcome === 'stopped' || isTheirs || (outcome !== 'slipped' && hindranceOf(object)) || arms.right.held !== undefined) break;
      if (outcome === 'blocked' && joint.type === 'slider' && Math.abs(goal - jointed.value) < NEARLY_THERE * way) break;
      tried.add(index);
    }
    if (outcome === 'missed') arms.reportMiss((latch ?? jointed).object);
    else if (outcome === 'slipped' && !this.#stopped) arms.notify(`The ${jointed.name} slipped out of your hand. Try from another side`);
    else this.#report(outcome);
  }

  *withTool(tool: RoomObject): Gesture {
    const { arms, jointed, goal } = this;
    const first = jointed.value;
    const outcome = yield* gestures.turnWithTool(arms.right, tool, jointed.object, jointed.joint, goal, () => this.#goOn());
    this.#moving = false;
    if (outcome === 'blocked' && Math.abs(jointed.value - first) < 0.2) arms.notify(`The ${tool.name} did not turn the ${jointed.name}. Try from another side`);
    else this.#report(outcome);
  }

  /** Of the handles that are in reach and not `tried`, the first that is in sight, or else the first. */
  #choose(handles: Handle[], { object }: JointedObject, tried: ReadonlySet<number>): number | undefined {
    const { arms } = this;
    const eye = pointOf(arms.view.you.head);
    const isInSight = ({ position }: Handle) => {
      const hit = arms.room.raycast(toVec3(eye), toVec3(position.clone().sub(eye)), eye.distanceTo(position) - SIGHT_MARGIN);
      return !hit || hit.object === object.id;
    };
    const open = [...handles.keys()].filter((index) => !tried.has(index) && arms.canReach(handles[index].position));
    return open.find((index) => isInSight(handles[index])) ?? open.at(0);
  }

  /** With a `latch`, the handle is on that, which is held down first. */
  *#try(handle: Handle, latch?: JointedObject): gestures.Gesture<Outcome> {
    const { arms, jointed, goal } = this;
    const [{ right }, { object, joint }] = [arms, jointed];
    const isScrew = joint.type === 'screw' && jointed.isKnob;
    right.squeeze = SQUEEZE_CURLED;
    yield* arms.tryToTake((latch ?? jointed).object, isScrew ? gestures.reachForScrew(right, object, joint) : this.#approach(handle), 1);
    if (latch && right.held === latch.object.id) {
      yield* gestures.moveJoint(right, latch.object, endsOf(latch.joint).far, () => true);
      yield* arms.confirmed();
    }
    // A hand on a jointed part pulls its whole along.
    const held = arms.room.objects.get(right.held ?? 0);
    const hasHold = held === object || (held?.joint !== undefined && held.carrier === object.id);
    let outcome: Outcome = 'missed';
    this.#aside = hasHold ? this.#placeAside() : undefined;
    if (hasHold && object.fastened) outcome = 'blocked';
    else if (held === object && isScrew) outcome = yield* gestures.turnByHand(right, object, joint, goal, () => this.#goOn());
    else if (hasHold) outcome = yield* gestures.moveJoint(right, object, goal, () => this.#goOn() && this.#step(), STALL_SECONDS);
    this.#moving = false;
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

  #approach({ position, outward }: Handle): Gesture {
    const { arms } = this;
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

  /** The nearest place that the object will not sweep and that the user can step straight to, if they are in its way. */
  #placeAside(): Vector3 | undefined {
    const { arms, jointed, goal, bodyRadius } = this;
    const feet = pointOf(arms.view.you.feet);
    if (!jointed.escapeDirection(feet, goal, bodyRadius + CLEARANCE)) return undefined;
    const cast = (from: Vector3, height: number, way: Vector3, range: number) => arms.room.raycast(toVec3(from.clone().addScaledVector(UP, height)), toVec3(way), range);
    const ways = Array.from({ length: DIRECTIONS }, (_, i) => new Vector3(1, 0, 0).applyAxisAngle(UP, (2 * Math.PI * i) / DIRECTIONS));
    const isOpen = (from: Vector3, way: Vector3, range: number) => !OBSTACLE_HEIGHTS.some((height) => cast(from, height, way, range));
    const fits = (place: Vector3) => ways.every((way) => isOpen(place, way, bodyRadius)) && cast(place, bodyRadius, UP.clone().negate(), 2 * bodyRadius);
    for (const clearance of [CLEARANCE, TIGHT]) {
      for (const distance of DISTANCES) {
        const places = ways.filter((way) => isOpen(feet, way, distance)).map((way) => feet.clone().addScaledVector(way, distance));
        const found = places.find((place) => !jointed.escapeDirection(place, goal, bodyRadius + clearance) && fits(place));
        if (found) return arms.fix(found);
      }
    }
    return undefined;
  }

  #step(): true {
    const { arms, jointed, goal } = this;
    const feet = pointOf(arms.view.you.feet);
    const clearance = this.bodyRadius + CLEARANCE;
    const toHand = pointOf(arms.right.grip).sub(feet).setY(0);
    const follows = toHand.length() > EASY_REACH && !jointed.escapeDirection(feet, goal, clearance + SLACK);
    const escape = jointed.escapeDirection(feet, goal, clearance);
    const direction = follows ? toHand : escape && (this.#aside?.clone().sub(feet).setY(0) ?? escape);
    if (direction) arms.walkVelocity.copy(direction).setLength(Math.min(STEP_SPEED, direction.length() / arms.dt));
    return true;
  }
}
