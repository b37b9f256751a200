// The shell: floors, walls, windows and roof. It is closed, so nobody can walk out of the world.

import { BOARDS, BRICK, DAYLIGHT, GREEN, IRON, OAK, PLASTER, TILES, YELLOW } from '../materials.js';
import type { Material } from '../materials.js';
import { around, beam, box, spread } from '../shapes.js';
import type { Part, Solid, Span } from '../shapes.js';
import { DOWN, raised, UP, WALL, wall, windowsAt } from '../walls.js';
import type { Opening } from '../walls.js';
import { DOORWAY, HALL, KERB, STORE } from './layout.js';

const DOORWAY_MIDDLE = (DOORWAY.north + DOORWAY.south) / 2;

function glazing({ x, y }: Opening): Solid[] {
  const bars = (span: Span, pitch: number) => spread(span, Math.round((span[1] - span[0]) / pitch) + 1);
  const thickness = (at: number, span: Span) => (at < span[0] + 0.01 || at > span[1] - 0.01 ? 0.1 : 0.025);
  return [
    box(DAYLIGHT, x, y, [-0.16, -0.14]),
    ...bars(x, 0.45).map((at) => box(IRON, around(at, thickness(at, x)), y, [-0.14, -0.1])),
    ...bars(y, 0.55).map((at) => box(IRON, x, around(at, thickness(at, y)), [-0.14, -0.11])),
    box(OAK, [x[0] - 0.06, x[1] + 0.06], [y[0] - 0.04, y[0] + 0.02], [-0.14, 0.06]),
    box(OAK, [x[0] - 0.12, x[1] + 0.12], [y[1] - 0.01, y[1] + 0.16], [-0.14, 0.02]),
  ];
}

function skirting(x: Span): Solid {
  return box(GREEN, x, [0, 0.14], [0, 0.02]);
}

function outerWall(material: Material, x: Span, height: number, windows: Opening[] = []): Solid[] {
  // The ends run on into the walls on either side, which seals the corners, and stop inside them.
  const buried: Span = [x[0] - WALL / 2, x[1] + WALL / 2];
  return [...wall(material, buried, height, windows), ...windows.flatMap(glazing), skirting(x)];
}

/** One leaf of the wall between the rooms. Each room has its own, to carry its own shade. */
function partition(x: Span, height: number, doorway: number): Solid[] {
  const [left, right] = around(doorway, DOORWAY.south - DOORWAY.north);
  const top = DOORWAY.height;
  const casing = 0.1;
  const depth: Span = [-WALL / 2, 0.03];
  const opening: Opening = { x: [left - casing, right + casing], y: [0, top + casing] };
  return [
    ...wall(PLASTER, x, height, [opening], WALL / 2),
    skirting([x[0], left - casing]),
    skirting([right + casing, x[1]]),
    box(GREEN, [left - casing, left], [0, top], depth),
    box(GREEN, [right, right + casing], [0, top], depth),
    box(GREEN, opening.x, [top, top + casing], depth),
  ];
}

function roofBeams(): Solid[] {
  const underside = HALL.height - 0.45;
  const girders = [-1.7, 1.7].flatMap((x) => [
    box(OAK, around(x, 0.2), [underside, HALL.height - 0.15], [HALL.north, HALL.south]),
    beam(OAK, [x, underside - 0.7, HALL.north], [x, underside + 0.05, HALL.north + 0.75], 0.12, 0.12),
    beam(OAK, [x, underside - 0.7, HALL.south], [x, underside + 0.05, HALL.south - 0.75], 0.12, 0.12),
  ]);
  const joists = spread([HALL.north + 0.6, HALL.south - 0.6], 8).map((z) =>
    box(OAK, [HALL.west, HALL.east], [HALL.height - 0.15, HALL.height], around(z, 0.1)),
  );
  return [...girders, ...joists];
}

function hall(): Part[] {
  const { west, east, north, south, height } = HALL;
  const x: Span = [west - WALL, east + WALL];
  const z: Span = [north - WALL, south + WALL];
  const tall: Span = [1.2, 3.95];
  const northWindows = [...windowsAt([-3.5], 1.8, [3.35, 4.45]), ...windowsAt([0, 3.3], 2.25, tall)];
  const southWindows = windowsAt([-3.3, 0], 2.25, tall);
  return [
    { name: 'hall floor', solids: [box(BOARDS, x, [-WALL, 0], z)], facing: UP },
    { name: 'hall ceiling', solids: [box(PLASTER, x, [height, height + WALL], z)], facing: DOWN },
    { name: 'roof beams', solids: roofBeams() },
    raised('hall north wall', outerWall(BRICK, [west, east], height, northWindows), [0, 0, north], 0),
    raised('hall south wall', outerWall(BRICK, [-east, -west], height, southWindows), [0, 0, south], 180),
    raised('hall west wall', outerWall(PLASTER, [-south, -north], height), [west, 0, 0], 90),
    raised('hall east wall', partition([north, south], height, DOORWAY_MIDDLE), [east, 0, 0], -90),
  ];
}

function store(): Part[] {
  const { west, east, north, south, height } = STORE;
  const x: Span = [west, east + WALL];
  const z: Span = [north - WALL, south + WALL];
  // These two walls start at the partition's far face, so as not to show through it in the hall.
  const side = (span: Span) => [...wall(PLASTER, span, height), skirting(span)];
  const eastWall = outerWall(BRICK, [north, south], height, windowsAt([-1], 1.8, [1.2, 2.3]));
  const joists = spread([north + 0.5, south - 0.5], 5).map((at) =>
    box(OAK, [west, east], [height - 0.15, height], around(at, 0.1)),
  );
  return [
    { name: 'store floor', solids: [box(TILES, x, [-WALL, 0], z)], facing: UP },
    { name: 'store ceiling', solids: [box(PLASTER, x, [height, height + WALL], z), ...joists], facing: DOWN },
    raised('store north wall', side([west, east]), [0, 0, north], 0),
    raised('store south wall', side([-east, -west]), [0, 0, south], 180),
    raised('store east wall', eastWall, [east, 0, 0], -90),
    raised('store west wall', partition([-south, -north], height, -DOORWAY_MIDDLE), [west, 0, 0], 90),
    { name: 'kerb', solids: [box(YELLOW, [KERB.west, KERB.east], [0, KERB.height], [north, south])] },
  ];
}

export function building(): Part[] {
  return [...hall(), ...store()];
}
