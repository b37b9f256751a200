// A mock of as much of WebXR as the SDK reads. Its sources are shaped as the specification and WebKit have them.

import { Matrix4, Quaternion, Vector3 } from 'three';
import { XRTracker } from '../../../../clients/js/dist/index.js';
import { UPRIGHT } from '../../support/plain-hand.mjs';
import { tracked } from '../../support/sdk-hands.mjs';
import { HEAD, sleep, until } from '../../support/sdk.mjs';

export const RATE = 72;

/** A space is mocked as `{pose}`, and is not tracked while it has none. */
function locate({ pose }) {
  if (!pose) return null;
  const [x, y, z, ...turn] = pose;
  return { transform: { position: { x, y, z }, orientation: new Quaternion(...turn) }, radius: 0.01 };
}

export function rayBetween(from, to) {
  const turn = new Matrix4().lookAt(new Vector3(...from), new Vector3(...to), new Vector3(0, 1, 0));
  return [...from.slice(0, 3), ...new Quaternion().setFromRotationMatrix(turn).toArray()];
}

export function controllerSource(handedness, at) {
  const gamepad = { buttons: [{ value: 0 }, { value: 0 }], axes: [0, 0, 0, 0] };
  return { handedness, targetRayMode: 'tracked-pointer', profiles: ['generic-trigger-squeeze-thumbstick'], gripSpace: { pose: [...at, ...UPRIGHT] }, gamepad };
}

export function handSource(handedness, [x, y, z]) {
  const hand = new Map(Array.from({ length: 25 }, (_, joint) => [joint, { pose: [x, y, z - joint / 250, 0, 0, 0, 1] }]));
  return { handedness, targetRayMode: 'tracked-pointer', profiles: ['generic-hand'], hand };
}

/** A hand with no joints. It has a pinch for a button, or only the session's events. */
export function selectSource(handedness, at, hasButton) {
  const gamepad = hasButton ? { buttons: [{ value: 0 }], axes: [] } : null;
  const spaces = { gripSpace: { pose: [...at, ...UPRIGHT] }, targetRaySpace: { pose: [...at, 0, 0, 0, 1] } };
  return { handedness, targetRayMode: 'tracked-pointer', profiles: ['generic-hand-select'], gamepad, ...spaces };
}

export function pinchSource(ray, at) {
  const gamepad = { buttons: [{ value: 1, pressed: true }], axes: [] };
  const spaces = { gripSpace: { pose: [...at, 0, 0, 0, 1] }, targetRaySpace: { pose: ray } };
  return { handedness: 'none', targetRayMode: 'transient-pointer', profiles: ['generic-button-invisible'], gamepad, ...spaces };
}

export class MockHeadset {
  session = Object.assign(new EventTarget(), { visibilityState: 'visible', inputSources: [] });
  space = new EventTarget();
  head = HEAD;
  emulatedPosition = false;
  #tracker = new XRTracker(this.space);
  #time = 0;

  /** With a `room`, it is the loop of a page that follows the SDK's manual. */
  constructor(room, ...sources) {
    this.room = room;
    this.session.inputSources = sources;
  }

  /** The specification withholds the poses of inputs behind the system's menu. */
  read() {
    const { session, head: pose, emulatedPosition } = this;
    const getPose = (space) => (session.visibilityState === 'visible' ? locate(space) : null);
    const getViewerPose = () => (pose ? { ...locate({ pose }), emulatedPosition } : null);
    return this.#tracker.read({ session, getViewerPose, getPose, getJointPose: getPose, predictedDisplayTime: (this.#time += 1000 / RATE) });
  }

  show(visibilityState) {
    Object.assign(this.session, { visibilityState }).dispatchEvent(new Event('visibilitychange'));
  }

  select(inputSource, pressed) {
    if (inputSource.gamepad) inputSource.gamepad.buttons[0].value = Number(pressed);
    this.session.dispatchEvent(Object.assign(new Event(pressed ? 'selectstart' : 'selectend'), { inputSource }));
  }

  /** Plays frames, calling `before` with the share that is done, and waits until the server has applied them. */
  async play(seconds, before) {
    const { room } = this;
    const count = Math.max(1, Math.round(seconds * RATE));
    for (let frame = 1; frame <= count; frame++) {
      before?.(frame / count);
      const input = this.read();
      if (input) room.input(input);
      await sleep(1000 / RATE);
    }
    const { seq } = room;
    await until(() => room.you.seq >= seq);
  }

  /** Looks at a point of the world and pinches, with the hand at `at` in tracking space. */
  pinch(point, at = [0.15, 1.1, -0.25]) {
    const source = pinchSource(rayBetween(this.head, tracked(this.room, point)), at);
    this.session.inputSources.push(source);
    return source;
  }

  remove(source) {
    this.session.inputSources = this.session.inputSources.filter((each) => each !== source);
  }

  async tap(point, thenSeconds = 0.1) {
    const source = this.pinch(point);
    await this.play(0.1);
    this.remove(source);
    await this.play(thenSeconds);
  }

  /** Moves a source's grip by `way`, and its ray along with it. */
  drag(source, way, seconds) {
    const spaces = [source.gripSpace, source.targetRaySpace].filter(Boolean).map((space) => [space, space.pose]);
    return this.play(seconds, (share) => spaces.forEach(([space, from]) => (space.pose = from.map((value, i) => value + share * (way[i] ?? 0)))));
  }

  /** Makes the head's place and `heading` the origin, as holding the system button does. */
  recenter(heading) {
    const back = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), -heading);
    const [east, , south] = this.head;
    const change = ([x, y, z, ...turn]) => [...new Vector3(x - east, y, z - south).applyQuaternion(back), ...back.clone().multiply(new Quaternion(...turn))];
    for (const space of this.session.inputSources.flatMap(({ gripSpace, targetRaySpace }) => [gripSpace ?? [], targetRaySpace ?? []].flat())) space.pose = change(space.pose);
    this.head = change(this.head);
    this.space.dispatchEvent(new Event('reset'));
  }
}
