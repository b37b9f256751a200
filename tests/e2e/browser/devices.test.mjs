// The web client in headsets that differ from the plain emulated one: in their inputs, their tracking and their speed.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../../clients/js/dist/index.js';
import { gap, near } from '../support/sdk.mjs';
import { startServer } from '../support/server.mjs';
import { goTo, until, useBrowser } from './support/browser.mjs';
import { enterVr, facing, frames, lookAndPinch, moveController, offerOnlyPinches, pushStick, settle, steps } from './support/headset.mjs';

const { enter } = useBrowser();
let server;
before(async () => (server = await startServer()));
after(() => server.stop());

const open = (t, query, options) => enter(t, `${server.url}/?${query}`, { headset: 'controller', ...options });
const you = (tab) => tab.evaluate(() => window.holdfast.room.you);
const mug = (tab) => tab.evaluate(() => window.holdfast.room.objects.get(1).pose.slice(0, 3));
const ahead = ({ head: [, , , , y, , w] }) => [-Math.sin(2 * Math.atan2(y, w)), -Math.cos(2 * Math.atan2(y, w))];
const captioned = (tab, text) => until(tab, (wanted) => window.drawn('caption') && window.holdfast.world.getObjectByName('caption').children[0].text === wanted, text);

/** How far the skin of a hand's fingertips is from the farthest that the solver's own reach, in metres. */
function fingertipErrors([user, side]) {
  const { room, world } = window.holdfast;
  const hand = world.getObjectByName(`user:${user}`).getObjectByName(side);
  const skin = hand.getObjectByName('skin');
  const point = () => hand.position.clone();
  const vertices = Array.from({ length: skin.geometry.attributes.position.count }, (_, i) => skin.getVertexPosition(i, point()).add(hand.position));
  const { joints } = room.view().you[side];
  return [4, 9, 14, 19, 24].map((joint) => {
    const tip = point().fromArray(joints, 3 * joint);
    const way = tip.clone().sub(point().fromArray(joints, 3 * joint - 3)).normalize();
    const along = vertices.map((vertex) => vertex.clone().sub(tip)).filter((from) => from.length() < 0.02 && from.clone().cross(way).length() < 0.006);
    return Math.abs(Math.max(...along.map((from) => from.dot(way))) - 0.008);
  });
}

test('with hands listed before controllers the sticks work, and a hold outlasts the menu and a recentring', async (t) => {
  const tab = await enterVr(await open(t, 'room=both&quality=low'));
  await tab.evaluate(() => {
    const { headset } = window;
    const all = [...Object.values(headset.hands), ...Object.values(headset.controllers)];
    Object.defineProperty(headset, 'activeInputs', { get: () => (headset.visibilityState === 'visible' ? all : []) });
    for (const side of ['left', 'right']) headset.controllers[side].position.y -= 0.5;
  });
  await frames(tab);
  for (const side of ['left', 'right']) {
    const errors = await tab.evaluate(fingertipErrors, [tab.id, side]);
    assert.ok(Math.max(...errors) < 0.003, `${errors}`);
  }
  await pushStick(tab, 'left', 0, -1);
  await until(tab, () => window.holdfast.room.you.feet[2] < 0.9);
  await pushStick(tab, 'left', 0, 0);
  for (const sideways of [1, 0, -1, 0]) {
    await pushStick(tab, 'right', sideways, 0);
    if (sideways === 1) await until(tab, () => window.holdfast.room.you.yaw < -0.5);
  }

  await goTo(tab, [0, -0.5]);
  await moveController(tab, steps(3, (share) => [0.03, 1, -1.06 - 0.12 * share]), 0.38, 0);
  await moveController(tab, steps(6, (share) => [0.03, 1 + 0.3 * share ** 2, -1.18]), 1, 0);
  await tab.evaluate((turn) => window.headset.quaternion.set(...turn), facing(Math.PI / 2));
  await settle(tab);
  const [start, held] = [await you(tab), await mug(tab)];
  assert.equal(start.right.holding, 1);

  // The stick is over as the menu opens, and the browser draws nothing for longer than the server waits.
  await tab.evaluate(async () => {
    const { headset, holdfast, nextFrame } = window;
    headset.updateVisibilityState('visible-blurred');
    headset.controllers.left.updateAxes('thumbstick', 0, 1);
    await nextFrame();
    const session = headset.activeSession;
    const waiting = [];
    session.requestAnimationFrame = (callback) => waiting.push(callback);
    let states = 0;
    await new Promise((resolve) => holdfast.room.on('state', () => ++states > 70 && resolve()));
    delete session.requestAnimationFrame;
    for (const callback of waiting) session.requestAnimationFrame(callback);
    headset.controllers.left.updateAxes('thumbstick', 0, 0);
    headset.updateVisibilityState('visible');
    await nextFrame();
    headset.recenter();
  });
  await settle(tab);
  const now = await you(tab);
  assert.equal(now.right.holding, 1);
  near([...now.feet, ...ahead(now)], [...start.feet, -1, 0], 0.005);
  near(await mug(tab), held, 0.02);

  const instructor = await connect(server.roomUrl('both'), { role: 'instructor' });
  t.after(() => instructor.close());
  await tab.evaluate((turn) => window.headset.quaternion.set(...turn), facing(2, -0.5));
  await settle(tab);
  await instructor.command({ action: 'move_user', user: tab.id, position: [2, 0, 2], yaw: Math.PI });
  await settle(tab);
  near(ahead(await you(tab)), [0, 1], 0.005);
  assert.deepEqual(tab.problems, []);
});

/** A headset that knows no floor refuses that space, and has the head at the origin of the other. */
function refuseFloor() {
  const { requestReferenceSpace } = window.XRSession.prototype;
  window.XRSession.prototype.requestReferenceSpace = function (type) {
    return type === 'local-floor' ? Promise.reject(new DOMException('', 'NotSupportedError')) : requestReferenceSpace.call(this, type);
  };
}

test('a user with only look and pinch, and no floor level, is told how, and goes, takes and puts down', async (t) => {
  const tab = await open(t, 'room=pinch&quality=low');
  await tab.evaluate(refuseFloor);
  await offerOnlyPinches(tab);
  await enterVr(tab);
  const { origin, head, fade } = await you(tab);
  near([origin[1], head[1], fade], [1.62, 1.62, 0], 0.01);
  await captioned(tab, 'Look and pinch: a thing to take it, the floor to go there');

  const onMug = [0, 0.95, -1.2];
  let letGo = await lookAndPinch(tab, onMug);
  await captioned(tab, 'Go closer to the mug');
  await letGo();
  letGo = await lookAndPinch(tab, [0, 0, -0.4]);
  near(Object.values(await tab.evaluate(() => window.drawn('aim'))), [0, 0, -0.4], 0.01);
  await letGo();
  await settle(tab);
  near((await you(tab)).feet, [0, 0, -0.4], 0.01);

  const from = await mug(tab);
  await (await lookAndPinch(tab, onMug))();
  await captioned(tab, 'Look and pinch where the mug should go');
  await until(tab, () => window.drawn('object:mug').y > 1.15);
  await (await lookAndPinch(tab, [0.3, 0.9, -1.05]))();
  await until(tab, () => !window.holdfast.room.you.right);
  assert.ok(gap(await mug(tab), [0.3, from[1], -1.05]) < 0.03);
  assert.deepEqual(tab.problems, []);
});

test('a headset starts plain, and its quality follows the frames that it misses', async (t) => {
  const tab = await open(t, 'room=quality&role=spectator');
  await tab.evaluate(() => {
    const { requestAnimationFrame } = window.XRSession.prototype;
    // The page's frames are handed to it here, many at once, with the times that a headset would give.
    window.XRSession.prototype.requestAnimationFrame = (callback) => (window.drawFrame = callback) && 1;
    window.XRView.prototype.requestViewportScale = (scale) => (window.scale = scale);
    let time = 0;
    const state = () => ({ scale: window.scale, rate: window.headset.activeSession.frameRate, rich: Boolean(window.holdfast.world.parent.environment) });
    window.play = (seconds, lateEvery = Infinity) =>
      new Promise((resolve) => requestAnimationFrame.call(window.headset.activeSession, (_, frame) => {
        const { world } = window.holdfast;
        world.visible = false;
        for (let count = 1, end = time + 1000 * seconds; time < end; count++) {
          window.drawFrame((time += ((count % lateEvery ? 1 : 2) * 1000) / frame.session.frameRate), frame);
        }
        resolve(state());
      }));
  });
  await tab.evaluate(() => {
    const { requestSession } = navigator.xr;
    navigator.xr.requestSession = async (...request) => {
      const session = await requestSession.apply(navigator.xr, request);
      await session.updateTargetFrameRate(90);
      return session;
    };
  });
  await tab.getByRole('button', { name: 'Enter VR' }).click();
  await until(tab, () => document.getElementById('vr').textContent === 'Leave VR');
  const play = (...timing) => tab.evaluate((each) => window.play(...each), timing);
  assert.deepEqual(await play(0.5), { scale: 1, rate: 72, rich: false });
  assert.deepEqual(await play(6), { scale: 1, rate: 90, rich: false });
  assert.deepEqual(await play(6), { scale: 1, rate: 90, rich: true });
  assert.deepEqual(await play(2, 4), { scale: 1, rate: 90, rich: false });
  // What has just failed is not tried again so soon.
  assert.deepEqual(await play(8), { scale: 1, rate: 90, rich: false });
  assert.deepEqual(await play(9, 3), { scale: 0.55, rate: 72, rich: false });
  await tab.evaluate(() => window.headset.activeSession.end());
  await until(tab, () => window.holdfast.world.parent.environment !== null);
  assert.deepEqual(tab.problems, []);
});
