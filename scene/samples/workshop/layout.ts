// The workshop's measurements, in metres. North is -Z. Tests and examples walk by these numbers.
//
//         x = -5       -2               5  5.2     7       9.2
//   z = -4  +-----------+---------------+  +-------+--------+
//           | mezzanine |         valve |  | store k  drum  |
//           +--+--------o   bench       |  |       e  bay   |
//           |  |     pillar             door       r        |
//           |  | stairs    spawn   rack |  |       b        |
//           +--+                 hall   |  +-------+--------+  z = 1
//   z =  4  +---------------------------+

import { zone } from '../manifest.js';
import { WALL } from '../walls.js';

export const HALL = { west: -5, east: 5, north: -4, south: 4, height: 5.2 };
export const STORE = { west: HALL.east + WALL, east: 9.2, north: -4, south: 1, height: 2.9 };
export const DOORWAY = { north: -1.5, south: -0.5, height: 2.1 };
export const KERB = { west: 7, east: 7.25, height: 0.15 };
export const MEZZANINE = { east: -2, south: -1.4, height: 2.52 };
export const STAIRS = { east: -3.9, risers: 14, going: 0.28 };
export const BENCH = { west: -1.2, east: 1.2, north: -1.8, south: -1, height: 0.9, top: 0.07 };
export const DRAWER = { x: 0.55, floor: 0.7, front: -1.03, width: 0.42, height: 0.125, length: 0.48, travel: 0.34 };
/** These two are on the hall's east wall. */
export const VALVE = { z: -2.25, height: 1.2, fromWall: 0.34, radius: 0.16, turns: 3 };
export const RACK = { z: 0.25, height: 1.35 };

/** Where users arrive, with yaw in degrees. The first has the mug straight ahead. */
export const SPAWNS = [
  { position: [0, 0, 1], yaw: 0 },
  { position: [1.2, 0, 1], yaw: 0 },
  { position: [-1.2, 0, 1], yaw: 0 },
  { position: [2.4, 0, 0.6], yaw: 45 },
  { position: [-2.4, 0, 0.6], yaw: -45 },
  { position: [0.6, 0, 2.2], yaw: 0 },
  { position: [-0.6, 0, 2.2], yaw: 0 },
  { position: [0.6, 0, -3], yaw: 180 },
];

export const ZONES = [
  zone('bench top', [BENCH.west, BENCH.east], [BENCH.height, BENCH.height + 0.3], [BENCH.north, BENCH.south]),
  zone('valve station', [HALL.east - 1.5, HALL.east], [0, 2.5], [VALVE.z - 0.7, VALVE.z + 0.7]),
  zone('store', [STORE.west, STORE.east], [0, STORE.height], [STORE.north, STORE.south]),
  zone('mezzanine', [HALL.west, MEZZANINE.east], [MEZZANINE.height, HALL.height], [HALL.north, MEZZANINE.south]),
];
