// The server under ThreadSanitizer, with the soak's traffic spread over several threads of each kind.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';

import { apiOf, expect } from '../e2e/support/api.mjs';
import { PlainClient } from '../e2e/support/plain-client.mjs';
import { redisFor } from '../e2e/support/redis.mjs';
import { joinWhenAdmitted } from '../e2e/support/refusals.mjs';
import { eventually, programPath } from '../e2e/support/server.mjs';
import { hall } from '../e2e/support/uploads.mjs';
import { joinRoom } from '../soak/good-clients.mjs';
import { runTraffic } from '../soak/traffic.mjs';
import { download, scratchFolder, startSoakServer } from '../soak/server.mjs';

const SERVER = programPath('tsan/holdfast');
const SECONDS = Number(process.env.HOLDFAST_THREADS_SECONDS ?? 30);

async function scrape({ server }) {
  await Promise.all([server.metrics(), download(server, '/healthz'), download(server, '/app.js')]);
  await sleep(250);
}

/** Replaces a scene under a user and a recording, and deletes it. */
async function upload({ server, number }) {
  const api = apiOf(server, server.instructorToken);
  await expect(201, api('PUT', '/scenes/hall', hall({ padding: 2e6 })));
  const user = await joinWhenAdmitted('overloaded', () => PlainClient.open(server.roomUrl('uploaded')), { token: server.instructorToken, scene: 'hall', scene_changes: true });
  const { id } = await expect(201, api('POST', '/rooms/uploaded/recordings'));
  await expect(200, api('PUT', '/scenes/hall', hall({ size: 21 + number })));
  await user.first('event', { kind: 'scene_changed' });
  await download(server, user.welcome.scene.url);
  await expect(204, api('DELETE', '/rooms/uploaded'));
  await expect(204, api('DELETE', `/rooms/uploaded/recordings/${id}`));
  await expect(204, api('DELETE', '/scenes/hall'));
  await sleep(1000);
}

async function assertNoRace(t, { args = [], users = 12, reach, tasks = {}, closeReason = 'shutdown' } = {}) {
  assert.ok(readFileSync(SERVER).includes('__tsan_init'), `${SERVER} was not built with ThreadSanitizer`);
  const prefix = ['sh', '-c', 'shift && exec "$0" "$@"', SERVER];
  // Few users and slow ticks, or the instrumented server would be overloaded and turn every client away.
  const server = await startSoakServer(t, { args: ['--threads', '3', '--tick-rate', '30', ...args], prefix, reach });
  const { failures, counts } = await runTraffic(t, server, {
    users,
    rooms: 4,
    concurrency: 1,
    seconds: SECONDS,
    tasks: { scrape, upload, ...tasks },
  });
  t.diagnostic(JSON.stringify(counts));

  // It stops with users in it, and with rooms and a recording to write.
  const staying = await Promise.all([1, 2, 3, 4].map((number) => joinRoom({ server, number, room: `hall-${number}`, count() {} })));
  await expect(201, apiOf(server, server.instructorToken)('POST', '/rooms/hall-1/recordings'));
  const stored = (await server.metrics()).holdfast_store_writes_total;
  const ended = await server.stop();
  const reports = server.log().match(/WARNING: ThreadSanitizer[^]*?SUMMARY.*/g) ?? [];
  assert.equal(reports.length, 0, reports.join('\n\n'));
  assert.deepEqual(ended, { code: 0, signal: null }, server.log().slice(-4000));
  assert.deepEqual(failures, []);
  assert.ok(stored > 0, 'nothing was stored');
  for (const client of staying) assert.equal((await client.first('error')).code, closeReason);
}

test('no race with tokens and a store, and enough users to be read in rounds', (t) => assertNoRace(t, { users: 16 }));

test('no race in a cluster, while rooms are asked for and taken', async (t) => {
  const redis = await redisFor(t);
  async function rival({ server, number, count }) {
    const room = `wanted-${number}`;
    const client = await joinRoom({ server, number, room, count });
    await redis.command('HSET', `holdfast:room:${room}`, ...(number % 2 ? ['wanted', 'rival'] : ['fence', 1e9]));
    await client.first('error', { code: 'moved' });
  }
  await assertNoRace(t, { args: ['--redis', redis.url], tasks: { rival }, closeReason: 'moved' });
});

test('no race under TLS, while the certificate is replaced', async (t) => {
  const folder = scratchFolder(t);
  const [rootKey, root, key, certificate] = ['root.key', 'root.pem', 'key.pem', 'own.pem'].map((name) => join(folder, name));
  const kind = ['-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
  const create = (...args) => execFileSync('openssl', ['req', ...kind, ...args], { stdio: 'pipe' });
  const signed = ['-CA', root, '-CAkey', rootKey, '-addext', 'subjectAltName=IP:127.0.0.1'];
  const issue = (name) => create(...signed, '-subj', `/CN=${name}`, '-keyout', key, '-out', certificate);
  create('-subj', '/CN=root', '-keyout', rootKey, '-out', root);
  issue('first');

  // holdfast-load speaks no TLS, so every client goes through a tunnel that does.
  let dial;
  async function reach(server) {
    const ca = readFileSync(root);
    dial = () => connect({ host: '127.0.0.1', port: server.port, ca }).setNoDelay();
    const tunnel = createServer({ noDelay: true }, (near) => pipeline(near, dial(), near, () => near.destroy()));
    await once(tunnel.listen(0, '127.0.0.1'), 'listening');
    t.after(() => tunnel.close());
    const { port } = tunnel.address();
    return { port, url: `http://127.0.0.1:${port}`, wsUrl: `ws://127.0.0.1:${port}` };
  }

  async function reload({ server, number }) {
    issue(`issue ${number}`);
    process.kill(server.pid, 'SIGHUP');
    await eventually(async () => {
      const socket = dial();
      await once(socket, 'secureConnect');
      const shown = socket.getPeerCertificate().subject.CN;
      socket.destroy();
      return shown === `issue ${number}`;
    }, () => 'the new certificate');
    await sleep(1000);
  }
  await assertNoRace(t, { args: ['--tls-cert', certificate, '--tls-key', key], reach, tasks: { reload } });
});
