// Starts the real server for a test, on a free loopback port.

import { spawn, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { bearing, signToken } from './credentials.mjs';

const START_MS = 120_000;
const STOP_MS = 30_000;

// Each process that is started is ended at the exit.
process.setMaxListeners(100);

/** The path of a built program, such as 'holdfast' or 'holdfast-load'. */
export function programPath(name) {
  return resolve(process.env.HOLDFAST_BUILD ?? fileURLToPath(new URL('../../../build', import.meta.url)), name);
}

/**
 * This process's environment without its HOLDFAST_* variables, plus `extra`. The server would take
 * them for options.
 */
export function cleanEnvironment(extra = {}) {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith('HOLDFAST_'));
  return { ...Object.fromEntries(kept), ...extra };
}

/** Runs `holdfast ...args` to its end. */
export function runHoldfast(args, env = {}) {
  const options = { env: cleanEnvironment({ HOLDFAST_PORT: '0', ...env }), encoding: 'utf8', timeout: START_MS };
  return spawnSync(programPath('holdfast'), args, options);
}

/** Resolves to the first truthy result of `condition`, which may be async. */
export async function eventually(condition, what = () => String(condition)) {
  // A long wait asks less often, which leaves the processor to what it waits for.
  for (let end = performance.now() + START_MS, pause = 10; performance.now() < end; await sleep(Math.min((pause += 5), 150))) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`timed out waiting for ${what()}`);
}

/** Prometheus's text as an object, keyed by each sample's name with its labels. */
export function parseMetrics(text) {
  const samples = text.split('\n').filter((line) => line && !line.startsWith('#'));
  return Object.fromEntries(samples.map((line) => line.split(' ')).map(([name, value]) => [name, Number(value)]));
}

/** startServer, for the length of the test `t`. */
export async function serveFor(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop('SIGKILL'));
  return server;
}

/**
 * Runs `holdfast serve ...args`, behind the command `prefix` if there is one, and resolves once it
 * listens, with:
 * - `url`, `wsUrl` (no trailing slash), `port`, `pid`, and `roomUrl(name)`;
 * - `log()`: its standard error so far; and `logged(pattern)`, which waits for a match in that;
 * - `metrics()`, as parseMetrics gives them, and `exited`;
 * - `stop(signal = 'SIGTERM')`, which resolves to `{code, signal}` and may be called again.
 */
export async function startServer({ args = [], env = {}, prefix = [] } = {}) {
  const [command, ...rest] = [...prefix, programPath('holdfast'), 'serve', ...args];
  const child = spawn(command, rest, {
    env: cleanEnvironment({ HOLDFAST_PORT: '0', ...env }),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  const exited = new Promise((done) => child.once('close', (code, signal) => done({ code, signal })));
  exited.then(() => process.off('exit', kill));

  async function within(milliseconds, promise) {
    const timer = setTimeout(kill, milliseconds);
    try {
      return await promise;
    } finally {
      clearTimeout(timer);
    }
  }

  const listening = new Promise((ready, fail) => {
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text) => {
      const line = /^listening on (\S+)\n/m.exec((output += text));
      if (line) ready(line[1]);
    });
    child.once('error', fail);
    exited.then(({ code, signal }) => fail(new Error(`holdfast ended (${code ?? signal}) before listening:\n${log}`)));
  });
  const url = await within(START_MS, listening);
  const wsUrl = url.replace(/^http/, 'ws');
  return {
    url,
    wsUrl,
    port: Number(new URL(url).port),
    pid: child.pid,
    roomUrl: (name) => `${wsUrl}/rooms/${name}`,
    log: () => log,
    logged: (pattern) => eventually(() => new RegExp(pattern).exec(log), () => `${pattern} in:\n${log}`),
    metrics: async () => parseMetrics(await (await fetch(`${url}/metrics`, bearing(signToken({ role: 'metrics' }, { key: env.HOLDFAST_SECRET })))).text()),
    exited,
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return within(STOP_MS, exited);
    },
  };
}
