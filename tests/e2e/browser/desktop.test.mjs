// The web client with a keyboard and a mouse, in the built-in workshop.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { startDelayProxy } from '../support/delay-proxy.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { startProxy } from '../support/prefix-proxy.mjs';
import { startServer } from '../support/server.mjs';
import { allowFreezing, collectNotices, fewFrames, goTo, objectIn, paintFrame, reconnect, until, useBrowser } from './support/browser.mjs';
import { accept, click, hint, takeMouse } from './support/mouse.mjs';

const CARRYING = 'Click to put it down · Q to throw it';
const [WRENCH, BALL, VALVE] = [3, 5, 9];

const { enter } = useBrowser();
let server, proxy;
before(async () => {
  server = await startServer();
  proxy = await startDelayProxy(server.url, { roundTrip: 150, jitter: 20 });
});
after(() => {
  proxy.stop();
  return server.stop();
});

async function join(t, room, { url } = server) {
  const tab = await enter(t, `${url}/?room=${room}&quality=low`);
  const [aim, notice] = [await takeMouse(tab), await collectNotices(tab)];
  /** Stands at a place, aims at a point, and clicks on what the page offers there. */
  async function use(place, point, offer) {
    await goTo(tab, place);
    await aim(point);
    await accept(tab, offer);
  }
  return { tab, aim, notice, use };
}

/** Waits until the gesture is over, with the right hand back at the user's side. */
const handAtRest = (tab) =>
  until(tab, () => {
    const { right, head } = window.holdfast.room.you;
    return right && !right.holding && Math.hypot(...[0, 2].map((i) => right.joints[i] - head[i])) < 0.33 && right.joints[1] < 1.2;
  });

/** Runs `action` in the page once, in the step in which the user sees the valve pass `value`. */
async function whenValvePasses(tab, value, action) {
  await tab.evaluate(`window.action = ${action}`);
  await tab.evaluate(([id, mark]) => {
    const { room } = window.holdfast;
    const { input } = room;
    const side = () => Math.sign(room.view().values.get(id) - mark);
    const before = side();
    room.input = (frame) => {
      input.call(room, frame);
      if (side() === before) return;
      room.input = input;
      window.action();
    };
  }, [VALVE, value]);
}

describe('on a desktop', { concurrency: true }, () => {
  test('one tab walks to the bench and moves the mug, and another sees it all', async (t) => {
    const worker = await enter(t, `${server.url}/?room=bench&quality=low&name=Worker`);
    const watcher = await enter(t, `${server.url}/?room=bench&quality=low`);
    assert.ok((await until(watcher, (id) => window.drawn(`user:${id}`, 'head'), worker.id)).z > 0.9);
    await until(worker, (id) => window.drawn(`user:${id}`, 'head'), watcher.id);

    await worker.keyboard.down('w');
    await until(watcher, (id) => window.drawn(`user:${id}`, 'head').z < -0.79, worker.id);
    await worker.keyboard.up('w');

    const aim = await takeMouse(worker);
    await aim([0, 0.95, -1.2]);
    await hint(worker, 'Click to pick up the mug');
    await click(worker);
    await hint(worker, CARRYING);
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

  test('on a slow connection the door opens and closes from either side, and the user steps out of its way', async (t) => {
    const { tab, notice, use } = await join(t, 'door', proxy);
    const [shut, ajar] = [[5.2, 1.3, -1], [5.9, 1.3, -0.4]];
    // At all but the first place, the user stands right in the door's swing.
    for (const [opener, closer] of [[[4.3, -1], [5.9, -1.2]], [[5.75, -1.1], [5.15, -1]]]) {
      await use(opener, shut, 'Click to open the door');
      await notice('You fully opened the door');
      await handAtRest(tab);
      await use(closer, ajar, 'Click to close the door');
      await notice('You closed the door');
      await handAtRest(tab);
      assert.ok((await objectIn(tab, 'door')).value < 0.01);
    }
    assert.deepEqual(tab.problems, []);
  });

  test('the valve goes through its turns despite a freeze, stops on a click and turns back, and the drawer slides', async (t) => {
    const { tab, aim, notice, use } = await join(t, 'valve');
    await allowFreezing(tab);
    // That is long enough for the server to take the valve out of the hand.
    await whenValvePasses(tab, 8, () => window.freeze(2500));
    await use([3.9, -2.25], [4.66, 1.25, -2.25], 'Click to open the valve');
    await notice('You fully opened the valve');
    await until(tab, (id) => window.holdfast.room.objects.get(id).value > 6 * Math.PI - 0.01, VALVE);
    await hint(tab, 'Click to close the valve');
    await whenValvePasses(tab, 17, () => ['keydown', 'keyup'].forEach((type) => dispatchEvent(new KeyboardEvent(type, { code: 'KeyE' }))));
    await click(tab);
    await hint(tab, 'Click to close the valve · Q to open it');
    await tab.keyboard.press('q');
    await notice('You fully opened the valve');
    await handAtRest(tab);

    await use([0.55, -0.55], [0.55, 0.75, -1.01], 'Click to open the drawer');
    await reconnect(tab);
    await until(tab, () => window.drawn('object:drawer').z > -0.76);
    await handAtRest(tab);
    await aim([0.55, 0.75, (await objectIn(tab, 'drawer')).pose[2] + 0.02]);
    await until(tab, () => document.getElementById('hint').textContent.startsWith('Click to close the drawer'));
    await click(tab);
    await notice('You closed the drawer');
    assert.deepEqual(tab.problems, []);
  });

  test('the wrench hangs on the rack and comes off, and in slow frames the ball is carried and thrown', async (t) => {
    const { tab, aim, notice, use } = await join(t, 'rack');
    const markers = () => tab.evaluate(() => ['rack', 'hook'].filter((name) => window.drawn(`socket:${name}`)));
    assert.deepEqual(await markers(), []);
    await use([0.5, -0.5], [0.5, 0.91, -1.2], 'Click to pick up the wrench');
    await hint(tab, CARRYING);
    await until(tab, () => window.drawn('socket:rack'));
    await reconnect(tab);
    await fewFrames(tab);
    assert.deepEqual(await markers(), ['rack']);
    await use([4.1, 0.1], [4.93, 1.35, 0.07], 'Click to put the wrench on the rack');
    await notice('You put the wrench on the rack');
    await accept(tab, 'Click to pick up the wrench');
    await notice('You took the wrench from the rack');
    await until(tab, (id) => window.drawn('object:wrench').x < 4.7 && !window.holdfast.room.objects.get(id).socket, WRENCH);
    await accept(tab, 'Click to put the wrench on the rack');
    await notice('You put the wrench on the rack');
    await handAtRest(tab);

    await use([0.95, -0.5], [0.95, 0.94, -1.2], 'Click to pick up the ball');
    await hint(tab, CARRYING);
    await allowFreezing(tab);
    await tab.evaluate(() => {
      const stall = () => {
        window.freeze(100);
        if (window.holdfast.room.you.right?.holding) requestAnimationFrame(stall);
      };
      stall();
    });
    // A bump tucks the ball in, and it has to come out again.
    await tab.keyboard.down('w');
    await until(tab, () => window.holdfast.room.you.bump.includes('front') && window.drawn('object:ball').z > -1);
    await tab.keyboard.up('w');
    await aim([0.95, 1.62, 4]);
    await goTo(tab, [0.95, -0.3]);
    await until(tab, () => window.drawn('object:ball').z > 0.08);
    // The ball bounces back off the wall, so a busy tab could miss the far end of its flight.
    const watcher = await PlainClient.join(server.roomUrl('rack'), { role: 'spectator' });
    t.after(() => watcher.close());
    await Promise.all([watcher.until(() => watcher.objects.get(BALL).pose[2] > 3), tab.keyboard.press('q')]);
    assert.deepEqual(tab.problems, []);
  });
});

test('the workshop is painted at full quality under a path prefix, and every request goes to the server', async (t) => {
  const prefixed = await startProxy(server.url, '/site/vr');
  t.after(prefixed.stop);
  const tab = await enter(t, prefixed.url, { paint: true, network: true });
  // From the first spawn, the blue mug is straight ahead and a little below, on a wooden bench.
  const [mug, bench] = await paintFrame(tab, [[159, 184], [139, 184]]);
  assert.ok(mug[2] > mug[0] + 40 && bench[0] > bench[2] + 20, `the mug is ${mug} and the bench ${bench}`);

  const { host } = new URL(prefixed.url);
  const fetched = tab.urls.filter((url) => !/^(blob|data):/.test(url)).map((url) => new URL(url));
  assert.deepEqual(fetched.filter((url) => url.host !== host), []);
  assert.deepEqual(prefixed.strays, []);
  assert.ok(fetched.some(({ protocol }) => protocol === 'ws:') && fetched.some(({ href }) => href.endsWith('.glb')));
  assert.deepEqual(tab.problems, []);

  prefixed.stop();
  await tab.getByText('Connection lost. Reconnecting…').waitFor();
});
