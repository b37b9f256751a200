// The rest of the plant: the store's door, the extractor fan, switchgear, stores, notices and a scaffold.

import { BoxGeometry } from 'three';
import type { Item } from '../manifest.js';
import { BEECH, BLUE, CARD, IRON, RED, STEEL, YELLOW } from '../materials.js';
import type { Material } from '../materials.js';
import { Picture } from '../picture.js';
import { around, box, cylinder, hoop, inset, placed, radial, rod, spread, tipped, turned } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';
import { WALL } from '../walls.js';
import { GREY, INK, MOTOR_BLUE, PUMP_BLUE, SLATE } from './finishes.js';
import { CRANE, DOORWAY, GALLERY, HALL, offset, STORE } from './layout.js';
import { gauge, label, notice, sign, sticker } from './signs.js';

const FAN = { position: [2.6, 5.3, HALL.north + 0.14] as Point, radius: 0.5, seconds: 2 };

/** It opens into the store, and its closer shuts it. */
export function doorItems(): Item[] {
  const [width, thickness] = [DOORWAY.x[1] - DOORWAY.x[0] - 0.01, 0.044];
  const hinge: Point = [DOORWAY.x[1] - 0.005, 0, HALL.north - WALL];
  const [x, z]: Span[] = [[-width, 0], [0, thickness]];
  const spindle: Point = [0.1 - width, 1.05, thickness / 2];
  const leaf = [
    box(PUMP_BLUE, x, [0.01, DOORWAY.height - 0.005], z),
    box(STEEL, inset(x, 0.03), [0.04, 0.28], inset(z, -0.002)),
    box(STEEL, around(spindle[0], 0.06), around(spindle[1] - 0.04, 0.2), inset(z, -0.003)),
    box(STEEL, [-0.42, -0.16], [1.97, 2.04], [thickness, thickness + 0.05]),
    rod(IRON, [-0.3, 2.05, thickness + 0.03], [-0.02, 2.07, thickness + 0.03], 0.008),
    ...placed([sticker(label('STORE', 0.36, 0.12), thickness)], [-width / 2, 1.6, 0]),
  ];
  const lever = [rod(STEEL, [0, 0, -0.085], [0, 0, 0.085], 0.01), ...[-0.075, 0.075].map((at) => rod(STEEL, [0, 0, at], [0.14, 0, at], 0.01))];
  return [
    { name: 'door', solids: leaf, position: hinge, joint: { type: 'hinge', axis: [0, -1, 0], min: 0, max: 95, spring: 0, speed: 20, labels: { min: 'closed', max: 'open' } } },
    { name: 'door lever', solids: lever, position: offset(hinge, spindle), parent: 'door', joint: { type: 'hinge', axis: [0, 0, -1], min: 0, max: 40, spring: 0, labels: { min: 'up', max: 'down' } } },
  ];
}

export function fan(): Part {
  const blade = { material: STEEL, geometry: new BoxGeometry(FAN.radius - 0.11, 0.006, 0.19).rotateX(0.45).translate(FAN.radius / 2 + 0.015, 0, 0) };
  return { name: 'fan', solids: tipped([cylinder(RED, 0.1, around(0, 0.1)), ...radial([blade], 6)]), spin: FAN };
}

function fanHousing(): Solid[] {
  const { radius } = FAN;
  const guard = [...[0.2, 0.35].map((ring) => hoop(SLATE, ring, 0.005)), ...tipped(radial([rod(SLATE, [0, 0, 0], [radius + 0.01, 0, 0], 0.006)], 8))];
  const solids = [
    box(GREY, around(0, 1.25), around(0, 1.25), [-0.14, -0.11]),
    ...tipped([cylinder(GREY, radius + 0.03, [-0.11, 0.12], 28, radius), cylinder(IRON, radius, [-0.11, -0.1], 28)]),
    ...placed(guard, [0, 0, 0.11]),
  ];
  return placed(solids, FAN.position);
}

/** A row of cabinets against a wall at z = 0, from x = 0. */
function switchgear(count: number): Solid[] {
  const [width, height, depth] = [0.7, 2, 0.45];
  const front = new Picture([width - 0.04, height - 0.16], 0xd3d6d3, 200);
  front.line([[-0.2, 0.62], [-0.06, 0.62]], 0.12, INK.black).line([[-0.2, 0.62], [-0.06, 0.62]], 0.08, 0x7fb6a4);
  [INK.green, INK.yellow, INK.red].forEach((color, i) => front.line([[0.08 + 0.07 * i, 0.62], [0.08 + 0.07 * i, 0.62]], 0.04, color));
  front.band([0.24, 0.38], INK.yellow).text('400 V', [0, 0.31], 0.07, INK.black);
  for (const y of spread([-0.8, -0.55], 7)) front.line([[-0.2, y], [0.2, y]], 0.014, 0x70777b);
  const cabinet = [
    box(GREY, around(0, width - 0.006), [0.1, height], [0, depth]),
    box(IRON, around(0, width), [0, 0.1], [0, depth - 0.03]),
    ...placed([sticker(front, depth)], [0, 1.05, 0]),
    box(IRON, around(0.27, 0.025), [0.95, 1.12], [depth, depth + 0.03]),
    ...[-0.1, 0, 0.1].map((x) => rod(IRON, [x, height, 0.1], [x, 2.45, 0.1], 0.018)),
  ];
  return Array.from({ length: count }, (_, i) => placed(cabinet, [(i + 0.5) * width, 0, 0])).flat();
}

function drum(material: Material): Solid[] {
  const rib = (y: number) => [[0.28, y - 0.025], [0.292, y], [0.28, y + 0.025]] as const;
  return [turned(material, 20, [[0.28, 0], ...rib(0.3), ...rib(0.58), [0.28, 0.88]], [[0.28, 0.88], [0.265, 0.88]], [[0.265, 0.88], [0.265, 0.86]], [[0.265, 0.86], [0, 0.86]])];
}

function pallet(): Solid[] {
  return [
    ...spread(around(0, 0.7), 3).map((x) => box(BEECH, around(x, 0.09), [0, 0.1], around(0, 1))),
    ...spread(around(0, 0.88), 6).map((z) => box(BEECH, around(0, 0.8), [0.1, 0.12], around(z, 0.12))),
  ];
}

/** A pressure vessel on a skirt. */
function vessel(): Solid[] {
  return [
    turned(RED, 20, [[0.2, 0.14], [0.3, 0.22], [0.33, 0.34], [0.33, 1.1], [0.3, 1.22], [0.18, 1.31], [0, 1.34]]),
    cylinder(SLATE, 0.24, [0, 0.17], 20),
    cylinder(STEEL, 0.02, [1.33, 1.42], 8),
    ...placed(gauge(3), [0, 1.47, -0.02]),
  ];
}

/** Shelves of boxes against a wall at z = 0. */
function shelving(): Solid[] {
  const [x, z]: Span[] = [around(0, 1.6), [0.03, 0.48]];
  const boxes = (y: number, row: number) => [0, 1, 2].filter((i) => (i + row) % 4 !== 3).map((i) => box((i + row) % 2 ? CARD : MOTOR_BLUE, around(-0.5 + 0.5 * i, 0.4 - 0.05 * ((i * row) % 3)), [y, y + 0.2 + 0.05 * ((i + 2 * row) % 3)], inset(z, 0.04)));
  return [
    ...x.flatMap((atX) => z.map((atZ) => box(SLATE, around(atX, 0.04), [0, 1.9], around(atZ, 0.04)))),
    ...spread([0.15, 1.55], 4).flatMap((y, row) => [box(GREY, x, [y - 0.03, y], z), ...boxes(y, row)]),
  ];
}

/** On a wall at z = 0. */
function firePoint(): Solid[] {
  const bottle = [turned(RED, 14, [[0, 0], [0.08, 0]], [[0.08, 0], [0.08, 0.4], [0.06, 0.46], [0.02, 0.49]]), cylinder(IRON, 0.022, [0.49, 0.55], 8), rod(IRON, [-0.02, 0.56, 0], [0.1, 0.59, 0], 0.01), rod(IRON, [0, 0.52, 0], [-0.1, 0.2, 0.02], 0.009)];
  return [...placed(bottle, [0, 0.6, 0.09]), ...placed(sign(label('FIRE', 0.3, 0.14, INK.white, INK.red)), [0, 1.5, 0])];
}

export function furnishings(): Part {
  const { west, east, north, south } = HALL;
  const [shelves, fire, pressure] = [shelving(), firePoint(), vessel()];
  const ears = sign(notice('NOISE', INK.blue, 0.7, ['WEAR EAR', 'PROTECTION'], 0.06));
  const solids = [
    ...fanHousing(),
    ...placed(switchgear(4), [-2.2, 0, north]),
    box(STEEL, [west, 2.2], [2.45, 2.5], [north, north + 0.25]),
    ...placed(drum(BLUE), [-4.9, 0, north + 0.45]),
    ...placed(drum(BLUE), [-4.25, 0, north + 0.4]),
    ...placed(drum(YELLOW), [-3.6, 0, north + 0.45]),
    ...[-2.7, -1.9].flatMap((x) => placed(pressure, [x, GALLERY.height, north + 0.45])),
    ...placed(pallet(), [CRANE.x, 0, CRANE.z - 0.04]),
    ...placed(shelves, [(STORE.west + STORE.east) / 2 - 0.5, 0, STORE.north]),
    ...placed(shelves, [west, GALLERY.height, -3.4], 90),
    ...placed(shelves, [-3.7, 0, south], 180),
    ...placed(fire, [2.1, 0, north]),
    ...placed(fire, [-2.1, 0, south], 180),
    ...placed(ears, [1.25, 1.75, north]),
    ...placed(ears, [east, 1.8, 0.55], -90),
    ...placed(sign(notice('OVERHEAD CRANE', INK.yellow, 1, ['KEEP OUT FROM', 'UNDER THE LOAD'], 0.055)), [west, 1.8, 0.3], 90),
    ...placed(sign(notice('OVERHAUL BAY', INK.blue, 1.2, ['PUMPS COME UP', 'BY THE GOODS LIFT'], 0.06)), [0.85, GALLERY.height + 2.3, north]),
  ];
  return { name: 'furnishings', solids };
}

/** A tower by a south window. */
export function scaffold(): Part {
  const [x, z]: Span[] = [around(0, 0.7), around(0, 1.8)];
  const [deck, top] = [2.2, 3.25];
  const tube = (from: Point, to: Point) => rod(STEEL, from, to, 0.022);
  const solids = [
    ...x.flatMap((atX) => z.flatMap((atZ) => [tube([atX, 0, atZ], [atX, top, atZ]), box(IRON, around(atX, 0.14), [0, 0.015], around(atZ, 0.14))])),
    ...z.flatMap((at) => spread([0.4, top - 0.05], 7).map((y) => tube([x[0], y, at], [x[1], y, at]))),
    ...x.flatMap((at, i) => [tube([at, 0.4, z[i]], [at, deck - 0.1, z[1 - i]]), ...[deck + 0.5, top - 0.05].map((y) => tube([at, y, z[0]], [at, y, z[1]])), box(BEECH, around(at, 0.025), [deck, deck + 0.14], inset(z, 0.03))]),
    box(BEECH, x, [deck - 0.04, deck], z),
  ];
  return { name: 'scaffold', solids: placed(solids, [4, 0, 4.5], 90) };
}
