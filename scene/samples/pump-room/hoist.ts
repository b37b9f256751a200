// An overhead crane that is worked by hand. The bridge and the trolley follow a hand on the hook, and
// each also has a ring to pull, for a mouse, which works one joint at a time.

import type { Item, Socket } from '../manifest.js';
import { IRON, RED, STEEL, YELLOW } from '../materials.js';
import { aimed, around, box, cylinder, hoop, placed, rod, tipped } from '../shapes.js';
import type { Part, Point, Solid } from '../shapes.js';
import { HAZARD, INK, MOTOR_BLUE, SLATE } from './finishes.js';
import { CRANE, HALL, offset } from './layout.js';
import { motor, MOTOR_EYE } from './pump.js';
import { label, sticker } from './signs.js';
import { girder } from './steelwork.js';

const RUNWAY = HALL.east - 0.32;
const GIRDER = { low: CRANE.rail + 0.06, high: CRANE.rail + 0.48 };
const HANDLE_HEIGHT = 1.35;
/** Where a load's eye lies in the hook, at the start; and how far the hook goes down and up from there. */
const HOOK = { seat: [CRANE.x, 1.2, CRANE.z] as Point, down: 0.65, up: 1.2 };
/** A mesh cannot stretch, so the hook's rope runs up inside the trolley's, which ends here. */
const ROPES_MEET = 3.1;

export function runways(): Part {
  const solids = [-1, 1].flatMap((side) => [
    ...girder(SLATE, around(side * RUNWAY, 0.18), [CRANE.rail - 0.3, CRANE.rail], [-2.2, HALL.south]),
    ...[-2.1, 1.3, 4.7].map((z) => box(SLATE, around(side * (RUNWAY + 0.06), 0.3), [CRANE.rail - 0.5, CRANE.rail - 0.3], around(z, 0.16))),
  ]);
  return { name: 'runways', solids };
}

/** A rod from `top` down to a ring at the height of a hand. */
function handle(x: number, top: number, z: number): Solid[] {
  return [rod(IRON, [x, top, z], [x, HANDLE_HEIGHT + 0.3, z], 0.007), rod(YELLOW, [x, HANDLE_HEIGHT + 0.3, z], [x, HANDLE_HEIGHT + 0.07, z], 0.015), ...placed([hoop(YELLOW, 0.07, 0.012, 14)], [x, HANDLE_HEIGHT, z])];
}

function bridge(): Solid[] {
  const { low, high } = GIRDER;
  const rating = sticker(label('SWL 500 KG', 1.5, 0.3, INK.black, 0xe5ad35), 0.009);
  return [
    ...girder(YELLOW, around(0, 2 * RUNWAY), [low, high], around(0, 0.2)),
    ...[-RUNWAY, RUNWAY].map((x) => box(HAZARD, around(x, 0.16), [CRANE.rail + 0.01, CRANE.rail + 0.24], around(0, 1.3))),
    ...[0, 180].flatMap((yaw) => placed([rating], [0, (low + high) / 2, 0], yaw)),
    ...handle(-4.3, low, 0),
  ];
}

function trolley(): Solid[] {
  const { low } = GIRDER;
  const drum = [cylinder(MOTOR_BLUE, 0.14, around(0, 0.44)), cylinder(IRON, 0.1, [0.22, 0.4]), cylinder(IRON, 0.15, [-0.28, -0.22])];
  return [
    ...[-1, 1].map((side) => box(RED, around(0, 0.42), [low - 0.14, low + 0.14], around(side * 0.125, 0.02))),
    box(RED, around(0, 0.3), [low - 0.14, low - 0.03], around(0, 0.23)),
    ...aimed(drum, [0, low - 0.27, 0], [1, 0, 0]),
    rod(IRON, [0, low - 0.4, 0], [0, ROPES_MEET, 0], 0.008),
    rod(RED, [0.15, low - 0.1, 0.1], [0.35, low - 0.1, 0.5], 0.015),
    ...handle(0.35, low - 0.1, 0.5),
  ];
}

/**
 * About the place where an eye lies in it, with its point toward +Z. The eye lies 6 mm deep in the
 * bend, since a load that is modelled into its hook goes on without being threaded over the point.
 */
function hook(): Solid[] {
  const bend = hoop(RED, 0.042, 0.011, 12, 1.45 * Math.PI);
  bend.geometry.rotateZ(Math.PI / 2).rotateY(-Math.PI / 2).translate(0, 0.029, 0);
  return [
    bend,
    rod(RED, [0, 0.064, 0], [0, 0.12, 0], 0.012),
    ...placed(tipped([cylinder(YELLOW, 0.075, around(0, 0.06)), cylinder(STEEL, 0.018, around(0, 0.075), 6)]), [0, 0.18, 0]),
    rod(IRON, [0, 0.25, 0], [0, ROPES_MEET + HOOK.down + 0.05 - HOOK.seat[1], 0], 0.0075),
  ];
}

export const HOOK_SOCKET: Socket = { name: 'hook', parent: 'hook', position: HOOK.seat, rotation: [0, 0, 0, 1], radius: 0.15, accepts: ['spare motor', 'pump'] };

export function hoistItems(): Item[] {
  const slider = (axis: Point, min: number, max: number, labels: [string, string]) =>
    ({ push: false, joint: { type: 'slider', axis, min, max, collide: true, labels: { min: labels[0], max: labels[1] } } }) as const;
  return [
    { name: 'bridge', solids: bridge(), position: [0, 0, CRANE.z], ...slider([0, 0, 1], -1.8, 1.8, ['north', 'south']) },
    { name: 'trolley', solids: trolley(), position: [CRANE.x, 0, CRANE.z], parent: 'bridge', ...slider([1, 0, 0], -1.3, 6, ['west', 'east']) },
    { name: 'hook', solids: hook(), position: HOOK.seat, parent: 'trolley', ...slider([0, 1, 0], -HOOK.down, HOOK.up, ['lowered', 'raised']) },
    { name: 'spare motor', solids: motor(), position: offset(HOOK.seat, [0, -MOTOR_EYE[1], 0]), mass: 90, bounce: 0, parent: 'hook', mate: { position: MOTOR_EYE } },
  ];
}
