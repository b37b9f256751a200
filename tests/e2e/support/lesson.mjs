// A short recording with something of everything in it, and a server that has it.

import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { after, before } from 'node:test';
import { connect } from '../../../clients/js/dist/index.js';
import { Network } from '../sdk/support/network.mjs';
import { onClock } from '../sdk/support/simulation.mjs';
import { SteppedServer } from '../sdk/support/stepped-server.mjs';
import { apiOf } from './api.mjs';
import { SECRET, signToken } from './credentials.mjs';
import { PlainClient } from './plain-client.mjs';
import { blocksOf } from './recording-reader.mjs';
import { act, settle, sleep } from './sdk.mjs';
import { BALL, bareHand, controller, DOOR, goTo, MUG, take } from './sdk-hands.mjs';
import { sceneFolder } from './server-scenes.mjs';
import { startServer } from './server.mjs';

const OPENING = 2; // The kind of block that begins a chunk.

export const TRAINEE = '<b>Ada</b> & "co"';

/** Resolves to the recording's id and file, and what a spectator knew at each tick and heard. */
async function teach({ join, readRecording }) {
  const [teacher, spectator] = [await join({ name: 'Teacher', role: 'instructor' }), await join({ role: 'spectator' })];
  const [seen, heard] = [new Map(), []];
  spectator.on('state', (tick) => seen.set(tick, structuredClone({ users: new Map(spectator.users).set(spectator.id, spectator.self), objects: spectator.objects })));
  await goTo(teacher, [2, 2]);
  await teacher.command({ action: 'record', on: true });
  const id = teacher.recording;
  await spectator.ping();
  spectator.on('event', (event) => heard.push(event));
  let frame = 0;
  const wave = (seconds) => act(teacher, seconds, () => ({ left: bareHand('left', [0.3 * Math.sin(++frame / 20), 1.3, -0.4], (frame % 30) / 30), move: [Math.sin(frame / 40), 0] }));

  await wave(0.3);
  const trainee = await join({ name: TRAINEE });
  await teacher.command({ action: 'spawn', like: 'mug', name: 'spare', position: [3, 1, 3], falls: true });
  await teacher.command({ action: 'move', object: DOOR, value: 1 });
  const waving = wave(2);
  await goTo(trainee, MUG.stand);
  const at = await take(trainee, MUG.grip);
  await act(trainee, 1, (share) => ({ right: controller([at[0], at[1] + 0.3 * share, at[2]], 1) }));
  await settle(trainee);
  await teacher.command({ action: 'remove', object: BALL.id });
  await teacher.command({ action: 'lock', object: DOOR, locked: true });
  await waving;
  trainee.close();
  while (blocksOf(readRecording(id)).filter(({ kind }) => kind === OPENING).length < 2) await wave(0.5);
  await teacher.command({ action: 'reset' });
  await wave(0.3);
  await teacher.command({ action: 'record', on: false });
  await sleep(100);
  return { id, file: readRecording(id), seen, heard: [...heard], traineeId: trainee.id };
}

/** Runs `story` on its own clock, with a stepped server that can record the room "class". */
export async function inClassroom(story, scenes = []) {
  const server = await SteppedServer.start({ scenes, sendRate: 60 });
  try {
    return await onClock((clock) => {
      server.tickOn(clock);
      const network = new Network(server);
      return story({
        join: (options) => connect(network.roomUrl('class'), options),
        readRecording: (id) => server.readRecording('class', id),
      });
    });
  } finally {
    await server.stop();
  }
}

/** Records once for a test file. `plant(bytes)` gives the real server another recording, and returns its id. */
export function useLesson() {
  const token = signToken({ role: 'instructor' });
  const folder = sceneFolder({});
  let planted = 0;
  const lesson = {
    token,
    /** The server takes a recording with no end for cut, or for still growing if it was `changed` lately. */
    plant(bytes, id = `20260302-091407246-${String(++planted).padStart(8, '0')}`, changed = 0) {
      const path = folder.path(`recordings/class/${id}.hfr`);
      writeFileSync(path, bytes);
      utimesSync(path, changed, changed);
      return id;
    },
  };
  before(async () => {
    mkdirSync(folder.path('recordings/class'), { recursive: true });
    lesson.server = await startServer({ args: ['--data', folder.path('')], env: { HOLDFAST_SECRET: SECRET } });
    const visitor = await PlainClient.join(lesson.server.roomUrl('other'), { token });
    await visitor.close();
    lesson.sceneFolder = new URL('.', lesson.server.url + visitor.welcome.scene.url).href;
    Object.assign(lesson, await inClassroom(teach), { api: apiOf(lesson.server, token) });
    lesson.plant(lesson.file, lesson.id);
  });
  after(async () => {
    await lesson.server.stop('SIGKILL');
    folder.remove();
  });
  return lesson;
}
