// What the SDK fetches before its first predicted step, and holds as it walks on, over a slow link.
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { connect as dial, createServer } from 'node:net';
import { join } from 'node:path';

import { connect } from '../../clients/js/dist/index.js';
import { act, gap, HEAD, sleep } from '../e2e/support/sdk.mjs';
import { startServer } from '../e2e/support/server.mjs';
import { addBuilding, ground, offices } from './buildings.mjs';
import { Mesh } from './shapes.mjs';
import { printTable } from './table.mjs';

const ROUND_TRIP = 40; // Milliseconds.
const PACKET_BYTES = 1400;
const TRIANGLES = 1e7;
const WAY = 6.15; // The offices' doorways line up along this z.

/** A proxy whose connections take turns, a packet each, on one link of `link.bits` a second toward the client. */
async function startSlowLink(port, bits) {
  const link = { bits, httpBytes: 0 };
  const [queues, sockets] = [[], []];
  let [credit, last] = [0, performance.now()];
  const later = (act) => setTimeout(act, ROUND_TRIP / 2);
  const timer = setInterval(() => {
    credit += ((performance.now() - last) * link.bits) / 8000;
    last = performance.now();
    for (let queue; credit > 0 && (queue = queues.find(({ packets }) => packets.length > 0));) {
      queues.push(...queues.splice(queues.indexOf(queue), 1));
      const packet = queue.packets.shift();
      credit -= packet.length;
      if (!queue.isSocket) link.httpBytes += packet.length;
      later(() => queue.near.write(packet));
    }
    credit = Math.min(credit, 0);
  }, 2);
  const listener = createServer({ noDelay: true }, (near) => {
    const far = dial({ port, host: '127.0.0.1', noDelay: true });
    const queue = { near, packets: [] };
    queues.push(queue);
    near.on('data', (bytes) => {
      queue.isSocket ??= /upgrade: websocket/i.test(bytes);
      later(() => far.write(bytes));
    });
    far.on('data', (bytes) => {
      for (let at = 0; at < bytes.length; at += PACKET_BYTES) queue.packets.push(bytes.subarray(at, at + PACKET_BYTES));
    });
    sockets.push(near.on('error', () => {}).on('close', () => far.destroy()), far.on('error', () => {}).on('close', () => near.destroy()));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  link.roomUrl = `ws://127.0.0.1:${listener.address().port}/rooms/bench`;
  link.stop = () => (clearInterval(timer), listener.close(), sockets.forEach((socket) => socket.destroy()));
  return link;
}

/** Until a frame's own input moves the view, which only a prediction does. */
async function firstStep(room) {
  for (let frame = 0; ; frame++) {
    const { feet } = room.view().you;
    room.input({ head: HEAD, dt: 1 / 60, move: [Math.cos(frame / 9), Math.sin(frame / 9)] });
    if (gap(room.view().you.feet, feet) > 0.01) return;
    await sleep(1000 / 60);
  }
}

/** Runs `walk(room, link)` after the first step, and returns the row for that step. */
async function visit(title, scene, walk) {
  const server = await startServer({ args: [scene] });
  const link = await startSlowLink(server.port, 2e6);
  const start = performance.now();
  const room = await connect(link.roomUrl);
  await firstStep(room);
  const row = [title, `${((performance.now() - start) / 1000).toFixed(1)} s`, ...[link.httpBytes, room.stats.bytesIn].map((bytes) => `${(bytes / 1e6).toFixed(2)} MB`)];
  await walk?.(room, link);
  room.close();
  link.stop();
  await server.stop();
  return row;
}

/** Writes a scene of one mesh, and returns the path of its manifest. */
async function writeScene(folder, name, mesh, spawn, objects) {
  await writeFile(join(folder, `${name}.glb`), mesh.glb());
  await writeFile(join(folder, `${name}.json`), JSON.stringify({ world: [{ mesh: `${name}.glb` }], spawn: [{ position: spawn }], objects }));
  return join(folder, `${name}.json`);
}

/** Each has a size of its own, and so a mesh of its own. They are locked, so that the server has nothing to settle. */
const objectsOf = (mesh, count) => Array.from({ length: count }, (_, i) => (
  { name: `thing-${i}`, mesh, locked: true, scale: 1 + i / count / 10, position: [(i % 64) * 0.4 - 12, 0.3, -1 - Math.floor(i / 64) * 0.4] }
));

/** Titles, and functions that write those scenes. */
function awkwardScenes(data, folder) {
  const withCopies = (name, bytes, count) => async () => {
    await writeFile(join(folder, name), await bytes());
    return writeScene(folder, 'store', ground(100), [0, 0, 0], objectsOf(name, count));
  };
  return [
    ['A tower of 80 storeys, 1,000,000 triangles', () => writeScene(folder, 'tower', addBuilding(new Mesh(), { storeys: 80, columns: 2, detail: 4000 }), [2, 120, WAY])],
    ['One room of 2,000,000 triangles, on 2 km of ground', () => writeScene(folder, 'dense', addBuilding(ground(2000), { columns: 2, rows: 1, detail: 2e6 }), [8.4, 0, 1.5])],
    ['300 different scans', withCopies('scan.obj', () => readFile(join(data, 'objects/ycb_power_drill.obj')), 300)],
    ['4,096 different objects', withCopies('thing.glb', () => new Mesh().part('thing').surface((u, v) => [u / 5, (u * v) ** 2 / 5, v / 5], 6, 6).glb(), 4096)],
  ];
}

export async function measureDownloads(data, folder) {
  let memory;
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...given) => {
    const made = await instantiate(...given);
    if (made.instance?.exports.solver_start) ({ memory } = made.instance.exports);
    return made;
  };
  const walks = [];
  async function walk(room, link) {
    for (const [speed, bits, seconds] of [[1.4, 2e6, 15], [5, 2e6, 15], [5, 20e6, 45]]) {
      link.bits = bits;
      const [bytes, [from]] = [link.httpBytes, room.view().you.feet];
      let following = 0;
      await act(room, seconds, () => ({ move: [speed, WAY - room.view().you.feet[2]] }), { watch: () => (following += room.stats.following) });
      walks.push([
        `${speed} m/s at ${bits / 1e6} Mbit/s`,
        `${Math.round(room.view().you.feet[0] - from)} m`,
        `${((link.httpBytes - bytes) / 1e6).toFixed(1)} MB`,
        `${((100 * following) / 60 / seconds).toFixed(1)}%`,
        room.stats.corrections,
        `${Math.round(memory.buffer.byteLength / 1e6)} MB`,
      ]);
    }
  }
  const starts = [await visit('dream_apartment', join(data, 'scenes/dream_apartment.glb'))];
  starts.push(await visit(`Offices, ${TRIANGLES.toLocaleString('en')} triangles`, await writeScene(folder, 'offices', offices(TRIANGLES), [2, 0, WAY]), walk));
  for (const [title, write] of awkwardScenes(data, folder)) starts.push(await visit(title, await write()));
  WebAssembly.instantiate = instantiate;
  printTable(['At 2 Mbit/s', 'From `connect` to a predicted step', 'Fetched by then, with the solver', 'Messages by then'], starts);
  printTable(['On through the offices', 'Walked', 'Fetched', 'Frames that followed the server', 'Corrections', "The module's memory"], walks);
}
