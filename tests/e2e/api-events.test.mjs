// The event log, and what outlasts the server of all that the API does.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { apiOf, assertRefused, expect, named, SPECIFICATION } from './support/api.mjs';
import { STORAGE_SCENE, storageFolder } from './support/storage-scene.mjs';
import { command } from './support/commands.mjs';
import { SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { redisFor } from './support/redis.mjs';
import { sceneFolder } from './support/server-scenes.mjs';
import { eventually, serveFor } from './support/server.mjs';

const position = [2, 1, 2];

function storeFor(t) {
  const folder = sceneFolder({});
  t.after(folder.remove);
  return { args: ['--data', folder.path('data')], events: folder.path('data/events.db') };
}

/** RFC 4180, strictly: as rows of objects keyed by the heading. */
function parseCsv(text) {
  assert.equal(text[0], '\ufeff');
  const rows = [[]];
  const field = /(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/y;
  for (field.lastIndex = 1; field.lastIndex < text.length; ) {
    const [, quoted, bare, end] = field.exec(text);
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== ',') rows.push([]);
  }
  const [heading, ...rest] = rows.slice(0, -1);
  assert.deepEqual(heading, Object.keys(SPECIFICATION.components.schemas.Event.properties));
  assert.ok(rest.every((row) => row.length === heading.length));
  return rest.map((row) => Object.fromEntries(row.map((value, i) => [heading[i], value])));
}

describe('the event log', { concurrency: true }, () => {
  test('has all that clients heard, with the names of the time, in pages and by filters', async (t) => {
    const server = await serveFor(t);
    const api = apiOf(server);
    const read = (query = '') => expect(200, api('GET', `/rooms/log/events?${query}`));
    const began = Date.now();
    const teacher = await PlainClient.join(server.roomUrl('log'), { name: 'Teacher', role: 'instructor' });
    const trainee = await PlainClient.join(server.roomUrl('log'), { name: 'Trainee' });
    await trainee.act(0, () => ({}));
    await command(teacher, 'move_user', { user: trainee.id, position: [8, 0, -1] });
    const first = await command(teacher, 'spawn', { like: 'mug', name: 'first', position });
    await command(teacher, 'remove', { object: first });
    await command(teacher, 'spawn', { like: 'mug', name: 'second', position });
    await trainee.close();
    await teacher.first('event', { kind: 'leave' });

    const { events, next, more } = await read();
    const common = ({ kind, tick, user, object, name, reason, by }) => [kind, tick, user, object, name, reason, by];
    assert.deepEqual(events.slice(1).map(common), teacher.all('event').map(common));
    assert.deepEqual(events.map(({ number, kind, user_name, object_name, by_name }) => [number, kind, user_name ?? object_name, by_name]), [
      [1, 'join', 'Teacher', undefined],
      [2, 'join', 'Trainee', undefined],
      [3, 'moved', 'Trainee', 'Teacher'],
      [4, 'zone_enter', 'Trainee', 'Teacher'],
      [5, 'added', 'first', 'Teacher'],
      [6, 'removed', 'first', 'Teacher'],
      [7, 'added', 'second', 'Teacher'],
      [8, 'zone_leave', 'Trainee', undefined],
      [9, 'leave', 'Trainee', undefined],
    ]);
    assert.ok(events.every(({ date }) => Date.parse(date) > began - 5000 && Date.parse(date) < Date.now() + 5000));
    assert.deepEqual([next, more], [9, false]);

    const numbers = async (query) => read(query).then((page) => [page.events.map(({ number }) => number), page.next, page.more]);
    assert.deepEqual(await numbers('limit=2&after=3'), [[4, 5], 5, true]);
    assert.deepEqual(await numbers('limit=2&after=7'), [[8, 9], 9, false]);
    assert.deepEqual(await numbers('after=9'), [[], 9, false]);
    assert.deepEqual(await numbers('kind=leave&kind=added,added'), [[5, 7, 9], 9, false]);
    assert.deepEqual(await numbers(`object=${first}`), [[5, 6], 9, false]);
    assert.deepEqual(await numbers(`user=${trainee.id}&kind=join`), [[2], 9, false]);
    const { date } = events[4];
    assert.deepEqual((await read(`since=${date}`)).events, events.filter((event) => event.date >= date));
    assert.deepEqual((await read(`until=${date}`)).events, events.filter((event) => event.date < date));
  });

  for (const where of ['memory', 'Redis']) {
    test(`in ${where}, finds a person over all their visits, with what they caused, and lists those who are gone`, async (t) => {
      const server = await serveFor(t, { env: { HOLDFAST_SECRET: SECRET, ...(where === 'Redis' && { HOLDFAST_REDIS: (await redisFor(t)).url }) } });
      const api = apiOf(server, signToken({ sub: 'backend', role: 'instructor' }));
      const join = (name, sub, role) => PlainClient.join(server.roomUrl('log'), { name, role, token: signToken({ sub, role }) });
      const odd = 'Zoë; a=b&c+d/../e%20?#';
      const teacher = await join('Teacher', 'tess', 'instructor');
      for (const [name, sub] of [[odd, 'zoe'], [odd, 'zoe'], ['Sam', 'zoe'], ['Sam', 'sam']]) {
        const visitor = await join(name, sub, 'spectator');
        await command(teacher, 'remove_user', { user: visitor.id });
      }
      for (let copies = 0; copies < 2; copies++) await command(teacher, 'remove', { object: await command(teacher, 'spawn', { like: 'mug', name: odd, position }) });
      await expect(200, api('POST', '/rooms/log/reset'));

      const numbers = async (filter) => (await expect(200, api('GET', `/rooms/log/events?${new URLSearchParams(filter)}`))).events.map(({ number }) => number);
      assert.deepEqual(await numbers({ person: odd }), [2, 3, 4, 5]);
      assert.deepEqual(await numbers({ subject: 'zoe' }), [2, 3, 4, 5, 6, 7]);
      assert.deepEqual(await numbers({ person: 'Sam' }), [6, 7, 8, 9]);
      assert.deepEqual(await numbers({ person: 'Sam', subject: 'sam' }), [8, 9]);
      assert.deepEqual(await numbers({ person: 'Sam', subject: 'tess' }), []);
      assert.deepEqual(await numbers({ person: 'Teacher' }), [1, 3, 5, 7, 9, 10, 11, 12, 13]);
      assert.deepEqual(await numbers({ subject: 'backend' }), [14]);
      assert.deepEqual(await numbers({ object_name: odd }), [10, 11, 12, 13]);
      assert.deepEqual(parseCsv(await expect(200, api('GET', '/rooms/log/events.csv?subject=sam'))).map(({ number }) => number), ['8', '9']);

      const people = [['Teacher', 'tess'], [odd, 'zoe'], ['Sam', 'zoe'], ['Sam', 'sam']].map(([name, subject]) => ({ name, subject }));
      assert.deepEqual(await expect(200, api('GET', '/rooms/log/events/names')), { people: [...people, { subject: 'backend' }], objects: [{ name: odd }], next: 14 });
      assert.deepEqual(await expect(200, api('GET', '/rooms/log/events/names?after=13')), { people: [{ subject: 'backend' }], objects: [], next: 14 });
    });
  }

  test('is exported whole, however long, with names that stay text', async (t) => {
    const server = await serveFor(t);
    const api = apiOf(server);
    const plain = ['Zoë 李', 'a, "b"', 'two\r\nlines', 'Mark 2', 'May', 'Sunday', 'True North'];
    const guarded = ['=1+1', '+1', '-1', '@SUM(A1)', '\t1', ' =1', '＝1', '007', '1E5', '3/4', 'TRUE', 'False ', 'Sept 2', 'Tue 3/4/26', "'quoted", '€5'];
    // With another separator than the comma, a spreadsheet begins a cell within each of these.
    const split = ["a;'=1+1;b", "a\n'=1+1\r\n'@b", "a\r'-1", "a\t'+1", "a;' =1", `a;'"=1"`, "a;;'＝1", "a;''b", 'a; b;2;'];
    const unguarded = split.map((name) => name.replace(/([;\t\r\n])'/g, '$1'));
    for (const name of [...plain, ...guarded, ...unguarded]) await PlainClient.join(server.roomUrl('csv'), { name, role: 'spectator' });
    const teacher = await PlainClient.join(server.roomUrl('csv'), { name: 'Teacher', role: 'instructor' });
    for (let id = 0; id < 600; id++) teacher.send({ type: 'command', id, action: 'move', object: 1, position: id % 2 ? position : [0, 1, -1.2] });
    for (let id = 0; id < 300; id++) teacher.send({ type: 'command', id, action: 'reset' });
    await teacher.sync();

    const { headers, text } = await api('GET', '/rooms/csv/events.csv');
    assert.deepEqual([headers['content-disposition'], headers['transfer-encoding']], ['attachment; filename="csv-events.csv"', 'chunked']);
    const rows = parseCsv(text);
    assert.equal(rows.length, plain.length + guarded.length + split.length + 1 + teacher.all('event').length);
    assert.ok(rows.length > 1000 && rows.every(({ number }, i) => Number(number) === i + 1));
    const joins = parseCsv(await expect(200, api('GET', '/rooms/csv/events.csv?kind=join')));
    assert.deepEqual(joins.map(({ user_name }) => user_name), [...plain, ...guarded.map((name) => `'${name}`), ...split, 'Teacher']);
    assert.doesNotMatch(text, /[;\t\r\n][ "]*[=+\-@＝]/);
  });

  for (const signal of ['SIGTERM', 'SIGKILL']) {
    test(`outlasts ${signal}, as does a room that only the API has touched`, async (t) => {
      const store = storeFor(t);
      let server = await serveFor(t, store);
      let api = apiOf(server);
      await expect(201, api('PUT', '/rooms/bare'));
      const { objects } = await expect(201, api('PUT', '/rooms/kept'));
      const path = (name) => `/rooms/kept/objects/${named(objects, name).id}`;
      const spawn = (like, name) => expect(201, api('POST', '/rooms/kept/objects', { like, name, position: [2, 1, name.length] }));
      const wheel = await spawn('valve', 'w');
      await expect(200, api('PATCH', `/rooms/kept/objects/${wheel.id}`, { value: 2, locked: true }));
      await expect(204, api('DELETE', path('mug')));
      await spawn('mug', 'mug');
      const gone = await spawn('ball', 'go');
      await expect(204, api('DELETE', `/rooms/kept/objects/${gone.id}`));
      await expect(200, api('PATCH', path('ball'), { locked: true }));
      await expect(200, api('PATCH', path('valve'), { value: 1 }));
      const before = await expect(200, api('GET', '/rooms/kept'));
      const { events } = await expect(200, api('GET', '/rooms/kept/events'));
      await expect(200, api('POST', '/rooms/bare/reset')); // No read makes the server write this one.
      await eventually(async () => (await server.metrics()).holdfast_events_written_total === events.length + 1);
      await eventually(async () => (await expect(200, api('GET', '/rooms'))).rooms.every(({ awake }) => !awake));
      // The store writes in order, so once a later room is in the file, these are.
      await expect(201, api('PUT', '/rooms/written-last'));
      const inFile = () => ['rooms.db', 'rooms.db-wal'].some((name) => readFileSync(`${store.args[1]}/${name}`).includes('written-last'));
      await eventually(inFile);
      await expect(200, api('GET', '/rooms')); // The store's thread answers this only after its commit.
      await server.stop(signal);

      server = await serveFor(t, store);
      api = apiOf(server);
      assert.deepEqual((await expect(200, api('GET', '/rooms?limit=2'))).rooms.map(({ name }) => name), ['bare', 'kept']);
      assert.deepEqual({ ...(await expect(200, api('GET', '/rooms/kept'))), tick: 0 }, { ...before, tick: 0 });
      assert.deepEqual((await expect(200, api('GET', '/rooms/kept/events'))).events, events);
      assert.deepEqual((await expect(200, api('GET', '/rooms/bare/events'))).events.map(({ kind }) => kind), ['reset']);
      await assertRefused(api('POST', '/rooms/never/reset'), 404, 'unknown_room');
      const next = await spawn('ball', 'go');
      assert.ok(next.id > gone.id);
      const later = (await expect(200, api('GET', `/rooms/kept/events?after=${events.length}`))).events;
      assert.deepEqual(later.map(({ number, object }) => [number, object]), [[events.length + 1, next.id]]);
      const { welcome } = await PlainClient.join(server.roomUrl('kept'));
      assert.deepEqual([named(welcome.objects, 'w').id, named(welcome.objects, 'w').locked], [wheel.id, true]);
    });
  }

  for (const where of ['memory', 'Redis']) {
    test(`in ${where}, keeps the others' events through one user's flood, and tells what it dropped`, async (t) => {
      const zones = Array.from({ length: 250 }, (_, i) => ({ name: `z${i}`, position: [0, 2, 0], size: [1, 1, 1] }));
      const folder = storageFolder({ ...STORAGE_SCENE, zones });
      t.after(folder.remove);
      const server = await serveFor(t, { args: [folder.path('bench.json'), ...(where === 'Redis' ? ['--redis', (await redisFor(t)).url] : [])] });
      const api = apiOf(server);
      for (const room of ['other', 'class']) await (await PlainClient.join(server.roomUrl(room), { name: 'Trainee' })).close();
      const guest = await PlainClient.join(server.roomUrl('class'));
      guest.socket.removeAllListeners('message');
      // Each time that the head goes up or down, it crosses every zone.
      // The last batches are small: Redis must answer each within its time-out, or the count of what it dropped is lost.
      let sent = 0;
      for (const inputs of [...Array(9).fill(40), ...Array(10).fill(8)]) {
        for (let i = 0; i < inputs; i++) guest.input({ dt: 0, head: [0, i % 2 ? 1.3 : 1.7, 0, 0, 0, 0, 1] });
        sent += inputs * zones.length;
        await eventually(async () => (await server.metrics()).holdfast_events_written_total > sent);
      }
      const excess = where === 'memory' ? 10_005 : 10_003;
      await eventually(() => server.metrics().then((now) => now.holdfast_events_written_total >= 110_005 && now.holdfast_events_dropped_total >= excess));
      for (const room of ['other', 'class']) {
        const { events } = await expect(200, api('GET', `/rooms/${room}/events?user=1`));
        assert.deepEqual(events.map(({ kind }) => kind), ['join', 'leave']);
      }
      const { holdfast_events_written_total: written, holdfast_events_dropped_total: dropped } = await server.metrics();
      assert.deepEqual([written, dropped], [110_005, excess]);
      await server.stop();
      const told = [...server.log().matchAll(/level=warning event=events_dropped .*events=(\d+) reason=retention/g)];
      assert.equal(told.reduce((sum, [, events]) => sum + Number(events), 0), dropped);
    });
  }

  test('waits in memory while the disk takes nothing', async (t) => {
    const store = storeFor(t);
    const server = await serveFor(t, store);
    const api = apiOf(server);
    const limitFiles = (size) => execFileSync('prlimit', ['--pid', String(server.pid), `--fsize=${size}:`]);
    await expect(201, api('PUT', '/rooms/full'));
    limitFiles(100);
    await expect(200, api('POST', '/rooms/full/reset'));
    await server.logged('level=error event=events_failing message="cannot write .*events.db');
    limitFiles('unlimited');
    await server.logged('event=events_recovered');
    assert.deepEqual((await expect(200, api('GET', '/rooms/full/events'))).events.map(({ number, kind }) => [number, kind]), [[1, 'reset']]);
    assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
  });
});
