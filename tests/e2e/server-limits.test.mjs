// The limits on connections, users and rooms; /metrics; and draining.

import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';

import { apiOf, expect } from './support/api.mjs';
import { storageFolder, carry } from './support/storage-scene.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { getOnce, joinWhenAdmitted, refusalOf } from './support/refusals.mjs';
import { eventually, parseMetrics, serveFor } from './support/server.mjs';

let folder;
before(() => (folder = storageFolder()));
after(() => folder.remove());

const serve = (t, args, options) => serveFor(t, { args: [...args, folder.path('bench.json')], ...options });

async function assertRefused(code, cause, ...connection) {
  const error = await refusalOf(...connection);
  assert.deepEqual([error.code, error.retry], [code, true]);
  assert.match(error.message, cause);
}

/** The server frees a place a moment after the client has seen its connection close. */
const joinAfter = (code, url, hello, options) => joinWhenAdmitted(code, () => PlainClient.open(url, options), hello);

describe('limits', { concurrency: true }, () => {
  test('connections in all: a full server says so, stays healthy, and has room again later', async (t) => {
    const server = await serve(t, ['--max-connections', '2']);
    const url = server.roomUrl('r');
    const [first] = [await PlainClient.join(url), await PlainClient.join(url)];
    await assertRefused('server_full', /limit of 2 connections/, url);
    const page = await getOnce(server.url);
    assert.deepEqual([page.status, page.headers['retry-after']], [503, '5']);
    assert.match(page.text, /^server_full: /);
    assert.equal((await getOnce(`${server.url}/healthz`)).status, 200);
    assert.equal(parseMetrics((await getOnce(`${server.url}/metrics`)).text)['holdfast_refusals_total{code="server_full"}'], 2);
    await first.close();
    await joinAfter('server_full', url);
  });

  test('the limit on open files lowers it, and a crowd beyond it gets a status and leaves the API to the operator', async (t) => {
    const server = await serve(t, ['--threads', '1'], { prefix: ['sh', '-c', 'ulimit -n 64 && exec "$@"', 'sh'] });
    const limit = Number((await server.logged('max_connections=(\\d+)'))[1]);
    assert.ok(limit < 32);
    const clients = [];
    while (clients.length < limit) clients.push(await PlainClient.join(server.roomUrl('r')));
    const crowd = Array.from({ length: 30 }, () => connect(server.port, '127.0.0.1'));
    t.after(() => crowd.forEach((socket) => socket.destroy()));
    assert.match(await Promise.any(crowd.map(text)), /^HTTP\/1.1 503 [^]*server_full: /);
    await eventually(() => crowd.filter(({ readableEnded }) => !readableEnded).length <= 4);
    await expect(204, apiOf(server)('DELETE', `/rooms/r/users/${clients.pop().id}`));
    await clients[0].act(0.1, () => ({}));
    await Promise.all(clients.map((client) => client.close()));
    for (let i = 0; i < 2 * limit; i++) await (await joinAfter('server_full', server.roomUrl('r'))).close();
  });

  test('connections from one address: others are unaffected, and its own header is not believed', async (t) => {
    const server = await serve(t, ['--open', '--max-per-address', '2']);
    const url = server.roomUrl('r');
    const [first] = [await PlainClient.join(url), await PlainClient.join(url)];
    await assertRefused('address_limit', /limit of 2 connections/, url, {}, { headers: { 'x-forwarded-for': '192.0.2.1' } });
    assert.equal((await getOnce(server.url)).status, 429);
    await PlainClient.join(url, {}, { localAddress: '127.0.0.2' });
    await first.close();
    await joinAfter('address_limit', url);
  });

  test("behind a trusted proxy it is each client's address that counts", async (t) => {
    const server = await serve(t, ['--open', '--max-per-address', '1', '--trusted-proxies', '127.0.0.1,10.0.0.0/8']);
    const via = (hops) => [server.roomUrl('r'), {}, { headers: { 'x-forwarded-for': hops } }];
    const first = await PlainClient.join(...via('192.0.2.1'));
    await PlainClient.join(...via('192.0.2.2'));
    await PlainClient.join(...via('2001:db8::1'));
    for (const hops of ['192.0.2.1', '192.0.2.9, 192.0.2.1', ['192.0.2.9', '192.0.2.1'], '192.0.2.1, 10.1.2.3', '2001:db8::2']) {
      await assertRefused('address_limit', /limit of 1/, ...via(hops));
    }
    await server.logged('event=refused code=address_limit room=r address=2001:db8::2 ');
    await first.close();
    await joinAfter('address_limit', ...via('192.0.2.1'));
  });

  test('users in a room, and rooms', async (t) => {
    const server = await serve(t, ['--max-room-users', '2', '--max-rooms', '2']);
    for (const room of ['a', 'a', 'b']) await PlainClient.join(server.roomUrl(room));
    await assertRefused('room_full', /limit of 2 users/, server.roomUrl('a'));
    await assertRefused('too_many_rooms', /limit of 2 rooms/, server.roomUrl('c'));
    assert.equal((await fetch(`http://127.0.0.1:${server.port}/api/rooms/c`, { method: 'DELETE' })).status, 404);
    await PlainClient.join(server.roomUrl('b'));
  });

  test('a flood of WebSocket pings counts as traffic', async (t) => {
    const server = await serve(t, []);
    const socket = connect(server.port, '127.0.0.1');
    const client = await PlainClient.join(server.roomUrl('r'), {}, { createConnection: () => socket });
    const ping = Buffer.concat([Buffer.of(0x89, 0x80 | 125), Buffer.alloc(4 + 125)]);
    const pings = Buffer.alloc(1000 * ping.length, ping);
    // The error comes after the last pong, and a flood that went on could outlast the server's wait for it to be read.
    for (let sent = 0; sent < 2000 && !server.log().includes('code=rate_limit'); sent++) {
      await new Promise((written) => socket.write(pings, () => setImmediate(written)));
    }
    assert.equal((await client.first('error')).code, 'rate_limit');
  });

  test('/metrics follows users, rooms, bytes, states, refusals, contacts and memory', async (t) => {
    const server = await serve(t, ['--threads', '2']);
    const [worker, paused, lost] = await Promise.all(['a', 'a', 'b'].map((room) => PlainClient.join(server.roomUrl(room))));
    lost.socket.terminate();
    paused.send({ type: 'ack', tick: 0 });
    paused.send({ type: 'dance' });
    await paused.sync();
    await worker.act(0.3, (progress) => ({ head: [0, 0.9, 0, 0, 0, 0, 1], right: { grip: [0.3, 0.3 - 0.35 * progress, 0, 0, 0, 0, 1] } }));
    await worker.act(0.3, () => ({ head: [0, 0.9, 0, 0, 0, 0, 1], right: { grip: [0.3, -0.05, 0, 0, 0, 0, 1] } }));
    await worker.states(20);
    const states = worker.all('state').length;
    const now = await eventually(async () => {
      const read = await server.metrics();
      return read.holdfast_lost_users === 1 && read;
    });
    assert.deepEqual([now.holdfast_users, now.holdfast_rooms, now['holdfast_refusals_total{code="unknown_type"}']], [2, 2, 1]);
    assert.ok(now.holdfast_states_sent_total >= states && now.holdfast_sent_bytes_total > 100 * states);
    assert.ok(now.holdfast_received_bytes_total > 36 * 50 && now.holdfast_connections >= 3);
    assert.ok(now.process_resident_memory_bytes > 1e6);
    for (const name of ['contacts_kept_total', 'contacts_tested_total', 'states_skipped_total{reason="unacknowledged"}']) {
      assert.ok(now[`holdfast_${name}`] > 0, name);
    }
  });

  test('draining: the health check fails, newcomers are sent away, and it ends with the last user', async (t) => {
    const server = await serve(t, ['--drain', '3600']);
    const url = server.roomUrl('r');
    const first = await PlainClient.join(url);
    await eventually(async () => (await server.metrics()).holdfast_users === 1);
    process.kill(server.pid, 'SIGHUP'); // With no certificate, it changes nothing.
    process.kill(server.pid, 'SIGTERM');
    await server.logged('event=drain users=1');
    assert.equal((await getOnce(`${server.url}/healthz`)).status, 503);
    await assertRefused('shutdown', /about to stop/, url);
    const resumed = await PlainClient.join(url, { resume: first.welcome.resume });
    await carry(resumed, 'slide', [0.1, 0, 0]);
    await resumed.close();
    assert.deepEqual(await server.exited, { code: 0, signal: null });
  });

  test('draining also ends when its time is up, or at a second signal', async (t) => {
    for (const seconds of ['1', '3600']) {
      const server = await serve(t, ['--drain', seconds]);
      const client = await PlainClient.join(server.roomUrl('r'));
      await eventually(async () => (await server.metrics()).holdfast_users === 1);
      process.kill(server.pid, 'SIGTERM');
      await server.logged('event=drain');
      if (seconds !== '1') process.kill(server.pid, 'SIGTERM');
      assert.equal((await client.ended()).reason, 'shutdown');
      assert.deepEqual(await server.exited, { code: 0, signal: null });
    }
  });
});
