// Ports for programs that cannot pick their own, or that must come back on the same one.

import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

const given = new Set();

function isFree(port) {
  const server = createServer();
  return new Promise((done) => server.once('error', () => done(false)).listen(port, '127.0.0.1', () => server.close(() => done(true))));
}

/** A free loopback port. It is below those that the kernel deals out, so nobody is given it while its program is down. */
export async function freePort() {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    if (given.has(port)) continue;
    given.add(port);
    if (await isFree(port)) return port;
  }
}
