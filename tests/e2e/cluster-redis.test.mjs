// What a node does when Redis refuses it, is away, is slow or forgets.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { assertRefused, expect, named } from './support/api.mjs';
import { command, tryCommand } from './support/commands.mjs';
import { startDelayProxy } from './support/delay-proxy.mjs';
import { logOf, nodesFor, resumeOn } from './support/nodes.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { redisFor } from './support/redis.mjs';
import { refusalOf } from './support/refusals.mjs';
import { eventually, runHoldfast } from './support/server.mjs';

const health = async (node) => (await fetch(`${node.url}/healthz`)).status;
const spawn = (client, name) => command(client, 'spawn', { like: 'idle', name, position: [3, 1, 3] });
const addedTo = async (node, room) => (await logOf(node, room, '?kind=added')).map((event) => event.object_name);
const instruct = (node, room) => PlainClient.join(node.roomUrl(room), { role: 'instructor' });

test('a wrong password, or none, exits 1 and is not shown', async (t) => {
  const { port } = await redisFor(t);
  for (const [login, cause] of [[':hunter2@', /WRONGPASS/], ['', /NOAUTH/]]) {
    const { status, stderr } = runHoldfast(['serve', '--redis', `redis://${login}127.0.0.1:${port}`]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /hunter2/);
  }
});

describe('a node', { concurrency: true }, () => {
  test('logs in with any password, as a user, to a database', async (t) => {
    const { redis, addNode } = await nodesFor(t, 0, { password: 'p@ss:w/rd 100%' });
    await redis.command('ACL', 'SETUSER', 'rooms', 'on', '>other', '~holdfast:*', '+@all', '-@dangerous');
    const at = `127.0.0.1:${redis.port}`;
    for (const url of [redis.url, `redis://:${redis.password}@${at}/1`, `redis://rooms:other@${at}/2`]) {
      const node = await addNode({ HOLDFAST_REDIS: url });
      await expect(201, node.api('PUT', '/rooms/class'));
      await expect(200, node.api('GET', '/rooms/class/events'));
      assert.doesNotMatch(node.log(), /p@ss|p%40ss|other|redis_failing/);
    }
  });

  test('waits for a Redis that is not up yet, and says if it would forget', async (t) => {
    const { redis, addNode } = await nodesFor(t, 0, { args: ['--appendonly', 'no'] });
    await redis.stop();
    const node = await addNode();
    assert.equal(await health(node), 503);
    await assertRefused(node.api('GET', '/rooms'), 503, 'unavailable', /Redis/);
    const { code, retry } = await refusalOf(node.roomUrl('class'), {});
    assert.deepEqual([code, retry], ['unavailable', true]);
    await redis.start();
    await PlainClient.join(node.roomUrl('class'));
    assert.equal(await health(node), 200);
    await node.logged('redis_forgetful');
  });

  for (const [what, fail, mend] of [['is killed', 'kill', 'start'], ['freezes', 'freeze', 'thaw']]) {
    test(`ticks on when Redis ${what}, pauses when the lease runs out, and goes on with nothing lost`, async (t) => {
      const { redis, nodes: [node] } = await nodesFor(t, 1);
      const user = await instruct(node, 'class');
      await redis[fail]();
      await spawn(user, 'meanwhile');
      await user.states(5);
      assert.equal((await user.first('error', { code: 'paused' })).fatal, false);

      const { tick } = await user.sync();
      const states = user.all('state').length;
      user.input();
      assert.equal((await tryCommand(user, 'reset')).error.code, 'paused');
      assert.equal((await refusalOf(node.roomUrl('class'), {})).code, 'unavailable');
      await assertRefused(node.api('POST', '/rooms/class/reset'), 503, 'unavailable', /paused/);
      await eventually(async () => (await node.metrics()).holdfast_paused_rooms === 1);
      assert.deepEqual([(await user.sync()).tick, user.all('state').length], [tick, states]);

      await redis[mend]();
      await user.states(1);
      await user.act(0.1, () => ({}));
      await spawn(user, 'after');
      await eventually(async () => (await node.api('GET', '/rooms/class/events')).status === 200);
      assert.deepEqual(await addedTo(node, 'class'), ['meanwhile', 'after']);
      assert.equal(node.log().match(/room_claimed/g).length, 1);
    });
  }

  test('that is cut off gives way, and is healthy again when it is not', async (t) => {
    const { redis, nodes: [other], addNode } = await nodesFor(t, 1);
    const way = await startDelayProxy(`http://127.0.0.1:${redis.port}`, { roundTrip: 300 });
    t.after(way.stop);
    const node = await addNode({ HOLDFAST_REDIS: redis.url.replace(/\d+$/, new URL(way.url).port) });
    const user = await instruct(node, 'class');
    await spawn(user, 'kept');
    assert.deepEqual(await addedTo(node, 'class'), ['kept']);
    way.blackhole(true);
    const back = await resumeOn(other, 'class', user);
    // It had paused before the other began.
    await user.sync();
    assert.equal(user.all('error', { code: 'paused' }).length, 1);
    assert.ok(named(back.welcome.objects, 'kept'));
    await eventually(async () => (await health(node)) === 503);
    way.blackhole(false);
    await user.first('error', { code: 'moved' });
    assert.equal(await health(node), 200);
  });

  test('that cannot write is not healthy, and recovers when it can', async (t) => {
    const { redis, nodes: [node] } = await nodesFor(t, 1);
    const user = await instruct(node, 'class');
    await redis.command('CONFIG', 'SET', 'maxmemory', 1);
    await spawn(user, 'meanwhile');
    await eventually(async () => (await health(node)) === 503);
    assert.deepEqual(node.log().match(/redis_failing.*OOM|redis_recovered/g).length, 1);
    await redis.command('CONFIG', 'SET', 'maxmemory', 0);
    await node.logged('room_continued');
    assert.deepEqual([await health(node), await addedTo(node, 'class')], [200, ['meanwhile']]);
  });

  test('refuses a Redis that evicts keys, at its start or from when it begins to', async (t) => {
    const { redis, nodes: [node], addNode } = await nodesFor(t, 1);
    const user = await instruct(node, 'class');
    for (const policy of ['volatile-ttl', 'allkeys-lru']) {
      await redis.command('CONFIG', 'SET', 'maxmemory-policy', policy);
      await assert.rejects(addNode(), new RegExp(`ended \\(1\\)[^]*${policy}.*maxmemory-policy noeviction`));
    }
    await user.first('error', { code: 'paused' });
    await node.logged('redis_failing.*would lose rooms');
    await redis.command('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');
    await node.logged('room_continued');
  });

  test('frees the name of a room whose record is damaged', async (t) => {
    const { redis, nodes: [node] } = await nodesFor(t, 1);
    await expect(201, node.api('PUT', '/rooms/class'));
    await node.logged('room_released');
    await redis.command('HSET', 'holdfast:room:class', 'record:bench', 'rubbish');
    assert.equal((await refusalOf(node.roomUrl('class'), {})).code, 'storage_failed');
    await expect(204, node.api('DELETE', '/rooms/class'));
    assert.equal((await instruct(node, 'class')).id, 1);
  });

  test('gives out no id that an owner who saved nothing may have given', async (t) => {
    const { redis, nodes: [node] } = await nodesFor(t, 1);
    await expect(201, node.api('PUT', '/rooms/class'));
    await node.logged('room_released');
    await redis.command('HINCRBY', 'holdfast:room:class', 'silent', 1);
    const user = await instruct(node, 'class');
    assert.deepEqual([user.id, await spawn(user, 'new')], [1001, 14097]);
  });

  test('writes its rooms again to a Redis that has lost them, and fencing numbers go on', async (t) => {
    const { redis, nodes: [first, second] } = await nodesFor(t, 2);
    await expect(201, first.api('PUT', '/rooms/earlier'));
    const user = await instruct(first, 'class');
    await spawn(user, 'kept');
    await logOf(first, 'class');
    await redis.command('SCRIPT', 'FLUSH');
    await redis.command('FLUSHALL');
    await eventually(() => redis.command('HEXISTS', 'holdfast:room:class', 'record:bench'));
    const back = await resumeOn(second, 'class', user);
    assert.ok(back.id === user.id && named(back.welcome.objects, 'kept') && back.welcome.fence > user.welcome.fence);
  });

  test('that stops without Redis says what is lost', async (t) => {
    const { redis, nodes: [node] } = await nodesFor(t, 1);
    await instruct(node, 'class');
    await redis.kill();
    assert.equal((await node.stop()).code, 1);
    assert.match(node.log(), /the latest changes to 1 room are lost: Redis at 127\.0\.0\.1/);
  });
});
