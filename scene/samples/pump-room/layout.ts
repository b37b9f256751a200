// The pump room's measurements, in metres. North is -Z. Tests walk by these numbers.
//
//              x = -5.5          0     store        5.5
//   z = -4.5  +-----------------------+door+---------+
//             |  gallery, 3 m up:   bench            |
//   z = -2    +----------------------ladder--+-gate-++
//             | tank   P-102    P-101        | lift ||
//             |             table   controls +-gate-+|
//             |     hoist                            |
//             |                 spawn        scaffold|
//   z =  5    +---------------shutter----------------+

import type { Point, Span } from '../shapes.js';

export const HALL = { west: -5.5, east: 5.5, north: -4.5, south: 5, height: 7 };
export const GALLERY = { south: -2, height: 3 };
export const DOORWAY = { x: [2.6, 3.6] as Span, height: 2.1 };
export const STORE = { west: 1.6, east: 4.6, north: -7.2, height: 2.7 };

/** On each pump's shaft, in the face that its cover is bolted to. */
export const PUMP: Point = [0, 0.95, 0.3];
export const STANDBY_PUMP: Point = [-3, 0.95, 0.3];
/** From there: to its feet, to its nozzles' middle and their faces, and to the top of its lifting eye. */
export const CASING = { foot: -0.26, nozzleZ: -0.1, nozzleX: 0.3, eye: [0, 0.29, -0.1] as Point };
/** Each pump has a pipe rising on either side, with a valve in it. */
export const RISER = { x: 0.64, radius: 0.055, valveHeight: 1.45, wheelOut: 0.3 };

export const TABLE = { x: [-2.02, -0.95] as Span, z: [0.1, 0.7] as Span, height: 0.88 };
/** The foot of the control panel, below the middle of its face. */
export const CONTROLS: Point = [1.35, 0, 0.3];
export const LADDER = { x: 2.45, width: 0.56 };
export const LIFT = { x: [3.5, 5.2] as Span, z: [-1.97, -0.2] as Span, deck: 0.06 };
export const BENCH = { x: [-0.6, 1.8] as Span, z: [-4.42, -3.67] as Span, height: 0.8 };
/** The hook starts above `x` and `z`. */
export const CRANE = { x: -2.3, z: 1.9, rail: 5.55 };

export const SPAWNS = [
  { position: [1.3, 0, 3.6], yaw: 10 },
  { position: [0.2, 0, 3.6], yaw: 0 },
  { position: [2.4, 0, 3.4], yaw: 25 },
  { position: [-0.9, 0, 3.6], yaw: -10 },
  { position: [3.3, 0, 2.6], yaw: 45 },
  { position: [0.8, 0, 4.4], yaw: 5 },
  { position: [1.9, 0, 4.4], yaw: 15 },
  { position: [-0.4, 0, 4.4], yaw: 0 },
];

export function offset([x, y, z]: Point, [dx, dy, dz]: Point): Point {
  return [x + dx, y + dy, z + dz];
}
