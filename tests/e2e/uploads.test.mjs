// Scenes that are uploaded, replaced and deleted while one server runs. Every answer is also held to docs/openapi.json.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { inflateSync } from 'node:zlib';

import { Gltf, glbOf } from './scenes/support/gltf-builder.mjs';
import { apiOf, assertRefused, expect, named, unseenSuccesses } from './support/api.mjs';
import { makeCertificate, SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { getOnce, refusalOf } from './support/refusals.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { eventually, runHoldfast, serveFor } from './support/server.mjs';
import { bakerOf, bomb, drawnAt, freezeBaker, hall, sceneNames } from './support/uploads.mjs';

/** A data folder for one test, on which `serve(args, env)` starts a server with the scene `floor`. */
function folderFor(t) {
  const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR });
  const servers = [];
  t.after(async () => {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    folder.remove();
  });
  async function serve(args = [], env = {}, prefix = []) {
    const server = await serveFor(t, { args: ['--data', folder.path('data'), ...args, folder.path('floor.obj')], env, prefix });
    servers.push(server);
    return { server, api: apiOf(server, env.HOLDFAST_SECRET && signToken({ role: 'instructor' })) };
  }
  return { path: folder.path, serve, stored: () => (existsSync(folder.path('data/uploads')) ? readdirSync(folder.path('data/uploads')) : []) };
}

/** Sends the head of an upload, and no body. `heard(pattern)` waits for that in the answer. */
function begin(server, name, length, headers = '') {
  const socket = connect(server.port, '127.0.0.1').on('error', () => {});
  let answer = '';
  socket.on('data', (bytes) => (answer += bytes));
  socket.write(`PUT /api/scenes/${name} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n${headers}\r\n`);
  return { socket, heard: (pattern) => eventually(() => pattern.test(answer), () => `${pattern} in ${answer}`) };
}

const stopsCleanly = async (server) => assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());

describe('uploads', { concurrency: 2 }, () => {
  test('a GLB becomes a scene, is replaced under its users, outlasts a restart, and is deleted', async (t) => {
    const folder = folderFor(t);
    const { server, api } = await folder.serve();
    const [first, second] = [hall(), hall({ size: 30, objects: ['tray'] })];
    writeFileSync(folder.path('hall.glb'), first);
    const inspected = JSON.parse(runHoldfast(['inspect', '--json', '--map', folder.path('hall.svg'), folder.path('hall.glb')]).stdout);
    const { map, version, replaces, rooms, ...report } = await expect(200, api('PUT', '/scenes/hall?dry_run=true&map=true', first));
    assert.deepEqual([report, map, replaces, rooms], [inspected, readFileSync(folder.path('hall.svg'), 'utf8'), false, []]);
    assert.deepEqual([await sceneNames(api), folder.stored()], [['floor'], []]);

    assert.equal((await expect(201, api('PUT', '/scenes/hall', first, { 'if-none-match': '*' }))).version, version);
    await assertRefused(api('PUT', '/scenes/hall', second, { 'if-none-match': '*' }), 412, 'scene_exists');
    const user = await PlainClient.join(server.roomUrl('class'), { scene: 'hall', scene_changes: true });
    const old = user.welcome.scene.url;
    assert.deepEqual(await drawnAt(server, old), first);
    await expect(200, api('PATCH', '/rooms/class/objects/1', { position: [3, 0.001, 3] }));
    const { id } = await expect(201, api('POST', '/rooms/class/recordings'));
    await expect(200, api('PUT', '/scenes/hall', first));

    const orphansOf = (answer) => answer.rooms.map(({ name, orphans }) => [name, orphans[0].name]);
    assert.deepEqual(orphansOf(await expect(200, api('PUT', '/scenes/hall?dry_run', second))), [['class', 'plate']]);
    assert.deepEqual((await user.sync(), user.all('event', { kind: 'scene_changed' })), []);
    assert.deepEqual(orphansOf(await expect(200, api('PUT', '/scenes/hall', second))), [['class', 'plate']]);
    await user.first('event', { kind: 'scene_changed' });
    for (const path of [user.all('welcome').at(-1).scene.url, '/scenes/hall/scene.json']) assert.deepEqual(await drawnAt(server, path), second);
    assert.equal((await expect(200, api('GET', `/rooms/class/recordings/${id}`))).welcome.scene.url, old);
    assert.deepEqual(await drawnAt(server, old), first);
    await expect(204, api('DELETE', `/rooms/class/recordings/${id}`));
    await eventually(async () => (await getOnce(server.url + old)).status === 404);

    await assertRefused(api('DELETE', '/scenes/hall'), 409, 'scene_in_use', /class/);
    await user.close();
    await stopsCleanly(server);
    const next = await folder.serve();
    assert.deepEqual(await drawnAt(next.server, '/scenes/hall/scene.json'), second);
    assert.deepEqual(await expect(200, next.api('DELETE', '/scenes/hall')), { rooms: ['class'] });
    assert.deepEqual([await sceneNames(next.api), folder.stored()], [['floor'], []]);
    await assertRefused(next.api('DELETE', '/scenes/hall'), 404, 'not_found');
    await expect(201, next.api('PUT', '/scenes/hall', first));
    assert.equal(named((await expect(200, next.api('GET', '/rooms/class'))).objects, 'plate').pose[0], 3);
    await stopsCleanly(next.server);
  });

  test('an upload may stand in for a scene of the command line, and any text that is a name stays that name', async (t) => {
    const folder = folderFor(t);
    const { server, api } = await folder.serve();
    await assertRefused(api('DELETE', '/scenes/floor'), 409, 'not_uploaded');
    const user = await PlainClient.join(server.roomUrl('class'), { scene_changes: true });
    await expect(200, api('PUT', '/scenes/floor', hall()));
    await user.first('event', { kind: 'scene_changed' });
    await expect(204, api('DELETE', '/scenes/floor'));
    await user.until(() => user.all('event', { kind: 'scene_changed' }).length === 2);
    assert.equal(String(await drawnAt(server, user.all('welcome').at(-1).scene.url)), WALLED_FLOOR);

    const names = ['Größe #2 a+b 50%?.v1.2', '-rf', 'x'.repeat(128)];
    for (const name of names) assert.equal((await expect(201, api('PUT', `/scenes/${encodeURIComponent(name)}`, hall()))).name, name);
    for (const name of ['.hidden', 'a%5Cb', 'x'.repeat(129), 'x'.repeat(300), '%FF', 'a%09b']) await assertRefused(api('PUT', `/scenes/${name}`, hall()), 400, 'invalid', /name/);
    await stopsCleanly(server);
    const next = await folder.serve();
    assert.deepEqual((await sceneNames(next.api)).sort(), ['floor', ...names].sort());
    const { welcome } = await PlainClient.join(next.server.roomUrl('other'), { scene: names[0] });
    assert.deepEqual(await drawnAt(next.server, welcome.scene.url), hall());
  });

  test("a bad file gets 400 and changes nothing, and no file reaches the server's own", async (t) => {
    const folder = folderFor(t);
    const { server, api } = await folder.serve([], {}, ['env', '-C', folder.path('')]);
    const { version } = await expect(201, api('PUT', '/scenes/hall', hall()));
    const gltf = new Gltf();
    const bytes = gltf.detach(0, '');
    for (const place of ['', 'data/', 'data/uploads/']) writeFileSync(folder.path(`${place}wall.bin`), bytes);
    const outside = ['wall.bin', '../wall.bin', folder.path('wall.bin'), `file://${folder.path('wall.bin')}`, 'hall.glb'];
    const bad = [
      [Buffer.alloc(0), /empty/],
      [Buffer.from(WALLED_FLOOR), /not a GLB/],
      [hall().subarray(0, 200), /hall\.glb/],
      [glbOf(new Gltf().with([{ mesh: 7 }])), /mesh/],
      ...outside.map((uri) => [glbOf(gltf.with(undefined, { buffers: [{ uri, byteLength: bytes.length }] })), /buffers\[0\]/]),
    ];
    for (const [glb, cause] of bad) await assertRefused(api('PUT', '/scenes/hall', glb), 400, 'bad_scene', cause);
    assert.equal(named((await expect(200, api('GET', '/scenes'))).scenes, 'hall').version, version);
    assert.deepEqual(readFileSync(folder.path('data/uploads/hall.glb')), hall());

    writeFileSync(folder.path('private.png'), Buffer.from('89504e470d0a1a0a', 'hex'));
    const { files, warnings } = await expect(200, api('PUT', '/scenes/hall', hall({ more: { images: [{ uri: 'private.png' }] } })));
    assert.deepEqual([files, /private\.png/.test(warnings)], [['0/hall.glb'], true]);
    assert.equal((await getOnce(`${server.url}/scenes/hall/files/0/private.png`)).status, 404);
    await stopsCleanly(server);
  });

  test('a scene with every kind of machine is the same uploaded as from the command line', async (t) => {
    const folder = folderFor(t);
    const extras = [
      { object: true, joint: { type: 'hinge', axis: [0, 1, 0], min: 0, max: 90, labels: { min: 'shut', max: 'open' }, tool: ['n1'] } },
      { object: true, requires: [{ object: 'n0', at: 'open' }, { zone: 'n3' }] },
      { socket: true, accepts: ['n1'], parent: 'n0' },
      { zone: true, parent: 'n0' },
      { layer: 'scaffold' },
      { layer: ['scaffold', 'upstairs'] },
    ];
    const nodes = extras.map((each, i) => ({ name: `n${i}`, mesh: each.socket || each.zone ? undefined : 0, translation: [2 * i, 1, -2], extras: each }));
    const glb = glbOf(new Gltf().with([{ mesh: 0, rotation: [-0.7071068, 0, 0, 0.7071068], scale: [20, 20, 1], translation: [-10, 0, 10] }, ...nodes]));
    writeFileSync(folder.path('plant.glb'), glb);
    const { server, api } = await folder.serve([folder.path('plant.glb')]);
    async function look(room) {
      const { welcome } = await PlainClient.join(server.roomUrl(room), { scene: 'plant' });
      const files = await Promise.all(['scene.json', 'baked.bin', 'picture.png'].map(async (file) => (await fetch(new URL(file, server.url + welcome.scene.url))).arrayBuffer()));
      return [files, welcome.scene.version, welcome.objects, welcome.sockets, welcome.zones, welcome.layers];
    }
    const before = await look('before');
    const { objects, sockets, zones, layers } = await expect(200, api('PUT', '/scenes/plant', glb));
    assert.deepEqual([objects[0].joint.labels.max, objects[1].requires.length, sockets.length, zones.length, layers.length], ['open', 2, 1, 1, 2]);
    assert.deepEqual(await look('after'), before);
    await stopsCleanly(server);
  });

  test('a bake that takes too much, crashes or is given up ends alone, and rooms go on meanwhile', async (t) => {
    const folder = folderFor(t);
    const small = await folder.serve(['--bake-memory', '100']);
    await assertRefused(small.api('PUT', '/scenes/huge', bomb()), 400, 'bad_scene', /100 MB of memory/);
    await stopsCleanly(small.server);
    const brief = await folder.serve(['--bake-time', '1']);
    await assertRefused(brief.api('PUT', '/scenes/huge', bomb()), 400, 'bad_scene', /limit of 1 s/);
    await stopsCleanly(brief.server);

    const { server, api } = await folder.serve(['--bake-time', '600']);
    const crashing = api('PUT', '/scenes/huge', bomb());
    const baker = await freezeBaker(server);
    await (await PlainClient.join(server.roomUrl('class'))).states(3);
    assert.deepEqual(await sceneNames(api), ['floor']);
    process.kill(baker, 'SIGKILL');
    await assertRefused(crashing, 400, 'bad_scene', /lack of memory/);

    const glb = bomb();
    const { socket } = begin(server, 'huge', glb.length);
    socket.write(glb);
    await freezeBaker(server);
    socket.destroy();
    await eventually(() => !bakerOf(server));
    await expect(201, api('PUT', '/scenes/hall', hall()));

    begin(server, 'half', glb.length).socket.write(glb.subarray(0, 1000));
    begin(server, 'huge', glb.length).socket.write(glb);
    await freezeBaker(server);
    await stopsCleanly(server);
    assert.deepEqual(folder.stored(), ['hall.glb']);
  });

  test('a body is read only from someone who may send it, within the limits, and arrives whole', async (t) => {
    const folder = folderFor(t);
    const { server, api } = await folder.serve(['--max-upload-size', '12', '--upload-space', '15'], { HOLDFAST_SECRET: SECRET });
    const large = hall({ padding: 9e6 });
    const put = async (token, body) => (await fetch(`${server.url}/api/scenes/hall`, { method: 'PUT', body, headers: token && { authorization: `Bearer ${token}` } })).status;
    const tokens = [undefined, signToken(), signToken({ role: 'instructor', room: 'class' })];
    assert.deepEqual(await Promise.all(tokens.map((token) => put(token, large))), [401, 403, 403]);
    for (const token of tokens.slice(1)) await assertRefused(apiOf(server, token)('DELETE', '/scenes/floor'), 403, 'forbidden');
    assert.equal(await put(signToken({ role: 'instructor' }), Buffer.alloc(12e6 + 1)), 413);

    const allowed = `Authorization: Bearer ${signToken({ role: 'instructor' })}\r\nExpect: 100-continue\r\n`;
    await begin(server, 'hall', 1e12, allowed).heard(/^HTTP\/1.1 413 [^]*12 MB/);
    await begin(server, 'hall', 100, 'Expect: 100-continue\r\n').heard(/^HTTP\/1.1 401 /);
    const waiting = Array.from({ length: 4 }, () => begin(server, 'hall', 12e6, allowed));
    await Promise.all(waiting.map(({ heard }) => heard(/100 Continue/)));
    await assertRefused(api('PUT', '/scenes/hall', hall()), 503, 'overloaded');
    for (const { socket } of waiting) socket.destroy();
    await eventually(() => server.log().match(/cut short/g)?.length === waiting.length);

    const { socket, heard } = begin(server, 'hall', large.length, allowed);
    await heard(/100 Continue/);
    socket.write(large);
    await heard(/201 Created[^]*}\n$/);
    socket.write('GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n');
    await heard(/ok\n$/);
    socket.destroy();
    assert.ok(readFileSync(folder.path('data/uploads/hall.glb')).equals(large));
    await assertRefused(api('PUT', '/scenes/second', large), 409, 'uploads_full', /15 MB/);
    await expect(200, api('PUT', '/scenes/hall', hall({ padding: 10e6 })));
    await stopsCleanly(server);
  });

  test('a large body arrives whole over TLS, and a disk that cannot take it keeps the old scene', async (t) => {
    const folder = folderFor(t);
    const { cert, key, pem: ca } = makeCertificate(folder.path('tls'), 'uploads');
    const { server } = await folder.serve(['--tls-cert', cert, '--tls-key', key], {}, ['prlimit', '--fsize=6000000']);
    async function put(glb) {
      const [response] = await once(request(`${server.url}/api/scenes/hall`, { method: 'PUT', ca, agent: false }).on('error', () => {}).end(glb), 'response');
      return [response.statusCode, (await json(response)).error?.code];
    }
    const large = hall({ padding: 5e6 });
    assert.deepEqual([await put(large), await put(hall({ padding: 9e6 }))], [[201, undefined], [500, 'storage_failed']]);
    assert.ok(readFileSync(folder.path('data/uploads/hall.glb')).equals(large));
    await stopsCleanly(server);
  });

  test('a stored upload that no longer loads is reported, and its rooms wait for it', async (t) => {
    const folder = folderFor(t);
    const first = await folder.serve();
    for (const name of ['hall', 'annex', 'yard']) await expect(201, first.api('PUT', `/scenes/${name}`, hall()));
    await expect(201, first.api('PUT', '/rooms/class', { scene: 'hall' }));
    await expect(200, first.api('PATCH', '/rooms/class/objects/1', { locked: true }));
    await first.server.stop();
    for (const name of ['hall', 'annex']) truncateSync(folder.path(`data/uploads/${name}.glb`), 100);

    const { server, api } = await folder.serve();
    await server.logged('level=error event=scene_unloadable scene=hall');
    const { scenes, unloadable } = await expect(200, api('GET', '/scenes'));
    assert.deepEqual([scenes, unloadable].map((list) => list.map(({ name }) => name)), [['floor', 'yard'], ['annex', 'hall']]);
    assert.equal((await refusalOf(server.roomUrl('class'))).code, 'storage_failed');
    assert.equal((await refusalOf(server.roomUrl('new'), { scene: 'hall' })).code, 'unknown_scene');
    await expect(204, api('DELETE', '/scenes/annex'));
    await expect(200, api('PUT', '/scenes/hall', hall()));
    assert.equal(named((await PlainClient.join(server.roomUrl('class'))).welcome.objects, 'plate').locked, true);
    assert.deepEqual((await expect(200, api('GET', '/scenes'))).unloadable, []);
    await stopsCleanly(server);
  });

  test('whoever may create a room sees the scenes, each with its picture', async (t) => {
    const { server, api } = await folderFor(t).serve(['workshop'], { HOLDFAST_SECRET: SECRET });
    await expect(201, api('PUT', '/scenes/hall', hall()));
    const guest = apiOf(server, signToken({ room: 'class' }));
    const { scenes, ...rest } = await expect(200, guest('GET', '/scenes'));
    assert.deepEqual(scenes.map(({ name, uploaded }) => [name, uploaded]), [['workshop', false], ['floor', false], ['hall', true]]);
    assert.deepEqual(rest, { upload: { max_bytes: 500e6, refusal: 'forbidden' } });
    for (const { picture } of scenes) {
      const answer = await fetch(server.url + picture);
      const png = Buffer.from(await answer.arrayBuffer());
      assert.deepEqual([answer.headers.get('content-type'), png.readUInt32BE(16), png.readUInt32BE(20)], ['image/png', 480, 360]);
      const middleRow = inflateSync(png.subarray(41, -16)).subarray(180 * 1921 + 1, 181 * 1921);
      assert.equal(middleRow[240 * 4 + 3], 255, picture);
    }

    await expect(201, api('PUT', '/rooms/class', { scene: 'hall' }));
    assert.deepEqual(await sceneNames(guest), ['hall']);
    assert.deepEqual((await expect(200, api('GET', '/scenes?room=class'))).room, { name: 'class', scene: 'hall' });
    await assertRefused(guest('GET', '/scenes?room=other'), 403, 'wrong_room');
    await assertRefused(apiOf(server)('GET', '/scenes'), 401, 'token_required');
  });

  test('the versions that recordings keep have a limit, which deleting a recording lifts', async (t) => {
    const folder = folderFor(t);
    const { server, api } = await folder.serve(['--recording-space', '1']);
    const kept = () => readdirSync(folder.path('data/scene-versions')).filter((name) => name.endsWith('.hfs'));
    await expect(201, api('PUT', '/scenes/hall', hall({ padding: 1e6 })));
    const user = await PlainClient.join(server.roomUrl('class'), { scene: 'hall', scene_changes: true });
    await expect(201, api('POST', '/rooms/class/recordings'));
    await expect(200, api('PUT', '/scenes/hall', hall({ size: 30, padding: 1e6 })));
    await user.first('event', { kind: 'recording_stopped', reason: 'recordings_full' });
    assert.equal(kept().length, 1);

    for (const { id } of (await expect(200, api('GET', '/rooms/class/recordings'))).recordings) await expect(204, api('DELETE', `/rooms/class/recordings/${id}`));
    await eventually(() => kept().length === 0);
    for (let i = 0; i < 2; i++) {
      const { id } = await expect(201, api('POST', '/rooms/class/recordings'));
      await expect(200, api('POST', `/rooms/class/recordings/${id}/stop`));
    }
    assert.deepEqual([kept().length, user.all('event', { reason: 'recordings_full' }).length], [1, 1]);
  });

  test('what a room had on a deleted scene comes back with it, though the room was used on another meanwhile', async (t) => {
    const folder = folderFor(t);
    let { server, api } = await folder.serve();
    const objects = async (scene) => (await expect(200, api('PATCH', '/rooms/class', { scene }))).objects;
    const spawn = (like, name) => expect(201, api('POST', '/rooms/class/objects', { like, name, position: [2, 0.001, 2] }));
    await expect(201, api('PUT', '/scenes/hall', hall()));
    await expect(201, api('PUT', '/scenes/shed', hall({ objects: ['tray'] })));
    const start = named((await expect(201, api('PUT', '/rooms/class', { scene: 'hall' }))).objects, 'plate').pose;
    await expect(200, api('PATCH', '/rooms/class/objects/1', { position: [3, 0.001, 3] }));
    await spawn('plate', 'spare plate');
    await stopsCleanly(server);

    ({ server, api } = await folder.serve());
    await expect(200, api('DELETE', '/scenes/hall'));
    await expect(201, api('PUT', '/rooms/class', { scene: 'shed' }));
    await spawn('tray', 'spare tray');
    await expect(201, api('PUT', '/scenes/hall', hall()));
    const back = await objects('hall');
    assert.deepEqual([back.map(({ name }) => name).sort(), Math.round(named(back, 'plate').pose[0])], [['plate', 'spare plate'], 3]);
    assert.deepEqual((await objects('shed')).map(({ name }) => name).sort(), ['spare tray', 'tray']);

    // A save that the room has gone on from is spent, so a reset holds.
    await expect(200, api('POST', '/rooms/class/reset'));
    assert.deepEqual((await objects('hall')).map(({ pose }) => pose), [start]);
    await stopsCleanly(server);
  });

  test('with no --data there is nowhere to keep an upload', async (t) => {
    const api = apiOf(await serveFor(t, { args: ['workshop'] }));
    assert.equal((await expect(200, api('GET', '/scenes'))).upload.refusal, 'no_storage');
    await assertRefused(api('PUT', '/scenes/hall', hall()), 409, 'no_storage', /--data/);
  });
});

test('every success that the OpenAPI file describes for scenes has been seen above', () => {
  assert.deepEqual(unseenSuccesses().filter((answer) => answer.includes('/scenes')), []);
});
