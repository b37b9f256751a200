// The three.js example, run as docs/three.md says, on an origin of its own and with the built package.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { until, useBrowser } from './support/browser.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { startServer } from './support/server.mjs';

const { open } = useBrowser();

async function serveExample(t) {
  const script = fileURLToPath(new URL('../../clients/js/example/serve.mjs', import.meta.url));
  const child = spawn(process.execPath, [script, '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => child.kill());
  const [output] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  assert.match(String(output), /^http:/);
  return String(output).trim();
}

/** Lets a canvas be read between its frames. */
function keepPictures() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
  };
}

test('the example draws the room, walks by keys and by stick, and sends its hands', async (t) => {
  const server = await startServer({ args: ['--origins', 'http://127.0.0.1:*'] });
  t.after(() => server.stop());
  const tab = await open(t, `${await serveExample(t)}?server=${server.url}`, { headset: 'controller', prepare: keepPictures });

  // From the first spawn, the blue mug is straight ahead and a little below, on a wooden bench.
  await until(tab, () => {
    const pen = new OffscreenCanvas(320, 240).getContext('2d');
    pen.drawImage(document.querySelector('canvas'), 0, 0);
    const [mug, bench] = [159, 139].map((x) => pen.getImageData(x, 182, 1, 1).data);
    return mug[2] > mug[0] + 40 && bench[0] > bench[2] + 20;
  });
  await tab.stopPainting();

  const witness = await PlainClient.join(server.roomUrl('lobby'), { role: 'spectator' });
  const user = witness.welcome.users.find(({ name }) => name === 'Example').id;
  await tab.keyboard.down('ArrowUp');
  await witness.until(() => witness.users.get(user).feet[2] < -0.7);
  await tab.keyboard.up('ArrowUp');

  await tab.getByRole('button', { name: 'ENTER VR' }).click();
  await witness.until(() => witness.users.get(user).right?.joints && witness.users.get(user).left?.joints);
  await tab.evaluate(() => window.headset.controllers.left.updateAxes('thumbstick', 0, 1));
  await witness.until(() => witness.users.get(user).feet[2] > 0);
  assert.deepEqual(tab.problems, []);
});
