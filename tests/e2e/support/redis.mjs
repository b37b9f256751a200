// Starts a private redis-server for a test, with the configuration that is shipped.

import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { freePort } from './ports.mjs';

const CONFIGURATION = fileURLToPath(new URL('../../../docker/cluster/redis.conf', import.meta.url));
const COMMAND_MS = 60_000;

/** Resolves once it has loaded its data, to a function that signals it and a promise of its end. */
async function launch(args) {
  const child = spawn('redis-server', [CONFIGURATION, ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = new Promise((done) => child.once('close', done)).then(() => process.off('exit', kill));
  let log = '';
  await new Promise((ready, fail) => {
    for (const output of [child.stdout, child.stderr]) {
      output.setEncoding('utf8').on('data', (text) => (log += text).includes('Ready to accept connections') && ready());
    }
    child.once('error', fail);
    exited.then(() => fail(new Error(`redis-server ended before it was ready:\n${log}`)));
  });
  return { pid: child.pid, signal: (name) => child.kill(name), exited };
}

/** startRedis, for the length of the test `t`. */
export async function redisFor(t, options) {
  const redis = await startRedis(options);
  t.after(redis.remove);
  return redis;
}

/**
 * Runs Redis on a free loopback port, with a password and any further `args`. Resolves once it is ready, with:
 * - `url` (for --redis), `port`, `password`, `folder` and `pid`;
 * - `command(...words)`, which resolves to the reply as JSON would have it, and rejects on an error;
 * - `stop()` and `kill()`, which keep its data; `start()`, on the same port; and `restart()`, which kills and starts;
 * - `freeze()` and `thaw()`;
 * - `remove()`, which kills it and deletes its data.
 */
export async function startRedis({ password = randomBytes(16).toString('hex'), args = [] } = {}) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'holdfast-redis-'));
  let running;

  async function start() {
    running ??= await launch(['--bind', '127.0.0.1', '--port', `${port}`, '--dir', folder, '--requirepass', password, ...args]);
  }

  async function end(signal) {
    const ending = running;
    running = undefined;
    ending?.signal(signal);
    ending?.signal('SIGCONT');
    await ending?.exited;
  }

  async function command(...words) {
    if (!running) throw new Error('this Redis is not running');
    const options = { env: { ...process.env, REDISCLI_AUTH: password }, timeout: COMMAND_MS, maxBuffer: Infinity };
    const { stdout } = await promisify(execFile)('redis-cli', ['-p', `${port}`, '-2', '-e', '--json', ...words.map(String)], options);
    // INFO is printed as it is, whatever format was asked for.
    return /^info$/i.test(words[0]) ? stdout : JSON.parse(stdout);
  }

  await start();
  return {
    url: `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`,
    port,
    password,
    folder,
    get pid() {
      return running?.pid;
    },
    command,
    start,
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
    restart: () => end('SIGKILL').then(start),
    freeze: () => running.signal('SIGSTOP'),
    thaw: () => running.signal('SIGCONT'),
    remove: () => end('SIGKILL').then(() => rmSync(folder, { recursive: true, force: true })),
  };
}
