// The pump room's ladder, with a keyboard.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serveFor } from '../support/server.mjs';
import { goTo, until, useBrowser } from './support/browser.mjs';
import { hint, takeMouse } from './support/mouse.mjs';

const { enter } = useBrowser();

test('W goes up the ladder and onto the gallery, and S comes down again', async (t) => {
  const server = await serveFor(t);
  const tab = await enter(t, `${server.url}/?scene=pump-room&room=pumps&quality=low`);
  const yaw = await tab.evaluate(() => window.holdfast.room.view().rig.yaw);
  await goTo(tab, [2.45, -0.9]);
  const aim = await takeMouse(tab);
  // Straight at the ladder, however the spawn has turned the rig.
  await aim([2.45 + Math.sin(yaw), 1.48, -0.9 - Math.cos(yaw)]);
  await hint(tab, 'Walk into it to climb');
  const standsAt = (height) => until(tab, (y) => window.holdfast.room.you.grounded && Math.abs(window.holdfast.room.you.feet[1] - y) < 0.001, height);

  await tab.keyboard.down('KeyW');
  await hint(tab, 'Walk toward the ladder to go up, and away from it to go down');
  await standsAt(3);
  await tab.keyboard.up('KeyW');
  await tab.keyboard.down('KeyS');
  await until(tab, () => window.holdfast.room.you.climbing);
  await standsAt(0);
  assert.deepEqual(tab.problems, []);
});
