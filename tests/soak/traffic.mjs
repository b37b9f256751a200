// Keeps a server busy: bots that stay, good and bad clients that come and go among them, and clients
// of the API.

import { setTimeout as sleep } from 'node:timers/promises';

import { startLoad } from '../e2e/support/load.mjs';
import { apiClients } from './api-clients.mjs';
import { badClients } from './bad-clients.mjs';
import { goodClients } from './good-clients.mjs';

const MOST_FAILURES = 20;

async function startBots(t, server, { users, rooms }) {
  const plain = Math.ceil(users / 10);
  const common = [server.roomUrl('hall'), '--token', server.token, '--seconds', 86_400, '--timeout', 60, '--json'];
  const loads = [
    startLoad(t, [...common, '--rooms', rooms, '--clients', users - plain]),
    startLoad(t, [...common, '--rooms', Math.min(rooms, plain), '--clients', plain, '--plain', '--seed', 2]),
  ];
  let early;
  for (const load of loads) load.finished.then((result) => (early = result));
  while ((await server.metrics()).holdfast_users < users) {
    if (early) throw new Error(`holdfast-load ended before all had joined:\n${early.stderr}`);
    await sleep(100);
  }
  return loads;
}

async function stopBots(load, failures) {
  load.child.kill('SIGINT');
  const { report, stderr } = await load.finished;
  if (!report) failures.push(`holdfast-load gave no report:\n${stderr.slice(-2000)}`);
  else if (report.errors > 0) failures.push(`bots: ${JSON.stringify(report.error_causes)}`);
  return report;
}

/**
 * Runs for `seconds` from when all the bots are in, and then until each visit that has begun is
 * over, so every kind is made however slow the machine is. Each kind has `concurrency` clients at a time.
 * Each of the API's clients and of `tasks` is called over and over too.
 * Resolves to `{failures, counts, reports}`.
 */
export async function runTraffic(t, server, { users, rooms, concurrency, seconds, tasks = {} }) {
  const loads = await startBots(t, server, { users, rooms });
  const end = performance.now() + seconds * 1000;
  const failures = [];
  const counts = {};
  const count = (what) => (counts[what] = (counts[what] ?? 0) + 1);
  const rest = (milliseconds) => sleep(Math.max(0, Math.min(milliseconds, end - performance.now())));
  const isOver = () => performance.now() >= end;
  const numbers = {};

  async function repeat(kind, act) {
    do {
      const number = (numbers[kind] = (numbers[kind] ?? 0) + 1);
      // By the half, so that each room gets both protocols.
      const room = `hall-${1 + ((number >> 1) % rooms)}`;
      try {
        await act({ server, number, room, count, rest, isOver });
        count(kind);
      } catch (error) {
        failures.push(`${kind} ${number}: ${error.message}`);
      }
    } while (!isOver() && failures.length < MOST_FAILURES);
  }

  const clients = Object.entries({ ...goodClients, ...badClients }).flatMap((entry) => Array(concurrency).fill(entry));
  const visits = Promise.all([...clients, ...Object.entries({ ...apiClients, ...tasks })].map(([kind, act]) => repeat(kind, act)));
  // Bots go first: while they overload a slow server, its last clients would never get in.
  await Promise.race([visits, sleep(seconds * 1000, undefined, { ref: false })]);
  const reports = await Promise.all(loads.map((load) => stopBots(load, failures)));
  await visits;
  return { failures, counts, reports };
}
