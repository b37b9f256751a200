// The upper storey: its deck, columns and guard rails, and the ladder up to it.

import { STEEL, YELLOW } from '../materials.js';
import { around, box, placed, rod, spread } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';
import { DOWN, UP } from '../walls.js';
import { CHEQUER, DECKING, HAZARD, INK, SLATE } from './finishes.js';
import { GALLERY, HALL, LADDER, LIFT } from './layout.js';
import { label, sign } from './signs.js';
import { girder, guardRail } from './steelwork.js';

export const COLUMNS = [-4, -1.5, 1.5];
const RUNG_PITCH = 0.25;

function framing(): Solid[] {
  const { south, height } = GALLERY;
  const beams: Span = [height - 0.3, height - 0.04];
  const edge: Span = [south - 0.18, south - 0.02];
  return [
    ...girder(SLATE, [HALL.west, HALL.east], beams, edge),
    ...spread([HALL.west + 0.8, HALL.east - 0.8], 7).flatMap((x) => girder(SLATE, around(x, 0.1), [beams[0] + 0.1, beams[1]], [HALL.north, edge[0]])),
    ...COLUMNS.flatMap((x) => [
      ...girder(SLATE, around(x, 0.16), [0.5, beams[0]], edge),
      box(HAZARD, around(x, 0.18), [0, 0.5], [edge[0] - 0.01, edge[1] + 0.01]),
    ]),
  ];
}

function rails(): Solid[] {
  const at = (x: number): Point => [x, GALLERY.height, GALLERY.south - 0.06];
  const [left, right] = around(LADDER.x, LADDER.width + 0.16);
  return [
    ...guardRail(at(HALL.west + 0.25), at(left), 7),
    ...guardRail(at(right), at(LIFT.x[0] + 0.03), 2),
    ...placed(sign(label('PUMP ROOM 1', 1.7, 0.3, INK.white, INK.blue)), [-1.55, GALLERY.height + 0.85, GALLERY.south - 0.035]),
  ];
}

export function gallery(): Part[] {
  const { south, height } = GALLERY;
  const [x, z]: Span[] = [[HALL.west, HALL.east], [HALL.north, south]];
  return [
    { name: 'gallery deck', solids: [box(CHEQUER, x, [height - 0.02, height], z)], facing: UP },
    { name: 'gallery soffit', solids: [box(DECKING, x, [height - 0.04, height - 0.02], z)], facing: DOWN },
    { name: 'gallery', solids: [...framing(), ...rails()] },
  ];
}

/** Its top rung is level with the deck, and its stiles spread and go on as handholds. */
export function ladder(): Part {
  const { south, height } = GALLERY;
  const z = south + 0.16;
  const [left, right] = around(LADDER.x, LADDER.width);
  const rungs = spread([RUNG_PITCH, height], height / RUNG_PITCH).map((y) => rod(STEEL, [left, y - 0.016, z], [right, y - 0.016, z], 0.016));
  const stiles = [-1, 1].flatMap((side) => {
    const x = LADDER.x + (side * LADDER.width) / 2;
    const path: Point[] = [[x, 0, z], [x, height + 0.1, z], [x + side * 0.08, height + 0.3, z], [x + side * 0.08, height + 1, z], [x + side * 0.08, height + 1.1, z - 0.1], [x + side * 0.08, height + 1.1, south - 0.06]];
    return [
      ...path.slice(1).map((point, i) => rod(YELLOW, path[i], point, 0.022)),
      box(YELLOW, around(x, 0.012), around(height - 0.15, 0.06), [south - 0.1, z]),
      box(YELLOW, around(x, 0.1), [0, 0.01], around(z, 0.12)),
    ];
  });
  return { name: 'ladder', solids: [...rungs, ...stiles] };
}
