// The workshop's measurements, in metres. North is -Z. Tests and examples walk by these numbers.
//
//         x = -5       -2               5  5.2     7       9.2
//   z = -4  +-----------+---------------+  +-------+--------+
//           | mezzanine |               |  | store k  drum  |
//           +--+--------o   bench       |  |       e  bay   |
//           |  |     pillar            doorway     r        |
//           |  | stairs    spawn        |  |       b        |
//           +--+                 hall   |  +-------+--------+  z = 1
//   z =  4  +---------------------------+

export const WALL = 0.2;
export const HALL = { west: -5, east: 5, north: -4, south: 4, height: 5.2 };
export const STORE = { west: HALL.east + WALL, east: 9.2, north: -4, south: 1, height: 2.9 };
export const DOORWAY = { north: -1.5, south: -0.5, height: 2.1 };
export const KERB = { west: 7, east: 7.25, height: 0.15 };
export const MEZZANINE = { east: -2, south: -1.4, height: 2.52 };
export const STAIRS = { east: -3.9, risers: 14, going: 0.28 };
export const BENCH = { west: -1.2, east: 1.2, north: -1.8, south: -1, height: 0.9 };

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
