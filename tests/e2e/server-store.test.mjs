// Rooms in the store under --data: what a restart keeps, and what a bad store or disk does.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { apiOf, expect } from './support/api.mjs';
import { STORAGE_SCENE, storageFolder, box, carry, settled } from './support/storage-scene.mjs';
import { SECRET, signToken } from './support/credentials.mjs';
import { killRepeatedly } from './support/kills.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { objectOf } from './support/plain-hand.mjs';
import { refusalOf } from './support/refusals.mjs';
import { eventually, runHoldfast, serveFor } from './support/server.mjs';

// Where SQLite's header has these, and how large its pages are.
const [USER_VERSION, APPLICATION_ID, PAGE] = [60, 68, 4096];
const ON_FLOOR = 0.07;

/** A scene's folder for one test, perhaps with the store that was kept of a version. */
function folderFor(t, version) {
  const folder = storageFolder();
  t.after(folder.remove);
  if (version) {
    mkdirSync(folder.path('data'));
    copyFileSync(new URL(`stores/${version}.db`, import.meta.url), folder.store);
  }
  return folder;
}

function assertNear(actual, expected, tolerance = 0.005) {
  assert.ok(expected.every((value, i) => Math.abs(value - actual[i]) <= tolerance), `${actual} is not near ${expected}`);
}

async function assertStops(server) {
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
}

/** What every file in stores/ has in its room `kept`. */
function assertKept(client) {
  assert.equal(objectOf(client, 'racked').socket, 'rack');
  assertNear([objectOf(client, 'slide').value], [0.2]);
  assertNear(objectOf(client, 'slide').pose, [0.5, 1.2, -0.5]);
  assert.ok(objectOf(client, 'dropped').pose[1] < ON_FLOOR);
  assertNear(objectOf(client, 'idle').pose, [-0.9, 1.2, -0.5], 1e-6);
}

const spoilt = [
  ['from a newer version', (bytes) => bytes.writeUInt32BE(999, USER_VERSION), /version 999, from a newer Holdfast/],
  ['of another program', (bytes) => bytes.writeUInt32BE(7, APPLICATION_ID), /some other program's database/],
  ['that is no database', (bytes) => bytes.fill('rubbish'), /not a database/],
  ['with a damaged page', (bytes) => bytes.fill(0xff, PAGE, PAGE + 100), /damaged|malformed/],
];
for (const [what, spoil, cause] of spoilt) {
  test(`a store ${what} exits 2, and is left as it was`, (t) => {
    const { args, store } = folderFor(t, 1);
    const bytes = readFileSync(store);
    spoil(bytes);
    writeFileSync(store, bytes);
    const { status, stderr } = runHoldfast(['serve', ...args]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
    assert.match(stderr, /rooms\.db.*nothing was changed/);
    assert.ok(readFileSync(store).equals(bytes));
  });
}

describe('the store', { concurrency: true }, () => {
  test('after SIGTERM all is as it was, what was held falls, and users resume as themselves', async (t) => {
    const { args, store } = folderFor(t);
    const options = { args, env: { HOLDFAST_SECRET: SECRET } };
    const token = signToken({ role: 'instructor' });
    const first = await serveFor(t, options);
    const ada = await PlainClient.join(first.roomUrl('kept'), { token, name: 'Ada', role: 'instructor' });
    const watcher = await PlainClient.join(first.roomUrl('kept'), { token, role: 'spectator' });
    await carry(ada, 'dropped', [0, 0, 0.1]);
    await carry(ada, 'racked', [0, 0.3, 0]);
    await settled(ada);
    await carry(ada, 'slide', [0.2, 0, 0]);
    await carry(ada, 'held', [0, 0.1, 0.1], 1);
    await ada.act(0.2, () => ({ move: [0, 1], yaw: 0.1, right: { grip: [0, 1.3, -0.4, Math.SQRT1_2, 0, 0, Math.SQRT1_2], squeeze: 1 } }));
    assert.equal(objectOf(ada, 'held').holders.length, 1);
    await assertStops(first);
    assert.ok(!readFileSync(store).includes(ada.welcome.resume));
    assert.equal(statSync(store).mode & 0o077, 0);

    const second = await serveFor(t, options);
    const url = second.roomUrl('kept');
    const thief = await PlainClient.join(url, { token: signToken({ sub: 'eve', role: 'instructor' }), resume: ada.welcome.resume });
    assert.deepEqual([thief.id, thief.welcome.users.length], [3, 1]);
    for (const { name, pose, value, socket, holders } of thief.welcome.objects) {
      const was = objectOf(ada, name);
      assert.deepEqual([value, socket, holders], [was.value, was.socket, []], name);
      assertNear(pose, was.pose, name === 'held' ? 0.001 : 0);
    }
    await thief.until(() => objectOf(thief, 'held').pose[1] < ON_FLOOR);
    assertKept(thief);

    assert.equal((await PlainClient.join(url, { token, resume: watcher.welcome.resume })).id, watcher.id);
    const back = await PlainClient.join(url, { token, resume: ada.welcome.resume });
    await back.act(0.1, () => ({}));
    assert.deepEqual([back.id, back.welcome.users[0]], [1, { id: 1, name: 'Ada', role: 'instructor' }]);
    assertNear([...back.you.feet, back.you.yaw], [...ada.you.feet, 0.1], 0.001);
    await thief.until(() => thief.users.has(ada.id));
  });

  test('a stored file of each version opens', async (t) => {
    const fresh = folderFor(t);
    await assertStops(await serveFor(t, fresh));
    const newest = readFileSync(fresh.store).readUInt32BE(USER_VERSION);
    assert.ok(newest >= 1);
    for (let version = 1; version <= newest; version++) {
      const folder = folderFor(t, version);
      assert.equal(readFileSync(folder.store).readUInt32BE(USER_VERSION), version);
      const client = await PlainClient.join((await serveFor(t, folder)).roomUrl('kept'));
      assertKept(client);
      assert.equal(client.id, 2);
      await client.until(() => objectOf(client, 'held').pose[1] < ON_FLOOR);
    }
  });

  test("a stored event log of each version opens, and so do an instructor's changes", async (t) => {
    const fresh = folderFor(t);
    await assertStops(await serveFor(t, fresh));
    const newest = readFileSync(fresh.path('data/events.db')).readUInt32BE(USER_VERSION);
    assert.ok(newest >= 1);
    for (let version = 1; version <= newest; version++) {
      const folder = folderFor(t);
      cpSync(new URL(`stores/${version}`, import.meta.url), folder.path('data'), { recursive: true });
      const server = await serveFor(t, folder);
      const { welcome } = await PlainClient.join(server.roomUrl('steered'));
      assert.deepEqual(welcome.objects.map(({ id, name }) => `${id} ${name}`), ['1 idle', '3 racked', '4 held', '5 slide', '4097 spare']);
      assert.deepEqual([welcome.objects[3].locked, Boolean(welcome.recording)], [true, true]);
      const { events } = await expect(200, apiOf(server)('GET', '/rooms/steered/events'));
      assert.equal(
        events.map(({ number, kind }) => `${number} ${kind}`).join(', '),
        '1 join, 2 grab, 3 release, 4 socket, 5 added, 6 removed, 7 locked, 8 recording_started, 9 leave, 10 recording_started, 11 join',
      );
      assert.deepEqual([events[4].object_name, events[4].by_name], ['spare', 'Keeper']);
      await assertStops(server);
    }
  });

  test('a changed scene keeps the objects whose names still match', async (t) => {
    const folder = folderFor(t, 1);
    const [idle, dropped, racked, , slide] = STORAGE_SCENE.objects;
    writeFileSync(folder.path('annex.obj'), box(4, 1, 4));
    const edited = {
      ...STORAGE_SCENE,
      world: [...STORAGE_SCENE.world, { mesh: 'annex.obj', position: [300, 0, 0] }], // It moves the scene's origin.
      objects: [{ ...idle, name: 'new' }, { ...slide, joint: { ...slide.joint, max: 0.15 } }, racked, dropped, { ...idle, position: [2, 1, 0] }],
      sockets: [{ ...STORAGE_SCENE.sockets[0], position: [1, 1.5, 1] }],
    };
    const before = await serveFor(t, folder);
    const { pose } = objectOf(await PlainClient.join(before.roomUrl('kept')), 'dropped');
    await assertStops(before);
    writeFileSync(folder.path('bench.json'), JSON.stringify(edited));

    const client = await PlainClient.join((await serveFor(t, folder)).roomUrl('kept'));
    await settled(client);
    assertNear(objectOf(client, 'dropped').pose, pose, 0.001);
    assertNear([objectOf(client, 'slide').value], [0.15], 1e-6);
    assert.equal(objectOf(client, 'racked').socket, 'rack');
    assertNear(objectOf(client, 'racked').pose, [1, 1.5, 1]);
    assertNear(objectOf(client, 'idle').pose, [2, 1, 0]);
    assertNear(objectOf(client, 'new').pose, idle.position);
  });

  test('serving another scene for a while loses nothing', async (t) => {
    const folder = folderFor(t, 1);
    const other = await serveFor(t, { args: [...folder.args.slice(0, 2), folder.path('floor.obj')] });
    assert.equal((await PlainClient.join(other.roomUrl('kept'))).welcome.scene.name, 'floor');
    await assertStops(other);
    assertKept(await PlainClient.join((await serveFor(t, folder)).roomUrl('kept')));
  });

  test('rooms that are not in use leave memory, and come back with all that followed the hello', async (t) => {
    const server = await serveFor(t, { args: ['--max-rooms', '1', ...folderFor(t, 1).args] });
    for (const [room, id] of [['a', 1], ['b', 1], ['kept', 2], ['a', 2], ['kept', 3]]) {
      const client = await PlainClient.open(server.roomUrl(room));
      client.send({ type: 'hello' });
      client.input();
      await client.sync();
      await client.until(() => client.state?.you.seq === 1);
      assert.deepEqual([client.received[0].type, client.id], ['welcome', id]);
      if (room === 'kept') assertKept(client);
      await client.close();
      await eventually(async () => (await server.metrics()).holdfast_rooms === 0);
    }
  });

  test('a damaged record closes only its own room, and is not written over until the room is deleted', async (t) => {
    const folder = folderFor(t, 1);
    const bytes = readFileSync(folder.store);
    bytes.write('DROPPED', bytes.indexOf('dropped'));
    writeFileSync(folder.store, bytes);
    const server = await serveFor(t, folder);
    assert.equal((await refusalOf(server.roomUrl('kept'))).code, 'storage_failed');
    await server.logged("event=room_unreadable room=kept .*the room's record is damaged");
    await PlainClient.join(server.roomUrl('other'));
    await assertStops(server);
    assert.ok(readFileSync(folder.store).includes('DROPPED'));

    const next = await serveFor(t, folder);
    await expect(204, apiOf(next)('DELETE', '/rooms/kept'));
    assert.equal((await PlainClient.join(next.roomUrl('kept'))).id, 1);
  });

  test('a store that is in use exits 1, and its server carries on', async (t) => {
    const folder = folderFor(t, 1);
    const server = await serveFor(t, folder);
    await assert.rejects(serveFor(t, folder), /ended \(1\)[^]*is in use by another server/);
    assertKept(await PlainClient.join(server.roomUrl('kept')));
    await assertStops(server);
  });

  test('while the disk takes nothing, rooms carry on; then they are written, or their loss is told', async (t) => {
    const folder = folderFor(t, 1);
    const server = await serveFor(t, folder);
    const limitFiles = (size) => execFileSync('prlimit', ['--pid', String(server.pid), `--fsize=${size}:`]);
    const slideBy = async (distance) => {
      const client = await PlainClient.join(server.roomUrl('kept'));
      await carry(client, 'slide', [distance, 0, 0]);
      await client.close();
      await eventually(async () => (await server.metrics()).holdfast_rooms === 0);
      return objectOf(client, 'slide').value;
    };
    limitFiles(100);
    await slideBy(0.1);
    const written = await slideBy(0.1);
    assertNear([written], [0.4], 0.01);
    await server.logged('level=error event=store_failing message="cannot write .*rooms.db: .*File too large');
    limitFiles('unlimited');
    await server.logged('event=store_recovered');
    await eventually(async () => (await server.metrics()).holdfast_store_waiting_rooms === 0);

    limitFiles(100);
    await slideBy(-0.3);
    assert.deepEqual(await server.stop(), { code: 1, signal: null });
    assert.match(server.log(), /the latest changes to 1 room are lost: cannot write/);
    const client = await PlainClient.join((await serveFor(t, folder)).roomUrl('kept'));
    assert.equal(objectOf(client, 'slide').value, written);
  });

  test('after SIGKILL during writes it opens, with all that had been written', { timeout: 600_000 }, async () => {
    const ages = await killRepeatedly({ kills: 4, rooms: 3, seed: 1 });
    assert.equal(ages.length, 4);
  });
});
