// A short recording with something of everything in it, and a server that has it.

import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { after, before } from 'node:test';
import { connect } from '../../../clients/js/dist/index.js';
import { apiOf, expect } from './api.mjs';
import { SECRET, signToken } from './credentials.mjs';
import { act, PATIENCE, settle } from './sdk.mjs';
import { BALL, bareHand, controller, DOOR, goTo, MUG, take } from './sdk-hands.mjs';
import { sceneFolder } from './server-scenes.mjs';
import { startServer } from './server.mjs';

export const TRAINEE = '<b>Ada</b> & "co"';

/** A machine that freezes for a second makes the hand let go, so it has three tries. */
async function liftMug(trainee, teacher) {
  const mug = trainee.objects.get(MUG.id);
  const position = mug.pose.slice(0, 3);
  await goTo(trainee, MUG.stand);
  for (let tries = 0; tries < 3; tries++) {
    const at = await take(trainee, MUG.grip);
    await act(trainee, 1, (share) => ({ right: controller([at[0], at[1] + 0.3 * share, at[2]], 1) }));
    await settle(trainee);
    if (mug.holders.length > 0) return;
    await teacher.command({ action: 'move', object: MUG.id, position, rotation: [0, 0, 0, 1] });
  }
}

/** Resolves to the recording's id, and what a spectator knew at each tick and heard. */
async function teach(join, api) {
  const [teacher, spectator] = [await join('class', { name: 'Teacher', role: 'instructor' }), await join('class', { role: 'spectator' })];
  const [seen, heard] = [new Map(), []];
  spectator.on('state', (tick) => seen.set(tick, structuredClone({ users: new Map(spectator.users).set(spectator.id, spectator.self), objects: spectator.objects })));
  await goTo(teacher, [2, 2]);
  await teacher.command({ action: 'record', on: true });
  const id = teacher.recording;
  spectator.on('event', (event) => heard.push(event));
  let frame = 0;
  const chunks = async () => (await expect(200, api('GET', `/rooms/class/recordings/${id}`))).chunks.length;
  const wave = (seconds) => act(teacher, seconds, () => ({ left: bareHand('left', [0.3 * Math.sin(++frame / 20), 1.3, -0.4], (frame % 30) / 30), move: [Math.sin(frame / 40), 0] }));

  await wave(0.3);
  const trainee = await join('class', { name: TRAINEE });
  await teacher.command({ action: 'spawn', like: 'mug', name: 'spare', position: [3, 1, 3], falls: true });
  await teacher.command({ action: 'move', object: DOOR, value: 1 });
  const waving = wave(2);
  await liftMug(trainee, teacher);
  await teacher.command({ action: 'remove', object: BALL.id });
  await teacher.command({ action: 'lock', object: DOOR, locked: true });
  await waving;
  trainee.close();
  while ((await chunks()) < 2) await wave(0.5);
  await teacher.command({ action: 'reset' });
  await wave(0.3);
  await expect(200, api('POST', `/rooms/class/recordings/${id}/stop`));
  await spectator.ping();
  const outcome = { id, seen, heard: [...heard], traineeId: trainee.id };
  for (const room of [teacher, spectator]) room.close();
  return outcome;
}

/** Records once for a test file. `plant(bytes)` gives the room another recording, and returns its id. */
export function useLesson() {
  const token = signToken({ role: 'instructor' });
  const folder = sceneFolder({});
  const fileOf = (id) => folder.path(`recordings/class/${id}.hfr`);
  let planted = 0;
  const lesson = {
    token,
    join: (room, options) => connect(lesson.server.roomUrl(room), { token, timeout: PATIENCE / 1000, ...options }),
    plant(bytes) {
      const id = `20260302-091407246-${String(++planted).padStart(8, '0')}`;
      writeFileSync(fileOf(id), bytes);
      // A file that has just been written would count as still growing.
      utimesSync(fileOf(id), 0, 0);
      return id;
    },
  };
  before(async () => {
    lesson.server = await startServer({ args: ['--data', folder.path(''), '--send-rate', '60', '--client-rate', '0'], env: { HOLDFAST_SECRET: SECRET } });
    lesson.api = apiOf(lesson.server, token);
    Object.assign(lesson, await teach(lesson.join, lesson.api));
    lesson.file = readFileSync(fileOf(lesson.id));
  });
  after(async () => {
    await lesson.server.stop('SIGKILL');
    folder.remove();
  });
  return lesson;
}
