// The shell, with its lamps, floor markings and the store behind it. It is closed, so nobody can walk out of the world.

import { DAYLIGHT, IRON, WHITE, YELLOW } from '../materials.js';
import type { Material } from '../materials.js';
import { aimed, around, box, inset, paint, placed, rod, spread } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';
import { DOWN, raised, UP, WALL, wall, windowsAt } from '../walls.js';
import type { Opening } from '../walls.js';
import { BLOCKS, DADO, DECKING, GREY, HAZARD, RESIN, SLATE, SLATS, TUBE, WALKWAY } from './finishes.js';
import { DOORWAY, GALLERY, HALL, LIFT, PUMP, STANDBY_PUMP, STORE } from './layout.js';
import { girder } from './steelwork.js';

const DADO_HEIGHT = 1.35;
const FRAME = 0.06;
/** Where the portal frames stand, along Z. */
const BAYS = [-2.1, 1.3, 4.7];
const STORE_SOUTH = HALL.north - WALL;

const HIGH_LAMPS = [-3.3, 0, 3.3].flatMap((x) => [-3.3, -0.4, 3].map((z): Point => [x, 6.35, z]));
const LOW_LAMPS: Point[] = [
  ...[-3.6, -0.3, 3.1].map((x): Point => [x, GALLERY.height - 0.3, -3.5]),
  [(STORE.west + STORE.east) / 2, STORE.height - 0.1, -6],
];
export const LAMPS = [...HIGH_LAMPS, ...LOW_LAMPS];

function lamps(): Solid[] {
  const batten = [box(WHITE, around(0, 1.3), [0.02, 0.1], around(0, 0.2)), box(TUBE, around(0, 1.24), [-0.01, 0.02], around(0, 0.15))];
  const wires = [-0.5, 0.5].map((x) => rod(IRON, [x, 0.1, 0], [x, HALL.height - HIGH_LAMPS[0][1], 0], 0.005));
  return [...LAMPS.flatMap((at) => placed(batten, at)), ...HIGH_LAMPS.flatMap((at) => placed(wires, at))].map((solid) => ({ ...solid, slender: true }));
}

function glazing({ x, y }: Opening): Solid[] {
  const bars = (span: Span, pitch: number) => spread(span, Math.round((span[1] - span[0]) / pitch) + 1);
  return [
    box(DAYLIGHT, x, y, [-0.16, -0.14]),
    ...bars(x, 0.6).map((at) => box(SLATE, around(at, 0.05), y, [-0.14, -0.09])),
    ...bars(y, 0.7).map((at) => box(SLATE, x, around(at, 0.05), [-0.14, -0.1])),
    box(SLATE, inset(x, -0.04), [y[0] - 0.04, y[0] + 0.01], [-0.14, 0.04]),
  ];
}

/** Painted blockwork, made as `wall` makes it. Openings that reach the floor are doorways, and the others windows. */
function blockWall(x: Span, height: number, openings: Opening[] = [], thick = WALL): Solid[] {
  const doorways = openings.filter(({ y }) => y[0] === 0);
  // The ends run on into the walls on either side, which seals the corners.
  const buried = inset(x, -WALL / 2);
  const aboveDado = openings.map(({ x, y }): Opening => ({ x, y: [y[0] - DADO_HEIGHT, y[1] - DADO_HEIGHT] }));
  const ends = [buried[0], ...doorways.flatMap((doorway) => doorway.x), buried[1]];
  const stretches = ends.filter((_, i) => i % 2 === 0).map((from, i): Span => [from, ends[2 * i + 1]]);
  return [
    ...placed(wall(BLOCKS, buried, height - DADO_HEIGHT, aboveDado, thick), [0, DADO_HEIGHT, 0]),
    ...stretches.flatMap((span) => [box(DADO, span, [0, DADO_HEIGHT], [-thick, 0]), box(DADO, span, [0, 0.1], [0, 0.015])]),
    ...openings.filter((opening) => !doorways.includes(opening)).flatMap(glazing),
  ];
}

/** A roller shutter that is down, on a wall at z = 0. */
function shutter(): Solid[] {
  const [x, height] = [around(0, 3), 3.2];
  return [
    box(SLATS, x, [0.08, height], [0, 0.04]),
    box(HAZARD, x, [0, 0.08], [0, 0.06]),
    ...x.map((at) => box(SLATE, around(at, 0.12), [0, height], [0, 0.1])),
    box(GREY, inset(x, -0.12), [height, height + 0.4], [0, 0.36]),
  ];
}

function floorMarkings(): Solid[] {
  const patch = (material: Material, x: Span, z: Span) => aimed([paint(material, x, [-z[1], -z[0]])], [0, 0, 0], [0, 0, -1]);
  const outline = (material: Material, x: Span, z: Span, width: number) => [
    ...z.flatMap((at) => patch(material, inset(x, -width / 2), around(at, width))),
    ...x.flatMap((at) => patch(material, around(at, width), inset(z, width / 2))),
  ];
  // The walkway runs across the hall, with a branch past the ladder toward the store.
  const [line, across, branch] = [0.08, [2.75, 3.95] as Span, [2, 3.2] as Span];
  return [
    ...patch(WALKWAY, [HALL.west, HALL.east], across),
    ...patch(WALKWAY, branch, [GALLERY.south + 0.7, across[0]]),
    ...patch(YELLOW, [HALL.west, HALL.east], [across[1], across[1] + line]),
    ...patch(YELLOW, [HALL.west, branch[0]], [across[0] - line, across[0]]),
    ...patch(YELLOW, [branch[1], HALL.east], [across[0] - line, across[0]]),
    ...[branch[0] - line, branch[1]].flatMap((x) => patch(YELLOW, [x, x + line], [GALLERY.south + 0.7, across[0] - line])),
    ...patch(HAZARD, inset(branch, -line), [GALLERY.south + 0.55, GALLERY.south + 0.7]),
    ...patch(HAZARD, LIFT.x, [LIFT.z[1] + 0.05, LIFT.z[1] + 0.35]),
    ...[PUMP, STANDBY_PUMP].flatMap(([x, , z]) => outline(HAZARD, around(x, 1.66), [z - 1.5, z + 0.25], line)),
  ];
}

function frames(): Solid[] {
  const { west, east, north, south, height } = HALL;
  const roof: Span = [height - 0.5, height - 0.14];
  return [
    ...BAYS.flatMap((z) => [
      ...girder(SLATE, [west, west + 0.2], [0, roof[0]], around(z, 0.24)),
      ...girder(SLATE, [east - 0.2, east], [0, roof[0]], around(z, 0.24)),
      ...girder(SLATE, [west, east], roof, around(z, 0.2)),
    ]),
    ...spread([west + 0.9, east - 0.9], 6).map((x) => box(GREY, around(x, 0.07), [roof[1], height], [north, south])),
  ];
}

/** One leaf's share of the steel frame round the doorway, which is at `x` in a wall at z = 0. */
function doorFrame(x: Span): Solid[] {
  const z: Span = [-WALL / 2, 0.02];
  return [
    box(SLATE, [x[0] - FRAME, x[0]], [0, DOORWAY.height], z),
    box(SLATE, [x[1], x[1] + FRAME], [0, DOORWAY.height], z),
    box(SLATE, inset(x, -FRAME), [DOORWAY.height, DOORWAY.height + FRAME], z),
  ];
}

function doorway(x: Span): Opening {
  return { x: inset(x, -FRAME), y: [0, DOORWAY.height + FRAME] };
}

function hall(): Part[] {
  const { west, east, north, south, height } = HALL;
  const [x, z] = [inset([west, east], -WALL), inset([north, south], -WALL)];
  const tall: Span = [2.4, 4.9];
  const northOpenings = [...windowsAt([-3.6, -1], 1.8, [4.5, 5.9]), doorway(DOORWAY.x)];
  const southWall = [...blockWall([-east, -west], height, windowsAt([-3.6, 3.6], 1.8, tall)), ...shutter()];
  return [
    { name: 'floor', solids: [box(RESIN, x, [-WALL, 0], z), ...floorMarkings()], facing: UP },
    { name: 'roof', solids: [box(DECKING, x, [height, height + WALL], z)], facing: DOWN },
    { name: 'frames', solids: [...frames(), ...lamps()] },
    raised('north wall', [...blockWall([west, east], height, northOpenings), ...doorFrame(DOORWAY.x)], [0, 0, north], 0),
    raised('south wall', southWall, [0, 0, south], 180),
    raised('west wall', blockWall([-south, -north], height, windowsAt([-3, 0], 1.8, tall)), [west, 0, 0], 90),
    raised('east wall', blockWall([north, south], height, windowsAt([3], 1.8, tall)), [east, 0, 0], -90),
  ];
}

function store(): Part[] {
  const { west, east, north, height } = STORE;
  const [x, z] = [inset([west, east], -WALL), [north - WALL, STORE_SOUTH] as Span];
  const door: Span = [-DOORWAY.x[1], -DOORWAY.x[0]];
  // A skin on the back of the hall's wall, to carry the store's own shade.
  const skin = 0.01;
  return [
    { name: 'store floor', solids: [box(RESIN, x, [-WALL, 0], z)], facing: UP },
    { name: 'store ceiling', solids: [box(DECKING, x, [height, height + WALL], z)], facing: DOWN },
    raised('store north wall', blockWall([west, east], height), [0, 0, north], 0),
    raised('store south wall', [...blockWall([-east, -west], height, [doorway(door)], skin), ...placed(doorFrame(door), [0, 0, -skin])], [0, 0, STORE_SOUTH - skin], 180),
    raised('store west wall', blockWall([-STORE_SOUTH, -north], height), [west, 0, 0], 90),
    raised('store east wall', blockWall([north, STORE_SOUTH], height), [east, 0, 0], -90),
  ];
}

export function building(): Part[] {
  return [...hall(), ...store()];
}
