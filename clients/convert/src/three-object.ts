// Takes over what three.js's loaders make.

import { BufferAttribute, BufferGeometry, ClampToEdgeWrapping, Matrix4, Mesh, Vector3, type Color, type Material as ThreeMaterial, type Object3D, type Texture } from 'three';
import type { Node } from './gltf-writer.js';
import type { Image } from './images.js';
import { merged, PLAIN, subset, type Material, type Surface } from './surface.js';

/** (x, y, z) becomes (x, z, -y). */
export const STAND_UP = new Matrix4().set(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1);

type Coloured = ThreeMaterial & { color?: Color; map?: Texture | null; alphaMap?: Texture | null };

/** The image of a texture, if it has been found. */
export type ImageOf = (texture: Texture) => Image | undefined;

const cornersOf = ({ index, attributes: { position } }: BufferGeometry) => index?.array ?? Uint32Array.from({ length: position.count }, (_, i) => i);

/** `map` is the texture that is drawn on it, whose placement goes into the coordinates. */
function surfaceOf(whole: BufferGeometry, corners: ArrayLike<number>, material: Material, map?: Texture): Surface {
  const used = new BufferGeometry();
  for (const name of ['position', 'normal', 'color', ...(map ? ['uv'] : [])]) if (whole.hasAttribute(name)) used.setAttribute(name, whole.getAttribute(name));
  const geometry = subset(used, corners);
  const { normal, uv } = geometry.attributes as Partial<Record<string, BufferAttribute>>;
  // Without normals it is shaded flat, which is better than black.
  if (normal && !normal.array.every((_, i, all) => i % 3 > 0 || Math.hypot(all[i], all[i + 1], all[i + 2]) > 0)) geometry.deleteAttribute('normal');
  else if (normal) geometry.normalizeNormals();
  if (map && uv) {
    map.updateMatrix();
    uv.applyMatrix3(map.matrix);
    for (let i = 0; i < uv.count; i++) uv.setY(i, 1 - uv.getY(i));
  }
  return { geometry, material };
}

/** For a format whose files are one mesh. Doubles are brought near zero before they become floats. */
export function nodeOfGeometry(name: string, geometry: BufferGeometry, texture?: { map: Texture; image: Image }): Node {
  const { position } = geometry.attributes;
  const corners = cornersOf(geometry);
  const origin = new Vector3();
  if (position.array instanceof Float64Array) geometry.translate(...origin.fromBufferAttribute(position, corners[0]).round().clone().negate().toArray());
  const material: Material = texture || geometry.hasAttribute('color') ? { color: [1, 1, 1], opacity: 1, image: texture?.image } : PLAIN;
  return { name, matrix: new Matrix4().setPosition(origin), mesh: [surfaceOf(geometry, corners, material, texture?.map)] };
}

/** A skinned or morphed mesh as it stands. */
function posed(mesh: Mesh): BufferGeometry {
  if (!('isSkinnedMesh' in mesh) && !mesh.morphTargetInfluences?.some(Boolean)) return mesh.geometry;
  const geometry = mesh.geometry.clone();
  const [{ position }, point] = [geometry.attributes, new Vector3()];
  for (let i = 0; i < position.count; i++) position.setXYZ(i, ...mesh.getVertexPosition(i, point).toArray());
  geometry.computeVertexNormals();
  return geometry;
}

/** The visible meshes of a tree, and the nodes that lead to them. */
export function nodeOfObject(root: Object3D, imageOf: ImageOf): Node {
  const materials = new Map<Coloured, Material>();
  const meshes = new Map<string, Surface[]>();

  const materialOf = (from: Coloured) => {
    const image = from.map ? imageOf(from.map) : undefined;
    const color = image || !from.color ? ([1, 1, 1] as const) : ([from.color.r, from.color.g, from.color.b] as const);
    const [clamp, cutout] = [from.map?.wrapS === ClampToEdgeWrapping, image && (from.alphaTest > 0 || Boolean(from.alphaMap))];
    return materials.get(from) ?? materials.set(from, { name: from.name, color, opacity: from.opacity, image, clamp, cutout }).get(from)!;
  };

  const surfacesOf = (mesh: Mesh) => {
    const [geometry, list] = [posed(mesh), [mesh.material].flat() as Coloured[]];
    if (!geometry.hasAttribute('position')) return [];
    const key = [geometry.id, ...list.map(({ uuid }) => uuid)].join();
    const corners = cornersOf(geometry);
    const groups = list.length > 1 && geometry.groups.length > 0 ? geometry.groups : [{ start: 0, count: corners.length, materialIndex: 0 }];
    const surfaceOfGroup = ({ start, count, materialIndex = 0 }: (typeof groups)[number]) => {
      const from = list[materialIndex] ?? list[0];
      const material = materialOf(from);
      return surfaceOf(geometry, corners.subarray(start, start + count), material, material.image && from.map!);
    };
    return meshes.get(key) ?? meshes.set(key, merged(groups.map(surfaceOfGroup))).get(key)!;
  };

  const visit = (object: Object3D): Node[] => {
    if (!object.visible) return [];
    const [mesh, children] = [object instanceof Mesh ? surfacesOf(object as Mesh) : undefined, object.children.flatMap(visit)];
    // The FBX loader changes a name to suit its animations.
    const { originalName = object.name } = object.userData as { originalName?: string };
    return mesh || children.length > 0 ? [{ name: originalName, matrix: object.matrix, mesh, children }] : [];
  };

  root.updateMatrixWorld(true);
  return visit(root)[0] ?? {};
}
