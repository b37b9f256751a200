// Mesh files that are served with no manifest: the page draws them as the server has understood them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Box3, Matrix4, Vector3 } from 'three';
import { addBuilding } from '../../bench/buildings.mjs';
import { Mesh } from '../../bench/shapes.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { near } from '../support/sdk.mjs';
import { serveFor } from '../support/server.mjs';
import { assertDrawnIsSolid, assertSameSurface, drawnCorners, solidOf, worldOf } from './support/drawn.mjs';

const { folder, save } = scratchFolder();
const saved = (name, contents) => `${folder}/${save(name, contents)}`;
const INCHES = `# File units = inches\n${new Mesh().part('room').box([0, 200], [0, 100], [0, 300]).obj()}`;
const highestOf = (world) => new Box3().setFromArray(drawnCorners(world.scenery)).max.toArray();

test('an OBJ is drawn and solid in the units that it states, or in those of --scale and --up', async (t) => {
  const file = saved('room.obj', INCHES);
  const world = await worldOf(t, await serveFor(t, { args: [file] }), 'room');
  assertDrawnIsSolid(world, await solidOf(file));
  near(highestOf(world), [5.08, 2.54, 7.62], 1e-5);
  const told = await serveFor(t, { args: [file, '--scale', '0.03', '--up', 'z'] });
  near(highestOf(await worldOf(t, told, 'room')), [6, 9, 0], 1e-5);
});

test('a ground that is supplied is drawn', async (t) => {
  const file = saved('pump.obj', new Mesh().part('pump').box([0, 1], [0.5, 1.5], [0, 2]).obj());
  const world = await worldOf(t, await serveFor(t, { args: [file] }), 'pump');
  assertDrawnIsSolid(world, await solidOf(file));
  near(highestOf(world), [11, 1.5, 12], 1e-5);
});

test('a surveyed room is drawn to the millimetre, though its file starts with a NaN and a stray part', async (t) => {
  const mesh = new Mesh().part('marker').box([0, 1], [0, 1], [0, 1]).part('room').box([2683456.123, 2683462], [412, 415], [-1247890.456, -1247885]);
  const file = saved('site.obj', `v nan nan nan\n${String(mesh.obj()).replace(/^f .*/gm, (face) => face.replace(/\d+/g, (number) => Number(number) + 1))}`);
  const [world, solid] = [await worldOf(t, await serveFor(t, { args: [file] }), 'site'), await solidOf(file)];
  const drawn = drawnCorners(world.scenery, new Matrix4().makeTranslation(new Vector3(...solid.origin).negate()));
  assertSameSurface(drawn.slice(9 * 12), solid.scenery, 'the room');
});

test('a scene whose spawn is found keeps the version that stored rooms and recordings know it by', async (t) => {
  const server = await serveFor(t, { args: [saved('house.obj', addBuilding(new Mesh()).obj())] });
  const client = await PlainClient.join(server.roomUrl('house'));
  t.after(() => client.close());
  assert.equal(client.welcome.scene.version, 'ffdc58277c94bb74');
});
