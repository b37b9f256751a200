// A room goes over to another scene, or to an edited one: with its users in it, asleep, and between two runs.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { connect } from '../../clients/js/dist/index.js';
import { openReplay, recordingUrl } from '../../clients/js/dist/replay/index.js';
import { apiOf, assertRefused, expect, named } from './support/api.mjs';
import { assertNear, tryCommand } from './support/commands.mjs';
import { startDelayProxy } from './support/delay-proxy.mjs';
import { resumeOn } from './support/nodes.mjs';
import { PackedClient } from './support/packed-client.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { closeOn, moveHand, standAt } from './support/plain-hand.mjs';
import { redisFor } from './support/redis.mjs';
import { act, collect, near, next, sendUntil, settle, until } from './support/sdk.mjs';
import { controller, take } from './support/sdk-hands.mjs';
import { eventually, serveFor } from './support/server.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { box, STORAGE_SCENE } from './support/storage-scene.mjs';
import { drawnAt, hall } from './support/uploads.mjs';

const [IDLE, DROPPED, RACKED, HELD, SLIDE] = STORAGE_SCENE.objects;
const SHELF = { mesh: 'shelf.obj', position: [5, 0.5, 5], layer: 'shelf' };
const BAY = { name: 'bay', position: [0, 1, 0], size: [4, 2, 4] };

const FIRST = { ...STORAGE_SCENE, world: [...STORAGE_SCENE.world, SHELF], zones: [BAY] };

// Every id is another, `idle` is elsewhere, there is a wall at z = 2, and the origin has moved.
const EXTENDED = {
  ...FIRST,
  world: [...FIRST.world, { mesh: 'wall.obj', position: [0, 1.5, 2] }, { mesh: 'shelf.obj', position: [600, 0, 0] }],
  objects: [{ ...IDLE, name: 'new', position: [3, 1, 0] }, { ...IDLE, position: [2, 1, 0] }, DROPPED, RACKED, HELD, SLIDE],
  zones: [BAY, { ...BAY, name: 'annex' }],
};

const RENAMED = {
  ...FIRST,
  world: [...STORAGE_SCENE.world, { ...SHELF, layer: 'rack' }, { mesh: 'shelf.obj', position: [-4, 0.5, 4] }],
  objects: [{ ...IDLE, name: 'spare' }, { ...DROPPED, name: 'bar' }, RACKED, HELD, { ...SLIDE, joint: { ...SLIDE.joint, type: 'hinge', max: 90 } }],
  sockets: [{ ...STORAGE_SCENE.sockets[0], name: 'hook', position: [3, 1, -1] }],
};

function folderFor(t) {
  const meshes = { 'floor.obj': WALLED_FLOOR, 'bar.obj': box(0.03, 0.12, 0.03), 'shelf.obj': box(1, 1, 1), 'wall.obj': box(8, 3, 0.1) };
  const folder = sceneFolder({ ...meshes, 'first.json': FIRST, 'extended.json': EXTENDED, 'renamed.json': RENAMED });
  t.after(folder.remove);
  return folder;
}

async function start(t, { folder = folderFor(t), env } = {}) {
  const scenes = ['first', 'extended', 'renamed'].map((name) => folder.path(`${name}.json`));
  const server = await serveFor(t, { args: ['--threads', '1', ...(env ? [] : ['--data', folder.path('data')]), ...scenes], env });
  const api = apiOf(server);
  const call = (method, path, body, status = 200) => expect(status, api(method, `/rooms/class${path}`, body));
  return { ...server, api, call, address: server.roomUrl('class'), change: (scene) => call('PATCH', '', { scene }) };
}

async function joinBySdk(t, server, options) {
  const room = await connect(server.address, { timeout: 600, ...options });
  t.after(() => room.close());
  return room;
}

async function proxyFor(t, server, delay) {
  const proxy = await startDelayProxy(server.url, delay);
  t.after(proxy.stop);
  return { ...proxy, address: proxy.roomUrl('class') };
}

/** Leaves something of every kind that a room stores. */
async function furnish({ call }) {
  const { objects } = await call('PUT', '', {}, 201);
  const patch = (name, body) => call('PATCH', `/objects/${named(objects, name).id}`, body);
  await patch('dropped', { position: [1, 1, 1] });
  await call('POST', '/objects', { like: 'racked', name: 'sunk', position: [4, 0, 1] }, 201);
  await patch('held', { position: [-4, 0.5, 4] });
  await patch('racked', { position: FIRST.sockets[0].position });
  await patch('slide', { value: 0.4 });
  await patch('idle', { locked: true });
  await call('POST', '/objects', { like: 'dropped', name: 'copy', position: [2, 1, 1] }, 201);
  await call('POST', '/objects', { like: 'held', name: 'spare', position: [3, 1, 1] }, 201);
  return call('PATCH', '/layers', { name: 'shelf', on: false });
}

const ORPHANED = ['copy copy missing', 'copy spare name_taken', 'layer shelf missing', 'object dropped missing', 'object held blocked',
  'object idle missing', 'object racked no_socket', 'object slide changed'];
const orphansOf = ({ orphans }) => orphans.map(({ kind, name, reason }) => `${kind} ${name} ${reason}`).sort();

function assertFurnished(room, furnished) {
  for (const { name, pose, socket, locked, value, like } of furnished.objects) {
    const now = named(room.objects, name);
    assertNear(now.pose, pose);
    assert.deepEqual([now.socket, now.locked, now.value, now.like], [socket, locked, value, like], name);
  }
  assert.deepEqual([room.objects.length, room.layers, room.orphans], [furnished.objects.length, furnished.layers, []]);
}

describe('changing over', { concurrency: 3 }, () => {
  test('objects are matched by name, and one that nobody moved follows the file', async (t) => {
    const server = await start(t);
    await assertRefused(server.api('PATCH', '/rooms/class', { scene: 'extended' }), 404, 'unknown_room');
    const before = await furnish(server);
    await assertRefused(server.api('PATCH', '/rooms/class', { scene: 'moon' }), 400, 'unknown_scene', /moon/);
    await assertRefused(server.api('PATCH', '/rooms/class', {}), 400, 'invalid', /scene/);
    const after = await server.change('extended');
    const followed = before.objects.map((object) => (object.name === 'idle' ? { ...object, pose: [2, 1, 0] } : object));
    assertFurnished(after, { ...before, objects: [...followed, { name: 'new', pose: [3, 1, 0], locked: false }] });
    assert.equal(named(after.objects, 'copy').id, named(before.objects, 'copy').id);
    await server.change('extended');
    assert.deepEqual((await server.call('GET', '/events?kind=scene_changed')).events.map(({ name }) => name), ['extended']);
  });

  test('what an edit orphans is reported, outlasts a restart and a further edit, and comes back', async (t) => {
    const folder = folderFor(t);
    let server = await start(t, { folder });
    const furnished = await furnish(server);
    const renamed = await server.change('renamed');
    assert.deepEqual(orphansOf(renamed), ORPHANED);
    assert.equal(named(renamed.orphans, 'copy').message, 'The scene has no object named "dropped", so its copy "copy" is gone.');
    assertNear(named(renamed.objects, 'held').pose, HELD.position);
    await server.logged(/orphaned.*class.*count=8/);
    await server.stop();

    writeFileSync(folder.path('renamed.json'), JSON.stringify({ ...RENAMED, spawn: [{ position: [1, 0, 0] }] }));
    server = await start(t, { folder });
    assert.deepEqual(orphansOf(await server.call('PUT', '')), ORPHANED);
    assertFurnished(await server.change('first'), furnished);
    const { events } = await server.call('GET', '/events?kind=orphaned,restored');
    const logged = (kind) => events.filter((event) => event.kind === kind).map((event) => event.object_name ?? event.name).sort();
    const names = ORPHANED.map((line) => line.split(' ')[1]).sort();
    assert.deepEqual([logged('orphaned'), logged('restored')], [names, names]);
  });

  test('an edit on disk orphans in the same way, and a move or a reset forgets', async (t) => {
    const folder = folderFor(t);
    let server = await start(t, { folder });
    async function edit(manifest) {
      await server.stop();
      writeFileSync(folder.path('first.json'), JSON.stringify(manifest));
      server = await start(t, { folder });
    }
    const furnished = await furnish(server);
    await edit(RENAMED);
    assert.deepEqual(orphansOf(await server.call('GET', '')), ORPHANED);
    await server.call('PUT', '');
    await server.logged(/orphaned/);
    await edit(FIRST);
    assertFurnished(await server.call('PUT', ''), furnished);

    const { objects } = await server.change('renamed');
    await server.call('PATCH', `/objects/${named(objects, 'held').id}`, { position: [0, 2, 0] });
    assertNear(named((await server.change('first')).objects, 'held').pose, [0, 2, 0]);
    await server.change('renamed');
    assert.deepEqual((await server.call('POST', '/reset')).orphans, []);
    assert.equal((await server.change('first')).objects.length, FIRST.objects.length);
  });

  test('a plain client goes on with its inputs and its hold, and is told by events', async (t) => {
    const server = await start(t);
    const client = await PlainClient.join(server.address);
    await client.act(0, () => ({}));
    await closeOn(client, HELD.position);
    await moveHand(client, 0.1, (progress) => [0, 1.2 + 0.2 * progress, -0.5], 1);
    const after = await server.change('extended');
    await moveHand(client, 0.2, (progress) => [0, 1.4 + 0.2 * progress, -0.5], 1);

    const known = new Map(client.welcome.objects.map(({ id, name }) => [id, name]));
    for (const { type, kind, object, item, objects } of client.received) {
      if (kind === 'removed') assert.ok(known.delete(object));
      if (kind === 'added') assert.ok(!known.has(object) && known.set(object, item.name));
      if (type === 'state') assert.ok(objects.every(({ id }) => known.has(id)));
    }
    assert.deepEqual(known, new Map(after.objects.map(({ id, name }) => [id, name])));
    assert.equal(known.get(client.you.right.holding), 'held');
    assertNear(client.objects.get(client.you.right.holding).pose, [0, 1.6, -0.5], 0.02);
    const own = client.all('event').filter(({ kind, user }) => user === client.id || kind === 'scene_changed');
    assert.deepEqual(own.map(({ kind, name }) => name ?? kind), ['bay', 'grab', 'extended', 'annex']);
    await client.act(1.5, () => ({ move: [0, 2] }));
    assertNear(client.you.feet, [0, 0, 1.748], 0.001);
    assert.deepEqual([client.all('welcome').length, client.all('error')], [1, []]);
  });

  test('a client that asks for it is welcomed again, and what it sent before that does not count', async (t) => {
    const server = await start(t);
    const client = await PlainClient.join(server.address, { scene_changes: true, role: 'instructor' });
    const packed = await PackedClient.join(server.address);
    await standAt(client, [1, 1]);
    const first = client.welcome;
    await server.change('extended');
    client.input({ move: [2, 0], ack: client.state.tick - 60 });
    assert.equal((await tryCommand(client, 'remove', { object: 1 })).error.code, 'scene_changed');
    await client.states(2);
    assert.deepEqual([client.welcome.scene.name, client.id, client.welcome.resume, client.you.seq], ['extended', first.id, first.resume, 0]);
    client.seq = 0;
    await client.act(0.1, () => ({ ack: client.state.tick }));
    assertNear(client.you.feet, [1, 0, 1]);
    assert.equal((await tryCommand(client, 'remove', { object: 1 })).error, undefined);

    assert.equal((await packed.ended()).reason, 'scene_changed');
    const back = await PackedClient.join(server.address, { resume: packed.welcome.resume });
    assert.deepEqual([packed.all('error')[0].retry, back.id, client.all('event', { kind: 'leave' })], [true, packed.id, []]);
  });

  test('the SDK follows over 150 ms of round trip with its hold and no correction, and so does a spectator', async (t) => {
    const server = await start(t);
    const room = await joinBySdk(t, await proxyFor(t, server));
    const spectator = await joinBySdk(t, server, { role: 'spectator' });
    const heard = collect(room, 'scene_changed', 'disconnect', 'reconnect', 'close', 'error', 'release', 'added', 'removed', 'join', 'leave');
    await act(room, 0, () => ({}));
    const at = await take(room, HELD.position);
    const holding = { right: controller([at[0], 1.4, at[2]], 1) };
    await sendUntil(room, holding, () => named([...room.objects.values()], 'held').pose[1] > 1.35);
    const [{ corrections }, before] = [room.stats, heard.length];

    const changing = server.change('extended');
    await sendUntil(room, { ...holding, move: [0.1, 0] }, () => room.sceneName === 'extended');
    await changing;
    assert.deepEqual(heard.slice(before).map(([name]) => name), [...Array(5).fill('removed'), ...Array(6).fill('added'), 'scene_changed']);
    await act(room, 1.2, () => ({ ...holding, move: [0, 2] }));
    await settle(room);
    near([room.view().you.feet[2], room.you.feet[2]], [1.748, 1.748], 0.001);
    assert.deepEqual([room.objects.get(room.you.right.holding).name, room.stats.corrections], ['held', corrections]);
    assert.deepEqual([[...room.zones.keys()], (await room.scene()).world.length], [['bay', 'annex'], 4]);
    await until(() => spectator.sceneName === 'extended' && spectator.users.get(room.id).avatar.feet[2] > 1.74);
  });

  test('the SDK ends up on the last of several quick changes, with every message in order', async (t) => {
    const server = await start(t);
    const room = await joinBySdk(t, server, { role: 'instructor' });
    const sender = await PlainClient.join(server.address);
    const [messages, trouble] = [collect(room, 'message'), collect(room, 'disconnect', 'close', 'error')];
    const scenes = Array.from({ length: 14 }, (_, i) => ['extended', 'first', 'renamed'][i % 3]);
    for (const [data, scene] of scenes.entries()) {
      await server.change(scene);
      sender.send({ type: 'message', topic: 'count', data });
      await act(room, (data % 4) / 60, () => ({ move: [0.1, 0] }));
    }
    await sendUntil(room, {}, () => messages.length === scenes.length);
    await act(room, 0.1, () => ({}));
    await settle(room);
    assert.deepEqual([room.sceneName, messages.map(([, { data }]) => data), trouble], ['first', [...scenes.keys()], []]);
    await room.command({ action: 'remove', object: 1 });
    assert.deepEqual([...room.objects.values()].map(({ name }) => name), ['dropped', 'racked', 'held', 'slide']);
  });

  test('an upload says what it orphans, and each part of a recording is replayed on its own version', async (t) => {
    const server = await start(t);
    const versions = [hall(), hall({ size: 30, objects: ['dish', 'cup'] })];
    const upload = async (bytes, query = '') => (await fetch(`${server.url}/api/scenes/hall${query}`, { method: 'PUT', body: bytes })).json();
    await upload(versions[0]);
    const room = await joinBySdk(t, server, { scene: 'hall' });
    await server.call('PATCH', '/objects/1', { position: [3, 1, 3] });
    const ids = [(await server.call('POST', '/recordings', undefined, 201)).id];
    await act(room, 0.2, () => ({ move: [1, 0] }));
    const orphaned = ({ rooms }) => rooms.map((each) => [each.name, ...orphansOf(each)]);
    assert.deepEqual([orphaned(await upload(versions[1], '?dry_run=true')), (await server.call('GET', '')).orphans], [[['class', 'object plate missing']], []]);
    const [answer] = await Promise.all([upload(versions[1]), next(room, 'scene_changed')]);
    assert.deepEqual(orphaned(answer), [['class', 'object plate missing']]);
    ids.push(room.recording);
    await server.call('POST', `/recordings/${ids[1]}/stop`);
    await Promise.all([upload(versions[0]), next(room, 'scene_changed')]);
    near(room.objects.get(1).pose, [3, 1, 3], 0.001);

    for (const [part, reason, names] of [[0, 'continued', ['plate']], [1, 'stopped', ['dish', 'cup']]]) {
      const replay = await openReplay(recordingUrl('class', ids[part], server.url));
      t.after(() => replay.close());
      assert.deepEqual([replay.recording.reason, [...replay.objects.values()].map(({ name }) => name)], [reason, names]);
      assert.deepEqual(await drawnAt(server, (await server.call('GET', `/recordings/${ids[part]}`)).welcome.scene.url), Buffer.from(versions[part]));
    }
  });

  test('an SDK that was away follows the change when it is back, if anything listens', async (t) => {
    const server = await start(t);
    const proxy = await proxyFor(t, server, { roundTrip: 0, jitter: 0 });
    const room = await joinBySdk(t, proxy);
    const heard = collect(room, 'disconnect', 'scene_changed', 'reconnect', 'close');
    proxy.stall(600_000);
    proxy.cut();
    await server.change('extended');
    proxy.stall(0);
    await sendUntil(room, {}, () => heard.length === 3);
    assert.deepEqual([heard.map(([name]) => name), heard[2][1], room.objects.size], [['disconnect', 'scene_changed', 'reconnect'], { resumed: true }, 6]);
  });

  test('in a cluster, the next node has the new scene, the orphans and the users', async (t) => {
    const options = { folder: folderFor(t), env: { HOLDFAST_REDIS: (await redisFor(t)).url } };
    const [one, two] = await Promise.all([start(t, options), start(t, options)]);
    const furnished = await furnish(one);
    const client = await PlainClient.join(one.address);
    await standAt(client, [1, 1]);
    await one.change('renamed');
    await eventually(async () => (await two.call('GET', '')).scene === 'renamed');
    const back = await resumeOn(two, 'class', client);
    assert.deepEqual([back.id, back.welcome.scene.name, orphansOf(await two.call('GET', ''))], [client.id, 'renamed', ORPHANED]);
    assertNear(back.you.feet, [1, 0, 1]);
    assertFurnished(await two.change('first'), furnished);
  });

  test('users who resume after an edit on disk are where they stood, or clear of a new wall', async (t) => {
    const folder = folderFor(t);
    const before = await start(t, { folder });
    const clients = [await PlainClient.join(before.address), await PlainClient.join(before.address)];
    await Promise.all([standAt(clients[0], [-2, 1]), standAt(clients[1], [2, 1.9])]);
    await before.stop();
    writeFileSync(folder.path('first.json'), JSON.stringify(EXTENDED));
    const after = await start(t, { folder });
    assertNear((await resumeOn(after, 'class', clients[0])).you.feet, [-2, 0, 1]);
    const { feet } = (await resumeOn(after, 'class', clients[1])).you;
    near(feet, [2, 0, 1.9], 0.26);
    assert.ok(feet[2] <= 1.75);
  });

  test('a newcomer who asks for a scene that the room is not on is told so', async (t) => {
    const server = await start(t);
    const host = await PlainClient.join(server.address, { scene: 'first' });
    const guest = await PlainClient.join(server.address, { scene: 'renamed' });
    assert.deepEqual([host.all('error'), guest.all('error').map(({ code, message, fatal }) => [code, message, fatal])],
      [[], [['other_scene', 'this room shows the scene "first", not "renamed"', false]]]);
    const room = await joinBySdk(t, server, { scene: 'moon' });
    const { code, message } = await next(room, 'error');
    assert.deepEqual([code, message, room.connected], ['other_scene', 'this room shows the scene "first", and the server has none named "moon"', true]);
  });
});
