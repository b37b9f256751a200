// What moves on a joint: the door, the valve and the drawer, each with what it is mounted on.

import { TorusGeometry } from 'three';
import { BENCH, DOORWAY, DRAWER, HALL, STORE, VALVE } from './layout.js';
import { BEECH, BLUE, BRASS, GREEN, IRON, OAK, RED, STEEL, WHITE, YELLOW } from '../materials.js';
import type { Item } from '../manifest.js';
import { around, box, inset, placed, rod, tipped, turned } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';

const LABELS = { min: 'closed', max: 'open' };

const LEAF = { width: DOORWAY.south - DOORWAY.north - 0.01, thickness: 0.044 };
const PIPE = { radius: 0.045, fromWall: 0.1 };

/** A bar between two points, on posts that run back to the plane z = `face`. */
function pull(from: Point, to: Point, face: number, radius: number): Solid[] {
  const post = (t: number) => {
    const [x, y, z] = from.map((value, axis) => value + (to[axis] - value) * t);
    return rod(BRASS, [x, y, face], [x, y, z], 0.8 * radius);
  };
  return [rod(BRASS, from, to, radius), post(0.1), post(0.9)];
}

/** Upright in the plane z = 0, with its hinges at +X. */
function doorLeaf(): Solid[] {
  const x = around(0, LEAF.width);
  const z = around(0, LEAF.thickness);
  const [foot, top] = [0.01, DOORWAY.height - 0.005];
  const within = inset(x, 0.19);
  const rails: Span[] = [[foot, 0.26], [0.9, 1.08], [top - 0.17, top]];
  // Far enough from the edge for a hand to pass the jamb.
  const grip = x[0] + 0.13;
  const furniture = [-1, 1].flatMap((side) => {
    const face = side * z[1];
    return [
      box(IRON, around(grip, 0.07), [0.88, 1.28], [face, face + side * 0.003]),
      ...pull([grip, 0.92, face + side * 0.07], [grip, 1.24, face + side * 0.07], face, 0.012),
      box(STEEL, inset(x, 0.04), [0.04, 0.2], [face, face + side * 0.002]),
    ];
  });
  return [
    box(OAK, [x[0], within[0]], [foot, top], z),
    box(OAK, [within[1], x[1]], [foot, top], z),
    ...rails.map((y) => box(OAK, within, y, z)),
    box(BEECH, within, [rails[0][1], rails[2][0]], around(0, 0.016)),
    ...[0.3, 1.05, 1.8].map((y) => rod(BRASS, [x[1], y - 0.06, z[0]], [x[1], y + 0.06, z[0]], 0.01)),
    ...furniture,
  ];
}

/** Hangs flush with the store's side of the wall, and opens into the store. */
function door(): Item {
  return {
    name: 'door',
    solids: doorLeaf(),
    position: [STORE.west + 0.03 - LEAF.thickness / 2, 0, (DOORWAY.north + DOORWAY.south) / 2],
    yaw: -90,
    joint: { type: 'hinge', anchor: [LEAF.width / 2, 0, -LEAF.thickness / 2], axis: [0, -1, 0], min: 0, max: 100, labels: LABELS },
  };
}

/** Closed at `min`. Like any valve it opens counter-clockwise, and one spoke is marked to count turns by. */
function valve(): Item {
  const { radius } = VALVE;
  const spokes = [0, 72, 144, 216, 288].flatMap((yaw) =>
    placed([rod(yaw ? RED : YELLOW, [0, -0.02, 0], [0, 0, -radius], 0.009)], [0, 0, 0], yaw),
  );
  const hub = [
    turned(RED, 12, [[0, -0.04], [0.03, -0.04]], [[0.03, -0.04], [0.03, -0.005]], [[0.03, -0.005], [0, -0.005]]),
    turned(BRASS, 6, [[0.016, -0.005], [0.016, 0.008]], [[0.016, 0.008], [0, 0.008]]),
    rod(STEEL, [0, -0.14, 0], [0, -0.04, 0], 0.011),
  ];
  return {
    name: 'valve',
    solids: [...tipped([...spokes, ...hub]), { material: RED, geometry: new TorusGeometry(radius, 0.014, 8, 32) }],
    position: [HALL.east - VALVE.fromWall, VALVE.height, VALVE.z],
    yaw: -90,
    joint: { type: 'hinge', anchor: [0, 0, 0], axis: [0, 0, 1], min: 0, max: 360 * VALVE.turns, labels: LABELS },
  };
}

/** A main from floor to ceiling, with the valve's body in it. The wall is at z = 0. */
function pipework(): Solid[] {
  const { radius } = PIPE;
  const flange = (y: number) =>
    placed([turned(IRON, 16, [[0, -0.015], [0.08, -0.015]], [[0.08, -0.015], [0.08, 0.015]], [[0.08, 0.015], [0, 0.015]])], [0, y, 0]);
  const body = turned(IRON, 16, [[radius, -0.14], [0.055, -0.08], [0.075, -0.035], [0.075, 0.035], [0.055, 0.08], [radius, 0.14]]);
  const bonnet = turned(IRON, 12, [[0.05, 0.04], [0.05, 0.09]], [[0.05, 0.09], [0.025, 0.11], [0.025, 0.13]], [[0.025, 0.13], [0, 0.13]]);
  const gauge = [
    turned(BRASS, 16, [[0.02, 0.03], [0.06, 0.06]], [[0.06, 0.06], [0.06, 0.09]], [[0.06, 0.09], [0.052, 0.09]]),
    turned(WHITE, 16, [[0.052, 0.09], [0, 0.09]]),
    rod(RED, [0.006, 0.091, 0.006], [-0.03, 0.091, -0.03], 0.002),
  ];
  const solids = [
    turned(BLUE, 16, [[radius, 0], [radius, HALL.height]]),
    ...[0.015, VALVE.height - 0.15, VALVE.height + 0.15, 3].flatMap(flange),
    ...[0.5, 2.2, 3.8].map((y) => box(IRON, around(0, 0.11), around(y, 0.03), [-PIPE.fromWall, 0.05])),
    ...placed([body, ...tipped([bonnet])], [0, VALVE.height, 0]),
    ...placed(tipped(gauge), [0, VALVE.height + 0.5, 0]),
  ];
  return placed(solids, [0, 0, PIPE.fromWall]);
}

/** Its origin is on its floor, in the middle of the back of its front. */
function drawer(): Item {
  const { width, height, length, travel } = DRAWER;
  const board = 0.012;
  const x = around(0, width);
  const y: Span = [0, height - 0.03];
  const front = 0.02;
  const solids = [
    box(GREEN, x, [-board, 0], [-length, 0]),
    box(BEECH, [x[0], x[0] + board], y, [-length, 0]),
    box(BEECH, [x[1] - board, x[1]], y, [-length, 0]),
    box(BEECH, inset(x, board), y, [-length, board - length]),
    box(OAK, inset(x, -0.015), [-0.025, height], [0, front]),
    ...pull([-0.1, 0.045, front + 0.06], [0.1, 0.045, front + 0.06], front, 0.009),
  ];
  const joint = { type: 'slider', anchor: [0, 0, 0], axis: [0, 0, 1], min: 0, max: travel, labels: LABELS } as const;
  return { name: 'drawer', solids, position: [DRAWER.x, DRAWER.floor, DRAWER.front], joint };
}

/** What the drawer runs in, under the bench's top. */
function drawerCase(): Solid[] {
  const opening = around(DRAWER.x, DRAWER.width + 0.01);
  const outside = inset(opening, -0.02);
  const y: Span = [DRAWER.floor - 0.035, BENCH.height - BENCH.top];
  const z: Span = [DRAWER.front - DRAWER.length - 0.01, DRAWER.front - 0.002];
  return [
    box(GREEN, [outside[0], opening[0]], y, z),
    box(GREEN, [opening[1], outside[1]], y, z),
    box(GREEN, opening, [y[0], y[0] + 0.018], z),
  ];
}

export function fittings(): Item[] {
  return [door(), valve(), drawer()];
}

export function mounts(): Part[] {
  return [
    { name: 'pipe', solids: placed(pipework(), [HALL.east, 0, VALVE.z], -90) },
    { name: 'drawer case', solids: drawerCase() },
  ];
}
