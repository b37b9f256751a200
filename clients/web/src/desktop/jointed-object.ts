// A jointed object as its user thinks of it: between two ends, with a handle, and needing space to move.

import type { Joint, Pose, RoomObject, View } from 'holdfast-client';
import { matrixOf, type Prop } from 'holdfast-client/three';
import { Box3, MathUtils, Matrix4, Plane, Vector3 } from 'three';
import { UP } from '../math.js';
import { endsOf, LARGEST_LEVER } from '../page/joint-words.js';
import { verticesOf } from '../render/vertices.js';

// Within this fraction of its range from an end, a joint counts as being there: opening fingers may nudge it.
const AT_END = 0.05;
// A screw that is no larger than this across its axis is turned by its head, and a larger one by its rim or bar.
const LARGEST_KNOB = 0.12;
// The cosine from which an axis points at the eye well enough to be reached along.
const FACING = 0.4;
const SWEEP_SAMPLES = 16;
// Heights over the feet at which a body is tried against the object.
const BODY_HEIGHTS = [0.4, 0.8, 1.2, 1.6];

// Whatever comes within this of sticking out the farthest is part of the handle.
const HANDLE_DEPTH = 0.02;
// As fractions of the object's radius about its hinge: nearer than the first is a hub or a hinge pin, and
// the second is on a wheel's rim, and far enough from a door's edge to pass its frame.
const MIN_LEVER = 0.4;
const LEVER = 0.88;

/** In the object's own frame. `outward` points from it to where the hand comes from. */
interface Handle {
  position: Vector3;
  outward: Vector3;
}

/** A door or a wheel is held by its broad side, and a drawer, which lies flat, by its end. A lever may be held along its axis. */
function faceAxis({ bounds }: Prop, joint: Joint, eye: Vector3, up: Vector3): Vector3 {
  const size = bounds.getSize(new Vector3()).toArray();
  const thinnest = new Vector3().setComponent(size.indexOf(Math.min(...size)), 1);
  const axis = new Vector3(...joint.axis);
  if (joint.type === 'slider') return Math.abs(thinnest.dot(up)) > 0.7 ? axis : thinnest;
  const toEye = eye.clone().sub(bounds.getCenter(new Vector3())).normalize();
  return Math.hypot(...size) < LARGEST_LEVER && Math.abs(toEye.dot(axis)) > Math.min(Math.abs(toEye.dot(thinnest)), FACING) ? axis : thinnest;
}

/** Estimates from its mesh where an object is meant to be held, since a scene does not say. */
function estimateHandle(prop: Prop, joint: Joint, outward: Vector3): Vector3 {
  const vertices = verticesOf(prop);
  const middle = prop.bounds.getCenter(new Vector3());
  if (vertices.length === 0) return middle;
  const maxOf = (measure: (point: Vector3) => number) => vertices.reduce((best, point) => Math.max(best, measure(point)), -Infinity);
  const front = new Plane(outward, -maxOf((point) => point.dot(outward)));
  const protruding = vertices.filter((point) => front.distanceToPoint(point) > -HANDLE_DEPTH);
  const position = front.projectPoint(new Box3().setFromPoints(protruding).getCenter(new Vector3()), new Vector3());
  if (joint.type === 'slider') return position;

  const [anchor, axis] = [new Vector3(...joint.anchor), new Vector3(...joint.axis)];
  const lever = (point: Vector3) => point.clone().sub(anchor).projectOnPlane(axis);
  const radius = maxOf((point) => lever(point).length());
  if (lever(position).length() >= MIN_LEVER * radius) return position;
  const isWheel = lever(middle).length() < radius / 4;
  const direction = lever(isWheel ? vertices.find((point) => lever(point).length() === radius)! : middle);
  return front.projectPoint(middle.sub(lever(middle)).add(direction.setLength(LEVER * radius)), position);
}

const cache = new WeakMap<Prop, Map<string, Vector3>>();

/** The handle on the side that faces `eye`. That and `up` are in the object's frame. */
function findHandle(prop: Prop, joint: Joint, eye: Vector3, up: Vector3): Handle {
  const outward = faceAxis(prop, joint, eye, up);
  if (outward.dot(eye) < outward.dot(prop.bounds.getCenter(new Vector3()))) outward.negate();
  const sides = cache.get(prop) ?? new Map<string, Vector3>();
  const side = outward.toArray().join();
  const position = sides.get(side) ?? estimateHandle(prop, joint, outward);
  cache.set(prop, sides.set(side, position));
  return { position: position.clone(), outward };
}

/** All in world space, as `view` has it at the moment. */
export class JointedObject {
  constructor(
    readonly prop: Prop,
    readonly joint: Joint,
    private readonly view: () => View,
  ) {}

  get object(): RoomObject {
    return this.prop.object;
  }

  get name(): string {
    return this.object.name;
  }

  get value(): number {
    return this.view().values.get(this.object.id) ?? this.joint.max;
  }

  /** From 0 at its rest to 1 at its far end. */
  get along(): number {
    const { rest, far } = endsOf(this.joint, this.value);
    return MathUtils.inverseLerp(rest, far, this.value);
  }

  /** Where a click moves it, and where the other button does if there is another way to go. */
  get goals(): [first: number, second?: number] {
    const [{ min, max, spring }, { along }] = [this.joint, this];
    const { rest, far } = endsOf(this.joint, this.value);
    const bothWays = rest > min && rest < max;
    if (spring !== undefined || along <= AT_END) return bothWays ? [far, far === max ? min : max] : [far];
    return along >= 1 - AT_END ? [rest] : along < 0.5 ? [far, rest] : [rest, far];
  }

  get isKnob(): boolean {
    return this.prop.bounds.getSize(new Vector3()).toArray().every((size, axis) => size * (1 - Math.abs(this.joint.axis[axis])) < LARGEST_KNOB);
  }

  get pose(): Pose {
    return this.view().objects.get(this.object.id) ?? this.object.pose;
  }

  get frame(): Matrix4 {
    return matrixOf(this.pose);
  }

  handle(eye: Vector3): Handle {
    const { frame } = this;
    const toOwn = frame.clone().invert();
    const { position, outward } = findHandle(this.prop, this.joint, eye.clone().applyMatrix4(toOwn), UP.clone().transformDirection(toOwn));
    return { position: position.applyMatrix4(frame), outward: outward.transformDirection(frame) };
  }

  /** How the object and all that rides on it move when the value changes by `change`. */
  motion(change: number): Matrix4 {
    const { frame } = this;
    const axis = new Vector3(...this.joint.axis).transformDirection(frame);
    if (this.joint.type === 'slider') return new Matrix4().makeTranslation(axis.multiplyScalar(change));
    const anchor = new Vector3(...this.joint.anchor).applyMatrix4(frame);
    const turn = new Matrix4().makeRotationAxis(axis, change);
    return turn.setPosition(anchor.clone().sub(anchor.applyMatrix4(turn)));
  }

  /** The level direction in which to give way, if on its way to `goal` it would come within `clearance` of a body. */
  escapeDirection(feet: Vector3, goal: number, clearance: number): Vector3 | undefined {
    const limit = this.joint.type === 'slider' ? Infinity : 2 * Math.PI;
    const rest = MathUtils.clamp(goal - this.value, -limit, limit);
    for (let sample = 0; sample <= SWEEP_SAMPLES; sample++) {
      const frame = this.motion((rest * sample) / SWEEP_SAMPLES).multiply(this.frame);
      const toOwn = frame.clone().invert();
      for (const height of BODY_HEIGHTS) {
        const point = feet.clone().addScaledVector(UP, height);
        const nearest = this.prop.bounds.clampPoint(point.clone().applyMatrix4(toOwn), new Vector3()).applyMatrix4(frame);
        if (nearest.distanceTo(point) < clearance) return point.sub(nearest).setY(0).normalize();
      }
    }
    return undefined;
  }
}
