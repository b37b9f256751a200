// What a glTF's node draws: its mesh, in the shape that its weights and skin give, once or as instances.

import * as THREE from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { accessorAt, type Attribute } from './accessor.js';
import { deform, type MorphTarget } from './deform.js';
import type { Attributes, GltfJson, NodeJson, PrimitiveJson } from './schema.js';

/** A mesh, lines or points. */
type Drawable = THREE.Object3D & { geometry: THREE.BufferGeometry };

interface Primitive {
  object: Drawable;
  targets: Attributes[];
}

const TRIANGLES = 4;
const MIRROR = new THREE.Matrix4().makeScale(-1, 1, 1);

/** Its bounds are measured when they are needed, since a file's may be wrong, and would have it culled while in view. */
function repair(geometry: THREE.BufferGeometry): void {
  geometry.boundingBox = geometry.boundingSphere = null;
  // To WebGL, the highest index of a type ends a strip.
  const indexes = geometry.index?.array;
  if (indexes && geometry.attributes.position.count >= 256 ** indexes.BYTES_PER_ELEMENT) geometry.setIndex(new THREE.Uint32BufferAttribute(Uint32Array.from(indexes), 1));
}

/** The mirrored ones go into a mesh of their own, since three.js tells front from back for a whole mesh. */
function instancesOf(mesh: THREE.Mesh, matrices: THREE.Matrix4[], colors?: Attribute): THREE.Object3D[] {
  return [false, true].flatMap((mirrored) => {
    const chosen = [...matrices.keys()].filter((i) => matrices[i].determinant() < 0 === mirrored);
    if (chosen.length === 0) return [];
    const instances = Object.assign(new THREE.InstancedMesh(mesh.geometry, mesh.material, chosen.length), { name: mesh.name, userData: mesh.userData });
    if (mirrored) instances.scale.x = -1;
    chosen.forEach((from, to) => {
      instances.setMatrixAt(to, mirrored ? MIRROR.clone().multiply(matrices[from]) : matrices[from]);
      if (colors) instances.setColorAt(to, new THREE.Color().fromBufferAttribute(colors, from));
    });
    return mirrored ? new THREE.Group().add(instances) : instances;
  });
}

export class Meshes {
  /** By mesh: as stored, and with its own weights. */
  readonly #stored = new Map<number, Promise<Primitive[]>>();
  readonly #shapes = new Map<number, Promise<THREE.BufferGeometry[]>>();

  constructor(
    private readonly parser: GLTFParser,
    private readonly json: GltfJson,
  ) {}

  /** New objects, in the node's own space. `joints` are as for `deform`. */
  async of({ mesh, weights, extensions }: NodeJson, joints: readonly THREE.Matrix4[]): Promise<THREE.Object3D[]> {
    if (mesh === undefined) return [];
    if (!this.#stored.has(mesh)) this.#stored.set(mesh, this.#load(mesh));
    const primitives = await this.#stored.get(mesh)!;
    const shape = () => Promise.all(primitives.map(async ({ object, targets }) => deform(object.geometry, await this.#targets(targets, weights ?? this.json.meshes![mesh].weights), joints)));
    const shared = !weights && joints.length === 0;
    if (shared && !this.#shapes.has(mesh)) this.#shapes.set(mesh, shape());
    const geometries = await (shared ? this.#shapes.get(mesh)! : shape());
    const objects = primitives.map(({ object }, i) => Object.assign(object.clone(), { geometry: geometries[i] }));
    return this.#instance(objects, extensions?.EXT_mesh_gpu_instancing?.attributes ?? {});
  }

  async #load(index: number): Promise<Primitive[]> {
    const mesh = this.json.meshes![index];
    const usable = await Promise.all(mesh.primitives.map((primitive) => this.#prepare(primitive)));
    const kept = mesh.primitives.filter((_, i) => usable[i]);
    mesh.primitives = kept.map((primitive) => ({ ...primitive, targets: undefined }));
    const loaded = (await this.parser.getDependency('mesh', index)) as THREE.Object3D;
    const objects = (kept.length === 1 ? [loaded] : loaded.children) as Drawable[];
    for (const { geometry } of objects) repair(geometry);
    return objects.map((object, i) => ({ object, targets: kept[i].targets ?? [] }));
  }

  /** Takes away what cannot be read and the server has no need of. Returns whether there is anything to draw. */
  async #prepare(primitive: PrimitiveJson): Promise<boolean> {
    const { attributes, indices, mode = TRIANGLES } = primitive;
    const countOf = (accessor?: number) => this.json.accessors?.[accessor ?? -1]?.count ?? 0;
    const [vertices, corners] = [countOf(attributes.POSITION), countOf(indices ?? attributes.POSITION)];
    if (vertices === 0 || corners < (mode < TRIANGLES ? 1 : 3)) return false;
    const draco = primitive.extensions?.KHR_draco_mesh_compression?.attributes;
    // Draco gives a list, whatever the mode.
    if (draco && mode > TRIANGLES) primitive.mode = TRIANGLES;
    const optional = Object.keys(attributes).filter((name) => draco?.[name] === undefined && (name !== 'POSITION' || mode < TRIANGLES));
    await Promise.all(
      optional.map(async (name) => {
        if (!(await this.#optional(attributes[name])) || countOf(attributes[name]) < vertices) delete attributes[name];
      }),
    );
    return 'POSITION' in attributes && (mode >= TRIANGLES || indices === undefined || Boolean(await this.#optional(indices)));
  }

  async #optional(accessor: number | undefined): Promise<Attribute | undefined> {
    return accessor === undefined ? undefined : accessorAt(this.parser, accessor).catch(() => undefined);
  }

  async #required(accessor: number | undefined): Promise<Attribute | undefined> {
    return accessor === undefined ? undefined : accessorAt(this.parser, accessor);
  }

  #targets(targets: Attributes[], weights: number[] = []): Promise<MorphTarget[]> {
    const used = targets.flatMap((target, i) => (weights[i] ? { target, weight: weights[i] } : []));
    return Promise.all(used.map(async ({ target, weight }) => ({ weight, position: await this.#required(target.POSITION), normal: await this.#optional(target.NORMAL) })));
  }

  async #instance(objects: THREE.Object3D[], attributes: Attributes): Promise<THREE.Object3D[]> {
    const [moves, turns, scales] = await Promise.all([attributes.TRANSLATION, attributes.ROTATION, attributes.SCALE].map((accessor) => this.#required(accessor)));
    const count = (moves ?? turns ?? scales)?.count;
    if (count === undefined) return objects;
    const [move, turn, scale] = [new THREE.Vector3(), new THREE.Quaternion(), new THREE.Vector3(1, 1, 1)];
    const matrices = Array.from({ length: count }, (_, i) =>
      new THREE.Matrix4().compose(moves ? move.fromBufferAttribute(moves, i) : move, turns ? turn.fromBufferAttribute(turns, i).normalize() : turn, scales ? scale.fromBufferAttribute(scales, i) : scale),
    );
    const colors = await this.#optional(attributes._COLOR_0);
    return objects.flatMap((object) => (object instanceof THREE.Mesh ? instancesOf(object as THREE.Mesh, matrices, colors) : object));
  }
}
