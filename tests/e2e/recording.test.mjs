// Recording a room, and reading it back through the API. Every answer is also held to docs/openapi.json.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { decodeMulti } from '@msgpack/msgpack';

import { apiOf, assertRefused, expect, named, unseenSuccesses } from './support/api.mjs';
import { assertNear, command, tryCommand } from './support/commands.mjs';
import { SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { closeOn, moveHand, standAt } from './support/plain-hand.mjs';
import { blocksOf, playAll } from './support/recording-reader.mjs';
import { bareHand, MUG } from './support/sdk-hands.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { eventually, serveFor } from './support/server.mjs';

const ALL = '/rooms/class/recordings';
const SOME_ID = '20260302-091407246-9f3a61c2';

/** A data folder for one test, on which `serve(...args)` starts a server. */
function dataFolderFor(t, env = {}) {
  const folder = sceneFolder({ 'workshop.obj': WALLED_FLOOR, 'floor.obj': WALLED_FLOOR });
  const servers = [];
  t.after(async () => {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    folder.remove();
  });
  const token = env.HOLDFAST_SECRET && signToken({ role: 'instructor', sub: 'backend' });
  const fileOf = (id, room = 'class') => folder.path(`data/recordings/${room}/${id}.hfr`);
  return {
    path: folder.path,
    fileOf,
    plant(id, bytes, room = 'class') {
      mkdirSync(folder.path(`data/recordings/${room}`), { recursive: true });
      writeFileSync(fileOf(id, room), bytes);
    },
    async serve(...args) {
      const server = await serveFor(t, { args: ['--data', folder.path('data'), ...args], env });
      servers.push(server);
      const api = apiOf(server, token);
      const join = (hello) => PlainClient.join(server.roomUrl('class'), { token, ...hello });
      const list = async () => (await expect(200, api('GET', ALL))).recordings;
      const longerThan = (id, seconds) => eventually(async () => (await expect(200, api('GET', `${ALL}/${id}`))).duration > seconds);
      return { server, api, join, list, longerThan };
    },
  };
}

const stopOf = (client) => client.first('event', { kind: 'recording_stopped' });
const asleep = (server) => eventually(async () => (await server.metrics()).holdfast_rooms === 0);
const outcomes = (recordings) => recordings.map(({ status, reason }) => reason ?? status);

describe('recording', { concurrency: true }, () => {
  test('it is off until an instructor turns it on, is shown to everyone, and plays back what a spectator saw', async (t) => {
    const data = dataFolderFor(t);
    const began = Date.now();
    const { server, api, join, list, longerThan } = await data.serve('--send-rate', '60', '--client-rate', '0');
    const [teacher, watcher] = [await join({ name: 'Teacher', role: 'instructor' }), await join({ role: 'spectator' })];
    assert.deepEqual([teacher.welcome.recording, await list(), existsSync(data.path('data/recordings'))], [undefined, [], false]);
    assert.equal((await tryCommand(watcher, 'record', { on: true })).error.code, 'forbidden');
    assert.match((await tryCommand(teacher, 'record')).error.message, /`on` is missing/);
    await command(teacher, 'record', { on: false });
    await command(teacher, 'record', { on: true });
    await command(teacher, 'record', { on: true });
    const { name: id, by } = await watcher.first('event', { kind: 'recording_started' });
    assert.deepEqual([by, (await expect(200, api('GET', '/rooms/class'))).recording], [teacher.id, id]);
    assert.equal((await expect(200, api('POST', ALL))).status, 'recording');

    const trainee = await join({ name: '=Trainee "1"' });
    assert.equal(trainee.welcome.recording, id);
    const [ball, valve] = ['ball', 'valve'].map((name) => named(teacher.welcome.objects, name).id);
    const spare = await command(teacher, 'spawn', { like: 'mug', name: 'spare', position: [2, 1, 2], falls: true });
    await command(teacher, 'remove', { object: ball });
    await command(teacher, 'lock', { object: valve, locked: true });
    await command(teacher, 'move_user', { user: teacher.id, position: [3, 0, 2] });
    await standAt(trainee, MUG.stand, 0);
    await closeOn(trainee, MUG.grip);
    await Promise.all([
      teacher.act(3, (progress) => ({ left: bareHand('left', [0.3 * progress, 1.3, -0.4], progress) })),
      moveHand(trainee, 2.5, (progress) => [MUG.grip[0], MUG.grip[1] + 0.3 * progress, MUG.grip[2]], 1),
    ]);
    await eventually(async () => (await expect(200, api('GET', `${ALL}/${id}`))).chunks.length > 1);
    await longerThan(id, 2);
    await trainee.close();
    await teacher.first('event', { kind: 'leave' });
    await command(teacher, 'record', { on: false });
    assert.deepEqual(await stopOf(watcher).then(({ name, reason }) => [name, reason]), [id, 'stopped']);
    const [summary, ...others] = await list();
    assert.deepEqual([summary.status, summary.reason, summary.scene, others], ['ended', 'stopped', 'workshop', []]);
    assert.deepEqual(await expect(200, api('POST', `${ALL}/${id}/stop`)), summary);
    assert.ok(Date.parse(summary.started) > began - 1000 && Date.parse(summary.started) + 1000 * summary.duration < Date.now() + 1000);

    const played = await playAll(api, `${ALL}/${id}`);
    assert.deepEqual([played.welcome.scene, played.scene_changed, played.welcome.users], [watcher.welcome.scene, false, watcher.welcome.users]);
    assert.equal((await fetch(server.url + played.decoder)).headers.get('content-type'), 'application/wasm');
    const bare = ({ kind, tick, user, object, name, reason, by }) => ({ kind, tick, user, object, name, reason, by });
    const heard = watcher.all('event').slice(watcher.all('event').findIndex(({ kind }) => kind === 'recording_started'));
    assert.deepEqual(played.events.map(bare), heard.slice(0, played.events.length).map(bare));
    assert.equal(played.events.at(-1).kind, 'recording_stopped');
    const { time } = played.events.find(({ kind }) => kind === 'grab');
    const eventsFrom = async (query) => (await expect(200, api('GET', `${ALL}/${id}/events${query}`))).events;
    assert.deepEqual((await eventsFrom('')).map(bare), played.events.map(bare));
    assert.deepEqual(await eventsFrom(`?from=${time}`), played.events.filter((event) => event.time >= time));
    const logged = (await expect(200, api('GET', '/rooms/class/events?kind=recording_started,recording_stopped'))).events;
    assert.deepEqual(logged.map(({ name, by_name }) => [name, by_name]), [[id, 'Teacher'], [id, 'Teacher']]);

    const seen = new Map(watcher.all('state').map((state) => [state.tick, state]));
    const compared = played.frames.slice(1, -1).filter(({ tick }) => seen.has(tick));
    for (const { tick, users, objects } of compared) {
      for (const live of seen.get(tick).users) {
        assertNear(users.get(live.id).head, live.head, 0.002);
        for (const side of ['left', 'right']) assertNear(users.get(live.id)[side]?.joints, live[side]?.joints ?? [], 0.003);
      }
      for (const live of seen.get(tick).objects) assertNear(objects.get(live.id).pose, live.pose, 0.0003);
    }
    assert.ok(compared.some(({ users, objects }) => users.get(teacher.id).left && objects.get(MUG.id).holders.length));
    const { users, objects } = played.frames.at(-1);
    assert.deepEqual([users.has(trainee.id), objects.has(ball), objects.get(valve).locked, objects.get(spare).name], [false, false, true, 'spare']);
    assertNear(objects.get(spare).pose, watcher.objects.get(spare).pose);

    const download = await api('GET', `${ALL}/${id}/file`);
    assert.deepEqual([download.bytes, download.headers['content-disposition']], [readFileSync(data.fileOf(id)), `attachment; filename="${id}.hfr"`]);
    assert.deepEqual(blocksOf(download.bytes).flatMap(({ messages = [] }) => messages), played.chunks.flatMap(({ messages }) => messages));
    const metrics = await server.metrics();
    assert.deepEqual([metrics.holdfast_recordings, metrics.holdfast_recorded_bytes_total], [0, summary.bytes]);
    await expect(204, api('DELETE', `${ALL}/${id}`));
    assert.deepEqual([await list(), readdirSync(data.path('data/recordings'))], [[], []]);
    await assertRefused(api('GET', `${ALL}/${id}`), 404, 'unknown_recording', new RegExp(id));
  });

  test('in an empty room it waits, and it stays on through an emptying, a restart and a crash', async (t) => {
    const data = dataFolderFor(t);
    let { server, api, join, list, longerThan } = await data.serve();
    await assertRefused(api('POST', ALL), 404, 'unknown_room');
    await expect(201, api('PUT', '/rooms/class'));
    const { id, status } = await expect(201, api('POST', ALL));
    await asleep(server);
    assert.deepEqual([status, (await expect(200, api('POST', ALL))).id, (await expect(200, api('GET', `${ALL}/${id}`))).chunks], ['waiting', id, []]);
    await expect(204, api('GET', `${ALL}/${id}/file`));
    const listed = async () => (await expect(200, api('GET', '/rooms'))).rooms.map(({ awake, recording }) => [awake, recording]);
    assert.deepEqual(await listed(), [[false, id]]);
    const first = await join();
    assert.deepEqual(await listed(), [[true, id]]);
    await first.close();
    await asleep(server);
    const second = await join();
    await server.stop();

    ({ server, join, longerThan } = await data.serve());
    const third = await join({ resume: second.welcome.resume });
    await longerThan(third.welcome.recording, 1);
    await server.stop('SIGKILL');

    ({ server, api, join, list } = await data.serve());
    assert.deepEqual(await listed(), [[false, third.welcome.recording]]);
    const fourth = await join({ name: 'recording' });
    await expect(200, api('POST', `${ALL}/${id}/stop`));
    assert.deepEqual(await listed(), [[true, undefined]]);
    assert.equal((await stopOf(fourth)).name, fourth.welcome.recording);
    utimesSync(data.fileOf(third.welcome.recording), 1, 1);
    assert.deepEqual((await list()).map((each) => each.id), [first, second, third, fourth].map(({ welcome }) => welcome.recording));
    assert.deepEqual([first.welcome.recording, outcomes(await list())], [id, ['empty', 'interrupted', 'cut', 'stopped']]);
    const cut = await playAll(api, `${ALL}/${third.welcome.recording}`);
    assert.ok(cut.duration > 1 && cut.frames.at(-1).time === cut.duration && cut.frames.at(-1).users.get(second.id).head);
    assert.deepEqual(cut.events.slice(0, 2).map(({ kind, reason }) => [kind, reason]), [['recording_started', 'resumed'], ['join', 'resumed']]);

    const page = await expect(200, api('GET', `${ALL}?limit=3`));
    const rest = await expect(200, api('GET', `${ALL}?after=${page.next}`));
    assert.deepEqual([page.more, rest.more, [...page.recordings, ...rest.recordings]], [true, false, await list()]);
    await server.stop();
    assert.equal((await (await data.serve()).join()).welcome.recording, undefined);
  });

  test('one that is stopped or deleted while it waits is off, and so is one that is deleted as it is written', async (t) => {
    const { server, api, join, list } = await dataFolderFor(t).serve();
    await expect(201, api('PUT', '/rooms/class'));
    const start = async () => (await expect(201, api('POST', ALL))).id;
    const unused = await start();
    assert.deepEqual(await expect(200, api('POST', `${ALL}/${unused}/stop`)).then(({ reason, duration }) => [reason, duration < 1]), ['stopped', true]);
    await expect(204, api('DELETE', `${ALL}/${await start()}`));
    const client = await join();
    assert.equal((await stopOf(client)).reason, 'deleted');

    const id = await start();
    await expect(200, api('POST', `${ALL}/${unused}/stop`));
    await assertRefused(api('POST', `${ALL}/${SOME_ID}/stop`), 404, 'unknown_recording');
    assert.equal((await expect(200, api('GET', '/rooms/class'))).recording, id);
    await expect(204, api('DELETE', `${ALL}/${id}`));
    await client.first('event', { kind: 'recording_stopped', name: id, reason: 'deleted' });
    assert.deepEqual((await list()).map((each) => each.id), [unused]);

    const ended = await start();
    await client.close();
    await asleep(server);
    await expect(204, api('DELETE', `${ALL}/${ended}`));
    await expect(204, api('POST', `${ALL}/${ended}/stop`));
    assert.equal((await join()).welcome.recording, undefined);
  });

  test("the folder's limit counts what other servers write, stops recording and deletes nothing", async (t) => {
    const data = dataFolderFor(t);
    const { server, api, join, list } = await data.serve('--recording-space', '1');
    const teacher = await join({ role: 'instructor' });
    const { id } = await expect(201, api('POST', ALL));
    data.plant(SOME_ID, '', 'other');
    truncateSync(data.fileOf(SOME_ID, 'other'), 1_000_000);
    assert.equal((await stopOf(teacher)).reason, 'recordings_full');
    assert.deepEqual([outcomes(await list()), (await playAll(api, `${ALL}/${id}`)).status], [['recordings_full'], 'ended']);
    await assertRefused(api('POST', ALL), 409, 'recordings_full', /--recording-space/);
    assert.equal((await tryCommand(teacher, 'record', { on: true })).error.code, 'recordings_full');
    assert.equal((await server.metrics()).holdfast_recordings_failed_total, 1);
    await expect(204, api('DELETE', `/rooms/other/recordings/${SOME_ID}`));
    await expect(201, api('POST', ALL));
  });

  test('a disk that takes no more ends it where it is, and the room carries on', async (t) => {
    const data = dataFolderFor(t);
    const { server, api, join, longerThan } = await data.serve();
    const client = await join();
    const { id } = await expect(201, api('POST', ALL));
    await longerThan(id, 0.5);
    const limitFiles = (size) => execFileSync('prlimit', ['--pid', String(server.pid), `--fsize=${size}:`]);
    limitFiles(statSync(data.fileOf(id)).size + 70);
    assert.equal((await stopOf(client)).reason, 'disk_full');
    await server.logged('level=error event=recording_failed .*File too large');
    const played = await playAll(api, `${ALL}/${id}`);
    assert.equal(played.frames.at(-1).time, played.duration);

    limitFiles(10);
    await assertRefused(api('POST', ALL), 500, 'storage_failed', /log/);
    await client.until(() => client.all('event', { reason: 'disk_full' }).length === 2);
    assert.deepEqual(readdirSync(data.path('data/recordings/class')), [`${id}.hfr`]);
    limitFiles('unlimited');
    await expect(201, api('POST', ALL));
  });

  test('with no --data it is refused, and there is nothing to read', async (t) => {
    const server = await serveFor(t);
    const [api, teacher] = [apiOf(server), await PlainClient.join(server.roomUrl('class'), { role: 'instructor' })];
    await assertRefused(api('POST', ALL), 409, 'no_storage', /--data/);
    assert.equal((await tryCommand(teacher, 'record', { on: true })).error.code, 'no_storage');
    assert.deepEqual(await expect(200, api('GET', ALL)), { recordings: [], more: false });
    for (const method of ['GET', 'DELETE']) await assertRefused(api(method, `${ALL}/${SOME_ID}`), 404, 'unknown_recording');
  });

  test("a file has no secret, and a token reaches only its own room's", async (t) => {
    const data = dataFolderFor(t, { HOLDFAST_SECRET: SECRET });
    const { server, api, join } = await data.serve();
    const client = await join();
    const { id } = await expect(201, api('POST', ALL));
    await expect(200, api('POST', `${ALL}/${id}/stop`));
    const { welcome, decoder } = await expect(200, api('GET', `${ALL}/${id}`));
    assert.deepEqual([welcome.scene.url, (await fetch(server.url + decoder)).status], [client.welcome.scene.url, 200]);
    const stored = blocksOf(readFileSync(data.fileOf(id)))[0].body;
    assert.deepEqual([stored.scene.url, stored.resume, statSync(data.fileOf(id)).mode & 0o077], [undefined, undefined, 0]);
    const stranger = apiOf(server, signToken({ role: 'instructor', room: 'other' }));
    await assertRefused(stranger('GET', `${ALL}/${id}/file`), 403, 'wrong_room');
    await assertRefused(stranger('GET', `/rooms/other/recordings/${id}/file`), 404, 'unknown_recording');
  });

  test('a file of version 1 plays in any room, and says if it is damaged, or its scene is edited or gone', async (t) => {
    const data = dataFolderFor(t);
    data.plant(SOME_ID, readFileSync(new URL('recordings/1.hfr', import.meta.url)));
    const edited = await data.serve(data.path('workshop.obj'));
    const { frames, events, welcome, ...index } = await playAll(edited.api, `${ALL}/${SOME_ID}`);
    assert.deepEqual([index.reason, index.duration, index.chunks.length, frames.length, index.scene_changed], ['stopped', 5.536, 2, 112, true]);
    assert.equal(events.map(({ kind }) => kind).join(), 'recording_started,join,added,zone_leave,removed,locked,grab,zone_leave,recording_stopped');
    const { users, objects } = frames.at(-1);
    assert.deepEqual([welcome.users[0].name, users.get(2).name, objects.has(5), objects.get(9).locked, objects.get(4097).name], ['Teacher', 'Trainee', false, true, 'spare']);
    assertNear(objects.get(MUG.id).pose, [0, 1.2007, -1.2, 0, 0, 0, 1]);
    assertNear(users.get(2).right.joints.slice(27, 30), [0.07, 1.3134, -1.1515], 0.003);

    const damaged = readFileSync(data.fileOf(SOME_ID));
    const [, opening, sequel] = blocksOf(damaged);
    damaged[sequel.next - 10] ^= 1;
    data.plant(SOME_ID, damaged);
    const entries = [...decodeMulti((await edited.api('GET', `${ALL}/${SOME_ID}/chunks/${opening.offset}`)).bytes)];
    assert.deepEqual(entries.slice(opening.messages.length), [[sequel.messages[0][0], { type: 'damage' }]]);

    await edited.server.stop();
    const { server, api } = await data.serve(data.path('floor.obj'));
    const orphan = await expect(200, api('GET', `${ALL}/${SOME_ID}`));
    assert.deepEqual([orphan.welcome.scene.url, (await fetch(server.url + orphan.decoder)).status], [undefined, 200]);
  });

  test('what is not a recording, or not in the folder, is neither played nor deleted by mistake', async (t) => {
    const data = dataFolderFor(t);
    const { api, list } = await data.serve();
    const [text, later, link, large] = [1, 2, 3, 4].map((digit) => SOME_ID.slice(0, -1) + digit);
    data.plant(text, 'not a recording');
    data.plant(later, 'HOLDFREC\x02\0\0\0');
    symlinkSync(data.path('floor.obj'), data.fileOf(link));
    writeFileSync(data.path('data/recordings/class/notes.txt'), 'kept');
    assert.deepEqual(outcomes(await list()), ['unreadable', 'unreadable']);
    await assertRefused(api('GET', `${ALL}/${text}/events`), 409, 'recording_unreadable', /not a recording/);
    await assertRefused(api('GET', `${ALL}/${later}`), 409, 'recording_unreadable', /version 2/);
    for (const id of [link, 'notes.txt', `${text}.hfr`, text.slice(0, -1), '']) {
      await expect(404, api('GET', `${ALL}/${id}/file`));
      await expect(404, api('DELETE', `${ALL}/${id}`));
    }
    await assertRefused(api('GET', '/rooms/a.b/recordings'), 400, 'bad_room');
    for (const wrong of [`?after=${text}x`, `/${text}/events?from=-1`, `/${text}/chunks/x`]) await assertRefused(api('GET', ALL + wrong), 400, 'invalid');

    data.plant(large, '');
    for (let i = 0; i < 70; i++) appendFileSync(data.fileOf(large), Buffer.alloc(10_007, i));
    const { bytes, headers } = await api('GET', `${ALL}/${large}/file`);
    assert.ok(bytes.equals(readFileSync(data.fileOf(large))) && Number(headers['content-length']) === bytes.length);
    for (const id of [text, later, large]) await expect(204, api('DELETE', `${ALL}/${id}`));
    assert.deepEqual(readdirSync(data.path('data/recordings/class')).sort(), [`${link}.hfr`, 'notes.txt']);
  });
});

test('every success that the OpenAPI file describes for recordings has been seen above', () => {
  assert.deepEqual(unseenSuccesses().filter((answer) => answer.includes('/recordings')), []);
});
