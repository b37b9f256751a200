// Kills a server again and again while it writes its store, and checks what each restart finds.
//
// In every room a user pushes a slider one way without pause, so a value tells when it was current.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, symlinkSync, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { storageFolder } from './storage-scene.mjs';
import { PlainClient } from './plain-client.mjs';
import { closeOn, objectOf, UPRIGHT } from './plain-hand.mjs';
import { cleanEnvironment, eventually, programPath, startServer } from './server.mjs';

const STROKE = 0.2;
const LONG_NAME = 'x'.repeat(256);

function buildTornWrite(folder) {
  const source = fileURLToPath(new URL('torn-write.c', import.meta.url));
  execFileSync('cc', ['-shared', '-fPIC', '-D_GNU_SOURCE', '-o', folder.path('torn-write.so'), source]);
  // A server that is built with ASan would refuse to have another library before it.
  return { LD_PRELOAD: folder.path('torn-write.so'), TEAR_LINK: folder.path('tear'), ASAN_OPTIONS: 'verify_asan_link_order=0' };
}

/** Takes the slider and keeps pushing. Returns the values that are seen, with their times. */
async function push(client) {
  const { pose, value } = objectOf(client, 'slide');
  const direction = value < 0.25 ? 1 : -1;
  await client.act(0, () => ({}));
  await closeOn(client, pose.slice(0, 3));
  const seen = [];
  client.socket.on('message', () => seen.push({ value: objectOf(client, 'slide').value, time: performance.now() }));
  let steps = 0;
  const timer = setInterval(() => {
    steps++;
    const grip = client.toTracking([pose[0] + (direction * STROKE * steps) / (steps + 60), pose[1], pose[2]]);
    client.input({ right: { grip: [...grip, ...UPRIGHT], squeeze: 1 } });
  }, 1000 / 50);
  client.socket.once('close', () => clearInterval(timer));
  await client.until(() => direction * (objectOf(client, 'slide').value - value) > 0.01, 'the slider to move');
  return { client, direction, seen, start: value };
}

/** The seconds for which a restored value had been out of date at the kill. */
function ageOf(restored, { direction, seen, start }, killedAt) {
  const travel = direction * (restored - start);
  assert.ok(travel > 0.005 && travel < STROKE + 0.01, `the slider went from ${start}, and was restored at ${restored}`);
  const current = seen.findLast(({ value }) => direction * (value - restored) <= 0);
  return Math.max(0, killedAt - current.time) / 1000;
}

async function killWhileStarting(folder) {
  const watcher = watch(folder.path('data'), () => child.kill('SIGKILL'));
  const child = spawn(programPath('holdfast'), ['serve', '--port', '0', ...folder.args], { env: cleanEnvironment(), stdio: 'ignore' });
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
  watcher.close();
}

/**
 * Each kill cuts a write in half. Most are of SQLite's log. One in four is of the file itself, during
 * a stop, and is followed by an extra kill during the recovery at the next start.
 * Resolves to the age of the oldest room after each, in seconds.
 */
export async function killRepeatedly({ kills, rooms, seed }) {
  const folder = storageFolder();
  const random = (...keys) => createHash('sha256').update(`${seed} ${keys}`).digest().readUInt16BE() / 65536;
  const tornWrite = buildTornWrite(folder);
  const ages = [];
  let [server, pushers, killedAt] = [undefined, [], 0];
  try {
    for (let round = 0; ; round++) {
      const stopping = round % 4 === 3;
      const tearAt = 1 + Math.floor(random(round, 'write') * (stopping ? 2 : 12));
      server = await startServer({ args: folder.args, env: { ...tornWrite, TEAR_AT: String(tearAt) } });
      const urls = Array.from({ length: rooms }, (_, i) => server.roomUrl(`room${i}`));
      const clients = await Promise.all(urls.map((url, i) => PlainClient.join(url, { resume: pushers[i]?.client.welcome.resume })));
      assert.deepEqual(new Set(clients.map(({ id }) => id)), new Set([1]));
      if (round) ages.push(Math.max(...clients.map((client, i) => ageOf(objectOf(client, 'slide').value, pushers[i], killedAt))));
      if (round === kills) return ages;

      // They stay in the records for a minute, which makes each write many pages long.
      await Promise.all(urls.map((url) => PlainClient.join(url, { role: 'spectator', name: LONG_NAME })));
      pushers = await Promise.all(clients.map(push));
      // Each write takes every room that waits, so by then each has been written since it moved.
      const { holdfast_store_writes_total: written } = await server.metrics();
      await eventually(async () => (await server.metrics()).holdfast_store_writes_total > written + 3 * rooms);
      await sleep(random(round, 'wait') * 700);

      symlinkSync(stopping ? folder.store : `${folder.store}-wal`, tornWrite.TEAR_LINK);
      assert.equal((await (stopping ? server.stop() : server.exited)).signal, 'SIGKILL');
      killedAt = performance.now();
      rmSync(tornWrite.TEAR_LINK);
      if (stopping) await killWhileStarting(folder);
    }
  } finally {
    await server?.stop('SIGKILL');
    folder.remove();
  }
}
