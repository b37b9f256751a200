// The web client with a keyboard and a mouse, in the built-in workshop.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { until, useBrowser } from './support/browser.mjs';
import { click, hint, takeMouse } from './support/mouse.mjs';
import { startProxy } from '../support/prefix-proxy.mjs';
import { startServer } from '../support/server.mjs';

const { enter } = useBrowser();
let server;
before(async () => (server = await startServer()));
after(() => server.stop());

test('one tab walks to the bench and moves the mug, and another sees it all', async (t) => {
  const address = `${server.url}/?room=desk&quality=low`;
  const worker = await enter(t, `${address}&name=Worker`, { paint: false });
  const watcher = await enter(t, address, { paint: false });
  assert.ok((await until(watcher, (id) => window.drawn(`user:${id}`, 'head'), worker.id)).z > 0.9);
  await until(worker, (id) => window.drawn(`user:${id}`, 'head'), watcher.id);

  await worker.keyboard.down('w');
  await until(watcher, (id) => window.drawn(`user:${id}`, 'head').z < -0.79, worker.id);
  await worker.keyboard.up('w');

  const aim = await takeMouse(worker);
  await aim([0, 0.95, -1.2]);
  await hint(worker, 'Click to pick up the mug');
  await click(worker);
  await hint(worker, 'Click to put it down · Q to throw it');
  await until(watcher, () => window.drawn('object:mug').y > 1);
  const holders = await watcher.evaluate(() => window.holdfast.room.objects.get(1).holders);
  assert.deepEqual(holders, [{ user: worker.id, hand: 'right' }]);

  // A tab in the background gets no frames. Three seconds without input would lose the mug.
  await worker.evaluate(() => {
    window.frozen = { request: window.requestAnimationFrame, states: 0 };
    window.requestAnimationFrame = (callback) => void (window.frozen.callback = callback);
    window.holdfast.room.on('state', () => window.frozen.states++);
  });
  await until(worker, () => window.frozen.states > 120);
  assert.equal(await worker.evaluate(() => window.holdfast.room.you.right?.holding), 1);
  await worker.evaluate(() => (window.requestAnimationFrame = window.frozen.request)(window.frozen.callback));

  await aim([0.1, 0.9, -1.5]);
  await until(worker, () => window.holdfast.room.you.head[4] < -0.03);
  await click(worker);
  await until(watcher, () => {
    const mug = window.drawn('object:mug');
    const { holders: left } = window.holdfast.room.objects.get(1);
    return left.length === 0 && mug.distanceTo({ x: 0.1, y: 0.9, z: -1.5 }) < 0.05;
  });

  assert.deepEqual([...worker.problems, ...watcher.problems], []);
  await worker.close();
  await until(watcher, (id) => !window.drawn(`user:${id}`), worker.id);
});

test('the workshop is painted at full quality under a path prefix, and every request goes to the server', async (t) => {
  const proxy = await startProxy(server.url, '/site/vr');
  t.after(proxy.stop);
  const tab = await enter(t, proxy.url);
  // From the first spawn, the blue mug is straight ahead and a little below, on a wooden bench.
  const [mug, bench] = await tab.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const pen = new OffscreenCanvas(320, 240).getContext('2d');
    pen.drawImage(document.getElementById('view'), 0, 0);
    return [160, 140].map((x) => [...pen.getImageData(x - 1, 184, 1, 1).data]);
  });
  assert.ok(mug[2] > mug[0] + 40 && bench[0] > bench[2] + 20, `the mug is ${mug} and the bench ${bench}`);

  const { host } = new URL(proxy.url);
  const fetched = tab.requests.filter((url) => !/^(blob|data):/.test(url)).map((url) => new URL(url));
  assert.deepEqual(fetched.filter((url) => url.host !== host), []);
  assert.deepEqual(proxy.strays, []);
  assert.ok(fetched.some(({ protocol }) => protocol === 'ws:') && fetched.some(({ href }) => href.endsWith('.glb')));
  assert.deepEqual(tab.problems, []);

  await tab.stopPainting();
  proxy.stop();
  await tab.getByText('Connection lost. Reconnecting…').waitFor();
});
