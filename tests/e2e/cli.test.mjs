// The `holdfast` command: options, exit statuses, starting and stopping.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';

import { PlainClient } from './support/plain-client.mjs';
import { sceneFolder, YARD } from './support/server-scenes.mjs';
import { cleanEnvironment, programPath, startServer } from './support/server.mjs';

function holdfast(args, env = {}) {
  const options = { env: cleanEnvironment({ HOLDFAST_PORT: '0', ...env }), encoding: 'utf8', timeout: 60_000 };
  return spawnSync(programPath('holdfast'), args, options);
}

async function serve(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop());
  return server;
}

test('--help and --version', () => {
  for (const args of [['--help'], ['serve', '--help'], ['inspect', '-h']]) {
    const { status, stdout } = holdfast(args);
    assert.equal(status, 0);
    assert.match(stdout, /holdfast serve[^]*--send-rate/);
  }
  assert.match(holdfast(['--version']).stdout, /^holdfast \d+\.\d+\.\d+\n$/);
});

const misuses = [
  [[], {}, /Usage/],
  [['dance'], {}, /unknown command "dance"/],
  [['serve', '--prot', '1'], {}, /unknown option --prot/],
  [['serve', '--port'], {}, /--port needs a value/],
  [['serve', '--port', '65536'], {}, /--port must be a whole number from 0 to 65535/],
  [['serve', '--threads=0'], {}, /--threads must be/],
  [['serve', '--tick-rate', '6o'], {}, /--tick-rate .* not "6o"/],
  [['serve', '--send-rate', '90'], {}, /--send-rate \(90\) cannot be above the tick rate \(60\)/],
  [['serve'], { HOLDFAST_PORT: '-1' }, /HOLDFAST_PORT must be/],
  [['serve'], { HOLDFAST_OPEN: 'maybe' }, /HOLDFAST_OPEN must be/],
  [['serve', '--host', '0.0.0.0'], {}, /not a loopback address.*--open/],
  [['serve'], { HOLDFAST_HOST: '::', HOLDFAST_OPEN: 'false' }, /not a loopback address/],
  [['serve', 'missing.glb'], {}, /missing\.glb/],
  [['inspect', 'a.glb', 'b.glb'], {}, /one scene/],
  [['inspect', '--jsno'], {}, /unknown option --jsno/],
  [['inspect', '--map'], {}, /--map needs a value/],
  [['inspect', '--map', 'plant.glb'], {}, /must end in \.svg, not "plant\.glb"/],
  [['token', '--room', 'r', '--user', 'u'], {}, /token: this version does not support/],
  [['serve'], { HOLDFAST_SECRET: 'hunter2' }, /^holdfast: HOLDFAST_SECRET: this version does not support[a-z ]*\n$/],
  [['serve'], { HOLDFAST_DATA: 'rooms' }, /HOLDFAST_DATA: this version does not support/],
  ...['--secret-file', '--tls-cert', '--tls-key', '--data', '--redis'].map((flag) => [
    ['serve', flag, 'x'],
    {},
    new RegExp(`${flag}: this version does not support`),
  ]),
];

for (const [args, env, cause] of misuses) {
  test(`exits 2: ${[...Object.keys(env), 'holdfast', ...args].join(' ')}`, () => {
    const { status, stdout, stderr } = holdfast(args, env);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, cause);
  });
}

test('two scenes with one name exit 2', (t) => {
  const folder = sceneFolder({ 'yard.obj': YARD, 'yard.v2.obj': YARD });
  t.after(folder.remove);
  const { status, stderr } = holdfast(['serve', folder.path('yard.obj'), folder.path('yard.v2.obj')]);
  assert.equal(status, 2);
  assert.match(stderr, /two scenes are named "yard"/);
});

test('a port in use exits 1', async (t) => {
  const server = await serve(t);
  const { status, stderr } = holdfast(['serve', '--port', String(server.port)]);
  assert.equal(status, 1);
  assert.match(stderr, new RegExp(`cannot listen on 127.0.0.1 port ${server.port}: .*in use`));
});

test('options come from variables, and arguments win', async (t) => {
  const env = { HOLDFAST_TICK_RATE: '40', HOLDFAST_SEND_RATE: '5', HOLDFAST_SECRET: '', HOLDFAST_HOST: 'localhost' };
  const server = await serve(t, { args: ['--send-rate=20'], env });
  assert.match(server.url, /^http:\/\/localhost:\d+$/);
  const { welcome } = await PlainClient.join(`ws://127.0.0.1:${server.port}/rooms/rates`);
  assert.deepEqual([welcome.tick_rate, welcome.send_rate, welcome.scene.name], [40, 20, 'workshop']);
});

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} tells the clients and exits 0, even with one that does not read`, async (t) => {
    const server = await serve(t, { args: ['--threads', '2'] });
    const clients = await Promise.all(['a', 'a', 'b'].map((room) => PlainClient.join(server.roomUrl(room))));
    clients.push(await PlainClient.open(server.roomUrl('no-hello')));
    const stalled = await PlainClient.join(server.roomUrl('a'));
    stalled.socket.pause();
    t.after(() => stalled.socket.terminate());
    await once(connect(server.port, '127.0.0.1').on('error', () => {}), 'connect');

    assert.deepEqual(await server.stop(signal), { code: 0, signal: null }, server.log());
    for (const client of clients) {
      assert.deepEqual(await client.ended(), { code: 1001, reason: 'shutdown' });
      const { code, fatal, retry } = client.received.at(-1);
      assert.deepEqual([code, fatal, retry], ['shutdown', true, true]);
    }
  });
}

test('connections beyond the limit are refused until others close', async (t) => {
  const prefix = ['sh', '-c', 'ulimit -n 64 && exec "$@"', 'sh'];
  const server = await serve(t, { args: ['--threads', '1'], prefix });
  const url = server.roomUrl('crowd');
  const first = await PlainClient.join(url);
  const [, limit] = await first.until(() => /up to (\d+) connections/.exec(server.log()));
  const others = [];
  while (others.length + 1 < Number(limit)) others.push(await PlainClient.join(url));
  await assert.rejects(PlainClient.open(url), /503/);

  await Promise.all(others.map((client) => client.close()));
  await first.states(2);
  for (let i = 0; i < 2 * Number(limit); i++) await (await PlainClient.join(url)).close();
});
