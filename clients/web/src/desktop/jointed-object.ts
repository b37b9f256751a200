// A jointed object as its user thinks of it: open or closed, with a handle, and needing space to move.

import type { Joint, View } from 'holdfast-client';
import { matrixOf, type Prop } from 'holdfast-client/three';
import { Box3, MathUtils, Matrix4, Plane, Vector3 } from 'three';
import { UP } from '../math.js';
import { verticesOf } from '../render/vertices.js';

// Within this fraction of its range from an end, a joint counts as being there: opening fingers may nudge it.
const AT_END = 0.05;
const SWEEP_SAMPLES = 16;
// Heights over the feet at which a body is tried against the object.
const BODY_HEIGHTS = [0.4, 0.8, 1.2, 1.6];

/** Closed is as the scene has it placed. One that opens both ways opens to the side that `value` is on. */
export function endsOf({ min, max }: Joint, value = 0): { open: number; close: number } {
  const close = MathUtils.clamp(0, min, max);
  return { open: close === max || value < close ? min : max, close };
}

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

/** A door or a wheel is held by its broad side, and a drawer, which lies flat, by its end. */
function faceAxis({ bounds }: Prop, joint: Joint, up: Vector3): Vector3 {
  const size = bounds.getSize(new Vector3()).toArray();
  const thinnest = new Vector3().setComponent(size.indexOf(Math.min(...size)), 1);
  return joint.type === 'slider' && Math.abs(thinnest.dot(up)) > 0.7 ? new Vector3(...joint.axis) : thinnest;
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
  const outward = faceAxis(prop, joint, up);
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

  get name(): string {
    return this.prop.object.name;
  }

  get value(): number {
    return this.view().values.get(this.prop.object.id) ?? 0;
  }

  /** From 0 to 1. */
  get openness(): number {
    const { open, close } = endsOf(this.joint, this.value);
    return MathUtils.inverseLerp(close, open, this.value);
  }

  get ajar(): boolean {
    return this.openness > AT_END && this.openness < 1 - AT_END;
  }

  get frame(): Matrix4 {
    return matrixOf(this.view().objects.get(this.prop.object.id) ?? this.prop.object.pose);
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

  /** The metres that a point on it goes for a radian, or for a metre. */
  lever(point: Vector3): number {
    const tiny = 1e-3;
    return point.clone().applyMatrix4(this.motion(tiny)).distanceTo(point) / tiny;
  }

  /** The level direction in which to give way, if on its way to `goal` it would come within `clearance` of a body. */
  escapeDirection(feet: Vector3, goal: number, clearance: number): Vector3 | undefined {
    const limit = this.joint.type === 'hinge' ? 2 * Math.PI : Infinity;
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
