// The soak: a server under traffic of every kind, which must stay the same size and wrong nobody.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { floors } from './growth.mjs';
import { runTraffic } from './traffic.mjs';
import { startSoakServer } from './server.mjs';

const ROOM_USERS = 20;
const SAMPLES = 1200;
const PATIENCE_MS = 120_000;
const GAUGES = { heap: 'holdfast_allocated_bytes', resident: 'process_resident_memory_bytes' };

const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(2)} MiB`;

// Nobody is left, so whatever is still counted or open has leaked. The store's files may be new.
async function assertEmpties(server, descriptors) {
  const deadline = performance.now() + PATIENCE_MS;
  while ((await server.metrics()).holdfast_users > 0 || server.descriptors() > descriptors + 3) {
    assert.ok(performance.now() < deadline, `users stay, or descriptors: ${descriptors}, then ${server.descriptors()}`);
    await sleep(200);
  }
}

function describe(say, { counts, reports }, samples) {
  const [first, last] = [samples[0], samples.at(-1)];
  const gain = (name) => last[name] - first[name];
  const users = samples.map((sample) => sample.holdfast_users);
  const list = (entries) => entries.map(([name, count]) => `${count} ${name}`).join(', ');
  const refusals = Object.entries(last).filter(([name, count]) => name.startsWith('holdfast_refusals_total') && count > 0);
  say(`connected: ${Math.min(...users)} to ${Math.max(...users)} users`);
  say(`visits: ${list(Object.entries(counts))}`);
  say(`refusals: ${list(refusals.map(([name, count]) => [name.split('"')[1], count]))}`);
  say(`server: ${gain('process_cpu_seconds_total').toFixed(0)} s of CPU, ${gain('holdfast_store_writes_total')} rooms written, ${mebibytes(gain('holdfast_recorded_bytes_total'))} recorded`);
  for (const { clients, seconds, errors, states_per_client_s: rate, ack_ms: ack, grabs } of reports.filter(Boolean)) {
    say(`${clients} bots for ${seconds} s: ${errors} errors, ${rate} states a second, ack p99 ${ack.p99} ms, ${grabs} grabs`);
  }
}

/**
 * Runs it within the test `t`. `mostGrowth` has the bytes by which `heap` and `resident` may grow.
 * `say` is given each line of the report, and `progress` each sample of /metrics.
 */
export async function soak(t, { users, seconds, concurrency, mostGrowth, say, progress = () => {} }) {
  const server = await startSoakServer(t);
  const descriptors = server.descriptors();
  const samples = [];
  // None from after the bots have left, unless a quarter would otherwise have none.
  async function sample({ isOver }) {
    do {
      const values = await server.metrics();
      if (isOver() && samples.length >= 4) return;
      samples.push(values);
      progress(values);
      await sleep(Math.max(100, (seconds * 1000) / SAMPLES));
    } while (samples.length < 4);
  }
  const rooms = Math.max(2, Math.ceil(users / ROOM_USERS));
  const traffic = await runTraffic(t, server, { users, rooms, concurrency, seconds, tasks: { sample } });
  const { failures } = traffic;
  assert.ok(samples.length > 0, failures.join('\n'));
  describe(say, traffic, samples);

  for (const [kind, gauge] of Object.entries(GAUGES)) {
    const { early, late } = floors(samples.map((values) => values[gauge]));
    const line = `${kind} memory: ${mebibytes(early)}, then ${mebibytes(late)}; it may grow by ${mebibytes(mostGrowth[kind])}`;
    say(line);
    if (late - early > mostGrowth[kind]) failures.push(line);
  }
  assert.deepEqual(failures, [], `${failures.join('\n')}\n${server.log().slice(-2000)}`);

  await assertEmpties(server, descriptors);
  const last = await server.metrics();
  assert.ok(last.holdfast_store_writes_total > 0, 'nothing was stored');
  assert.equal(last.holdfast_store_failures_total, 0);
  assert.deepEqual([last.holdfast_recordings, last.holdfast_recordings_failed_total], [0, 0]);
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log().slice(-2000));
}
