// The SDK on connections that stall, break and go silent.

import assert from 'node:assert/strict';
import { connect } from '../../../clients/js/dist/index.js';
import { act, collect, HEAD, near, next, sendUntil, settle, sleep, until } from '../support/sdk.mjs';
import { controller, goTo, liftMug, MUG, take } from '../support/sdk-hands.mjs';
import { PIECE_BYTES } from './support/network.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, join, joinNewRoom, network, proxy, roomUrl } = useSimulation();
const names = (heard) => heard.map(([name]) => name);

test('after a cut, the user is back as themselves with the mug still in hand, and nobody saw them go', async () => {
  const via = network();
  const [worker, watcher] = await joinNewRoom({ via }, {});
  const [own, seen, { id }] = [collect(worker, 'disconnect', 'reconnect', 'close'), collect(watcher, 'leave', 'join', 'release'), worker];
  await goTo(worker, MUG.stand);
  const at = await take(worker, MUG.grip);
  const holding = (y) => ({ right: controller([at[0], y, at[2]], 1) });
  await sendUntil(worker, holding(1.2), () => watcher.objects.get(MUG.id).pose[1] > 1);

  via.cut();
  await sendUntil(worker, holding(1.2), () => !worker.connected);
  assert.equal(worker.send('lost', 1), false);
  worker.input({ head: [0.1, 1.6, 0, 0, 0, 0, 1], ...holding(1.3), move: [0, 3] });
  near(worker.view().you.head, [0.1, 1.6, MUG.stand[1]], 0.01);
  assert.ok(worker.view().objects.get(MUG.id)[1] > 1.15, 'the hand and its mug still follow tracking');

  await sendUntil(worker, holding(1.4), () => watcher.objects.get(MUG.id).pose[1] > 1.25);
  assert.deepEqual([names(own), own[0][1].code, own[1][1], worker.id], [['disconnect', 'reconnect'], 'lost', { resumed: true }, id]);
  assert.deepEqual(seen, []);
});

test('a connection that dies with no close is noticed, and the user resumes in the same place', async () => {
  const via = network();
  const { 0: sleeper, 1: leaver, name } = await joinNewRoom({ via }, {});
  await goTo(sleeper, [2, 2], 1);
  await settle(sleeper);
  const heard = collect(sleeper, 'disconnect', 'leave', 'join', 'reconnect');
  const { id } = sleeper;
  via.blackhole(true);
  const asking = assert.rejects(sleeper.ping(), { code: 'lost' });
  leaver.close();
  const newcomer = await join(roomUrl(name));
  assert.match((await next(sleeper, 'disconnect')).message, /silent/);
  await asking;
  via.blackhole(false);

  // They have walked across their own room with the headset off.
  const head = [2.5, 1.6, -1, 0, 0, 0, 1];
  await sendUntil(sleeper, { head }, () => sleeper.connected && sleeper.you.seq > 10);
  assert.deepEqual(heard.map(([kind, value]) => [kind, value.id ?? value.resumed]), [['disconnect', undefined], ['leave', leaver.id], ['join', newcomer.id], ['reconnect', true]]);
  assert.equal(sleeper.id, id);
  near([...sleeper.you.feet, sleeper.you.yaw], [2, 0, 2, 1], 1e-3);
});

test('a spectator who does nothing keeps a proxy from timing out, both ways', async () => {
  const times = { sent: [], received: [] };
  const note = (list) => list.push(performance.now());
  const via = proxy({
    connect(server, socket, ...given) {
      const { send } = socket.on('message', () => note(times.sent));
      server.connect(Object.assign(socket, { send: (bytes) => (note(times.received), send.call(socket, bytes)) }), ...given);
    },
  });
  const [room] = await joinNewRoom({ via, role: 'spectator' });
  const ends = collect(room, 'disconnect', 'close');
  await sleep(5000);
  for (const list of Object.values(times)) {
    const longestSilence = Math.max(...list.map((time, i) => (list[i + 1] ?? performance.now()) - time));
    assert.ok(list.length > 40 && longestSilence <= 500, `${list.length} messages, up to ${longestSilence} ms apart`);
  }
  assert.deepEqual(ends, []);
  assert.ok(room.stats.bytesIn < 20_000 && room.stats.roundTrip > 0);
});

test('half a second of running at a wall arrives at once, and is exactly what was predicted', async () => {
  const via = network();
  const [room] = await joinNewRoom({ via });
  await goTo(room, [2, 2]);
  via.stall();
  await act(room, 0.5, () => ({ move: [0, 5] }));
  const { feet } = room.view().you;
  via.resume();
  await settle(room);
  assert.ok(feet[2] > 3.5 && feet[2] < 3.81);
  assert.deepEqual([room.you.feet, room.stats.corrections], [feet, 0]);
});

test('through a long stall the body waits after two seconds, and the head does not', async () => {
  const via = network();
  const [room] = await joinNewRoom({ via });
  via.stall();
  for (let frame = 0; frame < 50; frame++) room.input({ head: HEAD, move: [0.5, 0], dt: 0.1 });
  room.input({ head: [0, 1.2, 0, 0, 0, 0, 1], dt: 0.1 });
  near(room.view().you.head, [1.05, 1.2, 1], 0.06);
});

test('after a stall of 3 s the user is current, holds the mug, and is as predicted', async () => {
  const via = network();
  const [room] = await joinNewRoom({ via });
  const holding = await liftMug(room);
  const [heard, { corrections }] = [collect(room, 'release', 'disconnect'), room.stats];
  via.stall();
  await sendUntil(room, { ...holding, move: [0.1, 0.1] }, () => room.stats.inputLag > 3);
  const [predicted, states] = [room.view(), collect(room, 'state')];
  via.resume();
  await settle(room);
  assert.ok(states.length <= 15, `${states.length} states, though only 15 were on their way`);
  assert.deepEqual([heard, room.you.right.holding, room.stats.corrections, room.stats.inputLag], [[], MUG.id, corrections, 0]);
  assert.deepEqual(room.you.feet, predicted.you.feet);
});

test('a hold outlasts 10 s with no network, and the reconnection', async () => {
  const via = network();
  const [room, watcher] = await joinNewRoom({ via }, {});
  const holding = await liftMug(room);
  const [heard, seen] = [collect(room, 'reconnect'), collect(watcher, 'release', 'leave')];
  via.blackhole(true);
  setTimeout(() => via.blackhole(false), 10_000);
  await sendUntil(room, holding, () => heard.length > 0 && room.you.seq > 10);
  assert.deepEqual([heard, seen, room.you.right.holding], [[['reconnect', { resumed: true }]], [], MUG.id]);
});

test('a hello that arrives after its attempt was given up does not end the user', async () => {
  const held = [];
  let holding = false;
  const via = proxy({
    connect(server, socket, ...given) {
      if (!holding) return server.connect(socket, ...given);
      holding = false;
      const far = new WebSocket(roomUrl('late'), given[1]);
      socket.on('message', (bytes) => held.push(() => far.send(bytes))).accept();
    },
  });
  const room = await join(via.roomUrl('late'), { timeout: 5 });
  const [heard, { id }] = [collect(room, 'reconnect', 'close'), room];
  holding = true;
  via.cut();
  await until(() => heard.length === 1);
  for (const deliver of held) deliver();
  await until(() => heard.length === 2);
  assert.deepEqual([heard, room.id], [[['reconnect', { resumed: true }], ['reconnect', { resumed: true }]], id]);
});

test('walking that a dead connection swallowed is undone behind a fade, and listeners can use the room', async () => {
  const via = network();
  const [walker, talker] = await joinNewRoom({ via }, {});
  const rays = [];
  walker.on('message', () => rays.push(walker.raycast([0, 1, 1], [0, -1, 0]).distance));
  setInterval(() => talker.send('chatter'), 5);
  const back = new Promise((resolve) => walker.on('reconnect', () => resolve(walker.view())));
  via.stall();
  for (let frame = 0; frame < 10; frame++) walker.input({ head: HEAD, move: [2, 0], dt: 0.1 });
  via.cut();
  via.resume();
  const { you, fade } = await back;
  assert.ok(you.feet[0] === 0 && fade > 0, `${you.feet[0]}, ${fade}`);
  await until(() => rays.length > 0);
});

for (const [when, frames] of [['before their first input', 0], ['later', 30]]) {
  test(`a user who stoops, reaches and turns during a cut ${when} is not corrected for it`, async () => {
    const via = network();
    const [room] = await joinNewRoom({ via });
    for (let frame = 0; frame < frames; frame++) room.input({ head: HEAD, right: controller([0.2, 1.2, -0.1], 0), dt: 0.02 });
    await settle(room);
    via.cut();
    await next(room, 'disconnect');
    const reaching = { head: [0, 1.4, 0, 0, 0, 0, 1], right: controller([0.2, 1.2, -0.4], 0), dt: 0.02 };
    room.input({ ...reaching, turn: 0.5 });
    const before = room.view();
    await next(room, 'reconnect');
    assert.deepEqual([room.stats.corrections, room.view().you.head, room.view().fade], [0, before.you.head, 0]);
    room.input(reaching);
    near(room.view().you.right.wrist, before.you.right.wrist, 1e-4);
    await settle(room);
    assert.deepEqual([room.stats.corrections, room.you.yaw], [0, before.rig.yaw]);
  });
}

test('a user who is moved during a cut walks and turns from there with their first input', async () => {
  const via = network();
  const [room, instructor] = await joinNewRoom({ via }, { role: 'instructor' });
  via.cut();
  await next(room, 'disconnect');
  room.input({ head: HEAD });
  await instructor.command({ action: 'move_user', user: room.id, position: [2, 0, 2], yaw: 1 });
  await next(room, 'reconnect');
  room.input({ head: HEAD, move: [1, 0], turn: 0.5, dt: 0.1 });
  await settle(room);
  near([...room.you.feet, room.you.yaw], [2.1, 0, 2, 1.5], 0.001);
});

test('a token that never comes is given up on', async () => {
  const token = () => new Promise(() => {});
  await assert.rejects(connect(roomUrl('a'), { token, timeout: 0.1 }), { code: 'token', message: /within 0.1 s/ });
});

test('it backs off, gives up in the end, and stops at once when closed', async () => {
  let down = false;
  const via = proxy({ connect: (server, socket, ...given) => (down ? socket.terminate() : server.connect(socket, ...given)) });
  const tries = [];
  const [patient, hasty] = await joinNewRoom({ via, reconnect: 2, token: () => String(tries.push(performance.now())) }, { via });
  hasty.on('disconnect', () => hasty.close());
  const ends = [next(patient, 'close'), next(hasty, 'close')];
  down = true;
  tries[0] = performance.now();
  via.cut();
  assert.deepEqual([await ends[1], performance.now()], [undefined, tries[0]]);
  assert.equal((await ends[0]).code, 'unreachable');
  const waits = tries.slice(1).map((time, i) => time - tries[i]);
  const longest = [250, 500, 1000, 1500];
  assert.ok(waits.length === 4 && waits.every((wait, i) => wait >= longest[i] / 2 && wait <= longest[i]), `it waited ${waits} ms`);
});

test('a user who resumes elsewhere is not fought over', async () => {
  const { 0: first, name } = await joinNewRoom({});
  const closing = next(first, 'close');
  const second = await join(roomUrl(name), { resume: first.resume });
  assert.deepEqual([(await closing).code, second.id], ['replaced', first.id]);
});

test('messages sent during the download are not missed, and the download shows its progress', async () => {
  const { 0: host, name } = await joinNewRoom({});
  host.on('join', ({ id }) => host.send('rules', 'be kind', id));
  const steps = [];
  const guest = await join(network().roomUrl(name), { progress: (...bytes) => steps.push(bytes) });
  assert.equal((await next(guest, 'message')).data, 'be kind');
  const [loaded, total] = steps.at(-1);
  assert.ok(loaded === total && total > 100_000);
  assert.equal(steps.length, Math.ceil(total / PIECE_BYTES));
});
