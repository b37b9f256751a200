// A plain figure to judge a model's size by.

import * as THREE from 'three';

export const PERSON_HEIGHT = 1.8;

/** It stands on the origin, and faces -Z. */
export function createPerson(): THREE.Object3D {
  const material = new THREE.MeshLambertMaterial({ color: '#ff7a1a', emissive: '#7a2e00' });
  // What a wall hides of it still shows faintly.
  const hidden = new THREE.MeshBasicMaterial({ color: material.color, transparent: true, opacity: 0.35, depthTest: false });
  const part = (radius: number, x: number, bottom: number, top: number) => new THREE.CapsuleGeometry(radius, top - bottom - 2 * radius, 6, 12).translate(x, (bottom + top) / 2, 0);
  const limbs = [-1, 1].flatMap((side) => [part(0.08, 0.095 * side, 0, 1), part(0.05, 0.235 * side, 0.76, 1.48)]);
  const parts = [part(0.105, 0, 1.55, PERSON_HEIGHT), part(0.14, 0, 0.82, 1.54).scale(1.4, 1, 0.9), ...limbs];
  return new THREE.Group().add(...parts.flatMap((geometry) => [new THREE.Mesh(geometry, material), new THREE.Mesh(geometry, hidden)]));
}
