// A gloved hand: a skinned mesh on the 25 resolved joints.

import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { jointOrientations, type Hand, type Side } from '../index.js';
import { HAND_FILES } from './hand-files.js';
import { meshesOf, setPose } from './utils.js';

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

const FINGER = ['metacarpal', 'phalanx-proximal', 'phalanx-intermediate', 'phalanx-distal', 'tip'];
const JOINT_NAMES = [
  'wrist',
  ...FINGER.filter((part) => part !== 'phalanx-intermediate').map((part) => `thumb-${part}`),
  ...['index', 'middle', 'ring', 'pinky'].flatMap((finger) => FINGER.map((part) => `${finger}-finger-${part}`)),
];
// The solver's fingertip is a ball of about this radius round the last joint, and the skin should end where that does.
const TIP_RADIUS = 0.008;
const FINGER_RADIUS = 0.012;

/** A hand's geometry, bound to the joints in the way that they are posed from positions alone. */
interface HandModel {
  side: Side;
  /** Its skin indexes are the protocol's joints. */
  geometry: THREE.BufferGeometry;
  /** Of each joint's frame in the geometry. */
  inverses: THREE.Matrix4[];
}

export type HandModels = Record<Side, HandModel>;

const isTip = (joint: number) => joint % 5 === 4;
const [position, next, rotation, scale] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Quaternion(), new THREE.Vector3()];

/**
 * Sets each joint's frame, with the wrist at the origin. A frame is as long as its bone, which fits
 * the skin to any user's fingers.
 */
function poseJoints(frames: readonly THREE.Matrix4[], joints: readonly number[], side: Side): void {
  jointOrientations(joints, side).forEach((turn, joint) => {
    position.fromArray(joints, 3 * joint);
    const beyond = isTip(joint + 1) ? TIP_RADIUS : 0;
    const length = joint === 0 || isTip(joint) ? 1 : Math.max(next.fromArray(joints, 3 * joint + 3).distanceTo(position) + beyond, 1e-3);
    frames[joint].compose(position.sub(next.fromArray(joints)), rotation.fromArray(turn), scale.set(1, 1, length));
  });
}

/** Files put the last joint anywhere in the fingertip. */
function fitTip(tip: THREE.Vector3, before: THREE.Vector3, skin: THREE.BufferAttribute | THREE.InterleavedBufferAttribute): void {
  const bone = new THREE.Ray(before, tip.clone().sub(before).normalize());
  let length = 0;
  for (let i = 0; i < skin.count; i++) {
    if (bone.distanceToPoint(position.fromBufferAttribute(skin, i)) < FINGER_RADIUS) length = Math.max(length, position.sub(before).dot(bone.direction));
  }
  bone.at(length - TIP_RADIUS, tip);
}

async function load(side: Side): Promise<HandModel> {
  const { scene } = await new GLTFLoader().parseAsync(HAND_FILES[side].slice().buffer, '');
  const [{ geometry, skeleton }] = meshesOf(scene) as THREE.SkinnedMesh[];
  const jointOf = skeleton.bones.map(({ name }) => JOINT_NAMES.indexOf(name));
  const indexes = geometry.attributes.skinIndex.array;
  indexes.forEach((bone, i) => (indexes[i] = jointOf[bone]));
  const points = JOINT_NAMES.map((_, joint) => new THREE.Vector3().setFromMatrixPosition(skeleton.boneInverses[jointOf.indexOf(joint)].clone().invert()));
  points.forEach((point, joint) => isTip(joint) && fitTip(point, points[joint - 1], geometry.attributes.position));
  geometry.translate(...points[0].clone().negate().toArray());
  const frames = points.map(() => new THREE.Matrix4());
  poseJoints(frames, points.flatMap((point) => point.toArray()), side);
  return { side, geometry, inverses: frames.map((frame) => frame.invert()) };
}

export async function loadHandModels(): Promise<HandModels> {
  return { left: await load('left'), right: await load('right') };
}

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
