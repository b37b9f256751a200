// The web client in an emulated headset, in the built-in workshop.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { goTo, hearNotices, objectIn, until, useBrowser } from './support/browser.mjs';
import { carried } from './support/plain-hand.mjs';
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
const TIPS_AHEAD = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), 1.2).multiply(TIPS_DOWN);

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
function sweepHand(tab, [from, pinchFrom], [to, pinchTo], turn = TIPS_DOWN) {
  const frames = 12;
  const path = Array.from({ length: frames + 1 }, (_, i) => {
    const pinch = pinchFrom + ((pinchTo - pinchFrom) * i) / frames;
    const tips = TIPS_OPEN.clone().lerp(TIPS_PINCHED, pinch).applyQuaternion(turn);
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
    [path, turn.toArray()],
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

const steps = (count, at) => Array.from({ length: count + 1 }, (_, i) => at(i / count));

/** Puts the right controller's grip at each of the points in the world, for a frame each. */
function moveController(tab, points, squeeze) {
  const towardEast = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), -Math.PI / 2);
  return tab.evaluate(
    async ([path, rotation, value]) => {
      const { headset, holdfast } = window;
      const controller = headset.controllers.right;
      const inNextFrame = (read = () => {}) => new Promise((resolve) => headset.activeSession.requestAnimationFrame((_, frame) => resolve(read(frame))));
      controller.quaternion.set(...rotation);
      controller.updateButtonValue('squeeze', value);
      // The emulator places the controller's ray, and its grip is a little off that.
      const source = [...headset.activeSession.inputSources].find(({ handedness }) => handedness === 'right');
      const { x, y, z } = await inNextFrame((frame) => frame.getPose(source.gripSpace, source.targetRaySpace).transform.position);
      const offset = holdfast.world.position.clone().set(x, y, z).applyQuaternion(holdfast.world.quaternion.clone().fromArray(rotation)).toArray();
      for (const point of path) {
        controller.position.set(...point.map((each, i) => each - holdfast.room.you.origin[i] - offset[i]));
        await inNextFrame();
      }
    },
    [points, towardEast.toArray(), squeeze],
  );
}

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
  const tab = await enterVr(t, 'controller', { headset: 'controller', paint: false });
  const notice = await hearNotices(tab);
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
  const tab = await enterVr(t, 'drawer', { headset: 'hand', paint: false });
  const notice = await hearNotices(tab);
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
