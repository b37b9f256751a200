// The things to pick up. Each is modelled with its origin at the middle of its base.

import { ExtrudeGeometry, Path, Shape, TorusGeometry } from 'three';
import { BENCH } from './layout.js';
import { BLUE, BOTTLE_GLASS, RED, STEEL, WHITE, YELLOW } from './materials.js';
import { around, box, turned } from './shapes.js';
import type { Part, Point, Solid } from './shapes.js';

export interface LooseObject extends Part {
  readonly position: Point;
  /** Kilograms. */
  readonly mass: number;
}

/** 82 mm across and 95 mm tall, with its handle toward +X. */
function mug(): Solid[] {
  const sides = 24;
  // A little over half a ring, so that both ends are buried in the wall.
  const arc = Math.PI + 0.2;
  const handle = new TorusGeometry(0.028, 0.006, 8, 12, arc)
    .rotateZ(-arc / 2)
    .scale(1.1, 1, 1.2)
    .translate(0.0425, 0.05, 0);
  return [
    turned(BLUE, sides, [[0, 0], [0.036, 0]], [[0.036, 0], [0.041, 0.006], [0.041, 0.092]]),
    turned(
      WHITE,
      sides,
      [[0.041, 0.092], [0.0385, 0.095], [0.036, 0.092], [0.036, 0.012], [0.031, 0.007]],
      [[0.031, 0.007], [0, 0.007]],
    ),
    { material: BLUE, geometry: handle },
  ];
}

/** Half a litre: 68 mm across and 240 mm tall. */
function bottle(): Solid[] {
  const sides = 20;
  return [
    turned(
      BOTTLE_GLASS,
      sides,
      [[0, 0], [0.03, 0]],
      [[0.03, 0], [0.034, 0.006], [0.034, 0.04]],
      [[0.034, 0.11], [0.034, 0.14], [0.03, 0.16], [0.019, 0.18], [0.014, 0.198], [0.013, 0.225]],
    ),
    turned(WHITE, sides, [[0.034, 0.04], [0.034, 0.11]]),
    turned(YELLOW, sides, [[0.013, 0.225], [0.015, 0.225]], [[0.015, 0.225], [0.015, 0.24]], [[0.015, 0.24], [0, 0.24]]),
  ];
}

/** A 22 mm combination wrench, about 250 mm long, lying flat along X. */
function wrench(): Solid[] {
  const ring = { x: -0.105, radius: 0.02 };
  const head = { x: 0.103, radius: 0.025 };
  const shank = 0.009;
  const jaw = 0.0115;
  const angleAt = (halfWidth: number, radius: number) => Math.asin(halfWidth / radius);
  const outline = new Shape()
    .absarc(ring.x, 0, ring.radius, angleAt(shank, ring.radius), -angleAt(shank, ring.radius))
    .absarc(head.x, 0, head.radius, Math.PI + angleAt(shank, head.radius), -angleAt(jaw, head.radius))
    .absarc(head.x + 0.004, 0, jaw, -Math.PI / 2, Math.PI / 2, true)
    .absarc(head.x, 0, head.radius, angleAt(jaw, head.radius), Math.PI - angleAt(shank, head.radius));
  outline.holes.push(new Path().absarc(ring.x, 0, 0.012, 0, 2 * Math.PI, true));
  const geometry = new ExtrudeGeometry(outline, { depth: 0.012, bevelEnabled: false, curveSegments: 6 });
  return [{ material: STEEL, geometry: geometry.rotateX(-Math.PI / 2) }];
}

/** A 45 mm cube of painted wood. */
function block(): Solid[] {
  return [box(RED, around(0, 0.045), [0, 0.045], around(0, 0.045))];
}

export function objects(): LooseObject[] {
  const onBench = (x: number): Point => [x, BENCH.height, -1.2];
  return [
    { name: 'mug', solids: mug(), position: onBench(0), mass: 0.32 },
    { name: 'bottle', solids: bottle(), position: onBench(-0.45), mass: 0.4 },
    { name: 'wrench', solids: wrench(), position: onBench(0.5), mass: 0.38 },
    { name: 'block', solids: block(), position: onBench(-0.9), mass: 0.06 },
  ];
}
