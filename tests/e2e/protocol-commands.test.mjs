// Roles, commands and zones over the wire.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { assertNear, command, tryCommand } from './support/commands.mjs';
import { PackedClient } from './support/packed-client.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { moveHand, objectOf } from './support/plain-hand.mjs';
import { startServer } from './support/server.mjs';

const ON_BENCH = [-0.2, 1, -1.5];
const IN_THE_AIR = [2, 1, 2];

let server;
before(async () => (server = await startServer()));
after(async () => assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log()));

async function openClass(room, Trainee = PlainClient) {
  const url = server.roomUrl(room);
  return { url, teacher: await PlainClient.join(url, { role: 'instructor' }), trainee: await Trainee.join(url) };
}

/** Checks that the client's states have named only objects that were in the room at the time. */
function assertStatesKeepToEvents(client) {
  const present = new Set(client.welcome.objects.map(({ id }) => id));
  for (const { type, kind, object, objects } of client.received) {
    if (kind === 'added') present.add(object);
    if (kind === 'removed') present.delete(object);
    for (const { id } of type === 'state' ? objects : []) assert.ok(present.has(id), `a state names ${id}`);
  }
}

describe('commands', { concurrency: true }, () => {
  for (const Trainee of [PlainClient, PackedClient]) {
    test(`a ${Trainee.name} hears of objects that come and go, under ids that are never reused`, async () => {
      const { url, teacher, trainee } = await openClass(`stock-${Trainee.name}`, Trainee);
      const mug = objectOf(trainee, 'mug');
      const cup = await command(teacher, 'spawn', { like: 'mug', name: 'cup', position: ON_BENCH });
      const added = await trainee.first('event', { kind: 'added' });
      assert.deepEqual([added.object, added.by, added.item.name, added.item.like, added.item.mesh], [cup, teacher.id, 'cup', 'mug', mug.mesh]);
      assert.ok(added.solver instanceof Uint8Array && added.solver.length > 0);
      assertNear((await trainee.until(() => trainee.objects.get(cup))).pose, ON_BENCH);
      assert.deepEqual((await PlainClient.join(url)).welcome.objects.at(-1), added.item);

      await command(teacher, 'remove', { object: cup });
      await command(teacher, 'remove', { object: mug.id });
      const second = await command(teacher, 'spawn', { like: 'mug', position: IN_THE_AIR, falls: true });
      assert.ok(second > cup);
      await trainee.until(() => trainee.objects.get(second)?.pose[1] < 0.5);
      const late = await Trainee.join(url);
      const ids = [...teacher.welcome.objects.map(({ id }) => id).filter((id) => id !== mug.id), second];
      assert.deepEqual(late.welcome.objects.map(({ id }) => id), ids);
      assert.deepEqual([...late.objects.keys()], ids);

      await command(teacher, 'reset');
      await trainee.first('event', { kind: 'reset', by: teacher.id });
      await trainee.states(2);
      const story = (object) => trainee.all('event', { object }).map(({ kind }) => kind);
      assert.deepEqual(story(cup), ['added', 'zone_enter', 'zone_leave', 'removed']);
      assert.deepEqual(story(mug.id), ['zone_leave', 'removed', 'added', 'zone_enter']);
      assert.equal(story(second).at(-1), 'removed');
      assertStatesKeepToEvents(trainee);
    });
  }

  test('a joint is set, locked and unlocked, and late joiners see it so', async () => {
    const { url, teacher, trainee } = await openClass('locks');
    const valve = objectOf(trainee, 'valve');
    await command(teacher, 'move', { object: valve.id, value: 2 });
    await command(teacher, 'lock', { object: valve.id, locked: true });
    const listed = async () => (await PlainClient.join(url)).welcome.objects.find(({ id }) => id === valve.id);
    const locked = await listed();
    assert.deepEqual([locked.value, locked.locked, locked.joint.locked], [2, true, true]);
    await command(teacher, 'lock', { object: valve.id, locked: false });
    const free = await listed();
    assert.deepEqual(['locked' in free, free.joint.locked], [false, false]);
    const told = teacher.all('event', { object: valve.id });
    assert.deepEqual(told.map(({ kind, solver }) => [kind, solver.length > 0]), [['moved', true], ['locked', true], ['unlocked', true]]);
  });

  test('a user who is moved enters a zone, and a reset sends them back', async () => {
    const { teacher, trainee } = await openClass('zones');
    const station = trainee.welcome.zones.find(({ name }) => name === 'valve station');
    assert.deepEqual(station, { name: 'valve station', position: [4.25, 1.25, -2.25], rotation: [0, 0, 0, 1], size: [1.5, 2.5, 1.4] });
    await trainee.act(0, () => ({}));
    const spawn = trainee.you.feet;
    await command(teacher, 'move_user', { user: trainee.id, position: [4, 0, -2.25], yaw: 1 });
    await trainee.until(() => trainee.you.epoch === 1);
    assertNear([...trainee.you.feet, trainee.you.yaw], [4, 0, -2.25, 1], 0.01);
    await command(teacher, 'reset', { users: true });
    await trainee.until(() => trainee.you.epoch === 2);
    assertNear(trainee.you.feet, spawn, 0.01);
    const story = trainee.all('event', { user: trainee.id }).map(({ kind, name }) => [kind, name]);
    assert.deepEqual(story, [['moved', undefined], ['zone_enter', station.name], ['moved', undefined], ['zone_leave', station.name]]);
  });

  test('a user who is removed cannot resume, and an instructor may remove themselves', async () => {
    const { url, teacher, trainee } = await openClass('removal');
    await command(teacher, 'remove_user', { user: trainee.id });
    assert.deepEqual(teacher.all('event', { kind: 'leave' }).map(({ user, reason, by }) => [user, reason, by]), [[trainee.id, 'removed', teacher.id]]);
    assert.equal((await trainee.ended()).reason, 'removed');
    assert.deepEqual(trainee.all('error').map(({ code, fatal, retry }) => [code, fatal, retry]), [['removed', true, false]]);
    assert.notEqual((await PlainClient.join(url, { resume: trainee.welcome.resume })).id, trainee.id);
    await command(teacher, 'remove_user', { user: teacher.id });
    assert.equal((await teacher.ended()).reason, 'removed');
  });

  test('each refusal is a result that names its cause, in order, and changes nothing', async () => {
    const { url, teacher, trainee } = await openClass('refusals');
    const watcher = await PlainClient.join(url, { role: 'spectator' });
    for (const client of [trainee, watcher]) assert.equal((await tryCommand(client, 'reset')).error.code, 'forbidden');
    const [mug, valve] = ['mug', 'valve'].map((name) => objectOf(teacher, name).id);
    const position = IN_THE_AIR;
    const cases = [
      ['dance', {}, 'invalid', /`action` must be one of/],
      ['lock', { object: mug }, 'invalid', /`locked` is missing/],
      ['move', { object: mug, position: [0, NaN, 0] }, 'not_finite', /`position`/],
      ['move', { object: mug, position, rotation: [0, 0, 0, 0] }, 'invalid', /`rotation`/],
      ['move', { object: valve, position, value: 1 }, 'invalid', /`value` cannot go with/],
      ['move', { object: mug, position: [1e6, 0, 0] }, 'out_of_range', /`position`/],
      ['move', { object: valve, position }, 'jointed', /takes a `value`/],
      ['move', { object: mug, value: 1 }, 'not_jointed', /no joint/],
      ['remove', { object: 0 }, 'unknown_object', /no object 0/],
      ['spawn', { like: 'anvil', position }, 'unknown_object', /anvil/],
      ['spawn', { like: 'mug', name: 'ball', position }, 'name_taken', /ball/],
      ['spawn', { like: 'mug', name: 'a\nb', position }, 'invalid', /`name`/],
      ['move_user', { user: 99, position }, 'unknown_user', /99/],
      ['move_user', { user: watcher.id, position }, 'no_body', /spectator/],
      ['move_user', { user: trainee.id, position: [50, 0, 50] }, 'no_floor', /stand on/],
      ['remove_user', { user: 99 }, 'unknown_user', /99/],
    ];
    cases.forEach(([action, keys], i) => teacher.send({ type: 'command', id: i - 3, action, ...keys }));
    teacher.send({ type: 'command', action: 'reset' });
    await teacher.sync();
    const results = teacher.all('result');
    assert.deepEqual(results.map(({ id, error }) => [id, error?.code]), cases.map(([, , code], i) => [i - 3, code]));
    cases.forEach(([, , , cause], i) => assert.match(results[i].error.message, cause));
    assert.deepEqual(teacher.all('error').map(({ message }) => message), ['`id` is missing']);
    assert.deepEqual(teacher.all('event').map(({ kind }) => kind), ['join', 'join']);
  });

  test('a spectator gets the fingers of whomever they follow, and not of those far from there', async () => {
    const { url, teacher, trainee } = await openClass('follow');
    const watcher = await PlainClient.join(url, { role: 'spectator' });
    const people = [[teacher, [-3, 0, 3.3]], [trainee, [8, 0, -1]]];
    for (const [{ id }, position] of people) await command(teacher, 'move_user', { user: id, position });
    /** Keeps their hands tracked until the watcher has each in this form. */
    async function waitToSee(...forms) {
      const seen = () => people.every(([{ id }], i) => watcher.users.get(id)?.right?.[forms[i]]);
      for (let inputs = 0; !seen(); inputs++) {
        assert.ok(inputs < 1000, `never saw ${forms}`);
        await Promise.all(people.map(([client]) => moveHand(client, 0, () => client.you.feet.map((value, axis) => value + (axis === 1)), 0)));
      }
    }
    await waitToSee('joints', 'joints');
    watcher.send({ type: 'follow', user: trainee.id });
    await waitToSee('wrist', 'joints');
    watcher.send({ type: 'follow', user: teacher.id });
    await waitToSee('joints', 'wrist');
    watcher.send({ type: 'follow' });
    await waitToSee('joints', 'joints');
    watcher.send({ type: 'follow', user: watcher.id });
    assert.equal((await watcher.first('error')).code, 'unknown_user');
  });
});
