// The size of recordings of holdfast-load's users in the workshop, and the time that writing them takes.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { apiOf, expect } from '../e2e/support/api.mjs';
import { startLoad } from '../e2e/support/load.mjs';
import { blocksOf } from '../e2e/support/recording-reader.mjs';
import { sceneFolder } from '../e2e/support/server-scenes.mjs';
import { startServer } from '../e2e/support/server.mjs';
import { printTable } from './table.mjs';

const SECONDS = 60;
const ROWS = [[1, 0], [1, 100], [8, 25], [64, 25]]; // Users in the room, and the per cent of them who stroke things.

/** Seconds of processor time, of the threads with this name. */
function timeOf(server, name) {
  const read = (id, file) => readFileSync(`/proc/${server.pid}/task/${id}/${file}`, 'utf8');
  return readdirSync(`/proc/${server.pid}/task`).reduce((sum, id) => sum + (read(id, 'comm').trim() === name ? parseInt(read(id, 'schedstat')) / 1e9 : 0), 0);
}

async function measure(context, server, [users, strokers]) {
  const api = apiOf(server);
  const room = `of-${users}-${strokers}`;
  const load = startLoad(context, [server.roomUrl(room), '--clients', users, '--strokers', strokers, '--seconds', 3600, '--json']);
  await load.printed(/running/);
  const { id } = await expect(201, api('POST', `/rooms/${room}/recordings`));
  await sleep(SECONDS * 1000);
  const { bytes, duration } = await expect(200, api('POST', `/rooms/${room}/recordings/${id}/stop`));
  load.child.kill('SIGINT');
  const blocks = blocksOf((await api('GET', `/rooms/${room}/recordings/${id}/file`)).bytes);
  const states = blocks.flatMap(({ messages = [] }) => messages).filter(([, message]) => message instanceof Uint8Array).length;
  const { errors } = (await load.finished).report;
  if (errors > 0) throw new Error(`holdfast-load had ${errors} errors in the room ${room}`);
  return [users, strokers, ((bytes / users / duration) * 3600e-6).toFixed(2), (states / duration).toFixed(1)];
}

const folder = sceneFolder({});
const server = await startServer({ args: ['--data', folder.path('data')] });
const endings = [() => server.stop(), folder.remove];
try {
  const context = { after: (ending) => endings.unshift(ending) };
  printTable(['Users', 'Strokers, %', 'MB a user-hour', 'States a second'], await Promise.all(ROWS.map((row) => measure(context, server, row))));
  const userSeconds = SECONDS * ROWS.reduce((sum, [users]) => sum + users, 0);
  const each = (name) => ((timeOf(server, name) / userSeconds) * 1e6).toFixed(0);
  console.log(`CPU time for a user-second: ${each('holdfast-record')} µs on the writing thread, and ${each('holdfast-room')} µs on the room threads.`);
} finally {
  for (const ending of endings) await ending();
}
