// The SDK with the real program and real sockets: proxies, TLS, downloads and restarts.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as dial, createServer } from 'node:net';
import { after, before, describe, test } from 'node:test';
import { createServer as createTlsServer } from 'node:tls';
import { promisify } from 'node:util';
import { connect, HoldfastError, roomUrl } from '../../../clients/js/dist/index.js';
import { startDelayProxy } from '../support/delay-proxy.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { startProxy } from '../support/prefix-proxy.mjs';
import { collect, near, next, sendUntil, sleep, until } from '../support/sdk.mjs';
import { goTo, liftMug, MUG } from '../support/sdk-hands.mjs';
import { serveFor, startServer } from '../support/server.mjs';
import { sceneFolder, WALLED_FLOOR } from '../support/server-scenes.mjs';

const run = promisify(execFile);
// No test here is to end by the SDK's own time limit, unless it sets one.
const PATIENT = { timeout: 600 };

let shared;
before(async () => (shared = await startServer()));
after(() => shared.stop());

async function join(t, url, options) {
  const room = await connect(url, { ...PATIENT, ...options });
  t.after(() => room.close());
  return room;
}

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
  return { via, replace };
}

describe('on real sockets', { concurrency: true }, () => {
  test('the scene and every mesh can be fetched, also behind a path prefix', async (t) => {
    const proxy = await startProxy(shared.url, '/site/vr');
    t.after(proxy.stop);
    const room = await join(t, roomUrl('prefixed', `${proxy.url}?room=prefixed`), { reconnect: false });
    const scene = await room.scene();
    assert.equal(scene.name, 'workshop');
    for (const { mesh } of [...scene.world, ...room.objects.values()]) {
      assert.match(await (await fetch(mesh)).text(), /^glTF/);
    }
    assert.deepEqual(proxy.strays, []);

    const closing = next(room, 'close');
    proxy.stop();
    const { code, retry } = await closing;
    assert.deepEqual({ code, retry, connected: room.connected }, { code: 'lost', retry: true, connected: false });
  });

  test('a connection that cannot be made says why', async (t) => {
    assert.equal(roomUrl('a', 'https://example.com/vr/index.html?x=1#y').href, 'wss://example.com/vr/rooms/a');
    assert.throws(() => roomUrl('two words', shared.url), { code: 'bad_url', message: /two words/ });
    await assert.rejects(connect('localhost:7440'), { code: 'bad_url' });
    await assert.rejects(connect(shared.url), { code: 'bad_url', message: /\/rooms\/NAME/ });
    await assert.rejects(connect(roomUrl('new', shared.url), { ...PATIENT, scene: 'castle' }), (error) => {
      assert.ok(error instanceof HoldfastError && !error.retry);
      return /castle/.test(error.message);
    });

    let hangUp = false;
    const mute = createServer((socket) => (hangUp ? socket.destroy() : socket.on('error', () => {}).resume()));
    await once(mute.listen(0, '127.0.0.1'), 'listening');
    t.after(() => mute.close());
    const url = `ws://127.0.0.1:${mute.address().port}/rooms/a`;
    await assert.rejects(connect(url, { timeout: 0.2 }), { code: 'timeout', retry: true });
    hangUp = true;
    await assert.rejects(connect(url, PATIENT), { code: 'unreachable', retry: true, message: /cannot connect to 127\.0\.0\.1/ });
  });

  test('behind TLS and a path prefix, the address of the page is all that it needs', async (t) => {
    const folder = sceneFolder({});
    t.after(folder.remove);
    const [key, cert] = [folder.path('key.pem'), folder.path('cert.pem')];
    await run('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '1', '-subj', '/CN=test',
      '-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert]);
    const prefixed = await startProxy(shared.url, '/site/vr');
    t.after(prefixed.stop);
    const port = await relay(t, createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }), new URL(prefixed.url).port);
    const program = `
      import { connect, roomUrl } from '${new URL('../../../clients/js/dist/index.js', import.meta.url)}';
      globalThis.location = new URL('https://127.0.0.1:${port}/site/vr/?room=secure');
      const room = await connect(roomUrl('secure'), { timeout: ${PATIENT.timeout} });
      console.log(JSON.stringify([room.view().you.feet, room.objects.get(1).mesh]));
      room.close();`;
    const { stdout } = await run(process.execPath, ['--input-type=module', '-e', program], { env: { NODE_EXTRA_CA_CERTS: cert } });
    const [feet, mesh] = JSON.parse(stdout);
    near(feet, [0, 0, 1], 1e-3);
    assert.ok(mesh.startsWith(`https://127.0.0.1:${port}/site/vr/scenes/`), mesh);
    assert.deepEqual(prefixed.strays, []);
  });

  // The server tells its own standstill from a client's silence by the machine's clock, so these seconds are real.
  test('a hold, and a connection that only answers pings, outlast a server that stands still for 10 s', async (t) => {
    const server = await serveFor(t);
    const [room, idle] = [await join(t, server.roomUrl('a')), await PlainClient.join(server.roomUrl('a'))];
    const holding = await liftMug(room);
    const heard = collect(room, 'reconnect');
    process.kill(server.pid, 'SIGSTOP');
    Promise.all([next(room, 'disconnect'), sleep(10_000)]).then(() => process.kill(server.pid, 'SIGCONT'));
    await sendUntil(room, holding, () => heard.length > 0 && room.you.seq > 10);
    await idle.sync();
    assert.deepEqual([idle.all('error'), idle.all('event', { kind: 'release' }), room.you.right.holding], [[], [], MUG.id]);
  });

  test('when the server is replaced, the user comes back as a new one, with a fresh token each time', async (t) => {
    const { via, replace } = await replaceable(t);
    let asked = 0;
    const room = await join(t, via.roomUrl('a'), { token: async () => `token-${++asked}` });
    await goTo(room, [2, 2]);
    const heard = collect(room, 'disconnect', 'reconnect');
    await replace();
    await sendUntil(room, { move: [0, 1] }, () => heard.length === 2 && room.you.feet[2] > 1.1);
    assert.deepEqual([heard[0][1].code, heard[1][1], room.you.feet[0]], ['shutdown', { resumed: false }, 0]);
    assert.ok(asked >= 2);
  });

  for (const [what, file] of [['another scene', 'yard.obj'], ['its scene edited', 'workshop.obj']]) {
    test(`a room that comes back with ${what} ends, and says so`, async (t) => {
      const { via, replace } = await replaceable(t);
      const folder = sceneFolder({ [file]: WALLED_FLOOR });
      t.after(folder.remove);
      const room = await join(t, via.roomUrl('a'));
      const closing = next(room, 'close');
      await replace({ args: [folder.path(file)] });
      assert.equal((await closing).code, 'scene_changed');
    });
  }

  test('a room that is made again after a restart is made on the scene that it had', async (t) => {
    const folder = sceneFolder({ 'yard.obj': WALLED_FLOOR, 'hall.obj': WALLED_FLOOR });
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
    const folder = sceneFolder({ 'workshop.obj': WALLED_FLOOR });
    t.after(folder.remove);
    failing = true;
    await replace({ args: [folder.path('workshop.obj')] });
    await until(() => failed >= 3);
    const witness = await join(t, via.roomUrl('a'), { role: 'spectator' });
    assert.deepEqual([[...witness.users.values()].map(({ name }) => name), room.connected], [['Only'], false]);
  });

  test('a scene that arrives cut short, or not at all, is refused with the cause', async (t) => {
    const spoil = (change) => (near, far) => near.prependListener('data', (bytes) => bytes.includes('baked.bin') && change(bytes, far, near));
    const missing = await relay(t, createServer(), shared.port, spoil((bytes) => bytes.write('bakes', bytes.indexOf('baked.bin'))));
    await assert.rejects(connect(`ws://127.0.0.1:${missing}/rooms/spoilt`, PATIENT), { code: 'solver', message: /HTTP status 404/, retry: true });
    // A download goes on for as long as it gets further, so no try may.
    const headOnly = (_, far, near) => far.unpipe().once('data', (bytes) => near.end(bytes.subarray(0, bytes.indexOf('\r\n\r\n') + 4))).resume();
    const short = await relay(t, createServer(), shared.port, spoil(headOnly));
    await assert.rejects(connect(`ws://127.0.0.1:${short}/rooms/spoilt`, PATIENT), { code: 'solver', message: /cannot fetch/ });
  });
});
