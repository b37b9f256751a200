import { meshesOf, type Prop } from 'holdfast-client/three';
import { Matrix4, Vector3 } from 'three';

/** The corners of an object's triangles in its own frame, three by three and counter-clockwise from outside. */
export function verticesOf(prop: Prop): Vector3[] {
  prop.updateWorldMatrix(true, true);
  const toOwn = prop.matrixWorld.clone().invert();
  return meshesOf(prop).flatMap(({ geometry, matrixWorld }) => {
    const { index } = geometry;
    const positions = geometry.getAttribute('position');
    const place = new Matrix4().multiplyMatrices(toOwn, matrixWorld);
    const length = 3 * Math.floor((index ?? positions).count / 3);
    const corners = Array.from({ length }, (_, i) => new Vector3().fromBufferAttribute(positions, index?.getX(i) ?? i).applyMatrix4(place));
    return place.determinant() < 0 ? corners.reverse() : corners;
  });
}
