// The SDK's prediction, over 150 ms of round trip.

import assert from 'node:assert/strict';
import { compose, relative } from '../../../clients/js/dist/math.js';
import { Solver } from '../../../clients/js/dist/predict/solver.js';
import { carried, DOOR_HANDLE, FACING_EAST } from '../support/plain-hand.mjs';
import { act, collect, gap, HEAD, near, sendUntil, settle, until } from '../support/sdk.mjs';
import { BALL, bareHand, controller, DOOR, goTo, mix, MUG, take, tracked } from '../support/sdk-hands.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom, network } = useSimulation();
const joinFromAfar = async () => (await joinNewRoom({ via: network() }))[0];

// Every input of a user with this head asks for the server's whole state, and the hashes are kept.
const AUDITED = Object.freeze([...HEAD]);
const hashes = [];
const { frame, receive } = Solver.prototype;
Object.assign(Solver.prototype, {
  frame(given, ...rest) {
    this.audited ||= given.head === AUDITED;
    return frame.call(this, { ...given, restate: this.audited }, ...rest);
  },
  receive(packed) {
    const result = receive.call(this, packed);
    const [{ you }, { predicted_hash: own, restated_hash: servers }] = result;
    if (this.audited && servers !== undefined) hashes.push({ seq: you.seq, own, servers });
    return result;
  },
});

/** Walks into a wall, up and down the stairs, rubs the bench with both hands, and carries the mug about. */
async function tour(room, options) {
  const touched = new Set();
  const watch = ({ you }) => ['left', 'right'].forEach((side) => you[side]?.touching.length && touched.add(side));
  const play = (seconds, inputAt) => act(room, seconds, inputAt, { ...options, watch });
  const swaying = (t) => [0.1 * Math.sin(9 * t), 1.6 + 0.05 * Math.sin(7 * t), 0, 0, Math.sin(t), 0, Math.cos(t)];
  await play(1, (t) => ({ head: swaying(t), move: [1, 4.5], left: bareHand('left', [-0.2, 1.2, -0.3], t) }));
  assert.ok(Math.abs(room.view().you.feet[2] - 3.8) < 0.3, 'stopped at the south wall');
  await goTo(room, [-4.45, 2.8]);
  await play(1, () => ({ move: [0, -2.5] }));
  assert.ok(room.view().you.feet[1] > 0.6, 'on the stairs');
  await play(1, () => ({ move: [0, 2.8] }));
  await goTo(room, MUG.stand);
  const rubbing = (side, x, t) => bareHand(side, [x + 0.05 * Math.sin(8 * t), 1.1 - 0.25 * Math.min(3 * t, 1), -0.3], t);
  await play(1, (t) => ({ left: rubbing('left', -0.22, t), right: rubbing('right', 0.22, t) }));
  assert.deepEqual([...touched].sort(), ['left', 'right']);
  await play(0.1, () => ({}));
  const at = await take(room, MUG.grip, options);
  await play(1, (t) => ({ right: controller([at[0], at[1] + 0.2 * Math.sin(4 * t), at[2]], 1), turn: t === 1 ? 0.8 : 0 }));
  assert.equal(room.view().you.right.holding, MUG.id);
  await settle(room);
}

test('WebAssembly and the native server come to the same state hash at every step that is compared', async () => {
  const room = await joinFromAfar();
  hashes.length = 0;
  room.input({ head: AUDITED });
  await tour(room);
  assert.ok(new Set(hashes.map(({ own }) => own)).size >= 50, `${hashes.length} hashes`);
  assert.deepEqual(hashes.filter(({ own, servers }) => own !== servers), []);
});

for (const rate of [20, 72, 144, 500]) {
  test(`at ${rate} frames a second, the tour needs no correction`, async () => {
    const room = await joinFromAfar();
    await tour(room, { rate });
    assert.equal(room.stats.corrections, 0);
    await until(() => gap(room.view().you.right.joints, room.you.right.joints) < 0.02);
    assert.deepEqual(room.view().objects.get(MUG.id), room.objects.get(MUG.id).pose);
  });
}

for (const rate of [60, 1000]) {
  test(`at ${rate} frames a second, walking, a finger and a held mug answer in the same frame`, async () => {
    const via = network();
    const [room] = await joinNewRoom({ via });
    await goTo(room, [0, -0.6]);
    await settle(room);
    const touches = collect(room, 'touch');
    via.blackhole(true); // Whatever is drawn from here on, the server has had no part in it.

    const play = (seconds, inputAt, watch) => act(room, seconds, inputAt, { rate, watch });
    await play(0.1, () => ({ move: [0, -1] }), ({ you }, count) => near(you.feet, [0, 0, -0.6 - count / rate], 1e-4));
    await play(0.1, () => ({ move: [0, -2] }));
    assert.deepEqual(room.view().bump, ['front', 'down']);
    near(room.view().you.feet, [0, 0, -0.8], 0.01);

    const lowest = ({ joints }) => Math.min(...joints.filter((_, i) => i % 3 === 1));
    await play(0.15, (t) => ({ left: bareHand('left', [-0.22, 1.1 - 0.3 * t, -0.35]) }), ({ you }) => assert.ok(lowest(you.left) > 0.9));
    assert.ok(lowest(room.view().you.left) < 0.92);
    assert.deepEqual(touches, [['touch', { hand: 'left' }]]);

    const at = await take(room, MUG.grip, { rate });
    let height = room.view().objects.get(MUG.id)[1];
    await play(0.1, (t) => ({ right: controller([at[0], at[1] + 0.2 * t, at[2]], 1) }), ({ objects }) => {
      assert.ok(objects.get(MUG.id)[1] > height);
      height = objects.get(MUG.id)[1];
    });
    assert.ok(height > 1.05);
  });
}

test('the view rises smoothly on stairs, and ends at the height of the feet', async () => {
  const room = await joinFromAfar();
  await goTo(room, [-4.45, 2.8]);
  const heights = [];
  await act(room, 1.5, () => ({ move: [0, -1.2] }), { watch: ({ rig }) => heights.push(rig.origin[1]) });
  const steepest = Math.max(...heights.slice(1).map((height, i) => Math.abs(height - heights[i])));
  assert.ok(steepest < 0.04, `it rose ${steepest} m in one frame`);
  await settle(room);
  assert.ok(room.you.feet[1] > 0.7);
  await until(() => room.view().rig.origin[1] === room.you.feet[1]);
});

test('a door that one opens is predicted exactly', async () => {
  const room = await joinFromAfar();
  await goTo(room, [4.85, -1], FACING_EAST);
  const shut = { ...room.objects.get(DOOR) };
  await take(room, DOOR_HANDLE);
  await act(room, 0.5, (t) => ({ right: controller(tracked(room, carried(shut, DOOR_HANDLE, t)), 1) }));
  assert.ok(room.view().values.get(DOOR) > 0.9);
  await settle(room);
  assert.deepEqual([room.view().values.get(DOOR), room.stats.corrections], [room.objects.get(DOOR).value, 0]);
});

test('a drawer comes out at once, with the nut that lies in it', async () => {
  const via = network();
  const [room] = await joinNewRoom({ via });
  await goTo(room, [0.55, -0.45]);
  const [drawer, nut] = ['drawer', 'nut'].map((name) => [...room.objects.values()].find((object) => object.name === name));
  const [, , start] = nut.pose;
  via.stall();
  const at = await take(room, [0.55, 0.75, -1.01]);
  await act(room, 0.3, (t) => ({ right: controller([at[0], at[1], at[2] + 0.25 * t], 1) }));
  const { values, objects } = room.view();
  assert.ok(values.get(drawer.id) > 0.2, `it stuck at ${values.get(drawer.id)}`);
  near([objects.get(nut.id)[2]], [start + values.get(drawer.id)], 0.005);
  via.resume();
  await settle(room);
  near([drawer.value], [values.get(drawer.id)], 0.001);
});

test('a door that another has shut meanwhile puts the walker back, smoothly', async () => {
  const via = network();
  const [walker, porter] = await joinNewRoom({ via }, {});
  await goTo(porter, [4.85, -1], FACING_EAST);
  const shut = { ...porter.objects.get(DOOR) };
  await take(porter, DOOR_HANDLE);
  const swing = (from, to) => act(porter, 0.4, (t) => ({ right: controller(tracked(porter, carried(shut, DOOR_HANDLE, from + (to - from) * t)), 1) }));
  await swing(0, 1.3);
  await Promise.all([goTo(walker, [4.7, -1]), sendUntil(porter, { right: controller(tracked(porter, carried(shut, DOOR_HANDLE, 1.3)), 1) }, () => walker.objects.get(DOOR).value > 1.2 && walker.you.feet[0] > 4)]);

  via.stall();
  await act(walker, 0.5, () => ({ move: [1.2, 0] }));
  assert.ok(walker.view().you.feet[0] > 5.25, 'through the doorway, as far as the walker knows');
  const corrections = [];
  walker.on('state', () => {
    if (walker.stats.corrections > corrections.length) corrections.push({ by: walker.stats.lastCorrection, drawnAt: walker.view().you.feet[0] });
  });
  await swing(1.3, -0.2);
  await settle(porter);
  via.resume();
  await settle(walker);
  await sendUntil(walker, {}, () => walker.view().you.feet[0] === walker.you.feet[0]);
  assert.ok(walker.you.feet[0] < 5);
  assert.ok(corrections[0].by > 0.2 && corrections[0].drawnAt > 5.1, JSON.stringify(corrections));
});

test('of two who take the mug at once, the later sees it go to the other', async () => {
  const via = network();
  const [late, early] = await joinNewRoom({ via }, {});
  await Promise.all([goTo(late, MUG.stand), goTo(early, MUG.stand)]);
  await settle(late);
  const refusals = collect(late, 'refused');
  via.stall();
  const [at, there] = await Promise.all([take(late, MUG.grip), take(early, MUG.grip)]);
  assert.equal(late.view().you.right.holding, MUG.id);
  await settle(early);
  via.resume();
  const hold = (done) => sendUntil(late, { right: controller(at, 1) }, () => (early.input({ head: HEAD, right: controller(there, 1) }), done()));
  await hold(() => refusals.length > 0 && !late.view().you.right.holding && late.view().users.get(early.id)?.right?.holding);
  assert.equal(refusals[0][1].reason, 'held');
  assert.ok(late.stats.corrections > 0);

  // The hand is still closed on it, so it takes over.
  await sendUntil(early, { right: controller(there, 0) }, () => (late.input({ head: HEAD, right: controller(at, 1) }), late.view().you.right.holding));
  assert.deepEqual(late.objects.get(MUG.id).holders, [{ user: late.id, hand: 'right' }]);
});

test('and is told, once, also if the other has moved it away by the time that their grasp arrives', async () => {
  const via = network();
  const [late, early] = await joinNewRoom({ via }, {});
  await Promise.all([goTo(late, MUG.stand), goTo(early, MUG.stand)]);
  await settle(late);
  const [refusals, winners] = [collect(late, 'refused'), collect(early, 'refused')];
  via.stall();
  const [at, there] = await Promise.all([take(late, MUG.grip), take(early, MUG.grip)]);
  const raised = (share) => ({ right: controller([there[0], there[1] + 0.5 * share, there[2]], 1) });
  await act(early, 0.3, raised);
  await settle(early);
  via.resume();
  const { seq } = late;
  await sendUntil(late, { right: controller(at, 1) }, () => (early.input({ head: HEAD, ...raised(1) }), late.you.seq > seq + 5));
  assert.deepEqual(refusals.map(([, { user, hand, object, reason }]) => [user, hand, object, reason]), [[late.id, 'right', MUG.id, 'held']]);
  assert.deepEqual(winners, []);
});

test('a ball leaves the hand at once, flies on without turning back, and ends where the server has it', async () => {
  const room = await joinFromAfar();
  await goTo(room, BALL.stand);
  const at = await take(room, BALL.grip);
  const up = [at[0], 1.3, -0.2];
  await act(room, 0.3, (t) => ({ right: controller(mix(at, up, t), 1) }));
  await act(room, 0, () => ({ right: controller(up, 1), turn: Math.PI }));
  await act(room, 0.3, () => ({ right: controller(up, 1) }));
  await act(room, 0.15, (t) => ({ right: controller(mix(up, [up[0], 1.5, -0.8], t), t < 1 ? 1 : 0) }));
  const path = [];
  await act(room, 0.6, () => ({ right: controller([up[0], 1.5, -0.8], 0) }), { watch: ({ objects }) => path.push(objects.get(BALL.id)[2]) });
  assert.ok(path[2] - path[0] > 0.1, `it hung in the air: ${path}`);
  assert.ok(path.slice(0, 30).every((z, i) => i === 0 || z > path[i - 1]), `it turned back: ${path}`);
  await sendUntil(room, {}, () => room.objects.get(BALL.id).pose[2] > 2 && gap(room.view().objects.get(BALL.id), room.objects.get(BALL.id).pose) < 0.05);
});

test("a mug stays in another user's hand, however the states fall", async () => {
  const [watcher, worker] = await joinNewRoom({ via: network({ jitter: 60 }) }, {});
  await goTo(worker, MUG.stand);
  const at = await take(worker, MUG.grip);
  const up = [at[0], 1.3, at[2]];
  await act(worker, 0.6, (t) => ({ right: controller(mix(at, up, Math.min(2 * t, 1)), 1) }));
  const inHand = relative(worker.view().you.right.wrist, worker.view().objects.get(MUG.id));
  await sendUntil(worker, { right: controller(up, 1) }, () => watcher.view().objects.get(MUG.id)[1] > 1.15);
  await act(worker, 1.5, (t) => ({ move: [2 * Math.sin(9 * t), 1], right: controller([up[0] + 0.3 * Math.sin(12 * t), 1.3, up[2]], 1) }), {
    watch() {
      const { users, objects } = watcher.view();
      near(objects.get(MUG.id), compose(users.get(worker.id).right.wrist, inHand).slice(0, 3), 0.02);
    },
  });
});

test('rays, teleport checks and the debug view come from the solver', async () => {
  const [room, plain] = await joinNewRoom({}, { predict: false });
  const { point, normal, distance, object } = room.raycast([0.2, 2, -1.5], [0, -3, 0]);
  near([...point, ...normal, distance], [0.2, 0.9, -1.5, 0, 1, 0, 1.1], 1e-3);
  assert.equal(object, undefined);
  assert.equal(room.raycast([0, 0.95, 0], [0, 0, -1]).object, MUG.id);
  assert.equal(room.raycast([0, 0.95, 0], [0, 0, -1], 1), undefined);
  assert.deepEqual(room.checkTeleport([1, 0.1, 2]), { feet: [1, 0, 2] });
  assert.equal(room.checkTeleport([6, 0, 0]).refusal, 'blocked');
  assert.throws(() => room.raycast([0, NaN, 0], [0, 0, 1]), { code: 'bad_input', message: /origin/ });

  await goTo(room, MUG.stand);
  await act(room, 0.5, (t) => ({ left: bareHand('left', [-0.22, 1.1 - 0.25 * Math.min(2 * t, 1), -0.35]) }));
  const { cells, boxes, segments, left, right } = room.debug(2);
  assert.equal(cells.filter(({ min: [x, z], size }) => x <= 0 && 0 < x + size && z <= -0.78 && -0.78 < z + size).length, 1);
  assert.ok(boxes.some(({ corners }) => corners.length === 8 && corners.some(([, y]) => Math.abs(y - 0.9) < 0.01)), "the bench's top");
  assert.deepEqual(segments.map(({ name }) => name), ['left', 'right', 'front', 'back', 'up', 'down']);
  near(segments.at(-1).to, [0, 0, -0.78], 1e-3);
  assert.ok(left.kept && !right && left.resolved[1] > left.tracked[1] + 0.02);
  for (const contact of left.contacts) near([contact.point[1], ...contact.normal], [0.9, 0, 1, 0], 1e-3);

  assert.throws(() => plain.debug(), { code: 'solver', message: /nothing is predicted/ });
  await sendUntil(plain, { move: [0, 1], turn: 0.01 }, () => plain.view().you.feet[2] > 1.2 && plain.view().rig.yaw > 0.05);
  assert.deepEqual(plain.view().you.feet, plain.you.feet);
});
