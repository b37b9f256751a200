// Random glTF animations under random ancestors, against three.js's AnimationMixer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { inspectReport } from '../support/inspect.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { seeded } from '../support/seeded.mjs';
import { loadGltf, matrixOf, worstError } from './mixer.mjs';

const { here, save } = scratchFolder();

const TYPES = new Map([[Int16Array, 5122], [Float32Array, 5126]]);
const SHAPES = { 1: 'SCALAR', 3: 'VEC3', 4: 'VEC4' };

class Glb {
  json = { asset: { version: '2.0' }, scenes: [{ nodes: [] }], nodes: [], accessors: [], bufferViews: [], animations: [] };
  #binary = Buffer.alloc(0);

  constructor() {
    this.json.meshes = [{ primitives: [{ attributes: { POSITION: this.accessor(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]), 3) } }] }];
  }

  #view(array) {
    const byteOffset = this.#binary.length;
    this.#binary = Buffer.concat([this.#binary, Buffer.from(array.buffer), Buffer.alloc(-array.byteLength & 3)]);
    return { bufferView: this.json.bufferViews.push({ buffer: 0, byteOffset, byteLength: array.byteLength }) - 1 };
  }

  accessor(array, width, sparse = false) {
    const count = array.length / width;
    const indices = sparse && { ...this.#view(new Uint16Array(count).map((_, i) => i)), componentType: 5123 };
    const data = sparse ? { sparse: { count, indices, values: this.#view(array) } } : this.#view(array);
    const normalized = !(array instanceof Float32Array);
    return this.json.accessors.push({ ...data, count, type: SHAPES[width], componentType: TYPES.get(array.constructor), normalized }) - 1;
  }

  bytes() {
    const text = JSON.stringify({ ...this.json, buffers: [{ byteLength: this.#binary.length }] });
    const json = Buffer.from(text + ' '.repeat(-text.length & 3));
    const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
    const header = words(0x46546c67, 2, 28 + json.length + this.#binary.length, json.length, 0x4e4f534a);
    return Buffer.concat([header, json, words(this.#binary.length, 0x4e4942), this.#binary]);
  }
}

function randomScene(seed, { even }) {
  const random = seeded(seed);
  const between = (low, high) => low + (high - low) * random();
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const numbers = (count, size) => Array.from({ length: count }, () => between(-size, size));
  const turn = () => new Quaternion(...numbers(4, 1)).normalize().toArray();
  const scale = (uniform, size = between(0.5, 2)) => [0, 1, 2].map(() => pick(1, 1, -1) * (uniform ? size : between(0.5, 2)));
  const pose = (uniform) => ({ translation: numbers(3, 3), rotation: turn(), scale: scale(uniform) });
  const glb = new Glb();

  function addChannel(clip, node, path, interpolation) {
    let time = pick(0, between(0, 1));
    const times = Array.from({ length: pick(2, 3, 6) }, (_, i) => (time += i && between(0.1, 1.5)));
    const [width, value] = path === 'rotation' ? [4, turn] : [3, () => numbers(3, 3)];
    const cubic = interpolation === 'CUBICSPLINE';
    const values = times.flatMap(() => (cubic ? [...numbers(width, 0.5), ...value(), ...numbers(width, 0.5)] : value()));
    const [Type, range] = path === 'rotation' && !cubic ? pick([Float32Array], [Int16Array, 32767]) : [Float32Array];
    const output = glb.accessor(new Type(range ? values.map((each) => Math.round(each * range)) : values), width, random() < 0.3);
    const sampler = clip.samplers.push({ input: glb.accessor(new Float32Array(times), 1), output, interpolation }) - 1;
    clip.channels.push({ sampler, target: { node, path } });
  }

  // Each tree is a still node, an animated one with no mesh, and an animated one with a mesh.
  for (const interpolation of ['LINEAR', 'STEP', 'CUBICSPLINE']) {
    const first = glb.json.nodes.length;
    glb.json.scenes[0].nodes.push(first);
    glb.json.nodes.push({ ...pose(even), children: [first + 1] }, { ...pose(even), children: [first + 2] }, { ...pose(false), mesh: 0 });
    const clip = { samplers: [], channels: [] };
    addChannel(clip, first + 1, even ? 'rotation' : 'translation', interpolation);
    addChannel(clip, first + 2, 'translation', pick('LINEAR', interpolation));
    if (even) addChannel(clip, first + 2, 'rotation', interpolation);
    glb.json.animations.push(clip);
  }
  return { bytes: glb.bytes(), entry: { up: pick('y', 'z'), scale: scale(even), rotation: turn(), position: numbers(3, 50) } };
}

async function assertFollows(seed, options) {
  const { bytes, entry } = randomScene(seed, options);
  const report = inspectReport([save('scene.json', { world: [{ mesh: save('moving.glb', bytes), ...entry }] })], here);
  assert.deepEqual(report.warnings.filter((warning) => warning.includes('node')), []);
  assert.equal(report.objects.filter(({ animation }) => animation?.loops).length, 6);
  const placed = matrixOf(entry).scale(new Vector3(...entry.scale));
  if (entry.up === 'z') placed.multiply(new Matrix4().makeRotationX(-Math.PI / 2));
  const gltf = await loadGltf(bytes);
  for (const object of report.objects) {
    const { metres, degrees, seconds } = worstError(gltf, object, { placed });
    assert.ok(metres <= 0.001 && degrees <= 0.1 && seconds < 1e-6, `seed ${seed}, node ${object.node}: ${metres} m, ${degrees}°, ${seconds} s`);
  }
}

test('keyframes stay within 1 mm and 0.1° of every kind of curve, also mirrored and Z-up', async () => {
  for (let seed = 1; seed <= 12; seed++) await assertFollows(seed * 7919, { even: true });
});

test('a move is as exact under unevenly scaled ancestors', async () => {
  for (let seed = 1; seed <= 6; seed++) await assertFollows(seed * 104729, { even: false });
});
