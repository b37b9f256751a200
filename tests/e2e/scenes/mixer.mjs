// Holds the keyframes that `inspect` reports against three.js's own AnimationMixer.

import { AnimationClip, AnimationMixer, LoopOnce, Matrix4, Quaternion, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const ONE = new Vector3(1, 1, 1);

/** A jump takes this long, before its time. */
const JUMP_SECONDS = 0.00101;

/** Node.js cannot decode images or Draco, and nodes are found by their numbers. */
function withoutLooks({ json }) {
  json.extensionsUsed = json.extensionsUsed?.filter((name) => !name.includes('draco'));
  json.nodes = json.nodes.map((node, index) => ({ ...node, name: `node${index}`, mesh: undefined, skin: undefined }));
  return { name: 'without_looks' };
}

export function loadGltf(bytes) {
  return new GLTFLoader().register(withoutLooks).parseAsync(new Uint8Array(bytes).buffer, '');
}

export function matrixOf({ position = [0, 0, 0], rotation = [0, 0, 0, 1] }) {
  return new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation).normalize(), ONE);
}

/** As the server blends them. */
function poseAt(keyframes, time) {
  const next = Math.max(1, keyframes.findIndex((key) => key.time >= time));
  const [a, b] = [keyframes[next - 1], keyframes[next]];
  const share = (time - a.time) / (b.time - a.time);
  const mix = (key) => a[key].map((value, i) => value + share * (b[key][i] - value));
  return matrixOf({ position: mix('position'), rotation: mix('rotation') });
}

function tracksOf(clip, node) {
  return clip.tracks.filter(({ name }) => name === `${node.name}.position` || name === `${node.name}.quaternion`);
}

function changes({ values, times }) {
  const width = values.length / times.length;
  return values.some((value, i) => Math.abs(value - values[i % width]) > 1e-5);
}

/**
 * The worst `metres` and `degrees` of one of the report's animated objects, at `samples` times, with
 * all else at rest. `placed` is the matrix of its file's entry in `world`.
 */
export function worstError(gltf, object, { placed = new Matrix4(), samples = 400 } = {}) {
  const scene = gltf.scene.clone();
  const node = scene.getObjectByName(`node${object.node}`);
  const clip = gltf.animations.find((each) => tracksOf(each, node).some(changes));
  const tracks = tracksOf(clip, node);
  const inWorld = () => (node.updateWorldMatrix(true, false), placed.clone().multiply(node.matrixWorld));
  const fromRest = inWorld().invert();
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(new AnimationClip('', clip.duration, tracks)).setLoop(LoopOnce).play();
  const keyTimes = tracks.flatMap(({ times }) => [...times]);
  const worst = { metres: 0, degrees: 0, seconds: Math.abs(clip.duration - object.animation.duration) };
  for (let i = 0; i < samples; i++) {
    const time = (clip.duration * i) / samples;
    if (keyTimes.some((key) => key > time && key - time < JUMP_SECONDS)) continue;
    mixer.setTime(time);
    node.quaternion.normalize(); // One that was stored in bytes is not quite, and would shear.
    const theirs = inWorld().multiply(fromRest).multiply(matrixOf(object));
    const ours = matrixOf(object).multiply(poseAt(object.animation.keyframes, time));
    const [[p, q], [r, s]] = [ours, theirs].map((matrix) => {
      const parts = [new Vector3(), new Quaternion(), new Vector3()];
      matrix.decompose(...parts);
      return parts;
    });
    worst.metres = Math.max(worst.metres, p.distanceTo(r));
    worst.degrees = Math.max(worst.degrees, (q.normalize().angleTo(s.normalize()) * 180) / Math.PI);
  }
  return worst;
}
