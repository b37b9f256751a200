// server/storage/redis/rooms.lua by itself, with small limits, and with requests in orders that are hard to bring about.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, beforeEach, test } from 'node:test';

import { startRedis } from './support/redis.mjs';

const SCRIPT = `local LEASE_MS, ASK_MS, KEPT_MS, GRACE_MS, MOST_ROOMS, ROOM_EVENTS, ALL_EVENTS, FLOOD_EVENTS = 600000, 600000, 600000, 600000, 2, 3, 4, 1
${readFileSync(new URL('../../server/storage/redis/rooms.lua', import.meta.url))}`;

let redis;
let turns = 0;
before(async () => (redis = await startRedis()));
beforeEach(() => redis.command('FLUSHALL'));
after(() => redis.remove());

const call = (...words) => redis.command('EVAL', SCRIPT, 0, ...words);
const claim = (room, node, { turn = ++turns, scenes = ['floor'] } = {}) => call('claim', room, node, turn, ...scenes);

async function keep(room, node, fence, { turn = ++turns, releases = 0, scene = 'floor', touched = 0, record = 'record', first = 1, events = 0, flood = 0 } = {}) {
  const words = Array.from({ length: events }, (_, i) => [first + i, flood, 2, 'kind', 'grab']).flat();
  return (await call('keep', room, node, turn, fence, releases, 0, 0, scene, touched, record, ...words))[0];
}

/** Claims a room, writes it and releases it. */
async function visit(room, news) {
  const [, fence] = await claim(room, 'a');
  assert.equal(await keep(room, 'a', fence, { ...news, releases: 1 }), 'released');
}

const numbersOf = async (room) => (await redis.command('XRANGE', `holdfast:events:${room}`, '-', '+')).map(([id]) => parseInt(id));

test('only the latest claim may write, and a released room waits for the node that asked', async () => {
  assert.deepEqual(await claim('room', 'a'), ['claimed', 1, 0, '', 0]);
  assert.deepEqual(await claim('room', 'b'), ['busy']);
  assert.equal(await keep('room', 'a', 1), 'wanted');
  assert.equal(await keep('room', 'a', 1, { releases: 1, record: 'last', events: 1 }), 'released');
  for (const node of ['a', 'c']) assert.deepEqual(await claim('room', node), ['busy']);
  assert.deepEqual(await claim('room', 'b'), ['claimed', 2, 1, 'last', 0]);
  await redis.command('DEL', 'holdfast:lease:room');
  assert.equal(await keep('room', 'a', 1, { record: 'stale', first: 2, events: 1 }), 'lost');
  assert.deepEqual([await call('find', 'room', 'floor'), await numbersOf('room')], [['last', 0], [1]]);
  assert.equal(await keep('room', 'b', 2), 'kept');
});

test('a request that is repeated, or arrives late, changes nothing', async () => {
  const [lateClaim, lateWrite] = [++turns, ++turns];
  await claim('room', 'a');
  await keep('room', 'a', 1, { events: 1 });
  await keep('room', 'a', 1, { events: 2, record: 'new' });
  await keep('room', 'a', 1, { turn: lateWrite, record: 'old' });
  assert.deepEqual(await claim('room', 'a', { turn: lateClaim }), ['busy']);
  assert.deepEqual([await call('find', 'room', 'floor'), await numbersOf('room')], [['new', 1], [1, 2]]);
  assert.equal(await keep('room', 'a', 1), 'kept');
});

test('when no node has got through for a while, an owner whose lease has run out is waited for', async () => {
  await visit('released');
  await claim('room', 'a');
  await redis.command('DEL', 'holdfast:lease:room');
  await call('probe');
  assert.deepEqual([(await claim('released', 'b'))[0], await claim('room', 'b')], ['claimed', ['busy']]);
  assert.equal(await keep('room', 'a', 2), 'wanted');
  await redis.command('DEL', 'holdfast:lease:room', 'holdfast:grace');
  await call('probe');
  assert.equal((await claim('room', 'b'))[0], 'claimed');
});

test('a claim is told of each owner that went without a word since the record', async () => {
  await visit('room');
  await visit('room', { record: '', scene: '' });
  for (const silent of [0, 1, 2]) assert.equal((await claim('room', 'a'))[4], silent);
  await visit('room');
  assert.equal((await claim('room', 'a'))[4], 0);
});

test('a log that was emptied by hand numbers on', async () => {
  await visit('room', { events: 2 });
  await redis.command('XTRIM', 'holdfast:events:room', 'MAXLEN', 0);
  assert.equal((await claim('room', 'a'))[2], 2);
});

test('a room has a record for each scene, and a node gets the latest that it serves', async () => {
  await visit('room', { scene: 'floor', record: 'on the floor' });
  await visit('room', { scene: 'hall', record: 'in the hall' });
  assert.deepEqual(await call('find', 'room', 'floor', 'hall'), ['in the hall', 0]);
  assert.deepEqual(await call('find', 'room', 'floor'), ['on the floor', 0]);
  await visit('second', { scene: 'pier' });
  assert.deepEqual(await call('list', '(', '+', 1, 'pier'), [['second', 'pier', 0, 0, '']]);
});

test('at the limit of rooms, only untouched ones give way', async () => {
  await visit('touched', { touched: 1 });
  await visit('untouched');
  await visit('new', { touched: 1 });
  assert.deepEqual((await call('list', '(', '+', 9, 'floor')).map(([name]) => name), ['new', 'touched']);
  assert.deepEqual(await claim('another', 'a'), ['full']);
  assert.equal((await claim('touched', 'a'))[0], 'claimed');
});

test('a log keeps its newest events, and the stillest gives way to the limit on all', async () => {
  await visit('still', { events: 5 });
  assert.deepEqual(await numbersOf('still'), [3, 4, 5]);
  await visit('busy', { events: 3 });
  assert.deepEqual([await numbersOf('still'), await numbersOf('busy')], [[5], [1, 2, 3]]);
});

test('a flood gives way first, in its own room and in all', async () => {
  await visit('other', { events: 1 });
  await visit('room', { events: 1 });
  await visit('room', { first: 2, events: 9, flood: 1 });
  assert.deepEqual([await numbersOf('other'), await numbersOf('room')], [[1], [1, 9, 10]]);
  await visit('other', { first: 2, events: 1 });
  assert.deepEqual([await numbersOf('other'), await numbersOf('room')], [[1, 2], [1, 10]]);
  const [, fence] = await claim('room', 'a');
  const more = [11, 12].flatMap((id) => [id, 0, 2, 'kind', 'grab']);
  assert.deepEqual(await call('keep', 'room', 'a', ++turns, fence, 0, 0, 0, 'floor', 0, '', ...more), ['kept', 1, 1]);
  assert.equal(await redis.command('GET', 'holdfast:event-count'), '4');
});

test('rooms from a newer release are left alone', async () => {
  await redis.command('SET', 'holdfast:version', 2);
  await assert.rejects(claim('room', 'a'), ({ stdout, stderr }) => /newer Holdfast/.test(stdout + stderr));
  assert.equal(await redis.command('DBSIZE'), 1);
});

test('a node that has yet to load an upload cannot claim a room that was last on it', async () => {
  await visit('class');
  await visit('class', { scene: 'hall' });
  await redis.command('HSET', 'holdfast:scenes', 'hall', '1');
  assert.deepEqual(await claim('class', 'b'), ['busy']);
  assert.equal((await claim('class', 'b', { scenes: ['floor', 'hall'] }))[0], 'claimed');
});
