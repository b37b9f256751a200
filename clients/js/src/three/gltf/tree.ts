// The node tree of a glTF's default scene.

import * as THREE from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { accessorAt } from './accessor.js';
import { nodeNumbers } from './copy-nodes.js';
import { Meshes } from './meshes.js';
import type { GltfJson, Named, NodeJson } from './schema.js';

/** The bottom row is taken to be what it must be. */
const affine = (numbers: ArrayLike<number>, offset = 0) => new THREE.Matrix4().fromArray(Array.from({ length: 16 }, (_, i) => (i % 4 < 3 ? numbers[offset + i] : Number(i === 15))));

function place(object: THREE.Object3D, { matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }: NodeJson): THREE.Object3D {
  if (matrix) {
    // It may shear or flatten, which a position, a rotation and a scale cannot say.
    object.matrix.copy(affine(matrix)).decompose(object.position, object.quaternion, object.scale);
    return Object.assign(object, { matrixAutoUpdate: false, matrixWorldNeedsUpdate: true });
  }
  object.position.fromArray(translation);
  object.quaternion.fromArray(rotation).normalize();
  object.scale.fromArray(scale);
  object.updateMatrix();
  return object;
}

function flattens(matrix: THREE.Matrix4): boolean {
  const { x, y, z } = new THREE.Vector3().setFromMatrixScale(matrix);
  return !(Math.abs(matrix.determinant()) > 1e-9 * x * y * z);
}

class Tree {
  readonly #nodes: NodeJson[];
  readonly #meshes: Meshes;
  #parents?: Map<number, number>;
  /** From each node's space to the file's, once a skin needs it. */
  readonly #places = new Map<number, THREE.Matrix4>();

  constructor(
    private readonly parser: GLTFParser,
    private readonly json: GltfJson,
  ) {
    this.#nodes = json.nodes ?? [];
    this.#meshes = new Meshes(parser, json);
  }

  /** Gives the object a name and extras, as three.js's loader would. */
  describe({ name, extras }: Named): (object: THREE.Object3D) => THREE.Object3D {
    const unique = typeof name === 'string' && name && this.parser.createUniqueName(name);
    return (object) => {
      if (unique) Object.assign(object, { name: unique }).userData.name = name;
      if (typeof extras === 'object') Object.assign(object.userData, extras);
      return object;
    };
  }

  /** A node with one thing to draw is that thing. A light is always a child, so that it can be off while its node is shown. */
  async node(index: number, shown: boolean): Promise<THREE.Object3D> {
    const node = this.#nodes[index];
    const visible = node.extensions?.KHR_node_visibility?.visible !== false;
    const describe = this.describe(node);
    const [drawn, light, ...children] = await Promise.all([
      shown && visible ? this.#joints(index).then((joints) => this.#meshes.of(node, joints)) : [],
      shown && visible ? this.#light(node).catch(() => undefined) : undefined,
      ...(node.children ?? []).map((child) => this.node(child, shown && visible)),
    ]);
    const object = drawn.length === 1 ? drawn.pop()! : new THREE.Group();
    for (const child of [...drawn, ...children, ...(light ? [light] : [])]) object.add(child);
    nodeNumbers.set(object, index);
    return describe(place(Object.assign(object, { visible }), node));
  }

  async #light({ extensions }: NodeJson): Promise<THREE.Object3D | undefined> {
    const index = extensions?.KHR_lights_punctual?.light;
    if (index === undefined) return undefined;
    return Object.assign(((await this.parser.getDependency('light', index)) as THREE.Light).clone(false), { visible: false });
  }

  /** Joints alone place a skinned mesh, so its node's transform is undone. But a node that is scaled to nothing stays so. */
  async #joints(index: number): Promise<THREE.Matrix4[]> {
    const { skin, mesh } = this.#nodes[index];
    if (skin === undefined || mesh === undefined || flattens(this.#placeOf(index))) return [];
    const { joints, inverseBindMatrices } = this.json.skins![skin];
    const inverses = inverseBindMatrices === undefined ? undefined : await accessorAt(this.parser, inverseBindMatrices);
    const toNode = this.#placeOf(index).clone().invert();
    return joints.map((joint, i) => toNode.clone().multiply(this.#placeOf(joint)).multiply(inverses ? affine(inverses.array, 16 * i) : new THREE.Matrix4()));
  }

  #placeOf(index: number): THREE.Matrix4 {
    const known = this.#places.get(index);
    if (known) return known;
    this.#parents ??= new Map(this.#nodes.flatMap(({ children = [] }, parent) => children.map((child) => [child, parent] as const)));
    const [{ matrix }, parent] = [place(new THREE.Object3D(), this.#nodes[index]), this.#parents.get(index)];
    // It is kept first, which ends a cycle among nodes that are in no scene.
    this.#places.set(index, matrix);
    return parent === undefined ? matrix : matrix.premultiply(this.#placeOf(parent));
  }
}

export async function buildScene(parser: GLTFParser, json: GltfJson): Promise<THREE.Object3D> {
  const [tree, scene] = [new Tree(parser, json), json.scenes?.[json.scene ?? 0] ?? {}];
  const root = tree.describe(scene)(new THREE.Group());
  for (const node of await Promise.all((scene.nodes ?? []).map((index) => tree.node(index, true)))) root.add(node);
  return root;
}
