// WebAssembly against the native server, on real scenes with a real recording of hands: users who
// wander, teleport, crouch and reach into whatever is there come to the same state hash on both.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useSimulation } from '../e2e/sdk/support/simulation.mjs';
import { act, settle } from '../e2e/support/sdk.mjs';
import { seeded } from '../e2e/support/seeded.mjs';
import { hashes } from './support/hashes.mjs';

const DATA = process.env.HOLDFAST_TEST_DATA;
const SCENES = ['dream_apartment.glb', 'fantasy_inn.glb', 'zdm2.glb', 'recast_dungeon.obj'];
const SECONDS = Number(process.env.HOLDFAST_PREDICT_SECONDS ?? 8);
const [USERS, RATE] = [3, 90];

const { frames } = JSON.parse(readFileSync(join(DATA, 'hands/quest_iwer_capture.json')));
const { test, joinNewRoom } = useSimulation({ scenes: SCENES.map((file) => join(DATA, 'scenes', file)) });

/** Returns in how many frames a hand touched something. */
async function wander(room, seed) {
  const chance = seeded(seed);
  const either = (size) => (2 * chance() - 1) * size;
  let [shown, touching] = [Math.floor(chance() * frames.length), 0];
  const watch = ({ you }) => (touching += Boolean(you.left?.touching.length || you.right?.touching.length));
  for (let leg = 0; leg < 2 * SECONDS; leg++) {
    const [move, stoop, [x, y, z]] = [[either(4), either(4)], chance(), room.view().you.feet];
    const once = { turn: either(2), teleport: chance() < 0.2 ? [x + either(5), Math.round(y * 10) / 10, z + either(5)] : undefined };
    await act(room, 0.5, (t) => {
      const { head, left, right } = frames[shown++ % frames.length];
      const drop = stoop * Math.sin(Math.PI * t);
      const placed = (hand) => hand && { joints: hand.p.flatMap(([across, up, back]) => [across, up - drop, back - 0.3]) };
      return { head: [head.p[0], head.p[1] + 0.3 - drop, head.p[2], ...head.q], left: placed(left), right: placed(right), move, ...(t === 1 && once) };
    }, { rate: RATE, watch });
  }
  await settle(room);
  room.close();
  return touching;
}

test('on real scenes every hash agrees, and nothing is corrected', async (t) => {
  Object.assign(hashes, { compared: 0, different: 0 });
  const rooms = [];
  for (const file of SCENES) rooms.push(...(await joinNewRoom(...new Array(USERS).fill({ scene: file.split('.')[0] }))));
  const touching = (await Promise.all(rooms.map((room, i) => wander(room, 7919 * (i + 1))))).reduce((a, b) => a + b);
  const steps = rooms.reduce((sum, room) => sum + room.seq, 0);
  t.diagnostic(`${steps} steps, ${touching} with a hand in contact; ${hashes.compared} hashes compared`);
  assert.deepEqual([hashes.different, rooms.map((room) => room.stats.corrections)], [0, rooms.map(() => 0)]);
  assert.ok(hashes.compared > rooms.length * 3 && touching > steps / 20);
});
