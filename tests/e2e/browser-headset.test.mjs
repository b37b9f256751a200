// The web client in an emulated headset, in the built-in workshop.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { until, useBrowser } from './support/browser.mjs';
import { startServer } from './support/server.mjs';

// The emulator's right hand, in its own frame: midway between the tips of thumb and index finger
// when open and when pinched, the way from the thumb's tip to the other, and the way that both point.
const TIPS_OPEN = new Vector3(-0.048, 0.034, 0);
const TIPS_PINCHED = new Vector3(0, -0.025, -0.012);
const ACROSS = new Vector3(0.028, 0.06, -0.066).normalize();
const ALONG = new Vector3(-0.8, -0.25, -0.55).projectOnPlane(ACROSS).normalize();
// Turns that hand so that the tips point down, with the thumb nearer to a user who faces -Z.
const AXES = new Matrix4().makeBasis(ALONG.clone().cross(ACROSS), ALONG.clone().negate(), ACROSS.clone().negate());
const TIPS_DOWN = new Quaternion().setFromRotationMatrix(AXES).invert();

const { enter } = useBrowser();
let server;
before(async () => (server = await startServer()));
after(() => server.stop());

/** Waits until the server has applied a few inputs that were read after this moment. */
async function settle(tab, frames = 2) {
  await tab.evaluate(async (count) => {
    const session = window.headset.activeSession;
    for (let i = 0; i <= count; i++) await new Promise((resolve) => session.requestAnimationFrame(resolve));
    await window.holdfast.room.ping();
  }, frames);
}

async function enterVr(t, room, options) {
  const tab = await enter(t, `${server.url}/?room=${room}&quality=low`, options);
  await tab.getByRole('button', { name: 'Enter VR' }).click();
  await until(tab, () => document.getElementById('vr').textContent === 'Leave VR');
  await settle(tab);
  return tab;
}

/** Moves the right hand, a frame at a time, between two places for its fingertips (in the world) and pinches. */
function sweepHand(tab, [from, pinchFrom], [to, pinchTo], frames = 12) {
  const path = Array.from({ length: frames + 1 }, (_, i) => {
    const pinch = pinchFrom + ((pinchTo - pinchFrom) * i) / frames;
    const tips = TIPS_OPEN.clone().lerp(TIPS_PINCHED, pinch).applyQuaternion(TIPS_DOWN);
    return { pinch, position: new Vector3(...from).lerp(new Vector3(...to), i / frames).sub(tips).toArray() };
  });
  return tab.evaluate(
    async ([steps, rotation]) => {
      const hand = window.headset.hands.right;
      hand.quaternion.set(...rotation);
      for (const { pinch, position } of steps) {
        hand.position.set(...position.map((value, i) => value - window.holdfast.room.you.origin[i]));
        hand.updatePinchValue(pinch);
        await new Promise((resolve) => window.headset.activeSession.requestAnimationFrame(resolve));
      }
    },
    [path, TIPS_DOWN.toArray()],
  );
}

test('one user pinches the mug by its rim and lifts it, and the other sees it move', async (t) => {
  const worker = await enterVr(t, 'hands', { headset: 'hand', paint: false });
  const watcher = await enterVr(t, 'hands', { headset: 'hand', paint: false });
  await until(worker, (id) => window.drawn(`user:${id}`, 'left') && window.drawn(`user:${id}`, 'right'), watcher.id);

  // With no sticks, the worker walks across their own room.
  await worker.evaluate(async () => {
    const { headset } = window;
    for (let step = 0; step < 34; step++) {
      for (const part of [headset, headset.hands.left, headset.hands.right]) part.position.z -= 0.05;
      await new Promise((resolve) => headset.activeSession.requestAnimationFrame(resolve));
    }
  });
  await until(watcher, (id) => window.drawn(`user:${id}`, 'head').z < -0.69, worker.id);

  const [rim, above] = [[0, 0.975, -1.162], [0, 1.2, -1.162]];
  await sweepHand(worker, [above, 0], [rim, 0]);
  await settle(worker);
  assert.equal(await worker.evaluate(() => window.holdfast.room.you.right?.holding), undefined);
  await sweepHand(worker, [rim, 0], [rim, 1]);
  await until(worker, () => window.holdfast.room.you.right?.holding === 1);
  await sweepHand(worker, [rim, 1], [above, 1]);
  await until(watcher, () => window.drawn('object:mug').y > 1.08);
  const holders = await watcher.evaluate(() => window.holdfast.room.objects.get(1).holders);
  assert.deepEqual(holders, [{ user: worker.id, hand: 'right' }]);

  await sweepHand(worker, [above, 1], [above, 0]);
  await until(watcher, () => window.holdfast.room.objects.get(1).holders.length === 0);
  await until(watcher, () => window.drawn('object:mug').y < 0.96);

  await worker.evaluate(() => (window.headset.hands.right.connected = false));
  await until(watcher, (id) => !window.drawn(`user:${id}`, 'right') && window.drawn(`user:${id}`, 'left'), worker.id);
  assert.deepEqual([...worker.problems, ...watcher.problems], []);
});

test('the sticks turn and walk, a wall fades the view, and recentring moves nobody', async (t) => {
  const tab = await enterVr(t, 'sticks', { headset: 'controller', viewport: { width: 160, height: 120 } });
  const you = () => tab.evaluate(() => window.holdfast.room.you);
  const push = (side, x, y) =>
    tab.evaluate(([hand, ...axes]) => window.headset.controllers[hand].updateAxes('thumbstick', ...axes), [side, x, y]);
  await until(tab, () => window.holdfast.room.you.left?.joints.length === 75);

  // However long the stick is held, each push is one turn. Six of them face the south wall.
  for (let turn = 0; turn < 6; turn++) {
    for (const sideways of [1, 0]) {
      await push('right', sideways, 0);
      await settle(tab);
    }
  }
  await until(tab, () => Math.cos(window.holdfast.room.you.yaw) < -0.9999);
  await push('left', 0, -1);
  await until(tab, () => window.holdfast.room.you.bump.includes('front') && window.holdfast.room.you.feet[2] > 3.7);
  await push('left', 0, 0);
  assert.equal((await you()).fade, 0);

  await tab.evaluate(() => (window.headset.position.z -= 0.6));
  await until(tab, () => window.drawn('fade') && window.holdfast.room.you.fade > 0.9);
  await tab.evaluate(() => (window.headset.position.z += 1.1));
  await until(tab, () => !window.drawn('fade') && window.holdfast.room.you.feet[2] < 3.4);

  const start = await you();
  await tab.evaluate(() => window.headset.recenter());
  await until(tab, (z) => Math.abs(window.holdfast.room.you.origin[2] - z) > 0.4, start.origin[2]);
  await tab.evaluate(() => document.getElementById('vr').click());
  await until(tab, () => document.getElementById('vr').textContent === 'Enter VR');
  await until(tab, (seq) => window.holdfast.room.you.seq > seq + 10, (await you()).seq);
  assert.ok(Math.abs((await you()).head[2] - start.head[2]) < 0.01);
  assert.deepEqual(tab.problems, []);
});
