// The pump room's ladder, as a user who predicts over 150 ms of round trip climbs it.

import assert from 'node:assert/strict';
import { PackedClient } from '../support/packed-client.mjs';
import { act, near, sendUntil, settle } from '../support/sdk.mjs';
import { programPath } from '../support/server.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom, joinPlainly, network } = useSimulation({ scenes: [programPath('pump-room/pump-room.json')] });

const [LADDER_X, LADDER_Z, GALLERY] = [2.45, -1.84, 3];

async function joinAtLadder() {
  const joined = await joinNewRoom({ via: network() }, { role: 'instructor' });
  const [climber, instructor] = joined;
  await instructor.command({ action: 'move_user', user: climber.id, position: [LADDER_X, 0, LADDER_Z + 0.4], yaw: 0 });
  await sendUntil(climber, {}, () => Math.abs(climber.you.feet[0] - LADDER_X) < 0.01);
  await act(climber, 0.5, () => ({}));
  await settle(climber);
  const { corrections } = climber.stats;
  return { climber, instructor, name: joined.name, corrections: () => climber.stats.corrections - corrections };
}

/** A `watch` for which the view never moves faster than this. */
function steadyWithin(speed) {
  let last;
  return ({ you: { head } }) => {
    near(head.slice(0, 3), last ?? head.slice(0, 3), speed / 60);
    last = head.slice(0, 3);
  };
}

test('by the stick: up, hanging, over the top and down again, with a steady view and no correction', async () => {
  const { climber, corrections } = await joinAtLadder();
  assert.equal(climber.raycast([LADDER_X, 1.48, 0], [0, 0, -1]).climb, true);
  const watch = steadyWithin(2.5);
  const push = (z, seconds) => act(climber, seconds, () => ({ move: [0, z] }), { watch });
  await push(-1.5, 1);
  assert.equal(climber.view().climbing, true);
  await push(0, 0.5);
  assert.deepEqual([climber.you.climbing, climber.you.grounded, climber.you.feet[1] > 1], [true, false, true]);
  await push(-1.5, 2);
  await push(0, 0.5);
  assert.deepEqual([climber.you.climbing, climber.you.grounded], [undefined, true]);
  near([climber.you.feet[1]], [GALLERY], 0.001);
  await push(1.5, 3.6);
  await push(0, 0.5);
  near([climber.you.feet[1]], [0], 0.001);
  assert.equal(corrections(), 0);
});

test('hand over hand to the top, with no correction', async () => {
  const { climber, corrections } = await joinAtLadder();
  const hands = { left: { at: [-0.1, 1.2, -0.2], squeeze: 0 }, right: { at: [0.1, 1.2, -0.2], squeeze: 0 } };
  const input = () => Object.fromEntries(Object.entries(hands).map(([side, { at, squeeze }]) => [side, { grip: [...at, 0, 0, 0, 1], squeeze, trigger: 0 }]));
  function move(side, y, z, squeeze, seconds) {
    const [x, fromY, fromZ] = hands[side].at;
    return act(climber, seconds, (t) => ((hands[side] = { at: [x, fromY + t * (y - fromY), fromZ + t * (z - fromZ)], squeeze }), input()));
  }
  for (const [stroke, side] of ['right', 'left', 'right', 'left'].entries()) {
    const other = side === 'left' ? 'right' : 'left';
    await move(side, 1.5, -0.25, 0, 0.3);
    await move(side, 1.5, -0.39, 0, 0.2);
    await move(side, 1.5, -0.39, 1, 0.1);
    await move(other, 1, -0.25, 0, 0.2);
    await move(side, 1, -0.39, 1, 0.5);
    near([climber.view().you.feet[1]], [0.5 * (stroke + 1)], 0.01);
  }
  await move('left', 1, -0.25, 0, 2.5);
  await settle(climber);
  near([climber.you.feet[1]], [GALLERY], 0.001);
  assert.equal(corrections(), 0);
});

test('clients that share no code with the SDK are told that they climb', async () => {
  const { instructor, name } = await joinAtLadder();
  for (const client of [await joinPlainly(name), await joinPlainly(name, PackedClient, 'holdfast.v1.packed')]) {
    const { id } = await client.first('welcome');
    await instructor.command({ action: 'move_user', user: id, position: [LADDER_X, 0, LADDER_Z + 0.4] });
    await client.until(() => client.you.epoch > 0, 'the move');
    assert.equal('climbing' in client.you, false);
    await client.act(1, () => ({ move: [0, -1.5] }));
    assert.equal(client.you.climbing, true);
  }
});
