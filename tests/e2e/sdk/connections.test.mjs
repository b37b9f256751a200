// The SDK on links that stall, break, go silent and pass through proxies.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as dial, createServer } from 'node:net';
import { describe, test } from 'node:test';
import { createServer as createTlsServer } from 'node:tls';
import { promisify } from 'node:util';
import { connect } from '../../../clients/js/dist/index.js';
import { startDelayProxy } from '../support/delay-proxy.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { startProxy } from '../support/prefix-proxy.mjs';
import { act, HEAD, keep, near, next, record, settle, until, useServer } from '../support/sdk.mjs';
import { controller, goTo, MUG, take } from '../support/sdk-hands.mjs';
import { serveFor, startServer } from '../support/server.mjs';
import { sceneFolder, YARD } from '../support/server-scenes.mjs';

const run = promisify(execFile);
const used = useServer();
const { join, meet, network } = used;
const names = (heard) => heard.map(([name]) => name);

/** Listens on loopback and passes each connection on to the port. Returns its own. */
async function relay(t, listener, port, onPair = () => {}) {
  const sockets = new Set();
  listener.on(listener.setSecureContext ? 'secureConnection' : 'connection', (near) => {
    const far = dial(port, '127.0.0.1');
    near.pipe(far).pipe(near);
    for (const [one, other] of [[near, far], [far, near]]) sockets.add(one.on('error', () => {}).on('close', () => other.destroy()));
    onPair(near, far);
  });
  t.after(() => (listener.close(), sockets.forEach((socket) => socket.destroy())));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return listener.address().port;
}

/** A server of the test's own, behind a proxy that can be aimed at its successor. */
async function replaceable(t, first) {
  let server = await startServer(first);
  const via = await startDelayProxy(server.url, { roundTrip: 0, jitter: 0 });
  t.after(() => (via.stop(), server.stop()));
  async function replace(options) {
    await server.stop();
    server = await startServer(options);
    via.aim(server.url);
  }
  return { via, replace, stop: () => server.stop() };
}

describe('links', { concurrency: true }, () => {
  test('after a cut, the user is back as themselves with the mug still in hand, and nobody saw them go', async (t) => {
    const via = await network(t);
    const [worker, watcher] = await meet(t, { via }, {});
    const [own, seen, { id }] = [record(worker, 'disconnect', 'reconnect', 'close'), record(watcher, 'leave', 'join', 'release'), worker];
    await goTo(worker, MUG.stand);
    const at = await take(worker, MUG.grip);
    const holding = (y) => ({ right: controller([at[0], y, at[2]], 1) });
    await keep(worker, holding(1.2), () => watcher.objects.get(MUG.id).pose[1] > 1);

    via.cut();
    await keep(worker, holding(1.2), () => !worker.connected);
    assert.equal(worker.send('lost', 1), false);
    worker.input({ head: [0.1, 1.6, 0, 0, 0, 0, 1], ...holding(1.3), move: [0, 3] });
    near(worker.view().you.head, [0.1, 1.6, MUG.stand[1]], 0.01);
    assert.ok(worker.view().objects.get(MUG.id)[1] > 1.15, 'the hand and its mug still follow tracking');

    await keep(worker, holding(1.4), () => watcher.objects.get(MUG.id).pose[1] > 1.25);
    assert.deepEqual([names(own), own[0][1].code, own[1][1], worker.id], [['disconnect', 'reconnect'], 'lost', { resumed: true }, id]);
    assert.deepEqual(seen, []);
  });

  test('S3: a link that dies with no close is noticed, and the user resumes in the same place', async (t) => {
    const via = await network(t);
    const { 0: sleeper, 1: leaver, name } = await meet(t, { via }, {});
    await goTo(sleeper, [2, 2], 1);
    await settle(sleeper);
    const heard = record(sleeper, 'disconnect', 'leave', 'join', 'reconnect');
    const { id } = sleeper;
    via.blackhole(true);
    const asking = assert.rejects(sleeper.ping(), { code: 'lost' });
    leaver.close();
    const newcomer = await join(t, used.server.roomUrl(name));
    assert.match((await next(sleeper, 'disconnect')).message, /silent/);
    await asking;
    via.blackhole(false);

    // They have walked across their own room with the headset off.
    const head = [2.5, 1.6, -1, 0, 0, 0, 1];
    await keep(sleeper, { head }, () => sleeper.connected && sleeper.you.seq > 10);
    assert.deepEqual(heard.map(([kind, value]) => [kind, value.id ?? value.resumed]), [['disconnect', undefined], ['leave', leaver.id], ['join', newcomer.id], ['reconnect', true]]);
    assert.equal(sleeper.id, id);
    near([...sleeper.you.feet, sleeper.you.yaw], [2, 0, 2, 1], 1e-3);
  });

  test('S4: a spectator who does nothing keeps a proxy from timing out, both ways', async (t) => {
    const heard = { near: 0, far: 0 };
    const count = (near, far) => Object.entries({ near, far }).forEach(([end, socket]) => socket.on('data', () => heard[end]++));
    const port = await relay(t, createServer(), used.server.port, count);
    const room = await join(t, `ws://127.0.0.1:${port}/rooms/idle`, { role: 'spectator' });
    const ends = record(room, 'disconnect', 'close');
    await until(() => heard.near > 40 && heard.far > 40);
    assert.deepEqual(ends, []);
    assert.ok(room.stats.bytesIn < 20_000 && room.stats.roundTrip > 0);
  });

  test('S5: behind TLS and a path prefix, the address of the page is all that it needs', async (t) => {
    const folder = sceneFolder({});
    t.after(folder.remove);
    const [key, cert] = [folder.path('key.pem'), folder.path('cert.pem')];
    await run('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '1', '-subj', '/CN=test',
      '-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert]);
    const prefixed = await startProxy(used.server.url, '/site/vr');
    t.after(prefixed.stop);
    const port = await relay(t, createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }), new URL(prefixed.url).port);
    const program = `
      import { connect, roomUrl } from '${new URL('../../../clients/js/dist/index.js', import.meta.url)}';
      globalThis.location = new URL('https://127.0.0.1:${port}/site/vr/?room=secure');
      const room = await connect(roomUrl('secure'), { timeout: 60 });
      console.log(JSON.stringify([room.view().you.feet, room.objects.get(1).mesh]));
      room.close();`;
    const { stdout } = await run(process.execPath, ['--input-type=module', '-e', program], { env: { NODE_EXTRA_CA_CERTS: cert } });
    const [feet, mesh] = JSON.parse(stdout);
    near(feet, [0, 0, 1], 1e-3);
    assert.ok(mesh.startsWith(`https://127.0.0.1:${port}/site/vr/scenes/`), mesh);
    assert.deepEqual(prefixed.strays, []);
  });

  test('S6: half a second of running at a wall arrives at once, and is exactly what was predicted', async (t) => {
    const via = await network(t);
    const [room] = await meet(t, { via });
    await goTo(room, [2, 2]);
    via.stall(60_000);
    await act(room, 0.5, () => ({ move: [0, 5] }));
    const { feet } = room.view().you;
    via.stall(0);
    await settle(room);
    assert.ok(feet[2] > 3.5 && feet[2] < 3.81);
    assert.deepEqual([room.you.feet, room.stats.corrections], [feet, 0]);
  });

  test('through a long stall the body waits after two seconds, and the head does not', async (t) => {
    const via = await network(t);
    const [room] = await meet(t, { via });
    via.stall(60_000);
    for (let frame = 0; frame < 50; frame++) room.input({ head: HEAD, move: [0.5, 0], dt: 0.1 });
    room.input({ head: [0, 1.2, 0, 0, 0, 0, 1], dt: 0.1 });
    near(room.view().you.head, [1.05, 1.2, 1], 0.06);
  });

  async function liftMug(room) {
    await goTo(room, MUG.stand);
    const at = await take(room, MUG.grip);
    const holding = { left: controller([-0.3, 1.2, 0], 0), right: controller([at[0], 1.2, at[2]], 1) };
    await keep(room, holding, () => room.objects.get(MUG.id).pose[1] > 1);
    return holding;
  }

  test('after a stall of 3 s the user is current, holds the mug, and is as predicted', async (t) => {
    const via = await network(t);
    const [room] = await meet(t, { via });
    const holding = await liftMug(room);
    const [heard, { corrections }] = [record(room, 'release', 'disconnect'), room.stats];
    via.stall(60_000);
    await keep(room, { ...holding, move: [0.1, 0.1] }, () => room.stats.inputLag > 3);
    const [predicted, states] = [room.view(), record(room, 'state')];
    via.stall(0);
    await settle(room);
    assert.ok(states.length < 15 + 30, `${states.length} states, of which 15 were on their way`);
    assert.deepEqual([heard, room.you.right.holding, room.stats.corrections, room.stats.inputLag], [[], MUG.id, corrections, 0]);
    assert.deepEqual(room.you.feet, predicted.you.feet);
  });

  test('a hold outlasts 10 s with no network, and the reconnection', async (t) => {
    const via = await network(t);
    const [room, watcher] = await meet(t, { via }, {});
    const holding = await liftMug(room);
    const [heard, seen] = [record(room, 'reconnect'), record(watcher, 'release', 'leave')];
    via.blackhole(true);
    setTimeout(() => via.blackhole(false), 10_000);
    await keep(room, holding, () => heard.length > 0 && room.you.seq > 10);
    assert.deepEqual([heard, seen, room.you.right.holding], [[['reconnect', { resumed: true }]], [], MUG.id]);
  });

  test('a hold, and a link that only answers pings, outlast a server that stands still for 10 s', async (t) => {
    const server = await serveFor(t);
    const [room, idle] = [await join(t, server.roomUrl('a')), await PlainClient.join(server.roomUrl('a'))];
    const holding = await liftMug(room);
    const heard = record(room, 'reconnect');
    process.kill(server.pid, 'SIGSTOP');
    setTimeout(() => process.kill(server.pid, 'SIGCONT'), 10_000);
    await keep(room, holding, () => heard.length > 0 && room.you.seq > 10);
    await idle.sync();
    assert.deepEqual([idle.all('error'), idle.all('event', { kind: 'release' }), room.you.right.holding], [[], [], MUG.id]);
  });

  test('when the server is replaced, the user comes back as a new one, with a fresh token each time', async (t) => {
    const { via, replace } = await replaceable(t);
    let asked = 0;
    const room = await join(t, via.roomUrl('a'), { token: async () => `token-${++asked}` });
    await goTo(room, [2, 2]);
    const heard = record(room, 'disconnect', 'reconnect');
    await replace();
    await keep(room, { move: [0, 1] }, () => heard.length === 2 && room.you.feet[2] > 1.1);
    assert.deepEqual([heard[0][1].code, heard[1][1], room.you.feet[0]], ['shutdown', { resumed: false }, 0]);
    assert.ok(asked >= 2);
  });

  for (const [what, file] of [['another scene', 'yard.obj'], ['its scene edited', 'workshop.obj']]) {
    test(`a room that comes back with ${what} ends, and says so`, async (t) => {
      const { via, replace } = await replaceable(t);
      const folder = sceneFolder({ [file]: YARD });
      t.after(folder.remove);
      const room = await join(t, via.roomUrl('a'));
      const closing = next(room, 'close');
      await replace({ args: [folder.path(file)] });
      assert.equal((await closing).code, 'scene_changed');
    });
  }

  test('a room that is made again after a restart is made on the scene that it had', async (t) => {
    const folder = sceneFolder({ 'yard.obj': YARD, 'hall.obj': YARD });
    t.after(folder.remove);
    const args = [folder.path('yard.obj'), folder.path('hall.obj')];
    const { via, replace } = await replaceable(t, { args });
    const host = await join(t, via.roomUrl('a'), { scene: 'hall', reconnect: false });
    const guest = await join(t, via.roomUrl('a'));
    const ends = [next(host, 'close'), Promise.race([next(guest, 'reconnect'), next(guest, 'close')])];
    await replace({ args });
    assert.deepEqual((await Promise.all(ends))[1], { resumed: false });
    assert.equal((await guest.scene()).name, 'hall');
  });

  test('a recording that goes on after a restart is not said to have stopped', async (t) => {
    const folder = sceneFolder({});
    const args = ['--data', folder.path('data')];
    const { via, replace } = await replaceable(t, { args });
    t.after(folder.remove);
    const room = await join(t, via.roomUrl('a'), { role: 'instructor' });
    await room.command({ action: 'record', on: true });
    const [first, back, told] = [room.recording, next(room, 'reconnect'), []];
    for (const kind of ['recording_started', 'recording_stopped']) room.on(kind, ({ name }) => told.push([kind, name]));
    await replace({ args });
    await back;
    assert.notEqual(room.recording, first);
    assert.deepEqual(told, [['recording_started', room.recording]]);
    await room.command({ action: 'record', on: false });
  });

  test('attempts that fail after their welcome leave no ghosts', async (t) => {
    const { via, replace } = await replaceable(t);
    let [failing, failed] = [false, 0];
    const spoil = (near) => near.prependListener('data', (bytes) => failing && bytes.includes('solver.wasm') && (failed++, near.destroy()));
    const port = await relay(t, createServer(), new URL(via.url).port, spoil);
    const room = await join(t, `ws://127.0.0.1:${port}/rooms/a`, { name: 'Only' });
    const folder = sceneFolder({ 'workshop.obj': YARD });
    t.after(folder.remove);
    failing = true;
    await replace({ args: [folder.path('workshop.obj')] });
    await until(() => failed >= 3);
    const witness = await join(t, via.roomUrl('a'), { role: 'spectator' });
    assert.deepEqual([[...witness.users.values()].map(({ name }) => name), room.connected], [['Only'], false]);
  });

  test('a hello that arrives after its attempt was given up does not end the user', async (t) => {
    const held = [];
    let holding = false;
    const via = await network(t, { roundTrip: 0, jitter: 0 });
    const port = await relay(t, createServer(), new URL(via.url).port, (near, far) => {
      if (!holding) return;
      holding = false;
      near.once('data', () => {
        near.unpipe(far).removeAllListeners('close');
        near.on('data', (bytes) => held.push(() => far.write(bytes))).resume();
      });
    });
    const room = await join(t, `ws://127.0.0.1:${port}/rooms/late`, { timeout: 5 });
    const [heard, { id }] = [record(room, 'reconnect', 'close'), room];
    holding = true;
    via.cut();
    await until(() => heard.length === 1);
    for (const deliver of held) deliver();
    await until(() => heard.length === 2);
    assert.deepEqual([heard, room.id], [[['reconnect', { resumed: true }], ['reconnect', { resumed: true }]], id]);
  });

  test('walking that a dead link swallowed is undone behind a fade, and listeners can use the room', async (t) => {
    const via = await network(t);
    const [walker, talker] = await meet(t, { via }, {});
    const rays = [];
    walker.on('message', () => rays.push(walker.raycast([0, 1, 1], [0, -1, 0]).distance));
    const talking = setInterval(() => talker.send('chatter'), 5);
    t.after(() => clearInterval(talking));
    const back = new Promise((resolve) => walker.on('reconnect', () => resolve(walker.view())));
    via.stall(60_000);
    for (let frame = 0; frame < 10; frame++) walker.input({ head: HEAD, move: [2, 0], dt: 0.1 });
    via.cut();
    via.stall(0);
    const { you, fade } = await back;
    assert.ok(you.feet[0] === 0 && fade > 0, `${you.feet[0]}, ${fade}`);
    await until(() => rays.length > 0);
  });

  test('a token that never comes is given up on', async () => {
    const token = () => new Promise(() => {});
    await assert.rejects(connect(used.server.roomUrl('a'), { token, timeout: 0.1 }), { code: 'token', message: /within 0.1 s/ });
  });

  test('it backs off, gives up in the end, and stops at once when closed', async (t) => {
    const { via, stop } = await replaceable(t);
    let tries = -1;
    const patient = await join(t, via.roomUrl('a'), { reconnect: 2, token: () => String(++tries) });
    const hasty = await join(t, via.roomUrl('a'));
    hasty.on('disconnect', () => hasty.close());
    const ends = [next(patient, 'close'), next(hasty, 'close')];
    await stop();
    const [cause, none] = await Promise.all(ends);
    assert.deepEqual([cause.code, none], ['unreachable', undefined]);
    assert.ok(tries >= 1 && tries <= 5, `${tries} tries`);
  });

  test('a user who resumes elsewhere is not fought over', async (t) => {
    const { 0: first, name } = await meet(t, {});
    const closing = next(first, 'close');
    const second = await join(t, used.server.roomUrl(name), { resume: first.resume });
    assert.deepEqual([(await closing).code, second.id], ['replaced', first.id]);
  });

  test('messages sent during the download are not missed, and the download shows its progress', async (t) => {
    const { 0: host, name } = await meet(t, {});
    host.on('join', ({ id }) => host.send('rules', 'be kind', id));
    const steps = [];
    const guest = await join(t, (await network(t)).roomUrl(name), { progress: (...bytes) => steps.push(bytes) });
    assert.equal((await next(guest, 'message')).data, 'be kind');
    const [loaded, total] = steps.at(-1);
    assert.ok(loaded === total && total > 100_000 && steps.length > 1);
  });

  test('a scene that arrives cut short, or not at all, is refused with the cause', async (t) => {
    const spoil = (change) => (near, far) => near.prependListener('data', (bytes) => bytes.includes('baked.bin') && change(bytes, far));
    const missing = await relay(t, createServer(), used.server.port, spoil((bytes) => bytes.write('bakes', bytes.indexOf('baked.bin'))));
    await assert.rejects(connect(`ws://127.0.0.1:${missing}/rooms/spoilt`), { code: 'solver', message: /HTTP status 404/, retry: true });
    const short = await relay(t, createServer(), used.server.port, spoil((_, far) => far.once('data', () => far.destroy())));
    await assert.rejects(connect(`ws://127.0.0.1:${short}/rooms/spoilt`), { code: 'solver', message: /cannot fetch/ });
  });
});
