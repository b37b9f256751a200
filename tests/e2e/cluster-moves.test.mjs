// A room goes from node to node: when it is asked for, at a drain, and after a kill or a freeze.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { expect, named } from './support/api.mjs';
import { carry } from './support/storage-scene.mjs';
import { assertNear, command } from './support/commands.mjs';
import { logOf, nodesFor, resumeOn } from './support/nodes.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { moveHand, objectOf } from './support/plain-hand.mjs';
import { eventually } from './support/server.mjs';

const LIFTED = [0, 1.4, -0.5];

async function assertMoved(client) {
  const { fatal, retry } = await client.first('error', { code: 'moved' });
  assert.deepEqual([fatal, retry, await client.ended()], [true, true, { code: 1001, reason: 'moved' }]);
}

/** The object follows the hand, and falls when it opens. */
async function assertCarries(client, id, [x, y, z]) {
  const { pose } = client.welcome.objects.find((object) => object.id === id);
  await moveHand(client, 0.2, (progress) => [x + 0.1 * progress, y, z], 1);
  assert.equal(client.you.right.holding, id);
  assertNear(client.objects.get(id).pose, [pose[0] + 0.1, y, pose[2]], 0.01);
  await moveHand(client, 0.05, () => [x + 0.1, y, z], 0);
  await client.first('event', { kind: 'release', object: id, reason: 'opened' });
  await client.until(() => client.objects.get(id).pose[1] < 0.1);
}

describe('a cluster', { concurrency: true }, () => {
  test('a node that is sent a room gets it from its owner, whole', async (t) => {
    const { nodes: [first, second] } = await nodesFor(t, 2);
    const user = await PlainClient.join(first.roomUrl('class'), { name: 'Left', role: 'instructor' });
    // The second copy takes the first one's slot on the other node.
    const gone = await command(user, 'spawn', { like: 'idle', position: [3, 1, 0] });
    const spare = await command(user, 'spawn', { like: 'idle', name: 'spare', position: [0.15, 1.2, -0.5] });
    await command(user, 'remove', { object: gone });
    await carry(user, 'racked', [0, 0.3, 0]);
    user.welcome.objects.push(user.all('event', { kind: 'added', object: spare })[0].item);
    await carry(user, 'spare', [-0.15, 0.2, 0], 1);
    const holding = setInterval(() => user.input({ dt: 0.05, right: { grip: [...LIFTED, Math.SQRT1_2, 0, 0, Math.SQRT1_2], squeeze: 1 } }), 50);
    t.after(() => clearInterval(holding));

    const watcher = await PlainClient.join(second.roomUrl('class'), { role: 'spectator' });
    const back = await resumeOn(second, 'class', user);
    assert.deepEqual([back.id, watcher.id, watcher.welcome.users[0].name], [user.id, user.id + 1, 'Left']);
    assert.deepEqual(objectOf(watcher, 'spare').holders, [{ user: user.id, hand: 'right' }]);
    await assertCarries(back, spare, LIFTED);
    await assertMoved(user);
    assert.ok(back.welcome.fence > user.welcome.fence);
    assert.ok(watcher.all('state')[0].tick > user.state.tick);
    assert.equal(objectOf(back, 'racked').socket, 'rack');

    // The move itself is in nobody's way: no second join, grab or entry into the zone.
    const log = await logOf(second, 'class');
    assert.deepEqual(log.map(({ number }) => number), log.map((_, i) => i + 1));
    const heard = [{ kind: 'join' }, ...user.all('event'), { kind: 'join' }, ...back.all('event')];
    assert.deepEqual(log.map(({ kind }) => kind).slice(0, heard.length), heard.map(({ kind }) => kind));
    assert.equal(log.filter((event) => event.kind === 'zone_enter' && event.user === user.id && !event.object).length, 1);
  });

  test('recording stays on across a move, and either node reads both files', async (t) => {
    const { nodes: [first, second] } = await nodesFor(t, 2);
    const user = await PlainClient.join(first.roomUrl('class'), { role: 'instructor' });
    await command(user, 'record', { on: true });
    await user.states(3);
    const back = await resumeOn(second, 'class', user);
    await back.states(3);
    await eventually(async () => (await expect(200, first.api('GET', '/rooms'))).rooms[0].recording === back.welcome.recording);
    await expect(200, second.api('POST', `/rooms/class/recordings/${back.welcome.recording}/stop`));
    for (const node of [first, second]) {
      const listed = async () => (await expect(200, node.api('GET', '/rooms/class/recordings'))).recordings;
      await eventually(async () => (await listed()).every(({ status }) => status === 'ended'));
      assert.deepEqual((await listed()).map(({ reason }) => reason), ['interrupted', 'stopped']);
    }
  });

  test('an owner is asked at most once in five seconds', async (t) => {
    const { redis, nodes: [first, second] } = await nodesFor(t, 2);
    await PlainClient.join(first.roomUrl('class'));
    const asked = Date.now();
    const one = await PlainClient.join(second.roomUrl('class'));
    const other = await PlainClient.join(first.roomUrl('class'));
    assert.ok(Date.now() - asked >= 5000);
    await assertMoved(one);
    assert.equal(await redis.command('HGET', 'holdfast:room:class', 'fence'), String(other.welcome.fence));
  });

  test('a client that gives up waiting moves no room, and ends no user', async (t) => {
    const { redis, nodes: [first, second] } = await nodesFor(t, 2);
    const user = await PlainClient.join(first.roomUrl('class'));
    await redis.command('SET', 'holdfast:asked:class', 'another node');
    const impatient = await PlainClient.open(second.roomUrl('class'));
    impatient.send({ type: 'hello', resume: user.welcome.resume });
    await impatient.close();
    await logOf(second, 'class'); // It follows the withdrawal.
    await redis.command('DEL', 'holdfast:asked:class');
    await user.states(30);
    assert.equal(await redis.command('EXISTS', 'holdfast:asked:class'), 0);
  });

  test('a drain hands every room on at once, whatever --drain says', async (t) => {
    const { nodes: [second], addNode } = await nodesFor(t, 1);
    const first = await addNode({ HOLDFAST_DRAIN: '3600' });
    const [holder, other] = [await PlainClient.join(first.roomUrl('one')), await PlainClient.join(first.roomUrl('two'))];
    await carry(holder, 'held', [0, 0.2, 0], 1);
    assert.deepEqual(await first.stop(), { code: 0, signal: null }, first.log());
    await Promise.all([holder, other].map(assertMoved));
    await assertCarries(await resumeOn(second, 'one', holder), objectOf(holder, 'held').id, LIFTED);
    assert.equal((await resumeOn(second, 'two', other)).id, other.id);
  });

  test('after a kill the room and its log agree, and no id is given out again', async (t) => {
    const { nodes: [first, second] } = await nodesFor(t, 2);
    const holder = await PlainClient.join(first.roomUrl('class'));
    await carry(holder, 'held', [0, 0.2, 0], 1);
    const shown = await logOf(first, 'class');
    const latest = await PlainClient.join(first.roomUrl('class'));
    await first.stop('SIGKILL');
    const back = await resumeOn(second, 'class', holder);
    assert.equal(back.id, holder.id);
    await assertCarries(back, objectOf(holder, 'held').id, LIFTED);
    assert.ok((await PlainClient.join(second.roomUrl('class'))).id > latest.id);
    assert.deepEqual((await logOf(second, 'class')).slice(0, shown.length), shown);
  });

  test('a node that thaws after its lease has gone neither writes nor broadcasts', async (t) => {
    const { nodes: [first, second] } = await nodesFor(t, 2);
    const [stale, hearer] = [await PlainClient.join(first.roomUrl('class'), { role: 'instructor' }), await PlainClient.join(first.roomUrl('class'))];
    await logOf(first, 'class');
    process.kill(first.pid, 'SIGSTOP');
    const fresh = await resumeOn(second, 'class', stale);
    await command(fresh, 'spawn', { like: 'idle', name: 'fresh', position: [1, 1, 1] });
    const [heard, { tick }] = [hearer.received.length, hearer.state];
    stale.send({ type: 'command', id: 1, action: 'spawn', like: 'idle', name: 'stale', position: [1, 1, 1] });
    stale.send({ type: 'message', topic: 'stale' });
    process.kill(first.pid, 'SIGCONT');
    await Promise.all([stale, hearer].map(assertMoved));
    // Only a tick that was under way at the freeze may still arrive.
    const after = hearer.received.slice(heard).filter(({ type }) => type !== 'error');
    assert.ok(after.length <= 1 && after.every((state) => state.tick <= tick + 4), JSON.stringify(after));

    await first.logged('room_lost');
    await logOf(second, 'class');
    const { objects } = await expect(200, first.api('GET', '/rooms/class'));
    assert.ok(named(objects, 'fresh') && !named(objects, 'stale'));
    assert.deepEqual((await logOf(first, 'class', '?kind=added')).map((event) => event.object_name), ['fresh']);
    assert.equal((await first.metrics()).holdfast_rooms_lost_total, 1);
  });

  test('any node lists and reads every room, and moves one only to change it', async (t) => {
    const { nodes: [first, second] } = await nodesFor(t, 2);
    await expect(201, second.api('PUT', '/rooms/asleep'));
    await expect(201, second.api('POST', '/rooms/asleep/objects', { like: 'idle', name: '=1+1 «é»', position: [1, 1, 1] }));
    const user = await PlainClient.join(first.roomUrl('busy'), { name: 'There' });
    await PlainClient.join(second.roomUrl('calm'));
    await carry(user, 'dropped', [0, 0, 0]);
    const row = (name, users) => ({ name, scene: 'bench', users, awake: users > 0 });
    const all = JSON.stringify({ rooms: [row('asleep', 0), row('busy', 1), row('calm', 1)], more: false });
    for (const node of [first, second]) await eventually(async () => JSON.stringify((await node.api('GET', '/rooms')).body) === all);
    assert.deepEqual(await expect(200, second.api('GET', '/rooms?after=asleep&limit=1')), { rooms: [row('busy', 1)], more: true, next: 'busy' });

    const log = await logOf(first, 'busy');
    assert.deepEqual((await expect(200, second.api('GET', '/rooms/busy'))).users.map(({ name, connected }) => [name, connected]), [['There', true]]);
    const grab = log.find(({ kind }) => kind === 'grab');
    const wanted = {
      'kind=grab,join': ({ kind }) => kind === 'grab' || kind === 'join',
      'kind=reset,removed': () => false,
      [`object=${grab.object}&user=1`]: ({ object, user }) => object === grab.object && user === 1,
      [`since=${grab.date}`]: ({ date }) => date >= grab.date,
      [`until=${grab.date}`]: ({ date }) => date < grab.date,
      'after=1&limit=2': ({ number }) => number === 2 || number === 3,
    };
    for (const [query, matches] of Object.entries(wanted)) assert.deepEqual(await logOf(second, 'busy', `?${query}`), log.filter(matches), query);
    assert.match(await expect(200, first.api('GET', '/rooms/asleep/events.csv')), /"'=1\+1 «é»"/);
    assert.equal((await first.api('GET', '/rooms/nowhere')).status, 404);
    assert.equal((await first.api('POST', '/rooms/nowhere/reset')).status, 404);
    assert.equal(user.closed, undefined);

    await expect(200, second.api('POST', '/rooms/busy/reset'));
    await assertMoved(user);
    assert.equal((await expect(200, first.api('GET', '/rooms'))).rooms.length, 3);
  });
});
