// What XRTracker makes of WebXR's frames, with no server.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { controllerOf } from '../../../clients/js/dist/index.js';
import { controllerSource, handSource, MockHeadset, pinchSource, RATE } from './support/headset.mjs';
import { HEAD } from '../support/sdk.mjs';

const AT = [0.2, 1, -0.3];
const kindOf = (hand) => hand && ('grip' in hand ? 'controller' : 'bare');

test('an XR frame gives the head, a hand, a controller and the time between displays', () => {
  const [hand, controller] = [handSource('left', AT), controllerSource('right', AT)];
  controller.gamepad.buttons = [{ value: 0.25 }, { value: 0.75 }];
  const headset = new MockHeadset(undefined, hand, controller);
  assert.equal(headset.read().recenter, true);
  const { head, dt, recenter, left, right } = headset.read();
  assert.deepEqual([head, Math.round(1 / dt), recenter, left.joints[74], left.radii.length], [HEAD, RATE, false, -0.3 - 24 / 250, 25]);
  assert.deepEqual(right, { grip: controller.gripSpace.pose, squeeze: 0.75, trigger: 0.25 });
  hand.hand.get(7).pose = undefined;
  assert.equal(headset.read().left, undefined);
});

test('a reset, a time hidden and the return of tracking are no motion', () => {
  const headset = new MockHeadset();
  const recenters = () => [headset.read().recenter, headset.read().recenter];
  headset.read();
  headset.space.dispatchEvent(new Event('reset'));
  assert.deepEqual(recenters(), [true, false]);
  headset.show('visible-blurred');
  assert.deepEqual(recenters(), [false, false]);
  headset.show('hidden');
  headset.show('visible');
  assert.deepEqual(recenters(), [true, false]);
  headset.head = undefined;
  assert.equal(headset.read(), undefined);
  headset.head = HEAD;
  assert.deepEqual(recenters(), [true, false]);
  headset.emulatedPosition = true;
  assert.deepEqual(recenters(), [false, false]);
  headset.emulatedPosition = false;
  assert.deepEqual(recenters(), [true, false]);
});

test('behind the menu the hands are as they were last seen, unless they were lost for good', () => {
  const [left, right] = [handSource('left', AT), controllerSource('right', AT)];
  const headset = new MockHeadset(undefined, left, right);
  const before = headset.read();
  headset.remove(left);
  for (let frame = 0; frame < RATE; frame++) headset.read();
  headset.remove(right);
  headset.read();
  headset.show('visible-blurred');
  for (let frame = 0; frame < 3 * RATE; frame++) {
    const input = headset.read();
    assert.deepEqual([input.left, input.right, input.blurred], [undefined, before.right, true]);
  }
  headset.show('hidden');
  headset.show('visible-blurred');
  assert.equal(headset.read().right, undefined);
});

test('of a hand and a controller on one side, the one in use counts, and a blink of tracking changes nothing', () => {
  const [hand, controller] = [handSource('right', AT), controllerSource('right', AT)];
  const headset = new MockHeadset(undefined, hand, controller);
  const kind = () => kindOf(headset.read().right);
  assert.equal(controllerOf(headset.session, 'right'), controller);
  assert.equal(kind(), 'bare');
  controller.gamepad.axes[3] = -1;
  assert.equal(kind(), 'controller');
  controller.gamepad.axes[3] = 0;
  assert.equal(kind(), 'controller');
  controller.gamepad.buttons[1].value = 1;
  headset.read();
  headset.remove(controller);
  assert.equal(kind(), undefined);

  // It is put down on a table.
  controller.gamepad.buttons[1].value = 0;
  controller.gripSpace.pose[0] += 0.5;
  headset.session.inputSources.push(controller);
  assert.equal(kind(), 'bare');
  headset.remove(hand);
  assert.equal(kind(), undefined);
  headset.show('visible-blurred');
  assert.equal(controllerOf(headset.session, 'right'), undefined);
});

test("a pinch is a pointer until it ends, but not when it is a tracked hand's own", () => {
  const pinch = pinchSource(HEAD, AT);
  const headset = new MockHeadset(undefined, pinch);
  const presses = () => headset.read().pointers.map(({ pressed }) => pressed);
  assert.deepEqual(presses(), [true]);
  headset.remove(pinch);
  assert.deepEqual([presses(), presses()], [[false], []]);
  headset.session.inputSources.push(pinchSource(HEAD, AT), handSource('right', AT));
  assert.deepEqual(presses(), []);
});
