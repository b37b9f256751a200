// A room as one three.js group: its scenery, its objects, its users, and the rig that carries the camera.

import * as THREE from 'three';
import { controllerOf, XRTracker, type Input, type Room, type Scene, type Side, type View } from '../index.js';
import { headingOf } from '../math.js';
import { AimMarkers } from './aim-markers.js';
import { Avatars } from './avatars.js';
import { loadHandModels, type HandModels } from './hand-mesh.js';
import { layeredParts, type LayeredPart } from './layers.js';
import { Lights } from './lights.js';
import { Models, type LoadOptions } from './models.js';
import { Props } from './props.js';
import { Sticks, thumbstick } from './sticks.js';
import { dispose, guarded, toPose, type Source } from './utils.js';

/** A shell around the head, since no page element can darken a headset's view. */
function createFadeShell() {
  const material = new THREE.MeshBasicMaterial({ color: 0, side: THREE.BackSide, transparent: true, depthTest: false });
  const shell = new THREE.Mesh(new THREE.IcosahedronGeometry(0.5), material);
  return Object.assign(shell, { name: 'fade', renderOrder: Infinity, frustumCulled: false });
}

export interface WorldEvents extends THREE.Object3DEventMap {
  /** After a change of scene or a `reload`, the meshes are being fetched. What `missing` was told is then out of date. */
  scene_loading: object;
  /** They are all there. */
  scene_loaded: object;
}

/** Its children are in the server's world space. */
export class World<R extends Source = Room> extends THREE.Group<WorldEvents> {
  /** Its children are in tracking space. The camera is one, and three.js's controller groups can be others. */
  readonly rig = new THREE.Group();
  readonly scenery = new THREE.Group();
  readonly props: Props;
  /** What `room.scene()` gave for the scenery that is drawn. */
  scene!: Scene;
  /** The lights in the scene's files. */
  lights = new Lights();
  readonly #avatars: Avatars;
  readonly #fadeShell = createFadeShell();
  #aims?: AimMarkers;
  #sticks!: Sticks;
  #layered: LayeredPart[] = [];
  #tracking?: { space: XRReferenceSpace; tracker: XRTracker };
  /** Of the latest scene. An earlier one's is of no more use. */
  #loading?: Promise<void>;

  /** Fetches the room's meshes, and puts `camera` on the rig. */
  static async load<R extends Source>(room: R, renderer: THREE.WebGLRenderer, camera: THREE.Camera, options: LoadOptions = {}): Promise<World<R>> {
    const world = new World(room, renderer, camera, await loadHandModels(), options);
    if (room.sceneName !== undefined) (room as unknown as Room).on('scene_changed', () => world.#reload());
    await world.reload();
    world.draw(room.view());
    return world;
  }

  private constructor(
    readonly room: R,
    private readonly renderer: THREE.WebGLRenderer,
    private readonly camera: THREE.Camera,
    hands: HandModels,
    private readonly options: LoadOptions,
  ) {
    super();
    renderer.xr.enabled = true;
    this.props = new Props(room, (problem) => options.missing?.(problem));
    this.#avatars = new Avatars(room, hands);
    this.rig.name = 'rig';
    this.scenery.name = 'scenery';
    this.add(this.scenery, this.props, this.#avatars, this.rig.add(camera.add(this.#fadeShell)));
  }

  /** Fetches the meshes again, as after `missing` has been told of one. */
  async reload(): Promise<void> {
    this.#reload();
    for (let awaited; awaited !== this.#loading; ) await (awaited = this.#loading);
  }

  /** One whole frame: reports the tracking and the thumbsticks, with `own` laid over them, and draws the outcome. */
  update(frame?: XRFrame, own?: Partial<Input>): View {
    guarded(() => {
      const input = this.track(frame);
      if (input) this.room.input?.({ ...input, ...(frame && this.#steer(frame.session, input)), ...own });
    });
    const view = this.room.view();
    this.draw(view);
    return view;
  }

  /** The head and hands in a headset's frame, unless they are not tracked. With no frame, the camera is the head. */
  track(frame?: XRFrame): Input | undefined {
    const space = frame && this.renderer.xr.getReferenceSpace();
    if (!space) {
      const recenter = this.#tracking !== undefined;
      this.#tracking = undefined;
      return { head: toPose(this.camera.position, this.camera.quaternion), recenter };
    }
    if (this.#tracking?.space !== space) this.#tracking = { space, tracker: new XRTracker(space) };
    return this.#tracking.tracker.read(frame);
  }

  /** Puts everything where a view has it. */
  draw(view: View): void {
    this.rig.position.fromArray(view.rig.origin);
    this.rig.rotation.y = view.rig.yaw;
    this.#fadeShell.material.opacity = view.fade;
    this.#fadeShell.visible = view.fade > 0;
    for (const { part, layers } of this.#layered) part.visible = layers.every((layer) => this.room.layers?.get(layer) !== false);
    guarded(() => this.props.update(view));
    guarded(() => this.lights.update(this, this.camera));
    guarded(() => this.#avatars.update(view, this.#viewer(view)));
    guarded(() => this.#aims?.update(this.room.aims ?? [], view.you.head));
  }

  /** The old scenery stays until the new is there, since a headset with nothing around it is no better. */
  #reload(): void {
    const isLatest = () => this.#loading === loading;
    const loading: Promise<void> = this.#fetchScene(isLatest).catch((error: Error) => {
      if (!isLatest()) return;
      if (!this.scene) throw error;
      this.#showScenery(this.scene, []);
      this.options.missing?.(`Cannot show the new scene: ${error.message}`);
    });
    this.#loading = loading;
  }

  async #fetchScene(isLatest: () => boolean): Promise<void> {
    const { options } = this;
    this.props.unload();
    this.dispatchEvent({ type: 'scene_loading' });
    const scene = await this.room.scene();
    if (!isLatest()) return;
    // The files of a scene that has been replaced again may be gone.
    const models = new Models(this.renderer, scene, { ...options, missing: (problem) => isLatest() && options.missing?.(problem) });
    const [scenery] = await Promise.all([models.scenery(), this.props.load(models)]);
    if (!isLatest()) return;
    this.#showScenery(scene, scenery);
    (this.lights = models.lights).expose(this, this.scenery, new THREE.Vector3(...(scene.spawn[0]?.position ?? scene.min)));
    this.dispatchEvent({ type: 'scene_loaded' });
  }

  #showScenery(scene: Scene, models: THREE.Object3D[]): void {
    dispose(this.scenery);
    this.scenery.clear();
    for (const model of models) this.scenery.add(model);
    this.scene = scene;
    this.#layered = layeredParts(this.scenery);
    this.#sticks = new Sticks(scene.walk);
    this.#aims?.removeFromParent();
    this.add((this.#aims = new AimMarkers(scene.walk.radius)));
  }

  #viewer({ you }: View): THREE.Vector3 {
    const viewer = new THREE.Vector3();
    return this.room.self ? viewer.fromArray(you.head) : this.worldToLocal(this.camera.getWorldPosition(viewer));
  }

  #steer(session: XRSession, { head }: Input): Partial<Input> {
    const stick = (side: Side) => thumbstick(controllerOf(session, side));
    return { move: this.#sticks.walk(stick('left'), this.rig.rotation.y + headingOf(head)), turn: this.#sticks.snap(stick('right')) };
  }
}
