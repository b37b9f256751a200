// A server with tokens and a store in a scratch folder, as the soak and the threads' test use it.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

import { bearing } from '../e2e/support/credentials.mjs';
import { parseMetrics, runHoldfast, startServer } from '../e2e/support/server.mjs';

/** A folder that goes when the test `t` ends. */
export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'holdfast-soak-'));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/**
 * Starts it with the options of startServer. Resolves to the server, with a `token` and an
 * `instructorToken` for any room, and with `metrics()` and `descriptors()`. `reach(server)` may give
 * other addresses to find it at.
 */
export async function startSoakServer(t, { args = [], env = {}, prefix, reach = () => ({}) } = {}) {
  const secret = { HOLDFAST_SECRET: randomBytes(32).toString('hex') };
  let started = undefined;
  t.after(() => started?.stop('SIGKILL')); // Before its folder goes.
  started = await startServer({ args: ['--data', scratchFolder(t), ...args], env: { ...env, ...secret }, prefix });
  const claims = ['--room', '*', '--user', 'soak', '--ttl', '172800'];
  const tokenFor = (role) => runHoldfast(['token', ...claims, '--role', role], secret).stdout.trim();
  const scraper = bearing(tokenFor('metrics'));
  const server = {
    ...started,
    ...(await reach(started)),
    token: tokenFor('participant'),
    instructorToken: tokenFor('instructor'),
    roomUrl: (name) => `${server.wsUrl}/rooms/${name}`,
    descriptors: () => readdirSync(`/proc/${started.pid}/fd`).length,
    metrics: async () => parseMetrics(String(await download(server, '/metrics', scraper))),
  };
  return server;
}

/** GETs a path on a connection of its own, so that none is left open or used just as it expires. */
export async function download(server, path, options) {
  const [response] = await once(get(new URL(path, server.url), { agent: false, ...options }), 'response');
  assert.equal(response.statusCode, 200, path);
  return buffer(response);
}
