// Layers, as a user who predicts over 150 ms of round trip meets them.

import assert from 'node:assert/strict';
import { after } from 'node:test';
import { layersFolder, namesOff } from '../support/layer-scene.mjs';
import { act, near, next, sendUntil, settle } from '../support/sdk.mjs';
import { useSimulation } from './support/simulation.mjs';

const folder = layersFolder();
after(folder.remove);
const { test, join, joinNewRoom, network } = useSimulation({ scenes: [folder.path('site.json')] });

const walk = (room, z, seconds) => act(room, seconds, () => ({ move: [0, z] }));

test('a partition goes and comes back in the prediction, with no correction, and a latecomer has it right', async () => {
  const via = network();
  const joined = await joinNewRoom({ via }, { role: 'instructor' });
  const [trainee, instructor] = joined;
  const flip = (on) => Promise.all([next(trainee, on ? 'layer_on' : 'layer_off'), instructor.command({ action: 'layer', name: 'partition', on })]);
  await walk(trainee, -2, 1.5);
  await settle(trainee);
  near(trainee.view().you.feet, [0, 0, -1.75], 0.005);

  await flip(false);
  assert.deepEqual([namesOff(trainee.layers), trainee.raycast([0, 1, 0], [0, 0, -1])], [['partition'], undefined]);
  await walk(trainee, -2, 1);
  near(trainee.view().you.feet, [0, 0, -3.75], 0.005);
  const late = await join(via.roomUrl(joined.name));
  await walk(late, -2, 1.5);
  await settle(late);
  near(late.you.feet, [0, 0, -3], 0.005);

  await Promise.all([flip(true), walk(trainee, 2, 2)]);
  await settle(trainee);
  near(trainee.you.feet, [0, 0, -2.25], 0.005);
  assert.deepEqual([trainee.stats.corrections, late.stats.corrections], [0, 0]);
});

test('a user who stood on a deck falls when it is switched off', async () => {
  const [trainee, instructor] = await joinNewRoom({ via: network() }, { role: 'instructor' });
  await instructor.command({ action: 'move_user', user: trainee.id, position: [4, 1, 0] });
  await sendUntil(trainee, {}, () => trainee.you.feet[1] > 0.99);
  await instructor.command({ action: 'layer', name: 'deck', on: false });
  await sendUntil(trainee, {}, () => trainee.you.feet[1] < 0.001 && trainee.view().grounded);
  await settle(trainee);
  near(trainee.view().you.feet, [4, 0, 0], 0.001);
});
