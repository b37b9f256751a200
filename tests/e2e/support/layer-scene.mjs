// A yard with three layers: a `partition` across it at z = -2, the `sign` on that, and a `deck` at x = 4.

import { sceneFolder } from './server-scenes.mjs';
import { box } from './storage-scene.mjs';

// A unit cube that stands on its origin.
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => [(i & 1) - 0.5, (i >> 1) & 1, (i >> 2) - 0.5]);
const FACES = ['0231', '4576', '0154', '2673', '0462', '1375'].flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
const CUBE = Buffer.from(new Float32Array(FACES.flatMap((i) => CORNERS[i])).buffer);
const COLORS = [[0.4, 0.4, 0.4], [0.8, 0, 0], [0, 0, 0.8]];

const YARD = {
  asset: { version: '2.0' },
  scenes: [{ nodes: [0, 1] }],
  nodes: [
    { name: 'floor', mesh: 0, translation: [0, -0.1, 0], scale: [14, 0.1, 14] },
    { name: 'partition', mesh: 1, translation: [0, 0, -2], scale: [4, 3, 0.1], children: [2], extras: { layer: 'partition' } },
    { name: 'sign', mesh: 2, translation: [-0.25, 0.7, 1], scale: [0.2, 0.1, 0.5], extras: { layer: 'sign' } },
  ],
  meshes: COLORS.map((_, material) => ({ primitives: [{ attributes: { POSITION: 0 }, material }] })),
  materials: COLORS.map((color) => ({ pbrMetallicRoughness: { baseColorFactor: [...color, 1] } })),
  accessors: [{ bufferView: 0, componentType: 5126, count: 36, type: 'VEC3', min: [-0.5, 0, -0.5], max: [0.5, 1, 0.5] }],
  bufferViews: [{ buffer: 0, byteLength: CUBE.length }],
  buffers: [{ uri: `data:application/octet-stream;base64,${CUBE.toString('base64')}`, byteLength: CUBE.length }],
};

export const LAYERED_SCENE = {
  world: [{ mesh: 'yard.gltf' }, { mesh: 'deck.obj', position: [4, 0.95, 0], layer: 'deck' }],
  spawn: [{ position: [0, 0, 0] }],
  objects: [{ name: 'tin', mesh: 'tin.obj', position: [4.5, 1.05, 0] }],
};

export const layersFolder = () => sceneFolder({ 'site.json': LAYERED_SCENE, 'yard.gltf': YARD, 'deck.obj': box(2, 0.1, 2), 'tin.obj': box(0.1, 0.1, 0.1) });

/** The names of those that are off, from a list of `{name, on}` or the SDK's map. */
export const namesOff = (layers) => [...layers].map((layer) => (layer.name ? [layer.name, layer.on] : layer)).flatMap(([name, on]) => (on ? [] : name));
