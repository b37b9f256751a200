// The SDK's time in a frame, in a room with the most objects that there may be.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { connect } from '../../clients/js/dist/index.js';
import { boxesObj } from '../data/support/meshes.mjs';
import { act } from '../e2e/support/sdk.mjs';
import { bareHand } from '../e2e/support/sdk-hands.mjs';
import { startServer } from '../e2e/support/server.mjs';
import { printTable, summary, timed } from './table.mjs';

const [OBJECTS, RATE, SECONDS] = [4096, 90, 4];

async function writeScene(folder) {
  await writeFile(join(folder, 'store-floor.obj'), boxesObj([{ min: [-20, -1, -20], max: [20, 0, 20] }]));
  await writeFile(join(folder, 'store-cube.obj'), boxesObj([{ min: [0, 0, 0], max: [0.05, 0.05, 0.05] }]));
  const objects = Array.from({ length: OBJECTS }, (_, i) => ({ name: `cube-${i}`, mesh: 'store-cube.obj', position: [(i % 64) * 0.2 - 6, 0.001, -1 - Math.floor(i / 64) * 0.2] }));
  await writeFile(join(folder, 'store.json'), JSON.stringify({ world: [{ mesh: 'store-floor.obj' }], spawn: [{ position: [0, 0, 0] }], objects }));
  return join(folder, 'store.json');
}

export async function measureView(folder) {
  const server = await startServer({ args: [await writeScene(folder)] });
  const room = await connect(server.roomUrl('store'), { role: 'instructor' });
  const calls = { 'view()': timed(room, 'view'), 'input()': timed(room, 'input') };
  const hands = (t) => ({ left: bareHand('left', [-0.2, 1.2 + 0.1 * Math.sin(9 * t), -0.3]), right: bareHand('right', [0.2, 1.2, -0.3]) });
  const play = async (name, each) => {
    const shown = new Set();
    await act(room, SECONDS, hands, { rate: RATE, watch: ({ objects }, frame) => (shown.add(objects.get(1)), each?.(frame)) });
    return [name, shown.size - 1, ...Object.values(calls).map(summary)];
  };
  const drop = (frame) => frame % (RATE / 2) === 1 && room.command({ action: 'move', object: 1, position: [3, 3, 3], falls: true });
  const rows = [await play('Warming up'), await play('All asleep'), await play('One always falling', drop)];
  printTable(['Milliseconds a call, with 4,096 objects: median / 90%', 'Frames with a move', ...Object.keys(calls)], rows);
  room.close();
  await server.stop();
}
