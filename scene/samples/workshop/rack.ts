// The tool rack on the hall's east wall: a board that shows each tool's outline behind its socket.

import { Box3, Quaternion } from 'three';
import type { Socket } from '../manifest.js';
import { HALL, RACK } from './layout.js';
import { BRASS, GREEN, IRON, OAK } from '../materials.js';
import { around, box, inset, placed, rod } from '../shapes.js';
import type { Part, Solid } from '../shapes.js';

const BOARD = 0.02;
/** From the wall to a tool, which leaves room for fingers behind it. */
const STAND_OFF = 0.065;
const RADIUS = 0.16;

export const HOOK: Socket = {
  name: 'hook',
  position: [HALL.east - STAND_OFF, RACK.height, RACK.z + 0.18],
  radius: RADIUS,
  accepts: ['hammer'],
};

export const SOCKETS: readonly Socket[] = [
  {
    name: 'rack',
    position: [HALL.east - STAND_OFF, RACK.height, RACK.z - 0.18],
    // Ring upward, and flat to the wall.
    rotation: [Math.SQRT1_2, -Math.SQRT1_2, 0, 0],
    radius: RADIUS,
    accepts: ['wrench'],
  },
  HOOK,
];

/** The tool as it hangs in its socket, pressed into a coat of paint on the board. */
function outline(tool: Part, { position: [, y, z], rotation = [0, 0, 0, 1] }: Socket): Solid[] {
  return tool.solids.map((solid) => {
    const geometry = solid.geometry.clone().applyQuaternion(new Quaternion(...rotation));
    const { min, max } = new Box3().setFromArray(geometry.getAttribute('position').array);
    geometry.translate(-max.x, 0, 0).scale(0.001 / (max.x - min.x), 1.04, 1.15);
    return { material: IRON, geometry: geometry.translate(HALL.east - BOARD, y, z) };
  });
}

function peg({ position: [x, y, z] }: Socket, up: number, along: number, beyond: number): Solid {
  return rod(BRASS, [HALL.east - BOARD, y + up, z + along], [x - beyond, y + up, z + along], 0.007);
}

/** `tools` has those that the sockets accept. */
export function rack(tools: readonly Part[]): Part {
  const [x, y] = [around(0, 0.8), around(0, 0.54)];
  const frame = [
    box(GREEN, x, y, [0, BOARD]),
    ...y.map((at) => box(OAK, inset(x, -0.02), around(at, 0.04), [0, 0.03])),
    ...x.map((at) => box(OAK, around(at, 0.04), inset(y, 0.02), [0, 0.03])),
  ];
  const outlines = SOCKETS.flatMap((socket) =>
    tools.filter(({ name }) => socket.accepts.includes(name)).flatMap((tool) => outline(tool, socket)),
  );
  // The wrench's peg stops short of its ring, so that it comes off in any direction.
  const pegs = [peg(SOCKETS[0], 0.105, 0, -0.002), peg(HOOK, 0.106, -0.032, 0.01), peg(HOOK, 0.106, 0.032, 0.01)];
  return { name: 'tool rack', solids: [...placed(frame, [HALL.east, RACK.height, RACK.z], -90), ...outlines, ...pegs] };
}
