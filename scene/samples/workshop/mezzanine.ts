// The mezzanine, with the pillar under its corner, its railing and its open-tread stairs.

import { HALL, MEZZANINE, STAIRS } from './layout.js';
import { BEECH, BOARDS, GREEN, IRON, OAK } from '../materials.js';
import { around, beam, box, placed, rod, spread, turned } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';

const DECK = 0.05;
const GIRDER = 0.2;
const RAIL_HEIGHT = 1.05;
const RISE = MEZZANINE.height / STAIRS.risers;

function deck(): Solid[] {
  const { east, south, height } = MEZZANINE;
  const frame: Span = [height - DECK - GIRDER, height - DECK];
  const joists = spread([HALL.west + 0.04, east - 0.6], 5).map((x) =>
    box(OAK, around(x, 0.08), [frame[0] + 0.05, frame[1]], [HALL.north, south - 0.14]),
  );
  return [
    box(BOARDS, [HALL.west, east], [height - DECK, height], [HALL.north, south]),
    box(GREEN, [HALL.west, east - 0.02], frame, [south - 0.14, south - 0.02]),
    box(GREEN, [east - 0.14, east - 0.02], frame, [HALL.north, south - 0.14]),
    ...joists,
  ];
}

function pillar(): Solid[] {
  const top = MEZZANINE.height - DECK - GIRDER;
  const shaft = turned(
    GREEN,
    16,
    [[0.15, 0], [0.15, 0.08]],
    [[0.15, 0.08], [0.11, 0.12], [0.095, 0.22]],
    [[0.095, 0.22], [0.08, top - 0.2]],
    [[0.08, top - 0.2], [0.095, top - 0.1], [0.14, top - 0.04]],
  );
  const cap = box(GREEN, around(0, 0.3), [top - 0.04, top], around(0, 0.3));
  return placed([shaft, cap], [MEZZANINE.east - 0.15, 0, MEZZANINE.south - 0.15]);
}

/** A straight run of railing that stands on the line between two points, which may slope. */
function railing(from: Point, to: Point, posts: number): Solid[] {
  const above = ([x, y, z]: Point, height: number): Point => [x, y + height, z];
  const feet = spread([0, 1], posts).map((t): Point => {
    const mix = (axis: 0 | 1 | 2) => from[axis] + (to[axis] - from[axis]) * t;
    return [mix(0), mix(1), mix(2)];
  });
  return [
    ...feet.map((foot) => beam(IRON, above(foot, -0.04), above(foot, RAIL_HEIGHT - 0.02), 0.035, 0.035)),
    ...[0.2, 0.4, 0.6, 0.8].map((height) => rod(IRON, above(from, height), above(to, height), 0.009)),
    beam(OAK, above(from, RAIL_HEIGHT - 0.02), above(to, RAIL_HEIGHT - 0.02), 0.06, 0.04),
  ];
}

function stairs(): Solid[] {
  const { south, height } = MEZZANINE;
  const run = (STAIRS.risers - 1) * STAIRS.going;
  const treads = Array.from({ length: STAIRS.risers - 1 }, (_, i) => {
    const top = height - (i + 1) * RISE;
    const back = south + i * STAIRS.going;
    return box(BEECH, [HALL.west + 0.05, STAIRS.east - 0.05], [top - 0.045, top], [back - 0.02, back + STAIRS.going]);
  });
  const strings = [HALL.west + 0.025, STAIRS.east - 0.025].map((x) =>
    beam(GREEN, [x, height - 0.15, south - 0.04], [x, -0.1, south + run + 0.16], 0.05, 0.26),
  );
  return [...treads, ...strings];
}

export function mezzanine(): Part[] {
  const { height } = MEZZANINE;
  const x = MEZZANINE.east - 0.05;
  const z = MEZZANINE.south - 0.05;
  const stairHead: Point = [STAIRS.east - 0.025, height, z];
  const stairFoot: Point = [stairHead[0], RISE, z + (STAIRS.risers - 1) * STAIRS.going];
  return [
    { name: 'mezzanine', solids: deck() },
    { name: 'pillar', solids: pillar() },
    { name: 'stairs', solids: stairs() },
    { name: 'stair railing', solids: railing(stairFoot, stairHead, 5) },
    {
      name: 'railing',
      solids: [...railing(stairHead, [x, height, z], 3), ...railing([x, height, z], [x, height, HALL.north + 0.03], 4)],
    },
  ];
}
