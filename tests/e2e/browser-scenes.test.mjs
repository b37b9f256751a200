// The web client draws files where the server collides with them, however they were saved.

import assert from 'node:assert/strict';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { useBrowser } from './support/browser.mjs';
import { startServer } from './support/server.mjs';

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

  const tab = await enter(t, `${server.url}/?quality=low`);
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
