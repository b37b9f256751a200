// The three.js example, run as docs/sdk.md says, on an origin of its own and with the built package,
// and as an app that installs the package from git.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { build } from 'esbuild';
import { inRepository, OLDEST_THREE, projectFor, publishCheckout } from '../support/npm.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { serveFor } from '../support/server.mjs';
import { paintFrame, useBrowser, watchNetwork } from './support/browser.mjs';

const { open } = useBrowser();

async function serveExample(t, script) {
  const child = spawn(process.execPath, [script, '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => child.kill());
  const [output] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  assert.match(String(output), /^http:/);
  return String(output).trim();
}

/** The example draws the room, walks by keys and by stick, and sends its hands. Resolves to its tab. */
async function playExample(t, script) {
  const server = await serveFor(t, { args: ['--origins', 'http://127.0.0.1:*'] });
  const tab = await open(t, `${await serveExample(t, script)}?server=${server.url}`, { headset: 'controller', paint: true });

  // From the first spawn, the blue mug is straight ahead and a little below, on a wooden bench.
  const [mug, bench] = await paintFrame(tab, [[159, 182], [139, 182]]);
  assert.ok(mug[2] > mug[0] + 40 && bench[0] > bench[2] + 20, `the mug is ${mug} and the bench ${bench}`);

  const spectator = await PlainClient.join(server.roomUrl('lobby'), { role: 'spectator' });
  const user = spectator.welcome.users.find(({ name }) => name === 'Example').id;
  await tab.keyboard.down('ArrowUp');
  await spectator.until(() => spectator.users.get(user).feet[2] < -0.7);
  await tab.keyboard.up('ArrowUp');

  await tab.getByRole('button', { name: 'ENTER VR' }).click();
  await spectator.until(() => spectator.users.get(user).right?.joints && spectator.users.get(user).left?.joints);
  await tab.evaluate(() => window.headset.controllers.left.updateAxes('thumbstick', 0, 1));
  await spectator.until(() => spectator.users.get(user).feet[2] > 0);
  assert.deepEqual(tab.problems, []);
  return tab;
}

test('the example runs on the newest three.js, and is told when a server refuses its origin', async (t) => {
  const tab = await playExample(t, inRepository('clients/js/example/serve.mjs'));
  const strict = await serveFor(t);
  const { origin } = new URL(tab.url());
  await watchNetwork(tab);
  await tab.route(`${origin}/sdk/**`, async (route) => {
    const stdin = { contents: "export * from 'holdfast-client'; export * from 'holdfast-client/replay';", resolveDir: inRepository('clients/js') };
    const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
    await route.fulfill({ contentType: 'text/javascript', body: outputFiles[0].text });
  });
  const failures = (server) =>
    tab.evaluate(async (server) => {
      const { connect, openReplay, recordingUrl, roomUrl } = await import('/sdk/all.js');
      const tries = [connect(roomUrl('lobby', server)), openReplay(recordingUrl('lobby', 'any', server), { token: 'any' })];
      return (await Promise.allSettled(tries)).map(({ reason: { code, retry, message } }) => [code, retry, message]);
    }, server);
  await tab.goto(`${origin}/nothing`);
  const refusal = ['bad_origin', false, `pages from ${origin} may not connect; see --origins`];
  assert.deepEqual(await failures(strict.url), [refusal, refusal]);
});

test('an app on the oldest three.js installs the package from a git URL, and runs the example', async (t) => {
  const app = projectFor(t, { 'package.json': { type: 'module', dependencies: { three: OLDEST_THREE } } });
  await app.run('npm', 'install', `git+${await publishCheckout(t)}`);
  assert.deepEqual(readdirSync(app.path('node_modules/holdfast-client')).sort(), ['LICENSE', 'README.md', 'clients', 'package.json']);
  cpSync(inRepository('clients/js/example'), app.path('example'), { recursive: true });
  symlinkSync(inRepository('node_modules/esbuild'), app.path('node_modules/esbuild'));
  const tab = await playExample(t, app.path('example/serve.mjs'));
  assert.equal(await tab.evaluate(() => window.__THREE__), OLDEST_THREE.split('.')[1]);
});
