// The acceptance run: 64 simulated users share one room of a game level and three scanned tools,
// while a spectator records everything for an audit that shares no code with the server.
import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { runLoad } from '../e2e/support/load.mjs';
import { startServer } from '../e2e/support/server.mjs';
import { auditor } from './support/audit.mjs';
import { watch } from './support/spectator.mjs';
import { writeCrowdScene } from './support/crowd-scene.mjs';

const USERS = 64;
const SECONDS = 30;

async function runCrowd(t) {
  assert.ok(process.env.HOLDFAST_TEST_DATA, 'HOLDFAST_TEST_DATA must name the folder of test files');
  const folder = await mkdtemp(join(tmpdir(), 'holdfast-crowd-'));
  t.after(() => rm(folder, { recursive: true }));
  const scene = await writeCrowdScene(process.env.HOLDFAST_TEST_DATA, folder);
  // With no limit on bytes, the spectator gets every joint of everyone.
  const server = await startServer({ args: [scene.manifest, '--client-rate', '0'] });
  t.after(() => server.stop());

  const room = server.roomUrl('crowd');
  const spectator = await watch(room);
  const args = ['--clients', USERS, '--seconds', SECONDS, '--timeout', 60, '--json'];
  const load = await runLoad(t, [room, ...args]);
  const { welcome, messages } = await spectator.stop();
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());

  const meshes = new Map(welcome.objects.map(({ id, name }) => [id, scene.tools[name]]));
  const states = messages.filter(({ type }) => type === 'state');
  const check = auditor(scene.triangles, meshes);
  return { load, welcome, messages, states, check, tableTop: scene.tableTop };
}

function assertNoErrors({ load, messages }) {
  assert.equal(load.status, 0, load.stderr);
  assert.deepEqual([load.report.joined, load.report.errors], [USERS, 0]);
  assert.deepEqual(messages.filter(({ type }) => type === 'error'), []);
}

// A busy machine delays ticks, and a reader that is kept waiting rightly skips states. So the rate
// by the clock is printed, and what is asserted is the usual spacing in the server's own ticks:
// two, or one where a tick was late.
function assertSendRate(t, { load: { report }, welcome, states }) {
  t.diagnostic(JSON.stringify(report));
  assert.deepEqual([welcome.tick_rate, welcome.send_rate], [60, 30]);
  assert.ok(report.states_per_client_s < 31);
  assert.ok(report.state_gap_ticks.p50 <= 2);
  assert.ok(report.slowest_states_per_s > 0.8 * report.states_per_client_s, 'a user fell behind');
  const gaps = states.slice(1).map(({ tick }, i) => tick - states[i].tick);
  const onTime = gaps.filter((gap) => gap <= 2).length;
  t.diagnostic(`the spectator had ${onTime} of ${gaps.length} states within two ticks of the last`);
  assert.ok(onTime > 0.75 * gaps.length);
}

function assertToolsCarried(t, { welcome, messages, states }) {
  assert.deepEqual(welcome.objects.map(({ name }) => name).sort(), ['drill', 'hammer', 'mug']);
  for (const { id, name, pose } of welcome.objects) {
    const grabs = messages.filter(({ kind, object }) => kind === 'grab' && object === id);
    const distances = states
      .flatMap(({ objects = [] }) => objects)
      .filter((object) => object.id === id && object.holders?.length > 0)
      .map((held) => Math.hypot(...[0, 1, 2].map((axis) => held.pose[axis] - pose[axis])));
    const farthest = Math.max(0, ...distances);
    t.diagnostic(`${name}: ${grabs.length} grabs, carried up to ${farthest.toFixed(2)} m away`);
    assert.ok(grabs.length > 0 && farthest > 0.1, `the ${name} was not picked up`);
  }
}

function assertNoCrossing(t, { messages, check }) {
  const { findings, counts, deepest } = check(messages);
  t.diagnostic(`audited ${JSON.stringify(counts)}, deepest ${JSON.stringify(deepest)}`);
  const first = findings.slice(0, 10).map((finding) => JSON.stringify(finding));
  assert.equal(findings.length, 0, `${findings.length} findings, first:\n${first.join('\n')}`);
  // Finding nothing counts only if there was something to look at.
  assert.ok(counts.bodies > (USERS * counts.states) / 2);
  assert.ok(counts.hands > counts.bodies);
  assert.ok(counts.handsOnScene > 100 && counts.objects > 30);
}

/** Moves the points in `numbers`, of which there are `count`, by `offset`. */
function shift(numbers, count, offset) {
  for (let i = 0; i < 3 * count; i++) numbers[i] += offset[i % 3];
}

function assertDoctoringCaught({ welcome, states, check, tableTop }) {
  const mug = welcome.objects.find(({ name }) => name === 'mug');
  const holds = (user) => user.right?.holding || user.left?.holding;
  const worker = states.flatMap(({ users = [] }) => users).find(holds);
  assert.ok(worker, 'nobody held anything');
  const hand = worker.right.holding ? 'right' : 'left';
  const honest = { type: 'state', tick: 1, users: [worker], objects: [mug] };
  const toTable = tableTop.map((value, axis) => (axis === 1 ? 0 : value - worker.feet[axis]));
  const wristHeight = worker[hand].joints[1] - tableTop[1];
  const doctorings = {
    'body sinks': ({ users: [user] }) => shift(user.feet, 1, toTable),
    'head crosses': ({ users: [user] }) => shift(user.head, 1, [0, -2, 0]),
    'hand sinks': ({ users: [user] }) => shift(user[hand].joints, 25, [0, 0.02 - wristHeight, 0]),
    'hand crosses': ({ users: [user] }) => shift(user[hand].joints, 25, [0, -1.3, 0]),
    'object sinks': ({ objects: [object] }) => shift(object.pose, 1, [0, -0.005, 0]),
    'object crosses': ({ objects: [object] }) => shift(object.pose, 1, [0, -0.15, 0]),
  };
  assert.deepEqual(check([honest, honest]).findings, []);
  for (const [kind, doctor] of Object.entries(doctorings)) {
    const doctored = structuredClone(honest);
    doctor(doctored);
    const { findings } = check([honest, doctored]);
    assert.ok(findings.some((finding) => finding.kind === kind), `'${kind}' went unnoticed`);
  }
}

test(`${USERS} users share three tools in zdm2 for ${SECONDS} s`, async (t) => {
  const run = await runCrowd(t);
  await t.test('nobody meets an error', () => assertNoErrors(run));
  await t.test('states come at the send rate', (t) => assertSendRate(t, run));
  await t.test('each tool is picked up', (t) => assertToolsCarried(t, run));
  await t.test('nothing sinks into the scene or crosses it', (t) => assertNoCrossing(t, run));
  await t.test('the audit catches a doctored trace', () => assertDoctoringCaught(run));
});
