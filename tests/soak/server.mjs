// A server with tokens and a store in a scratch folder, as the soak and the threads' test use it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

import { bearing } from '../e2e/support/credentials.mjs';
import { cleanEnvironment, programPath, startServer } from '../e2e/support/server.mjs';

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
export async function openVenue(t, { args = [], env = {}, prefix, reach = () => ({}) } = {}) {
  const secret = { HOLDFAST_SECRET: randomBytes(32).toString('hex') };
  let server = undefined;
  t.after(() => server?.stop('SIGKILL')); // Before its folder goes.
  server = await startServer({ args: ['--data', scratchFolder(t), ...args], env: { ...env, ...secret }, prefix });
  const claims = ['--room', '*', '--user', 'soak', '--ttl', '172800'];
  const tokenFor = (role) => String(execFileSync(programPath('holdfast'), ['token', ...claims, '--role', role], { env: cleanEnvironment(secret) })).trim();
  const scraper = bearing(tokenFor('metrics'));
  const venue = {
    ...server,
    ...(await reach(server)),
    token: tokenFor('participant'),
    instructorToken: tokenFor('instructor'),
    roomUrl: (name) => `${venue.wsUrl}/rooms/${name}`,
    descriptors: () => readdirSync(`/proc/${server.pid}/fd`).length,

    /** Each line's value, by its name with any labels. */
    async metrics() {
      const lines = String(await download(venue, '/metrics', scraper)).matchAll(/^([a-z]\S*) (\S+)$/gm);
      return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
    },
  };
  return venue;
}

/** GETs a path on a connection of its own, so that none is left open or used just as it expires. */
export async function download(venue, path, options) {
  const [response] = await once(get(new URL(path, venue.url), { agent: false, ...options }), 'response');
  assert.equal(response.statusCode, 200, path);
  return buffer(response);
}
