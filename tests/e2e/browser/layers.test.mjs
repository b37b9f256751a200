// What is drawn follows the layers, and an instructor switches them from the panel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { layersFolder } from '../support/layer-scene.mjs';
import { serveFor } from '../support/server.mjs';
import { fewFrames, goTo, paintFrame, until, useBrowser } from './support/browser.mjs';
import { addCameraProbes, openPane, outcome, press } from './support/panel.mjs';

const { enter } = useBrowser();
const [ON_PARTITION, ON_SIGN] = [[-1, 1.5, -1.95], [-1, 2.25, -1.87]];

test('an instructor switches a partition off, and the sign on it stays', async (t) => {
  const folder = layersFolder();
  t.after(folder.remove);
  const server = await serveFor(t, { args: [folder.path('site.json')] });
  const tab = await enter(t, `${server.url}/?quality=low&role=instructor`, { paint: true, viewport: { width: 900, height: 500 } });
  await addCameraProbes(tab);
  async function colors() {
    await fewFrames(tab);
    const points = await until(tab, (all) => window.onScreen(all[0]) && all.map(window.onScreen), [ON_PARTITION, ON_SIGN]);
    return (await paintFrame(tab, points)).map(([r, g, b]) => (r > 2 * g ? 'red' : b > 2 * g ? 'blue' : 'neither'));
  }
  assert.deepEqual(await colors(), ['red', 'blue']);

  await openPane(tab, 'Layers');
  await press(tab, 'Switch partition off');
  await outcome(tab, 'Switched partition off.');
  assert.deepEqual(await colors(), ['neither', 'blue']);

  await goTo(tab, [0, -2]);
  await press(tab, 'Switch partition on');
  await outcome(tab, /^Cannot switch partition on: something is in its way/);
  await goTo(tab, [0, 0]);
  await press(tab, 'Switch partition on');
  await press(tab, 'Switch sign off');
  await outcome(tab, 'Switched sign off.');
  assert.deepEqual(await colors(), ['red', 'red']);
  assert.deepEqual(tab.problems, []);
});
