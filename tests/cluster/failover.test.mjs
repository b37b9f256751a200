// Three nodes and 96 users in 12 rooms, through a kill, a freeze, an added node, a Redis restart and a drain.
// With HOLDFAST_CLUSTER_TIMED the times are judged too, which needs a machine that is otherwise idle.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { expect, named } from '../e2e/support/api.mjs';
import { PlainClient } from '../e2e/support/plain-client.mjs';
import { eventually } from '../e2e/support/server.mjs';
import { ADMIN_TOKEN, clusterFor } from './support/cluster.mjs';
import { faultsOf } from './support/history.mjs';
import { eachRoom, readLog, ROOMS, Workload } from './support/workload.mjs';

const TIMED = Boolean(process.env.HOLDFAST_CLUSTER_TIMED);
// One process plays all the users, so they act and get states less often than a headset would.
const RATE = TIMED ? 10 : 5;
const NODE_ARGS = ['--send-rate', `${RATE}`, ...(TIMED ? [] : ['--tick-rate', '20'])];
const STEP_MS = 300_000;
const SPARE_NODE = 4;

function measured(t, what, value, most = Infinity) {
  t.diagnostic(`${what}: ${Number(value.toFixed(2))}`);
  if (TIMED) assert.ok(value <= most, `${what}: ${value}, which is over ${most}`);
}

function judgeCrash(t, workload, moves, crash) {
  const { back, age } = workload.assertRecovered(moves, crash);
  measured(t, `seconds until the last user of its ${moves.length} rooms was back`, back, 10);
  measured(t, 'seconds by which a room was out of date, at most', age, 1);
}

async function judgeHandOver(t, workload, moves) {
  const { pause, late } = await workload.assertNothingLost(moves);
  measured(t, `longest pause in the ${moves.length} rooms that moved, in seconds`, pause, 2);
  measured(t, 'users who were too late to keep a hold', late, 0);
}

const movedFrom = (cluster, node) => eventually(() => cluster.claimsOf(node).length === 0, () => `the rooms to leave node ${node.name}`);

async function kill(t, cluster, workload) {
  const node = cluster.busiest();
  let crash;
  const moves = await workload.through(async () => {
    crash = workload.crash(node, 'SIGKILL');
    await movedFrom(cluster, node);
  });
  judgeCrash(t, workload, moves, crash);
  await cluster.add(node.number);
}

async function freeze(t, cluster, workload) {
  const node = cluster.busiest();
  const [{ room }] = cluster.claimsOf(node);
  let direct, crash;
  const moves = await workload.through(async () => {
    // HAProxy cuts its users off from a frozen node, so only a direct connection can show what that does on waking.
    direct = await PlainClient.join(node.roomUrl(room), { token: ADMIN_TOKEN, role: 'instructor' });
    crash = workload.crash(node, 'SIGSTOP');
    await movedFrom(cluster, node);
    await cluster.api('DELETE', `/rooms/${room}/users/${direct.id}`);
  });
  judgeCrash(t, workload, moves, crash);

  const lastTick = direct.state.tick;
  const movedAgain = await workload.through(async () => {
    direct.send({ type: 'command', id: 1, action: 'spawn', like: 'mug', name: 'too late', position: [0, 2, 0] });
    cluster.signal(node, 'SIGCONT');
    await direct.ended();
    await cluster.proxy.sees(node.number, 'UP');
  });
  assert.deepEqual(movedAgain.map((move) => move.room), [], 'the thaw moved rooms');
  assert.deepEqual(direct.all('result').filter(({ error }) => !error), []);
  // A tick that was under way when the node froze is finished.
  assert.ok(direct.all('state').filter(({ tick }) => tick > lastTick).length <= 1, 'the thawed node sent new states');
  // After a freeze of over 10 s, it takes the connection for a silent one.
  assert.match(direct.all('error').at(-1).code, /^(moved|timeout)$/);
  assert.equal(named((await expect(200, cluster.api('GET', `/rooms/${room}`))).objects, 'too late'), undefined);
}

async function add(t, cluster, workload) {
  let node;
  const spawn = (room) => expect(201, cluster.api('POST', `/rooms/${room}/objects`, { like: 'nut', name: 'late nut', position: [0, 10, 0] }));
  const moves = await workload.through(async () => {
    const before = cluster.claims();
    node = await cluster.add(SPARE_NODE);
    await eachRoom((room) => expect(200, node.api('GET', `/rooms/${room}`)));
    assert.deepEqual(cluster.claims(), before, 'reading moved a room');
    await eachRoom(spawn);
  });
  assert.ok(cluster.claimsOf(node).length > 0, 'the new node took no room');
  await judgeHandOver(t, workload, moves);
}

// It hangs first, so that it also dies with requests unanswered.
async function restartRedis(t, cluster, workload) {
  let ranOn;
  const moves = await workload.through(async () => {
    cluster.redis.freeze();
    const hungAt = Date.now();
    await eventually(() => workload.users.every(({ room }) => room.paused));
    ranOn = Math.min(...workload.users.map(({ connection }) => connection.lastAt - hungAt)) / 1000;
    await cluster.redis.restart();
    const startedAt = Date.now();
    await eventually(() => workload.users.every(({ room }) => !room.paused));
    measured(t, 'seconds from its start until every room went on', (Date.now() - startedAt) / 1000, 5);
  });
  measured(t, 'seconds for which every room ran on without Redis', ranOn);
  assert.ok(ranOn > (TIMED ? 2 : 0), 'a room stopped with Redis, before its lease was over');
  assert.deepEqual(moves.map((move) => move.room), [], 'rooms moved');
}

async function drain(t, cluster, workload) {
  const node = cluster.busiest();
  const rooms = cluster.claimsOf(node).map(({ room }) => room).sort();
  const recordings = `/rooms/${rooms[0]}/recordings`;
  const { id } = await expect(201, cluster.api('POST', recordings));
  const moves = await workload.through(async () => {
    await eventually(() => workload.rooms.get(rooms[0])[0].connection.events.findLast(({ kind }) => /^(grab|recording_started)$/.test(kind))?.kind === 'grab');
    assert.deepEqual(await node.stop('SIGTERM'), { code: 0, signal: null });
    await movedFrom(cluster, node);
  });
  assert.deepEqual(moves.map(({ room }) => room).sort(), rooms);
  await judgeHandOver(t, workload, moves);

  await expect(200, cluster.api('POST', `${recordings}/${id}/stop`));
  const grabs = (events) => events.filter(({ kind }) => kind === 'grab').map(({ tick, user }) => `${tick} ${user}`).join();
  const logged = grabs(await readLog(cluster.api, rooms[0]));
  for (const { api } of cluster.nodes()) {
    const listed = (await expect(200, api('GET', recordings))).recordings;
    assert.deepEqual(listed.map(({ status, reason }) => `${status} ${reason}`), ['ended interrupted', 'ended stopped']);
    const recorded = grabs((await expect(200, api('GET', `${recordings}/${id}/events`))).events);
    assert.ok(recorded && logged.includes(recorded), `the recording has the grabs ${recorded}`);
  }
}

async function list(t, cluster, workload) {
  for (const { api } of [cluster, ...cluster.nodes()]) {
    const { rooms } = await expect(200, api('GET', '/rooms'));
    assert.deepEqual(rooms.map(({ name, users, awake }) => [name, users, awake]), [...ROOMS].sort().map((name) => [name, 8, true]));
  }
  for (const { room } of workload.users) assert.ok(named([...room.objects.values()], 'late nut'));
}

async function checkHistory(t, cluster, workload) {
  const history = await workload.history();
  assert.deepEqual(faultsOf(history), []);
  const events = Object.values(history.logs).flat();
  const count = (kind, reason) => events.filter((event) => event.kind === kind && (!reason || event.reason === reason)).length;
  const claims = history.leases.filter(({ event }) => event === 'room_claimed').length;
  t.diagnostic(`${claims} claims, ${history.connections.length} connections and ${events.length} events, with ${count('grab')} grabs and ${count('refused', 'held')} refused`);
  for (const [room, log] of Object.entries(history.logs)) {
    assert.ok(new Set(log.filter(({ kind }) => kind === 'grab').map(({ user }) => user)).size > 2, `nothing changed hands in ${room}`);
  }
}

const STEPS = {
  'a node is killed, and its users come back as themselves': kill,
  'a node freezes, and does nothing to its rooms when it thaws': freeze,
  'a node is added, and rooms move to it with nothing lost': add,
  'Redis hangs and is restarted, and the rooms pause and go on': restartRedis,
  'a node is drained with nothing lost, and the others serve its recording': drain,
  'every node lists every room': list,
  'no room had two owners, no object two holders, and no log a gap or a repeat': checkHistory,
};

test('96 users in 12 rooms on three nodes', async (t) => {
  const cluster = await clusterFor(t, { running: [1, 2, 3], spare: [SPARE_NODE], args: NODE_ARGS });
  const workload = await Workload.open(t, cluster, RATE);
  for (const [name, step] of Object.entries(STEPS)) {
    let passed = false;
    await t.test(name, { timeout: STEP_MS }, (t) => step(t, cluster, workload).then(() => (passed = true)));
    // The later steps would only wait for what cannot come.
    if (!passed) return t.diagnostic(cluster.log().split('\n').filter((line) => !/"event":"(join|resume|lost)"/.test(line)).join('\n'));
  }
});
