// The server under holdfast-load, pinned to one core with the load on another, beside a bare server
// that only moves the same bytes. Usage: node server.mjs DATA [ROW...]
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

import { programPath, startServer } from '../e2e/support/server.mjs';
import { LINKS_SECONDS, measureLinks, measureRoom } from './server-crowd.mjs';
import { measureDownloads } from './server-downloads.mjs';
import { measureFairness } from './fairness.mjs';
import { writeHall } from './server-hall.mjs';
import { measureView } from './server-view.mjs';
import { printTable, quantile } from './table.mjs';

// Otherwise the pages that loading the scene left go back meanwhile, and users seem to take none.
const STEADY_BASELINE = { MALLOC_CONF: 'background_thread:false' };

const [SERVER_CORE, LOAD_CORE] = ['0', '1'];
const SETTLE_SECONDS = 8; // For the users to reach the tables.
const SECONDS = 10;
const ROUNDS = 3;
const STROKERS = 25; // Per cent of the users, which brings the hands in contact to over a quarter.
const INPUT_BYTES = 292; // A packed input with two bare hands, in its WebSocket frame.

const ms = (seconds) => `${(seconds * 1000).toFixed(2)} ms`;

async function sample(server) {
  const tasks = `/proc/${server.pid}/task`;
  const stats = await Promise.all((await readdir(tasks)).map((id) => readFile(join(tasks, id, 'schedstat'), 'utf8')));
  const metrics = await (await fetch(`${server.url}/metrics`)).text();
  return {
    time: performance.now() / 1000,
    cpu: stats.reduce((sum, line) => sum + parseInt(line) / 1e9, 0),
    bytes: 1024 * /^RssAnon:\s+(\d+)/m.exec(await readFile(`/proc/${server.pid}/status`, 'utf8'))[1],
    ticks: [...metrics.matchAll(/_bucket\{le="(.+)"\} (\d+)/g)].map(([, bound, count]) => [Number(bound), +count]),
  };
}

/** The bound of the histogram's bucket that has the 99th percentile of the ticks between two samples. */
function tickP99(before, after) {
  const counts = after.ticks.map(([, count], i) => count - before.ticks[i][1]);
  return after.ticks[counts.findIndex((count) => count >= 0.99 * counts.at(-1))][0] || Infinity;
}

async function runLoad(server, args, whileRunning) {
  const command = ['-c', LOAD_CORE, programPath('holdfast-load'), server.wsUrl, ...args, '--timeout', 30, '--json'];
  const load = spawn('taskset', command.map(String), { stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(load, 'close');
  let [output, progress] = ['', ''];
  load.stdout.on('data', (text) => (output += text));
  load.stderr.on('data', (text) => (progress += text));
  while (!progress.includes('running') && load.exitCode === null) await sleep(50);
  const measured = await whileRunning();
  await closed;
  if (load.exitCode !== 0) console.log(`holdfast-load had errors: ${JSON.stringify(JSON.parse(output).error_causes)}`);
  return { ...JSON.parse(output), ...measured };
}

/** With `busy`, the load's own figures leave out the settling too, so that its contacts are those of the time measured. */
async function measure(scene, users, rooms, { busy = false, checked = 100 } = {}) {
  const server = await startServer({ env: STEADY_BASELINE, args: [scene], prefix: ['taskset', '-c', SERVER_CORE] });
  try {
    const empty = await sample(server);
    const settling = busy ? 0 : SETTLE_SECONDS;
    const args = ['--clients', users, '--rooms', rooms, '--seconds', settling + SECONDS + 2, '--checked', checked];
    if (busy) args.push('--strokers', STROKERS, '--warm-up', SETTLE_SECONDS);
    return await runLoad(server, args, async () => {
      await sleep(settling * 1000);
      const before = await sample(server);
      await sleep(SECONDS * 1000);
      const after = await sample(server);
      return {
        cpu: (after.cpu - before.cpu) / (after.time - before.time) / users,
        memory: busy ? undefined : (after.bytes - empty.bytes) / users, // So few are lost in what loading the scene gives back.
        tick: tickP99(before, after),
      };
    });
  } finally {
    await server.stop();
  }
}

async function measureBare(users, stateBytes) {
  const args = [users, SECONDS, INPUT_BYTES, Math.round(stateBytes), SERVER_CORE, LOAD_CORE];
  return Number((await promisify(execFile)(programPath('tests/server-bare'), args.map(String))).stdout);
}

const [loadRows, ratioRows] = [[], []];

async function repeat(run) {
  const runs = [];
  for (let round = 0; round < ROUNDS; round++) runs.push(await run());
  return runs;
}

/** The p99 of ticks and of acks and the load's own share of a core are the worst of the runs, and the rest are medians. */
function addLoadRow(title, runs) {
  const [median, worst] = [0.5, 1].map((share) => (read) => quantile(runs.map(read), share));
  loadRows.push([
    title,
    ms(median((run) => run.cpu)),
    `${Math.round(median((run) => run.hands_in_contact) * 100)}%`,
    median((run) => run.states_per_client_s).toFixed(1),
    `under ${worst((run) => run.tick) * 1000} ms`,
    `${median((run) => run.ack_ms.p50)} ms`,
    `${worst((run) => run.ack_ms.p99)} ms`,
    `${Math.round((median((run) => run.bytes_per_client_s) * 8) / 1000)} kbit/s`,
    runs[0].memory === undefined ? '' : `${Math.round(median((run) => run.memory) / 1000)} KB`,
    `${Math.round(worst((run) => run.cpu_share) * 100)}%`,
  ]);
}

/** Runs two things in turn, several times, and adds the ratio of their CPU time. Returns the runs of the first. */
async function compare(title, first, second) {
  const runs = await repeat(async () => {
    const run = await first();
    return { ...run, ratio: run.cpu / (await second(run)).cpu };
  });
  const ratios = runs.map(({ ratio }) => ratio);
  ratioRows.push([title, ...[quantile(ratios, 0.5), Math.min(...ratios), Math.max(...ratios)].map((ratio) => ratio.toFixed(2))]);
  return runs;
}

const ROWS = {
  async cost({ hall }) {
    for (const [users, rooms, where] of [[32, 1, 'in one room'], [128, 4, 'in rooms of 32']]) {
      const bare = async (run) => ({ cpu: await measureBare(users, run.bytes_per_client_s / run.states_per_client_s) });
      const runs = await compare(`${users} users ${where}, over the bare server`, () => measure(hall, users, rooms, { busy: true }), bare);
      addLoadRow(`${users} ${where}`, runs);
    }
  },
  async scale({ hall }) {
    addLoadRow('256 in rooms of 16', await repeat(() => measure(hall, 256, 16)));
    addLoadRow('256 in one room', await repeat(() => measure(hall, 256, 1)));
  },
  crowd: async ({ hall }) => addLoadRow('600 in one room', await repeat(() => measure(hall, 600, 1, { checked: 2 }))),
  thousand: ({ hall }) => measureRoom(hall, 1000, SETTLE_SECONDS),
  async links({ hall }) {
    const server = await startServer({ args: [hall], prefix: ['taskset', '-c', SERVER_CORE] });
    try {
      await runLoad(server, ['--clients', 400, '--checked', 2, '--seconds', LINKS_SECONDS], () => measureLinks(server, 'load'));
    } finally {
      await server.stop();
    }
  },
  rooms: ({ hall }) => compare('A room of 2 among 100, over one among 10', () => measure(hall, 200, 100), () => measure(hall, 20, 10)),
  sleepers: ({ hall, stocked }) =>
    compare('32 users with 2,000 more objects asleep, over without', () => measure(stocked, 32, 1), () => measure(hall, 32, 1)),
  fairness: () => measureFairness(folder),
  view: () => measureView(folder),
  downloads: () => measureDownloads(data, folder),
};

const [data, ...chosen] = process.argv.slice(2);
const unknown = chosen.find((name) => !(name in ROWS));
if (!data || unknown) {
  console.error(`Usage: node server.mjs DATA [ROW...], where the rows are ${Object.keys(ROWS).join(', ')}`);
  process.exit(2);
}
const folder = await mkdtemp(join(tmpdir(), 'holdfast-bench-'));
try {
  const scenes = await writeHall(data, folder);
  for (const name of chosen.length > 0 ? chosen : Object.keys(ROWS)) await ROWS[name](scenes);
  const columns = ['Users', 'CPU a user-second', 'Hands in contact', 'States a second', 'Tick p99', 'Ack p50', 'Ack p99', 'Received, each', 'Memory a user', "The load's core"];
  if (loadRows.length > 0) printTable(columns, loadRows);
  if (ratioRows.length > 0) printTable(['Ratio of CPU time', 'Median', 'Least', 'Most'], ratioRows);
} finally {
  await rm(folder, { recursive: true });
}
