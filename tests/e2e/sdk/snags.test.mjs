// A held mug that snags, as its holder predicts it and as another user sees it.

import assert from 'node:assert/strict';
import { act, collect, near, settle, until } from '../support/sdk.mjs';
import { controller, goTo, MUG, take } from '../support/sdk-hands.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom } = useSimulation();

test('a mug comes back from under the bench and along on a teleport to a wall, exactly as predicted', async () => {
  const [room] = await joinNewRoom({});
  await goTo(room, MUG.stand);
  const [x, y, z] = await take(room, MUG.grip);
  const releases = collect(room, 'release');
  const holding = () => ({ right: controller([x, y + 0.05, z - 0.1], 1) });
  const mug = () => room.view().objects.get(MUG.id).slice(0, 3);
  await act(room, 0.3, holding);
  const held = mug();

  await act(room, 4 / 60, (t) => ({ right: controller(t < 0.6 ? [0, 0, 0] : [x, 0.5, z - 0.1], 1) }));
  await act(room, 0.1, holding);
  assert.ok(mug()[1] < 0.9, 'caught under the bench');
  await act(room, 0.3, holding);
  near(mug(), held, 0.05);

  await act(room, 0, () => ({ ...holding(), teleport: [0, 0, 3.7], turn: Math.PI }));
  await act(room, 0.6, holding);
  assert.ok(mug()[2] > 3.7 && mug()[2] < 4, `the mug is at ${mug()}`);
  await settle(room);
  await until(() => room.objects.get(MUG.id).pose[2] > 3.7);
  assert.deepEqual([room.you.right.holding, releases, room.stats.corrections], [MUG.id, [], 0]);
});
