// A gloved hand: a skinned mesh on the 25 resolved joints.

import * as THREE from 'three';
import type { Hand } from '../index.js';
import { poseJoints, type HandModel } from './hand-model.js';
import { setPose } from './utils.js';

const JOINTS = 25;

type Bone = [from: number, to: number];
/** The joints that each bone runs between, from the wrist outward. */
export const BONES: readonly Readonly<Bone>[] = Array.from({ length: JOINTS - 1 }, (_, i): Bone => [(i + 1) % 5 === 0 ? 0 : i, i + 1]);

const MITTEN = new THREE.SphereGeometry(1, 10, 8).scale(0.045, 0.022, 0.09).translate(0, 0, -0.08);
const CUFF = new THREE.SphereGeometry(1, 20, 12).scale(0.033, 0.026, 0.018).translate(0, 0, 0.014);
const FREE = new THREE.Color('#f2efe9');
const TOUCHING = new THREE.Color('#ffd166');
const GLOVE = new THREE.MeshStandardMaterial({ color: FREE, roughness: 0.65 });
// The skin stays within this reach of the wrist, so its bounds need no upkeep.
const BOUNDS = new THREE.Sphere(new THREE.Vector3(), 0.3);

/** Each vertex takes its colour from the joints that move it, so that all hands can share one geometry. */
function createSkin(colors: readonly THREE.Color[]): THREE.Material {
  const material = new THREE.MeshStandardMaterial({ roughness: GLOVE.roughness });
  material.onBeforeCompile = (shader) => {
    shader.uniforms.jointColors = { value: colors };
    const blend = [...'xyzw'].map((part) => `skinWeight.${part} * jointColors[int(skinIndex.${part})]`).join(' + ');
    shader.vertexShader = `uniform vec3 jointColors[${JOINTS}];\nvarying vec3 jointColor;\n${shader.vertexShader}`.replace('#include <color_vertex>', `jointColor = ${blend};`);
    shader.fragmentShader = `varying vec3 jointColor;\n${shader.fragmentShader}`.replace('#include <color_fragment>', 'diffuseColor.rgb *= jointColor;');
  };
  return material;
}

export class HandMesh extends THREE.Group {
  readonly #colors = Array<THREE.Color>(JOINTS).fill(FREE);
  readonly #skin: THREE.SkinnedMesh<THREE.BufferGeometry, THREE.Material>;
  /** Each joint's, in this group. */
  readonly #frames: THREE.Matrix4[];
  readonly #cuff: THREE.Mesh<THREE.BufferGeometry, THREE.Material>;
  /** Stands in for a distant hand, of which only the wrist is known. */
  readonly #mitten = new THREE.Mesh(MITTEN, GLOVE);

  /** The wrist has the colour `cuff`. */
  constructor(
    private readonly model: HandModel,
    cuff: THREE.Color,
  ) {
    super();
    this.name = model.side;
    // The bones are in no scene, so that their matrices are the hand's own and stay small however far out it is.
    const bones = model.inverses.map(() => new THREE.Bone());
    this.#frames = bones.map(({ matrixWorld }) => matrixWorld);
    this.#skin = new THREE.SkinnedMesh(model.geometry, createSkin(this.#colors));
    Object.assign(this.#skin, { name: 'skin', bindMode: THREE.DetachedBindMode, boundingSphere: BOUNDS });
    this.#skin.bind(new THREE.Skeleton(bones, model.inverses), new THREE.Matrix4());
    this.#cuff = new THREE.Mesh(CUFF, new THREE.MeshStandardMaterial({ color: cuff, roughness: 0.6 }));
    for (const mesh of [this.#skin, this.#cuff, this.#mitten]) this.add(Object.assign(mesh, { castShadow: true }));
  }

  update(hand: Hand | undefined): void {
    this.visible = hand !== undefined;
    this.#skin.visible = this.#cuff.visible = hand?.joints !== undefined;
    this.#mitten.visible = !hand?.joints;
    if (hand?.joints) this.#articulate(hand.joints, hand.touching ?? []);
    else if (hand) setPose(this, hand.wrist);
  }

  override dispose(): void {
    for (const part of [this.#skin.skeleton, this.#skin.material, this.#cuff.material]) part.dispose();
  }

  #articulate(joints: readonly number[], touching: readonly number[]): void {
    this.position.fromArray(joints);
    this.quaternion.identity();
    poseJoints(this.#frames, joints, this.model.side);
    this.#cuff.quaternion.setFromRotationMatrix(this.#frames[0]);
    this.#colors.fill(FREE);
    for (const joint of touching) this.#colors[joint] = TOUCHING;
    // A link that touches ends at its joint, and the skin along it moves with the joint before.
    for (const [from, to] of BONES) if (from > 0 && touching.includes(to)) this.#colors[from] = TOUCHING;
  }
}
