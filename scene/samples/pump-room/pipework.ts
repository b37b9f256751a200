// The pipes, with their flanges, valves, gauges and supports, and the tank that feeds them.

import { QuadraticBezierCurve3, TubeGeometry, Vector3 } from 'three';
import { BRASS, RED, STEEL, YELLOW } from '../materials.js';
import { aimed, around, box, cylinder, hoop, placed, radial, rod, tipped, turned } from '../shapes.js';
import type { Part, Point, Solid } from '../shapes.js';
import { GREY, INK, PIPE_GREEN, PUMP_BLUE, SLATE } from './finishes.js';
import { COLUMNS } from './gallery.js';
import { CASING, GALLERY, HALL, offset, PUMP, RISER, STANDBY_PUMP } from './layout.js';
import { gauge, label, notice, sign } from './signs.js';

export const WHEEL_RADIUS = 0.15;
const FLANGE = { thickness: 0.02, beyondPipe: 0.045 };
/** Between a pump's flange and its pipe's, so that it lifts out. */
const FLANGE_GAP = 0.006;
const TANK = { x: -4.72, z: -1.25, radius: 0.55 };

/** `side` is that of the pump on which its branch comes down. */
const SUCTION = { side: -1, y: 2.56, z: -1.6, radius: 0.1, name: 'SUCTION', bar: 1.5 };
const DISCHARGE = { side: 1, y: 2.25, z: -1.15, radius: 0.08, name: 'DISCHARGE', bar: 6.2 };
type Main = typeof SUCTION;

/** Straight between the points, with a bend at each corner. */
function pipe(radius: number, ...corners: Point[]): Solid[] {
  const points = corners.map((corner) => new Vector3(...corner));
  const solids: Solid[] = [];
  let from = points[0];
  for (let i = 1; i < points.length; i++) {
    const short = (toward: Vector3) => toward.clone().sub(points[i]).setLength(3 * radius).add(points[i]);
    const last = i === points.length - 1;
    const to = last ? points[i] : short(points[i - 1]);
    const straight = turned(PIPE_GREEN, 16, [[radius, 0], [radius, from.distanceTo(to)]]);
    solids.push(...aimed([straight], from.toArray(), to.clone().sub(from).toArray()));
    if (last) break;
    from = short(points[i + 1]);
    solids.push({ material: PIPE_GREEN, geometry: new TubeGeometry(new QuadraticBezierCurve3(to, points[i], from), 6, radius, 16) });
  }
  return solids;
}

/** On a pipe along Y, from y = 0 up, with nuts on its upper face. */
function flange(radius: number, material = PIPE_GREEN): Solid[] {
  const { thickness, beyondPipe } = FLANGE;
  const nut = { ...turned(STEEL, 6, [[0.011, thickness], [0.011, thickness + 0.012]], [[0.011, thickness + 0.012], [0, thickness + 0.012]]), slender: true };
  return [cylinder(material, radius + beyondPipe, [0, thickness]), ...radial(placed([nut], [radius + 0.026, 0, 0]), 6)];
}

/** Two flanges bolted together. */
function coupling(radius: number, at: Point, along: Point, upper = PIPE_GREEN, lower = PIPE_GREEN): Solid[] {
  return aimed([...placed(flange(radius, upper), [0, 0.001, 0]), ...aimed(flange(radius, lower), [0, -0.001, 0], [0, -1, 0])], at, along);
}

/** In an upright pipe, with its stem toward +Z. */
function valveBody(): Solid[] {
  const { radius, wheelOut } = RISER;
  const bonnet = [
    turned(PUMP_BLUE, 12, [[0.062, 0.03], [0.058, 0.11]], [[0.05, 0.13], [0.032, 0.18], [0.026, 0.22]], [[0.026, 0.22], [0, 0.22]]),
    ...placed(flange(0.04, PUMP_BLUE), [0, 0.11, 0]),
    cylinder(BRASS, 0.022, [0.22, wheelOut - 0.06], 6),
  ];
  return [
    turned(PUMP_BLUE, 16, [[radius, -0.13], [0.062, -0.09], [0.085, -0.04], [0.085, 0.04], [0.062, 0.09], [radius, 0.13]]),
    ...coupling(radius, [0, 0.15, 0], [0, 1, 0], PIPE_GREEN, PUMP_BLUE),
    ...coupling(radius, [0, -0.15, 0], [0, 1, 0], PUMP_BLUE, PIPE_GREEN),
    ...tipped(bonnet),
  ];
}

/** About its hub, facing +Z. One spoke is marked, to count turns by. */
export function handwheel(): Solid[] {
  const spokes = [0, 72, 144, 216, 288].flatMap((yaw) => placed([rod(yaw ? RED : YELLOW, [0, -0.02, 0], [0, 0, WHEEL_RADIUS], 0.009)], [0, 0, 0], yaw));
  const hub = [cylinder(RED, 0.028, [-0.04, -0.005], 12), cylinder(BRASS, 0.015, [-0.005, 0.008], 6), cylinder(STEEL, 0.011, [-0.058, -0.04], 8)];
  return [...tipped([...spokes, ...hub]), hoop(RED, WHEEL_RADIUS, 0.014, 32)];
}

/** Where the wheel is, on the suction (-1) or discharge (1) side of a pump. */
export function wheelOf([x, , z]: Point, side: number): Point {
  return [x + side * RISER.x, RISER.valveHeight, z + CASING.nozzleZ + RISER.wheelOut];
}

/** From a pump's nozzle, up through a valve and back to its main. */
function branch(pump: Point, main: Main, fittings: readonly Solid[]): Solid[] {
  const { radius } = RISER;
  const nozzle = offset(pump, [main.side * (CASING.nozzleX + FLANGE_GAP), 0, CASING.nozzleZ]);
  const [x, y, z] = [pump[0] + main.side * RISER.x, nozzle[1], nozzle[2]];
  const prop = x - main.side * 0.1;
  return [
    ...pipe(radius, nozzle, [x, y, z], [x, main.y, z], [x, main.y, main.z]),
    ...aimed(flange(radius), nozzle, [main.side, 0, 0]),
    ...coupling(radius, [x, main.y, main.z + 0.26], [0, 0, 1]),
    ...placed(valveBody(), [x, RISER.valveHeight, z]),
    ...placed(fittings, [x, 0, z + radius]),
    rod(SLATE, [prop, 0, z], [prop, y - 0.03, z], 0.022),
    box(SLATE, around(prop, 0.14), [0, 0.012], around(z, 0.14)),
  ];
}

/** A label and a gauge, on a pipe whose face is at z = 0. */
function instruments({ name, bar }: Main): Solid[] {
  return [
    ...placed(sign(label(name, 0.32, 0.08, INK.white, INK.green)), [0, 1.76, 0]),
    rod(BRASS, [0, 1.94, -0.01], [0, 1.94, 0.04], 0.012),
    ...placed(gauge(bar), [0, 1.94, 0.04]),
  ];
}

function tank(): Solid[] {
  const { radius } = TANK;
  const shell = turned(GREY, 28, [[0, 0.25], [0.3, 0.29], [0.49, 0.38], [radius, 0.52], [radius, 0.6], [radius, 1.62], [radius, 1.7], [0.49, 1.84], [0.3, 1.93], [0, 1.97]]);
  const fittings = [
    ...radial([box(SLATE, around(0.45, 0.07), [0, 0.5], around(0, 0.07))], 4, 45),
    ...[0.58, 1.62].map((y) => turned(STEEL, 28, [[radius, y - 0.025], [radius + 0.006, y - 0.02], [radius + 0.006, y + 0.02], [radius, y + 0.025]])),
    ...aimed([cylinder(GREY, 0.16, [0, 0.1]), ...placed(flange(0.16, GREY), [0, 0.1, 0])], [0, 0.9, radius - 0.04], [0, 0, 1]),
    ...placed(sign(notice('T-100', INK.blue, 0.3, ['BREAK TANK'], 0.028)), [0, 1.38, radius]),
  ];
  return placed([shell, ...fittings], [TANK.x, 0, TANK.z], 35);
}

function mains(): Solid[] {
  const end = (main: Main): Point => [PUMP[0] + main.side * RISER.x + 0.25, main.y, main.z];
  const wall = HALL.west + 0.35;
  const brackets = COLUMNS.slice(0, 2).flatMap((x) =>
    [SUCTION, DISCHARGE].flatMap(({ y, z, radius }) => [
      box(SLATE, around(x, 0.06), [y - radius - 0.06, y - radius], [GALLERY.south - 0.02, z + radius + 0.04]),
      ...aimed([cylinder(STEEL, radius + 0.006, around(0, 0.04))], [x, y, z], [1, 0, 0]),
    ]),
  );
  return [
    ...pipe(SUCTION.radius, end(SUCTION), [TANK.x, SUCTION.y, SUCTION.z], [TANK.x, 1.8, SUCTION.z]),
    ...coupling(SUCTION.radius, [TANK.x, 2.1, SUCTION.z], [0, 1, 0]),
    ...pipe(DISCHARGE.radius, end(DISCHARGE), [wall, DISCHARGE.y, DISCHARGE.z], [wall, 4.8, DISCHARGE.z], [HALL.west, 4.8, DISCHARGE.z]),
    ...coupling(DISCHARGE.radius, [wall, 3.4, DISCHARGE.z], [0, 1, 0]),
    ...aimed(flange(DISCHARGE.radius), [HALL.west, 4.8, DISCHARGE.z], [1, 0, 0]),
    ...[SUCTION, DISCHARGE].flatMap((main) => [end(main), [-1.9, main.y, main.z] as const].flatMap((at) => coupling(main.radius, at, [1, 0, 0]))),
    ...brackets,
  ];
}

export function pipework(): Part {
  const branches = [SUCTION, DISCHARGE].flatMap((main) => {
    const fittings = instruments(main);
    return [...branch(PUMP, main, fittings), ...branch(STANDBY_PUMP, main, fittings), ...placed(handwheel(), wheelOf(STANDBY_PUMP, main.side))];
  });
  return { name: 'pipework', solids: [...branches, ...mains(), ...tank()] };
}
