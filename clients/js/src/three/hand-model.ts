// A hand's mesh, bound to the 25 joints in the way that they are posed from positions alone.

import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { jointOrientations, type Side } from '../index.js';
import { HAND_FILES } from './hand-files.js';
import { meshesOf } from './utils.js';

const FINGER = ['metacarpal', 'phalanx-proximal', 'phalanx-intermediate', 'phalanx-distal', 'tip'];
const JOINT_NAMES = [
  'wrist',
  ...FINGER.filter((part) => part !== 'phalanx-intermediate').map((part) => `thumb-${part}`),
  ...['index', 'middle', 'ring', 'pinky'].flatMap((finger) => FINGER.map((part) => `${finger}-finger-${part}`)),
];
// The solver's fingertip is a ball of about this radius round the last joint, and the skin should end where that does.
const TIP_RADIUS = 0.008;
const FINGER_RADIUS = 0.012;

export interface HandModel {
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
export function poseJoints(frames: readonly THREE.Matrix4[], joints: readonly number[], side: Side): void {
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
