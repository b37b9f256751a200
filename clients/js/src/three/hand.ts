// A gloved hand, built on the 25 joints: a ball at each and a rod along each bone.

import type { Hand } from '../index.js';
import * as THREE from 'three';
import { setPose, stretch } from './tools.js';

const JOINTS = 25;
const FINGER_RADII = [0.013, 0.012, 0.0096, 0.0089, 0.0083];
const THUMB_RADII = [0.015, 0.0125, 0.0105, 0.0095];
const RADII = [0.02, ...THUMB_RADII, ...FINGER_RADII, ...FINGER_RADII, ...FINGER_RADII, ...FINGER_RADII];

type Bone = [from: number, to: number];
/** The joints that each bone runs between, from the wrist outward. */
export const BONES: readonly Readonly<Bone>[] = RADII.slice(1).map((_, i): Bone => [(i + 1) % 5 === 0 ? 0 : i, i + 1]);
// Rods that are no bones, but fill the palm out.
const WEBBING: Bone[] = [[6, 11], [11, 16], [16, 21], [1, 5], [2, 5], [5, 11], [10, 16], [15, 21]];
const RODS = [...BONES, ...WEBBING];

const BALL = new THREE.SphereGeometry(1, 16, 12);
const ROD = new THREE.CylinderGeometry(1, 1, 1, 16, 1, true).translate(0, 0.5, 0);
const MITTEN = new THREE.SphereGeometry(1, 10, 8).scale(0.045, 0.022, 0.09).translate(0, 0, -0.08);
const GLOVE = new THREE.MeshStandardMaterial({ roughness: 0.65 });
const FREE = new THREE.Color('#f2efe9');
const TOUCHING = new THREE.Color('#ffd166');

const part = new THREE.Object3D();
const points = RADII.map(() => new THREE.Vector3());

export class HandFigure extends THREE.Group {
  readonly #balls = new THREE.InstancedMesh(BALL, GLOVE, JOINTS);
  readonly #rods = new THREE.InstancedMesh(ROD, GLOVE, RODS.length);
  /** Stands in for a distant hand, of which only the wrist is known. */
  readonly #mitten = new THREE.Mesh(MITTEN, GLOVE);

  /** The wrist has the colour `cuff`. */
  constructor(
    name: string,
    private readonly cuff: THREE.Color,
  ) {
    super();
    this.name = name;
    // Colours have to exist before the shader is compiled.
    for (const mesh of [this.#balls, this.#rods]) mesh.setColorAt(0, FREE);
    // The parts move within this reach of the wrist, so their bounds need no upkeep.
    this.#balls.boundingSphere = this.#rods.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 0.3);
    for (const mesh of [this.#balls, this.#rods, this.#mitten]) this.add(Object.assign(mesh, { castShadow: true }));
  }

  update(hand: Hand | undefined): void {
    this.visible = hand !== undefined;
    this.#balls.visible = this.#rods.visible = hand?.joints !== undefined;
    this.#mitten.visible = !hand?.joints;
    if (hand?.joints) this.#articulate(hand.joints, hand.touching ?? []);
    else if (hand) setPose(this, hand.wrist);
  }

  override dispose(): void {
    this.#balls.dispose();
    this.#rods.dispose();
  }

  #articulate(joints: readonly number[], touching: readonly number[]): void {
    this.position.fromArray(joints);
    this.quaternion.identity();
    points.forEach((point, joint) => {
      point.fromArray(joints, 3 * joint).sub(this.position);
      part.matrix.makeScale(RADII[joint], RADII[joint], RADII[joint]).setPosition(point);
      this.#balls.setMatrixAt(joint, part.matrix);
      this.#balls.setColorAt(joint, touching.includes(joint) ? TOUCHING : joint === 0 ? this.cuff : FREE);
    });
    RODS.forEach(([from, to], i) => {
      part.scale.setScalar(0.99 * Math.min(RADII[from], RADII[to]));
      stretch(part, points[from], points[to]);
      part.updateMatrix();
      this.#rods.setMatrixAt(i, part.matrix);
      this.#rods.setColorAt(i, i < BONES.length && touching.includes(to) ? TOUCHING : FREE);
    });
    for (const mesh of [this.#balls, this.#rods]) {
      mesh.instanceMatrix.needsUpdate = mesh.instanceColor!.needsUpdate = true;
    }
  }
}
