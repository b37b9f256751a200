// The web client in an emulated headset, in the built-in workshop.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { carried } from '../support/plain-hand.mjs';
import { startServer } from '../support/server.mjs';
import { collectNotices, goTo, objectIn, renderFrame, until, useBrowser } from './support/browser.mjs';
import {
  enterVr, facing, frames, moveController, openHand, pushStick, settle, shiftHand, steps, sweepHand, takeAirStick, TIPS_AHEAD,
} from './support/headset.mjs';

const { enter } = useBrowser();
let server;
before(async () => (server = await startServer()));
after(() => server.stop());

async function enterInVr(t, room, headset) {
  return enterVr(await enter(t, `${server.url}/?room=${room}&quality=low`, { headset }));
}

const you = (tab) => tab.evaluate(() => window.holdfast.room.you);

/** Waits until an object has an outline of this colour, or none. */
const outlined = (tab, name, colour) =>
  until(tab, ([object, wanted]) => {
    const outline = window.holdfast.world.getObjectByName(`outline:${object}`);
    if (!outline?.visible) return !wanted;
    const { r, g, b } = outline.material.color;
    return { yellow: Math.min(r, g) > 2 * b, blue: b > 2 * r }[wanted];
  }, [name, colour]);

/** Points the right hand or controller, and returns where the teleport's arc ends and what it says there. */
async function aimArc(tab, kind, yaw, pitch) {
  await tab.evaluate(([device, rotation]) => window.headset[device].right.quaternion.set(...rotation), [kind, facing(yaw, pitch)]);
  await frames(tab);
  return tab.evaluate(() => ({ ...window.drawn('teleport', 'pad'), reason: window.holdfast.world.getObjectByName('reason').text }));
}

async function assertStandsAt(tab, { x, z }) {
  await settle(tab);
  const { feet } = await you(tab);
  assert.ok(Math.hypot(feet[0] - x, feet[2] - z) < 0.01, `${feet} is not at ${x}, ${z}`);
}

test('one user pinches the mug by its rim and lifts it, and the other sees it move', async (t) => {
  const worker = await enterInVr(t, 'hands', 'hand');
  const watcher = await enterInVr(t, 'hands', 'hand');
  await until(worker, (id) => window.drawn(`user:${id}`, 'left') && window.drawn(`user:${id}`, 'right'), watcher.id);

  // The worker walks across their own room.
  await worker.evaluate(async () => {
    const { headset } = window;
    for (let step = 0; step < 34; step++) {
      for (const part of [headset, headset.hands.left, headset.hands.right]) part.position.z -= 0.05;
      await window.nextFrame();
    }
  });
  await until(watcher, (id) => window.drawn(`user:${id}`, 'head').z < -0.69, worker.id);

  const [rim, above] = [[0, 0.975, -1.162], [0, 1.2, -1.162]];
  const [overBottle, onBottle] = [[-0.45, 1.3, -1.2], [-0.45, 1.12, -1.2]];
  await sweepHand(worker, [overBottle, 1], [onBottle, 1]);
  for (const tab of [worker, watcher]) await outlined(tab, 'bottle', 'yellow');
  await sweepHand(worker, [onBottle, 1], [overBottle, 0]);
  for (const tab of [worker, watcher]) await outlined(tab, 'bottle', undefined);

  await sweepHand(worker, [above, 0], [rim, 0]);
  await settle(worker);
  assert.equal(await worker.evaluate(() => window.holdfast.room.you.right?.holding), undefined);
  await sweepHand(worker, [rim, 0], [rim, 1]);
  await until(worker, () => window.holdfast.room.you.right?.holding === 1);
  await sweepHand(worker, [rim, 1], [above, 1]);
  await until(watcher, () => window.drawn('object:mug').y > 1.08);
  const holders = await watcher.evaluate(() => window.holdfast.room.objects.get(1).holders);
  assert.deepEqual(holders, [{ user: worker.id, hand: 'right' }]);
  for (const tab of [worker, watcher]) await outlined(tab, 'mug', 'blue');
  await renderFrame(worker);
  assert.equal(await worker.evaluate(() => window.drawn('stick:right')), undefined);

  await sweepHand(worker, [above, 1], [above, 0]);
  await until(watcher, () => window.holdfast.room.objects.get(1).holders.length === 0);
  await until(watcher, () => window.drawn('object:mug').y < 0.96);

  await worker.evaluate(() => (window.headset.hands.right.connected = false));
  await until(watcher, (id) => !window.drawn(`user:${id}`, 'right') && window.drawn(`user:${id}`, 'left'), worker.id);
  assert.deepEqual([...worker.problems, ...watcher.problems], []);
});

test('the sticks turn and walk, a wall fades the view, and recentring moves nobody', async (t) => {
  const tab = await enterInVr(t, 'sticks', 'controller');
  await until(tab, () => window.holdfast.room.you.left?.joints.length === 75);

  // However long the stick is held, each push is one turn. Six of them face the south wall.
  for (let turn = 0; turn < 6; turn++) {
    for (const sideways of [1, 0]) await pushStick(tab, 'right', sideways, 0);
  }
  await until(tab, () => Math.cos(window.holdfast.room.you.yaw) < -0.9999);
  await pushStick(tab, 'left', 0, -1);
  await until(tab, () => window.holdfast.room.you.bump.includes('front') && window.holdfast.room.you.feet[2] > 3.7);
  await pushStick(tab, 'left', 0, 0);
  assert.equal((await you(tab)).fade, 0);

  const lean = (metres) =>
    tab.evaluate(async (distance) => {
      for (let frame = 0; frame < 20; frame++) await window.nextFrame(() => (window.headset.position.z -= distance / 20));
    }, metres);
  await lean(0.6);
  await until(tab, () => window.drawn('fade') && window.holdfast.room.you.fade > 0.9);
  await lean(-1.1);
  await until(tab, () => !window.drawn('fade') && window.holdfast.room.you.feet[2] < 3.4);

  await settle(tab);
  const start = await you(tab);
  await tab.evaluate(() => window.headset.recenter());
  await until(tab, (z) => Math.abs(window.holdfast.room.you.origin[2] - z) > 0.4, start.origin[2]);
  await tab.evaluate(() => document.getElementById('vr').click());
  await until(tab, () => document.getElementById('vr').textContent === 'Enter VR');
  await until(tab, (seq) => window.holdfast.room.you.seq > seq + 10, (await you(tab)).seq);
  assert.ok(Math.abs((await you(tab)).head[2] - start.head[2]) < 0.01);
  assert.deepEqual(tab.problems, []);
});

test('a controller aims a teleport, is told where it cannot go, and pulses when it touches', async (t) => {
  const tab = await enterInVr(t, 'arc', 'controller');
  await pushStick(tab, 'right', 0, -1);
  assert.equal((await aimArc(tab, 'controllers', Math.PI, 0.6)).reason, 'No room to stand');
  await pushStick(tab, 'right', 0, 0);
  await assertStandsAt(tab, { x: 0, z: 1 });

  await pushStick(tab, 'right', 0, -1);
  // A thumb that rolls to the side turns nobody.
  await pushStick(tab, 'right', 0.9, -0.3);
  const landing = await aimArc(tab, 'controllers', -Math.PI / 2, -0.4);
  assert.ok(landing.x > 2 && Math.abs(landing.y) < 0.01 && landing.reason === '', JSON.stringify(landing));
  await pushStick(tab, 'right', 0, 0);
  await assertStandsAt(tab, landing);
  assert.equal((await you(tab)).yaw, 0);
  await until(tab, () => !window.drawn('teleport') && !window.drawn('fade'));

  await goTo(tab, [-0.3, -0.2]);
  await tab.evaluate(() => {
    window.pulses = [];
    for (const { handedness, gamepad } of window.headset.activeSession.inputSources) {
      gamepad.hapticActuators[0].pulse = async () => window.pulses.push(handedness);
    }
  });
  await moveController(tab, steps(6, (share) => [-0.2, 1.3 - 0.2 * share, -1.1]), 0, 0);
  assert.deepEqual(await tab.evaluate(() => window.pulses), []);
  await moveController(tab, steps(12, (share) => [-0.2, 1.1 - 0.22 * share, -1.1]), 0, 0);
  assert.deepEqual(await tab.evaluate(() => [...new Set(window.pulses)]), ['right']);

  // The debug view shows that hand held back by the bench.
  await tab.evaluate(() => window.headset.controllers.right.updateButtonValue('b-button', 1));
  await until(tab, () => window.drawn('stats') && /Right hand\d+ contact/.test(document.getElementById('stats').textContent));
  await renderFrame(tab);
  const lines = await tab.evaluate(() =>
    Object.fromEntries(window.holdfast.world.getObjectByName('debug').children[0].children.map(({ name, geometry }) => [name, geometry.instanceCount])),
  );
  assert.ok(lines.cells > 0 && lines.boxes > 0 && lines.rays > 0 && lines.contacts > 0, JSON.stringify(lines));
  // Each BUMP segment ends in a cross, and each of two hands is there as tracked and as resolved.
  assert.deepEqual([lines.segments, lines.bones], [6 * 4, 2 * 2 * 24]);
  assert.deepEqual(tab.problems, []);
});

test('bare hands turn and teleport by pinching the air', async (t) => {
  const tab = await enterInVr(t, 'air', 'hand');
  await takeAirStick(tab, 'right');
  for (const dx of [0.07, -0.07, 0.07, -0.07, 0.07, -0.07]) await shiftHand(tab, 'right', dx, 0);
  await settle(tab);
  assert.ok(Math.abs(Math.sin((await you(tab)).yaw) + 1) < 1e-4, 'three turns to the right face east');

  // A hand that is lost while it aims sends nobody anywhere.
  await shiftHand(tab, 'right', 0, -0.07);
  assert.ok((await aimArc(tab, 'hands', 0, -0.5)).x > 2);
  await tab.evaluate(() => (window.headset.hands.right.connected = false));
  await until(tab, () => !window.drawn('teleport'));
  await tab.evaluate(() => (window.headset.hands.right.connected = true));
  await openHand(tab, 'right');
  await assertStandsAt(tab, { x: 0, z: 1 });

  await takeAirStick(tab, 'right');
  await shiftHand(tab, 'right', 0, -0.07);
  const landing = await aimArc(tab, 'hands', 0, -0.5);
  assert.ok(landing.x > 2);
  await openHand(tab, 'right');
  await assertStandsAt(tab, landing);
  assert.deepEqual(tab.problems, []);
});

/** With the arm drawn in, or it would arrive pushing at whatever is there. */
async function letGoAndGo(tab, place) {
  await moveController(tab, [], 0);
  const [x, , z] = await tab.evaluate(() => window.holdfast.room.you.feet);
  await moveController(tab, [[x, 1.2, z]], 0);
  await goTo(tab, place);
}

async function takeWithController(tab, [x, y, z], name) {
  const { id } = await objectIn(tab, name);
  await moveController(tab, steps(5, (t) => [x - 0.25 * (1 - t), y, z]), 0.35);
  await moveController(tab, [[x, y, z]], 1);
  await until(tab, (wanted) => window.holdfast.room.you.right?.holding === wanted, id);
}

test('a controller turns the valve, opens the door and hangs up the hammer, and the headset is told', async (t) => {
  const tab = await enterInVr(t, 'controller', 'controller');
  const notice = await collectNotices(tab);
  for (const [name, place, grip, change] of [
    ['valve', [4.1, -2.25], [4.6, 1.36, -2.25], 6 * Math.PI + 0.3],
    ['door', [4.8, -1], [5.07, 1.08, -1.365], 1.85],
  ]) {
    await letGoAndGo(tab, place);
    const object = await objectIn(tab, name);
    await takeWithController(tab, grip, name);
    await moveController(tab, steps(40, (share) => carried(object, grip, change * share)), 1);
    await notice(`You fully opened the ${name}`);
  }
  await until(tab, () => window.drawn('caption'));

  await letGoAndGo(tab, [4.3, 0.4]);
  const colour = (wanted) =>
    until(tab, (hex) => window.drawn('socket:hook') && window.holdfast.world.getObjectByName('socket:hook').material.color.getHex() === hex, wanted);
  await takeWithController(tab, [4.9, 1.3, 0.43], 'hammer');
  await moveController(tab, steps(6, (share) => [4.9 - 0.3 * share, 1.3, 0.43]), 1);
  await colour(0xffd9a0);
  await moveController(tab, steps(6, (share) => [4.6 + 0.22 * share, 1.3, 0.43]), 1);
  await colour(0x5cf08a);
  await moveController(tab, [], 0);
  await notice('You put the hammer on the hook');
  assert.deepEqual(tab.problems, []);
});

test('a bare hand pinches the drawer by its handle and pulls it out', async (t) => {
  const tab = await enterInVr(t, 'drawer', 'hand');
  const notice = await collectNotices(tab);
  await goTo(tab, [0.55, -0.15]);
  const at = (z, pinch) => [[0.55, 0.745, z], pinch];
  await sweepHand(tab, at(-0.75, 0.3), at(-0.955, 0.3), TIPS_AHEAD);
  await sweepHand(tab, at(-0.955, 0.3), at(-0.955, 1), TIPS_AHEAD);
  await until(tab, () => window.holdfast.room.you.right?.holding);
  await sweepHand(tab, at(-0.955, 1), at(-0.55, 1), TIPS_AHEAD);
  await notice('You fully opened the drawer');
  await until(tab, () => window.drawn('object:drawer').z > -0.7);
  assert.deepEqual(tab.problems, []);
});
