// docker/cluster/haproxy.cfg, in front of nodes that share nothing, so that a room shows where a request went.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';

import { makeCertificate } from '../e2e/support/credentials.mjs';
import { PlainClient } from '../e2e/support/plain-client.mjs';
import { freePort } from '../e2e/support/ports.mjs';
import { eventually, serveFor } from '../e2e/support/server.mjs';
import { proxyFor } from './support/haproxy.mjs';

const ROOMS = Array.from({ length: 30 }, (_, i) => `Class_${i}`);

/** Sends the path exactly as it is written, which `fetch` would not. */
async function ask({ port }, path, options = {}) {
  const [answer] = await once(request({ host: '127.0.0.1', port, path, agent: false, ...options }).end(), 'response');
  return { status: answer.statusCode, headers: answer.headers, text: await text(answer) };
}

/** Creates the rooms that are not where the proxy sends them, and returns those. */
async function create(proxy) {
  const created = [];
  for (const room of ROOMS) {
    const { status } = await ask(proxy, `/api/rooms/${room}`, { method: 'PUT' });
    assert.ok([200, 201].includes(status), `${room} got ${status}`);
    if (status === 201) created.push(room);
  }
  return created;
}

async function roomsOn(node) {
  const listed = JSON.parse((await ask(node, '/api/rooms')).text).rooms.map(({ name }) => name);
  return ROOMS.filter((room) => listed.includes(room));
}

test('HAProxy', async (t) => {
  const ports = { 1: await freePort(), 2: await freePort(), 3: await freePort(), 16: await freePort() };
  const start = (node) => serveFor(t, { args: ['--open', '--port', `${ports[node]}`, '--threads', '1', '--trusted-proxies', '127.0.0.1'] });
  const nodes = await Promise.all([1, 2, 3].map(start));
  const proxy = await proxyFor(t, ports);
  await proxy.sees(16, 'DOWN');
  await create(proxy);
  const homes = await Promise.all(nodes.map(roomsOn));

  await t.test('spreads the rooms over the nodes', () => {
    assert.deepEqual(homes.flat().sort(), [...ROOMS].sort());
    for (const rooms of homes) assert.ok(rooms.length >= 4, `a node has only ${rooms}`);
  });

  await t.test("sends a room's sockets and requests to one node, however they spell it", async () => {
    for (const room of homes.flatMap((rooms) => rooms.slice(0, 2))) {
      const escaped = room.replace(/./g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);
      const sockets = [`/rooms/${room}`, `/rooms/${escaped}`, `/rooms/${room}?room=other&x=/rooms/y`, `//%72ooms//${room}`];
      const clients = await Promise.all(sockets.map((path) => PlainClient.join(`ws://127.0.0.1:${proxy.port}${path}`)));
      for (const path of [`/api/rooms/${room}`, `/api/rooms/${escaped}`, `//api//rooms%2F${room}`]) {
        assert.equal(JSON.parse((await ask(proxy, path)).text).users.length, sockets.length, path);
      }
      for (const path of [`/api/rooms/${room}/events?kind=join`, `/api/rooms/${escaped}%2fevents?kind=join`]) {
        assert.equal(JSON.parse((await ask(proxy, path)).text).events.length, sockets.length, path);
      }
      await Promise.all(clients.map((client) => client.close()));
    }
  });

  await t.test("fetches a room's solver from its node, and other files from any", async () => {
    const sent = () => Promise.all(nodes.map(async (node) => (await node.metrics()).holdfast_file_bytes_total));
    async function servers(query) {
      const before = await sent();
      for (let i = 0; i < 30; i++) assert.equal((await ask(proxy, `/scenes/workshop/solver.wasm${query}`)).status, 200);
      return (await sent()).map((bytes, i) => bytes > before[i]);
    }
    assert.deepEqual(await servers(`?version&room=${homes[1][0]}`), [false, true, false]);
    assert.deepEqual(await servers('?version'), [true, true, true]);
  });

  await t.test("keeps the nodes' metrics in, and shows its own at another address", async () => {
    for (const path of ['/metrics', '/metrics?x', '//metrics', '/%6detrics', '/%2Fmetrics']) assert.equal((await ask(proxy, path)).status, 404, path);
    for (const path of ['/./metrics', '/x/../metrics', '/x/%2e%2E/metrics', '/metrics%']) assert.equal((await ask(proxy, path)).status, 400, path);
    assert.match(await (await fetch(`${proxy.statsUrl}/metrics`)).text(), /^haproxy_server_status.*node1/m);
  });

  await t.test("passes on the client's address, which the client cannot forge, and logs no path", async () => {
    const options = { localAddress: '127.0.0.9', headers: { 'x-forwarded-for': '192.0.2.1' } };
    const client = await PlainClient.open(proxy.roomUrl(homes[0][0]), options);
    client.send({ type: 'ping' });
    await nodes[0].logged(/code=hello_required .*address=127\.0\.0\.9 /);
    assert.doesNotMatch(proxy.log(), /rooms/);
  });

  await t.test('agrees with another that knows fewer nodes and speaks TLS, to its own pages', async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'holdfast-proxy-'));
    t.after(() => rmSync(folder, { recursive: true }));
    const { pem, key } = makeCertificate(join(folder, 'proxy'), 'proxy');
    writeFileSync(join(folder, 'both.pem'), pem + readFileSync(key));
    const other = await proxyFor(t, { 2: ports[2], 3: ports[3] }, { cert: join(folder, 'both.pem') });
    for (const room of [...homes[1], ...homes[2]]) {
      const client = await PlainClient.join(other.roomUrl(room), { name: 'By TLS' }, { ca: pem, origin: other.url });
      assert.match((await ask(proxy, `/api/rooms/${room}`)).text, /By TLS/);
      await client.close();
    }
  });

  await t.test('moves rooms only to a node that is added, and only from one that has gone', async () => {
    const added = await start(16);
    await proxy.sees(16, 'UP');
    const moved = await create(proxy);
    assert.ok(moved.length > 0 && moved.length < ROOMS.length / 2, `${moved.length} moved`);
    assert.deepEqual(await roomsOn(added), moved);
    await added.stop('SIGKILL');
    // These race with the checks. None may be sent to a node that the room will not stay on.
    const early = await Promise.all(moved.map((room) => ask(proxy, `/api/rooms/${room}`, { method: 'PUT' }).catch(() => ({}))));
    for (const { status } of early) assert.notEqual(status, 201);
    await proxy.sees(16, 'DOWN');
    assert.deepEqual(await create(proxy), []);
  });

  await t.test('cuts the connections to a node that freezes, and no others', async () => {
    const [cut, spared] = await Promise.all([homes[0][0], homes[1][0]].map((room) => PlainClient.join(proxy.roomUrl(room))));
    process.kill(nodes[0].pid, 'SIGSTOP');
    await cut.ended();
    assert.match(proxy.log(), /node1 is DOWN/);
    await spared.states(1);
    assert.deepEqual(await create(proxy), homes[0]);
  });

  await t.test("answers in the API's form when no node is left", async () => {
    await Promise.all(nodes.map((node) => node.stop('SIGKILL')));
    await eventually(() => /no server available/.test(proxy.log()));
    const answer = await ask(proxy, '/api/rooms');
    assert.deepEqual([answer.status, answer.headers['retry-after'], JSON.parse(answer.text).error.code], [503, '1', 'unavailable']);
  });
});
