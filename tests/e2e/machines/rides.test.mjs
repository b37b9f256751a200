// A lift and a turntable, as their riders, watchers and the API see them.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { apiOf, expect, named } from '../support/api.mjs';
import { assertNear, command, tryCommand } from '../support/commands.mjs';
import { runLoad } from '../support/load.mjs';
import { PackedClient } from '../support/packed-client.mjs';
import { TailClient } from '../support/packed-tail.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { closeOn, moveHand } from '../support/plain-hand.mjs';
import { startServer } from '../support/server.mjs';
import { between, DECK, idOf, now, plantFolder, plantFor, story, TURN_SECONDS, TURNTABLE, waitFor, workerAt } from './plant.mjs';

const LINKS = 4;

const folder = plantFolder();
let server, api;
before(async () => (api = apiOf((server = await startServer({ args: [folder.path('plant.json'), folder.path('fair.json')] })))));
after(async () => {
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
  folder.remove();
});

/** Each state that has news of an object, with that news as `object`. */
const statesOf = (client, name) =>
  client.all('state').map((state) => ({ ...state, object: state.objects.find(({ id }) => id === idOf(client, name)) })).filter(({ object }) => object);
const stops = (client, name) => client.all('event', { kind: 'stop', object: idOf(client, name) });

describe('rides', { concurrency: true }, () => {
  test('a lift answers at once, and carries its rider, its load and its zone, in every codec', async () => {
    const url = server.roomUrl('lift');
    const rider = await workerAt(url, DECK);
    const watchers = await Promise.all([PlainClient, TailClient, PackedClient].map((Client) => Client.join(url, { role: 'spectator' })));
    const [plain, packed, older] = watchers;
    const near = await workerAt(url, [2, 0, 1], { Client: TailClient });
    const lift = idOf(rider, 'lift');
    assert.deepEqual([rider.you.ground, named(rider.welcome.zones, 'cab').parent], [lift, lift]);

    const { value, target } = await tryCommand(rider, 'move', { object: lift, value: 9 });
    assert.deepEqual([value, target], [0, 3]);
    await waitFor(rider, () => stops(rider, 'lift').length);
    await Promise.all([rider, ...watchers].map((client) => client.until(() => now(client, 'lift').value === 3)));
    assert.deepEqual(stops(plain, 'lift').map(({ reason, label, user }) => [reason, label, user]), [['max', 'up', undefined]]);

    for (const watcher of watchers) {
      const way = statesOf(watcher, 'lift').filter(({ object }) => object.value > 0 && object.value < 3);
      assert.ok(way.length > 0);
      for (const { tick, object, users, objects } of way) {
        const seen = users.find(({ id }) => id === rider.id);
        const handle = objects.find(({ id }) => id === idOf(rider, 'handle'));
        assertNear([object.value - way[0].object.value], [(tick - way[0].tick) / rider.welcome.tick_rate]);
        assertNear([seen.feet[1], handle.pose[1]], [DECK[1] + object.value, 1.3 + object.value], 0.01);
        assert.deepEqual([seen.ground, object.target, handle.carrier], watcher === older ? [undefined, undefined, undefined] : [lift, 3, lift]);
      }
    }
    assert.deepEqual([near.decoder.kinds.has(LINKS), packed.decoder.kinds.has(LINKS)], [true, false]);
    assert.deepEqual([now(plain, 'lift').target, now(plain, 'crate').carrier, now(packed, 'crate').carrier], [undefined, lift, lift]);
    assertNear(now(plain, 'crate').pose, [5.6, 3.2, 0.6], 0.01);
    const room = await expect(200, api('GET', '/rooms/lift'));
    const cab = named(room.zones, 'cab');
    assert.deepEqual([cab.position, cab.users, room.users[0].ground], [[5, 4.1, 0], [rider.id], lift]);
    assert.deepEqual(plain.all('event', { kind: 'zone_leave' }), []);
  });

  test('a rider works a handle on the way, and the lift stops between its ends', async () => {
    const rider = await workerAt(server.roomUrl('handle'), [5, 0.1, 0.1]);
    await closeOn(rider, [5, 1.3, -0.5]);
    const [x, y, z] = rider.toTracking([5, 1.3, -0.5]);
    const hand = (along) => ({ right: { grip: [x + along, y, z, Math.SQRT1_2, 0, 0, Math.SQRT1_2], squeeze: 1 } });
    const answer = await expect(200, api('PATCH', `/rooms/handle/objects/${idOf(rider, 'lift')}`, { value: 2 }));
    assert.deepEqual([answer.value, answer.target, answer.joint.speed], [0, 2, 1]);
    await rider.act(1.5, (progress) => hand(0.1 * progress));
    await waitFor(rider, () => stops(rider, 'lift').length, () => hand(0.1));
    assert.deepEqual([story(rider, 'lift'), story(rider, 'handle')], [['moved', 'stop arrived'], ['grab']]);
    assertNear([now(rider, 'handle').value], [0.1], 0.005);
    const again = await expect(200, api('PATCH', `/rooms/handle/objects/${idOf(rider, 'lift')}`, { value: 2 }));
    assert.deepEqual([again.value, again.target], [2, 2]);
  });

  test('a rider walks about on a cart with something in hand, and steps off', async () => {
    const rider = await workerAt(server.roomUrl('cart'), [-6.5, 0.1, 2.5]);
    const cart = named(rider.welcome.objects, 'cart');
    assertNear([cart.value, ...cart.pose.slice(0, 3)], [0.5, -6.5, 0.05, 2.5]);
    await command(rider, 'move', { object: idOf(rider, 'tag'), position: [-6.5, 1.3, 2] });
    await closeOn(rider, [-6.5, 1.3, 2]);
    const right = { grip: [...rider.toTracking([-6.5, 1.3, 2]), Math.SQRT1_2, 0, 0, Math.SQRT1_2], squeeze: 1 };
    await command(rider, 'move', { object: cart.id, value: 3 });
    await rider.act(1, () => ({ right, move: [0, 0.5] }));
    await waitFor(rider, () => stops(rider, 'cart').length, () => ({ right }));
    await rider.act(0.1, () => ({ right }));
    assertNear([...rider.you.feet, ...now(rider, 'tag').pose.slice(0, 3)], [-4, 0.1, 3, -4, 1.3, 2.5], 0.02);
    await rider.act(1.5, () => ({ right, move: [0, 1] }));
    assert.deepEqual([rider.you.ground, rider.you.right.holding], [undefined, idOf(rider, 'tag')]);
    assertNear(rider.you.feet, [-4, 0, 4.5], 0.02);
  });

  test('a rider comes down to the floor when the lift is removed, or reset, under them', async () => {
    await Promise.all(['remove', 'reset'].map(async (action) => {
      const rider = await workerAt(server.roomUrl(action), DECK);
      const object = idOf(rider, 'lift');
      await command(rider, 'move', { object, value: 3 });
      await waitFor(rider, () => now(rider, 'lift').value > 0.8);
      await command(rider, action, action === 'remove' ? { object } : {});
      await waitFor(rider, () => rider.you.grounded && rider.you.feet[1] < 0.11);
      await waitFor(rider, () => now(rider, 'crate').pose[1] < 0.21);
      assert.equal(rider.you.ground, action === 'reset' ? object : undefined);
      const { objects } = await expect(200, api('GET', `/rooms/${action}`));
      assert.deepEqual(['lift', 'handle'].map((name) => named(objects, name)?.value), action === 'reset' ? [0, 0] : [undefined, undefined]);
      assert.equal(named(objects, 'lift')?.target, undefined);
    }));
  });

  test('a lift stops on a crate that is under it', async () => {
    const worker = await workerAt(server.roomUrl('under'), [2, 0, 1]);
    const object = idOf(worker, 'lift');
    await command(worker, 'move', { object, value: 0.6 });
    await waitFor(worker, () => stops(worker, 'lift').length);
    await command(worker, 'move', { object: idOf(worker, 'crate'), position: [5, 0.11, 0], falls: true });
    await command(worker, 'move', { object, value: 0 });
    await waitFor(worker, () => stops(worker, 'lift').length > 1);
    await worker.act(0.5, () => ({}));
    assert.equal(stops(worker, 'lift')[1].reason, 'blocked');
    assertNear([now(worker, 'lift').value, ...now(worker, 'crate').pose.slice(0, 3)], [0.2, 5, 0.1, 0], 0.02);
  });

  test('hands do not move a powered joint', async () => {
    const worker = await workerAt(server.roomUrl('hands'), [5, 0, 1.4]);
    await command(worker, 'move', { object: idOf(worker, 'lift'), value: 1.1 });
    await waitFor(worker, () => stops(worker, 'lift').length);
    const edge = [5, 1.15, 1.01];
    await closeOn(worker, edge);
    await moveHand(worker, 0.3, between(edge, [5, 1.35, 1.01]), 1);
    assertNear([now(worker, 'lift').value], [1.1], 1e-6);
  });

  test('a lift stops above a user that it would crush', async () => {
    const worker = await workerAt(server.roomUrl('crush'), [2, 0, 1]);
    const object = idOf(worker, 'lift');
    await command(worker, 'move', { object, value: 2.4 });
    await waitFor(worker, () => stops(worker, 'lift').length);
    await command(worker, 'move_user', { user: worker.id, position: [5, 0, 0] });
    await worker.act(0.1, () => ({}));
    await command(worker, 'move', { object, value: 0 });
    await waitFor(worker, () => stops(worker, 'lift').length > 1);
    await worker.act(0.3, () => ({}));
    assert.deepEqual(stops(worker, 'lift').map(({ reason }) => reason), ['arrived', 'blocked']);
    const { value, target } = now(worker, 'lift');
    assert.ok(value > 1.6 && value < 1.95 && target === undefined, `${value}`);
    assertNear([worker.you.feet[1], worker.you.head[1]], [0, 1.6], 0.01);
    assert.equal((await tryCommand(worker, 'move', { object, value: 0 })).error?.code, 'blocked');
  });

  test('a turntable loops, turns its rider, and pauses while it is locked', async () => {
    const rider = await workerAt(server.roomUrl('fair'), [TURNTABLE[0] + 1, TURNTABLE[1], TURNTABLE[2]], { scene: 'fair' });
    const table = named(rider.welcome.objects, 'turntable');
    assert.deepEqual([table.animation, table.joint, rider.you.ground], [{ duration: TURN_SECONDS, loops: true }, undefined, table.id]);
    const start = { you: rider.you, value: now(rider, 'turntable').value };
    await waitFor(rider, () => now(rider, 'turntable').value > start.value + 1);
    const angle = (2 * Math.PI * (now(rider, 'turntable').value - start.value)) / TURN_SECONDS;
    const bearing = ({ feet }) => Math.atan2(TURNTABLE[2] - feet[2], feet[0] - TURNTABLE[0]);
    const turned = [rider.you.yaw - start.you.yaw, bearing(rider.you) - bearing(start.you)];
    assertNear(turned.map((each) => Math.sin((each - angle) / 2)), [0, 0], 0.01);

    await command(rider, 'lock', { object: table.id, locked: true });
    await rider.act(0.7, () => ({}));
    const paused = now(rider, 'turntable').value;
    await rider.states(5);
    assert.equal(now(rider, 'turntable').value, paused);
    await command(rider, 'lock', { object: table.id, locked: false });
    await command(rider, 'move', { object: table.id, value: TURN_SECONDS + 1 });
    await waitFor(rider, () => now(rider, 'turntable').value !== paused);
    const { scenes } = await expect(200, api('GET', '/scenes'));
    assert.deepEqual(named(named(scenes, 'fair').objects, 'turntable').animation, table.animation);
  });

  test('a lift has its speed at any tick rate', async (t) => {
    const slow = await plantFor(t).serve({ args: ['--tick-rate', '30'] });
    const worker = await workerAt(slow.roomUrl('slow'), [2, 0, 1]);
    await command(worker, 'move', { object: idOf(worker, 'lift'), value: 1 });
    await waitFor(worker, () => stops(worker, 'lift').length);
    const { tick, object } = statesOf(worker, 'lift').find((state) => state.object.value > 0);
    assertNear([stops(worker, 'lift')[0].tick - tick], [30 * (1 - object.value)], 1.01);
  });

  for (const codec of [[], ['--plain']]) {
    test(`holdfast-load finds no fault among machines that run ${codec}`, async (t) => {
      const name = `load${codec}`;
      const worker = await workerAt(server.roomUrl(name), [8, 0, 8], { scene: 'fair' });
      const load = runLoad(t, [server.roomUrl(name), '--clients', 3, '--seconds', 4, '--timeout', 60, '--json', ...codec]);
      const { user } = await worker.first('event', { kind: 'join' });
      await worker.until(() => worker.users.has(user));
      await command(worker, 'move_user', { user, position: TURNTABLE });
      for (const [object, value] of [['lift', 3], ['handle', 0.1], ['bolt', 3], ['plug', 9], ['lever', 0.2], ['wheel', 1]]) {
        await command(worker, 'move', { object: idOf(worker, object), value });
      }
      const { status, report } = await load;
      assert.deepEqual([report.error_causes, status], [{}, 0]);
    });
  }
});
