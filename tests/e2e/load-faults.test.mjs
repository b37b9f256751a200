// holdfast-load against a mock: what it sends, and what it makes of a server that misbehaves.
import { encode } from '@msgpack/msgpack';
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { startMock } from './support/load-mock.mjs';
import { LOAD_PROGRAM, runLoad, startLoad } from './support/load.mjs';

const BRIEFLY = ['--clients', 1, '--seconds', 0.3, '--json', '--plain'];
// A run this long only ends in time if the program gives up by itself.
const FOR_AN_HOUR = ['--clients', 2, '--seconds', 3600, '--json', '--plain'];
const BOUNDED = { timeout: 60_000 };

function assertFails({ status, stderr, report }, cause, pattern) {
  assert.equal(status, 1, stderr);
  assert.deepEqual(Object.keys(report.error_causes), [cause]);
  assert.equal(report.errors, report.error_causes[cause].count);
  assert.match(report.error_causes[cause].first, pattern);
  assert.ok(stderr.includes(`holdfast-load: ${cause}: ${report.error_causes[cause].first}\n`));
}

test('--help and --version answer on standard output', async (t) => {
  const help = await runLoad(t, ['--help']);
  assert.deepEqual([help.status, help.stderr], [0, '']);
  assert.match(help.stdout, /^Usage: holdfast-load URL --clients N/);
  const version = await runLoad(t, ['--version']);
  assert.equal(version.status, 0);
  assert.match(version.stdout, /^holdfast-load \d+\.\d+\.\d+\n$/);
});

test('bad usage exits 2 and names the cause', async (t) => {
  const { url, visits } = await startMock(t);
  const one = ['--clients', 1];
  for (const [args, pattern] of [
    [one, /URL is missing/],
    [[url], /--clients is missing/],
    [[url, '--clients'], /--clients needs a value/],
    [[url, '--clients', 0], /--clients takes a whole number from 1 to 10000, not '0'/],
    [[url, '--clients', '2x'], /not '2x'/],
    [[url, '--clients', 10001], /not '10001'/],
    [[url, ...one, '--rooms', 2], /--rooms 2 is more than --clients 1/],
    [[url, ...one, '--seconds', 'nan'], /--seconds takes seconds/],
    [[url, ...one, '--warm-up', -1], /--warm-up takes seconds/],
    [[url, ...one, '--strokers', 101], /--strokers takes a whole number from 0 to 100/],
    [[url, ...one, '--token', 'x'.repeat(8193)], /a token has up to 8192 bytes\n/],
    [[url, ...one, '--colour'], /unknown option '--colour'/],
    [[url, ...one, 'more'], /unexpected argument 'more'/],
    [[url.replace('ws://', ''), ...one], /must look like ws:\/\/HOST:PORT/],
    [['ws://:1', ...one], /no valid host/],
    [['ws://127.0.0.1:65536', ...one], /port takes a whole number/],
    [[`${url}/rooms/a.b`, ...one], /a room's name/],
    [[`${url}/a b`, ...one], /only a plain path/],
  ]) {
    const { status, stdout, stderr } = await runLoad(t, args);
    assert.deepEqual([status, stdout], [2, ''], args.join(' '));
    assert.match(stderr, pattern);
  }
  assert.equal(visits.length, 0);
});

test('users are spread over the rooms, send whole inputs, and close cleanly', async (t) => {
  const { url, visits } = await startMock(t);
  const args = ['--clients', 4, '--rooms', 2, '--seconds', 1.5, '--scene', 'floor', '--plain'];
  const { status, stdout, stderr } = await runLoad(t, [`${url}/vr/rooms/hall/`, ...args]);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^Clients +4 of 4 joined, in 2 rooms/);
  assert.match(stdout, /^Errors +0$/m);
  assert.match(stderr, /^running \d+\/1\.5 s: 4\/4 users, [\d.]+ states\/s, 0 grabs, .* 0 errors$/m);
  assert.deepEqual(
    visits.map(({ path }) => path).sort(),
    [1, 1, 2, 2].map((room) => `/vr/rooms/hall-${room}`),
  );
  for (const { messages, closed } of visits) {
    assert.equal(await closed, 1000);
    assert.deepEqual([messages[0].type, messages[0].scene], ['hello', 'floor']);
    const inputs = messages.filter(({ type }) => type === 'input');
    assert.ok(inputs.length > 0);
    inputs.forEach((input, i) => {
      assert.equal(input.seq, i + 1);
      assert.ok(input.ack >= 1);
      assert.equal(input.dt, Math.fround(1 / 60));
      assert.deepEqual([input.left.joints.length, input.right.joints.length], [75, 75]);
      assert.notDeepEqual(input.head, inputs[i - 1]?.head);
    });
  }
});

test('the token comes from --token, or else from HOLDFAST_TOKEN', async (t) => {
  const { url, visits } = await startMock(t);
  for (const [variable, ...args] of [['a', '--token', 'b'], ['a'], ['']]) {
    const env = { ...process.env, HOLDFAST_TOKEN: variable };
    await promisify(execFile)(LOAD_PROGRAM, [url, ...BRIEFLY, ...args].map(String), { env });
  }
  assert.deepEqual(
    visits.map(({ messages }) => messages[0].token),
    ['b', 'a', undefined],
  );
});

test('a warm-up is played, and left out of the rates', async (t) => {
  const { url, visits } = await startMock(t);
  const { status, stderr, report } = await runLoad(t, [url, ...BRIEFLY, '--warm-up', 1.5]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^warming up \d+\/1\.5 s/m);
  const sent = visits[0].messages.filter(({ type }) => type === 'input').length;
  assert.ok(Math.round(report.inputs_per_client_s * report.seconds) < sent);
});

test('on a terminal, progress rewrites one line', async (t) => {
  const { url } = await startMock(t);
  const command = '"$PROGRAM" "$URL" --clients 1 --seconds 1.2 --plain';
  const env = { ...process.env, SHELL: '/bin/sh', PROGRAM: LOAD_PROGRAM, URL: url };
  const { stdout } = await promisify(execFile)('script', ['-qec', command, '/dev/null'], { env });
  assert.match(stdout, /running \d+\/1\.2 s/);
  assert.ok(stdout.split('\n')[0].includes('0 errors\r\x1b[KClients'), JSON.stringify(stdout));
});

test('large, fragmented and unknown messages are no errors', async (t) => {
  const { url } = await startMock(t, {
    tamper(state, socket) {
      socket.send(encode({ type: 'weather' }));
      const bytes = encode({ ...state, padding: 'x'.repeat(200_000) });
      socket.send(bytes.subarray(0, 7), { fin: false });
      return bytes.subarray(7);
    },
  });
  const { status, stderr, report } = await runLoad(t, [url, ...BRIEFLY]);
  assert.equal(status, 0, stderr);
  assert.equal(report.joined, 1);
});

for (const [fault, cause, pattern, spoil] of [
  ['bytes that are no message', 'malformed', /./, () => Buffer.from([0xc1])],
  ['a text frame', 'malformed', /text frame/, () => 'hello'],
  ['NaN', 'not_finite', /feet/, (s) => ({ ...s, you: { ...s.you, feet: [NaN, 0, 0] } })],
  ['an old tick', 'tick_order', /tick 0 came after tick 1/, (s) => ({ ...s, tick: 0 })],
  [
    'an error that holds terminal commands',
    'server_error',
    /^invalid: \?\[2J"no"$/,
    () => ({ type: 'error', code: 'invalid', message: '\x1b[2J"no"', fatal: false, retry: false }),
  ],
]) {
  test(`${fault} counts as ${cause}`, async (t) => {
    const { url } = await startMock(t, {
      tamper(state, socket) {
        if (state.you.seq !== 1) return state;
        const bad = spoil(state);
        socket.send(bad.type ? encode(bad) : bad);
        return state;
      },
    });
    assertFails(await runLoad(t, [url, ...BRIEFLY, '--seconds', 1]), cause, pattern);
  });
}

test('a port that nothing listens on any more', BOUNDED, async (t) => {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const url = `ws://127.0.0.1:${listener.address().port}`;
  await once(listener.close(), 'close');
  const result = await runLoad(t, [url, ...FOR_AN_HOUR]);
  assertFails(result, 'connect', /127\.0\.0\.1:\d+: cannot connect.*is the server running/);
  assert.deepEqual([result.report.joined, result.report.errors], [0, 2]);
});

test('a server that refuses the WebSocket', BOUNDED, async (t) => {
  const { url } = await startMock(t, { verifyClient: (_, answer) => answer(false, 503) });
  assertFails(await runLoad(t, [url, ...FOR_AN_HOUR]), 'connect', /HTTP status 503/);
});

test('a server that never answers the handshake', BOUNDED, async (t) => {
  const listener = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
  t.after(() => listener.close());
  await once(listener, 'listening');
  const url = `ws://127.0.0.1:${listener.address().port}`;
  const result = await runLoad(t, [url, ...FOR_AN_HOUR, '--timeout', 0.3]);
  assertFails(result, 'join_timeout', /no welcome within 0\.3 s/);
});

test('a server that sends states and applies no input', BOUNDED, async (t) => {
  const { url } = await startMock(t, { tamper: (s) => ({ ...s, you: { ...s.you, seq: 0 } }) });
  const result = await runLoad(t, [url, ...FOR_AN_HOUR, '--timeout', 2]);
  assertFails(result, 'stalled', /no state has covered an input for 2 s/);
});

test('a stall just before the end is still noticed', BOUNDED, async (t) => {
  const { url } = await startMock(t, { tamper: (s) => s.you.seq === 0 && s });
  const result = await runLoad(t, [url, ...BRIEFLY, '--seconds', 1, '--timeout', 2]);
  assertFails(result, 'stalled', /for 2 s/);
});

test('SIGINT ends the run with the figures so far', BOUNDED, async (t) => {
  const { url, visits } = await startMock(t);
  const load = startLoad(t, [url, ...FOR_AN_HOUR]);
  await load.printed(/running/);
  load.child.kill('SIGINT');
  const { status, stderr, report } = await load.finished;
  assert.deepEqual([status, report.errors, report.joined], [1, 0, 2]);
  assert.match(stderr, /interrupted/);
  assert.ok(report.states_per_client_s > 0);
  assert.equal(await visits[0].closed, 1000);
});
