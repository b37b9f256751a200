// Takes a loaded glTF apart by the numbers of its nodes, which is how the server names them.

import * as THREE from 'three';
import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';

/**
 * Has the loader leave each node's number in its `userData`, where it survives cloning. That takes
 * the place of the file's own extras, some of which three.js would act on and the server does not.
 */
export function nodeIndexPlugin(parser: GLTFParser): GLTFLoaderPlugin {
  const { nodes = [], meshes = [] } = parser.json as Record<string, { extras?: object }[] | undefined>;
  for (const mesh of meshes) delete mesh.extras;
  nodes.forEach((node, index) => (node.extras = { gltfNode: index }));
  return { name: 'holdfast_node_numbers' };
}

const indexOf = (node: THREE.Object3D) => (node.userData as { gltfNode?: number }).gltfNode;

export function nodesOf(root: THREE.Object3D): Map<number, THREE.Object3D> {
  const nodes = new Map<number, THREE.Object3D>();
  root.traverse((node) => {
    const index = indexOf(node);
    if (index !== undefined) nodes.set(index, node);
  });
  return nodes;
}

/** A skin would stay behind with its bones, so its mesh is copied as it is stored. */
function rigidCopy(node: THREE.Object3D, omit: ReadonlySet<number | undefined>): THREE.Object3D {
  const copy = node instanceof THREE.SkinnedMesh ? new THREE.Mesh().copy(node as THREE.Mesh, false) : node.clone(false);
  for (const child of node.children) if (!omit.has(indexOf(child))) copy.add(rigidCopy(child, omit));
  return copy;
}

/** A copy of the node and all below it but the nodes in `omit`, with `matrix`, which may shear, for its transform. */
export function copyNode(node: THREE.Object3D, matrix: readonly number[], omit: readonly number[]): THREE.Object3D {
  const copy = rigidCopy(node, new Set(omit));
  copy.matrixAutoUpdate = false;
  copy.matrix.fromArray(matrix);
  copy.matrixWorldNeedsUpdate = true;
  return copy;
}
