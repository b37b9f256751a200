// The renderer, the camera and the light in which the world is shown.

import { HoldfastError, type View } from 'holdfast-client';
import { guarded, type World } from 'holdfast-client/three';
import * as THREE from 'three';
import { pointOf } from '../math.js';
import { Quality } from '../vr/quality.js';
import { Lighting } from './lighting.js';

function createRenderer(canvas: HTMLCanvasElement, highQuality: boolean): THREE.WebGLRenderer {
  try {
    return new THREE.WebGLRenderer({ canvas, antialias: highQuality, powerPreference: 'high-performance' });
  } catch (error) {
    throw new HoldfastError('graphics', `WebGL 2 is off or missing: ${(error as Error).message}`);
  }
}

export class Stage {
  readonly renderer: THREE.WebGLRenderer;
  readonly camera = new THREE.PerspectiveCamera(60, 1, 0.05);
  /** Of a headset's picture. */
  readonly quality: Quality;
  readonly #root = new THREE.Scene();
  readonly #lighting: Lighting;
  /** Where the world is put, so that the GPU sees small numbers however far out the scene lies. */
  readonly #offset = new THREE.Vector3();
  /** Fitting clears the canvas, so it waits for the next frame. */
  #resized = false;

  /** Without `highQuality`, there are no shadows, reflections or antialiasing. */
  constructor(canvas: HTMLCanvasElement, highQuality: boolean) {
    this.renderer = createRenderer(canvas, highQuality);
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    this.renderer.setPixelRatio(highQuality ? Math.min(devicePixelRatio, 2) : 1);
    THREE.Texture.DEFAULT_ANISOTROPY = highQuality ? 8 : 1;
    this.#lighting = new Lighting(this.renderer, this.#root);
    this.#lighting.highQuality = highQuality;
    this.quality = new Quality(this.renderer.xr, highQuality, (on) => (this.#lighting.highQuality = on));
    new ResizeObserver(() => (this.#resized = true)).observe(canvas);
    this.renderer.xr.addEventListener('sessionend', () => this.#fit());
    this.#fit();
  }

  /** Call it again when the world has another scene. */
  show(world: THREE.Object3D & Pick<World, 'scene' | 'scenery' | 'lights'>): void {
    const { min, max, spawn } = world.scene;
    world.position.copy(this.#offset.fromArray(spawn[0]?.position ?? min).negate());
    this.#root.add(world);
    this.camera.far = Math.max(100, 1.5 * pointOf(min).distanceTo(pointOf(max)));
    this.#fit();
    this.#lighting.shade(world.scenery);
    this.#lighting.dimFor(world.lights.brightness);
  }

  /** Compiles the shaders of all that is in the world, which would otherwise stall later frames. */
  async prepare(): Promise<void> {
    await this.renderer.compileAsync(this.#root, this.camera);
  }

  render(view: View): void {
    if (this.#resized) this.#fit();
    guarded(() => this.#lighting.follow(pointOf(view.you.feet).add(this.#offset)));
    guarded(() => this.renderer.render(this.#root, this.camera));
  }

  #fit(): void {
    if (this.renderer.xr.isPresenting) return;
    this.#resized = false;
    const [width, height] = [this.renderer.domElement.clientWidth || 1, this.renderer.domElement.clientHeight || 1];
    this.renderer.setSize(width, height, false);
    // A session leaves the headset's field of view in the camera.
    this.camera.fov = 60;
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }
}
