// The web client draws files where the server collides with them, however they were saved.

import assert from 'node:assert/strict';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { useBrowser } from './support/browser.mjs';
import { sceneFolder, WALLED_FLOOR as FLOOR } from '../support/server-scenes.mjs';
import { serveFor, startServer } from '../support/server.mjs';

const { enter } = useBrowser();

// A surveyed yard, Z-up and hundreds of kilometres from zero, saved on Windows.
const YARD = `\uFEFFmtllib paint\\yard colours.mtl
mtllib lost.mtl
v\t500000.013 4000000.027 20
v\t500008.013 4000000.027 20
v\t500008.013 4000008.027 20
v\t500000.013 4000008.027 20
v\t500000.013 4000008.027 22
usemtl\tpaving
f 1 2 3 \\
4
l 1 3
usemtl lost
f -3 -2 -1
`.replaceAll('\n', '\r\n');
const PAINT = 'newmtl paving\r\nKd 1 0 0\r\nmap_Kd lost.png\r\n';
const MANIFEST = { world: [{ mesh: 'yard #1.OBJ', up: 'z', scale: 2, rotation: [0, 1, 0, 0], position: [0, 5, 0] }] };

test('a far, Z-up OBJ with half its materials missing is drawn in place', async (t) => {
  const folder = await mkdtemp(join(tmpdir(), 'holdfast-'));
  t.after(() => rm(folder, { recursive: true }));
  await mkdir(join(folder, 'paint'));
  const files = { 'yard #1.OBJ': YARD, 'paint/yard colours.mtl': PAINT, 'site.json': JSON.stringify(MANIFEST) };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  const server = await startServer({ args: [join(folder, 'site.json')] });
  t.after(() => server.stop());

  const tab = await enter(t, `${server.url}/?quality=low`, { paint: false });
  const { scene, points, colors } = await tab.evaluate(async () => {
    const { room, world } = window.holdfast;
    const mesh = world.getObjectByName('scenery').getObjectByProperty('isMesh', true);
    const drawn = Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) =>
      world.worldToLocal(mesh.localToWorld(mesh.getVertexPosition(i, world.position.clone()))).toArray(),
    );
    return { scene: await room.scene(), points: drawn, colors: mesh.material.map(({ color }) => color.getHexString()) };
  });
  assert.deepEqual(colors, ['ff0000', 'b4b0a8']);
  for (const bound of ['min', 'max']) {
    const corner = [0, 1, 2].map((axis) => Math[bound](...points.map((point) => point[axis])));
    const error = Math.hypot(...corner.map((value, axis) => value - scene[bound][axis]));
    assert.ok(error < 1e-3, `${corner} is not ${scene[bound]}`);
  }
});

const SQUARE = Buffer.from(new Float32Array([-2, 0, -2, -2, 0, 2, 2, 0, 2, 2, 0, -2]).buffer);
const TRIANGLES = [0, 1, 2, 0, 2, 3];

/** The square as a sequential Draco 2.2 mesh: 2 faces, 4 points, and their positions as attribute 0. */
const DRACO = Buffer.concat([Buffer.from('DRACO'), Buffer.from([2, 2, 1, 0, 0, 0, 2, 4, 1, ...TRIANGLES, 1, 1, 0, 9, 3, 0, 0, 0]), SQUARE]);

/** Its six corners in meshopt's vertex codec: for each of 12 bytes, one group of 16 zigzag differences. */
function meshoptCorners() {
  const byteOf = (corner, k) => (corner in TRIANGLES ? SQUARE[12 * TRIANGLES[corner] + k] : 0);
  const zigzag = (difference) => (difference << 1) ^ ((difference << 24) >> 31);
  const group = (k) => Array.from({ length: 16 }, (_, i) => zigzag(byteOf(i, k) - byteOf(i - 1, k)));
  return Buffer.from([0xa0, ...Array.from({ length: 12 }, (_, k) => [3, ...group(k)]).flat(), ...new Array(32).fill(0)]);
}

function compressedSquares() {
  const corners = meshoptCorners();
  const stored = (bytes) => ({ uri: `data:application/octet-stream;base64,${bytes.toString('base64')}`, byteLength: bytes.length });
  const points = (count) => ({ componentType: 5126, count, type: 'VEC3', min: [-2, 0, -2], max: [2, 0, 2] });
  const meshopt = { buffer: 1, byteLength: corners.length, byteStride: 12, count: 6, mode: 'ATTRIBUTES' };
  const draco = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION: 0 } } };
  const extensions = ['KHR_draco_mesh_compression', 'EXT_meshopt_compression'];
  return {
    asset: { version: '2.0' },
    extensionsUsed: extensions,
    extensionsRequired: extensions,
    scenes: [{ nodes: [0, 1] }],
    nodes: [{ mesh: 0 }, { mesh: 1, translation: [4, 0, 0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1, extensions: draco }] }, { primitives: [{ attributes: { POSITION: 2 } }] }],
    accessors: [points(4), { componentType: 5123, count: 6, type: 'SCALAR' }, { ...points(6), bufferView: 1 }],
    bufferViews: [
      { buffer: 0, byteLength: DRACO.length },
      { buffer: 2, byteLength: 72, byteStride: 12, extensions: { EXT_meshopt_compression: meshopt } },
    ],
    buffers: [stored(DRACO), stored(corners), { byteLength: 72, extensions: { EXT_meshopt_compression: { fallback: true } } }],
  };
}

test('Draco and meshopt meshes are decoded, with decoders that come from the server', async (t) => {
  const folder = sceneFolder({ 'squares.gltf': compressedSquares() });
  t.after(folder.remove);
  const server = await startServer({ args: [folder.path('squares.gltf')] });
  t.after(() => server.stop());
  const tab = await enter(t, `${server.url}/?quality=low`, { paint: false });
  const meshes = await tab.evaluate(() =>
    window.holdfast.world.scenery.getObjectsByProperty('isMesh', true).map(({ geometry }) => [...(geometry.index ? geometry.toNonIndexed() : geometry).attributes.position.array]),
  );
  const corners = TRIANGLES.flatMap((corner) => [0, 4, 8].map((offset) => SQUARE.readFloatLE(12 * corner + offset)));
  assert.deepEqual(meshes, [corners, corners]);
  assert.ok(tab.requests.includes(`${server.url}/decoders/draco_decoder.wasm`));
  assert.deepEqual(tab.problems, []);
});

test('a mesh cannot have its viewers fetch anything from another site', async (t) => {
  const other = await serveFor(t);
  const host = new URL(other.url).host;
  const uris = [`http://${host}/a.png`, `//${host}/b.png`];
  const squares = compressedSquares();
  squares.meshes.forEach(({ primitives }, material) => (primitives[0].material = material));
  const materials = uris.map((_, index) => ({ pbrMetallicRoughness: { baseColorTexture: { index } } }));
  const folder = sceneFolder({
    'squares.gltf': { ...squares, materials, textures: uris.map((_, source) => ({ source })), images: uris.map((uri) => ({ uri })) },
    // A Windows share, under a name that never resolves.
    'floor.obj': `mtllib floor.mtl\nusemtl shared\n${FLOOR}`,
    'floor.mtl': 'newmtl shared\nmap_Kd \\\\share.invalid\\maps\\c.png\n',
    'site.json': { world: [{ mesh: 'squares.gltf' }, { mesh: 'floor.obj' }] },
  });
  t.after(folder.remove);
  const server = await serveFor(t, { args: [folder.path('site.json')] });
  const tab = await enter(t, `${server.url}/?quality=low`, { paint: false });
  assert.deepEqual(tab.requests.filter((url) => !url.includes(`//127.0.0.1:${server.port}/`)), []);
  for (const mesh of [0, 1]) assert.ok(tab.requests.some((url) => url.endsWith(`/files/${mesh}/.elsewhere`)));
});
