// A jointed object as its user thinks of it: between two ends, with a handle, and needing space to move.

import type { Joint, Pose, RoomObject, View } from 'holdfast-client';
import { matrixOf, type Prop } from 'holdfast-client/three';
import { MathUtils, Matrix4, Vector3 } from 'three';
import { UP } from '../math.js';
import { endsOf } from '../page/joint-words.js';
import { findHandles, type Handle } from './handles.js';

// Within this fraction of its range from an end, a joint counts as being there: opening fingers may nudge it.
const AT_END = 0.05;
// A screw that is no larger than this across its axis is turned by its head, and a larger one by its rim or bar.
const LARGEST_KNOB = 0.12;
const SWEEP_SAMPLES = 16;
// Heights over the feet at which a body is tried against the object.
const BODY_HEIGHTS = [0.4, 0.8, 1.2, 1.6];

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

  /** Where it can be held from `eye`, the likeliest place first. */
  handles(eye: Vector3): Handle[] {
    const { frame } = this;
    const toOwn = frame.clone().invert();
    const own = findHandles(this.prop, this.joint, eye.clone().applyMatrix4(toOwn), UP.clone().transformDirection(toOwn));
    return own.map(({ position, outward }) => ({ position: position.applyMatrix4(frame), outward: outward.transformDirection(frame) }));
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
