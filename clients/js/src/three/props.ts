// The room's objects, each with its mesh. One that is added later appears once that has loaded.

import * as THREE from 'three';
import type { RoomObject, View } from '../index.js';
import type { Models } from './models.js';
import { dispose, meshesOf, setPose, type Source } from './utils.js';

export class Prop extends THREE.Group {
  /** In the object's own frame. */
  readonly bounds: THREE.Box3;

  /** @internal */
  constructor(
    readonly object: RoomObject,
    model: THREE.Object3D,
  ) {
    super();
    this.name = `object:${object.name}`;
    this.bounds = new THREE.Box3(new THREE.Vector3(...object.min), new THREE.Vector3(...object.max));
    for (const mesh of meshesOf(model)) mesh.castShadow = mesh.receiveShadow = true;
    setPose(this, object.pose);
    this.add(model);
  }
}

export class Props extends THREE.Group {
  readonly #byId = new Map<number, Prop>();
  readonly #requested = new WeakSet<RoomObject>();
  #models?: Models;

  /** @internal */
  constructor(
    private readonly room: Source,
    private readonly missing?: (problem: string) => void,
  ) {
    super();
  }

  get(id: number | undefined): Prop | undefined {
    return this.#byId.get(id ?? 0);
  }

  values(): Iterable<Prop> {
    return this.#byId.values();
  }

  /**
   * The scene has changed, so what there is goes, and nothing comes until `load`.
   * @internal
   */
  unload(): void {
    dispose(this);
    this.clear();
    this.#byId.clear();
    this.#models = undefined;
  }

  /** @internal */
  async load(models: Models): Promise<void> {
    this.#models = models;
    await Promise.all([...this.room.objects.values()].map((object) => this.#fetch(object, models)));
  }

  /** @internal */
  update(view: View): void {
    for (const [id, prop] of this.#byId) {
      if (this.room.objects.get(id) === prop.object) {
        setPose(prop, view.objects.get(id) ?? prop.object.pose);
      } else {
        this.#byId.delete(id);
        this.remove(prop);
      }
    }
    const models = this.#models;
    if (!models || this.#byId.size === this.room.objects.size) return;
    for (const object of this.room.objects.values()) {
      if (!this.#requested.has(object)) this.#fetch(object, models).catch((error: Error) => this.missing?.(error.message));
    }
  }

  async #fetch(object: RoomObject, models: Models): Promise<void> {
    this.#requested.add(object);
    const prop = new Prop(object, await models.instance(object));
    if (this.room.objects.get(object.id) !== object) return;
    this.#byId.get(object.id)?.removeFromParent();
    this.#byId.set(object.id, prop);
    this.add(prop);
  }
}
