// The room's objects, each with its mesh. One that is added later appears once that has loaded.

import * as THREE from 'three';
import type { RoomObject, View } from '../index.js';
import type { Models } from './models.js';
import { meshesOf, setPose, type Source } from './utils.js';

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

  /** @internal */
  constructor(
    private readonly room: Source,
    private readonly models: Models,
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

  /** @internal */
  async load(): Promise<void> {
    await Promise.all([...this.room.objects.values()].map((object) => this.#fetch(object)));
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
    if (this.#byId.size === this.room.objects.size) return;
    for (const object of this.room.objects.values()) {
      if (!this.#requested.has(object)) this.#fetch(object).catch((error: Error) => this.missing?.(error.message));
    }
  }

  async #fetch(object: RoomObject): Promise<void> {
    this.#requested.add(object);
    const prop = new Prop(object, await this.models.instance(object));
    if (this.room.objects.get(object.id) !== object) return;
    this.#byId.get(object.id)?.removeFromParent();
    this.#byId.set(object.id, prop);
    this.add(prop);
  }
}
