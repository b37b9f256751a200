// Rolled sections and guard rails.

import { Vector3 } from 'three';
import { YELLOW } from '../materials.js';
import type { Material } from '../materials.js';
import { around, beam, box, rod, spread } from '../shapes.js';
import type { Point, Solid, Span } from '../shapes.js';
import { offset } from './layout.js';

const FLANGE = 0.018;
const RAIL_HEIGHT = 1.1;

/** An I-section that fills the box, and runs along its longest side. */
export function girder(material: Material, ...spans: [x: Span, y: Span, z: Span]): Solid[] {
  const sizes = spans.map(([from, to]) => to - from);
  const length = sizes.indexOf(Math.max(...sizes));
  // A beam's flanges are level, and a column's face north and south.
  const depth = length === 1 ? 2 : 1;
  const width = 3 - length - depth;
  const slice = (...changes: [axis: number, span: Span][]) => {
    const [x, y, z] = spans.map((span, axis) => changes.find(([changed]) => changed === axis)?.[1] ?? span);
    return box(material, x, y, z);
  };
  const [low, high] = spans[depth];
  return [
    slice([depth, [low, low + FLANGE]]),
    slice([depth, [high - FLANGE, high]]),
    slice([depth, [low + FLANGE, high - FLANGE]], [width, around((spans[width][0] + spans[width][1]) / 2, FLANGE)]),
  ];
}

export function between(from: Point, to: Point, share: number): Point {
  return new Vector3(...from).lerp(new Vector3(...to), share).toArray();
}

/** A level run with a knee rail and a toe board, which stands on the line between two points. */
export function guardRail(from: Point, to: Point, posts: number): Solid[] {
  const above = (point: Point, height: number) => offset(point, [0, height, 0]);
  return [
    ...spread([0, 1], posts).map((share) => beam(YELLOW, between(from, to, share), above(between(from, to, share), RAIL_HEIGHT + 0.025), 0.046, 0.046)),
    ...[RAIL_HEIGHT / 2 + 0.05, RAIL_HEIGHT].map((height) => rod(YELLOW, above(from, height), above(to, height), 0.021)),
    beam(YELLOW, above(from, 0.06), above(to, 0.06), 0.008, 0.12),
  ];
}
