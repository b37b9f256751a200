// A building that comes as one file is drawn as the server collides with it.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { until, useBrowser } from './support/browser.mjs';
import { click, hint, takeMouse } from './support/mouse.mjs';
import { sceneFolder } from '../support/server-scenes.mjs';
import { startServer } from '../support/server.mjs';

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

// An L-shaped floor of 12 m², once from each side, which a fan would overfill, and a wall of
// 12 m² less a window of 1 m², joined to it by a doubled edge.
const FLAT = `mtllib flat.mtl\nusemtl grün
v 4 0 2\nv 2 0 2\nv 2 0 4\nv 0 0 4\nv 0 0 0\nv 4 0 0\nf 6 5 4 3 2 1\nf 1 2 3 4 5 6
v 0 0 0\nv 4 0 0\nv 4 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nf -8 -7 -6 -5 -8 -4 -3 -2 -1 -4\n`;

const { enter } = useBrowser();
let folder, server;
before(async () => {
  folder = sceneFolder({ 'shed.gltf': SHED, 'site.json': SITE });
  writeFileSync(folder.path('flat.obj'), `\uFEFF${FLAT}`, 'utf16le');
  writeFileSync(folder.path('flat.mtl'), 'newmtl grün\nKd 0 1 0\n');
  server = await startServer({ args: [folder.path('site.json'), folder.path('flat.obj')] });
});
after(async () => {
  await server.stop();
  folder.remove();
});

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

test('nodes that are objects leave the scenery, keep their shapes, and can be carried', async (t) => {
  const tab = await enter(t, `${server.url}/?room=site&quality=low`, { paint: false });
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

test('concave faces of a UTF-16 OBJ are drawn with their notches and windows open', async (t) => {
  const tab = await enter(t, `${server.url}/?room=flat&scene=flat&quality=low`, { paint: false });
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
  const color = await tab.evaluate(() =>
    window.holdfast.world.getObjectByName('scenery').getObjectByProperty('isMesh', true).material.color.getHex(),
  );
  assert.equal(color, 0x00ff00);
});
