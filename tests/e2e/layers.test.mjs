// Layers through the API and the plain protocol, across a restart, and in a recording.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { openReplay, recordingUrl } from '../../clients/js/dist/replay/index.js';
import { apiOf, assertRefused, expect } from './support/api.mjs';
import { command, tryCommand } from './support/commands.mjs';
import { LAYERED_SCENE, layersFolder, namesOff } from './support/layer-scene.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { eventually, serveFor } from './support/server.mjs';

async function openSite(t) {
  const folder = layersFolder();
  t.after(folder.remove);
  const start = async () => {
    const server = await serveFor(t, { args: ['--data', folder.path('data'), folder.path('site.json')] });
    const api = apiOf(server);
    const join = async (role) => {
      const client = await PlainClient.join(server.roomUrl('class'), { role });
      t.after(() => client.socket.terminate());
      return client;
    };
    return { server, api, join, flip: (name, on) => api('PATCH', '/rooms/class/layers', { name, on }) };
  };
  return { folder, start, ...(await start()) };
}

test('a layer is switched by an instructor or the API, and everyone is told', async (t) => {
  const { server, api, join, flip } = await openSite(t);
  const [teacher, student] = [await join('instructor'), await join('participant')];
  const welcome = await student.first('welcome');
  assert.deepEqual(welcome.layers.map(({ name, on }) => `${name} ${on}`).sort(), ['deck true', 'partition true', 'sign true']);
  const { world } = await (await fetch(server.url + welcome.scene.url)).json();
  assert.deepEqual(world.map(({ layer, nodes }) => layer ?? nodes), [[{ node: 1, layer: 'partition' }, { node: 2, layer: 'sign' }], 'deck']);

  await command(teacher, 'layer', { name: 'partition', on: false });
  const event = await student.first('event', { kind: 'layer_off' });
  assert.deepEqual([event.name, event.by], ['partition', (await teacher.first('welcome')).id]);
  assert.deepEqual(namesOff((await expect(200, flip('deck', false))).layers).sort(), ['deck', 'partition']);
  await eventually(async () => (await expect(200, api('GET', '/rooms/class'))).objects[0].pose[1] < 0.08);
  assert.deepEqual(namesOff((await (await join('spectator')).first('welcome')).layers).sort(), ['deck', 'partition']);
  assert.deepEqual(namesOff((await expect(201, api('PUT', '/rooms/other'))).layers), []);

  await command(teacher, 'move_user', { user: welcome.id, position: [0, 0, -2] });
  await assertRefused(flip('partition', true), 409, 'blocked', new RegExp(`user ${welcome.id}\\b.* partition`));
  await assertRefused(flip('roof', false), 404, 'unknown_layer', /roof/);
  await assertRefused(flip('deck'), 400, 'invalid', /`on`/);
  await assertRefused(flip(undefined, true), 400, 'invalid', /`name`/);
  assert.equal((await tryCommand(student, 'layer', { name: 'sign', on: false })).error.code, 'forbidden');

  const room = await expect(200, api('POST', '/rooms/class/reset'));
  assert.deepEqual([namesOff(room.layers), room.users.find(({ id }) => id === welcome.id).feet], [[], [0.75, 0, 0]]); // Beside the teacher.
  await eventually(async () => (await expect(200, api('GET', '/rooms/class/events?kind=layer_on,layer_off'))).events.length === 4);
});

test('layers stay as they were switched across a restart, by name, also if the scene has lost one', async (t) => {
  const { folder, start, server, api, flip } = await openSite(t);
  await expect(201, api('PUT', '/rooms/class'));
  for (const name of ['deck', 'sign']) await expect(200, flip(name, false));
  await server.stop();
  const again = await start();
  assert.deepEqual(namesOff((await expect(200, again.api('GET', '/rooms/class'))).layers).sort(), ['deck', 'sign']);
  await again.server.stop();

  const [yard, deck] = LAYERED_SCENE.world;
  writeFileSync(folder.path('site.json'), JSON.stringify({ ...LAYERED_SCENE, world: [{ ...deck, layer: 'stage' }, yard] }));
  assert.deepEqual(namesOff((await (await (await start()).join()).first('welcome')).layers), ['sign']);
});

test('a replay has each layer as it was at the moment, forward and backward and from chunk to chunk', async (t) => {
  const { server, api, join, flip } = await openSite(t);
  const student = await join();
  await expect(200, flip('sign', false));
  const { id } = await expect(201, api('POST', '/rooms/class/recordings'));
  await student.act(0.2, () => ({}));
  await expect(200, flip('partition', false));
  await eventually(async () => (await expect(200, api('GET', `/rooms/class/recordings/${id}`))).chunks.length > 1);
  await expect(200, flip('sign', true));
  await expect(200, api('POST', `/rooms/class/recordings/${id}/stop`));

  const replay = await openReplay(recordingUrl('class', id, server.url));
  t.after(() => replay.close());
  const [off, on] = replay.events.filter(({ kind }) => kind.startsWith('layer_'));
  for (const [time, expected] of [[0, ['sign']], [off.time, ['partition', 'sign']], [on.time, ['partition']], [on.time - 0.01, ['partition', 'sign']], [0, ['sign']]]) {
    await replay.seek(time);
    assert.deepEqual(namesOff(replay.layers).sort(), expected, `at ${time} s`);
  }
});
