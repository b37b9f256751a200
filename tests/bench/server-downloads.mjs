// What the SDK fetches before its first predicted step, and holds as it walks on, over a slow link.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect as dial, createServer } from 'node:net';
import { join } from 'node:path';

import { connect } from '../../clients/js/dist/index.js';
import { act, gap, HEAD, sleep } from '../e2e/support/sdk.mjs';
import { startServer } from '../e2e/support/server.mjs';
import { offices } from './buildings.mjs';
import { printTable } from './table.mjs';

const ROUND_TRIP = 40; // Milliseconds.
const PACKET_BYTES = 1400;
const TRIANGLES = Number(process.env.TRIANGLES ?? 1e7);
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
  const row = [title, `${((performance.now() - start) / 1000).toFixed(1)} s`, `${(link.httpBytes / 1e6).toFixed(2)} MB`];
  await walk?.(room, link);
  room.close();
  link.stop();
  await server.stop();
  return row;
}

export async function measureDownloads(data, folder) {
  let memory;
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (bytes) => {
    const made = await instantiate(bytes);
    ({ memory } = made.instance.exports);
    return made;
  };
  await writeFile(join(folder, 'offices.glb'), offices(TRIANGLES).glb());
  await writeFile(join(folder, 'offices.json'), JSON.stringify({ world: [{ mesh: 'offices.glb' }], spawn: [{ position: [2, 0, WAY] }] }));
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
  const offered = `Offices, ${TRIANGLES.toLocaleString('en')} triangles`;
  const starts = [await visit('dream_apartment', join(data, 'scenes/dream_apartment.glb')), await visit(offered, join(folder, 'offices.json'), walk)];
  WebAssembly.instantiate = instantiate;
  printTable(['At 2 Mbit/s', 'From `connect` to a predicted step', 'Fetched by then, with the solver'], starts);
  printTable(['On through the offices', 'Walked', 'Fetched', 'Frames that followed the server', 'Corrections', "The module's memory"], walks);
}
