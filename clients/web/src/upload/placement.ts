// A model's unit and up axis, and the scale and rotation that make metres and Y up of them.

import type { Quat } from 'holdfast-client';
import { Quaternion, Vector3 } from 'three';
import { UP } from '../math.js';

export const UNITS = [
  { name: 'metres', symbol: 'm', metres: 1 },
  { name: 'centimetres', symbol: 'cm', metres: 0.01 },
  { name: 'millimetres', symbol: 'mm', metres: 0.001 },
  { name: 'inches', symbol: 'in', metres: 0.0254 },
  { name: 'feet', symbol: 'ft', metres: 0.3048 },
];

export const AXES = { y: [0, 1, 0], z: [0, 0, 1], x: [1, 0, 0], '-y': [0, -1, 0], '-z': [0, 0, -1], '-x': [-1, 0, 0] };
export type Axis = keyof typeof AXES;

/** Both are in the terms of the file that was dropped. */
export interface Placement {
  /** The metres in one of its units. */
  unit: number;
  up: Axis;
}

export interface Transform {
  scale: number;
  rotation: Quat;
}

export const unitOf = (metres: number) => UNITS.find((unit) => Math.abs(unit.metres / metres - 1) < 1e-6);
export const unitName = (metres: number) => unitOf(metres)?.name ?? `units of ${metres} m`;
export const axisName = (axis: Axis) => axis.toUpperCase().replace('-', '−');

const vectorOf = (axis: Axis) => new Vector3().fromArray(AXES[axis]);
const standUp = (axis: Axis) => new Quaternion().setFromUnitVectors(vectorOf(axis), UP);

/** What takes a model that is placed as `from` to `to`. */
export function transformBetween(from: Placement, to: Placement): Transform {
  const rotation = from.up === to.up ? new Quaternion() : standUp(to.up).multiply(standUp(from.up).invert());
  return { scale: to.unit / from.unit, rotation: rotation.toArray() };
}

/** The placement of a model that is placed as `from`, and then transformed. */
export function transformed(from: Placement, { scale, rotation }: Transform): Placement {
  const turn = new Quaternion().fromArray(rotation).normalize().multiply(standUp(from.up));
  const up = (Object.keys(AXES) as Axis[]).find((axis) => vectorOf(axis).applyQuaternion(turn).y > 0.9) ?? from.up;
  return { unit: Number((from.unit * scale).toPrecision(9)), up };
}
