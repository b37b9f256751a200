// The goods lift. Its car is entered from the south on the floor, and left to the north on the gallery.

import { zone } from '../manifest.js';
import type { Item, Zone } from '../manifest.js';
import { IRON, STEEL, YELLOW } from '../materials.js';
import { around, beam, box, inset, placed, rod, spread } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';
import { pushButton } from './controls.js';
import { CHEQUER, GO, GREY, HAZARD, INK, PUMP_BLUE, SLATE } from './finishes.js';
import { GALLERY, LIFT, offset } from './layout.js';
import { label, notice, sign, sticker } from './signs.js';
import { girder } from './steelwork.js';

const SIDE_HEIGHT = 1.15;
const MAST_HEIGHT = 4.9;
const MIDDLE: Point = [(LIFT.x[0] + LIFT.x[1]) / 2, 0, (LIFT.z[0] + LIFT.z[1]) / 2];
const [WIDTH, LENGTH] = [LIFT.x[1] - LIFT.x[0], LIFT.z[1] - LIFT.z[0]];
const GATE_WIDTH = WIDTH - 0.16;
/** The faces of the boxes with the buttons: on each landing, and from the car's middle. */
const LANDINGS: Point[] = [[LIFT.x[0] - 0.13, 1.2, LIFT.z[1] + 0.06], [LIFT.x[0] - 0.25, GALLERY.height + 1.2, GALLERY.south - 0.16]];
const CAR_BUTTONS: Point = [WIDTH / 2 - 0.12, 1.3, 0];

/** Bars in a frame, along X from the origin. */
function gate(): Solid[] {
  const y: Span = [0.08, 1.1];
  return [
    ...[0.02, GATE_WIDTH - 0.02].map((x) => box(YELLOW, around(x, 0.04), y, around(0, 0.04))),
    ...y.map((at) => box(YELLOW, [0, GATE_WIDTH], around(at, 0.04), around(0, 0.042))),
    ...spread([0, GATE_WIDTH], 11).slice(1, -1).map((x) => rod(YELLOW, [x, y[0], 0], [x, y[1], 0], 0.008)),
  ];
}

/** A box for buttons, about the middle of its face, with a word over each. */
function buttonBox(...words: string[]): Solid[] {
  const x = around(0, 0.13 * words.length);
  return [box(GREY, x, [-0.06, 0.1], [-0.07, 0]), ...words.flatMap((word, i) => placed([sticker(label(word, 0.11, 0.045))], [x[0] + 0.065 + 0.13 * i, 0.065, 0]))];
}

function car(): Solid[] {
  const [x, z] = [around(0, WIDTH), around(0, LENGTH)];
  const sides = inset(x, 0.03).flatMap((at) => [
    box(PUMP_BLUE, around(at, 0.02), [LIFT.deck, 0.6], inset(z, 0.06)),
    ...[0.6, SIDE_HEIGHT].map((y) => box(YELLOW, around(at, 0.045), around(y, 0.045), inset(z, 0.06))),
    ...inset(z, 0.03).map((end) => box(YELLOW, around(at, 0.06), [LIFT.deck, SIDE_HEIGHT + 0.03], around(end, 0.06))),
  ]);
  return [
    box(CHEQUER, x, [0.005, LIFT.deck], inset(z, 0.08)),
    ...inset(z, 0.04).map((at) => box(HAZARD, x, [0.005, LIFT.deck], around(at, 0.08))),
    ...sides,
    box(YELLOW, [x[1] - 0.05, x[1] - 0.005], [0.6, 1.42], around(0, 0.1)),
    ...placed(buttonBox('UP', 'DOWN'), CAR_BUTTONS, -90),
  ];
}

/** The masts, and the sheet that closes the car's open end on the way up. */
export function liftShaft(): Part {
  const [west, east] = [LIFT.x[0] - 0.13, LIFT.x[1] + 0.13];
  const [north, south] = inset(LIFT.z, 0.09);
  const head: Span = [MAST_HEIGHT + 0.2, MAST_HEIGHT + 0.4];
  const frames = [west, east].flatMap((x) => [
    ...[north, south].flatMap((z) => girder(SLATE, around(x, 0.14), [0, head[0]], around(z, 0.14))),
    box(SLATE, around(x, 0.14), head, [north - 0.07, south + 0.07]),
    box(SLATE, around(x, 0.08), around(2.6, 0.098), [north, LIFT.z[1] + 0.03]),
    beam(SLATE, [x, 2.65, south], [x, head[0], north], 0.04, 0.04),
    beam(SLATE, [x, 2.65, north], [x, head[0], south], 0.038, 0.04),
    rod(STEEL, [x, 0, MIDDLE[2]], [x, head[0], MIDDLE[2]], 0.03),
    rod(IRON, [x, 0, MIDDLE[2]], [x, 2.55, MIDDLE[2]], 0.05),
  ]);
  const solids = [
    ...frames,
    box(SLATE, [west + 0.07, east - 0.07], head, around(south, 0.14)),
    box(GREY, LIFT.x, [0, GALLERY.height - 0.04], [GALLERY.south - 0.02, GALLERY.south]),
    box(SLATE, [west - 0.07, east + 0.07], around(2.6, 0.1), [LIFT.z[1] + 0.03, LIFT.z[1] + 0.06]),
    ...placed(sign(notice('GOODS LIFT', INK.yellow, 1, ['500 KG. KEEP CLEAR BELOW'], 0.045)), [MIDDLE[0], 2.6, LIFT.z[1] + 0.06]),
    ...placed(buttonBox('CALL'), LANDINGS[0]),
    ...placed(buttonBox('CALL'), LANDINGS[1], 180),
    box(YELLOW, around(LIFT.x[1] - 0.03, 0.046), [GALLERY.height, GALLERY.height + 1.125], around(GALLERY.south - 0.06, 0.046)),
  ];
  return { name: 'lift shaft', solids };
}

export const LIFT_ZONE: Zone = { ...zone('lift car', LIFT.x, [LIFT.deck, 2], LIFT.z), parent: 'lift' };

export function liftItems(): Item[] {
  const solids = gate();
  const swing = (direction: number) => ({ type: 'hinge', axis: [0, direction, 0], min: 0, max: 90, labels: { min: 'closed', max: 'open' } }) as const;
  const hinge = LIFT.x[1] - 0.08;
  const inCar = (name: string, z: number): Item => ({ ...pushButton(name, GO, offset(MIDDLE, offset(CAR_BUTTONS, [0, 0, z])), -90), parent: 'lift' });
  return [
    {
      name: 'lift',
      solids: car(),
      position: MIDDLE,
      joint: { type: 'slider', axis: [0, 1, 0], min: 0, max: GALLERY.height - LIFT.deck, speed: 0.5, labels: { min: 'down', max: 'up' } },
      requires: ['lift gate', 'landing gate'].map((object) => ({ object, at: 'closed' })),
    },
    { name: 'lift gate', solids, position: [hinge, LIFT.deck, LIFT.z[1] - 0.03], yaw: 180, parent: 'lift', joint: swing(1), requires: [{ object: 'lift', at: 'down' }] },
    { name: 'landing gate', solids, position: [hinge, GALLERY.height, GALLERY.south - 0.06], yaw: 180, joint: swing(-1), requires: [{ object: 'lift', at: 'up' }] },
    inCar('up button', -0.065),
    inCar('down button', 0.065),
    pushButton('lower call button', GO, LANDINGS[0]),
    pushButton('upper call button', GO, LANDINGS[1], 180),
  ];
}
