// A loose object's whole mesh, and whether it is in the scene's surfaces at some pose.
import { Box3, Matrix4, Quaternion, Ray, Triangle, Vector3 } from 'three';

import { pierces } from './surfaces.mjs';

/** The 26 directions from the middle of a cube to its faces, edges and corners, upward first. */
const DIRECTIONS = Array.from(
  { length: 27 },
  (_, i) => new Vector3((i % 3) - 1, (Math.floor(i / 3) % 3) - 1, Math.floor(i / 9) - 1),
)
  .filter((direction) => direction.lengthSq() > 0)
  .map((direction) => direction.normalize())
  .sort((a, b) => b.y - a.y);

function weld(triangles) {
  const ids = new Map();
  const points = [];
  const edges = new Map();
  for (const { a, b, c } of triangles) {
    const corners = [a, b, c].map((point) => {
      const key = point.toArray().join();
      if (!ids.has(key)) ids.set(key, points.push(point) - 1);
      return ids.get(key);
    });
    corners.forEach((id, i) => {
      const ends = [id, corners[(i + 1) % 3]].sort((first, second) => first - second);
      edges.set(ends.join(), ends);
    });
  }
  return { points, edges: [...edges.values()] };
}

/**
 * `point` if it is inside the mesh, and otherwise the middle of the material nearest to it. The air
 * in an object's hollows may go where the object cannot.
 */
function inMaterial(point, triangles) {
  const nearest = triangles
    .map((triangle) => triangle.getMidpoint(new Vector3()))
    .reduce((best, middle) => (middle.distanceTo(point) < best.distanceTo(point) ? middle : best));
  const ray = new Ray(point).lookAt(nearest);
  const hits = triangles
    .flatMap(({ a, b, c }) => ray.intersectTriangle(a, b, c, false, new Vector3()) ?? [])
    .sort((first, second) => first.distanceTo(point) - second.distanceTo(point));
  return hits.length % 2 === 1 ? point : hits[0].lerp(hits[1], 0.5);
}

function poseMatrix([x, y, z, ...rotation]) {
  const turn = new Quaternion(...rotation).normalize();
  return new Matrix4().compose(new Vector3(x, y, z), turn, new Vector3(1, 1, 1));
}

export class Shape {
  #points;
  #edges;
  #bounds;
  #landmarks;

  constructor(triangles) {
    const { points, edges } = weld(triangles);
    this.#points = points;
    this.#edges = edges;
    this.#bounds = new Box3().setFromPoints(points);
    const extremes = ['x', 'y', 'z'].flatMap((axis) =>
      ['min', 'max'].map((end) => points.find((point) => point[axis] === this.#bounds[end][axis])),
    );
    const middle = extremes.reduce((sum, point) => sum.add(point), new Vector3()).divideScalar(6);
    this.#landmarks = extremes.map((point) => inMaterial(point.clone().lerp(middle, 0.25), triangles));
  }

  /**
   * Six points to follow, in world space at `pose`: in its material, about a quarter of the way in
   * from its outermost ones, and so clear of whatever it lies on.
   */
  landmarks(pose) {
    const matrix = poseMatrix(pose);
    return this.#landmarks.map((point) => point.clone().applyMatrix4(matrix));
  }

  /** Whether it cuts the surfaces at `pose`, and still does when moved `depth` in any direction. */
  sinks(surfaces, pose, depth) {
    const moved = (direction) =>
      new Matrix4().makeTranslation(direction.clone().setLength(depth)).multiply(poseMatrix(pose));
    return (
      this.#cuts(surfaces, poseMatrix(pose)) &&
      DIRECTIONS.every((direction) => this.#cuts(surfaces, moved(direction)))
    );
  }

  #cuts(surfaces, matrix) {
    const { min, max } = this.#bounds.clone().applyMatrix4(matrix);
    const inverse = matrix.clone().invert();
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
