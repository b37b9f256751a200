// Keeps a venue busy: simulated users who stay, guests and pests who come and go among them, and
// staff who use the API.

import { setTimeout as sleep } from 'node:timers/promises';

import { startLoad } from '../e2e/support/load.mjs';
import { guests } from './good-clients.mjs';
import { pests } from './bad-clients.mjs';
import { staff } from './api-clients.mjs';

const MOST_FAILURES = 20;

async function settleResidents(t, venue, { users, rooms }) {
  const plain = Math.ceil(users / 10);
  const common = [venue.roomUrl('hall'), '--token', venue.token, '--seconds', 86_400, '--timeout', 60, '--json'];
  const loads = [
    startLoad(t, [...common, '--rooms', rooms, '--clients', users - plain]),
    startLoad(t, [...common, '--rooms', Math.min(rooms, plain), '--clients', plain, '--plain', '--seed', 2]),
  ];
  let early;
  for (const load of loads) load.finished.then((result) => (early = result));
  while ((await venue.metrics()).holdfast_users < users) {
    if (early) throw new Error(`holdfast-load ended before all had joined:\n${early.stderr}`);
    await sleep(100);
  }
  return loads;
}

async function dismiss(load, failures) {
  load.child.kill('SIGINT');
  const { report, stderr } = await load.finished;
  if (!report) failures.push(`holdfast-load gave no report:\n${stderr.slice(-2000)}`);
  else if (report.errors > 0) failures.push(`residents: ${JSON.stringify(report.error_causes)}`);
  return report;
}

/**
 * Runs for `seconds` from when all the residents are in, and then until each visit that has begun is
 * over, so every kind is made however slow the machine is. Each kind has `lanes` visitors at a time.
 * Each of the staff and of `chores` is called over and over too.
 * Resolves to `{failures, counts, reports}`.
 */
export async function runTraffic(t, venue, { users, rooms, lanes, seconds, chores = {} }) {
  const loads = await settleResidents(t, venue, { users, rooms });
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
        await act({ venue, number, room, count, rest, isOver });
        count(kind);
      } catch (error) {
        failures.push(`${kind} ${number}: ${error.message}`);
      }
    } while (!isOver() && failures.length < MOST_FAILURES);
  }

  const visitors = Object.entries({ ...guests, ...pests }).flatMap((entry) => Array(lanes).fill(entry));
  const visits = Promise.all([...visitors, ...Object.entries({ ...staff, ...chores })].map(([kind, act]) => repeat(kind, act)));
  // Residents go first: while they overload a slow server, its last guests would never get in.
  await Promise.race([visits, sleep(seconds * 1000, undefined, { ref: false })]);
  const reports = await Promise.all(loads.map((load) => dismiss(load, failures)));
  await visits;
  return { failures, counts, reports };
}
