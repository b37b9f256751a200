// The room's objects, lit up while they are aimed at, touched or held.

import type { Room, RoomObject, View } from 'holdfast-client';
import * as THREE from 'three';
import { userColor } from './identity.js';
import type { Models } from './models.js';
import { matrixOf, meshesOf, setPose } from './three-tools.js';

// The server says which joints touch, not what: an object counts if one is this near its bounds.
const TOUCH_MARGIN = 0.025;
// A small thing is easier to aim at with a little to spare.
const AIM_MARGIN = 0.03;
// A door that glowed as much as a mug would seem to change its paint.
const FITTING_GLOW = 0.25;
const WARM = new THREE.Color('#ffd9a0');

export class Prop extends THREE.Group {
  readonly bounds: THREE.Box3;
  readonly #glowing: { material: THREE.MeshStandardMaterial; own: THREE.Color }[] = [];

  constructor(
    readonly object: RoomObject,
    model: THREE.Object3D,
  ) {
    super();
    this.name = `object:${object.name}`;
    this.bounds = new THREE.Box3(new THREE.Vector3(...object.min), new THREE.Vector3(...object.max));
    for (const mesh of meshesOf(model)) {
      mesh.castShadow = mesh.receiveShadow = true;
      const { material } = mesh;
      mesh.material = Array.isArray(material) ? material.map((each) => this.#own(each)) : this.#own(material);
    }
    this.add(model);
  }

  /** Its upright bounds in world space, as of the latest state. */
  extent(): THREE.Box3 {
    return this.bounds.clone().applyMatrix4(matrixOf(this.object.pose));
  }

  isNear(point: THREE.Vector3): boolean {
    const local = point.clone().sub(this.position).applyQuaternion(this.quaternion.clone().invert());
    return this.bounds.distanceToPoint(local) < TOUCH_MARGIN;
  }

  glow(color: THREE.Color, strength: number): void {
    for (const { material, own } of this.#glowing) material.emissive.copy(color).multiplyScalar(strength).add(own);
  }

  #own(shared: THREE.Material): THREE.Material {
    if (!(shared instanceof THREE.MeshStandardMaterial)) return shared;
    const material = shared.clone();
    this.#glowing.push({ material, own: material.emissive.clone() });
    return material;
  }
}

function touchPoints(view: View): THREE.Vector3[] {
  const hands = [view.you, ...view.users.values()].flatMap(({ left, right }) => [left, right]);
  return hands.flatMap((hand) => {
    const { joints, touching = [] } = hand ?? {};
    return joints ? touching.map((joint) => new THREE.Vector3().fromArray(joints, 3 * joint)) : [];
  });
}

export class Props extends THREE.Group {
  readonly #byId = new Map<number, Prop>();

  static async load(room: Room, models: Models): Promise<Props> {
    const props = new Props();
    const loading = [...room.objects.values()].map(async (object) => new Prop(object, await models.instance(object)));
    for (const prop of await Promise.all(loading)) {
      props.#byId.set(prop.object.id, prop);
      props.add(prop);
    }
    return props;
  }

  get(id: number | undefined): Prop | undefined {
    return this.#byId.get(id ?? 0);
  }

  update(view: View, aimedAt: Prop | undefined): void {
    const touches = touchPoints(view);
    for (const [id, prop] of this.#byId) {
      setPose(prop, view.objects.get(id) ?? prop.object.pose);
      const holder = prop.object.holders.at(0);
      const strength = prop.object.joint ? FITTING_GLOW : 1;
      if (holder) prop.glow(userColor(holder.user), 0.12 * strength);
      else if (touches.some((point) => prop.isNear(point))) prop.glow(WARM, 0.22 * strength);
      else prop.glow(WARM, prop === aimedAt ? 0.12 * strength : 0);
    }
  }

  /** The nearest object on a line of sight in the renderer's space. */
  pick(sight: THREE.Raycaster): { prop: Prop; distance: number } | undefined {
    let nearest;
    const [local, inverse, box, hit] = [new THREE.Ray(), new THREE.Matrix4(), new THREE.Box3(), new THREE.Vector3()];
    for (const prop of this.#byId.values()) {
      local.copy(sight.ray).applyMatrix4(inverse.copy(prop.matrixWorld).invert());
      if (!local.intersectBox(box.copy(prop.bounds).expandByScalar(AIM_MARGIN), hit)) continue;
      // A drawer's bounds would hide what lies in it, and an open door's may have the eye inside them.
      const surface = prop.object.joint && sight.intersectObject(prop).at(0);
      const distance = surface?.distance ?? hit.distanceTo(local.origin);
      if (distance < (nearest?.distance ?? sight.far)) nearest = { prop, distance };
    }
    return nearest;
  }
}
