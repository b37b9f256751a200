// The web client draws files where the server collides with them, however they were saved.

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { Gltf } from '../scenes/support/gltf-builder.mjs';
import { serveFor } from '../support/server.mjs';
import { sceneFolder, WALLED_FLOOR as FLOOR } from '../support/server-scenes.mjs';
import { paintFrame, until, useBrowser } from './support/browser.mjs';
import { click, hint, takeMouse } from './support/mouse.mjs';
import { openPane, outcome, press } from './support/panel.mjs';

const { enter } = useBrowser();

/** Serves the first of these files, which are bytes, text or JSON, and enters its room. */
async function enterScene(t, files, options, query = '') {
  const folder = sceneFolder({});
  t.after(folder.remove);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(folder.path(name)), { recursive: true });
    writeFileSync(folder.path(name), content.constructor === Object ? JSON.stringify(content) : content);
  }
  const server = await serveFor(t, { args: [folder.path(Object.keys(files)[0])] });
  return enter(t, `${server.url}/?quality=low${query}`, options);
}

const colorsOf = (tab) => tab.evaluate(() => [window.holdfast.world.scenery.getObjectByProperty('isMesh', true).material].flat().map(({ color }) => color.getHexString()));

/** The corners of the triangles that are drawn for a named thing, in its own frame. */
function cornersOf(tab, name) {
  return tab.evaluate((wanted) => {
    const thing = window.holdfast.world.getObjectByName(wanted);
    return thing.getObjectsByProperty('isMesh', true).flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) =>
        thing.worldToLocal(mesh.localToWorld(mesh.getVertexPosition(i, thing.position.clone()))).toArray(),
      ),
    );
  }, name);
}

function assertBounds(points, expected) {
  for (const bound of ['min', 'max']) {
    const corner = [0, 1, 2].map((axis) => Math[bound](...points.map((point) => point[axis])));
    const error = Math.hypot(...corner.map((value, axis) => value - expected[bound][axis]));
    assert.ok(error < 1e-3, `${expected.name}: ${corner} is not ${expected[bound]}`);
  }
}

// A unit cube that stands on its origin.
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [(i & 1) - 0.5, (i >> 1) & 1, (i >> 2) - 0.5]);
const FACES = ['0231', '4576', '0154', '2673', '0462', '1375'].flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
const CUBE = Buffer.from(new Float32Array(FACES.flatMap((i) => CORNERS.slice(3 * i, 3 * i + 3))).buffer);
const [GREY, RED] = [0, 1];

const SHED = {
  asset: { version: '2.0' },
  scenes: [{ nodes: [0, 1, 2, 4, 6] }],
  nodes: [
    { name: 'floor', mesh: GREY, translation: [0, -0.1, 0], scale: [6, 0.1, 6] },
    { name: 'bench', mesh: GREY, translation: [0, 0, -0.8], scale: [1, 0.9, 0.6], extras: { collider: 'box' } },
    {
      name: 'tin',
      mesh: RED,
      translation: [0, 0.9, -0.65],
      scale: [0.08, 0.1, 0.08],
      children: [3],
      extras: { mass: 1 },
    },
    { name: 'knob', mesh: RED, translation: [0, 1, 0], scale: [0.3, 0.3, 0.3] },
    // Its parent mirrors and shears the door. three.js would move a node for another tool's `pivot`.
    { translation: [2, 0, -2], scale: [-1, 1, 2], children: [5], extras: { pivot: [1, 1, 1] } },
    { name: 'door', mesh: RED, rotation: [0, 0.6, 0, 0.8], scale: [0.9, 2, 0.05], extras: { joint: 'hinge' } },
    { name: 'start', extras: { spawn: 1 } },
  ],
  meshes: [GREY, RED].map((material) => ({ primitives: [{ attributes: { POSITION: 0 }, material }] })),
  materials: [0.5, 0].map((rest) => ({ pbrMetallicRoughness: { baseColorFactor: [0.5, rest, rest, 1] } })),
  accessors: [
    { bufferView: 0, componentType: 5126, count: 36, type: 'VEC3', min: [-0.5, 0, -0.5], max: [0.5, 1, 0.5] },
  ],
  bufferViews: [{ buffer: 0, byteLength: CUBE.length }],
  buffers: [{ uri: `data:application/octet-stream;base64,${CUBE.toString('base64')}`, byteLength: CUBE.length }],
};
const SITE = {
  world: [{ mesh: 'shed.gltf' }, { mesh: 'shed.gltf', up: 'z', scale: [2, 1, 3], position: [20, 0, 0] }],
  spawn: [{}],
};

test('nodes that are objects leave the scenery, keep their shapes, and can be carried', async (t) => {
  const tab = await enterScene(t, { 'site.json': SITE, 'shed.gltf': SHED });
  const objects = await tab.evaluate(() => [...window.holdfast.room.objects.values()]);
  assert.deepEqual(
    objects.map(({ name }) => name),
    ['tin', 'door', 'tin-2', 'door-2'],
  );
  for (const object of objects) assertBounds(await cornersOf(tab, `object:${object.name}`), object);
  const scenery = await cornersOf(tab, 'scenery');
  assert.equal(scenery.length, 2 * 2 * FACES.length, 'only two floors and two benches');
  assertBounds(scenery, await tab.evaluate(() => window.holdfast.room.scene()));

  const aim = await takeMouse(tab);
  await aim([0, 0.95, -0.65]);
  await hint(tab, 'Click to pick up the tin');
  await click(tab);
  await hint(tab, 'Click to put it down · Q to throw it');
  await until(tab, () => window.drawn('object:tin', 'knob').y > 1.1);
  assert.deepEqual(tab.problems, []);
});

test('a part is drawn once, with its own object, and an animation where it is solid', async (t) => {
  const keys = Buffer.from(new Float32Array([0, 4, 8, 0, 0, -3, 0, 2, -3, 0, 0, -3]).buffer);
  const tab = await enterScene(t, {
    'hoist.gltf': {
      ...SHED,
      scenes: [{ nodes: [0, 1, 5] }],
      nodes: [
        SHED.nodes[0],
        { name: 'cage', mesh: GREY, translation: [0, 0, -3], children: [2, 4] },
        { name: 'hatch', mesh: RED, translation: [0, 1, 0], scale: [0.5, 0.1, 0.5], children: [3], extras: { joint: 'hinge' } },
        { name: 'plug', mesh: RED, translation: [0, 1, 0], scale: [0.2, 1, 0.2], extras: { mass: 1 } },
        { name: 'spare', mesh: RED, translation: [0.8, 0, 0], scale: [0.2, 0.2, 0.2], extras: { mass: 1, present: false } },
        SHED.nodes[6],
      ],
      animations: [{ channels: [{ sampler: 0, target: { node: 1, path: 'translation' } }], samplers: [{ input: 1, output: 2 }] }],
      accessors: [...SHED.accessors, { bufferView: 1, componentType: 5126, count: 3, type: 'SCALAR', min: [0], max: [8] }, { bufferView: 1, byteOffset: 12, componentType: 5126, count: 3, type: 'VEC3' }],
      bufferViews: [...SHED.bufferViews, { buffer: 1, byteLength: keys.length }],
      buffers: [...SHED.buffers, { uri: `data:application/octet-stream;base64,${keys.toString('base64')}`, byteLength: keys.length }],
    },
  }, { viewport: { width: 900, height: 500 } }, '&role=instructor');
  for (const name of ['scenery', 'object:cage', 'object:hatch', 'object:plug']) assert.equal((await cornersOf(tab, name)).length, FACES.length, name);
  const [cage, plug, solid] = await until(tab, () => {
    const { room, world } = window.holdfast;
    world.draw(room.view());
    const heights = [window.drawn('object:cage').y, window.drawn('object:plug').y, room.raycast([0, 9, -3], [0, -1, 0]).point[1]];
    return heights[0] > 0.5 && heights;
  });
  assert.ok(Math.abs(plug - cage - 1.1) < 0.001 && Math.abs(solid - cage - 1.2) < 0.01, `${[cage, plug, solid]}`);

  await tab.keyboard.press('i');
  const pane = await openPane(tab, 'Objects');
  await press(pane, 'cage');
  await pane.getByLabel('Value in seconds').fill('4');
  await tab.keyboard.press('Enter');
  await outcome(tab, 'Sent cage to 4 s.');
  await pane.locator('.selected .title small', { hasText: /^4 s$/ }).waitFor();
  await press(pane, 'Loop');
  await until(tab, () => [...window.holdfast.room.objects.values()].some(({ name, value }) => name === 'cage' && value < 3));
  assert.deepEqual(tab.problems, []);
});

// An L-shaped floor of 12 m², once from each side, which a fan would overfill, and a wall of
// 12 m² less a window of 1 m², joined to it by a doubled edge.
const FLAT = `mtllib flat.mtl\nusemtl grün
v 4 0 2\nv 2 0 2\nv 2 0 4\nv 0 0 4\nv 0 0 0\nv 4 0 0\nf 6 5 4 3 2 1\nf 1 2 3 4 5 6
v 0 0 0\nv 4 0 0\nv 4 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nf -8 -7 -6 -5 -8 -4 -3 -2 -1 -4\n`;

test('concave faces of a UTF-16 OBJ are drawn with their notches and windows open', async (t) => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const tab = await enterScene(t, { 'flat.obj': utf16(FLAT), 'flat.mtl': utf16('newmtl grün\nKd 0 1 0\n').swap16() });
  const corners = await cornersOf(tab, 'scenery');
  // Twice the area that faces each way: +X, -X, +Y, -Y, +Z, -Z.
  const facing = [0, 0, 0, 0, 0, 0];
  for (let i = 0; i < corners.length; i += 3) {
    const [a, b, c] = corners.slice(i, i + 3);
    for (const axis of [0, 1, 2]) {
      const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
      const area = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
      facing[2 * axis + (area < 0)] += Math.abs(area);
    }
  }
  assert.deepEqual(facing.map(Math.round), [0, 0, 24, 24, 22, 0]);
  assert.deepEqual(await colorsOf(tab), ['00ff00']);
});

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
// In UTF-32.
const PAINT = Buffer.from(Uint32Array.from('\uFEFFnewmtl paving\r\nKd 1 0 0\r\nmap_Kd lost.png\r\n', (letter) => letter.codePointAt(0)).buffer);
const MANIFEST = { world: [{ mesh: 'yard #1.OBJ', up: 'z', scale: 2, rotation: [0, 1, 0, 0], position: [0, 5, 0] }] };

test('a far, Z-up OBJ with half its materials missing is drawn in place', async (t) => {
  const tab = await enterScene(t, { 'site.json': MANIFEST, 'yard #1.OBJ': YARD, 'paint/yard colours.mtl': PAINT });
  assert.deepEqual(await colorsOf(tab), ['ff0000', 'b4b0a8']);
  assertBounds(await cornersOf(tab, 'scenery'), await tab.evaluate(() => window.holdfast.room.scene()));
});

test('stray bytes in the names and comments of an OBJ and its MTL stop nothing', async (t) => {
  // A name in Windows-1252, and a name and comments in Shift JIS whose last byte is a backslash.
  const [name, comment] = ['gr\xfcn', '# \x95\x5c'];
  const obj = `g \x95\x5c\nmtllib floor.mtl\no ${name}\nusemtl ${name}\n${comment}\nv 0 0 0\nv 0 0 4 ${comment}\nv 4 0 0\nf 1 2 3\n`;
  const tab = await enterScene(t, { 'floor.obj': Buffer.from(obj, 'latin1'), 'floor.mtl': Buffer.from(`newmtl ${name}\n${comment}\nKd 0 1 0\n`, 'latin1') });
  assert.deepEqual(await cornersOf(tab, 'scenery'), [[0, 0, 0], [0, 0, 4], [4, 0, 0]]);
  assert.deepEqual(await colorsOf(tab), ['00ff00']);
  assert.equal(await tab.evaluate(() => window.holdfast.world.scenery.getObjectByProperty('isMesh', true).name), 'gr\ufffdn');
  assert.deepEqual(tab.problems, []);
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
  const tab = await enterScene(t, { 'squares.gltf': compressedSquares() }, { network: true });
  const meshes = await tab.evaluate(() =>
    window.holdfast.world.scenery.getObjectsByProperty('isMesh', true).map(({ geometry }) => [...(geometry.index ? geometry.toNonIndexed() : geometry).attributes.position.array]),
  );
  const corners = TRIANGLES.flatMap((corner) => [0, 4, 8].map((offset) => SQUARE.readFloatLE(12 * corner + offset)));
  assert.deepEqual(meshes, [corners, corners]);
  assert.ok(tab.urls.includes(new URL('decoders/draco_decoder.wasm', tab.url()).href));
  assert.deepEqual(tab.problems, []);
});

test('a mesh cannot have its viewers fetch anything from another site', async (t) => {
  const other = await serveFor(t);
  const host = new URL(other.url).host;
  const uris = [`http://${host}/a.png`, `//${host}/b.png`];
  const squares = compressedSquares();
  squares.meshes.forEach(({ primitives }, material) => (primitives[0].material = material));
  const materials = uris.map((_, index) => ({ pbrMetallicRoughness: { baseColorTexture: { index } } }));
  const tab = await enterScene(t, {
    'site.json': { world: [{ mesh: 'squares.gltf' }, { mesh: 'floor.obj' }] },
    'squares.gltf': { ...squares, materials, textures: uris.map((_, source) => ({ source })), images: uris.map((uri) => ({ uri })) },
    // A Windows share, under a name that never resolves.
    'floor.obj': `mtllib floor.mtl\nusemtl shared\n${FLOOR}`,
    'floor.mtl': 'newmtl shared\nmap_Kd \\\\share.invalid\\maps\\c.png\n',
  }, { network: true });
  assert.deepEqual(tab.urls.filter((url) => !url.includes(`//${new URL(tab.url()).host}/`)), []);
  for (const mesh of [0, 1]) assert.ok(tab.urls.some((url) => url.endsWith(`/files/${mesh}/.elsewhere`)));
});

test('a one-sided wall is seen from behind, a sign shows the side that faces the viewer, and a lamp shines', async (t) => {
  const gltf = new Gltf();
  const colors = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]];
  gltf.json.meshes = colors.map((_, material) => ({ primitives: [{ ...gltf.wall, material }] }));
  const materials = colors.map((color) => ({ extensions: { KHR_materials_pbrSpecularGlossiness: { diffuseFactor: [...color, 1] } } }));
  // Each panel is a metre wide, from `x` on, 3 m ahead.
  const facing = (mesh, x) => ({ mesh, translation: [x, 0, -3], scale: [1, 3, 1] });
  const averted = (mesh, x) => ({ ...facing(mesh, x + 1), rotation: [0, 1, 0, 0] });
  const nodes = [averted(0, -2), facing(1, -1), averted(2, -1), averted(2, 0), facing(1, 0), facing(3, 1)];
  const lamp = { translation: [1.5, 1.6, -2], extensions: { KHR_lights_punctual: { light: 0 } } };
  const floor = { mesh: 3, translation: [-3, 0, 2], rotation: [-1, 0, 0, 1], scale: [6, 6, 1] };
  const lights = [{ type: 'spot', color: [0, 0, 1], intensity: 50000, spot: { outerConeAngle: 0.4 } }];
  const json = gltf.with([...nodes, lamp, floor, { extras: { spawn: 1 } }], { materials, extensions: { KHR_lights_punctual: { lights } } });
  const tab = await enterScene(t, { 'panels.gltf': json }, { paint: true });
  const pixels = await paintFrame(tab, [-1.5, -0.5, 0.5, 1.5].map((x) => [160 + 69 * x, 120]));
  const strongest = (pixel) => ['red', 'green', 'blue'].filter((_, i) => pixel[i] > 0.8 * Math.max(...pixel.slice(0, 3)));
  assert.deepEqual(pixels.map(strongest).map(String), ['red', 'green', 'green', 'blue'], JSON.stringify(pixels));
  assert.deepEqual(tab.problems, []);
});
