// Takes a loaded glTF apart by the numbers of its nodes, which is how the server names them.

import type { Object3D } from 'three';

/** They are not in `userData`, which is left to the file's extras. */
export const nodeNumbers = new WeakMap<Object3D, number>();

export function nodesOf(root: Object3D): Map<number, Object3D> {
  const nodes = new Map<number, Object3D>();
  root.traverse((node) => {
    const number = nodeNumbers.get(node);
    if (number !== undefined) nodes.set(number, node);
  });
  return nodes;
}

/** A copy of the node and all below it but the nodes in `omit`. */
export function copyTree(node: Object3D, omit: ReadonlySet<number | undefined>): Object3D {
  const [copy, number] = [node.clone(false), nodeNumbers.get(node)];
  if (number !== undefined) nodeNumbers.set(copy, number);
  for (const child of node.children) if (!omit.has(nodeNumbers.get(child))) copy.add(copyTree(child, omit));
  return copy;
}

/** Likewise, with `matrix`, which may shear, for its transform. */
export function copyNode(node: Object3D, matrix: readonly number[], omit: readonly number[]): Object3D {
  const copy = copyTree(node, new Set(omit));
  copy.matrixAutoUpdate = false;
  copy.matrix.fromArray(matrix);
  copy.matrixWorldNeedsUpdate = true;
  return copy;
}
