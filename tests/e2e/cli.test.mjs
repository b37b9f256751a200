// The `holdfast` command: options, exit statuses, starting and stopping.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';

import { SECRET } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { runHoldfast as holdfast, serveFor as serve } from './support/server.mjs';

test('--help and --version', () => {
  for (const args of [['--help'], ['serve', '--help'], ['inspect', '-h']]) {
    const { status, stdout } = holdfast(args);
    assert.equal(status, 0);
    assert.match(stdout, /holdfast serve[^]*--send-rate/);
  }
  assert.match(holdfast(['--version']).stdout, /^holdfast \d+\.\d+\.\d+\n$/);
});

const KEYED = { HOLDFAST_SECRET: SECRET };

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
  [['serve', '--redis', 'x'], {}, /--redis must be redis:\/\/\[\[USER\]:PASSWORD@\]HOST/],
  [['serve'], { HOLDFAST_REDIS: 'redis://:hunter2' }, /^holdfast: HOLDFAST_REDIS must be (?!.*hunter2)/],
  [['serve', '--redis', 'rediss://127.0.0.1'], {}, /TLS to Redis \(rediss:\/\/\) is not supported/],
  [['serve', '--secret=hunter2'], {}, /^holdfast: unknown option --secret; see holdfast --help\n$/],
  [['serve', '--secret-file', 'hunter2'], {}, /^holdfast: cannot read the secret's file: No such file or directory\n$/],
  [['serve', '--secret-file', '/dev/null'], {}, /the secret is empty/],
  [['serve'], { HOLDFAST_SECRET: 'x'.repeat(31) }, /HOLDFAST_SECRET: a secret needs at least 32 bytes, and this has 31/],
  [['invite', '--room', 'r'], { HOLDFAST_SECRET: 'x' }, /at least 32 bytes/],
  [['invite', '--room', 'r', '--env-file', 'absent'], KEYED, /cannot read absent: no such file/],
  [['serve', '--origins', 'a;sandbox://b'], {}, /--origins takes origins such as/],
  [['serve', '--tls-cert', 'a.pem'], {}, /both --tls-cert and --tls-key/],
  [['serve', '--tls-cert', 'a.pem', '--tls-key', 'b.pem'], {}, /cannot read the TLS certificate a\.pem/],
  [['serve', '--origins', 'app.example'], {}, /--origins takes origins such as .* not "app\.example"/],
  [['serve'], { HOLDFAST_ORIGINS: 'https://app.example/page' }, /HOLDFAST_ORIGINS takes .* no path/],
  [['serve', '--trusted-proxies', '10.0.0.0/33'], {}, /--trusted-proxies takes .* not "10\.0\.0\.0\/33"/],
  [['serve', '--invite', 'lobby'], {}, /--invite .* needs HOLDFAST_SECRET/],
  [['serve', '--invite', 'a,b/c'], KEYED, /"b\/c" is not a room's name/],
  [['serve', '--max-room-users', '1025'], {}, /--max-room-users must be a whole number from 1 to 1024/],
  [['serve', '--log-format', 'xml'], {}, /must be text or json/],
  [['serve', '--data', '/dev/null'], {}, /cannot use \/dev\/null as the folder for --data: Not a directory/],
  [['token', '--room', 'r', '--user', 'u'], {}, /token needs the server's key/],
  [['token', '--user', 'u'], KEYED, /token needs --room/],
  [['token', '--room', 'r'], KEYED, /token needs --user/],
  [['token', '--room', 'a b', '--user', 'u'], KEYED, /"a b" is not a room's name/],
  [['token', '--room', 'r', '--user', 'u', '--role', 'king'], KEYED, /--role must be .* not "king"/],
  [['token', '--room', 'r', '--user', 'u', '--ttl', '0'], KEYED, /--ttl must be a whole number from 1/],
  [['invite', '--room', '*'], KEYED, /"\*" is not a room's name/],
];

for (const [args, env, cause] of misuses) {
  test(`exits 2: ${[...Object.keys(env), 'holdfast', ...args].join(' ')}`, () => {
    const { status, stdout, stderr } = holdfast(args, env);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, cause);
  });
}

test('two scenes with one name exit 2', (t) => {
  const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, 'floor.v2.obj': WALLED_FLOOR });
  t.after(folder.remove);
  const { status, stderr } = holdfast(['serve', folder.path('floor.obj'), folder.path('floor.v2.obj')]);
  assert.equal(status, 2);
  assert.match(stderr, /two scenes are named "floor"/);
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

test('with no scenes it has both built-in ones, and with some it has only those', async (t) => {
  const scenesOf = async (args) => (await (await fetch(`${(await serve(t, { args })).url}/api/scenes`)).json()).scenes.map(({ name }) => name);
  assert.deepEqual(await scenesOf([]), ['workshop', 'pump-room']);
  assert.deepEqual(await scenesOf(['pump-room']), ['pump-room']);
});

for (const signal of ['SIGTERM', 'SIGINT', 'SIGQUIT']) {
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
