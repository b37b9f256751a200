// Coloured lines that are drawn afresh each frame. WebGL's own are one pixel wide, too thin for a headset.

import * as THREE from 'three';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';

const NUMBERS = 6;

export class Lines extends LineSegments2 {
  #ends = new Float32Array(0);
  #colors = new Float32Array(0);
  #count = 0;

  /** `width` is in pixels. With `throughWalls`, nothing hides them. */
  constructor(width: number, throughWalls = false) {
    // Being "transparent" has them drawn after everything solid.
    const material = new LineMaterial({ linewidth: width, vertexColors: true, depthTest: !throughWalls, transparent: throughWalls });
    super(new LineSegmentsGeometry(), Object.assign(material, { toneMapped: false }));
    this.frustumCulled = false;
    this.#grow(64);
    this.end();
  }

  /** Starts anew. Points are kept relative to `near`, so that single precision is enough far from zero. */
  begin(near: THREE.Vector3): void {
    this.position.copy(near);
    this.#count = 0;
  }

  segment(from: THREE.Vector3, to: THREE.Vector3, color: THREE.Color): void {
    if (NUMBERS * this.#count === this.#ends.length) this.#grow(2 * this.#count);
    const at = NUMBERS * this.#count++;
    const { x, y, z } = this.position;
    this.#ends.set([from.x - x, from.y - y, from.z - z, to.x - x, to.y - y, to.z - z], at);
    color.toArray(this.#colors, at);
    color.toArray(this.#colors, at + 3);
  }

  /** An edge joins two corners whose indexes differ in one bit. */
  box(corners: THREE.Vector3[], color: THREE.Color): void {
    corners.forEach((corner, index) => {
      for (const bit of [1, 2, 4]) if (!(index & bit)) this.segment(corner, corners[index | bit], color);
    });
  }

  end(): void {
    this.geometry.instanceCount = this.#count;
    for (const name of ['instanceStart', 'instanceColorStart']) this.geometry.getAttribute(name).needsUpdate = true;
  }

  #grow(capacity: number): void {
    const [ends, colors] = [this.#ends, this.#colors];
    (this.#ends = new Float32Array(NUMBERS * capacity)).set(ends);
    (this.#colors = new Float32Array(NUMBERS * capacity)).set(colors);
    this.geometry.dispose();
    this.geometry = new LineSegmentsGeometry().setPositions(this.#ends).setColors(this.#colors);
  }
}
