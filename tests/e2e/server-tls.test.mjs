// HTTPS and WSS on the server's one port, and `make run-lan`.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, readFileSync, statSync } from 'node:fs';
import { connect as connectPlain } from 'node:net';
import { after, before, describe, test } from 'node:test';
import { connect } from 'node:tls';
import { fileURLToPath } from 'node:url';

import { makeCertificate } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { getOnce, refusalOf } from './support/refusals.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { cleanEnvironment, eventually, parseMetrics, programPath, runHoldfast, serveFor, startServer } from './support/server.mjs';

const LARGE_FLOOR = WALLED_FLOOR + '# a line of a length that is prime..\n'.repeat(100_000);

let server, folder, root, middle, trust;

/** The arguments that serve a new certificate, whose issuer is known only from its chain. */
function certify(stem, name) {
  const { cert, key } = makeCertificate(folder.path(stem), name, middle);
  appendFileSync(cert, middle.pem);
  return ['--tls-cert', cert, '--tls-key', key, folder.path('floor.obj')];
}

before(async () => {
  folder = sceneFolder({ 'floor.obj': LARGE_FLOOR });
  root = makeCertificate(folder.path('root'), 'root');
  middle = makeCertificate(folder.path('middle'), 'middle', root);
  trust = { ca: root.pem };
  server = await startServer({ args: ['--threads', '2', ...certify('shared', 'shared')] });
});

after(async () => {
  folder.remove();
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
});

async function shakeHands({ port }, options) {
  const socket = connect({ host: '127.0.0.1', port, ...trust, ...options });
  await once(socket, 'secureConnect');
  const result = { name: socket.getPeerCertificate().subject.CN, protocol: socket.alpnProtocol };
  socket.destroy();
  return result;
}

test('files that are no certificate or key exit 2', () => {
  const cases = [
    [root.key, root.key, /root\.key is not a usable certificate/],
    [root.cert, root.cert, /root\.crt is not a private key/],
    [root.cert, middle.key, /does not belong to the certificate/],
  ];
  for (const [cert, key, cause] of cases) {
    const { status, stderr } = runHoldfast(['serve', '--tls-cert', cert, '--tls-key', key]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

describe('TLS', { concurrency: true }, () => {
  test('the page, a large file and a room are all served over TLS', async () => {
    assert.match(server.url, /^https:/);
    const client = await PlainClient.join(server.roomUrl('secure'), {}, { ...trust, origin: server.url });
    await client.act(0.2, () => ({ move: [1, 0] }));
    assert.match((await getOnce(server.url, trust)).text, /<html/);
    assert.ok((await getOnce(`${server.url}/scenes/floor/files/0/floor.obj`, trust)).text === LARGE_FLOOR);
  });

  test('it offers HTTP/1.1 alone, and nothing older than TLS 1.2', async () => {
    assert.equal((await shakeHands(server, { ALPNProtocols: ['h2', 'http/1.1'], maxVersion: 'TLSv1.2' })).protocol, 'http/1.1');
    const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: 'DEFAULT@SECLEVEL=0' };
    await assert.rejects(shakeHands(server, old), /protocol version/);
  });

  test('plain HTTP gets the health check, and otherwise the way to HTTPS', async () => {
    const plain = server.url.replace('https', 'http');
    assert.equal((await getOnce(`${plain}/healthz`)).text, 'ok\n');
    for (const path of ['/j/abc', '/metrics', '/scenes/floor/scene.json', '/?room=a&name=A%20%26%20B']) {
      const { status, headers } = await getOnce(plain + path);
      assert.deepEqual([status, headers.location], [307, server.url + path]);
    }
    await assert.rejects(PlainClient.open(server.roomUrl('plain').replace('wss', 'ws')), /400/);
  });

  test('a reader that stalls until writes block gets an unbroken stream, and holds nobody up', async () => {
    const url = server.roomUrl('stall');
    const [talker, stalled] = [await PlainClient.join(url, {}, trust), await PlainClient.join(url, {}, trust)];
    const unread = async () => parseMetrics((await getOnce(`${server.url}/metrics`, trust)).text)['holdfast_states_skipped_total{reason="unread"}'];
    const sent = [];
    for (let round = 0; round < 2; round++) {
      stalled.socket.pause();
      // States are dropped only once the socket is full, so this stops with a write half done.
      for (const skipped = await unread(); (await unread()) < skipped + 5; await talker.states(3)) {
        sent.push(createHash('shake256', { outputLength: 40_000 + 997 * round }).update(String(sent.length)).digest());
        talker.send({ type: 'message', topic: 'bulk', data: sent.at(-1) });
        stalled.input(); // However long this takes, the server must not find it silent.
      }
      await talker.act(0.1, () => ({}));
      stalled.socket.resume();
      await stalled.until(() => stalled.all('message').length === sent.length && stalled.state.tick >= talker.state.tick);
    }
    assert.ok(stalled.all('message').every(({ data }, i) => sent[i].equals(data)));
    assert.ok(stalled.all('state').every(({ tick }, i, states) => i === 0 || tick > states[i - 1].tick));
    assert.deepEqual([...talker.all('error'), ...stalled.all('error')], []);
  });

  test("only a close frame is a goodbye, not TLS's own, even when a reset overtakes it", async (t) => {
    const own = await serveFor(t, { args: certify('closing', 'closing') });
    const join = async () => {
      const tcp = connectPlain({ host: '127.0.0.1', port: own.port, noDelay: true });
      const secure = connect({ socket: tcp, host: '127.0.0.1', ...trust });
      return { tcp, secure, client: await PlainClient.join(own.roomUrl('r'), {}, { createConnection: () => secure }) };
    };
    const [polite, proxied, cut, hasty] = [await join(), await join(), await join(), await join()];
    await polite.client.close();
    proxied.secure.end();
    cut.tcp.resetAndDestroy();

    process.kill(own.pid, 'SIGSTOP');
    hasty.client.input();
    hasty.client.socket.close(1000);
    await new Promise((written) => hasty.secure.write('', written));
    await once(hasty.tcp.resetAndDestroy(), 'close');
    process.kill(own.pid, 'SIGCONT');

    const fates = [1, 2, 3, 4].map((id) => own.logged(`event=(leave|lost) room=r user=${id}`));
    assert.deepEqual((await Promise.all(fates)).map(([, fate]) => fate), ['leave', 'lost', 'lost', 'leave']);
  });

  test('SIGHUP brings a new certificate and drops nobody; a bad one leaves the old in use', async (t) => {
    const own = await serveFor(t, { args: ['--threads', '2', ...certify('renewed', 'first')] });
    const client = await PlainClient.join(own.roomUrl('r'), {}, trust);
    const names = async () => [(await shakeHands(own)).name, (await shakeHands(own)).name]; // One for each thread.
    assert.deepEqual(await names(), ['first', 'first']);

    certify('renewed', 'second');
    process.kill(own.pid, 'SIGHUP');
    await own.logged('event=reload ');
    assert.deepEqual(await names(), ['second', 'second']);

    copyFileSync(root.key, folder.path('renewed.key'));
    process.kill(own.pid, 'SIGHUP');
    await own.logged('event=reload_failed .*does not belong to the certificate');
    assert.deepEqual(await names(), ['second', 'second']);
    await client.act(0.1, () => ({}));
  });

  test('a limit is named under TLS too', async (t) => {
    const own = await serveFor(t, { args: ['--max-connections', '1', ...certify('full', 'full')] });
    await PlainClient.join(own.roomUrl('r'), {}, trust);
    assert.equal((await refusalOf(own.roomUrl('r'), {}, trust)).code, 'server_full');
  });

  test('run-lan prints a short link that leads into the room, and keeps it and its certificate', async (t) => {
    const script = fileURLToPath(new URL('../../server/run-lan.sh', import.meta.url));
    const runs = [];
    for (let run = 0; run < 2; run++) {
      const args = [programPath('holdfast'), folder.path('lan'), '127.0.0.1', 'class', '--port', '0', folder.path('floor.obj')];
      const child = spawn(script, args, { env: cleanEnvironment(), stdio: ['ignore', 'pipe', 'pipe'] });
      t.after(() => child.kill('SIGKILL'));
      let [output, log] = ['', ''];
      child.stdout.on('data', (text) => (output += text));
      child.stderr.on('data', (text) => (log += text));
      const [link] = await eventually(() => /https:\/\/127\.0\.0\.1:\d+\/j\/\w{8}$/m.exec(output), () => output + log);

      const ca = readFileSync(folder.path('lan/127.0.0.1.crt'), 'utf8');
      const page = new URL((await getOnce(link, { ca })).headers.location, link);
      const room = `wss://${page.host}/rooms/${page.searchParams.get('room')}`;
      assert.match(room, /\/class$/);
      await PlainClient.join(room, { token: page.hash.replace('#token=', '') }, { ca, origin: page.origin });
      assert.equal((await refusalOf(room, {}, { ca })).code, 'token_required');
      const [, token] = await eventually(() => /\/\?room=class#token=(\S+)\n/.exec(output), () => output);
      const instructor = await PlainClient.join(room, { token, role: 'instructor' }, { ca });
      assert.equal(instructor.welcome.users.find(({ id }) => id === instructor.id).role, 'instructor');
      child.kill('SIGTERM');
      assert.deepEqual(await once(child, 'close'), [0, null]);
      assert.ok(!log.includes(link.slice(-8)));
      runs.push([link.slice(-8), ca]);
    }
    assert.deepEqual(runs[1], runs[0]);
    for (const name of ['secret', '127.0.0.1.key']) assert.equal(statSync(folder.path(`lan/${name}`)).mode & 0o077, 0);
  });
});
