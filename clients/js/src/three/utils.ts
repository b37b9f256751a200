// What the three.js modules share, mostly conversions of the SDK's plain arrays.

import { Matrix4, Mesh, Quaternion, Texture, Vector3, type BufferGeometry, type Material, type Object3D } from 'three';
import type { Pose, Room } from '../index.js';

/** What a world shows: a room, or a replay, which has no `self` and takes no `input`. */
export type Source = Pick<Room, 'users' | 'objects' | 'scene' | 'view'> & Partial<Pick<Room, 'self' | 'sceneName' | 'input' | 'aims' | 'layers'>>;

export type AnyMesh = Mesh<BufferGeometry, Material | Material[]>;

export const UP: Readonly<Vector3> = new Vector3(0, 1, 0);

export function setPose(target: Object3D, pose: Pose): void {
  target.position.fromArray(pose);
  target.quaternion.set(pose[3], pose[4], pose[5], pose[6]).normalize();
}

export function matrixOf([x, y, z, ...rotation]: Pose): Matrix4 {
  return new Matrix4().makeRotationFromQuaternion(new Quaternion(...rotation).normalize()).setPosition(x, y, z);
}

export function toPose(position: Vector3, rotation: Quaternion): Pose {
  return [position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w];
}

/** Lays a rod that runs from 0 to 1 along its own Y between two points. */
export function stretch(rod: Object3D, from: Vector3, to: Vector3): void {
  rod.scale.y = from.distanceTo(to);
  rod.quaternion.setFromUnitVectors(UP, rod.position.subVectors(to, from).normalize());
  rod.position.copy(from);
}

export function meshesOf(root: Object3D): AnyMesh[] {
  const meshes: AnyMesh[] = [];
  root.traverse((node) => {
    if (node instanceof Mesh) meshes.push(node as AnyMesh);
  });
  return meshes;
}

/** Frees what these meshes have on the GPU. */
export function dispose(root: Object3D): void {
  for (const { geometry, material } of meshesOf(root)) {
    geometry.dispose();
    for (const each of [material].flat()) {
      for (const value of Object.values(each)) if (value instanceof Texture) value.dispose();
      each.dispose();
    }
  }
}

const reported = new Set<string>();

/**
 * Runs one part of a frame, and gives nothing if it throws, so that the rest is still drawn. The error
 * is reported as uncaught: once for each place in the code, and not in every frame.
 */
export function guarded<T>(part: () => T): T | undefined {
  try {
    return part();
  } catch (error) {
    if (!reported.has(String(part))) reportError(error);
    reported.add(String(part));
    return undefined;
  }
}
