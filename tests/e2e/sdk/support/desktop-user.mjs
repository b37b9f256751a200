// The web client's desktop controls with no browser: its real code, driven by events, on the test's clock.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { sleep } from '../../support/sdk.mjs';

const FRAME = 1000 / 30;
const RADIANS_PER_PIXEL = 0.0025;

const { outputFiles: [bundle] } = await build({
  stdin: {
    resolveDir: fileURLToPath(new URL('../../../..', import.meta.url)),
    contents: `export { Desktop } from './clients/web/src/desktop/desktop.ts';
      export { Prop } from './clients/js/src/three/props.ts';
      export { Group, Matrix4, PerspectiveCamera } from 'three';
      export { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
      export { OBJLoader } from 'three/addons/loaders/OBJLoader.js';`,
  },
  bundle: true,
  format: 'esm',
  write: false,
  external: ['ws', 'node:*'],
  loader: { '.glb': 'empty' },
  define: { 'import.meta.url': JSON.stringify(import.meta.url) },
});
const { Desktop, Prop, Group, Matrix4, PerspectiveCamera, GLTFLoader, OBJLoader } = await import(`data:text/javascript;base64,${Buffer.from(bundle.contents).toString('base64')}`);

/** Returns `meshOf(object)` for a scene that is one GLB. */
export async function meshesOfGlb(path) {
  const { parser } = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(path)).buffer, '');
  const nodes = await parser.getDependencies('node');
  return ({ node, matrix }) => {
    const copy = nodes[node].clone();
    new Matrix4().fromArray(matrix).decompose(copy.position, copy.quaternion, copy.scale);
    return new Group().add(copy);
  };
}

export const meshOfObj = (text) => new OBJLoader().parse(text);

export class DesktopUser {
  hint = '';
  notices = [];
  #window = new EventTarget();
  #canvas = new EventTarget();
  #gaze = { yaw: 0, pitch: 0 };
  #desktop;
  #props;

  constructor(room, meshOf) {
    this.room = room;
    Object.assign(globalThis, { addEventListener: this.#window.addEventListener.bind(this.#window), document: new EventTarget(), Element: class {} });
    this.#props = new Map([...room.objects.values()].map((object) => [object.id, new Prop(object, meshOf(object))]));
    const world = Object.assign(new Group(), { room, props: this.#props, scene: { walk: { radius: 0.2, reach: 1.5, speed: 5 } } });
    this.#desktop = new Desktop(world, new PerspectiveCamera(), { canvas: this.#canvas, hint: (text) => (this.hint = text), notify: (text) => this.notices.push(text) });
  }

  get feet() {
    return this.room.view().you.feet;
  }

  /** Plays frames for `seconds`, or until `done`. Returns whether that came true. */
  async play(seconds, done = () => false) {
    for (let left = 1000 * seconds; left > 0; left -= FRAME) {
      await sleep(FRAME);
      this.#desktop.advance();
      this.#desktop.look(0);
      if (done()) return true;
    }
    return false;
  }

  lookAt([x, y, z]) {
    const { you: { head }, rig } = this.room.view();
    const gaze = { yaw: Math.atan2(head[0] - x, head[2] - z) - rig.yaw, pitch: Math.atan2(y - head[1], Math.hypot(head[0] - x, head[2] - z)) };
    const [movementX, movementY] = ['yaw', 'pitch'].map((angle) => (this.#gaze[angle] - gaze[angle]) / RADIANS_PER_PIXEL);
    this.#canvas.dispatchEvent(Object.assign(new Event('pointermove'), { movementX, movementY, buttons: 1 }));
    this.#gaze = gaze;
  }

  /** Looks at a point, clicks, and waits until the arm is at rest again. */
  async click(point) {
    this.lookAt(point);
    await this.play(0.1);
    const offered = this.hint;
    this.#key('keydown', 'KeyE');
    this.#key('keyup', 'KeyE');
    // A gesture ends with the hand out of sight for a moment, after which it stays empty.
    const hand = () => this.room.view().you.right;
    const goesOn = () => hand()?.holding !== undefined || !hand();
    for (let goes = offered.startsWith('Click'); goes; goes = await this.play(2.5, goesOn)) {
      assert.ok(await this.play(30, () => !hand()), `"${offered}" never ended`);
      await this.play(1, hand);
    }
    return offered;
  }

  /** By the W key, and C if `crouching`, through each `[x, z]`. Returns whether it got to the last. */
  async walk(route, crouching = false) {
    let arrived;
    if (crouching) this.#key('keydown', 'KeyC');
    this.#key('keydown', 'KeyW');
    for (const [x, z] of route) {
      const aim = () => this.lookAt([x, this.room.view().you.head[1], z]);
      aim();
      arrived = await this.play(3, () => (aim(), Math.hypot(this.feet[0] - x, this.feet[2] - z) < 0.08));
    }
    for (const code of ['KeyW', 'KeyC']) this.#key('keyup', code);
    return arrived;
  }

  #key(type, code) {
    this.#window.dispatchEvent(Object.assign(new Event(type), { code }));
  }
}
