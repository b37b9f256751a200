// What a user is shown when things go wrong: a fault in the page, a race for an object, a place out of reach, a restart.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../../../clients/js/dist/index.js';
import { apiOf, expect } from '../support/api.mjs';
import { startDelayProxy } from '../support/delay-proxy.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { act, PATIENCE } from '../support/sdk.mjs';
import { controller, goTo as send, MUG, take } from '../support/sdk-hands.mjs';
import { serveFor } from '../support/server.mjs';
import { sceneFolder } from '../support/server-scenes.mjs';
import { collectNotices, fewFrames, goTo, objectIn, renderFrame, until, useBrowser, watchNetwork } from './support/browser.mjs';
import { accept, click, hint, takeMouse } from './support/mouse.mjs';

const WIDE = { viewport: { width: 800, height: 500 } };

const { enter } = useBrowser();

test('a trainee at a desktop', async (t) => {
  const server = await serveFor(t);
  const tab = await enter(t, `${server.url}/?quality=low`, WIDE);
  const [aim, notice] = [await takeMouse(tab), await collectNotices(tab)];
  const holding = () => tab.evaluate(() => window.holdfast.room.you.right?.holding);

  await t.test('is told when another takes the mug while they reach for it', async () => {
    const rival = await connect(server.roomUrl('lobby'), { timeout: PATIENCE / 1000 });
    t.after(() => rival.close());
    await Promise.all([send(rival, MUG.stand), goTo(tab, [0.3, -0.5])]);
    await aim([0, 0.95, -1.2]);
    await hint(tab, 'Click to pick up the mug');
    // The page's clock stands still, so its hand is on its way for as long as the rival needs.
    await tab.evaluate(() => {
      const now = performance.now();
      performance.now = () => now;
    });
    await click(tab);
    const at = await take(rival, MUG.grip);
    await act(rival, 0.2, (share) => ({ right: controller([at[0], at[1] + 0.4 * share, at[2]], 1) }));
    await tab.evaluate(() => delete performance.now);
    await notice('Someone else is holding the mug');
    assert.equal(await holding(), undefined);
  });

  await t.test('keeps what they hold when the place for it is out of reach, or they walk off', async () => {
    await goTo(tab, [0.95, -0.5]);
    await aim([0.95, 0.94, -1.2]);
    await accept(tab, 'Click to pick up the ball');
    for (const [point, text] of [[[-0.9, 0.9, -1.5], 'Walk closer to put it there'], [[0.95, 2.5, -3], 'Aim at where it should go']]) {
      await aim(point);
      await hint(tab, `${text} · Q to throw it`);
      await click(tab);
      await fewFrames(tab);
      assert.equal(await tab.textContent('#hint'), `${text} · Q to throw it`);
    }
    await aim([0.9, 0.9, -1.7]);
    await hint(tab, 'Click to put it down · Q to throw it');
    await tab.evaluate(() => ['KeyE', 'KeyS', 'ShiftLeft'].forEach((code) => dispatchEvent(new KeyboardEvent('keydown', { code }))));
    await notice('The ball did not get there. Try from closer, or another place');
    await tab.evaluate(() => dispatchEvent(new Event('blur')));
    assert.equal(await holding(), (await objectIn(tab, 'ball')).id);
  });

  await t.test('still sees the room move when parts of the page throw in every frame, and each is reported once', async () => {
    await tab.evaluate(() => {
      const { room, world } = window.holdfast;
      const fail = (what) => () => {
        throw new Error(what);
      };
      room.raycast = fail('crosshair');
      world.getObjectByName(`user:${room.id}`).update = fail('avatar');
      world.getObjectByName('socket-markers').update = fail('sockets');
      world.scenery.getObjectByProperty('isMesh', true).frustumCulled = false;
      world.scenery.getObjectByProperty('isMesh', true).onAfterRender = () => (window.rendered = window.drawn('object:block').y);
    });
    const { id } = await objectIn(tab, 'block');
    await expect(200, apiOf(server)('PATCH', `/rooms/lobby/objects/${id}`, { position: [0, 2, 0] }));
    await until(tab, () => window.drawn('object:block').y === 2);
    await renderFrame(tab);
    assert.equal(await tab.evaluate(() => window.rendered), 2);
    await fewFrames(tab);
    assert.deepEqual(tab.problems.sort(), ['avatar', 'crosshair', 'sockets']);
  });

  await t.test('keeps their name over a reload, in which a mesh that fails once is still shown', async () => {
    await watchNetwork(tab);
    await tab.route('**/mug.glb', (route) => route.abort(), { times: 1 });
    await tab.route('**/ball.glb', (route) => route.fulfill({ status: 404 }));
    await tab.reload();
    await tab.getByText('A part of the scene cannot be shown').waitFor();
    const seen = await tab.evaluate(() => {
      const { room, world } = window.holdfast;
      return [room.id, room.self.name, ...['mug', 'ball'].map((name) => Boolean(world.getObjectByName(`object:${name}`).getObjectByProperty('isMesh', true)))];
    });
    assert.deepEqual(seen, [3, 'Guest 1', true, false]);
  });

  await t.test('may go on without a mesh, and gets it by trying again, as the same user', async () => {
    await tab.getByText('Details').click();
    await tab.getByText('Cannot show ball.glb: HTTP status 404').waitFor();
    await tab.getByRole('button', { name: 'Go on without it' }).click();
    assert.equal(await tab.evaluate(() => document.elementFromPoint(innerWidth / 2, innerHeight / 2).id), 'view');
    await tab.unroute('**/ball.glb');
    await tab.getByRole('button', { name: 'Try again' }).click();
    await until(tab, () => document.getElementById('status').hidden);
    assert.deepEqual(await tab.evaluate(() => [window.holdfast.room.id, window.holdfast.world.getObjectByName('object:ball').getObjectByProperty('isMesh', true).isMesh]), [3, true]);
  });

  await t.test('is told of lost graphics until they are back', async () => {
    await tab.evaluate(() => (window.graphics = document.getElementById('view').getContext('webgl2').getExtension('WEBGL_lose_context')).loseContext());
    await tab.getByRole('alert').getByText('The 3D view has stopped').waitFor();
    assert.ok(await tab.getByRole('button', { name: 'Try again' }).isVisible());
    await tab.evaluate(() => window.graphics.restoreContext());
    await until(tab, () => document.getElementById('status').hidden);
  });
});

test('a restart, with a store and then without, announces nobody who comes back, and a follow goes on', async (t) => {
  const folder = sceneFolder({});
  t.after(folder.remove);
  const args = ['--data', folder.path('data')];
  let server = await serveFor(t, { args });
  const proxy = await startDelayProxy(server.url, { roundTrip: 0, jitter: 0 });
  t.after(proxy.stop);
  const join = async (options) => {
    const client = await PlainClient.join(server.roomUrl('class'), options);
    await client.act(0, () => ({}));
    return client;
  };
  let [ada, guest] = [await join({ name: 'Ada' }), await join({})];
  const tab = await enter(t, `${proxy.url}/?room=class&role=instructor&quality=low`, WIDE);
  const notice = await collectNotices(tab);
  await tab.keyboard.press('f');
  const following = () => tab.getByRole('region', { name: 'Viewpoint' }).getByText('Following Ada').waitFor();
  await following();

  for (const [options, back] of [[{ args }, 'Reconnected'], [{}, 'Reconnected, as a new user']]) {
    await server.stop();
    server = await serveFor(t, options);
    // One is back before the page, and one after it.
    guest = await join({ resume: guest.welcome.resume });
    proxy.aim(server.url);
    await until(tab, () => window.holdfast.room.connected);
    ada = await join({ name: 'Ada', resume: ada.welcome.resume });
    await until(tab, (id) => window.holdfast.room.users.get(id)?.name === 'Ada', ada.id);
    await following();
    assert.deepEqual(await tab.evaluate(() => window.notices.splice(0)), [back]);
  }
  await ada.close();
  await notice('Ada left');
  await notice('No longer following Ada');
});
