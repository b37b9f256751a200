// A page that only passes XRTracker's inputs to the room, in a mocked headset.

import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { PackedClient } from '../support/packed-client.mjs';
import { act, collect, gap, near, next, settle, until } from '../support/sdk.mjs';
import { goTo, MUG, tracked } from '../support/sdk-hands.mjs';
import { controllerSource, MockHeadset, rayBetween, selectSource } from './support/headset.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom, joinPlainly, network } = useSimulation();

const ON_MUG = [0, 0.95, -1.2];
const ON_BENCH = [0.3, 0.9, -1.05];
const turned = (heading, at = [0, 1.6, 0]) => [...at, 0, Math.sin(heading / 2), 0, Math.cos(heading / 2)];
const named = (room, name) => [...room.objects.values()].find((object) => object.name === name);
const mugOf = (room) => room.objects.get(MUG.id);
const reasons = (heard) => heard.map(([kind, { reason }]) => reason ?? kind);

function assertFaces({ head: [, , , , y, , w] }, heading) {
  near([Math.cos(2 * Math.atan2(y, w)), Math.sin(2 * Math.atan2(y, w))], [Math.cos(heading), Math.sin(heading)], 2e-3);
}

/** Waits for so many seconds of the server's. */
function waitForStates(room, seconds) {
  const states = collect(room, 'state');
  return until(() => states.length > 30 * seconds);
}

async function standAtBench(options = {}) {
  const [room] = await joinNewRoom(options);
  await Promise.all([room.scene(), goTo(room, MUG.stand)]);
  return { room, headset: new MockHeadset(room), holds: collect(room, 'grab', 'release') };
}

async function liftMug() {
  const { room, headset, holds } = await standAtBench();
  const right = controllerSource('right', tracked(room, MUG.grip));
  headset.session.inputSources.push(right);
  right.gamepad.buttons[1].value = 0.38;
  await headset.play(0.05);
  right.gamepad.buttons[1].value = 1;
  await headset.play(0.1);
  await headset.drag(right, [0, 0.3, 0.05], 0.3);
  await headset.play(0.1);
  assert.equal(room.you.right.holding, MUG.id);
  return { room, headset, holds, right };
}

describe('tracking', () => {
  test('the system menu keeps a hold with frames and with none, and a hand that is lost still lets go', async () => {
    const { room, headset, holds, right } = await liftMug();
    const { pose } = mugOf(room);
    headset.show('visible-blurred');
    await waitForStates(room, 2.5);
    headset.head = turned(1);
    await headset.play(0.6);
    headset.recenter(1);
    await headset.play(0.6);
    headset.show('visible');
    await headset.play(0.1);
    assert.deepEqual(reasons(holds), ['grab']);
    near(mugOf(room).pose, pose.slice(0, 3), 0.005);

    headset.remove(right);
    await headset.play(0.9);
    assert.deepEqual(reasons(holds), ['grab']);
    await headset.play(0.2);
    assert.deepEqual(reasons(holds), ['grab', 'untracked']);
  });

  test('a hand that comes back from the menu open and elsewhere throws nothing', async () => {
    const { room, headset, holds, right } = await liftMug();
    const [x, , z] = mugOf(room).pose;
    headset.show('visible-blurred');
    await headset.play(0.1);
    right.gripSpace.pose[0] += 0.3;
    headset.show('visible');
    await headset.play(0);
    right.gamepad.buttons[1].value = 0;
    await headset.play(0.1);
    await until(() => mugOf(room).pose[1] < 1);
    assert.deepEqual(reasons(holds), ['grab', 'opened']);
    near([mugOf(room).pose[0], mugOf(room).pose[2]], [x, z], 0.02);
  });

  test('a headset that is taken off lets go', async () => {
    const { room, headset } = await liftMug();
    headset.show('visible-blurred');
    await headset.play(0.1);
    headset.show('hidden');
    assert.equal((await next(room, 'release')).reason, 'untracked');
  });

  test('recentring after a physical turn, and a jump when tracking returns, move nothing and need no correction', async () => {
    const { room, headset, holds, right } = await liftMug();
    headset.head = turned(Math.PI / 2, [0.1, 1.6, 0.1]);
    await headset.play(0.1);
    const [{ head }, { pose }, { corrections }] = [room.you, mugOf(room), room.stats];
    const assertUnmoved = () => {
      assertFaces(room.view().you, Math.PI / 2);
      near(room.view().you.head, head.slice(0, 3), 1e-3);
      near(room.view().objects.get(MUG.id), pose.slice(0, 3), 0.005);
    };
    headset.recenter(Math.PI / 2);
    await headset.play(0.2, assertUnmoved);
    headset.emulatedPosition = true;
    await headset.play(0.1);
    headset.emulatedPosition = false;
    for (const moved of [headset.head, right.gripSpace.pose]) moved[0] += 0.4;
    await headset.play(0.2, assertUnmoved);
    assertFaces(room.you, Math.PI / 2);
    assert.deepEqual([reasons(holds), room.stats.corrections], [['grab'], corrections]);
  });

  test('whoever turns while their connection is down, and recentres, comes back facing as they then did', async () => {
    const via = network();
    const [room] = await joinNewRoom({ via });
    const headset = new MockHeadset(room);
    await headset.play(0.1);
    via.cut();
    await next(room, 'disconnect');
    for (const step of [() => (headset.head = turned(1)), () => headset.recenter(1), () => (headset.head = turned(0.5))]) {
      step();
      room.input(headset.read());
    }
    assertFaces(room.view().you, 1.5);
    await next(room, 'reconnect');
    await headset.play(0.1);
    assertFaces(room.you, 1.5);
  });

  test('a head at height 0 stands at eye height, for the prediction and in both protocols', async () => {
    const { 0: room, name } = await joinNewRoom({});
    const head = turned(0, [0, 0, 0]);
    await act(room, 0.3, () => ({ head, move: [1, 0] }));
    await settle(room);
    const clients = [await joinPlainly(name), await joinPlainly(name, PackedClient, 'holdfast.v1.packed')];
    for (const client of clients) await client.act(0.1, () => ({ head }));
    for (const you of [room.you, ...clients.map((client) => client.you), { ...room.view().you, ...room.view().rig, fade: room.view().fade }]) {
      near([you.head[1], you.origin[1], you.feet[1], you.fade], [1.6, 1.6, 0, 0], 1e-4);
    }
    assert.equal(room.stats.corrections, 0);
  });
});

describe('pointers', () => {
  test('a look and a pinch go to the bench, drag the mug and let it go', async () => {
    const [room] = await joinNewRoom({});
    const [headset, holds] = [new MockHeadset(room), collect(room, 'grab', 'release')];
    // The page has not fetched the scene, so the room does.
    let pinch = headset.pinch(ON_MUG);
    await until(() => (room.input(headset.read()), room.aims.length > 0));
    assert.deepEqual(room.aims.map(({ action, object, refusal }) => [action, object, refusal]), [['take', MUG.id, 'range']]);
    headset.remove(pinch);
    await headset.tap([0, 0, -0.4]);
    near(room.you.feet, [0, 0, -0.4], 0.01);

    // Eyes miss by a little.
    pinch = headset.pinch([0.06, 0.97, -1.2]);
    await headset.play(0.4);
    const { pose } = mugOf(room);
    assert.equal(room.you.right.holding, MUG.id);
    await headset.drag(pinch, [0, 0.2, 0], 0.2);
    await headset.drag(pinch, [0.25, 0, 0.1], 0.2);
    await headset.play(0.2);
    near(mugOf(room).pose, [pose[0] + 0.25, pose[1] + 0.2, pose[2] + 0.1], 0.05);
    headset.remove(pinch);
    await headset.play(0.3);
    assert.deepEqual([reasons(holds), room.you.right], [['grab', 'opened'], undefined]);
    near(room.you.feet, [0, 0, -0.4], 0.01);
  });

  test('a tap takes the mug, others go about with it, and one stands it on the bench', async () => {
    const { room, headset, holds } = await standAtBench();
    const [, height] = mugOf(room).pose;
    // Nobody is put on the bench by a miss.
    await headset.tap(ON_BENCH);
    near(room.you.feet, [0, 0, MUG.stand[1]], 0.01);
    await headset.tap(ON_MUG, 0.7);
    await headset.tap([-1, 0, 1], 0.3);
    near(room.you.feet, [-1, 0, 1], 0.01);
    assert.ok(gap(mugOf(room).pose, room.you.head.slice(0, 3)) < 0.8);
    await headset.tap([0.2, 0, -0.4]);
    await headset.tap(ON_BENCH, 1.2);
    assert.deepEqual(reasons(holds), ['grab', 'opened']);
    near(mugOf(room).pose, [ON_BENCH[0], height, ON_BENCH[2]], 0.03);
  });

  test('taps take each thing on the bench, and hang the hammer up again', async () => {
    await Promise.all([
      ...['bottle', 'wrench', 'block', 'ball'].map(async (name) => {
        const { room, headset } = await standAtBench();
        const { id, pose, min, max } = named(room, name);
        await goTo(room, [pose[0], -0.5]);
        await headset.tap([pose[0], pose[1] + (min[1] + max[1]) / 2, pose[2]], 0.6);
        assert.equal(room.you.right?.holding, id, name);
        assert.ok(named(room, name).pose[1] > 1.1, name);
      }),
      (async () => {
        const { room, headset } = await standAtBench();
        await goTo(room, [4.2, 0.4], -Math.PI / 2);
        await headset.tap(named(room, 'hammer').pose, 0.7);
        assert.deepEqual([room.you.right?.holding, named(room, 'hammer').socket], [named(room, 'hammer').id, undefined]);
        await headset.tap(room.sockets.get('hook').position, 1.2);
        assert.equal(named(room, 'hammer').socket, 'hook');
      })(),
    ]);
  });

  test('what lies on the floor is gone to from afar, and taken with a stoop', async () => {
    const { room, headset } = await standAtBench({ role: 'instructor' });
    await room.command({ action: 'move', object: MUG.id, position: [0, 0.001, 1.5] });
    const onMug = [0, 0.05, 1.5];
    await headset.play(0.3);
    await headset.tap(onMug, 0.3);
    assert.ok(gap(room.you.feet, onMug) < 0.3);
    const pinch = headset.pinch(onMug);
    await headset.play(0.1);
    assert.deepEqual(room.aims.map(({ action, refusal }) => [action, refusal]), [['take', 'range']]);
    headset.remove(pinch);
    headset.head = turned(0, [0, 1.3, 0]);
    await headset.play(0.1);
    await headset.tap(onMug, 0.6);
    assert.ok(mugOf(room).pose[1] > 0.7);
  });

  test('a pinch pulls the drawer out, and two pinches are two hands', async () => {
    const { room, headset } = await standAtBench();
    await goTo(room, [0.5, -0.15]);
    const left = headset.pinch(ON_MUG, [-0.2, 1.1, -0.25]);
    const right = headset.pinch([0.55, 0.745, -0.955]);
    await headset.play(0.35);
    assert.deepEqual([room.you.left.holding, room.you.right.holding], [MUG.id, named(room, 'drawer').id]);
    await headset.drag(right, [0, 0, 0.2], 0.3);
    near([named(room, 'drawer').value], [0.2], 0.03);
    headset.remove(left);
    await headset.play(0.1);
    assert.deepEqual([room.you.left.holding, room.you.right.holding], [undefined, named(room, 'drawer').id]);
  });

  test('the menu cancels a teleport that is being aimed, and leaves what was dragged in the hand', async () => {
    const { room, headset, holds } = await standAtBench();
    const pinches = [headset.pinch(ON_MUG), headset.pinch([1, 0, 1], [-0.2, 1.1, -0.25])];
    await headset.play(0.4);
    assert.deepEqual(room.aims.map(({ action, refusal }) => [action, refusal]), [['teleport', undefined]]);
    headset.show('visible-blurred');
    for (const pinch of pinches) headset.remove(pinch);
    await waitForStates(room, 2.5);
    headset.show('visible');
    await headset.play(0.2);
    assert.deepEqual(reasons(holds), ['grab']);
    near(room.you.feet, [0, 0, MUG.stand[1]], 0.01);
  });

  for (const hasButton of [true, false]) {
    test(`a hand that is only ${hasButton ? 'a button' : 'select events'} goes about, and takes from afar and at its grip`, async () => {
      const [room] = await joinNewRoom({});
      await room.scene();
      const hand = selectSource('left', [-0.2, 1.2, -0.2], hasButton);
      const [headset, holds] = [new MockHeadset(room, hand), collect(room, 'grab', 'release')];
      await headset.play(0);
      const press = (point, seconds) => {
        hand.targetRaySpace.pose = rayBetween(hand.gripSpace.pose, tracked(room, point));
        headset.select(hand, true);
        return headset.play(seconds);
      };
      const letGo = (seconds) => (headset.select(hand, false), headset.play(seconds));

      // One that is lost while it aims sends nobody anywhere.
      await press([1, 0, 0], 0.1);
      headset.remove(hand);
      await letGo(0.1);
      headset.session.inputSources.push(hand);
      await press([0, 0, -0.45], 0);
      await letGo(0.1);
      near(room.you.feet, [0, 0, 1], 0.01);
      await press([0, 0, -0.45], 0.1);
      await letGo(0.1);
      near(room.you.feet, [0, 0, -0.45], 0.01);

      await press(ON_MUG, 0.4);
      await headset.drag(hand, [0, 0.1, 0], 0.2);
      assert.ok(mugOf(room).pose[1] > 0.97);
      await headset.drag(hand, [0, -0.1, 0], 0.2);
      await headset.play(0.2);
      await letGo(0.3);

      const [x, y, z] = tracked(room, mugOf(room).pose);
      headset.remove(hand);
      await headset.play(0);
      hand.gripSpace.pose.splice(0, 3, x - 0.03, y + 0.1, z + 0.06);
      headset.session.inputSources.push(hand);
      await press([1, 0, 0], 0.1);
      assert.equal(room.you.left.holding, MUG.id);
      await letGo(0.1);
      assert.deepEqual(reasons(holds), ['grab', 'opened', 'grab', 'opened']);
      near(room.you.feet, [0, 0, -0.45], 0.01);
    });
  }
});
