// Finds how a shape is turned from its faces, since its placement need not say.

import { Box3, Matrix4, Triangle, Vector3 } from 'three';
import { forEachTriangle, type Surface } from '../surface.js';
import { surfacesIn, type Item } from './ifc-file.js';

export function boundsOf(surfaces: readonly Surface[]): Box3 {
  const bounds = new Box3();
  for (const { geometry } of surfaces) forEachTriangle(geometry, (a, b, c) => bounds.expandByPoint(a).expandByPoint(b).expandByPoint(c));
  return bounds;
}

/** The normal of the largest flat face among those that `counts`. */
export function largestFace(surfaces: readonly Surface[], counts: (normal: Vector3) => boolean = () => true): Vector3 | undefined {
  const planes = new Map<string, { normal: Vector3; area: number }>();
  for (const { geometry } of surfaces) {
    forEachTriangle(geometry, (a, b, c) => {
      const triangle = new Triangle(a, b, c);
      const normal = triangle.getNormal(new Vector3());
      if (normal.lengthSq() === 0 || !counts(normal)) return;
      const key = [...normal, normal.dot(a)].map((value) => Math.round(100 * value) + 0).join();
      (planes.get(key) ?? planes.set(key, { normal, area: 0 }).get(key)!).area += triangle.getArea();
    });
  }
  return [...planes.values()].sort((a, b) => b.area - a.area).at(0)?.normal;
}

/** Its z is square to the largest upright face. */
export function uprightFrameOf(items: readonly Item[]): Matrix4 {
  const frame = new Matrix4().copyPosition(items[0].matrix);
  const wall = largestFace(surfacesIn(frame, items), ({ y }) => Math.abs(y) < 0.01) ?? new Vector3(0, 0, 1);
  return frame.multiply(new Matrix4().makeRotationY(Math.atan2(wall.x, wall.z)));
}
