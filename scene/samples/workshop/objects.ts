// The things to pick up. Each has its origin at the middle of its base, unless it says otherwise.

import { Path, Shape, TorusGeometry, Vector2 } from 'three';
import type { Item } from '../manifest.js';
import { BENCH, DRAWER } from './layout.js';
import { BLUE, BOTTLE_GLASS, BRASS, IRON, RED, STEEL, WHITE, YELLOW } from '../materials.js';
import { HOOK } from './rack.js';
import { around, box, placed, plate, spread, tipped, turned } from '../shapes.js';
import type { Point, Profile, Solid, Span } from '../shapes.js';

const BALL_RADIUS = 0.036;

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
  return [plate(STEEL, outline, 0.012)];
}

/** A 45 mm cube of painted wood. */
function block(): Solid[] {
  return [box(RED, around(0, 0.045), [0, 0.045], around(0, 0.045))];
}

/** About its centre, with a stripe that shows it spin. */
function ball(): Solid[] {
  const zone = (latitudes: Span, rings: number): Profile =>
    spread(latitudes, rings).map((angle) => [BALL_RADIUS * Math.cos(angle), BALL_RADIUS * Math.sin(angle)]);
  const stripe = Math.PI / 14;
  return [
    turned(YELLOW, 24, zone([-Math.PI / 2, -stripe], 7), zone([stripe, Math.PI / 2], 7)),
    turned(RED, 24, zone([-stripe, stripe], 3)),
  ];
}

/** 300 mm long, upright about its middle, with its head along Z. */
function hammer(): Solid[] {
  const head = turned(
    STEEL,
    12,
    [[0, -0.06], [0.01, -0.056], [0.015, -0.044], [0.011, -0.03], [0.017, -0.018], [0.017, 0.055]],
    [[0.017, 0.055], [0, 0.055]],
  );
  return [
    turned(IRON, 12, [[0, -0.15], [0.016, -0.15]], [[0.016, -0.15], [0.015, -0.04], [0.012, -0.035]]),
    turned(RED, 12, [[0.012, -0.035], [0.01, 0.12]]),
    ...placed(tipped([head]), [0, 0.132, 0]),
  ];
}

/** An M24 nut: 36 mm across its flats. */
function nut(): Solid[] {
  const corners = spread([0, (5 * Math.PI) / 3], 6).map((angle) => new Vector2(Math.cos(angle), Math.sin(angle)));
  const outline = new Shape(corners.map((corner) => corner.multiplyScalar(0.0208)));
  outline.holes.push(new Path().absarc(0, 0, 0.011, 0, 2 * Math.PI, true));
  return [plate(BRASS, outline, 0.021)];
}

export function objects(): Item[] {
  const onBench = (x: number): Point => [x, BENCH.height, -1.2];
  return [
    { name: 'mug', solids: mug(), position: onBench(0), mass: 0.32 },
    { name: 'bottle', solids: bottle(), position: onBench(-0.45), mass: 0.4 },
    { name: 'wrench', solids: wrench(), position: onBench(0.5), mass: 0.38 },
    { name: 'block', solids: block(), position: onBench(-0.9), mass: 0.06 },
    { name: 'ball', solids: ball(), position: [0.95, BENCH.height + BALL_RADIUS, -1.2], mass: 0.15 },
    { name: 'hammer', solids: hammer(), position: HOOK.position, mass: 0.6 },
    { name: 'nut', solids: nut(), position: [DRAWER.x, DRAWER.floor, DRAWER.front - 0.13], mass: 0.11 },
  ];
}
