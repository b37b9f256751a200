// The SDK in Node.js, in the built-in workshop.

import assert from 'node:assert/strict';
import { carried, closeOn, DOOR_HANDLE, FACING_EAST, moveHand, standAt, workJoint } from '../support/plain-hand.mjs';
import { HEAD, near, next, sendUntil, settle, sleep, until } from '../support/sdk.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, join, joinNewRoom, joinPlainly, roomUrl } = useSimulation();

test('a newcomer learns the room, and the others hear them come and go', async () => {
  const { 0: first, name: roomName } = await joinNewRoom({ name: 'First' });
  const joining = next(first, 'join');
  const second = await join(roomUrl(roomName), { name: 'Zweite 🔧', role: 'spectator' });
  assert.deepEqual(await joining, { id: second.id, name: 'Zweite 🔧', role: 'spectator' });
  assert.deepEqual([...second.users.values()].map(({ name }) => name), ['First']);
  const names = ['mug', 'bottle', 'wrench', 'block', 'ball', 'hammer', 'nut', 'door', 'valve', 'drawer'];
  assert.deepEqual([...second.objects.values()].map(({ name }) => name), names);
  near(second.view().objects.get(1), [0, 0.9, -1.2], 1e-3);

  const [leaving, closing] = [next(first, 'leave'), next(second, 'close')];
  second.close();
  assert.equal(await closing, undefined);
  assert.equal((await leaving).id, second.id);
  assert.equal(first.users.size, 0);
  await assert.rejects(second.ping(), { code: 'closed' });
});

test('a walker is drawn between states, never backward and never beyond the bench', async () => {
  const [walker, watcher] = await joinNewRoom({}, {});
  const stated = new Set();
  watcher.on('state', () => stated.add(watcher.users.get(walker.id).avatar?.feet[2]));
  const [seen, felt] = [[], []];
  await sendUntil(walker, { move: [0, -1] }, () => {
    const avatar = watcher.view().users.get(walker.id);
    if (avatar) seen.push(avatar.feet[2]);
    felt.push(walker.view().rig.origin[2]);
    return seen.at(-1) < -0.78 && felt.at(-1) < -0.78;
  });
  for (const path of [seen, felt]) {
    assert.ok(path.every((z, i) => i === 0 || z <= path[i - 1] + 1e-3), `stepped back: ${path}`);
    assert.ok(Math.min(...path) > -0.81);
  }
  assert.ok(new Set(seen.filter((z) => !stated.has(z))).size > 2 * stated.size, 'positions between states are drawn');
});

test('the head and a turn are drawn at once, and the server then agrees', async () => {
  const [room] = await joinNewRoom({});
  const head = [0.2, 1.6, -0.1, 0, 0, 0, 1];
  await sendUntil(room, { head }, () => room.you.seq > 0);
  await sleep(10);
  room.input({ head, turn: Math.PI / 2 });
  const facingWest = [0, 1.6, 1, 0, Math.SQRT1_2, 0, Math.SQRT1_2];
  assert.equal(room.you.yaw, 0);
  near(room.view().you.head, facingWest, 0.01);

  const { seq } = room.you;
  await sendUntil(room, { head }, () => (near(room.view().you.head, facingWest, 0.01), room.you.seq > seq + 30));
  near([room.you.yaw], [Math.PI / 2], 1e-4);
  near(room.you.head, facingWest, 0.01);
});

test('a recentred tracking space moves nobody', async () => {
  const [room] = await joinNewRoom({});
  await sendUntil(room, {}, () => room.you.seq > 0);
  const head = [3, 1.6, -2, 0, 0, 0, 1];
  room.input({ head, recenter: true });
  const { seq } = room.you;
  await sendUntil(room, { head }, () => (near(room.view().you.head, [0, 1.6, 1], 0.01), room.you.seq > seq + 30));
  near(room.you.origin, [-3, 0, 3], 0.01);
});

test('a teleport is a cut, and a refused one is an event', async () => {
  const [room] = await joinNewRoom({});
  await sendUntil(room, {}, () => room.you.seq > 40);
  room.input({ head: HEAD, teleport: [1, 0, 1] });
  await sendUntil(room, {}, () => {
    const [x] = room.view().rig.origin;
    assert.ok(Math.abs(x) < 0.01 || Math.abs(x - 1) < 0.01, `drawn part of the way, at ${x}`);
    return x > 0.5;
  });
  const refusals = [];
  room.on('refused', (event) => refusals.push(event));
  room.input({ head: HEAD, teleport: [500, 0, 0] });
  await sendUntil(room, {}, () => refusals.length > 0);
  assert.equal(refusals[0].user, room.id);
});

test('a controller takes the mug, and everyone sees it lifted and let go', async () => {
  const [worker, watcher] = await joinNewRoom({}, {});
  const events = [];
  for (const kind of ['grab', 'release']) watcher.on(kind, (event) => events.push(event));
  await sendUntil(worker, { move: [0, -2] }, () => worker.you.feet[2] < -0.79);
  const thumbUp = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
  const hand = (y, squeeze) => ({ right: { grip: [0.03, y, -0.38, ...thumbUp], squeeze, trigger: 0 } });
  const { seq } = worker.you;
  await sendUntil(worker, hand(1, 0), () => worker.you.seq > seq + 30);
  await sendUntil(worker, hand(1, 1), () => watcher.objects.get(1).holders.length > 0);
  await sendUntil(worker, hand(1.2, 1), () => [worker, watcher].every((room) => room.view().objects.get(1)[1] > 1.05));
  assert.deepEqual(watcher.objects.get(1).holders, [{ user: worker.id, hand: 'right' }]);
  assert.equal(watcher.view().users.get(worker.id).right.holding, 1);

  await sendUntil(worker, hand(1.2, 0), () => watcher.objects.get(1).holders.length === 0);
  const story = events.map(({ kind, user, hand: side, object }) => [kind, user, side, object]);
  assert.deepEqual(story, [['grab', worker.id, 'right', 1], ['release', worker.id, 'right', 1]]);
});

test('a door is drawn on its hinge, and stops and sockets are events', async () => {
  const { 0: watcher, name: roomName } = await joinNewRoom({});
  const named = (name) => [...watcher.objects.values()].find((object) => object.name === name);
  const [door, hammer] = [named('door'), named('hammer')];
  assert.deepEqual([door.value, door.joint.type, hammer.socket], [0, 'hinge', 'hook']);
  assert.deepEqual(watcher.sockets.get('rack').accepts, ['wrench']);
  const [events, shut] = [[], { ...door }];
  for (const kind of ['stop', 'socket', 'unsocket']) {
    watcher.on(kind, ({ object, reason, name }) => events.push([kind, object, reason ?? name]));
  }
  const worker = await joinPlainly(roomName);
  await standAt(worker, [4.85, -1], FACING_EAST);

  // So fast a swing takes few states, and a straight line between them would be far off the arc.
  const swing = workJoint(worker, 'door', DOOR_HANDLE, 1.8, 0.3);
  await until(() => {
    const { objects, values } = watcher.view();
    const value = values.get(door.id);
    near(objects.get(door.id), carried(shut, shut.pose.slice(0, 3), value), 2e-4);
    return value > 1.7;
  });
  await swing;

  await standAt(worker, [4.3, 0.4], FACING_EAST);
  await closeOn(worker, [4.9, 1.3, 0.43]);
  await until(() => hammer.holders.length > 0);
  assert.equal('socket' in hammer, false);
  await moveHand(worker, 0.05, () => [4.9, 1.3, 0.43], 0);
  await until(() => hammer.socket === 'hook');
  assert.deepEqual(events, [['stop', door.id, 'max'], ['unsocket', hammer.id, 'hook'], ['socket', hammer.id, 'hook']]);
});

test('a loop far faster than any display does not flood the server', async () => {
  const [room] = await joinNewRoom({});
  for (let call = 0; call < 5000; call++) {
    room.input({ head: HEAD, turn: call < 100 ? 0.01 : 0 });
    await sleep(0.1);
  }
  assert.equal(room.seq, 240 / 2);
  await settle(room);
  near([room.you.yaw], [1], 1e-4);
});

test('states go on for a client that stops sending input', async () => {
  const [room] = await joinNewRoom({});
  await sendUntil(room, {}, () => room.you.seq > 0);
  let states = 0;
  room.on('state', () => states++);
  await sleep(2000);
  assert.equal(states, 60);
  const roundTrip = await room.ping();
  assert.ok(roundTrip > 0 && roundTrip <= 1 / 60, `${roundTrip} s`);
});

test('messages reach everyone else or one user, in order', async () => {
  const [sender, chosen, other] = await joinNewRoom({}, {}, {});
  const inboxes = [chosen, other].map((room) => {
    const inbox = [];
    room.on('message', (message) => inbox.push(message));
    return inbox;
  });
  sender.send('whisper', { step: [1, 'two'] }, chosen.id);
  sender.send('shout', 'all');
  await until(() => inboxes.every((inbox) => inbox.at(-1)?.topic === 'shout'));
  const shout = { topic: 'shout', data: 'all', from: sender.id };
  assert.deepEqual(inboxes, [[{ topic: 'whisper', data: { step: [1, 'two'] }, from: sender.id }, shout], [shout]]);
});

test('bad input is refused with its cause, and the connection goes on', async () => {
  const [room] = await joinNewRoom({});
  assert.throws(() => room.input({ head: [0, NaN, 0, 0, 0, 0, 1] }), { code: 'bad_input', message: /head/ });
  assert.throws(() => room.input({ head: HEAD, left: { joints: [1, 2, 3] } }), { message: /left\.joints.*75/ });
  const failing = next(room, 'error');
  room.send('hello', null, 999);
  assert.equal((await failing).code, 'unknown_user');
  await sendUntil(room, {}, () => room.you.seq > 0);
});
