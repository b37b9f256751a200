// The page follows its room to another scene, and says when that is not the one in its address.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { apiOf, expect } from '../support/api.mjs';
import { serveFor } from '../support/server.mjs';
import { sceneFolder, WALLED_FLOOR } from '../support/server-scenes.mjs';
import { box } from '../support/storage-scene.mjs';
import { collectNotices, until, useBrowser } from './support/browser.mjs';
import { accept, takeMouse } from './support/mouse.mjs';

const { enter } = useBrowser();
const TIN = { name: 'tin', mesh: 'tin.obj', position: [0, 1.2, -0.5] };
const FILES = {
  'floor.obj': WALLED_FLOOR,
  'tin.obj': box(0.06, 0.12, 0.06),
  'pillar.obj': box(1, 3, 1),
  'yard.json': { world: [{ mesh: 'floor.obj' }], spawn: [{ position: [0, 0, 0] }], objects: [TIN, { ...TIN, name: 'old', position: [1, 1, -2] }] },
  'hall.json': {
    world: [{ mesh: 'floor.obj' }, { mesh: 'pillar.obj', position: [-1, 1.5, -2] }],
    spawn: [{ position: [2, 0, 2] }],
    objects: [{ ...TIN, name: 'new', position: [1, 1, -2] }, TIN],
  },
};

const drawn = (tab) => tab.evaluate(() => {
  const { scenery, props } = window.holdfast.world;
  return [scenery.children.length, ...props.children.map(({ name }) => name).sort()];
});

test('a user is told of a link to another scene, and keeps hold of a tin while the room changes over', async (t) => {
  const folder = sceneFolder(FILES);
  t.after(folder.remove);
  const server = await serveFor(t, { args: [folder.path('yard.json'), folder.path('hall.json')] });
  const api = apiOf(server);
  await expect(201, api('PUT', '/rooms/lobby'));
  const tab = await enter(t, `${server.url}/?quality=low&scene=hall`);
  assert.equal(await tab.innerText('#other-scene-text'), 'This room shows the scene "yard". Your link asks for "hall".');
  assert.match(await tab.getAttribute('#other-scene-link', 'href'), /\/\?room=hall-\w+&scene=hall/);
  await tab.evaluate(() => document.getElementById('other-scene-close').click());

  const notice = await collectNotices(tab);
  await (await takeMouse(tab))(TIN.position);
  await accept(tab, 'Click to pick up the tin');
  const carries = () => until(tab, () => /put/.test(document.getElementById('hint').textContent) && window.holdfast.room.you.right.holding);
  assert.equal(await carries(), 1);

  await expect(200, api('PATCH', '/rooms/lobby', { scene: 'hall' }));
  await notice('The scene has changed: this is the latest "hall"');
  assert.deepEqual([await drawn(tab), await carries()], [[2, 'object:new', 'object:tin'], 2]);
  await expect(200, api('PATCH', '/rooms/lobby', { scene: 'yard' }));
  await notice('The scene has changed: this is the latest "yard"');
  assert.deepEqual([await drawn(tab), await carries()], [[1, 'object:old', 'object:tin'], 1]);
  assert.match(tab.url(), /scene=yard/);
  assert.deepEqual([await tab.innerText('#warning'), tab.problems], ['', []]);
});
