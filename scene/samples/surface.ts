// Joins the solids of one material into the vertex and index lists that a glTF primitive holds.

import { Triangle, Vector3 } from 'three';
import type { BufferGeometry } from 'three';
import { boundsOf, faceAxes } from './shapes.js';
import type { Solid } from './shapes.js';
import type { Texture } from './textures.js';

/** Square metres. A lathe leaves triangles of no area where its profile meets the axis. */
const LEAST_AREA = 1e-12;

export interface Surface {
  readonly positions: Vector3[];
  readonly normals: Vector3[];
  /** Empty where the material has no texture or picture. */
  readonly coordinates: [number, number][];
  readonly indexes: number[];
}

function vectors(geometry: BufferGeometry, name: string): Vector3[] {
  const attribute = geometry.getAttribute(name);
  return Array.from({ length: attribute.count }, (_, i) => new Vector3().fromBufferAttribute(attribute, i));
}

function cornersOfTriangles(geometry: BufferGeometry, positions: Vector3[]): number[] {
  const corners = geometry.index ? Array.from(geometry.index.array) : positions.map((_, i) => i);
  return corners.filter((_, i) => {
    const [a, b, c] = corners.slice(i - (i % 3), i - (i % 3) + 3);
    return new Triangle().setFromPointsAndIndices(positions, a, b, c).getArea() > LEAST_AREA;
  });
}

/** Projects along the nearest axis, so that a pattern keeps its size and runs on across solids. */
function project(texture: Texture, point: Vector3, normal: Vector3, size: Vector3): [number, number] {
  let [right, up] = faceAxes(normal);
  if (texture.lengthwise && size[up] > size[right]) [right, up] = [up, right];
  return [point[right] / texture.metres, 1 - point[up] / texture.metres];
}

export function joinSolids(solids: readonly Solid[]): Surface {
  const surface: Surface = { positions: [], normals: [], coordinates: [], indexes: [] };
  for (const solid of solids) {
    const { texture, picture } = solid.material;
    const positions = vectors(solid.geometry, 'position');
    const normals = vectors(solid.geometry, 'normal').map((normal) => normal.normalize());
    const first = surface.positions.length;
    surface.indexes.push(...cornersOfTriangles(solid.geometry, positions).map((corner) => first + corner));
    surface.positions.push(...positions);
    surface.normals.push(...normals);
    if (texture) {
      const size = boundsOf([solid]).getSize(new Vector3());
      surface.coordinates.push(...positions.map((point, i) => project(texture, point, normals[i], size)));
    } else if (picture) {
      const uv = solid.geometry.getAttribute('uv');
      surface.coordinates.push(...positions.map((_, i): [number, number] => [uv.getX(i), 1 - uv.getY(i)]));
    }
  }
  return surface;
}
