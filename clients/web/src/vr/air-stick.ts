// A thumbstick for a bare hand: pinch the empty air, hold still for a moment, and then move the pinch.

import type { BareHand, Hand } from 'holdfast-client';
import type { Stick } from 'holdfast-client/three';
import * as THREE from 'three';
import { pointOf, UP } from '../math.js';

const [THUMB_TIP, INDEX_TIP] = [4, 9];
// Between the two tips. The gap from one to the other keeps tracking noise from ending a pinch.
const PINCHED = 0.02;
const OPENED = 0.04;
// A pinch that missed an object moves on or opens; one that is meant as a stick stays put this long.
const STILL_SECONDS = 0.3;
const STILL = 0.025;
// From the middle to a full push.
const TRAVEL = 0.07;

const RING = new THREE.TorusGeometry(TRAVEL, 0.0025, 8, 48).rotateX(Math.PI / 2);
const KNOB = new THREE.SphereGeometry(0.012, 16, 12);
const MATERIAL = new THREE.MeshBasicMaterial({ color: '#5cd6ff', toneMapped: false });

/** Drawn as a ring about the place of the pinch. It belongs in tracking space. */
export class AirStick extends THREE.Group {
  readonly #knob = new THREE.Mesh(KNOB, MATERIAL);
  /** `cancelled` is a pinch that was for something else, until it opens. */
  #state: 'open' | 'waiting' | 'held' | 'cancelled' = 'open';
  #since = 0;

  constructor(name: string) {
    super();
    this.name = name;
    this.visible = false;
    this.add(new THREE.Mesh(RING, MATERIAL), this.#knob);
  }

  /** `heading` is the head's yaw in tracking space. Returns nothing unless the stick is held. */
  read(seconds: number, { joints }: BareHand, resolved: Hand | undefined, heading: number): Stick | undefined {
    const [thumb, index] = [pointOf(joints, THUMB_TIP), pointOf(joints, INDEX_TIP)];
    const gap = thumb.distanceTo(index);
    const pinch = thumb.lerp(index, 0.5);
    const touches = Boolean(resolved?.touching?.length);
    if (gap > OPENED) {
      this.#state = 'open';
    } else if (resolved?.holding) {
      this.#state = 'cancelled';
    } else if (this.#state === 'open' && gap < PINCHED) {
      this.#state = 'waiting';
      this.#since = seconds;
      this.position.copy(pinch);
    } else if (this.#state === 'waiting') {
      if (touches || pinch.distanceTo(this.position) > STILL) this.#state = 'cancelled';
      else if (seconds - this.#since > STILL_SECONDS) this.#state = 'held';
    }
    this.visible = this.#state === 'held';
    if (!this.visible) return undefined;
    const push = this.#knob.position.subVectors(pinch, this.position).setY(0).clampLength(0, TRAVEL);
    const { x, z } = push.clone().applyAxisAngle(UP, -heading).divideScalar(TRAVEL);
    return [x, z];
  }

  /** For a hand that is lost, or whose space has jumped: it has to open before it steers again. */
  drop(): void {
    this.#state = 'cancelled';
    this.visible = false;
  }
}
