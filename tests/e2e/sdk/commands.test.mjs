// An instructor's changes, as a user who predicts over 150 ms of round trip meets them.

import assert from 'node:assert/strict';
import { act, collect, near, next, sendUntil, settle, until } from '../support/sdk.mjs';
import { controller, DOOR, goTo, MUG, take } from '../support/sdk-hands.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom, network } = useSimulation();

async function joinLesson() {
  const via = network();
  const [trainee, instructor] = await joinNewRoom({ via }, { role: 'instructor' });
  return { via, trainee, instructor };
}

test('a spawned mug is in the prediction at once, and is carried with no correction', async () => {
  const { trainee, instructor } = await joinLesson();
  const seenAt = new Promise((resolve) => trainee.on('added', () => resolve(trainee.raycast([2, 1.05, 3], [0, 0, -1]))));
  const { object: id } = await instructor.command({ action: 'spawn', like: 'mug', name: 'spare', position: [2, 1, 1.6] });
  assert.equal((await seenAt).object, id);
  assert.equal(trainee.objects.get(id).name, 'spare');

  await goTo(trainee, [2, 2]);
  const at = await take(trainee, [2.03, 1.1, 1.62]);
  await act(trainee, 0.3, (t) => ({ right: controller([at[0], at[1] + 0.3 * t, at[2]], 1) }));
  assert.equal(trainee.view().you.right.holding, id);
  await settle(trainee);
  assert.deepEqual([trainee.view().objects.get(id), trainee.stats.corrections], [trainee.objects.get(id).pose, 0]);

  const heard = collect(trainee, 'release', 'removed');
  await instructor.command({ action: 'remove', object: id });
  await sendUntil(trainee, { right: controller(at, 1) }, () => heard.length === 2 && !trainee.view().you.right.holding);
  assert.deepEqual([heard[0][1].reason, heard[0][1].by, heard[1][1].name], ['removed', instructor.id, 'spare']);
  assert.equal(trainee.view().objects.has(id), false);
});

test('a spawned door stops the walker in the prediction, and a locked mug cannot be taken there', async () => {
  const { via, trainee, instructor } = await joinLesson();
  await instructor.command({ action: 'spawn', like: 'door', position: [0, 0, 2], rotation: [0, 0, 0, 1] });
  const locking = next(trainee, 'locked');
  await instructor.command({ action: 'lock', object: MUG.id, locked: true });
  await locking;
  assert.equal(trainee.objects.get(MUG.id).locked, true);
  via.stall();
  await act(trainee, 0.4, () => ({ move: [0, 4] }), { rate: 30 });
  const [, , stoppedAt] = trainee.view().you.feet;
  assert.ok(stoppedAt > 1.6 && stoppedAt < 1.85, `${stoppedAt}`);
  via.resume();
  await goTo(trainee, MUG.stand);
  await take(trainee, MUG.grip, { watch: ({ you }) => assert.equal(you.right.holding, undefined) });
  await settle(trainee);
  assert.equal(trainee.stats.corrections, 0);
});

test('a user who is moved lands in a zone, and a reset sends them and the door back', async () => {
  const { trainee, instructor } = await joinLesson();
  const heard = collect(trainee, 'zone_enter', 'zone_leave');
  await sendUntil(trainee, {}, () => trainee.you.seq > 0);
  await instructor.command({ action: 'move', object: DOOR, value: 1 });
  await instructor.command({ action: 'move_user', user: trainee.id, position: [8, 0, -1], yaw: 1 });
  await sendUntil(trainee, {}, () => trainee.view().you.feet[0] > 7.9 && trainee.view().values.get(DOOR) === 1);
  near([...trainee.view().you.head.slice(0, 3), trainee.view().rig.yaw], [8, 1.6, -1, 1], 0.01);
  await instructor.command({ action: 'reset', users: true });
  await sendUntil(trainee, {}, () => trainee.view().you.feet[0] < 0.01 && trainee.view().values.get(DOOR) === 0);
  const own = heard.filter(([, { user }]) => user === trainee.id).map(([kind, { name }]) => `${kind} ${name}`);
  assert.deepEqual(own, ['zone_enter store', 'zone_leave store']);
  assert.ok(trainee.zones.get('store').size[0] > 3);
});

test('objects that came and went during an outage are told of afterwards', async () => {
  const { via, trainee, instructor } = await joinLesson();
  const heard = collect(trainee, 'added', 'removed', 'reconnect');
  via.stall();
  const { object } = await instructor.command({ action: 'spawn', like: 'ball', position: [2, 1, 2] });
  await instructor.command({ action: 'remove', object: MUG.id });
  via.cut();
  via.resume();
  await until(() => heard.length === 3);
  assert.deepEqual(heard.map(([kind, { id }]) => [kind, id]), [['removed', MUG.id], ['added', object], ['reconnect', undefined]]);
  assert.equal(trainee.raycast([2, 2, 2], [0, -1, 0]).object, object);
});

test('a command that is not allowed, cannot be done or is cut off rejects with the cause', async () => {
  const via = network();
  const [trainee, instructor] = await joinNewRoom({}, { via, role: 'instructor' });
  await assert.rejects(trainee.command({ action: 'reset' }), { code: 'forbidden' });
  await assert.rejects(instructor.command({ action: 'spawn', like: 'saw', position: [0, 1, 0] }), { message: /saw/ });
  const closing = next(trainee, 'close');
  await instructor.command({ action: 'remove_user', user: trainee.id });
  assert.equal((await closing).code, 'removed');
  const asking = instructor.command({ action: 'reset' });
  via.cut();
  await assert.rejects(asking, { code: 'lost' });
});

test('a spectator who follows a far user gets their fingers', async () => {
  const [spectator, worker] = await joinNewRoom({ role: 'spectator' }, {});
  spectator.follow(worker.id);
  await sendUntil(worker, { right: controller([0.2, 1.2, -0.3], 0) }, () => spectator.view().users.get(worker.id)?.right?.joints);
  near(spectator.view().users.get(worker.id).head, worker.view().you.head, 0.005);
});
