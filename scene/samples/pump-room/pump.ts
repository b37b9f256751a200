// The pump that comes apart, and what it stands on. Its parts are made about its shaft, with the
// face that takes the cover at z = 0. Parts that come out have real holes and a clearance, as they must.

import { Path, Shape } from 'three';
import type { Condition, Item, Rotation, Socket } from '../manifest.js';
import { BRASS, IRON, RED, STEEL, YELLOW } from '../materials.js';
import { aimed, around, beam, box, cylinder, hoop, placed, plate, radial, rod, tipped, turned } from '../shapes.js';
import type { Part, Point, Solid, Span } from '../shapes.js';
import { ISOLATED } from './controls.js';
import { CONCRETE, INK, MOTOR_BLUE, PUMP_BLUE, RUBBER, SLATE } from './finishes.js';
import { CASING, offset, PUMP, RISER, STANDBY_PUMP } from './layout.js';
import { label, sign, sticker } from './signs.js';

/** Turns +Y, along which a bolt and a tool's mate lie, to +Z. */
export const FACING_SOUTH: Rotation = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
/** From the middle of a motor's shaft to the top of its lifting eye. */
export const MOTOR_EYE: Point = [0, 0.27, 0];

const FACE_RADIUS = 0.195;
const BORE = 0.105;
const COVER_TOP = 0.016;
const BOLT = { circle: 0.168, shank: 0.007, hole: 0.01, head: 0.014, length: 0.029, turns: 1.5, pitch: 0.008 };
/** Of the middle of each bolt's head, clockwise from the top left. */
const BOLTS = [[-1, 1], [1, 1], [1, -1], [-1, -1]].map(([x, y]): Point => [x * BOLT.circle * Math.SQRT1_2, y * BOLT.circle * Math.SQRT1_2, COVER_TOP + 0.001 + BOLT.head / 2]);
const MOTOR_MIDDLE = -0.87;

/** A ring with the four bolt holes, from z = `from` forward. */
function boltedRing(bore: number, [from, to]: Span): Solid[] {
  const outline = new Shape().absarc(0, 0, FACE_RADIUS, 0, 2 * Math.PI);
  const circle = (x: number, y: number, radius: number, sides: number) => new Path(new Path().absarc(x, y, radius, 0, 2 * Math.PI, true).getPoints(sides / 2));
  outline.holes.push(circle(0, 0, bore, 28), ...BOLTS.map(([x, y]) => circle(x, y, BOLT.hole, 10)));
  return placed(tipped([plate(PUMP_BLUE, outline, to - from, 14)]), [0, 0, from]);
}

/** With its top at the origin. */
function liftingEye(): Solid[] {
  return [...placed([hoop(STEEL, 0.03, 0.008, 12)], [0, -0.03, 0]), cylinder(STEEL, 0.02, [-0.1, -0.062], 10)];
}

function casing(): Solid[] {
  const { foot, nozzleX, nozzleZ, eye } = CASING;
  const body = [
    turned(PUMP_BLUE, 28, [[0.06, -0.2], [0.13, -0.185], [0.18, -0.16], [0.205, -0.12], [0.205, -0.085], [0.18, -0.05], [0.14, -0.036], [0.135, -0.022]]),
    turned(IRON, 28, [[BORE, -0.022], [BORE, -0.07]], [[BORE, -0.07], [0, -0.07]]),
    turned(PUMP_BLUE, 16, [[0, -0.4], [0.075, -0.4]], [[0.075, -0.4], [0.075, -0.375]], [[0.075, -0.375], [0.058, -0.37]], [[0.058, -0.37], [0.066, -0.24], [0.09, -0.19]]),
    cylinder(STEEL, 0.02, [-0.425, -0.4], 10),
    cylinder(STEEL, 0.01, [-0.07, -0.02], 10),
  ];
  const nozzle = [turned(PUMP_BLUE, 16, [[0.075, 0.17], [RISER.radius, 0.23], [RISER.radius, nozzleX - 0.02]]), cylinder(PUMP_BLUE, 0.1, [nozzleX - 0.02, nozzleX], 16, 0.045), cylinder(IRON, 0.045, [0.24, 0.25])];
  const sides = [-1, 1].flatMap((side) => [
    ...aimed(nozzle, [0, 0, nozzleZ], [side, 0, 0]),
    box(PUMP_BLUE, around(side * 0.11, 0.03), [foot + 0.02, -0.15], [-0.15, -0.05]),
    // A handle for each of two people.
    rod(YELLOW, [side * 0.2, 0.2, -0.06], [side * 0.2, 0.2, -0.36], 0.014),
    rod(YELLOW, [side * 0.2, 0.2, -0.08], [side * 0.13, 0.13, -0.08], 0.011),
    rod(YELLOW, [side * 0.2, 0.2, -0.34], [side * 0.035, 0.035, -0.34], 0.011),
  ]);
  return [
    ...tipped(body),
    ...boltedRing(BORE, [-0.022, 0]),
    ...sides,
    ...placed(liftingEye(), eye),
    box(PUMP_BLUE, around(0, 0.4), [foot, foot + 0.02], [-0.17, -0.02]),
    box(PUMP_BLUE, around(0, 0.04), [foot + 0.02, -0.05], [-0.36, -0.32]),
    box(PUMP_BLUE, around(0, 0.2), [foot, foot + 0.02], [-0.39, -0.29]),
  ];
}

/** Dished, to clear the seal. Its handle is flat, so that a wrench can swing over it. */
function cover(): Solid[] {
  const dish = turned(PUMP_BLUE, 28, [[0.143, COVER_TOP], [0.135, 0.028], [0.115, 0.032]], [[0.115, 0.032], [0, 0.032]], [[0, 0.024], [0.132, 0.022]], [[0.132, 0.022], [0.132, COVER_TOP]]);
  return [
    ...boltedRing(0.132, [0.001, COVER_TOP]),
    ...tipped([dish]),
    ...placed([hoop(STEEL, 0.065, 0.007, 10, Math.PI)], [0, FACE_RADIUS - 0.015, 0.0085]),
  ];
}

function nameplate(name: string): Solid {
  return sticker(label(name, 0.15, 0.06), 0.032);
}

/** Along Y, about the middle of its head. */
function bolt(): Solid[] {
  const under = -BOLT.head / 2;
  const head = cylinder(STEEL, 0.0139, [under + 0.002, -under], 6);
  head.geometry.copy(head.geometry.toNonIndexed()).computeVertexNormals();
  return [head, cylinder(STEEL, 0.016, [under, under + 0.002], 10), cylinder(STEEL, BOLT.shank, [under - BOLT.length, under], 8)];
}

/** About the middle of its back. Its hub stands proud of the casing, to be taken by. */
function impeller(): Solid[] {
  const sweep = (i: number): Point => [(0.022 + 0.0235 * i) * Math.cos(0.4 * i), 0.02, (0.022 + 0.0235 * i) * Math.sin(0.4 * i)];
  const vane = [0, 1, 2].map((i) => beam(BRASS, sweep(i), sweep(i + 1), 0.005, 0.03));
  return tipped([cylinder(BRASS, 0.096, [0, 0.006], 24, 0.014), cylinder(BRASS, 0.023, [0.006, 0.055], 12, 0.014), cylinder(BRASS, 0.023, [0.055, 0.078], 12), ...radial(vane, 6)]);
}

/** About its middle, with its shaft toward +Z. */
export function motor(): Solid[] {
  const { foot } = CASING;
  const body = [
    turned(MOTOR_BLUE, 20, [[0.15, -0.2], [0.15, 0.2]], [[0.15, 0.2], [0.18, 0.2]], [[0.18, 0.2], [0.18, 0.23]], [[0.18, 0.23], [0.13, 0.265], [0.05, 0.28]], [[0.05, 0.28], [0, 0.28]]),
    turned(MOTOR_BLUE, 20, [[0.14, -0.36], [0.175, -0.345], [0.188, -0.31], [0.188, -0.19]], [[0.188, -0.19], [0.15, -0.19]]),
    turned(IRON, 20, [[0, -0.36], [0.14, -0.36]]),
    cylinder(STEEL, 0.022, [0.28, 0.37], 10),
    ...radial([{ ...box(MOTOR_BLUE, [0.148, 0.184], [-0.18, 0.19], around(0, 0.007)), slender: true }], 24),
  ];
  return [
    ...tipped(body),
    ...placed(liftingEye(), MOTOR_EYE),
    box(MOTOR_BLUE, [0.15, 0.25], around(0.03, 0.14), around(0.06, 0.16)),
    box(MOTOR_BLUE, [0.25, 0.262], around(0.03, 0.155), around(0.06, 0.175)),
    ...[-1, 1].flatMap((side) => [
      box(MOTOR_BLUE, around(side * 0.11, 0.03), [foot + 0.02, -0.1], around(0, 0.3)),
      box(MOTOR_BLUE, around(side * 0.14, 0.1), [foot, foot + 0.02], around(0, 0.36)),
    ]),
  ];
}

/** The plinth, the bedplate and the motor. They end at the pump's face, out of the way of a wrench. */
function bed(name: string): Solid[] {
  const [floor, top] = [-PUMP[1], CASING.foot - 0.001];
  return [
    box(CONCRETE, around(0, 0.76), [floor, top - 0.1], [-1.32, 0]),
    box(SLATE, around(0, 0.6), [top - 0.1, top], [-1.24, -0.01]),
    ...placed(motor(), [0, 0, MOTOR_MIDDLE]),
    ...tipped([cylinder(IRON, 0.06, [-0.52, -0.44])]),
    rod(IRON, [0.21, -0.04, MOTOR_MIDDLE + 0.06], [0.4, -0.3, MOTOR_MIDDLE + 0.06], 0.014),
    rod(IRON, [0.4, -0.29, MOTOR_MIDDLE + 0.06], [0.4, floor, MOTOR_MIDDLE + 0.06], 0.014),
    ...placed(sign(label(name, 0.56, 0.09, INK.white, INK.blue)), [0, -0.55, 0]),
  ];
}

/** Upright about its pivot, with its toe over the pump's foot and its handle toward +X. */
function clamp(): Solid[] {
  return [cylinder(STEEL, 0.018, [0, 0.06], 10), box(STEEL, [-0.075, 0], [0.024, 0.044], around(0, 0.03)), rod(STEEL, [0, 0.045, 0], [0.1, 0.05, 0.04], 0.009), rod(RED, [0.1, 0.05, 0.04], [0.22, 0.055, 0.09], 0.015)];
}
const CLAMP: Point = [0.245, CASING.foot, -0.05];

export function pumpSets(): Part {
  const standby = [...casing(), ...cover(), nameplate('P-102'), ...BOLTS.flatMap((at) => placed(tipped(bolt()), at)), ...placed(clamp(), CLAMP)];
  return { name: 'pump sets', solids: [...placed(bed('P-101 DUTY'), PUMP), ...placed([...bed('P-102 STANDBY'), ...standby], STANDBY_PUMP)] };
}

/** Over each coupling. */
export function couplingGuards(): Part {
  const z: Span = [-0.6, -0.44];
  const arch = new Shape().moveTo(0.11, CASING.foot).absarc(0, 0, 0.11, 0, Math.PI).lineTo(-0.11, CASING.foot).lineTo(-0.105, CASING.foot).absarc(0, 0, 0.105, Math.PI, 0, true).lineTo(0.105, CASING.foot);
  const guard = placed(tipped([plate(YELLOW, arch, z[1] - z[0])]), [0, 0, z[0]]);
  return { name: 'coupling guards', solids: [PUMP, STANDBY_PUMP].flatMap((at) => placed(guard, at)) };
}

export const PUMP_SEAT: Socket = { name: 'bedplate', position: offset(PUMP, CASING.eye), rotation: [0, 0, 0, 1], radius: 0.1, accepts: ['pump'] };

/** With its parts it weighs 70 kg, which takes three hands. */
export function pumpItems(): Item[] {
  const removed = (socket: string): Condition => ({ socket, not: true });
  const solids = bolt();
  const bolts = BOLTS.map((at, i): Item => ({
    name: `bolt ${i + 1}`,
    solids,
    position: offset(PUMP, at),
    rotation: FACING_SOUTH,
    mass: 0.1,
    parent: 'pump',
    joint: { type: 'screw', axis: [0, 1, 0], min: 0, max: 360 * BOLT.turns, pitch: BOLT.pitch, comes_out: true, tool: ['wrench', 'ratchet'], labels: { min: 'tight', max: 'loose' } },
    requires: ISOLATED,
  }));
  return [
    { name: 'pump', solids: casing(), position: PUMP, mass: 62, friction: 0.3, bounce: 0, mate: { position: CASING.eye }, requires: [{ object: 'clamp', at: 'released' }] },
    { name: 'cover', solids: [...cover(), nameplate('P-101')], position: PUMP, mass: 5, parent: 'pump', requires: bolts.map(({ name }) => removed(name)) },
    { name: 'seal', solids: [hoop(RUBBER, 0.118, 0.008, 28)], position: offset(PUMP, [0, 0, 0.0095]), mass: 0.1, friction: 1, parent: 'pump', requires: [removed('cover')] },
    { name: 'impeller', solids: impeller(), position: offset(PUMP, [0, 0, -0.064]), mass: 2.5, parent: 'pump', requires: [removed('cover'), removed('seal')] },
    ...bolts,
    {
      name: 'clamp',
      solids: clamp(),
      position: offset(PUMP, CLAMP),
      push: false,
      joint: { type: 'hinge', axis: [0, -1, 0], min: 0, max: 75, labels: { min: 'clamped', max: 'released' } },
      requires: [...ISOLATED, { socket: PUMP_SEAT.name }],
    },
  ];
}
