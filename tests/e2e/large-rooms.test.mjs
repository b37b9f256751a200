// Rooms that are large enough to be restored on a worker, through the API.

import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { boxesObj } from '../data/support/meshes.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { eventually, startServer } from './support/server.mjs';

const ROOMS = ['a', 'b', 'c'];
const placeOf = (i) => [2 + (i % 10) * 0.2, 0.001, Math.floor(i / 10) * 0.2];

test('large rooms wake and change their scenes all at once, and lose nothing', async (t) => {
  const folder = await mkdtemp(join(tmpdir(), 'holdfast-large-'));
  t.after(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'floor.obj'), boxesObj([{ min: [-9, -0.1, -9], max: [9, 0, 9] }]));
  await writeFile(join(folder, 'cube.obj'), boxesObj([{ min: [0, 0, 0], max: [0.05, 0.05, 0.05] }]));
  const objects = Array.from({ length: 100 }, (_, i) => ({ name: `cube ${i}`, mesh: 'cube.obj', position: placeOf(i) }));
  const scenes = ['store', 'depot'].map((name) => join(folder, `${name}.json`));
  for (const path of scenes) await writeFile(path, JSON.stringify({ spawn: [{ position: [0, 0, 0] }], world: [{ mesh: 'floor.obj' }], objects }));
  const server = await startServer({ args: ['--threads', '1', ...scenes] });
  t.after(() => server.stop());
  const api = async (method, path, body) => {
    const response = await fetch(`${server.url}/api/rooms/${path}`, { method, body: JSON.stringify(body) });
    assert.equal(response.status, 200);
    return response.json();
  };
  const countLocked = (room) => room.objects.filter((object) => object.locked).length;

  for (const room of ROOMS) {
    const instructor = await PlainClient.join(server.roomUrl(room), { role: 'instructor' });
    for (let id = 1; id <= 50; id++) instructor.send({ type: 'command', id, action: 'lock', object: id, locked: true });
    await instructor.first('result', { id: 50 });
    await instructor.close();
  }
  await eventually(async () => (await server.metrics()).holdfast_rooms === 0, () => 'the rooms to sleep');

  const user = await PlainClient.join(server.roomUrl('a'), { scene_changes: true });
  assert.equal(countLocked(user.welcome), 50);
  const changes = ROOMS.map((room) => api('PATCH', room, { scene: 'depot' }));
  const locks = ROOMS.map((room) => api('PATCH', `${room}/objects/51`, { locked: true }));
  for (const room of await Promise.all(changes)) assert.equal(room.scene, 'depot');
  await Promise.all(locks);
  for (const room of ROOMS) assert.equal(countLocked(await api('GET', room)), 51);
  await user.first('event', { kind: 'scene_changed' });
  assert.equal(user.welcome.scene.name, 'depot');
  assert.equal(server.log().match(/event=scene_changed/g).length, ROOMS.length);
  assert.deepEqual(await server.stop(), { code: 0, signal: null });
});
