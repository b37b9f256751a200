// How riders, their loads and moving ground are drawn, over 150 ms of round trip.

import assert from 'node:assert/strict';
import { after } from 'node:test';
import { poseIn, socketsOpenTo } from '../../../clients/js/dist/index.js';
import { aboutY, compose, headingOf, relative } from '../../../clients/js/dist/math.js';
import { machineFolder, named } from '../support/machine-scenes.mjs';
import { controller, mix, take } from '../support/sdk-hands.mjs';
import { act, collect, gap, HEAD, near, sendUntil, settle, sleep, until } from '../support/sdk.mjs';
import { useSimulation } from './support/simulation.mjs';

const folder = machineFolder();
after(folder.remove);
const scenes = [folder.path('rides.json')];
const quiet = useSimulation({ scenes });
const busy = useSimulation({ scenes, inRounds: true });
const { test, joinNewRoom, network } = quiet;

/** The metres a second at which a rider goes, who stands at `SPOT` of the deck. */
const SPOT = [0, 0, -0.3];
const RIM = [1.5, 0, 0.5];
const SPEEDS = { lift: 1.5, turntable: (Math.PI / 3) * Math.hypot(...RIM), wagon: 5 };

const on = (frame, point) => relative(frame, [...point.slice(0, 3), 0, 0, 0, 1]).slice(0, 3);
const most = (values) => Math.max(...values);
const steps = (points) => points.slice(1).map((point, i) => gap(points[i], point));
const millimetres = (metres) => `${(1000 * metres).toFixed(2)} mm`;

/** Puts users on decks, each at a place in that deck's frame. */
async function board(boss, ...places) {
  for (const [room, name, spot] of places) {
    const deck = named(boss, name);
    await boss.command({ action: 'move_user', user: room.id, position: compose(deck.pose, [...spot, 0, 0, 0, 1]).slice(0, 3), yaw: 0 });
    await sendUntil(room, {}, () => room.you.ground === deck.id);
    await act(room, 0.6, () => ({}));
  }
}

const start = (boss, name) => boss.command({ action: 'move', object: named(boss, name).id, value: named(boss, name).joint.max });

/** A rider's view in each frame: the head in the world and on the deck, the yaw on the deck, and the fade. */
async function ride(room, deck, seconds, { rate = 90, input = () => ({}), also } = {}) {
  const frames = [];
  await act(room, seconds, input, {
    rate,
    watch(view) {
      const frame = view.objects.get(deck.id);
      const eye = compose([...view.rig.origin, ...aboutY(view.rig.yaw)], HEAD);
      frames.push({ eye: eye.slice(0, 3), onDeck: on(frame, eye), yaw: Math.sin(headingOf(relative(frame, eye))), fade: view.fade });
      also?.(view);
    },
  });
  return frames;
}

for (const name of Object.keys(SPEEDS)) {
  for (const [rate, jitter] of [[72, 20], [90, 60], [120, 0]]) {
    test(`a rider on the ${name} at ${rate} Hz, with ${jitter} ms of jitter, is carried evenly and never corrected`, async (t) => {
      const [rider, boss] = await joinNewRoom({ via: network({ jitter }) }, { role: 'instructor' });
      const deck = named(rider, name);
      await board(boss, [rider, name, RIM]);
      const { corrections } = rider.stats;
      void start(boss, name);
      const frames = await ride(rider, deck, 6, { rate });
      const slip = most(frames.map(({ onDeck }) => gap(onDeck, frames[0].onDeck)));
      const uneven = most(steps(frames.slice(2 * rate).map(({ eye }) => eye)).map((step) => Math.abs((step * rate) / SPEEDS[name] - 1)));
      t.diagnostic(`slips ${millimetres(slip)}; a frame's step is up to ${(100 * uneven).toFixed(1)}% off`);
      assert.equal(rider.stats.corrections, corrections);
      assert.equal(most(frames.map(({ fade }) => fade)), 0);
      assert.ok(slip < 0.001 && most(frames.map(({ yaw }) => Math.abs(yaw))) < 0.001, `it slipped ${slip}`);
      assert.ok(uneven < 0.11, `a step was ${uneven} off`);
    });
  }

  for (const [{ test, joinNewRoom, network }, where] of [[quiet, ''], [busy, ' on a server that reads in rounds']]) {
    test(`a rider walks and turns on the ${name}, through a stall, and stays on its deck${where}`, async (t) => {
      const via = network();
      const [rider, boss] = await joinNewRoom({ via }, { role: 'instructor' });
      const deck = named(rider, name);
      await board(boss, [rider, name, [0, 0, 0.8]]);
      await start(boss, name);
      await act(rider, 1.5, () => ({}));
      const walking = (share) => ({ move: [0.6 * Math.cos(12 * share), 0.6 * Math.sin(12 * share)], turn: share === 0.125 ? 0.5 : 0 });
      for (const [story, stall, input] of [['walking', false, walking], ['standing through a stall', true, () => ({})], ['walking through a stall', true, walking]]) {
        const before = rider.stats.corrections;
        if (stall) setTimeout(() => (via.stall(), setTimeout(() => via.resume(), 400)), 800);
        const frames = await ride(rider, deck, 2.4, { input });
        const [bob, stride] = [most(frames.map(({ onDeck }) => Math.abs(onDeck[1] - 1.6))), most(steps(frames.map(({ onDeck }) => onDeck)))];
        const corrections = rider.stats.corrections - before;
        t.diagnostic(`${story}: ${corrections} corrections${corrections ? ` of ${millimetres(rider.stats.lastCorrection)}` : ''}; height ${millimetres(bob)} off; longest step on the deck ${millimetres(stride)}`);
        // A step is along the world's axes, so one that comes late goes another way on ground that has turned meanwhile.
        const astray = name === 'turntable' && stall && input === walking;
        assert.ok(corrections <= Number(astray), story);
        assert.equal(most(frames.map(({ fade }) => fade)), 0);
        assert.ok(bob < 0.002 && stride < (astray ? 0.014 : 0.008), `${story}: ${bob}, ${stride}`);
      }
    });
  }

  test(`on the ${name}, a rider's feet and a box stay in their places for everyone who watches`, async (t) => {
    const via = network({ jitter: 60 });
    const watchers = { beside: { via }, far: { via }, riding: { via }, spectator: { via, role: 'spectator' }, 'with no prediction': { via, predict: false } };
    const [boss, rider, ...rooms] = await joinNewRoom({ role: 'instructor' }, { via: network() }, ...Object.values(watchers));
    const [deck, box] = [named(boss, name), named(boss, `${name} box`)];
    await boss.command({ action: 'move_user', user: rooms[1].id, position: [-35, 0, 15] });
    await board(boss, [rider, name, RIM], [rooms[2], name, SPOT]);
    const boxPlace = on(deck.pose, box.pose);
    void start(boss, name);
    setTimeout(() => via.stall(), 3000);
    setTimeout(() => via.resume(), 3400);
    const errors = rooms.map(() => [0, 0]);
    await ride(rider, deck, 5, {
      also: () => rooms.forEach((room, i) => {
        if (room.self.role !== 'spectator') room.input({ head: HEAD });
        const { objects, users } = room.view();
        const now = [gap(on(objects.get(deck.id), users.get(rider.id).feet), RIM), gap(on(objects.get(deck.id), objects.get(box.id)), boxPlace)];
        errors[i] = errors[i].map((error, which) => Math.max(error, now[which]));
      }),
    });
    t.diagnostic(Object.keys(watchers).map((who, i) => `${who}: ${errors[i].map(millimetres).join(', ')}`).join('; '));
    assert.ok(deck.value > 3 && rooms[1].users.get(rider.id).avatar.ground === deck.id);
    assert.ok(most(errors.flat()) < 0.01, JSON.stringify(errors));
  });

  test(`a box that is dropped and thrown on the ${name} is drawn as on still ground`, async (t) => {
    /** Its path on the deck, for the thrower and for another rider. */
    async function paths(moving, swing) {
      const [rider, watcher, boss] = await joinNewRoom({ via: network() }, { via: network() }, { role: 'instructor' });
      const [deck, box] = [named(rider, name), named(rider, `${name} box`)];
      await board(boss, [rider, name, SPOT], [watcher, name, [-1.5, 0, 0]]);
      const at = await take(rider, compose(deck.pose, [0.03, 0.96, -0.78, 0, 0, 0, 1]).slice(0, 3));
      const up = [at[0] + 0.7, 1.3, 0];
      await act(rider, 0.6, (share) => ({ right: controller(mix([at[0], Math.min(at[1] + share, 1.3), at[2]], up, Math.max(2 * share - 1, 0)), 1) }));
      if (moving) await start(boss, name);
      const seen = [[], []];
      const also = () => [rider, watcher].forEach((room, i) => {
        if (room === watcher) room.input({ head: HEAD });
        const { objects } = room.view();
        seen[i].push(on(objects.get(deck.id), objects.get(box.id)));
      });
      const end = [up[0], up[1], up[2] + swing];
      await ride(rider, deck, 2, { input: () => ({ right: controller(up, 1) }), also });
      assert.equal(rider.you.right.holding, box.id);
      await ride(rider, deck, 0.2, { input: (share) => ({ right: controller(mix(up, end, share), share < 1 ? 1 : 0) }), also });
      await ride(rider, deck, 2.5, { also });
      assert.ok(seen[0].at(-1)[1] < 0.06 && gap(seen[0].at(-1), on(deck.pose, box.pose)) < 0.005, `it ended at ${seen[0].at(-1)}`);
      return seen.map((path) => path.slice(90));
    }
    for (const swing of [0, 0.3]) {
      const [still, moving] = [await paths(false, swing), await paths(true, swing)];
      const longest = [still, moving].map((seen) => seen.map((path) => most(steps(path))));
      // A turntable bends a flight, and a box tumbles as it likes once it has landed.
      const apart = still.map((path, i) => most(path.map((point, frame) => (point[1] > 0.3 ? gap(point, moving[i][frame]) : 0))));
      t.diagnostic(`swing ${swing}: paths ${apart.map(millimetres).join(' and ')} apart; longest steps ${longest.flat().map(millimetres).join(', ')}`);
      assert.ok(most(apart) < (name === 'turntable' ? 0.5 : 0.15), `${apart}`);
      assert.ok(most(longest[1]) < most(longest[0]) + 0.02, `${longest}`);
    }
  });
}

test('someone who steps onto the moving wagon, and off it again, does not jump for a watcher', async (t) => {
  const [walker, watcher, boss] = await joinNewRoom({ via: network() }, { via: network() }, { role: 'instructor' });
  const wagon = named(walker, 'wagon');
  await boss.command({ action: 'move_user', user: walker.id, position: [22.35, 0, -12] });
  await boss.command({ action: 'move_user', user: watcher.id, position: [25, 0, -12] });
  await Promise.all([walker, watcher].map((room) => act(room, 1, () => ({}))));
  await start(boss, 'wagon');
  const [path, own, grounds] = [[], [], new Set()];
  const also = ({ you }) => {
    watcher.input({ head: HEAD });
    const { feet, ground } = watcher.view().users.get(walker.id);
    path.push(feet);
    own.push(you.feet);
    grounds.add(ground);
  };
  while (walker.view().objects.get(wagon.id)[2] > -10.5) await ride(walker, wagon, 0.02, { also });
  for (const [seconds, east] of [[0.6, -1.5], [1, 0], [0.8, 1.5], [1, 0]]) await ride(walker, wagon, seconds, { input: () => ({ move: [east, 0] }), also });
  const jolt = most(steps(steps(path).map((step) => [step])));
  t.diagnostic(`longest step ${millimetres(most(steps(path)))}, which changes by up to ${millimetres(jolt)} a frame; the walker's own ${millimetres(most(steps(own)))}; ${walker.stats.corrections} corrections`);
  assert.deepEqual([[...grounds], walker.you.ground], [[undefined, wagon.id], undefined]);
  assert.ok(most(steps(path)) < (2.2 * 5) / 90, `${most(steps(path))}`);
  near(path.at(-1), walker.you.feet, 0.01);
});

test('a lift that is blocked by someone below eases its rider back, on its deck', async (t) => {
  const [rider, boss] = await joinNewRoom({ via: network() }, { role: 'instructor' });
  const lift = named(rider, 'lift');
  await board(boss, [rider, 'lift', RIM]);
  await boss.command({ action: 'move', object: lift.id, value: 5 });
  await sendUntil(rider, {}, () => lift.value === 5);
  await boss.command({ action: 'move_user', user: boss.id, position: [0, 0, 1] });
  await act(boss, 0.2, () => ({}));
  await act(rider, 1, () => ({}));
  const stops = collect(rider, 'stop');
  await boss.command({ action: 'move', object: lift.id, value: 0 });
  const frames = await ride(rider, lift, 4, { also: () => boss.input({ head: HEAD }) });
  const [slip, longest] = [most(frames.map(({ onDeck }) => gap(onDeck, frames[0].onDeck))), most(steps(frames.map(({ eye }) => eye)))];
  const overshoot = frames.at(-1).eye[1] - Math.min(...frames.map(({ eye }) => eye[1]));
  t.diagnostic(`slips ${millimetres(slip)}; longest step ${millimetres(longest)}; overshoots by ${millimetres(overshoot)}`);
  assert.deepEqual(stops.map(([, { reason }]) => reason), ['blocked']);
  assert.ok(slip < 0.001 && longest < 0.05 && most(frames.map(({ fade }) => fade)) === 0);
  near([rider.view().values.get(lift.id)], [lift.value], 1e-4);
});

test('a rider who loses the connection, teleports or sends nothing for a while stays on the wagon', async (t) => {
  const via = network();
  const [rider, boss] = await joinNewRoom({ via }, { role: 'instructor' });
  const wagon = named(rider, 'wagon');
  await board(boss, [rider, 'wagon', RIM]);
  await start(boss, 'wagon');
  await act(rider, 1, () => ({}));
  const slips = [];
  const look = (spot) => {
    const { objects, you } = rider.view();
    slips.push(gap(on(objects.get(wagon.id), you.feet), spot));
  };
  via.cut();
  await ride(rider, wagon, 3, { also: () => look(RIM) });
  assert.ok(rider.connected);
  for (let frame = 0; frame < 120; frame++, await sleep(1000 / 90)) look(RIM);
  await ride(rider, wagon, 1, { also: () => look(RIM) });
  t.diagnostic(`at most ${millimetres(most(slips))} from their place`);
  assert.ok(most(slips) < 0.001);

  const { corrections } = rider.stats;
  await act(rider, 0, () => ({ teleport: compose(rider.view().objects.get(wagon.id), [-1, 0, 1, 0, 0, 0, 1]).slice(0, 3) }), { rate: 90 });
  await ride(rider, wagon, 1);
  near(on(wagon.pose, rider.you.feet), [-1, 0, 1], 0.1);
  assert.equal(rider.stats.corrections, corrections);
});

test('a hook on a jib on the turntable is drawn on both, where it is solid', async () => {
  const [room, boss] = await joinNewRoom({ via: network() }, { role: 'instructor' });
  const [turntable, jib, hook] = ['turntable', 'jib', 'hook'].map((name) => named(room, name));
  await act(room, 0.5, () => ({}));
  assert.deepEqual(await start(boss, 'jib'), { value: 0, target: 5 });
  await start(boss, 'turntable');
  await act(room, 3, () => ({}), {
    rate: 90,
    watch({ objects, values }) {
      near(on(objects.get(turntable.id), objects.get(hook.id)), [1.5, 2.4 + values.get(jib.id), 1.7], 1e-4);
      const [x, y, z] = objects.get(hook.id);
      const hit = room.raycast([x, y + 1, z], [0, -1, 0]);
      assert.equal(hit?.object, hook.id);
      near([hit.distance], [0.95], 0.006);
    },
  });
  assert.deepEqual([jib.carrier, hook.carrier, hook.parent, jib.target], [turntable.id, jib.id, jib.id, 5]);
  assert.ok(room.view().values.get(turntable.id) > turntable.value + 0.1);
});

test('machines go on for a user who sends no input', async () => {
  const [room, boss] = await joinNewRoom({ via: network() }, { role: 'instructor' });
  await start(boss, 'lift');
  await sleep(2000);
  const heights = [];
  for (let frame = 0; frame < 90; frame++, await sleep(1000 / 90)) heights.push([room.view().values.get(named(room, 'lift').id)]);
  assert.ok(heights[0][0] > 1 && steps(heights).every((step) => Math.abs(step * 60 - 1) < 0.2), `${steps(heights)}`);
});

test("sockets and zones move with their parents, and a copy has its model's sockets", async () => {
  const [room] = await joinNewRoom({ role: 'instructor' });
  const [turntable, box] = ['turntable', 'turntable box'].map((name) => named(room, name));
  const [peg, cab] = [room.sockets.get('peg'), room.zones.get('cab')];
  await room.command({ action: 'move', object: turntable.id, value: Math.PI / 2 });
  await room.command({ action: 'move', object: named(room, 'lift').id, value: 2 });
  await until(() => turntable.value > 1 && turntable.target === undefined && named(room, 'lift').target === undefined);
  near(peg.position, [9.2, 1.051, -0.3], 1e-3);
  near(cab.position, [0, 3.1, 0], 1e-3);
  await sendUntil(room, {}, () => gap(poseIn(peg, room.view().objects), peg.position) < 1e-4);

  const { object } = await room.command({ action: 'spawn', like: 'turntable', name: 'spare', position: [30, 0.1, 0] });
  await settle(room);
  const open = socketsOpenTo(box, room);
  assert.deepEqual(open.map(({ name, parent }) => [name, parent]), [['peg', turntable.id], ['peg', object]]);
  near(open[1].position, [30.3, 1.051, -0.8], 1e-3);
  assert.deepEqual(named(room, 'spare/jib').sockets.map(({ name, part }) => [name, part]), [['hook', true]]);
});

for (const [jitter, stall] of [[20, 0], [60, 0], [20, 400]]) {
  test(`two carry a load evenly with their hands on it, with ${jitter} ms of jitter and a stall of ${stall}`, async (t) => {
    const via = network({ jitter });
    const [one, other, boss] = await joinNewRoom({ via }, { via: network({ jitter, seed: 2 }) }, { role: 'instructor' });
    const load = named(one, 'load');
    await boss.command({ action: 'move_user', user: one.id, position: [-10, 0, 0.7], yaw: 0 });
    await boss.command({ action: 'move_user', user: other.id, position: [-10, 0, -0.7], yaw: Math.PI });
    await Promise.all([one, other].map((room) => act(room, 1, () => ({}))));
    const at = await take(one, [-10, 0.7, 0.3]);
    const frames = [];
    const watch = ({ objects, you, users }) => {
      const pose = objects.get(load.id);
      frames.push({ position: pose.slice(0, 3), hands: [you.right, users.get(other.id).right].map((hand) => (hand?.holding ? on(pose, hand.wrist) : undefined)) });
    };
    const hold = (lift, east) => ({ right: controller([at[0], at[1] + lift, at[2]], 1), move: [east, 0] });
    const both = (seconds, inputAt, others = inputAt) => Promise.all([act(one, seconds, inputAt, { rate: 90, watch }), act(other, seconds, others, { rate: 90 })]);
    await Promise.all([act(one, 0.3, () => hold(0, 0), { rate: 90, watch }), take(other, [-10, 0.7, -0.3])]);
    await both(0.5, () => hold(0, 0));
    assert.deepEqual(load.holders.map(({ user }) => user), [one.id, other.id]);
    const { corrections } = one.stats;
    await both(1, (share) => hold(0.25 * share, share));
    await both(0.8, () => hold(0.25, 1));
    const from = frames.length;
    if (stall) setTimeout(() => (via.stall(), setTimeout(() => via.resume(), stall)), 500);
    await both(2.5, () => hold(0.25, 1));
    const walking = frames.slice(from);
    const corrected = one.stats.corrections - corrections;
    assert.ok(load.pose[1] > 0.55 && load.holders.length === 2, `it is at ${load.pose}`);
    await both(0.5, (share) => hold(0.25, 1 - share));
    await both(1.5, () => hold(0.25, 0), () => ({ right: controller([at[0], at[1] + 0.25, at[2]], 0) }));
    near(frames.at(-1).position, load.pose.slice(0, 3), 0.002);

    const paces = steps(walking.map(({ position }) => position)).map((step) => 90 * step);
    const slip = most([0, 1].flatMap((hand) => walking.map(({ hands }) => gap(hands[hand], walking[0].hands[hand]))));
    const longest = most(steps(frames.map(({ position }) => position)));
    t.diagnostic(`at 1 m/s it is drawn at ${Math.min(...paces).toFixed(2)} to ${most(paces).toFixed(2)}; hands slip ${millimetres(slip)}; longest step ${millimetres(longest)}; ${corrected} corrections`);
    assert.ok(slip < 0.01, `the hands slipped by ${slip}`);
    if (stall) return assert.ok(walking.every(({ position }, i) => i === 0 || position[0] > walking[i - 1].position[0] - 0.003), 'it went backward');
    assert.ok(paces.every((pace) => Math.abs(pace - 1) < 0.25), `${paces}`);
    assert.ok(longest < 0.03 && corrected === 0, `${longest}, ${corrected}`);
  });
}
