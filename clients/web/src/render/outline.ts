// A line round an object: the inside of a slightly larger copy, which shows only past its edges.

import type { Prop } from 'holdfast-client/three';
import * as THREE from 'three';
import { mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';
import { verticesOf } from './vertices.js';

// Its width as an angle, and the most in metres, beyond which it would bury a thin thing.
const WIDTH = 0.005;
const MAX_WIDTH = 0.009;

export class Outline extends THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial> {
  constructor(prop: Prop) {
    // With the corners joined and no hard edges, the copy grows without coming apart.
    const geometry = mergeVertices(new THREE.BufferGeometry().setFromPoints(verticesOf(prop)));
    geometry.computeVertexNormals();
    // It is not quite opaque, since through glass all of it is seen.
    super(geometry, new THREE.MeshBasicMaterial({ side: THREE.BackSide, toneMapped: false, transparent: true, opacity: 0.9 }));
    this.name = `outline:${prop.object.name}`;
    this.material.onBeforeCompile = (shader) => {
      const grow = `transformed += normal * min(${WIDTH} * length((modelViewMatrix * vec4(position, 1.0)).xyz), ${MAX_WIDTH});`;
      shader.vertexShader = shader.vertexShader.replace('#include <begin_vertex>', `$&\n${grow}`);
    };
  }
}
