// The libraries for IFC and STEP run in the page's worker, and come from the server only when a file needs them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { frame, Ifc, slab } from '../convert/support/ifc.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { serveFor } from '../support/server.mjs';
import { useBrowser } from './support/browser.mjs';
import { drop } from './support/drop.mjs';

const { enter } = useBrowser();
const { folder, save } = scratchFolder();
const STEP = fileURLToPath(new URL('../../../node_modules/occt-import-js/test/testfiles/cube-units/cube-in.step', import.meta.url));

test('a dropped IFC or STEP file is converted in the page', async (t) => {
  const ifc = new Ifc({ unit: 0.001 }).door('Front door', 'SINGLE_SWING_LEFT', [...frame(0.9), slab(0, 0.9)], { at: [2, 2, 0] });
  ifc.element('IFCSLAB', 'Floor', [[0, 10, 0, 6, -0.2, 0]]);
  const server = await serveFor(t, { args: ['--data', `${folder}/data`] });
  const tab = await enter(t, `${server.url}/?quality=low&role=instructor`, { viewport: { width: 900, height: 600 } });
  const libraries = [];
  tab.context().on('request', (request) => libraries.push(...(/convert\/(.*\.wasm)/.exec(request.url())?.slice(1) ?? [])));
  const shown = (text) => tab.getByRole('dialog').getByText(text).waitFor();

  await drop(tab, `${folder}/${save('hall.ifc', String(ifc))}`);
  await shown('10 × 6 m');
  await shown('1 door');
  assert.deepEqual(libraries, ['web-ifc.wasm']);
  await tab.keyboard.press('Escape');
  await drop(tab, STEP);
  await shown('1 × 1 m, 1 m high');
  assert.deepEqual(libraries, ['web-ifc.wasm', 'occt-import-js.wasm']);
});
