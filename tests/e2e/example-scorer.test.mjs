// Plays the trainee to clients/examples/scorer.mjs.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { carried, FACING_EAST, moveHand, objectOf, standAt, UPRIGHT } from './support/plain-hand.mjs';
import { eventually, startServer } from './support/server.mjs';

const SCORER = fileURLToPath(new URL('../../clients/examples/scorer.mjs', import.meta.url));

let server;
before(async () => (server = await startServer({ env: { HOLDFAST_SECRET: SECRET } })));
after(() => server.stop());

function startScorer(t, room, role = 'instructor') {
  const child = spawn(process.execPath, [SCORER, server.roomUrl(room), signToken({ role })]);
  t.after(() => child.kill());
  const scorer = { output: '', exited: once(child, 'close').then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (scorer.output += text));
  return scorer;
}

const [CURLED, CLOSED] = [0.38, 1];

// The moves of each grasp are sent together, so that no pause of this process can end it.
async function closeValve(trainee) {
  await standAt(trainee, [4.1, -2.25], FACING_EAST);
  const valve = objectOf(trainee, 'valve');
  const rim = (turned) => carried(valve, [4.64, 1.36, -2.25], -(valve.value + 0.5) * turned);
  await Promise.all([
    moveHand(trainee, 0.1, (progress) => [4.52 + 0.12 * progress, 1.36, -2.25], CURLED),
    moveHand(trainee, 0.05, () => rim(0), CLOSED),
    moveHand(trainee, 0.5, rim, CLOSED),
    moveHand(trainee, 0.05, () => rim(1), CURLED),
  ]);
}

async function rackWrench(trainee) {
  await standAt(trainee, [0.5, -0.6], 0);
  const lifted = (progress) => [0.5, 0.93 + 0.4 * progress, -1.19 + 0.1 * progress];
  const grip = [...trainee.toTracking(lifted(1)), ...UPRIGHT];
  await Promise.all([
    moveHand(trainee, 0.1, (progress) => [0.5, 0.93, -1.07 - 0.12 * progress], CURLED),
    moveHand(trainee, 0.05, () => lifted(0), CLOSED),
    moveHand(trainee, 0.3, lifted, CLOSED),
    trainee.act(0.1, () => ({ right: { grip, squeeze: CLOSED } })),
    trainee.act(0, () => ({ right: { grip, squeeze: CLOSED }, teleport: [4.33, 0, 0.07], yaw: FACING_EAST })),
    trainee.act(0.1, () => ({ right: { grip, squeeze: CLOSED } })),
    trainee.act(0.1, () => ({ right: { grip, squeeze: 0 } })),
  ]);
}

/** Resolves to the score that the room was told, and the lines that the bot printed. */
async function exercise(t, room, play) {
  const scorer = startScorer(t, room);
  await eventually(() => scorer.output.includes('Ready'), () => `the bot, which said: ${scorer.output}`);
  const trainee = await PlainClient.join(server.roomUrl(room), { name: 'Trainee', token: signToken() });
  await play(trainee);
  assert.equal(objectOf(trainee, 'wrench').socket, 'rack', JSON.stringify(trainee.all('event')));
  const { data } = await trainee.first('message', { topic: 'score' });
  assert.equal(await scorer.exited, 0);
  assert.match(scorer.output, new RegExp(`Score: ${data.score} of 100, in \\d+\\.\\d s\n$`));
  return [data.score, scorer.output.split('\n').slice(1, -2)];
}

describe('the scoring bot', { concurrency: true }, () => {
  test('is under 100 lines', () => assert.ok(readFileSync(SCORER, 'utf8').split('\n').length < 100));

  test('gives full marks for the procedure in its order', async (t) => {
    const result = await exercise(t, 'good', async (trainee) => {
      await closeValve(trainee);
      await rackWrench(trainee);
    });
    assert.deepEqual(result, [100, ['Trainee closed the valve', 'Trainee fetched the wrench', 'Trainee put it in the rack']]);
  });

  test('takes marks off for steps out of order, and for straying into the store', async (t) => {
    const [score, lines] = await exercise(t, 'hasty', async (trainee) => {
      await trainee.act(0, () => ({}));
      const headers = { authorization: `Bearer ${signToken({ role: 'instructor' })}` };
      for (const position of [[6, 0, -3], [0, 0, 1]]) {
        await fetch(`${server.url}/api/rooms/hasty/users/${trainee.id}`, { method: 'PATCH', headers, body: JSON.stringify({ position }) });
      }
      await rackWrench(trainee);
      await closeValve(trainee);
    });
    const faults = ['-10: Trainee went into the store', '-25: Trainee fetched the wrench too soon', '-25: Trainee put it in the rack too soon'];
    assert.deepEqual([score, lines.filter((line) => line.startsWith('-'))], [40, faults]);
  });

  test('says why it cannot set the exercise up', async (t) => {
    const scorer = startScorer(t, 'refused', 'participant');
    assert.deepEqual([await scorer.exited, scorer.output], [1, 'scorer: only an instructor may give commands\n']);
  });
});
