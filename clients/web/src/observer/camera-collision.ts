// How far a camera can go before it meets the scenery. A spectator has no solver to ask, so this uses what is drawn.

import { meshesOf } from 'holdfast-client/three';
import { Box3, DoubleSide, InstancedMesh, Matrix4, Ray, Vector3, type BufferGeometry, type Object3D } from 'three';
import { MeshBVH } from 'three-mesh-bvh';

interface Instance {
  mesh: Object3D;
  geometry: BufferGeometry;
  matrix: Matrix4;
  bounds: Box3;
}

function instanceMatrices(mesh: Object3D): Matrix4[] {
  if (!(mesh instanceof InstancedMesh)) return [new Matrix4()];
  return Array.from({ length: mesh.count }, (_, index) => new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * index));
}

function instancesOf(scenery: Object3D): Instance[] {
  scenery.updateWorldMatrix(true, true);
  const toScene = scenery.matrixWorld.clone().invert();
  return meshesOf(scenery).flatMap((mesh) => {
    const { geometry, matrixWorld } = mesh;
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    const matrices = instanceMatrices(mesh).map((matrix) => matrix.premultiply(matrixWorld).premultiply(toScene));
    return matrices.map((matrix) => ({ mesh, geometry, matrix, bounds: geometry.boundingBox!.clone().applyMatrix4(matrix) }));
  });
}

/** What is in a layer that is off is hidden. */
const isShown = (node: Object3D | null): boolean => !node || (node.visible && isShown(node.parent));

export class CameraCollision {
  #instances?: Instance[];
  /** Each is built when a ray first comes near its mesh. */
  readonly #trees = new Map<BufferGeometry, MeshBVH>();

  constructor(private readonly scenery: Object3D) {}

  /** The scenery has been replaced. */
  forget(): void {
    this.#instances = undefined;
    this.#trees.clear();
  }

  /** The clear distance along a unit vector, up to `range`. */
  clearance(from: Vector3, direction: Vector3, range: number): number {
    const swept = new Box3().setFromPoints([from, from.clone().addScaledVector(direction, range)]);
    let clear = range;
    for (const { mesh, geometry, matrix, bounds } of (this.#instances ??= instancesOf(this.scenery))) {
      if (!bounds.intersectsBox(swept) || !isShown(mesh)) continue;
      const ray = new Ray(from.clone(), direction.clone()).applyMatrix4(matrix.clone().invert());
      const hit = this.#treeOf(geometry).raycastFirst(ray, DoubleSide);
      if (hit) clear = Math.min(clear, hit.point.applyMatrix4(matrix).distanceTo(from));
    }
    return clear;
  }

  #treeOf(geometry: BufferGeometry): MeshBVH {
    // An indirect tree leaves the order of the triangles, and so their materials, alone.
    if (!this.#trees.has(geometry)) this.#trees.set(geometry, new MeshBVH(geometry, { indirect: true }));
    return this.#trees.get(geometry)!;
  }
}
