// Morph targets and skins, worked into a geometry as the server works them into its triangles. Neither is ever
// animated, so what comes out is a plain mesh, which is culled, picked and carried like any other.

import { BufferAttribute, BufferGeometry, Matrix3, Matrix4, Vector3, Vector4 } from 'three';
import type { Attribute } from './accessor.js';

export interface MorphTarget {
  weight: number;
  position?: Attribute;
  normal?: Attribute;
}

// As many as the server reads.
const MOST_SETS = 8;

function jointSets({ attributes }: BufferGeometry): [joints: Attribute, weights: Attribute][] {
  const sets: [Attribute, Attribute][] = [];
  for (let i = 0; i < MOST_SETS; i++) {
    const [joints, weights] = (i === 0 ? ['skinIndex', 'skinWeight'] : [`joints_${i}`, `weights_${i}`]).map((name) => attributes[name] as Attribute | undefined);
    if (!joints || !weights) break;
    sets.push([joints, weights]);
  }
  return sets;
}

const [places, shares] = [new Vector4(), new Vector4()];

/** Weights that do not add up to 1 are taken as shares. With none, the first joint has the vertex. */
function blend(result: Matrix4, joints: readonly Matrix4[], sets: [Attribute, Attribute][], vertex: number): void {
  const sum = result.elements.fill(0);
  let total = 0;
  for (const set of sets) {
    places.fromBufferAttribute(set[0] as BufferAttribute, vertex);
    shares.fromBufferAttribute(set[1] as BufferAttribute, vertex);
    for (let i = 0; i < 4; i++) {
      const [joint, weight] = [joints[places.getComponent(i)] as Matrix4 | undefined, shares.getComponent(i)];
      if (!joint || weight === 0) continue;
      for (let k = 0; k < 16; k++) sum[k] += weight * joint.elements[k];
      total += weight;
    }
  }
  if (total === 0) result.copy(joints[sets[0][0].getX(vertex)] ?? new Matrix4());
  else result.multiplyScalar(1 / total);
}

/** `joints` lead from the mesh's space to its node's, and are empty with no skin. Returns `source` itself if nothing moves it. */
export function deform(source: BufferGeometry, targets: readonly MorphTarget[], joints: readonly Matrix4[]): BufferGeometry {
  const sets = joints.length > 0 ? jointSets(source) : [];
  if (sets.length === 0 && targets.length === 0) return source;
  const result = Object.assign(new BufferGeometry().setIndex(source.index), { attributes: { ...source.attributes }, userData: source.userData });
  const { count } = source.attributes.position;
  const names = (['position', 'normal', 'tangent'] as const).filter((name) => source.hasAttribute(name));
  for (const name of names) result.setAttribute(name, new BufferAttribute(new Float32Array(count * source.attributes[name].itemSize), source.attributes[name].itemSize));
  const [matrix, normalMatrix, vector, move] = [new Matrix4(), new Matrix3(), new Vector3(), new Vector3()];
  for (let vertex = 0; vertex < count; vertex++) {
    if (sets.length > 0) blend(matrix, joints, sets, vertex);
    for (const name of names) {
      vector.fromBufferAttribute(source.attributes[name], vertex);
      for (const target of targets) {
        const moves = name === 'tangent' ? undefined : target[name];
        if (moves) vector.addScaledVector(move.fromBufferAttribute(moves, vertex), target.weight);
      }
      if (name === 'position') vector.applyMatrix4(matrix);
      // A joint that mirrors turns the triangles round, and their normals have to follow.
      else if (name === 'normal') vector.applyNormalMatrix(normalMatrix.getNormalMatrix(matrix)).multiplyScalar(matrix.determinant() < 0 ? -1 : 1);
      else result.attributes.tangent.setW(vertex, source.attributes.tangent.getW(vertex));
      if (name === 'tangent') vector.transformDirection(matrix);
      result.attributes[name].setXYZ(vertex, vector.x, vector.y, vector.z);
    }
  }
  return result;
}
