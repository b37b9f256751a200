// Runs holdfast-load.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { programPath } from './server.mjs';

export const LOAD_PROGRAM = programPath('holdfast-load');

/**
 * Starts the program, to be killed at the end of the test `t` if it still runs. `finished` gives
 * its `status`, `stdout`, `stderr` and, with --json, its `report`. `printed(pattern)` waits for
 * standard error to match.
 */
export function startLoad(t, args) {
  const child = spawn(LOAD_PROGRAM, args.map(String), { stdio: ['ignore', 'pipe', 'pipe'] });
  t.after(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  }
  const finished = once(child, 'close').then(([code, signal]) => ({
    status: code ?? signal,
    ...output,
    report: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined,
  }));
  async function printed(pattern) {
    while (!pattern.test(output.stderr)) {
      const ended = await Promise.race([once(child.stderr, 'data').then(() => false), finished]);
      if (ended) throw new Error(`holdfast-load ended without ${pattern}:\n${output.stderr}`);
    }
  }
  return { child, finished, printed };
}

export function runLoad(t, args) {
  return startLoad(t, args).finished;
}
