// Holding the workshop's mug, as other users see it over the wire.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { PlainClient } from './support/plain-client.mjs';
import { UPRIGHT } from './support/plain-hand.mjs';
import { startServer } from './support/server.mjs';

const LIFT = 0.25;

let server;
before(async () => (server = await startServer({ args: ['--threads', '2'] })));
after(async () => assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log()));

const mugOf = (client) => client.welcome.objects.find(({ name }) => name === 'mug');

/** Walks up to the bench from the first spawn, closes a hand on the mug and lifts it aside. */
async function liftMug(client) {
  const mug = mugOf(client);
  await client.act(0.4, () => ({ move: [0, -4] }));
  const [x, y, z] = client.toTracking([mug.pose[0], mug.pose[1] + mug.max[1] / 2, mug.pose[2]]);
  const hand = (dx, dy, squeeze) => ({ right: { grip: [x + dx, y + dy, z, ...UPRIGHT], squeeze } });
  await client.act(0.2, (progress) => hand(0.15, 0.2 * (1 - progress), 0));
  await client.act(0.2, (progress) => hand(0.15 * (1 - progress), 0, 0));
  await client.act(0.2, (progress) => hand(0, 0, progress));
  await client.act(0.3, (progress) => hand(0.2 * progress, LIFT * progress, 1));
  assert.equal(client.you.right.holding, mug.id);
  return (squeeze) => hand(0.2, LIFT, squeeze);
}

/** Waits until a whole second of states has had no news of any object. */
function settled(client) {
  const { tick } = client.state;
  return client.until(() => client.all('state').slice(-30).every((state) => state.tick > tick && !state.objects.length));
}

async function joinTwo(room) {
  const url = server.roomUrl(room);
  return [await PlainClient.join(url), await PlainClient.join(url), url];
}

describe('holds', { concurrency: true }, () => {
  test('one user picks up the mug, and the other sees it move', async () => {
    const [holder, watcher] = await joinTwo('lift');
    const elsewhere = await PlainClient.join(server.roomUrl('elsewhere'));
    const { id, pose } = mugOf(watcher);
    const hand = await liftMug(holder);
    await watcher.until(() => watcher.state.tick >= holder.state.tick);

    const seen = watcher.objects.get(id);
    assert.ok(Math.abs(seen.pose[1] - pose[1] - LIFT) < 0.02, `the mug is at ${seen.pose}`);
    assert.deepEqual(seen.holders, [{ user: holder.id, hand: 'right' }]);
    const { right, left } = watcher.users.get(holder.id);
    assert.deepEqual([right.holding, right.joints.length, left], [id, 75, undefined]);
    assert.ok(right.touching.length > 0);
    await watcher.first('event', { kind: 'grab', user: holder.id, hand: 'right', object: id });

    await holder.act(0.2, () => hand(0));
    await watcher.first('event', { kind: 'release', user: holder.id, object: id, reason: 'opened' });
    assert.deepEqual(elsewhere.objects.get(id).pose, pose);
  });

  test('the holder leaves, the mug falls and stays, and a newcomer sees it as it now is', async () => {
    const [holder, watcher, url] = await joinTwo('leave');
    const { id, pose } = mugOf(watcher);
    await liftMug(holder);
    await holder.close();
    await watcher.first('event', { kind: 'leave' });
    assert.deepEqual(
      watcher.all('event').map(({ kind, reason }) => [kind, reason]),
      [['grab', undefined], ['release', 'left'], ['leave', 'closed']],
    );
    await settled(watcher);
    const resting = watcher.objects.get(id);
    assert.ok(resting.pose[0] > pose[0] + 0.1 && Math.abs(resting.pose[1] - pose[1]) < 0.06, `it rests at ${resting.pose}`);
    await watcher.close();

    const newcomer = await PlainClient.join(url);
    assert.deepEqual([newcomer.id, mugOf(newcomer).pose, mugOf(newcomer).holders], [3, resting.pose, []]);
    assert.deepEqual(newcomer.objects.get(id), resting);
  });

  test('a reader whose states were paused still learns where the mug came to rest', async () => {
    const [holder, stalled] = await joinTwo('skipped');
    stalled.send({ type: 'ack', tick: stalled.state.tick });
    await stalled.sync();
    await holder.states(20);
    const hand = await liftMug(holder);
    await holder.act(0.2, () => hand(0));
    await settled(holder);
    await stalled.sync();
    const { id, pose } = mugOf(stalled);
    assert.deepEqual(stalled.objects.get(id).pose, pose);

    stalled.send({ type: 'ack', tick: stalled.state.tick });
    const paused = stalled.all('state').length;
    await stalled.states(2);
    const [waking, next] = stalled.all('state').slice(paused);
    assert.deepEqual(waking.objects.find((object) => object.id === id), holder.objects.get(id));
    assert.deepEqual(next.objects, []);
  });
});
