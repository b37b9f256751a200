// Triangles of one material, as every reader hands them over.

import { BufferAttribute, BufferGeometry, Vector3, type Matrix4 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Image } from './images.js';

export interface Material {
  name?: string;
  /** Linear. */
  color: readonly [number, number, number];
  opacity: number;
  image?: Image;
  /** The image does not repeat. */
  clamp?: boolean;
  /** Where the image is transparent, nothing is drawn. */
  cutout?: boolean;
}

export interface Surface {
  /** Indexed, with a `position` of floats, and perhaps a `normal`, a `color` and a `uv` as glTF has it. */
  geometry: BufferGeometry;
  material: Material;
}

export const PLAIN: Material = { color: [0.46, 0.43, 0.39], opacity: 1 };

export function geometryOf(indices: ArrayLike<number>, positions: ArrayLike<number>, normals?: ArrayLike<number>): BufferGeometry {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(Uint32Array.from(indices), 1));
  geometry.setAttribute('position', new BufferAttribute(Float32Array.from(positions), 3));
  return normals ? geometry.setAttribute('normal', new BufferAttribute(Float32Array.from(normals), 3)) : geometry;
}

/** A copy with only the triangles of these corners, and only their vertices, as floats. */
export function subset(geometry: BufferGeometry, corners: ArrayLike<number>): BufferGeometry {
  const renumbered = new Map<number, number>();
  const indices = Uint32Array.from(corners, (vertex) => renumbered.get(vertex) ?? renumbered.set(vertex, renumbered.size).size - 1);
  const result = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    const size = attribute.itemSize;
    const values = new Float32Array(size * renumbered.size);
    for (const [from, to] of renumbered) for (let i = 0; i < size; i++) values[size * to + i] = attribute.getComponent(from, i);
    result.setAttribute(name, new BufferAttribute(values, size));
  }
  return result;
}

/** Front faces stay in front. */
export function transformed({ geometry, material }: Surface, matrix: Matrix4): Surface {
  const copy = geometry.clone().applyMatrix4(matrix);
  if (matrix.determinant() < 0) copy.index!.array.reverse();
  return { geometry: copy, material };
}

/** One for each material, since each costs the renderer a call. They must have the same attributes. */
export function merged(surfaces: readonly Surface[]): Surface[] {
  const groups = new Map<Material, BufferGeometry[]>();
  for (const { geometry, material } of surfaces) (groups.get(material) ?? groups.set(material, []).get(material)!).push(geometry);
  return [...groups].map(([material, all]) => ({ material, geometry: all.length === 1 ? all[0] : mergeGeometries(all) }));
}

/** The corners that it is given are used again for the next triangle. */
export function forEachTriangle({ index, attributes: { position } }: BufferGeometry, visit: (a: Vector3, b: Vector3, c: Vector3) => void): void {
  const [a, b, c] = [new Vector3(), new Vector3(), new Vector3()];
  const read = (point: Vector3, corner: number) => point.fromBufferAttribute(position, index!.getX(corner));
  for (let i = 0; i < index!.count; i += 3) visit(read(a, i), read(b, i + 1), read(c, i + 2));
}

/** Gives one material for each different colour. */
export function palette(): (color: Material['color'], opacity?: number) => Material {
  const materials = new Map<string, Material>();
  return (color, opacity = 1) => {
    const key = [...color, opacity].join();
    return materials.get(key) ?? materials.set(key, { color, opacity }).get(key)!;
  };
}
