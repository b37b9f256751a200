// Slow readers, lost connections and silence.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { after, before, describe, test } from 'node:test';

import { makeCertificate } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { serveFor, startServer } from './support/server.mjs';

let server;
before(async () => (server = await startServer({ args: ['--threads', '2'] })));
after(async () => assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log()));

// Several of these wait out the server's time-outs, so they run side by side.
describe('connections', { concurrency: true }, () => {
  test('a reader that stalls for 3 s wakes up to the present, with every event', async () => {
    const url = server.roomUrl('stall');
    const [steady, stalled] = [await PlainClient.join(url), await PlainClient.join(url)];
    stalled.acknowledges = true;
    await stalled.states(2);
    await stalled.sync();

    stalled.socket.pause();
    const stalledAt = stalled.received.length;
    for (let i = 0; i < 9; i++) {
      steady.send({ type: 'message', topic: 'count', data: i });
      await steady.states(10);
    }
    const present = steady.state.tick;
    stalled.socket.resume();
    await stalled.until(() => stalled.state.tick >= present);

    const backlog = stalled.received.slice(stalledAt).filter(({ type, tick }) => type === 'state' && tick < present);
    assert.ok(backlog.length <= 15, `${backlog.length} stale states; half a second is 15`);
    assert.deepEqual(
      stalled.all('message').map(({ data }) => data),
      [0, 1, 2, 3, 4, 5, 6, 7, 8],
    );
  });

  test('a lost connection resumes as the same user in the same place', async () => {
    const url = server.roomUrl('resume');
    const watcher = await PlainClient.join(url);
    const first = await PlainClient.join(url, { name: 'Ada' });
    await first.act(0.5, () => ({ move: [0, 1] }));
    const { feet } = first.you;
    first.socket.terminate();
    await server.logged(`event=lost room=resume user=${first.id}\n`);

    const second = await PlainClient.join(url, { resume: first.welcome.resume });
    assert.equal(second.id, first.id);
    assert.equal(second.welcome.users.find(({ id }) => id === second.id).name, 'Ada');
    assert.equal(second.you.seq, 0);
    await second.act(0.1, () => ({}));
    assert.ok(Math.hypot(...second.you.feet.map((value, i) => value - feet[i])) < 0.001);
    await watcher.sync();
    assert.deepEqual(
      watcher.all('event').map(({ kind }) => kind),
      ['join'],
    );
  });

  test('half a second of inputs at once is applied in order, and stops at a wall', async (t) => {
    const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, 'floor.json': { world: [{ mesh: 'floor.obj' }], spawn: [{ position: [0, 0, -2] }] } });
    t.after(folder.remove);
    const own = await serveFor(t, { args: [folder.path('floor.json')] });
    const client = await PlainClient.join(own.roomUrl('burst'));
    // 1.25 m at a wall 1 m away, and as far back: only in that order does it end at -1.55.
    await client.act(0.5, (progress) => ({ move: [0, progress <= 0.5 ? -5 : 5] }));
    assert.ok(Math.abs(client.you.feet[2] + 1.55) < 0.01, `the feet are at ${client.you.feet}`);
    assert.deepEqual([client.you.seq, client.all('error')], [30, []]);
  });

  test('resuming replaces a connection that the server still trusts', async () => {
    const url = server.roomUrl('replace');
    const first = await PlainClient.join(url);
    await first.act(0.2, () => ({}));
    const second = await PlainClient.join(url, { resume: first.welcome.resume });
    assert.equal(second.id, first.id);
    assert.equal((await first.ended()).reason, 'replaced');
    await second.act(0.1, () => ({}));
    assert.deepEqual([...second.all('error'), ...second.all('event')], []);
  });

  test('a clean close ends the user, and their secret', async () => {
    const url = server.roomUrl('close');
    const [watcher, leaver] = [await PlainClient.join(url), await PlainClient.join(url)];
    await leaver.close();
    await watcher.first('event', { kind: 'leave', user: leaver.id, reason: 'closed' });
    const stranger = await PlainClient.join(url, { resume: leaver.welcome.resume });
    assert.equal(stranger.id, leaver.id + 1);
  });

  test('a close is clean even while the server is blocked on writing', async () => {
    const url = server.roomUrl('blocked');
    const [talker, leaver] = [await PlainClient.join(url), await PlainClient.join(url)];
    leaver.socket.pause();
    for (let i = 0; i < 30; i++) talker.send({ type: 'message', topic: 'bulk', data: new Uint8Array(60_000) });
    await talker.sync();
    await talker.states(5);
    leaver.socket.close(1000);
    assert.equal((await talker.first('event', { kind: 'leave' })).reason, 'closed');
    leaver.socket.terminate();
  });

  test('a close frame counts even when a reset overtakes the server', async (t) => {
    const own = await startServer();
    t.after(() => own.stop());
    const url = own.roomUrl('reset');
    const sockets = [0, 1, 2].map(() => connect(own.port, '127.0.0.1'));
    const clients = await Promise.all(sockets.map((socket) => PlainClient.join(url, {}, { createConnection: () => socket })));
    const [plain, wordy, lost] = clients;

    process.kill(own.pid, 'SIGSTOP');
    for (const socket of sockets) socket.cork(); // One segment each, so that none waits for an acknowledgement.
    for (const client of clients) for (let i = 0; i < 30; i++) client.input();
    plain.socket.close();
    wordy.socket.close(1001, 'the tab was closed');
    const writes = sockets.map((socket) => new Promise((written) => socket.write('', written)));
    for (const socket of sockets) socket.uncork();
    await Promise.all(writes);
    await Promise.all(sockets.map((socket) => once(socket.resetAndDestroy(), 'close')));
    process.kill(own.pid, 'SIGCONT');

    for (const { id } of [plain, wordy]) {
      await own.logged(`event=(leave|lost) room=reset user=${id}`);
      assert.match(own.log(), new RegExp(`event=leave room=reset user=${id} reason=closed`));
    }
    await own.logged(`event=lost room=reset user=${lost.id}`);
  });

  test('an idle client that answers pings stays; one that does not is lost, and can resume', async () => {
    const url = server.roomUrl('silence');
    const idle = await PlainClient.join(url, { role: 'spectator' });
    await idle.states(45);
    const dead = await PlainClient.join(url, {}, { autoPong: false });
    assert.equal((await dead.ended()).reason, 'timeout');
    await idle.sync();
    assert.equal((await PlainClient.join(url, { resume: dead.welcome.resume })).id, dead.id);
  });

  const skip = !process.env.HOLDFAST_SLOW && 'takes over five minutes; set HOLDFAST_SLOW=1';
  test('a client that keeps sending need never answer a ping', { skip }, async () => {
    const client = await PlainClient.join(server.roomUrl('marathon'), {}, { autoPong: false });
    for (const end = performance.now() + 315_000; performance.now() < end; ) {
      await client.act(0, () => ({}));
      await client.states(30);
    }
    assert.deepEqual(client.all('error'), []);
  });

  test('a WebSocket that never says hello is closed', async () => {
    const client = await PlainClient.open(server.roomUrl('mute'));
    assert.equal((await client.ended()).reason, 'hello_timeout');
  });

  test('a TLS handshake that never finishes is closed', { timeout: 60_000 }, async (t) => {
    const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR });
    t.after(folder.remove);
    const { cert, key } = makeCertificate(folder.path('own'), 'own');
    const own = await serveFor(t, { args: ['--tls-cert', cert, '--tls-key', key, folder.path('floor.obj')] });
    const ends = ['', '\x16\x03\x01\x02\x00\x01'].map((start) => {
      const socket = connect(own.port, '127.0.0.1').on('error', () => {});
      socket.resume().write(start);
      return new Promise((closed) => socket.on('close', closed));
    });
    await Promise.all(ends);
    assert.equal(await (await fetch(`http://127.0.0.1:${own.port}/healthz`)).text(), 'ok\n');
  });

  test('a connection that never finishes its request is closed', { timeout: 60_000 }, async () => {
    const ends = ['', 'GET / HTTP/1.1\r\nHost'].map((start) => {
      const socket = connect(server.port, '127.0.0.1');
      socket.write(start);
      return once(socket.resume(), 'close');
    });
    assert.deepEqual(await Promise.all(ends), [[false], [false]]);
  });
});
