// The renderer, the camera on its rig, and the world that they show.

import type { Pose, Scene as SceneInfo, View } from 'holdfast-client';
import * as THREE from 'three';
import { Lighting } from './lighting.js';
import { setPose } from './three-tools.js';

function createRenderer(canvas: HTMLCanvasElement, rich: boolean): THREE.WebGLRenderer {
  try {
    return new THREE.WebGLRenderer({ canvas, antialias: rich, powerPreference: 'high-performance' });
  } catch (cause) {
    throw new Error('this browser cannot draw the room, since WebGL 2 is off or missing', { cause });
  }
}

/** A shell around the head, since no page element can darken a headset's view. */
function createBlindfold() {
  const material = new THREE.MeshBasicMaterial({ color: 0, side: THREE.BackSide, transparent: true, depthTest: false });
  const shell = new THREE.Mesh(new THREE.IcosahedronGeometry(0.5), material);
  return Object.assign(shell, { name: 'fade', renderOrder: Infinity, frustumCulled: false });
}

export class Stage {
  readonly renderer: THREE.WebGLRenderer;
  /** Its children are in the server's world space. It is offset so that the GPU sees small numbers. */
  readonly world = new THREE.Group();
  /** Its children are in tracking space. */
  readonly rig = new THREE.Group();
  readonly camera = new THREE.PerspectiveCamera(60, 1, 0.05);
  readonly scenery = new THREE.Group();
  readonly #root = new THREE.Scene();
  readonly #blindfold = createBlindfold();
  readonly #lighting: Lighting;

  /** Without `rich`, there are no shadows, reflections or antialiasing. */
  constructor(canvas: HTMLCanvasElement, rich: boolean) {
    this.renderer = createRenderer(canvas, rich);
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    this.renderer.xr.enabled = true;
    this.renderer.setPixelRatio(rich ? Math.min(devicePixelRatio, 2) : 1);
    THREE.Texture.DEFAULT_ANISOTROPY = rich ? 8 : 1;
    this.#lighting = new Lighting(this.renderer, this.#root, rich);
    this.rig.name = 'rig';
    this.scenery.name = 'scenery';
    this.#root.add(this.world.add(this.scenery, this.rig.add(this.camera.add(this.#blindfold))));
    addEventListener('resize', () => this.#fit());
    this.renderer.xr.addEventListener('sessionend', () => this.#fit());
    this.#fit();
  }

  show(scene: SceneInfo, scenery: THREE.Object3D[]): void {
    const [min, max] = [scene.min, scene.max].map((corner) => new THREE.Vector3(...corner));
    this.world.position.fromArray(scene.spawn[0]?.position ?? scene.min).negate();
    this.camera.far = Math.max(100, 1.5 * min.distanceTo(max));
    this.#fit();
    for (const model of scenery) this.scenery.add(model);
    this.#lighting.shade(this.scenery);
  }

  /** Compiles the shaders of all that is in the world, which would otherwise stall later frames. */
  async prepare(): Promise<void> {
    await this.renderer.compileAsync(this.#root, this.camera);
  }

  /** On a desktop only: in a session, three.js places the camera itself. */
  placeCamera(head: Pose): void {
    setPose(this.camera, head);
  }

  render(view: View): void {
    this.rig.position.fromArray(view.rig.origin);
    this.rig.rotation.y = view.rig.yaw;
    this.#blindfold.material.opacity = view.fade;
    this.#blindfold.visible = view.fade > 0;
    this.#lighting.follow(this.rig.position.clone().fromArray(view.you.feet).add(this.world.position));
    this.renderer.render(this.#root, this.camera);
  }

  #fit(): void {
    if (this.renderer.xr.isPresenting) return;
    this.renderer.setSize(innerWidth, innerHeight, false);
    // A session leaves the headset's field of view in the camera.
    this.camera.fov = 60;
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }
}
