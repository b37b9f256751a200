// three.js draws every OBJ face as a fan, which would fill in a notch or a window that the server
// leaves open. So concave faces are cut into triangles first.

import { ShapeUtils, Vector2, Vector3 } from 'three';

const POLYGON = /^f(?: \S+){4}/m;
export const VERTEX = /^v (\S+) (\S+) (\S+)/gm;
const VERTEX_OR_POLYGON = /^v |^f((?: \S+){4,})/gm;

/** The corners as seen along the axis nearest to the face's normal, running counter-clockwise. */
function flatten(points: Vector3[]): Vector2[] {
  const spokes = points.map((point) => point.clone().sub(points[0]));
  const sum = new Vector3();
  for (let i = 2; i < spokes.length; i++) sum.add(spokes[i - 1].clone().cross(spokes[i]));
  const sizes = sum.toArray().map(Math.abs);
  const along = sizes.indexOf(Math.max(...sizes));
  const sign = Math.sign(sum.getComponent(along));
  const [u, v] = [(along + 1) % 3, (along + 2) % 3];
  return spokes.map((spoke) => new Vector2(spoke.getComponent(u), sign * spoke.getComponent(v)));
}

function isConvex(outline: Vector2[]): boolean {
  const ring = [...outline, outline[0], outline[1]];
  return outline.every((_, i) => ShapeUtils.area(ring.slice(i, i + 3)) > 0);
}

/** Takes and gives the text of an OBJ file, with single spaces between its words. */
export function splitConcaveFaces(text: string): string {
  if (!POLYGON.test(text)) return text;
  const coordinates: number[] = [];
  for (const [, x, y, z] of text.matchAll(VERTEX)) coordinates.push(Number(x), Number(y), Number(z));
  let verticesSoFar = 0;
  const locate = (corner: string) => {
    const number = parseInt(corner, 10);
    return new Vector3().fromArray(coordinates, 3 * (number < 0 ? verticesSoFar + number : number - 1));
  };
  return text.replace(VERTEX_OR_POLYGON, (statement, list: string | undefined) => {
    if (!list) {
      verticesSoFar++;
      return statement;
    }
    const corners = list.trim().split(' ');
    const outline = flatten(corners.map(locate));
    if (isConvex(outline)) return statement;
    const triangles = ShapeUtils.triangulateShape(outline, []);
    return triangles.map((triangle) => `f ${triangle.map((index) => corners[index]).join(' ')}`).join('\n');
  });
}
