// What stands in the rooms and cannot be moved.

import { IcosahedronGeometry } from 'three';
import { BENCH, DRAWER, HALL, MEZZANINE, STORE } from './layout.js';
import { BEECH, BLUE, BULB, CARD, CLAY, GREEN, IRON, LEAF, OAK, RED, WHITE, YELLOW } from '../materials.js';
import type { Material } from '../materials.js';
import { around, box, inset, placed, rod, spread, tipped, turned } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';

function atCorners(x: Span, z: Span, make: (x: number, z: number) => Solid): Solid[] {
  return x.flatMap((atX) => z.map((atZ) => make(atX, atZ)));
}

/** The frame under the top leaves `gap` free, for a drawer. */
function table(x: Span, height: number, z: Span, gap?: Span): Solid[] {
  const under = height - BENCH.top;
  const [left, right] = inset(x, 0.08);
  const frame: Span[] = gap ? [[left, gap[0]], [gap[1], right]] : [[left, right]];
  return [
    box(BEECH, x, [under, height], z),
    ...frame.map((span) => box(GREEN, span, [under - 0.11, under], inset(z, 0.08))),
    ...atCorners(inset(x, 0.1), inset(z, 0.1), (atX, atZ) => box(GREEN, around(atX, 0.08), [0, under], around(atZ, 0.08))),
  ];
}

function carton(width: number, height: number, depth: number): Solid[] {
  return [
    box(CARD, around(0, width), [0, height], around(0, depth)),
    box(WHITE, around(0, width / 3), around(height / 2, height / 4), [depth / 2, depth / 2 + 0.003]),
  ];
}

/** A closed can of any size, from a tin of paint to a drum, with a band round its middle. */
function can(body: Material, band: Material, radius: number, height: number): Solid[] {
  const sides = radius > 0.2 ? 20 : 12;
  const [low, high] = [height / 3, (2 * height) / 3];
  return [
    turned(body, sides, [[0, 0], [radius, 0]], [[radius, 0], [radius, low]]),
    turned(band, sides, [[radius, low], [radius, high]]),
    turned(body, sides, [[radius, high], [radius, height]], [[radius, height], [0, height]]),
  ];
}

function bench(): Solid[] {
  const x: Span = [BENCH.west, BENCH.east];
  const z: Span = [BENCH.north, BENCH.south];
  const middle = (BENCH.north + BENCH.south) / 2;
  const shelf = 0.22;
  return [
    ...table(x, BENCH.height, z, around(DRAWER.x, DRAWER.width + 0.05)),
    box(BEECH, inset(x, 0.08), [shelf - 0.04, shelf], inset(z, 0.08)),
    ...placed(carton(0.45, 0.28, 0.4), [-0.7, shelf, middle], 6),
    ...placed(can(RED, WHITE, 0.09, 0.2), [0.55, shelf, middle + 0.12]),
    ...placed(can(BLUE, WHITE, 0.09, 0.2), [0.8, shelf, middle + 0.05]),
  ];
}

/** Stocked shelves, 1.8 m wide, with their back at z = 0. */
function shelves(): Solid[] {
  const x = around(0, 1.8);
  const levels = spread([0.15, 1.8], 4);
  const tins = (paints: Material[]) =>
    paints.flatMap((paint, i) => placed(can(WHITE, paint, 0.08, 0.18), [0.2 * (i - 1), 0, 0]));
  const stock = [
    [carton(0.6, 0.36, 0.32), carton(0.42, 0.3, 0.3)],
    [tins([RED, YELLOW, BLUE]), carton(0.5, 0.26, 0.3)],
    [carton(0.36, 0.24, 0.28), tins([GREEN, GREEN, RED])],
    [carton(0.55, 0.2, 0.3), []],
  ];
  return [
    ...atCorners(x, [0.05, 0.43], (atX, atZ) => box(IRON, around(atX, 0.035), [0, 1.9], around(atZ, 0.035))),
    ...levels.map((y) => box(BEECH, x, [y - 0.03, y], [0.04, 0.44])),
    ...levels.flatMap((y, i) => stock[i].flatMap((goods, side) => placed(goods, [side ? 0.42 : -0.42, y, 0.25]))),
  ];
}

function crate(side: number): Solid[] {
  const across = around(0, side);
  const slat = 0.07;
  return [
    box(BEECH, inset(across, 0.015), [0, side], inset(across, 0.015)),
    ...[0, side - slat - 0.005].map((y) => box(OAK, across, [y, y + slat], across)),
    ...atCorners(inset(across, 0.04), inset(across, 0.04), (x, z) =>
      box(OAK, around(x, slat), [slat, side - slat - 0.005], around(z, slat)),
    ),
  ];
}

function stool(): Solid[] {
  const leg = rod(IRON, [0.19, 0, 0], [0.11, 0.46, 0], 0.013);
  return [
    turned(RED, 16, [[0, 0.45], [0.17, 0.45]], [[0.17, 0.45], [0.17, 0.48], [0.16, 0.49]], [[0.16, 0.49], [0, 0.49]]),
    ...[0, 120, 240].flatMap((yaw) => placed([leg], [0, 0, 0], yaw)),
  ];
}

function pottedTree(): Solid[] {
  const crowns: [Point, number][] = [[[0, 1.5, 0], 0.33], [[0.2, 1.2, 0.08], 0.25], [[-0.19, 1.15, -0.04], 0.27]];
  return [
    turned(CLAY, 14, [[0.16, 0], [0.23, 0.42]], [[0.23, 0.42], [0.2, 0.42]], [[0.2, 0.42], [0.2, 0.38]]),
    turned(IRON, 14, [[0.2, 0.38], [0, 0.38]]),
    rod(OAK, [0, 0.38, 0], [0, 1.3, 0], 0.022),
    ...crowns.map(([middle, radius]) => ({
      material: LEAF,
      geometry: new IcosahedronGeometry(radius, 1).translate(...middle),
    })),
  ];
}

/** A pendant whose shade ends at `bottom`. */
function lamp([x, bottom, z]: Point, ceiling: number): Solid[] {
  const solids = [
    turned(GREEN, 16, [[0.24, 0], [0.2, 0.09], [0.11, 0.15], [0.045, 0.17]], [[0.045, 0.17], [0.035, 0.25], [0, 0.26]]),
    turned(BULB, 16, [[0, -0.05], [0.05, -0.03], [0.07, 0.04], [0.24, 0]]),
    rod(IRON, [0, 0.25, 0], [0, ceiling - bottom, 0], 0.006),
  ];
  return placed(solids, [x, bottom, z]);
}

/** A wall clock with its back at z = 0. */
function clock(): Solid[] {
  const body = [
    turned(IRON, 24, [[0.42, 0], [0.42, 0.06]], [[0.42, 0.06], [0.38, 0.06]], [[0.38, 0.06], [0.38, 0.03]]),
    turned(WHITE, 24, [[0.38, 0.03], [0, 0.03]]),
  ];
  const mark = (material: Material, hour: number, width: number, reach: Span) =>
    placed([box(material, around(0, width), [0.03, 0.04], [-reach[0], -reach[1]])], [0, 0, 0], -30 * hour);
  const hours = spread([1, 12], 12).flatMap((hour) => mark(IRON, hour, 0.018, [0.3, 0.36]));
  return tipped([...body, ...hours, ...mark(RED, 10.15, 0.03, [-0.04, 0.2]), ...mark(RED, 1.8, 0.02, [-0.05, 0.29])]);
}

function hall(): Part[] {
  const loft = MEZZANINE.height;
  const lamps: Point[] = [[-0.7, 2.45, -1.4], [0.7, 2.45, -1.4], [3.3, 3.2, -1.4], [-2.5, 3.2, 2], [0, 3.2, 2], [2.5, 3.2, 2]];
  return [
    { name: 'bench', solids: bench() },
    { name: 'hall shelves', solids: placed(shelves(), [-3.4, 0, HALL.north]) },
    { name: 'hall crates', solids: [...placed(crate(0.7), [4.4, 0, -3.4]), ...placed(crate(0.5), [3.65, 0, -3.45], 12)] },
    { name: 'clock', solids: placed(clock(), [HALL.west, 3.5, 2], 90) },
    { name: 'tree', solids: placed(pottedTree(), [1.65, 0, -3.45]) },
    { name: 'desk', solids: placed(table([-4.2, -2.8], 0.76, [HALL.north + 0.05, HALL.north + 0.7]), [0, loft, 0]) },
    { name: 'stool', solids: placed(stool(), [-3.3, loft, -3.1]) },
    ...lamps.map((at, i) => ({ name: `hall lamp ${i + 1}`, solids: lamp(at, HALL.height) })),
  ];
}

function store(): Part[] {
  const drums: [Material, Point][] = [[BLUE, [8.75, 0, -3.5]], [RED, [8.08, 0, -3.55]], [BLUE, [8.75, 0, -2.82]]];
  return [
    { name: 'store shelves', solids: placed(shelves(), [STORE.west, 0, -2.9], 90) },
    { name: 'drums', solids: drums.flatMap(([paint, at]) => placed(can(paint, WHITE, 0.29, 0.88), at)) },
    { name: 'store crates', solids: [...placed(crate(0.7), [8.7, 0, 0.5]), ...placed(crate(0.5), [8.7, 0.7, 0.5], 20)] },
    { name: 'store lamp', solids: lamp([7.1, 2.35, -2], STORE.height) },
  ];
}

export function furniture(): Part[] {
  return [...hall(), ...store()];
}
