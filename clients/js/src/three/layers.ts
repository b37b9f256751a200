// Finds the parts of the scenery that a room can switch off.

import type { Object3D } from 'three';
import type { Scenery } from '../index.js';
import { nodesOf } from './gltf/copy-nodes.js';

export interface LayeredPart {
  part: Object3D;
  /** It is there while all of them are on. */
  layers: readonly string[];
}

/** They are not in `userData`, which is left to the file's extras. */
const layers = new WeakMap<Object3D, readonly string[]>();

/**
 * Marks the children of `holder`, which has a copy of one file, with their layers. Hiding a node hides all
 * below it, so each node that names its own layer becomes such a child, where it stands.
 */
export function markLayers(holder: Object3D, { layer, nodes = [] }: Scenery): void {
  const copies = nodesOf(holder);
  layers.set(holder.children[0], layer === undefined ? [] : [layer]);
  for (const listed of nodes) {
    const node = copies.get(listed.node);
    if (!node) continue;
    if (node.matrixAutoUpdate) node.updateMatrix();
    for (let above = node.parent!; above !== holder; above = above.parent!) {
      if (above.matrixAutoUpdate) above.updateMatrix();
      node.matrix.premultiply(above.matrix);
    }
    // The product may shear, which a position, a rotation and a scale cannot say.
    Object.assign(node, { matrixAutoUpdate: false, matrixWorldNeedsUpdate: true });
    layers.set(node, listed.layer === undefined ? [] : [listed.layer, ...(listed.also ?? [])]);
    holder.add(node);
  }
}

export function layeredParts(scenery: Object3D): LayeredPart[] {
  const holders = scenery.children.flatMap((model) => model.children.slice(0, 1));
  return holders.flatMap(({ children }) => children).flatMap((part) => (layers.get(part)?.length ? { part, layers: layers.get(part)! } : []));
}
