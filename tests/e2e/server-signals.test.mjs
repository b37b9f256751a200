// Signals while the server starts, runs and stops.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, closeSync, openSync, writeSync } from 'node:fs';
import { test } from 'node:test';
import { setImmediate as breathe } from 'node:timers/promises';

import { SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { sceneFolder } from './support/server-scenes.mjs';
import { cleanEnvironment, eventually, programPath, serveFor } from './support/server.mjs';

const A_REAL_TIME_SIGNAL = 40;
const HARMLESS = ['SIGHUP', 'SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGVTALRM', 'SIGPROF', 'SIGPIPE', 'SIGIO', 'SIGPWR', 'SIGXFSZ', A_REAL_TIME_SIGNAL];
const STOPPING = ['SIGTERM', 'SIGINT', 'SIGQUIT', 'SIGXCPU'];

/** A server that waits for its secret, from a pipe, until `proceed()`. So it has certainly begun, and loaded nothing. */
async function startHeld(t) {
  const folder = sceneFolder({});
  execFileSync('mkfifo', [folder.path('secret')]);
  const args = ['serve', '--port', '0', '--secret-file', folder.path('secret'), '--data', folder.path('data')];
  const child = spawn(programPath('holdfast'), args, { env: cleanEnvironment() });
  const held = { child, data: folder.path('data'), output: '', exited: once(child, 'close') };
  t.after(() => child.kill('SIGKILL'));
  t.after(folder.remove);
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (held.output += text));
  const pipe = await eventually(() => {
    try {
      return openSync(folder.path('secret'), constants.O_WRONLY | constants.O_NONBLOCK);
    } catch {
      return undefined; // It has no reader yet.
    }
  });
  held.proceed = () => writeSync(pipe, SECRET) && closeSync(pipe);
  return held;
}

test('a stream of reloads and stray signals, from the start to the exit, harms nothing', async (t) => {
  const held = await startHeld(t);
  const { child } = held;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const storm = (async () => {
    for (; isRunning(); await breathe()) for (const signal of HARMLESS) process.kill(child.pid, signal);
  })();
  held.proceed();
  await eventually(() => !isRunning() || /listening on .*\n/.test(held.output));
  assert.ok(isRunning(), `${child.signalCode}\n${held.output}`);
  await PlainClient.join(`${/listening on (.*)/.exec(held.output)[1].replace('http', 'ws')}/rooms/kept`, { token: signToken() });
  for (; isRunning(); await breathe()) for (const signal of STOPPING) child.kill(signal);
  await storm;
  assert.deepEqual(await held.exited, [0, null]);
  assert.match(held.output, /event=reload/);

  const next = await serveFor(t, { args: ['--data', held.data] });
  assert.equal((await PlainClient.join(next.roomUrl('kept'))).id, 2, 'after a crash, ids go on from 1,000 higher');
});

for (const signal of STOPPING) {
  test(`${signal} ends a start that has not finished, with status 0`, async (t) => {
    const { child, exited } = await startHeld(t);
    child.kill(signal);
    assert.deepEqual(await exited, [0, null]);
  });
}
