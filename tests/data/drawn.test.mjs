// Every mesh file in the folder: the three.js adapter draws the triangles that the solver has, and no others.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { assertDrawnIsSolid, solidOf, worldOf } from '../e2e/scenes/support/drawn.mjs';
import { startServer } from '../e2e/support/server.mjs';
import { sceneFolder } from '../e2e/support/server-scenes.mjs';

const data = process.env.HOLDFAST_TEST_DATA;
assert.ok(data, 'HOLDFAST_TEST_DATA must name the folder of test files');
// These need another version of glTF, and an extension that does not exist.
const REFUSED = /Compatibility_0[45]\.gltf$/;
const files = readdirSync(data, { recursive: true }).filter((file) => /\.(glb|gltf|obj)$/.test(file) && !REFUSED.test(file)).sort();

// Many files have the same name, and a scene's must be its own.
const folder = sceneFolder(Object.fromEntries(files.map((file, i) => [`${i}.json`, { world: [{ mesh: join(data, file) }] }])));
let server;
before(async () => (server = await startServer({ args: files.map((_, i) => folder.path(`${i}.json`)) })));
after(async () => (await server.stop(), folder.remove()));

files.forEach((file, i) => {
  test(file, async (t) => assertDrawnIsSolid(await worldOf(t, server, String(i)), await solidOf(folder.path(`${i}.json`))));
});
