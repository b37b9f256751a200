// The table beside the pump, with its tools and the parts tray, and the bench upstairs with its stand.

import { Path, Shape } from 'three';
import type { Item, Socket } from '../manifest.js';
import { BEECH, IRON, RED, STEEL, YELLOW } from '../materials.js';
import { Picture } from '../picture.js';
import { aimed, around, beam, box, cylinder, inset, placed, plate, rod } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';
import { GREY, INK, PUMP_BLUE, SLATE } from './finishes.js';
import { BENCH, CASING, GALLERY, TABLE } from './layout.js';
import { FACING_SOUTH } from './pump.js';
import { label, sign } from './signs.js';

/** How far a tool's handle stands off the bolt, which takes it and the fingers over the cover and the other bolts. */
const CRANK = 0.052;
const BOARD = { x: (TABLE.x[0] + TABLE.x[1]) / 2, y: TABLE.height + 0.3, z: TABLE.z[0] + 0.02 };
const STAND: Point = [1.1, GALLERY.height + BENCH.height + 0.03, -3.78];

// Each tool has its mate at its origin, with its handle toward +Z.
const MATE = { position: [0, 0, 0] } as const;

/** A 24 mm offset ring wrench, with an open jaw at its other end. */
function wrench(): Solid[] {
  const [shank, jaw, head, end] = [0.01, 0.012, 0.026, -0.225];
  const [neck, mouth] = [Math.asin(shank / head), Math.asin(jaw / head)];
  const up = Math.PI / 2;
  const handle = new Shape().moveTo(shank, -0.058).lineTo(-shank, -0.058).absarc(0, end, head, up + neck, 3 * up - mouth).absarc(0, end - 0.004, jaw, Math.PI, 0, true).absarc(0, end, head, mouth - up, up - neck);
  return [
    cylinder(STEEL, 0.022, around(0, 0.01), 12, 0.0165),
    beam(STEEL, [0, 0, 0.02], [0, CRANK, 0.062], 2 * shank, 0.009),
    ...placed([plate(STEEL, handle, 0.01)], [0, CRANK - 0.005, 0]),
  ];
}

function ratchet(): Solid[] {
  return [
    cylinder(STEEL, 0.021, [-0.005, 0.02], 12, 0.0165),
    cylinder(STEEL, 0.014, [0.02, CRANK], 12),
    cylinder(STEEL, 0.021, [0.02, 0.026], 12),
    cylinder(IRON, 0.022, around(CRANK + 0.004, 0.022), 12),
    rod(STEEL, [0, CRANK + 0.004, 0.015], [0, CRANK + 0.004, 0.13], 0.008),
    ...aimed([cylinder(RED, 0.014, [0.12, 0.24], 10)], [0, CRANK + 0.004, 0], [0, 0, 1]),
  ];
}

function tray(): Solid[] {
  const [x, z, rim] = [around(0, 0.42), around(0, 0.34), 0.035];
  const outline = new Shape().moveTo(x[0], z[0]).lineTo(x[1], z[0]).lineTo(x[1], z[1]).lineTo(x[0], z[1]);
  const [insideX, insideZ] = [inset(x, 0.008), inset(z, 0.008)];
  outline.holes.push(new Path().moveTo(insideX[0], insideZ[0]).lineTo(insideX[0], insideZ[1]).lineTo(insideX[1], insideZ[1]).lineTo(insideX[1], insideZ[0]));
  return [plate(RED, outline, rim), box(RED, insideX, [0, 0.005], insideZ)];
}

const PEGS = ['wrench', 'ratchet'].map((tool, i): Socket => ({
  name: `${tool} peg`,
  position: [BOARD.x + 0.3 - 0.24 * i, BOARD.y + 0.13, BOARD.z + 0.016],
  rotation: FACING_SOUTH,
  radius: 0.14,
  accepts: [tool],
}));

export const TOOL_SOCKETS: readonly Socket[] = [
  ...PEGS,
  { name: 'stand', position: [STAND[0], STAND[1] - CASING.foot + CASING.eye[1] + 0.001, STAND[2] + CASING.eye[2]], rotation: [0, 0, 0, 1], radius: 0.15, accepts: ['pump'] },
];

export function toolItems(): Item[] {
  const [wrenchPeg, ratchetPeg] = PEGS.map(({ position, rotation }) => ({ position, rotation, mate: MATE }));
  return [
    { name: 'wrench', solids: wrench(), mass: 0.4, ...wrenchPeg },
    { name: 'ratchet', solids: ratchet(), mass: 0.6, ratchet: true, ...ratchetPeg },
    { name: 'tray', solids: tray(), position: [TABLE.x[1] - 0.25, TABLE.height, TABLE.z[1] - 0.22], mass: 0.8 },
  ];
}

/** A wooden top on a steel frame, with a shelf. */
function workbench(x: Span, z: Span, floor: number, height: number): Solid[] {
  const [legsX, legsZ, top] = [inset(x, 0.05), inset(z, 0.05), floor + height];
  return [
    box(BEECH, x, [top - 0.04, top], z),
    box(SLATE, inset(x, 0.035), [top - 0.1, top - 0.04], inset(z, 0.035)),
    box(GREY, legsX, [floor + 0.2, floor + 0.23], legsZ),
    ...legsX.flatMap((legX) => legsZ.map((legZ) => box(SLATE, around(legX, 0.045), [floor, top - 0.04], around(legZ, 0.045)))),
  ];
}

/** It shows where each tool hangs. */
function shadowBoard(): Solid[] {
  const picture = new Picture([1, 0.5], 0x5d7f96, 500);
  for (const { position, accepts } of PEGS) {
    const [x, y] = [position[0] - BOARD.x, position[1] - BOARD.y];
    picture.line([[x, y], [x, y]], 0.06, INK.black).line([[x, y], [x, y - 0.235]], 0.036, INK.black).text(accepts[0].toUpperCase(), [x, y + 0.07], 0.026, INK.white);
  }
  ['RETURN', 'TOOLS', 'AFTER USE'].forEach((words, i) => picture.text(words, [-0.44, 0.08 - 0.07 * i], 0.04, INK.white, 0));
  const posts = [-0.45, 0.45].map((x) => box(SLATE, around(x, 0.03), [-0.3, 0.25], [-0.02, 0]));
  return placed([...sign(picture), ...posts], [BOARD.x, BOARD.y, BOARD.z]);
}

/** Its jaws open toward +Z. */
function vice(): Solid[] {
  return [
    cylinder(PUMP_BLUE, 0.08, [0, 0.03], 12),
    box(PUMP_BLUE, around(0, 0.07), [0.03, 0.11], [-0.12, 0.16]),
    ...[0.04, 0.14].map((z) => box(PUMP_BLUE, around(0, 0.14), [0.11, 0.17], around(z, 0.045))),
    rod(STEEL, [0, 0.07, 0.16], [0, 0.07, 0.21], 0.014),
    rod(STEEL, [-0.05, 0.13, 0.2], [0.08, -0.03, 0.2], 0.007),
  ];
}

export function benches(): Part {
  const top = GALLERY.height + BENCH.height;
  const solids = [
    ...workbench(TABLE.x, TABLE.z, 0, TABLE.height),
    ...shadowBoard(),
    ...workbench(BENCH.x, BENCH.z, GALLERY.height, BENCH.height),
    box(SLATE, around(STAND[0], 0.5), [top, STAND[1]], [STAND[2] - 0.43, STAND[2] - 0.01]),
    ...[-0.26, 0.26].map((x) => box(YELLOW, around(STAND[0] + x, 0.02), [top, STAND[1] + 0.02], [STAND[2] - 0.43, STAND[2] - 0.01])),
    ...placed(vice(), [BENCH.x[0] + 0.25, top, BENCH.z[1] - 0.12]),
    ...placed(sign(label('PUMP STAND', 0.4, 0.07, INK.black, INK.yellow)), [STAND[0], top - 0.06, BENCH.z[1]]),
  ];
  return { name: 'benches', solids };
}
