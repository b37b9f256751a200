// Two emulated headsets on a bad connection: 150 ms of round trip, jitter, stalls and a cut.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startDelayProxy } from '../support/delay-proxy.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { startServer } from '../support/server.mjs';
import { collectNotices, goTo, until, useBrowser } from './support/browser.mjs';
import {
  between, enterVr, FRAME, moveController, openHand, settle, shiftHand, steps, sweepHand, takeAirStick,
} from './support/headset.mjs';

const MUG = 1;
// The south wall's window sill, less the body's radius.
const AT_THE_WALL = 3.94 - 0.2;
const STALL_MS = 500;

const { enter } = useBrowser();

/** Keeps `read()` of every frame from now on, and returns a function that stops and gives the list. */
async function record(tab, read) {
  await tab.evaluate(`window.recording = { read: ${read}, frames: [] }`);
  await tab.evaluate(() => {
    const { recording } = window;
    void (async () => {
      while (window.recording === recording) recording.frames.push(await window.nextFrame(recording.read));
    })();
  });
  return () =>
    tab.evaluate(() => {
      const { frames } = window.recording;
      window.recording = undefined;
      return frames;
    });
}

test('on a bad connection', async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const proxy = await startDelayProxy(server.url, { roundTrip: 150, jitter: 20, seed: 1 });
  t.after(() => proxy.stop());
  const enterInVr = async (headset) => enterVr(await enter(t, `${proxy.url}/?room=far&quality=low`, { headset }));
  // Both come in before anything is held, since a tab that loads can freeze the other.
  const giver = await enterInVr('hand');
  const taker = await enterInVr('controller');
  const spectator = await PlainClient.join(server.roomUrl('far'), { role: 'spectator' });
  t.after(() => spectator.close());
  const mugStates = (since) => spectator.received.slice(since).flatMap(({ type, objects }) => (type === 'state' ? objects : [])).filter(({ id }) => id === MUG);

  await t.test('a user walks into a wall through a stall, and is drawn at once and never pulled back', async () => {
    await takeAirStick(giver, 'left');
    const stop = await record(giver, () => ({ drawn: window.drawn('rig').z, confirmed: window.holdfast.room.you.origin[2] }));
    await shiftHand(giver, 'left', 0, 0.1);
    await until(giver, () => window.holdfast.room.view().you.feet[2] > 2.8);
    proxy.stall(STALL_MS);
    await until(giver, () => window.holdfast.room.you.bump.includes('back') && window.holdfast.room.you.feet[2] > 3.7);
    await openHand(giver, 'left');
    await shiftHand(giver, 'left', 0, -0.1);
    await settle(giver);
    const walk = await stop();

    const first = walk.find(({ drawn }) => drawn > walk[0].drawn + 0.001);
    assert.ok(Math.abs(first.confirmed - walk[0].confirmed) < 0.001, 'the first step is drawn before the server has answered it');
    const strides = walk.slice(1).map(({ drawn }, i) => drawn - walk[i].drawn);
    assert.ok(Math.min(...strides) > -0.001 && Math.max(...strides) < 2 * FRAME * 1.8, `strides from ${Math.min(...strides)} to ${Math.max(...strides)}`);
    assert.ok(Math.abs(walk.at(-1).drawn - walk.at(-1).confirmed) < 0.001);
    const { you, stats } = await giver.evaluate(() => ({ you: window.holdfast.room.you, stats: { ...window.holdfast.room.stats } }));
    assert.ok(you.feet[2] < AT_THE_WALL + 0.001);
    assert.equal(stats.corrections, 0);
    assert.ok(stats.roundTrip > 0.11, `a round trip of ${stats.roundTrip} s`);
  });

  const [rim, above, offered] = [[0, 0.975, -1.162], [0, 1.25, -1.162], [0.45, 1.25, -0.95]];
  await t.test('they pinch the mug, and it stays in their fingers as they carry it through a stall', async () => {
    await goTo(giver, [0, -0.3]);
    await sweepHand(giver, [above, 0], [rim, 0]);
    await sweepHand(giver, [rim, 0], [rim, 1]);
    await spectator.first('event', { kind: 'grab', user: giver.id, object: MUG });
    await until(giver, (id) => window.holdfast.room.you.right?.holding === id, MUG);
    await sweepHand(giver, [rim, 1], [above, 1]);
    await settle(giver);

    const stop = await record(giver, () => window.drawn('object:mug').sub(window.drawn(`user:${window.holdfast.room.id}`, 'right')).length());
    proxy.stall(STALL_MS);
    await sweepHand(giver, [above, 1], [offered, 1]);
    const drawn = await giver.evaluate(() => window.drawn('object:mug'));
    const gaps = await stop();
    assert.ok(drawn.x > 0.38, `the mug is drawn at x = ${drawn.x}`);
    assert.ok(Math.max(...gaps) - Math.min(...gaps) < 0.01, `from the wrist to the mug: ${gaps}`);
    await spectator.until(() => spectator.objects.get(MUG).pose[0] > 0.38);
  });

  const grip = [0.5, 1.22, -0.98];
  await t.test('they hand it to another user, and it is never without a holder', async () => {
    await goTo(taker, [1, -0.3]);
    await until(taker, () => window.drawn('object:mug').x > 0.38);
    const since = spectator.received.length;
    await moveController(taker, steps(8, (share) => between([0.9, 1.22, -0.8], grip, share)), 0, 0);
    await moveController(taker, [grip], 1, 0);
    await spectator.first('event', { kind: 'refused', user: taker.id, reason: 'held' });
    await sweepHand(giver, [offered, 1], [offered, 0]);
    await until(taker, (id) => window.holdfast.room.you.right?.holding === id, MUG);
    await until(giver, ([id, user]) => window.holdfast.room.view().users.get(user).right.holding === id, [MUG, taker.id]);
    await spectator.until(() => spectator.objects.get(MUG).holders[0]?.user === taker.id);
    assert.deepEqual(mugStates(since).filter(({ holders, pose }) => holders.length !== 1 || pose[1] < 1.1), []);
  });

  await t.test('who throws it across the hall', async () => {
    const [back, speed] = [[1.25, 1.4, -0.7], 5];
    await moveController(taker, steps(24, (share) => between(grip, back, share)), 1, 0);
    const since = spectator.received.length;
    const swing = Array.from({ length: 14 }, (_, i) => [back[0], back[1], back[2] + speed * FRAME * i]);
    await moveController(taker, swing, swing.map((_, i) => (i < 10 ? 1 : 0)), 0);
    await spectator.first('event', { kind: 'release', user: taker.id, reason: 'opened' });
    await spectator.until(() => spectator.objects.get(MUG).pose[1] < 0.2);
    // From 1.4 m it falls for half a second, and so goes 2.5 m.
    const [x, , z] = mugStates(since).find(({ pose }) => pose[1] < 0.2).pose;
    assert.ok(Math.abs(x - back[0]) < 0.3 && z > 1.8 && z < 3, `it came down at ${x}, ${z}`);
    for (const tab of [giver, taker]) await until(tab, () => window.drawn('object:mug').z > 1.8);
  });

  await t.test('and when the connection is cut, both are told, and come back as who and where they were', async () => {
    const notices = await Promise.all([giver, taker].map(collectNotices));
    const before = await giver.evaluate(() => window.holdfast.room.you.feet);
    await giver.evaluate(() => {
      window.holdfast.room.on('disconnect', () => (window.warned = document.getElementById('warning').textContent));
    });
    proxy.cut();
    for (const notice of notices) await notice('Reconnected');
    assert.equal(await giver.evaluate(() => window.warned), 'Connection lost. Reconnecting…');
    assert.equal(await giver.textContent('#warning'), '');
    await settle(giver);
    const { id, feet } = await giver.evaluate(() => ({ id: window.holdfast.room.id, feet: window.holdfast.room.you.feet }));
    assert.equal(id, giver.id);
    assert.ok(Math.hypot(...feet.map((value, i) => value - before[i])) < 0.01, `from ${before} to ${feet}`);

    await takeAirStick(giver, 'left');
    await shiftHand(giver, 'left', -0.1, 0);
    await until(taker, (user) => window.drawn(`user:${user}`, 'head').x < -0.5, giver.id);
    assert.deepEqual(spectator.all('event', { kind: 'leave' }), []);
    assert.deepEqual([...giver.problems, ...taker.problems].filter((problem) => !problem.startsWith('WebSocket')), []);
  });
});
