// The room's objects, each with its mesh.

import * as THREE from 'three';
import type { Room, RoomObject, View } from '../index.js';
import type { Models } from './models.js';
import { meshesOf, setPose } from './tools.js';

export class Prop extends THREE.Group {
  /** In the object's own frame. */
  readonly bounds: THREE.Box3;

  /** @internal */
  constructor(
    public object: RoomObject,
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

  /** @internal */
  constructor(
    private readonly room: Room,
    private readonly models: Models,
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
    const loading = [...this.room.objects.values()].map(async (object) => new Prop(object, await this.models.instance(object)));
    for (const prop of await Promise.all(loading)) {
      this.#byId.set(prop.object.id, prop);
      this.add(prop);
    }
  }

  /** @internal */
  update(view: View): void {
    for (const [id, prop] of this.#byId) {
      // A reconnection lists the objects anew.
      prop.object = this.room.objects.get(id) ?? prop.object;
      setPose(prop, view.objects.get(id) ?? prop.object.pose);
    }
  }
}
