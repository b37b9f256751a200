// Motion capture of real lifts, through the SDK and the server.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { useSimulation } from '../e2e/sdk/support/simulation.mjs';
import { collect, gap, settle, until } from '../e2e/support/sdk.mjs';
import { sceneFolder } from '../e2e/support/server-scenes.mjs';
import { hashes } from './support/hashes.mjs';
import { firstLifts, playLift } from './support/lifts.mjs';

const SECONDS_ALOFT = 2;
const lifts = firstLifts();
const folder = sceneFolder(Object.assign({}, ...lifts.map(({ files }) => files)));
after(folder.remove);
const { test, joinNewRoom } = useSimulation({ scenes: lifts.map(({ name }) => folder.path(`${name}.json`)) });

async function liftWatched([lifter, watcher], lift) {
  const heard = collect(watcher, 'grab');
  const last = Math.min(lift.down, lift.up + SECONDS_ALOFT * lift.rate);
  const empty = [];
  await playLift(lifter, lift, lift.still_from, last, ({ you }, frame) => {
    if (frame >= lift.up && !you.left.holding && !you.right.holding) empty.push(frame);
  });
  assert.deepEqual(empty, [], lift.name);
  await settle(lifter);
  const predicted = lifter.view().objects.get(1).slice(0, 3);
  await until(() => gap(watcher.objects.get(1).pose.slice(0, 3), predicted) < 0.003);
  assert.ok(heard.length > 0 && predicted[1] > lift.placeAt(lift.rest)[1], lift.name);
  assert.equal(watcher.objects.get(1).holders[0].user, lifter.id);
}

test('a recorded lift is predicted bit for bit, and another user sees it', async (t) => {
  const rooms = [];
  for (const { name } of lifts) rooms.push(await joinNewRoom({ scene: name }, { scene: name }));
  await Promise.all(lifts.map((lift, i) => liftWatched(rooms[i], lift)));
  t.diagnostic(`${hashes.compared} hashes compared, ${hashes.different} different`);
  assert.ok(hashes.compared > 10 * lifts.length);
  assert.deepEqual([hashes.different, rooms.map(([room]) => room.stats.corrections)], [0, rooms.map(() => 0)]);
});
