// holdfast-load against the real server and its built-in workshop.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { command } from './support/commands.mjs';
import { SECRET, signToken } from './support/credentials.mjs';
import { runLoad, startLoad } from './support/load.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { startServer } from './support/server.mjs';

// A run this long only ends in time if something ends it.
const FOR_AN_HOUR = ['--seconds', 3600, '--json'];
const BOUNDED = { timeout: 180_000 };

async function serve(t) {
  const server = await startServer();
  t.after(() => server.stop('SIGKILL'));
  return server;
}

/** Starts three users, and returns once they are all in the room. */
async function startUsers(t, server, ...args) {
  const load = startLoad(t, [server.wsUrl, '--clients', 3, ...FOR_AN_HOUR, ...args]);
  await load.printed(/running.* 3\/3 users/);
  return load;
}

test('a run lasts as long as asked, and reports what the contract lists', BOUNDED, async (t) => {
  const server = await serve(t);
  const args = ['--clients', 6, '--rooms', 2, '--seconds', 2, '--json'];
  const { status, stderr, report } = await runLoad(t, [server.url, ...args]);
  assert.equal(status, 0, stderr);
  assert.deepEqual([report.clients, report.joined, report.rooms, report.errors], [6, 6, 2, 0]);
  assert.ok(report.seconds >= 2);
  assert.ok(report.slowest_states_per_s > 0);
  assert.ok(report.states_per_client_s >= report.slowest_states_per_s);
  assert.ok(report.state_gap_ticks.p50 <= report.tick_rate / report.send_rate);
  // Each state shows three users, in fewer bytes than the floats of one user's joints.
  const bytes = report.bytes_per_client_s / report.states_per_client_s;
  assert.ok(bytes > 70 && bytes < 150 * 4, `${bytes} bytes a state`);
  const { p50, p99, max } = report.ack_ms;
  assert.ok(p50 > 0 && p50 <= p99 && p99 <= max);
  assert.ok(report.metres_walked > 0);
});

test('users who only skim their states still walk, grasp and let go', BOUNDED, async (t) => {
  const server = await serve(t);
  const watcher = await PlainClient.join(server.roomUrl('load-1'), { role: 'spectator' });
  const load = startLoad(t, [server.wsUrl, '--clients', 16, '--rooms', 2, '--checked', 1, ...FOR_AN_HOUR]);
  await load.printed(/running.* 16\/16 users/);
  const checked = await watcher.first('event', { kind: 'join', name: 'load-1' });
  await watcher.until(() => watcher.all('event', { kind: 'release', reason: 'opened' }).some(({ user }) => user !== checked.user));
  load.child.kill('SIGINT');
  const { report } = await load.finished;
  assert.deepEqual([report.joined, report.checked, report.errors], [16, 2, 0]);
  assert.ok(report.grabs > 0 && report.metres_walked > 0 && report.ack_ms.p50 > 0);
});

test('plain and packed users share a room', BOUNDED, async (t) => {
  const server = await serve(t);
  const args = [server.wsUrl, '--clients', 2, '--seconds', 2, '--json'];
  const [plain, packed] = await Promise.all([runLoad(t, [...args, '--plain']), runLoad(t, args)]);
  assert.deepEqual([plain.status, packed.status], [0, 0], plain.stderr + packed.stderr);
  assert.ok(plain.report.bytes_per_client_s / plain.report.states_per_client_s > 2 * 150 * 4);
});

test("an instructor's changes are no errors", BOUNDED, async (t) => {
  const server = await serve(t);
  const instructor = await PlainClient.join(server.roomUrl('load'), { role: 'instructor' });
  const load = await startUsers(t, server);
  await command(instructor, 'spawn', { like: 'mug', position: [0, 1.2, -1.4], falls: true });
  const { object, user } = await instructor.first('event', { kind: 'grab' });
  await command(instructor, 'remove', { object });
  await instructor.states(5);
  await command(instructor, 'move_user', { user, position: [0, 0, 2] });
  await command(instructor, 'reset', { users: true });
  await instructor.states(30);
  load.child.kill('SIGINT');
  assert.deepEqual((await load.finished).report.error_causes, {});
});

test('users pick things up, put them down, work joints, fill sockets and throw', BOUNDED, async (t) => {
  const server = await serve(t);
  const load = startLoad(t, [server.wsUrl, '--clients', 24, '--rooms', 12, ...FOR_AN_HOUR]);
  await load.printed(/ ([3-9]|\d\d+) put down, ([3-9]|\d\d+) stops, [1-9]\d* socketed, [1-9]\d* thrown/);
  load.child.kill('SIGINT');
  const { report } = await load.finished;
  assert.deepEqual(report.error_causes, {});
  assert.ok(report.releases - report.drops >= 3);
  assert.ok(report.grabs >= report.releases);
  assert.ok(report.hinge_stops + report.slider_stops >= 3 && report.socketed > 0 && report.throws > 0);
  assert.ok(report.metres_walked > 20);
});

test("the server's refusal is passed on in its own words", BOUNDED, async (t) => {
  const server = await serve(t);
  const args = ['--clients', 2, '--scene', 'moon', ...FOR_AN_HOUR];
  const { status, stderr, report } = await runLoad(t, [server.wsUrl, ...args]);
  assert.deepEqual([status, report.joined, report.errors], [1, 0, 2]);
  assert.match(stderr, /server_error: unknown_scene: /);
});

test('one token lets all of the users into a server with a secret', BOUNDED, async (t) => {
  const server = await startServer({ env: { HOLDFAST_SECRET: SECRET } });
  t.after(() => server.stop('SIGKILL'));
  const args = [server.wsUrl, '--clients', 4, '--rooms', 2, '--seconds', 0.5, '--json', '--token'];
  const admitted = await runLoad(t, [...args, signToken()]);
  assert.deepEqual([admitted.status, admitted.report.joined], [0, 4], admitted.stderr);
  const refused = await runLoad(t, [...args, signToken({ room: 'load-1' })]);
  assert.deepEqual([refused.status, refused.report.joined, refused.report.errors], [1, 2, 2]);
});

test('a server that dies ends the run', BOUNDED, async (t) => {
  const server = await serve(t);
  const load = await startUsers(t, server);
  await server.stop('SIGKILL');
  const { status, stderr, report } = await load.finished;
  assert.deepEqual([status, report.errors, report.error_causes.disconnected.count], [1, 3, 3]);
  assert.match(stderr, /disconnected: .*the connection was lost/);
});

test('a server that shuts down ends the run', BOUNDED, async (t) => {
  const server = await serve(t);
  const load = await startUsers(t, server);
  await server.stop();
  const { status, stderr, report } = await load.finished;
  assert.deepEqual([status, report.errors], [1, 3]);
  assert.match(stderr, /server_error: shutdown: /);
});

test('a server that freezes ends the run', BOUNDED, async (t) => {
  const server = await serve(t);
  const load = await startUsers(t, server, '--timeout', 3);
  process.kill(server.pid, 'SIGSTOP');
  const { status, stderr, report } = await load.finished;
  assert.deepEqual([status, report.errors, report.error_causes.stalled.count], [1, 3, 3]);
  assert.match(stderr, /stalled: .*no state has covered an input for 3 s/);
});
