// Machines through a sleep, a restart, a move between servers and a recording.

import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';

import { expect, named } from '../support/api.mjs';
import { assertNear, command } from '../support/commands.mjs';
import { resumeOn } from '../support/nodes.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { closeOn, moveHand } from '../support/plain-hand.mjs';
import { playAll } from '../support/recording-reader.mjs';
import { redisFor } from '../support/redis.mjs';
import { sceneFolder, WALLED_FLOOR } from '../support/server-scenes.mjs';
import { eventually, serveFor } from '../support/server.mjs';
import { box } from '../support/storage-scene.mjs';
import { between, DECK, idOf, now, PLANT, plantFor, TURN_SECONDS, TURNTABLE, waitFor, workerAt } from './plant.mjs';

const asleep = (server) => eventually(async () => (await server.metrics()).holdfast_rooms === 0);
const arrival = (client) => client.all('event', { kind: 'stop', object: idOf(client, 'lift') })[0];

/** Leaves every kind of thing that has to be kept, and last sends the lift up. */
async function rearrange(client) {
  const move = (name, keys) => command(client, 'move', { object: idOf(client, name), ...keys });
  await move('tag', { position: [-7.9, 1.2, -0.5] });
  await move('wheel', { value: 1 });
  await move('plug', { value: 2 });
  await move('bolt', { value: 9 });
  await move('bolt', { position: [2, 1, 2] });
  await move('handle', { value: 0.1 });
  await command(client, 'spawn', { like: 'torch', name: 'spare', position: [3, 1, 3] });
  await command(client, 'spawn', { like: 'wheel', name: 'second wheel', position: [-8, 1.2, 3] });
  await command(client, 'spawn', { like: 'tag', name: 'second tag', position: [-7.9, 1.2, 3.1] });
  await move('lift', { value: 3 });
  // Well past the 0.3 that is asserted, since the API rounds what a state has in single precision.
  await waitFor(client, () => now(client, 'lift').value > 0.35);
}

function assertRearranged({ objects }) {
  const [tag, plug, bolt, cap, second, handle, lift] = ['tag', 'plug', 'bolt', 'spare/cap', 'second tag', 'handle', 'lift'].map((name) => named(objects, name));
  const seat = ({ socket, carrier }) => [socket, objects.find(({ id }) => id === carrier)?.name];
  assert.deepEqual([tag, plug, bolt, cap, second].map(seat), [['hasp', 'wheel'], ['plug', undefined], [undefined, undefined], ['cap', 'spare'], ['hasp', 'second wheel']]);
  assertNear(tag.pose, [-8 + 0.1 * Math.cos(1), 1.2 + 0.1 * Math.sin(1), -0.5]);
  assertNear([plug.value, ...bolt.pose.slice(0, 3), ...cap.pose.slice(0, 3)], [2, 2, 1, 2, 3, 1.2, 3]);
  assert.deepEqual([bolt.value, cap.parent, cap.fastened], [undefined, cap.carrier, true]);
  assertNear(handle.pose, [5.1, 1.3 + lift.value, -0.5]);
  assertNear(named(objects, 'crate').pose, [5.6, 0.2 + lift.value, 0.6], 0.01);
  assert.ok(lift.value > 0.3 && lift.target === (lift.value < 3 ? 3 : undefined), JSON.stringify(lift));
}

async function assertRidesToTop(rider) {
  await waitFor(rider, () => now(rider, 'lift').value === 3);
  await rider.act(0.1, () => ({}));
  assertNear(rider.you.feet, [DECK[0], DECK[1] + 3, DECK[2]], 0.01);
  assertNear(now(rider, 'crate').pose, [5.6, 3.2, 0.6], 0.01);
  assert.equal(rider.you.ground, idOf(rider, 'lift'));
}

test('a scene without machines has the version that rooms were stored with before there were any', async (t) => {
  const world = [{ mesh: 'floor.obj' }, { mesh: 'b.obj', position: [3, 0.5, 3], collider: 'box' }];
  const yard = { world, spawn: [{ position: [0, 0, 0] }], objects: [{ name: 'crate', mesh: 'b.obj', position: [-3, 0.5, 3] }] };
  const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, 'b.obj': box(1, 1, 1), 'yard.json': yard });
  t.after(folder.remove);
  const server = await serveFor(t, { args: [folder.path('yard.json')] });
  assert.equal((await PlainClient.join(server.roomUrl('class'))).welcome.scene.version, '9f9064982a19873b');
});

describe('machines are kept', { concurrency: true }, () => {
  test('through a restart, with the lift on its way', async (t) => {
    const plant = plantFor(t);
    const first = await plant.serve({ args: plant.data });
    const rider = await workerAt(first.roomUrl('class'), DECK);
    await rearrange(rider);
    assert.deepEqual(await first.stop(), { code: 0, signal: null });

    const second = await plant.serve({ args: [...plant.data, '--tick-rate', '30'] });
    assertRearranged(await expect(200, second.api('GET', '/rooms/class')));
    const back = await resumeOn(second, 'class', rider);
    assert.equal(back.id, rider.id);
    assertRearranged(back.welcome);
    await assertRidesToTop(back);
  });

  test('as far as they can be, in a scene that has lost their sockets', async (t) => {
    const plant = plantFor(t);
    const first = await plant.serve({ args: plant.data });
    await rearrange(await workerAt(first.roomUrl('class'), DECK));
    await first.stop();
    // The plug's hole is named after it, unless another socket has that name.
    const sockets = [{ name: 'plug', position: [9, 1, 9], radius: 0.1, accepts: ['tag'] }];
    writeFileSync(plant.path('plant.json'), JSON.stringify({ ...PLANT, sockets, objects: PLANT.objects.filter(({ name }) => name !== 'switch') }));

    const second = await plant.serve({ args: plant.data });
    const watcher = await PlainClient.join(second.roomUrl('class'), { role: 'spectator' });
    assertNear(named(watcher.welcome.objects, 'plug').pose, [-1.2, 1.2, -0.5], 0.01);
    await watcher.until(() => ['plug', 'tag', 'second tag'].every((name) => now(watcher, name).pose[1] < 0.1 && !now(watcher, name).socket));
    assert.equal(now(watcher, 'spare/cap').socket, 'cap');
  });

  test('for a rider who is back only when the lift has gone on', async (t) => {
    const plant = plantFor(t);
    const first = await plant.serve({ args: plant.data });
    const rider = await workerAt(first.roomUrl('class'), DECK);
    await command(rider, 'move', { object: idOf(rider, 'lift'), value: 3 });
    await waitFor(rider, () => now(rider, 'lift').value > 0.3);
    await first.stop();

    const second = await plant.serve({ args: plant.data });
    const watcher = await PlainClient.join(second.roomUrl('class'), { role: 'spectator' });
    await watcher.until(() => now(watcher, 'lift').value === 3);
    await assertRidesToTop(await resumeOn(second, 'class', rider));
  });

  test('for a rider on a turntable, who comes back facing the same way on it', async (t) => {
    const plant = plantFor(t);
    const first = await plant.serve({ args: plant.data });
    const rider = await workerAt(first.roomUrl('class'), [TURNTABLE[0] + 1, TURNTABLE[1], TURNTABLE[2]], { scene: 'fair' });
    const onTable = (client) => {
      const angle = (2 * Math.PI * now(client, 'turntable').value) / TURN_SECONDS;
      const { feet, yaw } = client.you;
      const bearing = Math.atan2(TURNTABLE[2] - feet[2], feet[0] - TURNTABLE[0]);
      return [yaw, bearing].flatMap((each) => [Math.cos(each - angle), Math.sin(each - angle)]);
    };
    const before = onTable(rider);
    await first.stop();

    const second = await plant.serve({ args: plant.data });
    const watcher = await PlainClient.join(second.roomUrl('class'), { role: 'spectator' });
    await watcher.states(20);
    const back = await resumeOn(second, 'class', rider);
    await back.act(0.1, () => ({}));
    assertNear(onTable(back), before, 0.01);
  });

  test('through a move between servers, with a rider who holds a handle', async (t) => {
    const [redis, plant] = [await redisFor(t), plantFor(t)];
    const [first, second] = await Promise.all([0, 1].map(() => plant.serve({ env: { HOLDFAST_REDIS: redis.url } })));
    const rider = await workerAt(first.roomUrl('class'), DECK);
    await rearrange(rider);
    const at = rider.toTracking(now(rider, 'handle').pose.slice(0, 3));
    const hand = (gap, squeeze) => ({ right: { grip: [at[0], at[1], at[2] + gap, Math.SQRT1_2, 0, 0, Math.SQRT1_2], squeeze } });
    await rider.act(0.1, (progress) => hand(0.12 * (1 - progress), 0.38));
    await rider.act(0.05, () => hand(0, 1));
    assert.equal(rider.you.right.holding, idOf(rider, 'handle'));

    const back = await resumeOn(second, 'class', rider);
    assertRearranged(back.welcome);
    await waitFor(back, () => now(back, 'lift').value === 3, () => hand(0, 1));
    await back.act(0.1, () => hand(0, 1));
    assert.equal(back.you.right.holding, idOf(back, 'handle'));
    await assertRidesToTop(back);
    const { events } = await expect(200, second.api('GET', `/rooms/class/events?kind=stop&object=${idOf(back, 'lift')}`));
    assert.deepEqual(events.map(({ label }) => label), ['up']);
  });

  test('through a move between servers, with two users who carry one beam', async (t) => {
    const [redis, plant] = [await redisFor(t), plantFor(t)];
    const [first, second] = await Promise.all([0, 1].map(() => plant.serve({ env: { HOLDFAST_REDIS: redis.url } })));
    const ends = [-0.7, 0.7];
    const raise = (users, from, to) => Promise.all(users.map((user, i) => moveHand(user, 0.8, between([ends[i], from, 5], [ends[i], to, 5]), 1)));
    const pair = [await workerAt(first.roomUrl('class'), [ends[0], 0, 5.5]), await workerAt(first.roomUrl('class'), [ends[1], 0, 5.5])];
    await Promise.all(pair.map((user, i) => closeOn(user, [ends[i], 0.916, 5])));
    for (const [from, to] of [[0.916, 1.05], [1.05, 1.05]]) await raise(pair, from, to);

    const back = [await resumeOn(second, 'class', pair[0]), await resumeOn(second, 'class', pair[1])];
    assert.deepEqual(now(back[1], 'beam').holders.map(({ user }) => user).sort(), pair.map(({ id }) => id));
    for (const [from, to] of [[1.05, 1.2], [1.2, 1.2], [1.2, 1.2]]) await raise(back, from, to);
    assertNear(now(back[0], 'beam').pose, [0, 1.2, 5], 0.03);
    assert.deepEqual(back[0].all('event', { kind: 'release' }), []);
  });

  test('an empty room sleeps once its lift has arrived, though its turntable loops', async (t) => {
    const plant = plantFor(t);
    const server = await plant.serve({ args: plant.data });
    const worker = await workerAt(server.roomUrl('class'), [2, 0, 1], { scene: 'fair' });
    await command(worker, 'move', { object: idOf(worker, 'crate'), position: [-4.5, 0.21, 6], falls: true });
    await command(worker, 'move', { object: idOf(worker, 'lift'), value: 2 });
    await worker.close();
    await asleep(server);
    const { objects } = await expect(200, server.api('GET', '/rooms/class'));
    assert.deepEqual([named(objects, 'lift').value, named(objects, 'lift').target], [2, undefined]);

    const next = await PlainClient.join(server.roomUrl('class'));
    const [table, crate] = ['turntable', 'crate'].map((name) => named(next.welcome.objects, name));
    assertNear([table.value], [named(objects, 'turntable').value], 1e-5);
    await next.until(() => Math.hypot(...[0, 2].map((i) => now(next, 'crate').pose[i] - crate.pose[i])) > 0.2);
    assert.equal(now(next, 'crate').carrier, table.id);
  });

  test('in an event log that was begun before there were labels', async (t) => {
    const plant = plantFor(t);
    cpSync(new URL('../stores/1', import.meta.url), plant.data[1], { recursive: true });
    const { api } = await plant.serve({ args: plant.data });
    const { objects } = await expect(201, api('PUT', '/rooms/class'));
    await expect(200, api('PATCH', `/rooms/class/objects/${named(objects, 'latch').id}`, { value: 1 }));
    assert.deepEqual((await expect(200, api('GET', '/rooms/class/events?kind=stop'))).events.map(({ label }) => label), ['open']);
  });

  test('in a recording, from whichever chunk it is played', async (t) => {
    const plant = plantFor(t);
    const { api, roomUrl } = await plant.serve({ args: plant.data });
    const rider = await workerAt(roomUrl('class'), DECK, { scene: 'fair' });
    const pair = [await workerAt(roomUrl('class'), [-0.7, 0, 5.5]), await workerAt(roomUrl('class'), [0.7, 0, 5.5])];
    const { id } = await expect(201, api('POST', '/rooms/class/recordings'));
    const path = `/rooms/class/recordings/${id}`;
    for (const [i, carrier] of pair.entries()) await closeOn(carrier, [i ? 0.7 : -0.7, 0.916, 5]);
    await Promise.all(pair.map((carrier, i) => moveHand(carrier, 0.7, () => [i ? 0.7 : -0.7, 0.916, 5], 1)));
    await rearrange(rider);
    await waitFor(rider, () => arrival(rider));
    await eventually(async () => (await expect(200, api('GET', path))).chunks.length > 1);
    await expect(200, api('POST', `${path}/stop`));

    const { welcome, frames, events } = await playAll(api, path);
    const [lift, beam, table] = ['lift', 'beam', 'turntable'].map((name) => idOf(rider, name));
    assert.deepEqual([named(welcome.objects, 'bolt').joint.tool, named(welcome.sockets, 'bolt').thread, named(welcome.zones, 'cab').parent], [['wrench'], true, lift]);
    const way = frames.filter(({ objects }) => objects.get(lift).value > 0 && objects.get(lift).value < 3);
    assert.ok(way.length > 0 && frames.every(({ users }) => users.get(rider.id).ground === lift));
    for (const { users, objects } of way) assertNear([objects.get(lift).target, users.get(rider.id).feet[1]], [3, DECK[1] + objects.get(lift).value], 0.005);
    assert.ok(frames.some(({ objects }) => objects.get(beam).holders.length === 2));
    assert.ok(new Set(frames.map(({ objects }) => objects.get(table).value)).size > frames.length / 2);
    assertRearranged({ objects: [...frames.at(-1).objects.values()] });
    assert.equal(events.find(({ kind, object }) => kind === 'stop' && object === lift).label, 'up');
  });
});
