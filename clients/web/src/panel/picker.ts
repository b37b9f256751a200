// Lets an instructor choose a place or an object in the scene: with a click, or with Enter at the crosshair.

import type { RayHit } from 'holdfast-client';
import type { World } from 'holdfast-client/three';
import * as THREE from 'three';
import { CLICK_SLOP } from '../desktop/controls.js';
import { pointOf, toVec3, UP } from '../math.js';
import { isForPage } from '../page/input.js';

const RANGE = 1000;
// The ring's radius, for each metre that it is away.
const RING = 0.03;

export class Picker extends THREE.Mesh {
  onChange?: () => void;
  #request?: { prompt: string; accepts: (hit: RayHit) => boolean; answer: (hit?: RayHit) => void };
  /** From -1 to 1 across the view. */
  readonly #aim = new THREE.Vector2();
  readonly #pressedAt = new THREE.Vector2();

  constructor(
    private readonly world: World,
    private readonly camera: THREE.Camera,
    private readonly canvas: HTMLCanvasElement,
  ) {
    const material = new THREE.MeshBasicMaterial({ color: '#f0a24a', toneMapped: false, transparent: true, depthTest: false });
    super(new THREE.TorusGeometry(1, 0.14, 8, 40).rotateX(Math.PI / 2), material);
    Object.assign(this, { name: 'picker', visible: false });
    canvas.addEventListener('pointermove', (event) => this.#point(event));
    canvas.addEventListener('pointerdown', ({ clientX, clientY }) => this.#pressedAt.set(clientX, clientY));
    // These come before the controls, which would take the mouse or stop a follow.
    addEventListener('click', (event) => this.#click(event), { capture: true });
    addEventListener('keydown', (event) => this.#press(event), { capture: true });
  }

  /** What is being asked for, if anything. */
  get prompt(): string | undefined {
    return this.#request?.prompt;
  }

  /** Resolves to nothing if it is cancelled. The keys are the scene's meanwhile, to walk and look. */
  async pick(prompt: string, accepts: (hit: RayHit) => boolean = () => true): Promise<RayHit | undefined> {
    this.cancel();
    const focused = document.activeElement as HTMLElement | null;
    focused?.blur();
    this.#aim.set(0, 0);
    const hit = await new Promise<RayHit | undefined>((answer) => {
      this.#request = { prompt, accepts, answer };
      this.onChange?.();
    });
    if (!this.#request && document.activeElement === document.body) focused?.focus();
    return hit;
  }

  cancel(): void {
    this.#end(undefined);
  }

  update(): void {
    const hit = this.#hit();
    this.visible = hit !== undefined;
    if (!hit) return;
    this.position.fromArray(hit.point);
    this.quaternion.setFromUnitVectors(UP, pointOf(hit.normal).normalize());
    this.scale.setScalar(RING * hit.distance);
  }

  #end(hit: RayHit | undefined): void {
    this.#request?.answer(hit);
    this.#request = undefined;
    this.onChange?.();
  }

  #hit(): RayHit | undefined {
    if (!this.#request) return undefined;
    const caster = new THREE.Raycaster();
    this.camera.updateWorldMatrix(true, false);
    caster.setFromCamera(this.#aim, this.camera);
    const hit = this.world.room.raycast(toVec3(this.world.worldToLocal(caster.ray.origin)), toVec3(caster.ray.direction), RANGE);
    return hit && this.#request.accepts(hit) ? hit : undefined;
  }

  #choose(): void {
    const hit = this.#hit();
    if (hit) this.#end(hit);
  }

  #point({ clientX, clientY }: MouseEvent): void {
    this.#aim.set((2 * clientX) / this.canvas.clientWidth - 1, 1 - (2 * clientY) / this.canvas.clientHeight);
  }

  #click(event: MouseEvent): void {
    if (!this.#request || event.target !== this.canvas) return;
    event.stopPropagation();
    this.#point(event);
    if (this.#pressedAt.distanceTo({ x: event.clientX, y: event.clientY }) <= CLICK_SLOP) this.#choose();
  }

  #press(event: KeyboardEvent): void {
    if (!this.#request || event.repeat) return;
    if (event.code === 'Escape') {
      event.stopPropagation();
      return this.cancel();
    }
    if (!isForPage(event) || event.target instanceof HTMLButtonElement) return;
    if (event.key === 'Enter') {
      // Or it would also press the button that gets the focus back.
      event.preventDefault();
      this.#choose();
    } else if (event.code.startsWith('Arrow')) {
      this.#aim.set(0, 0);
    }
  }
}
