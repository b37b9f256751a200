// Shows what each pointer is on: a ring where the feet would go, or a dot, and a line from a hand that points.

import * as THREE from 'three';
import type { Aim, Pose } from '../index.js';
import { distance } from '../math.js';
import { stretch } from './utils.js';

const LINE = new THREE.CylinderGeometry(0.003, 0.001, 1, 6, 1, true).translate(0, 0.5, 0);
const DOT = new THREE.SphereGeometry(0.008, 12, 8);
const flatMaterial = (color: string) => new THREE.MeshBasicMaterial({ color, toneMapped: false });
const [HOVERING, ALLOWED, REFUSED] = [flatMaterial('white'), flatMaterial('#5cf08a'), flatMaterial('#ff6b5c')];
// A ray that starts this near the eyes is a look, and its line would only be in the way.
const AT_EYES = 0.2;

class AimMarker extends THREE.Group {
  readonly #line = new THREE.Mesh(LINE, HOVERING);
  readonly #dot = new THREE.Mesh(DOT, HOVERING);
  readonly #ring: THREE.Mesh;

  constructor(ring: THREE.BufferGeometry) {
    super();
    this.name = 'aim';
    this.#ring = new THREE.Mesh(ring, HOVERING);
    this.add(this.#line, this.#dot, this.#ring);
  }

  show({ origin, point, action, refusal, pressed }: Aim, head: Pose): void {
    this.position.fromArray(point);
    this.#line.material = this.#dot.material = this.#ring.material = !pressed ? HOVERING : refusal ? REFUSED : ALLOWED;
    this.#line.visible = distance(origin, head) > AT_EYES;
    stretch(this.#line, new THREE.Vector3(...origin).sub(this.position), new THREE.Vector3());
    this.#dot.scale.setScalar(Math.max(distance(head, point), 1));
    this.#ring.visible = action === 'teleport' && !refusal;
  }
}

export class AimMarkers extends THREE.Group {
  readonly #ring: THREE.BufferGeometry;
  readonly #markers: AimMarker[] = [];

  constructor(bodyRadius: number) {
    super();
    this.#ring = new THREE.TorusGeometry(bodyRadius + 0.05, 0.015, 8, 48).rotateX(Math.PI / 2);
  }

  update(aims: readonly Aim[], head: Pose): void {
    while (this.#markers.length < aims.length) this.add((this.#markers[this.#markers.length] = new AimMarker(this.#ring)));
    this.#markers.forEach((marker, i) => {
      marker.visible = i < aims.length;
      if (marker.visible) marker.show(aims[i], head);
    });
  }
}
