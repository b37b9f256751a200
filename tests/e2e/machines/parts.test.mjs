// Assemblies, screws, springs and heavy things, worked by hand over the plain protocol.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { apiOf, assertRefused, expect, named } from '../support/api.mjs';
import { assertNear, command, tryCommand } from '../support/commands.mjs';
import { TailClient } from '../support/packed-tail.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { closeOn, moveHand } from '../support/plain-hand.mjs';
import { bareHand } from '../support/sdk-hands.mjs';
import { startServer } from '../support/server.mjs';
import { between, DECK, idOf, now, PITCH, plantFolder, story, swingHand, waitFor, workerAt } from './plant.mjs';

const OPEN = 0.38;
const TURN = 2 * Math.PI;

const folder = plantFolder();
let server, api;
before(async () => (api = apiOf((server = await startServer({ args: [folder.path('plant.json')] })))));
after(async () => {
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
  folder.remove();
});

/** Takes what is at `from`, brings it to `to`, and lets go. */
async function bring(client, from, to) {
  await closeOn(client, from);
  await moveHand(client, 0.4, between(from, to), 1);
  await moveHand(client, 0.2, () => to, 1);
  await moveHand(client, 0.05, () => to, OPEN);
}

describe('parts', { concurrency: true }, () => {
  test('a tag goes into a socket on a valve wheel, and turns with it', async () => {
    const worker = await workerAt(server.roomUrl('tag'), [-7.8, 0, 0.1]);
    const [wheel, tag] = [idOf(worker, 'wheel'), idOf(worker, 'tag')];
    const hasp = named(worker.welcome.sockets, 'hasp');
    assert.deepEqual([hasp.parent, hasp.parent_name, hasp.part], [wheel, 'wheel', undefined]);
    assertNear(hasp.in_parent, [0.1, 0, 0.1, 0, 0, 0, 1]);

    await bring(worker, [-7.6, 1.2, -0.4], [-7.9, 1.2, -0.47]);
    assert.deepEqual([now(worker, 'tag').socket, now(worker, 'tag').carrier], ['hasp', wheel]);
    await worker.act(0.1, () => ({}));
    const result = await tryCommand(worker, 'move', { object: wheel, value: Math.PI / 2 });
    assertNear([result.value], [Math.PI / 2]);
    assert.equal('target' in result, false);
    await worker.states(2);
    assertNear(now(worker, 'tag').pose, [-8, 1.3, -0.5, 0, 0, Math.SQRT1_2, Math.SQRT1_2]);
    const listed = named((await expect(200, api('GET', '/rooms/tag'))).sockets, 'hasp');
    assertNear(listed.position, [-8, 1.3, -0.5]);
    assert.equal(listed.object, tag);

    await bring(worker, [-8, 1.3, -0.5], [-7.7, 1.3, -0.25]);
    assert.deepEqual(story(worker, 'tag'), ['grab', 'release opened', 'socket hasp', 'grab', 'unsocket hasp', 'release opened']);
    assert.equal(now(worker, 'tag').carrier, undefined);
  });

  test('a stop has its label on the wire, in the log, and as text in the CSV', async () => {
    const worker = await workerAt(server.roomUrl('label'), [0, 0, 2]);
    for (const value of [9, -9]) await expect(200, api('PATCH', `/rooms/label/objects/${idOf(worker, 'wheel')}`, { value }));
    await worker.first('event', { reason: 'min' });
    const ends = (events) => events.map(({ reason, label }) => [reason, label]);
    assert.deepEqual(ends(worker.all('event', { kind: 'stop' })), [['max', '=open'], ['min', 'shut']]);
    assert.deepEqual(ends((await expect(200, api('GET', '/rooms/label/events?kind=stop'))).events), [['max', '=open'], ['min', 'shut']]);
    const rows = (await expect(200, api('GET', '/rooms/label/events.csv?kind=stop'))).trim().split('\r\n');
    assert.deepEqual(rows.map((row) => row.split(',').at(-1)), ['label', `"'=open"`, '"shut"']);
  });

  test('a cover is fastened until its latch is open, and goes back into its own socket', async () => {
    const worker = await workerAt(server.roomUrl('cover'), [-5, 0, 0.1]);
    const [seat, away] = [[-5, 1.2, -0.5], [-4.8, 1.3, -0.3]];
    const listed = named(worker.welcome.objects, 'cover');
    assert.deepEqual([listed.fastened, listed.parent, listed.carrier, listed.socket], [true, idOf(worker, 'casing'), idOf(worker, 'casing'), 'cover']);
    assert.equal(named(worker.welcome.sockets, 'cover').part, true);
    await closeOn(worker, seat);
    await moveHand(worker, 0.1, () => seat, OPEN);
    assert.deepEqual(story(worker, 'cover'), ['refused fastened']);
    assert.equal(named((await expect(200, api('GET', '/rooms/cover'))).objects, 'cover').fastened, true);

    await bring(worker, [-5.5, 1.2, -0.5], [-5.38, 1.2, -0.5]);
    assert.equal((await worker.first('event', { kind: 'stop' })).label, 'open');
    assert.equal(now(worker, 'cover').fastened, undefined);
    await worker.act(0.1, () => ({}));
    await closeOn(worker, seat);
    await moveHand(worker, 0.3, between(seat, away), 1);
    assertNear(now(worker, 'cover').pose, away, 0.02);
    await moveHand(worker, 0.3, between(away, [-5, 1.2, -0.48]), 1);
    await moveHand(worker, 0.05, () => [-5, 1.2, -0.48], OPEN);
    assert.deepEqual(story(worker, 'cover').slice(1), ['grab', 'unsocket cover', 'release opened', 'socket cover']);
    assertNear(now(worker, 'cover').pose, listed.pose);
  });

  test('a switch is free only while a socket, a zone and a joint are all as it requires', async () => {
    const url = server.roomUrl('interlock');
    const [worker, other] = [await workerAt(url, [8, 0, 0.1]), await workerAt(url, [2, 0, 1])];
    const fastenedAfter = async (action, keys) => {
      await command(other, action, keys);
      return named((await expect(200, api('GET', '/rooms/interlock'))).objects, 'switch').fastened === true;
    };
    await bring(worker, [8, 1.2, -0.5], [8.1, 1.2, -0.5]);
    assert.deepEqual([story(worker, 'switch'), now(worker, 'switch').value], [['refused fastened'], 0]);
    assert.equal(await fastenedAfter('move', { object: idOf(other, 'tag'), position: [-7.9, 1.2, -0.5] }), false);
    assert.equal(await fastenedAfter('move_user', { user: other.id, position: DECK }), true);
    assert.equal(await fastenedAfter('move_user', { user: other.id, position: [2, 0, 1] }), false);
    await worker.act(0.1, () => ({}));
    await bring(worker, [8, 1.2, -0.5], [8.1, 1.2, -0.5]);
    assertNear([now(worker, 'switch').value], [0.1], 0.005);
    await command(other, 'move', { object: idOf(other, 'cart'), value: 1 });
    await worker.until(() => now(worker, 'switch').fastened);
  });

  test('a bare hand on a fastened cap takes the torch that it is on', async () => {
    const worker = await workerAt(server.roomUrl('torch'), [-4.4, 0, 0.1]);
    const hand = (y, pinch) => ({ right: bareHand('right', worker.toTracking([-4.4, y, -0.5]), pinch) });
    await worker.act(0.2, () => hand(1.25, 0));
    await worker.act(0.3, (progress) => hand(1.25, progress));
    await worker.act(0.4, (progress) => hand(1.25 + 0.2 * progress, 1));
    assert.deepEqual([worker.you.right.holding, story(worker, 'torch'), story(worker, 'cap')], [idOf(worker, 'torch'), ['grab'], []]);
    const [torch, cap] = [now(worker, 'torch').pose, now(worker, 'cap').pose];
    assertNear([torch[1], Math.hypot(...[0, 1, 2].map((i) => cap[i] - torch[i]))], [1.25, 0.2], 0.02);
  });

  test('a copy of an assembly has parts of its own, which go when it does', async () => {
    const worker = await workerAt(server.roomUrl('copy'), [0, 0, 2]);
    const spare = await command(worker, 'spawn', { like: 'torch', name: 'spare', position: [2, 1, 2] });
    const added = worker.all('event', { kind: 'added' });
    assert.deepEqual(added.map(({ item }) => [item.name, item.like, item.parent, item.carrier]), [['spare', 'torch', undefined, undefined], ['spare/cap', 'cap', spare, spare]]);
    assert.ok(added.every(({ solver }) => solver.length > 0));
    assertNear(added[1].item.pose, [2, 1.2, 2]);
    const room = await expect(200, api('GET', '/rooms/copy'));
    assert.deepEqual([named(room.objects, 'spare/cap').parent, named(room.objects, 'spare').mass], [spare, 1]);
    assert.equal(named(room.sockets, 'cap').object, idOf(worker, 'cap'));
    await command(worker, 'remove', { object: spare });
    const removed = worker.all('event', { kind: 'removed' });
    assert.deepEqual(removed.map(({ object }) => object).sort(), added.map(({ object }) => object));
    assert.ok(removed.every(({ solver }) => solver.length > 0));
  });

  test('fingers unscrew a plug, pull it out, and screw it back in', async () => {
    const worker = await workerAt(server.roomUrl('plug'), [-1.2, 0, 0.1]);
    const [hole, away] = [[-1.2, 1.2, -0.5], [-1.2, 1.2, -0.25]];
    await closeOn(worker, hole);
    await swingHand(worker, 0.6, hole, hole, TURN / 2);
    assertNear([now(worker, 'plug').value], [TURN / 2], 0.1);
    assertNear(now(worker, 'plug').pose, [-1.2, 1.2, -0.5 + PITCH / 2]);
    await swingHand(worker, 0.6, hole, hole, TURN / 2, TURN / 2);
    await moveHand(worker, 0.2, () => hole, 1);
    await moveHand(worker, 0.4, between(hole, away), 1);
    assert.deepEqual([now(worker, 'plug').value, now(worker, 'plug').socket, worker.you.right.holding], [undefined, undefined, idOf(worker, 'plug')]);
    const out = named((await expect(200, api('GET', '/rooms/plug'))).objects, 'plug');
    assert.deepEqual([out.joint.type, out.joint.pitch, out.joint.comes_out, out.value], ['screw', PITCH, true, undefined]);

    await moveHand(worker, 0.4, between(away, hole), 1);
    await moveHand(worker, 0.05, () => hole, OPEN);
    assertNear([now(worker, 'plug').value], [TURN]);
    await moveHand(worker, 0.05, () => hole, 1);
    await swingHand(worker, 1.2, hole, hole, -TURN - 0.3);
    assertNear([now(worker, 'plug').value], [0]);
    assert.deepEqual(story(worker, 'plug'), ['grab', 'stop max', 'unsocket plug', 'release opened', 'socket plug', 'grab', 'stop min']);
  });

  test('a bolt turns under its wrench, and not under fingers', async () => {
    const worker = await workerAt(server.roomUrl('bolt'), [-2, 0, 0.1]);
    const head = [-2, 1.2, -0.59];
    assert.deepEqual(named(worker.welcome.objects, 'bolt').joint.tool, ['wrench']);
    assert.equal(named(worker.welcome.objects, 'wrench').tool, true);
    const [rest, on] = [[-2, 1.03, -0.4], [-2, 1.03, -0.57]];
    await closeOn(worker, rest);
    await moveHand(worker, 0.4, between(rest, on), 1);
    await moveHand(worker, 0.4, () => on, 1);
    await swingHand(worker, 1, on, head, TURN / 4);
    assertNear([now(worker, 'bolt').value], [TURN / 4], 0.15);

    const other = await workerAt(server.roomUrl('fingers'), [-2, 0, 0.1]);
    await command(other, 'remove', { object: idOf(other, 'wrench') });
    await closeOn(other, head);
    await swingHand(other, 0.5, head, head, TURN / 4);
    assert.equal(now(other, 'bolt').value, 0);
  });

  test('a move past its end takes a screw out, and it then takes a position', async () => {
    const worker = await workerAt(server.roomUrl('out'), [0, 0, 2]);
    const path = `/rooms/out/objects/${idOf(worker, 'bolt')}`;
    assert.deepEqual(Object.keys(await tryCommand(worker, 'move', { object: idOf(worker, 'bolt'), value: TURN + 1 })), ['type', 'id']);
    const moved = await expect(200, api('PATCH', path, { position: [2, 1, 2] }));
    assert.deepEqual([moved.value, moved.socket, moved.carrier, moved.parent], [undefined, undefined, undefined, idOf(worker, 'flange')]);
    await assertRefused(api('PATCH', path, { value: 0 }), 409, 'not_jointed');
    const back = await expect(200, api('PATCH', path, { position: [-2, 1.2, -0.61], rotation: [0, 0, 0, 1] }));
    assert.deepEqual([back.socket, back.carrier], ['bolt', idOf(worker, 'flange')]);
    assertNear([back.value], [TURN]);
  });

  test('a lever on a spring is back within half a second of being let go', async () => {
    const worker = await workerAt(server.roomUrl('spring'), [1, 0, 0.1]);
    await bring(worker, [1, 1.2, -0.5], [1.22, 1.2, -0.5]);
    await waitFor(worker, () => now(worker, 'lever').value === 0);
    assert.deepEqual(story(worker, 'lever'), ['grab', 'stop max', 'release opened', 'stop min']);
    const [release, stop] = worker.all('event', { object: idOf(worker, 'lever') }).slice(-2);
    assert.ok(stop.tick - release.tick <= worker.welcome.tick_rate / 2, `${stop.tick - release.tick} ticks`);
  });

  test('a gate is moved as far as a user, and then not at all', async () => {
    const worker = await workerAt(server.roomUrl('gate'), [2.5, 0, 8]);
    const object = idOf(worker, 'gate');
    const { value } = await tryCommand(worker, 'move', { object, value: 3 });
    assert.ok(value > 1 && value < 1.3, `${value}`);
    const refused = await tryCommand(worker, 'move', { object, value: 3 });
    assert.deepEqual([refused.error?.code, refused.value], ['blocked', undefined]);
    await assertRefused(api('PATCH', `/rooms/gate/objects/${object}`, { value: 3, locked: true }), 409, 'blocked', /in the way/);
    const back = await expect(200, api('PATCH', `/rooms/gate/objects/${object}`, { value: 0.5 }));
    assert.deepEqual([back.value, back.locked], [0.5, false]);
  });

  test('two users lift a beam that is too heavy for one', async () => {
    const url = server.roomUrl('beam');
    const [west, east] = [await workerAt(url, [-0.7, 0, 5.5]), await workerAt(url, [0.7, 0, 5.5], { Client: TailClient })];
    const watcher = await PlainClient.join(url, { role: 'spectator' });
    const lift = (client, x, from, to) => moveHand(client, 0.8, between([x, from, 5], [x, to, 5]), 1);
    assert.deepEqual([watcher.welcome.strength, named(watcher.welcome.objects, 'beam').mass], [25, 40]);
    await closeOn(west, [-0.7, 0.916, 5]);
    await lift(west, -0.7, 0.916, 1.05);
    assert.ok(now(west, 'beam').pose[1] < 0.95, `${now(west, 'beam').pose}`);
    await lift(west, -0.7, 1.05, 0.916);

    await closeOn(east, [0.7, 0.916, 5]);
    for (const [from, to] of [[0.916, 1.05], [1.05, 1.2], [1.2, 1.2]]) await Promise.all([lift(west, -0.7, from, to), lift(east, 0.7, from, to)]);
    await watcher.states(2);
    assertNear(now(watcher, 'beam').pose, [0, 1.2, 5], 0.03);
    const both = [west, east].map(({ id }) => ({ user: id, hand: 'right' }));
    const { objects } = await expect(200, api('GET', '/rooms/beam'));
    for (const { holders } of [now(watcher, 'beam'), now(east, 'beam'), named(objects, 'beam')]) assert.deepEqual(holders, both);

    await moveHand(west, 0.05, () => [-0.7, 1.2, 5], 0);
    await waitFor(east, () => now(east, 'beam').holders.every(({ user }) => user === east.id));
    assert.deepEqual(story(watcher, 'beam').slice(0, 3), ['grab', 'grab', 'release opened']);
  });
});
