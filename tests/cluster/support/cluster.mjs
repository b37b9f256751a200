// A whole cluster on loopback: Redis, HAProxy, and nodes that a test starts and stops.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apiOf } from '../../e2e/support/api.mjs';
import { SECRET, signToken } from '../../e2e/support/credentials.mjs';
import { freePort } from '../../e2e/support/ports.mjs';
import { startRedis } from '../../e2e/support/redis.mjs';
import { startServer } from '../../e2e/support/server.mjs';
import { proxyFor } from './haproxy.mjs';

export const ADMIN_TOKEN = signToken({ sub: 'admin', role: 'instructor' });

function leasesIn(node) {
  const lines = node.log().split('\n').slice(0, -1).filter((line) => line.includes('"room_')).map((line) => JSON.parse(line));
  return lines.filter((line) => 'fence' in line).map(({ time, event, room, fence }) => ({ node: node.name, time: Date.parse(time), event, room, fence }));
}

/**
 * Starts Redis, the nodes whose numbers are `running`, and an HAProxy that also knows of those in
 * `spare`, for the length of the test `t`. Each node is as startServer gives it, with its `number`
 * and an `api` that bypasses HAProxy.
 */
export async function clusterFor(t, { running, spare, args }) {
  const redis = await startRedis();
  const data = mkdtempSync(join(tmpdir(), 'holdfast-cluster-'));
  const [ports, started, live] = [{}, [], new Set()];
  t.after(async () => {
    await Promise.all(started.map((node) => node.stop('SIGKILL')));
    await redis.remove();
    rmSync(data, { recursive: true });
  });
  for (const number of [...running, ...spare]) ports[number] = await freePort();

  async function start(number) {
    const node = await startServer({
      args: ['--port', `${ports[number]}`, '--data', data, '--threads', '1', '--trusted-proxies', '127.0.0.1', '--log-format', 'json', ...args],
      env: { HOLDFAST_REDIS: redis.url, HOLDFAST_SECRET: SECRET },
    });
    const name = started.some((earlier) => earlier.number === number) ? `${number} (restarted)` : `${number}`;
    started.push(Object.assign(node, { number, name, api: apiOf(node, ADMIN_TOKEN) }));
    live.add(node);
    node.exited.then(() => live.delete(node));
    return node;
  }

  await Promise.all(running.map(start));
  const proxy = await proxyFor(t, ports);
  await Promise.all([...running.map((number) => proxy.sees(number, 'UP')), ...spare.map((number) => proxy.sees(number, 'DOWN'))]);

  const leases = () => started.flatMap(leasesIn);
  /** Each room's newest claim, by the room's name. */
  function claims() {
    const all = leases().filter(({ event }) => event === 'room_claimed');
    return new Map(all.sort((a, b) => a.time - b.time).map((claim) => [claim.room, claim]));
  }
  const claimsOf = (node) => [...claims().values()].filter((claim) => claim.node === node.name);

  return {
    redis,
    proxy,
    api: apiOf(proxy, ADMIN_TOKEN),
    /** Those that can answer. */
    nodes: () => [...live],
    signal(node, name) {
      process.kill(node.pid, name);
      if (name === 'SIGCONT') live.add(node);
      else live.delete(node);
    },
    leases,
    claims,
    claimsOf,
    ownerOf: (room) => started.find((node) => node.name === claims().get(room).node),
    busiest: () => [...live].sort((a, b) => claimsOf(b).length - claimsOf(a).length || a.number - b.number)[0],
    log: () => [proxy.log(), ...started.map((node) => `Node ${node.name}:\n${node.log()}`)].join('\n'),
    /** Resolves once HAProxy sends it rooms. */
    async add(number) {
      const node = await start(number);
      await proxy.sees(number, 'UP');
      return node;
    },
  };
}
