// Playing the web client with an emulated headset, a frame at a time.

import { Matrix4, Quaternion, Vector3 } from 'three';
import { until } from './browser.mjs';

// The emulator's right hand, in its own frame: midway between the tips of thumb and index finger
// when open and when pinched, the way from the thumb's tip to the other, and the way that both point.
const TIPS_OPEN = new Vector3(-0.048, 0.034, 0);
const TIPS_PINCHED = new Vector3(0, -0.025, -0.012);
const ACROSS = new Vector3(0.028, 0.06, -0.066).normalize();
const ALONG = new Vector3(-0.8, -0.25, -0.55).projectOnPlane(ACROSS).normalize();
// Turns that hand so that the tips point down, with the thumb nearer to a user who faces -Z.
const AXES = new Matrix4().makeBasis(ALONG.clone().cross(ACROSS), ALONG.clone().negate(), ACROSS.clone().negate());
const TIPS_DOWN = new Quaternion().setFromRotationMatrix(AXES).invert();
export const TIPS_AHEAD = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), 1.2).multiply(TIPS_DOWN);

/** The seconds that each of the headset's frames counts for. */
export const FRAME = 1 / 72;

export const steps = (count, at) => Array.from({ length: count + 1 }, (_, i) => at(i / count));
export const between = (from, to, share) => from.map((value, i) => value + (to[i] - value) * share);

/** A rotation that turns by `yaw` and then looks up by `pitch`. */
export function facing(yaw, pitch = 0) {
  const about = (axis, angle) => new Quaternion().setFromAxisAngle(new Vector3(...axis), angle);
  return about([0, 1, 0], yaw).multiply(about([1, 0, 0], pitch)).toArray();
}

/**
 * Presses "Enter VR". A real headset's frames are steady, so from here on each counts for `FRAME`
 * however long it took: a busy machine plays a gesture in slow motion, and the server sees the same one.
 */
export async function enterVr(tab) {
  await until(tab, () => document.getElementById('vr').textContent === 'Enter VR');
  await tab.evaluate(() => document.getElementById('vr').click());
  await until(tab, () => document.getElementById('vr').textContent === 'Leave VR');
  await tab.evaluate((dt) => {
    const { room } = window.holdfast;
    const input = room.input.bind(room);
    room.input = (frame) => input({ ...frame, dt });
    window.nextFrame = (read = () => {}) => {
      window.waits++;
      return new Promise((resolve) => window.headset.activeSession.requestAnimationFrame((_, frame) => resolve(read(frame)))).finally(() => window.waits--);
    };
    /** A point of the world in tracking space. */
    window.tracked = (point) => {
      const { origin, yaw } = room.view().rig;
      const [x, y, z] = point.map((value, i) => value - origin[i]);
      return [x * Math.cos(yaw) - z * Math.sin(yaw), y, x * Math.sin(yaw) + z * Math.cos(yaw)];
    };
  }, FRAME);
  await settle(tab);
  return tab;
}

/** Waits until the page has read the emulator as it now is. */
export function frames(tab, count = 2) {
  return tab.evaluate(async (wanted) => {
    for (let i = 0; i <= wanted; i++) await window.nextFrame();
  }, count);
}

/** Waits until the server has applied that, too. */
export async function settle(tab) {
  await frames(tab);
  await until(tab, (seq) => window.holdfast.room.you.seq >= seq, await tab.evaluate(() => window.holdfast.room.seq));
}

export async function pushStick(tab, side, x, y) {
  await tab.evaluate(([hand, ...axes]) => window.headset.controllers[hand].updateAxes('thumbstick', ...axes), [side, x, y]);
  await frames(tab);
}

/** Pinches the air with a bare hand, and waits for the stick that this makes. */
export async function takeAirStick(tab, side) {
  await tab.evaluate((hand) => window.headset.hands[hand].updatePinchValue(0), side);
  await frames(tab);
  await tab.evaluate((hand) => window.headset.hands[hand].updatePinchValue(1), side);
  await until(tab, (hand) => window.drawn(`stick:${hand}`), side);
}

/** Moves a bare hand by so much along X and Z of tracking space. */
export async function shiftHand(tab, side, dx, dz) {
  await tab.evaluate(([hand, ...shift]) => {
    const { position } = window.headset.hands[hand];
    position.set(position.x + shift[0], position.y, position.z + shift[1]);
  }, [side, dx, dz]);
  await frames(tab);
}

export async function openHand(tab, side) {
  await tab.evaluate((hand) => window.headset.hands[hand].updatePinchValue(0), side);
  await frames(tab);
}

/** Moves the right hand of a user who faces -Z between two places for its fingertips (in the world) and pinches. */
export function sweepHand(tab, [from, pinchFrom], [to, pinchTo], turn = TIPS_DOWN) {
  const path = steps(16, (share) => {
    const pinch = pinchFrom + (pinchTo - pinchFrom) * share;
    const tips = TIPS_OPEN.clone().lerp(TIPS_PINCHED, pinch).applyQuaternion(turn);
    return { pinch, position: new Vector3(...between(from, to, share)).sub(tips).toArray() };
  });
  return tab.evaluate(
    async ([poses, rotation]) => {
      const hand = window.headset.hands.right;
      hand.quaternion.set(...rotation);
      for (const { pinch, position } of poses) {
        hand.position.set(...window.tracked(position));
        hand.updatePinchValue(pinch);
        await window.nextFrame();
      }
    },
    [path, turn.toArray()],
  );
}

/**
 * Puts the right controller's grip at each of the points in the world, for a frame each, pointing
 * along `yaw` in tracking space. `squeeze` is one value, or one for each point.
 */
export function moveController(tab, points, squeeze, yaw = -Math.PI / 2) {
  return tab.evaluate(
    async ([path, rotation, values]) => {
      const { headset, holdfast } = window;
      const controller = headset.controllers.right;
      controller.quaternion.set(...rotation);
      controller.updateButtonValue('squeeze', values[0]);
      // The emulator places the controller's ray, and its grip is a little off that.
      const source = [...headset.activeSession.inputSources].find(({ handedness }) => handedness === 'right');
      const { x, y, z } = await window.nextFrame((frame) => frame.getPose(source.gripSpace, source.targetRaySpace).transform.position);
      const offset = holdfast.world.position.clone().set(x, y, z).applyQuaternion(holdfast.world.quaternion.clone().fromArray(rotation)).toArray();
      for (const [step, point] of path.entries()) {
        controller.position.set(...window.tracked(point).map((each, i) => each - offset[i]));
        controller.updateButtonValue('squeeze', values[step] ?? values[0]);
        await window.nextFrame();
      }
    },
    [points, facing(yaw), [squeeze].flat()],
  );
}

/** As Vision Pro with no hand tracking, sessions list no input but a pinch that is under way. */
export function offerOnlyPinches(tab) {
  return tab.evaluate(() => Object.defineProperty(window.XRSession.prototype, 'inputSources', { get: () => (window.pinch ? [window.pinch] : []) }));
}

/** Looks at a point in the world and pinches. The controllers lend their spaces. Returns a function that ends the pinch. */
export async function lookAndPinch(tab, point) {
  await tab.evaluate(async (goal) => {
    const { headset, holdfast: { room, world }, nextFrame } = window;
    const { left: eyes, right: hand } = headset.controllers;
    const from = world.position.clone().fromArray(room.view().you.head);
    const look = world.matrix.clone().lookAt(from, from.clone().fromArray(goal), world.up);
    eyes.position.copy(headset.position);
    eyes.quaternion.set(...world.rig.quaternion.clone().invert().multiply(world.quaternion.clone().setFromRotationMatrix(look)));
    await nextFrame();
    const spaces = { targetRaySpace: eyes.inputSource.targetRaySpace, gripSpace: hand.inputSource.gripSpace };
    window.pinch = { handedness: 'none', targetRayMode: 'transient-pointer', profiles: ['generic-button-invisible', 'generic-button'], ...spaces };
    await nextFrame();
    await nextFrame();
  }, point);
  return async () => {
    await tab.evaluate(() => (window.pinch = undefined));
    await frames(tab);
  };
}
