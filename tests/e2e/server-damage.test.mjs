// Starting on a store whose files are damaged, or whose disk is full.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';

import { apiOf, expect } from './support/api.mjs';
import { storageFolder } from './support/storage-scene.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { eventually, serveFor, startServer } from './support/server.mjs';

const [PAGE, LOG_HEADER, FRAME] = [4096, 32, 24 + 4096];
const [ROOMS, RESETS] = [['a', 'b', 'c'], 500];

// It has the folders `killed` and `stopped`, as a server with those rooms left them.
let folder;
let copies = 0;
const argsFor = (data) => ['--threads', '1', '--data', data, folder.path('bench.json')];

before(async () => {
  folder = storageFolder();
  const server = await startServer({ args: argsFor(folder.path('killed')) });
  const teacher = await PlainClient.join(server.roomUrl('a'), { role: 'instructor' });
  for (let id = 0; id < RESETS; id++) teacher.send({ type: 'command', id, action: 'reset' });
  await teacher.sync();
  await teacher.close();
  for (const room of ROOMS) {
    await apiOf(server)('PUT', `/rooms/${room}`);
    await eventually(() => readFileSync(folder.path('killed/rooms.db-wal')).includes(`${room}bench`));
  }
  await eventually(async () => (await server.metrics()).holdfast_events_written_total === RESETS + 2);
  await apiOf(server)('GET', '/rooms'); // The store's thread answers this only after its commit.
  await server.stop('SIGKILL');
  cpSync(folder.path('killed'), folder.path('stopped'), { recursive: true });
  await (await startServer({ args: argsFor(folder.path('stopped')) })).stop();
});
after(() => folder.remove());

function copyOf(name) {
  const data = folder.path(`copy ${++copies}?#%41`);
  cpSync(folder.path(name), data, { recursive: true });
  return data;
}

const spoil = (path, from, length = 8) => writeFileSync(path, readFileSync(path).fill(0xa5, from, from + length));
const contents = (data) => readdirSync(data).map((name) => [name, readFileSync(`${data}/${name}`)]);
const roomsOf = async (server) => (await expect(200, apiOf(server)('GET', '/rooms'))).rooms.map(({ name }) => name);
const eventsOf = async (server) => (await expect(200, apiOf(server)('GET', '/rooms/a/events'))).events;

const DAMAGE = {
  'cut to 0 bytes': ['stopped', (file) => truncateSync(file, 0)],
  'cut to 1 byte': ['stopped', (file) => truncateSync(file, 1)],
  'cut within its last page': ['stopped', (file) => truncateSync(file, statSync(file).size - 100)],
  'cut by a page': ['stopped', (file) => truncateSync(file, statSync(file).size - PAGE)],
  'with a bad header': ['stopped', (file) => spoil(file, 44, 4)],
  'whose log has a bad header': ['killed', (file) => spoil(`${file}-wal`, 8)],
  'whose log has a bad header, and no index': ['killed', (file) => (spoil(`${file}-wal`, 8), rmSync(`${file}-shm`))],
  'whose log has a bad frame, and no index': ['killed', (file) => (spoil(`${file}-wal`, LOG_HEADER + 99), rmSync(`${file}-shm`))],
  'whose log has a bad last frame': ['killed', (file) => spoil(`${file}-wal`, statSync(`${file}-wal`).size - 99)],
  'whose log is cut': ['killed', (file) => truncateSync(`${file}-wal`, LOG_HEADER + FRAME)],
  'whose log is gone': ['killed', (file) => rmSync(`${file}-wal`)],
};

describe('a start', { concurrency: 4 }, () => {
  for (const [what, [left, damage]] of Object.entries(DAMAGE)) {
    test(`is refused with a rooms.db ${what}, and goes ahead with such an events.db`, async (t) => {
      let data = copyOf(left);
      damage(`${data}/rooms.db`);
      const [bytes] = contents(data).filter(([name]) => name === 'rooms.db');
      await assert.rejects(serveFor(t, { args: argsFor(data) }), /ended \(2\)[^]*rooms\.db.*(damaged|malformed).*nothing was changed/);
      assert.deepEqual(contents(data).filter(([name]) => name === 'rooms.db'), [bytes]);

      data = copyOf(left);
      damage(`${data}/events.db`);
      const damaged = readFileSync(`${data}/events.db`);
      const server = await serveFor(t, { args: argsFor(data) });
      const recovered = Number((await server.logged('level=error event=events_damaged .* events_recovered=(\\d+)'))[1]);
      assert.deepEqual([await roomsOf(server), readFileSync(`${data}/events.db.damaged-1`)], [ROOMS, damaged]);
      await expect(200, apiOf(server)('POST', '/rooms/a/reset'));
      assert.equal((await eventsOf(server)).length, recovered + 1);
    });
  }

  test('keeps the events on both sides of a damaged page, and numbers on', async (t) => {
    const data = copyOf('stopped');
    const page = Number(execFileSync('sqlite3', [`${data}/events.db`, "SELECT pageno FROM dbstat WHERE name = 'events' AND pagetype = 'leaf' LIMIT 1 OFFSET 2"]));
    spoil(`${data}/events.db`, (page - 1) * PAGE, PAGE);
    const server = await serveFor(t, { args: argsFor(data) });
    await expect(200, apiOf(server)('POST', '/rooms/a/reset'));
    const numbers = (await eventsOf(server)).map(({ number }) => number);
    assert.deepEqual([numbers[0], numbers.at(-1), numbers.length > 0.7 * RESETS && numbers.length < RESETS], [1, RESETS + 3, true]);
  });

  test('takes a damaged log once told to, or after a power cut, and a torn last write at any time', async (t) => {
    const [told, cut, torn] = [copyOf('killed'), copyOf('killed'), copyOf('killed')];
    for (const data of [told, cut]) spoil(`${data}/rooms.db-wal`, statSync(`${data}/rooms.db-wal`).size - 99);
    execFileSync('sqlite3', [`${told}/rooms.db`, 'PRAGMA wal_checkpoint']);
    for (const suffix of ['wal', 'shm']) utimesSync(`${cut}/rooms.db-${suffix}`, 1, 1);
    writeFileSync(`${torn}/rooms.db-wal`, readFileSync(`${torn}/rooms.db-wal`).subarray(-FRAME, -99), { flag: 'a' });
    for (const [data, rooms, errors] of [[told, ['a', 'b'], null], [cut, ['a', 'b'], ['error event=store_behind']], [torn, ROOMS, null]]) {
      const server = await serveFor(t, { args: argsFor(data) });
      assert.deepEqual([await roomsOf(server), server.log().match(/error event=\w+/g)], [rooms, errors]);
    }
  });

  test('says so when rooms.db has gone', async (t) => {
    const data = copyOf('stopped');
    rmSync(`${data}/rooms.db`);
    await (await serveFor(t, { args: argsFor(data) })).logged('level=warning event=store_missing');
  });

  for (const left of ['stopped', 'killed', 'new']) {
    test(`on a full disk serves a ${left} store, and writes once there is space`, async (t) => {
      const data = left === 'new' ? folder.path('new') : copyOf(left);
      const [rooms, events] = left === 'new' ? [[], 0] : [ROOMS, RESETS + 2];
      let server = await serveFor(t, { args: argsFor(data), prefix: ['prlimit', '--fsize=0:'] });
      assert.deepEqual(await roomsOf(server), rooms);
      await apiOf(server)('PUT', '/rooms/a');
      assert.equal((await eventsOf(server)).length, events);
      await expect(200, apiOf(server)('POST', '/rooms/a/reset'));
      await expect(201, apiOf(server)('PUT', '/rooms/later'));
      await Promise.all(['store_failing', 'events_failing'].map(server.logged));
      execFileSync('prlimit', ['--pid', String(server.pid), '--fsize=unlimited:']);
      await Promise.all(['store_recovered', 'events_recovered'].map(server.logged));
      assert.ok(existsSync(`${data}/rooms.db-shm`), 'a backup can open it again');
      assert.equal((await server.stop()).code, 0);

      server = await serveFor(t, { args: argsFor(data) });
      assert.deepEqual([await roomsOf(server), (await eventsOf(server)).length], [[...new Set(['a', ...rooms, 'later'])], events + 1]);
    });
  }
});
