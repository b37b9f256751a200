// Starts a private HAProxy for a test, with the configuration that is shipped.

import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { freePort } from '../../e2e/support/ports.mjs';
import { eventually } from '../../e2e/support/server.mjs';

const CONFIGURATION = fileURLToPath(new URL('../../../docker/cluster/haproxy.cfg', import.meta.url));

function parseStatus(csv) {
  const [columns, ...rows] = csv.trim().split('\n').map((line) => line.split(','));
  const nodes = rows.filter(([, name]) => /^node\d+$/.test(name));
  return Object.fromEntries(nodes.map((row) => [row[1].slice('node'.length), row[columns.indexOf('status')]]));
}

/**
 * Runs HAProxy on loopback for the length of the test `t`. `ports` has each node's port by the node's
 * number, and `cert` turns on TLS. Resolves once it listens, with:
 * - `url`, `statsUrl`, `port`, `pid`, `roomUrl(name)` and `log()`;
 * - `sees(node, 'UP' | 'DOWN')`, which waits for its checks to settle on that.
 */
export async function proxyFor(t, ports, { cert } = {}) {
  const [port, statsPort] = [await freePort(), await freePort()];
  const env = {
    PATH: `${process.env.PATH}:/usr/sbin`,
    PROXY_BIND: `127.0.0.1:${port}`,
    PROXY_STATS: `127.0.0.1:${statsPort}`,
    ...(cert && { PROXY_CERT: cert }),
    ...Object.fromEntries(Object.entries(ports).map(([node, its]) => [`NODE${node}`, `127.0.0.1:${its}`])),
  };
  const child = spawn('haproxy', ['-db', '-f', CONFIGURATION], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let [log, ended] = ['', false];
  for (const output of [child.stdout, child.stderr]) output.setEncoding('utf8').on('data', (text) => (log += text));
  child.once('error', (error) => (log += error.message));
  const exited = new Promise((done) => child.once('close', done)).then(() => ((ended = true), process.off('exit', kill)));
  t.after(() => (kill(), exited));

  const statsUrl = `http://127.0.0.1:${statsPort}`;
  async function status() {
    if (ended) throw new Error(`haproxy has ended:\n${log}`);
    return fetch(`${statsUrl}/;csv`).then((answer) => answer.text()).then(parseStatus, () => undefined);
  }
  await eventually(status);
  const url = `${cert ? 'https' : 'http'}://127.0.0.1:${port}`;
  return {
    url,
    statsUrl,
    port,
    pid: child.pid,
    roomUrl: (name) => `${url.replace(/^http/, 'ws')}/rooms/${name}`,
    log: () => log,
    sees: (node, wanted) => eventually(async () => (await status())?.[node] === wanted, () => `node ${node} to be ${wanted}:\n${log}`),
  };
}
