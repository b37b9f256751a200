// A loose object's mesh, shrunk by as much as it may sink into what it touches. Wherever the
// shrunken mesh meets a surface, the object is too deep in it.
import { Box3, Matrix4, Quaternion, Triangle, Vector3 } from 'three';

import { pierces } from './surfaces.mjs';

function weld(triangles) {
  const vertices = new Map();
  const edges = new Map();
  for (const triangle of triangles) {
    const normal = triangle.getNormal(new Vector3());
    const corners = [triangle.a, triangle.b, triangle.c];
    const ids = corners.map((point, i) => {
      const key = point.toArray().join();
      if (!vertices.has(key)) vertices.set(key, { id: vertices.size, point, out: new Vector3() });
      const [next, previous] = [1, 2].map((step) => corners[(i + step) % 3].clone().sub(point));
      vertices.get(key).out.addScaledVector(normal, next.angleTo(previous));
      return vertices.get(key).id;
    });
    ids.forEach((id, i) => {
      const ends = [id, ids[(i + 1) % 3]].sort((a, b) => a - b);
      edges.set(ends.join(), ends);
    });
  }
  return { vertices: [...vertices.values()], edges: [...edges.values()] };
}

function poseMatrix([x, y, z, ...rotation]) {
  const turn = new Quaternion(...rotation).normalize();
  return new Matrix4().compose(new Vector3(x, y, z), turn, new Vector3(1, 1, 1));
}

export class Shape {
  #points;
  #edges;
  #bounds;
  #extremes;

  constructor(triangles, shrinkBy) {
    const { vertices, edges } = weld(triangles);
    this.#edges = edges;
    this.#points = vertices.map(({ point, out }) =>
      point.clone().addScaledVector(out.normalize(), -shrinkBy),
    );
    this.#bounds = new Box3().setFromPoints(this.#points);
    this.#extremes = ['x', 'y', 'z'].flatMap((axis) =>
      ['min', 'max'].map((end) => this.#points.find((p) => p[axis] === this.#bounds[end][axis])),
    );
  }

  /** Its outermost points along its own axes, in world space at `pose`. */
  extremes(pose) {
    const matrix = poseMatrix(pose);
    return this.#extremes.map((point) => point.clone().applyMatrix4(matrix));
  }

  /** Whether, at `pose`, one of its edges goes through one of the surfaces. */
  cuts(surfaces, pose) {
    const matrix = poseMatrix(pose);
    const { min, max } = this.#bounds.clone().applyMatrix4(matrix);
    const inverse = matrix.invert();
    return surfaces.near([min, max]).some(({ a, b, c }) => {
      const local = new Triangle(...[a, b, c].map((p) => p.clone().applyMatrix4(inverse)));
      return this.#bounds.intersectsTriangle(local) && this.#cutsTriangle(local);
    });
  }

  #cutsTriangle(triangle) {
    const normal = triangle.getNormal(new Vector3());
    const level = normal.dot(triangle.a);
    const above = this.#points.map((point) => normal.dot(point) > level);
    return this.#edges.some(
      ([i, j]) => above[i] !== above[j] && pierces(this.#points[i], this.#points[j], triangle),
    );
  }
}
