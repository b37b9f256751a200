// HTTP on the server's port.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { after, before, test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { PlainClient } from './support/plain-client.mjs';
import { sceneFolder, WEDGE, WALLED_FLOOR } from './support/server-scenes.mjs';
import { eventually, startServer } from './support/server.mjs';

const AWKWARD = 'parts/größe #1 a+b & 100%; x=y?.obj';
const DOCUMENT = '/scenes/my%20floor/scene.json';
const FLOOR_FILES = '/scenes/my%20floor/files/0/';
const TINY = 'v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n';
const LARGE = 'GIF89a'.padEnd(50_000_001, 'a pattern whose length is prime!?....');

// One connection for everything, so that each answer also has to leave it usable.
const agent = new Agent({ keepAlive: true, maxSockets: 1 });
let server, folder, welcome;

before(async () => {
  folder = sceneFolder({
    'floor.obj': WALLED_FLOOR,
    'large.obj': `mtllib large.mtl\n${WEDGE}`,
    'large.mtl': 'newmtl large\nmap_Kd large.gif\n',
    'large.gif': LARGE,
    'gone.obj': WEDGE,
    'tiny.obj': TINY,
    'a+b.obj': WEDGE,
    'secret.txt': 'not part of the scene',
    [AWKWARD]: WEDGE,
    'my floor.json': {
      world: [{ mesh: 'floor.obj', position: [1, 0, 2] }],
      spawn: [{ position: [0, 0, 0], yaw: 90 }],
      objects: [AWKWARD, 'large.obj', 'gone.obj', 'a+b.obj', 'tiny.obj'].map((mesh, i) => ({ name: mesh, mesh, position: [i, 1, 5] })),
      walk: { speed: 3 },
    },
  });
  server = await startServer({ args: ['--origins', 'http://localhost:*,https://app.example', folder.path('my floor.json')] });
  ({ welcome } = await PlainClient.join(server.roomUrl('files')));
});

after(async () => {
  agent.destroy();
  folder.remove();
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
});

/** The path of the mesh of the object that is named after its file. */
function meshPath(file) {
  return new URL(welcome.objects.find(({ name }) => name === file).mesh, server.url + DOCUMENT).pathname;
}

const largePath = () => meshPath('large.obj').replace('.obj', '.gif');

/** Sends the path exactly as given. */
async function start(path, { body, ...options } = {}) {
  const [response] = await once(request(server.url, { path, agent, ...options }).end(body), 'response');
  return response;
}

async function get(path, options) {
  const response = await start(path, options);
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: String(bytes) };
}

test('/healthz answers, also to HEAD and to a client that offers HTTP/2', async () => {
  const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABk' };
  for (const [options, text] of [[{}, 'ok\n'], [{ method: 'HEAD' }, ''], [{ headers: offer }, 'ok\n']]) {
    const answer = await get('/healthz', options);
    assert.deepEqual([answer.status, answer.text], [200, text]);
  }
});

test('the web client is at /, with all that it names', async () => {
  const page = await get('/?room=demo', { headers: { cookie: `large=${'x'.repeat(8000)}` } });
  assert.equal(page.headers['content-type'], 'text/html; charset=utf-8');
  const names = [...page.text.matchAll(/(?:src|href)="([\w.]+\.(js|css))"/g)];
  assert.ok(names.length >= 2);
  for (const [, name, extension] of names) {
    const { status, headers } = await get(`/${name}`);
    assert.equal(status, 200);
    assert.match(headers['content-type'], extension === 'js' ? /^text\/javascript/ : /^text\/css/);
  }
});

test('the scene document and the welcome lead to every mesh, whatever its name', async () => {
  assert.equal(welcome.scene.url, DOCUMENT);
  const answer = await get(DOCUMENT);
  assert.equal(answer.headers['content-type'], 'application/json');
  assert.deepEqual(JSON.parse(answer.text), {
    version: 1,
    name: 'my floor',
    world: [{ mesh: 'files/0/floor.obj', up: 'y', scale: [1, 1, 1], position: [1, 0, 2], rotation: [0, 0, 0, 1] }],
    spawn: [{ position: [0, 0, 0], yaw: Math.PI / 2 }],
    walk: { radius: 0.2, step: 0.35, slope: 50, speed: 3, teleport: 10, reach: 1.5, strength: 25, bump: { width: 0.6, length: 0.6, height: 4 } },
    min: [-9, 0, -8],
    max: [11, 3, 12],
  });
  const mesh = await get(meshPath(AWKWARD));
  assert.deepEqual([mesh.status, mesh.headers['content-type'], mesh.text], [200, 'model/obj', WEDGE]);
  assert.equal((await get(meshPath('a+b.obj').replace('%2B', '+'))).text, WEDGE);
});

test('nothing but the listed files is served', async () => {
  const paths = ['secret.txt', '../secret.txt', '%2e%2e/0/secret.txt', 'my%20floor.json', '', 'parts'];
  for (const path of [...paths.map((name) => FLOOR_FILES + name), folder.path('secret.txt')]) {
    const { status, text } = await get(path);
    assert.equal(status, 404, path);
    assert.match(text, /nothing at this path/);
  }
});

test('ETags spare a download', async () => {
  for (const path of ['/', DOCUMENT, `${FLOOR_FILES}floor.obj`]) {
    const { headers, bytes } = await get(path);
    const again = await get(path, { headers: { 'if-none-match': `"other", W/${headers.etag}` } });
    assert.deepEqual([again.status, again.text], [304, '']);
    const head = await get(path, { method: 'HEAD' });
    assert.deepEqual([head.headers['content-length'], head.text], [String(bytes.length), '']);
  }
});

test('the page, the solver and the models are gzipped for a client that accepts it', async () => {
  for (const path of ['/app.js', '/scenes/my%20floor/solver.wasm', DOCUMENT, largePath()]) {
    const plain = await get(path);
    const { headers, bytes } = await get(path, { headers: { 'accept-encoding': 'br, GZIP;q=0.5, deflate' } });
    assert.ok(gunzipSync(bytes).equals(plain.bytes) && bytes.length < 0.8 * plain.bytes.length, path);
    assert.deepEqual([headers['content-encoding'], headers['uncompressed-length'], headers.etag], ['gzip', String(plain.bytes.length), `W/${plain.headers.etag}`]);
    for (const { vary } of [headers, plain.headers]) assert.match(vary, /Accept-Encoding/);
    assert.equal((await get(path, { headers: { 'accept-encoding': 'gzip', 'if-none-match': headers.etag } })).status, 304);
  }
  for (const refusal of ['identity', 'br;q=1, gzip;q=0', 'gzip; q=0.0, br']) {
    assert.equal((await get('/app.js', { headers: { 'accept-encoding': refusal } })).headers['content-encoding'], undefined, refusal);
  }
});

test('a file that would not shrink is sent as it is', async () => {
  const { headers, text } = await get(meshPath('tiny.obj'), { headers: { 'accept-encoding': 'gzip' } });
  assert.deepEqual([headers['content-encoding'], text], [undefined, TINY]);
});

test('a range is of the file as it is, unless the file has changed since the download began', async () => {
  const path = `${FLOOR_FILES}floor.obj`;
  const [size, { etag }] = [WALLED_FLOOR.length, (await get(path)).headers];
  const ask = async (range, more) => {
    const { status, headers, text } = await get(path, { headers: { range, ...more } });
    return [status, headers['content-range'], text];
  };
  const part = (from, to) => [206, `bytes ${from}-${to - 1}/${size}`, WALLED_FLOOR.slice(from, to)];
  assert.deepEqual(await ask('bytes=7-', { 'accept-encoding': 'gzip', 'if-range': etag }), part(7, size));
  assert.deepEqual(await ask('bytes=0-0'), part(0, 1));
  assert.deepEqual(await ask(`bytes=3-${'9'.repeat(30)}`), part(3, size));
  assert.deepEqual(await ask('bytes=-5'), part(size - 5, size));
  assert.deepEqual(await ask('bytes=-99999'), part(0, size));
  for (const range of [`bytes=${size}-`, 'bytes=-0']) assert.deepEqual(await ask(range), [416, `bytes */${size}`, '']);
  for (const range of ['bytes=5-2', 'bytes=0-1,4-5', 'bytes=-', 'bytes=', 'lines=1-']) assert.deepEqual(await ask(range), [200, undefined, WALLED_FLOOR], range);
  assert.deepEqual(await ask('bytes=7-', { 'if-range': '"other"' }), [200, undefined, WALLED_FLOOR]);
});

test('a large file arrives whole, and a stalled download holds nobody up', async () => {
  const stalled = await start(largePath(), { agent: false });
  const abandoned = await start(largePath(), { agent: false });
  await (await PlainClient.join(server.roomUrl('download'))).states(5);
  abandoned.destroy();
  assert.ok((await buffer(stalled)).equals(Buffer.from(LARGE)));
});

/** Whether the server has its end of the connection from this port open: one that it has closed has no inode. */
function isOpen(port) {
  const hex = (number) => `:${number.toString(16).toUpperCase().padStart(4, '0')}`;
  const rows = readFileSync(`/proc/${server.pid}/net/tcp`, 'utf8').split('\n').map((line) => line.trim().split(/\s+/));
  return rows.some((row) => row[1]?.endsWith(hex(server.port)) && row[2].endsWith(hex(port)) && row[9] !== '0');
}

test('a client that half closes during a download that it does not read is dropped, with no wait for a time-out', async () => {
  const earlier = await start(largePath(), { agent: false }); // It would time out first.
  const socket = connect({ port: server.port, host: '127.0.0.1' }).on('error', () => {});
  socket.write(`GET ${largePath()} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
  await once(socket, 'readable');
  const { localPort } = socket;
  assert.ok(isOpen(localPort));
  socket.end();
  await eventually(() => !isOpen(localPort));
  socket.destroy();
  assert.equal((await buffer(earlier)).length, LARGE.length);
});

test('a file that is edited or deleted under the server is served as it was baked', async () => {
  appendFileSync(folder.path('floor.obj'), 'f 1 2 7\n');
  rmSync(folder.path('gone.obj'));
  assert.deepEqual([(await get(`${FLOOR_FILES}floor.obj`)).text, (await get(meshPath('gone.obj'))).text], [WALLED_FLOOR, WEDGE]);
});

const PAGES = [
  ['https://app.example', true],
  ['https://APP.example:443', true],
  ['http://localhost:5173', true],
  ['http://app.example', false],
  ['https://app.example:8443', false],
  ['https://app.example.net', false],
  ['http://localhost.example', false],
  ['http://127.0.0.1:1', false],
  ['null', false],
];

test('only pages that are listed may read the scene and its solver', async () => {
  for (const path of [DOCUMENT, `${FLOOR_FILES}floor.obj`, '/scenes/my%20floor/solver.wasm', '/scenes/my%20floor/baked.bin']) {
    for (const [origin, listed] of PAGES) {
      const { status, headers } = await get(path, { headers: { origin } });
      assert.deepEqual([status, headers['access-control-allow-origin'], headers.vary.split(', ').at(-1)], [200, listed ? '*' : undefined, 'Origin'], origin);
    }
  }
});

test("only pages that are listed, and the server's own, may open a WebSocket", async () => {
  const pages = [
    ...PAGES,
    [server.url, true],
    // Anyone can point a name of theirs at loopback.
    ['http://rebound.example', false, { host: 'rebound.example' }],
  ];
  for (const [origin, allowed, headers] of pages) {
    const opening = PlainClient.open(server.roomUrl('origins'), { origin, headers });
    if (allowed) await (await opening).close();
    else await assert.rejects(opening, /403/, origin);
  }
  await server.logged('code=bad_origin .*pages from http://app.example may not connect; see --origins');
});

test('any page can ask over HTTP whether it is refused for its origin', async () => {
  for (const [origin, listed] of PAGES) {
    const { status, headers, text } = await get('/rooms/origins', { method: 'POST', headers: { origin }, agent: false });
    if (listed) assert.equal(status, 405);
    else assert.deepEqual([status, headers['access-control-allow-origin'], text], [403, '*', `bad_origin: pages from ${origin} may not connect; see --origins\n`]);
  }
});

test("only pages that are listed, and the server's own, may frame its pages", async () => {
  for (const path of ['/', '/index.html?room=a', '/replay.html']) {
    assert.equal((await get(path)).headers['content-security-policy'], "frame-ancestors 'self' http://localhost:* https://app.example");
  }
});

const ROUTES = ['/', '/app.js', '/healthz', '/metrics', '/api/rooms', DOCUMENT, `${FLOOR_FILES}floor.obj`, '/scenes/my%20floor/baked.bin'];

/** Every route and the WebSocket answer `headers` with 403 and `cause`. */
async function assertAllRefuse(headers, cause) {
  for (const path of ROUTES) {
    const { status, text } = await get(path, { headers });
    assert.equal(status, 403, `${path} with ${JSON.stringify(headers)}`);
    assert.match(text, cause);
  }
  await assert.rejects(PlainClient.open(server.roomUrl('reach'), { headers }), /403/);
}

test('with no secret, nothing is answered through a proxy', async () => {
  const names = ['Forwarded', 'Via', 'X-Real-IP', ...['For', 'Host', 'Proto', 'Port', 'Prefix', 'Server'].map((name) => `X-Forwarded-${name}`)];
  for (const name of names) {
    for (const value of ['127.0.0.1', '']) await assertAllRefuse({ [name]: value }, /through a proxy.*HOLDFAST_SECRET.*--open/);
  }
});

test('with no secret, nothing is answered at a name that a stranger may own', async () => {
  for (const host of ['rebound.example', 'localhost.example:7440', '127.0.0.1.example', 'x'.repeat(600)]) {
    await assertAllRefuse({ host }, /bad_origin.*only at localhost/);
  }
  for (const host of ['LOCALHOST:1', '[::1]:7440', '192.0.2.1', 'app.example']) {
    for (const path of ROUTES) assert.equal((await get(path, { headers: { host } })).status, 200, host + path);
  }
});

test('the wrong kind of request is told what is right', async () => {
  const room = await get('/rooms/demo');
  assert.equal(room.status, 426);
  assert.match(room.text, /WebSocket.*\/\?room=NAME/);
  const post = await get('/healthz', { method: 'POST', body: 'ignored', agent: false });
  assert.deepEqual([post.status, post.headers.allow], [405, 'GET, HEAD']);
  await assert.rejects(PlainClient.open(`${server.wsUrl}/lobby`), /404/);
  await assert.rejects(PlainClient.open(server.roomUrl('demo'), { protocols: 'holdfast.v9' }), /400/);
  const either = await PlainClient.open(server.roomUrl('demo'), { protocols: ['holdfast.v9', 'holdfast.v1'] });
  assert.equal(either.socket.protocol, 'holdfast.v1');
});

test('a refused POST of unstated length does not swallow the next request', async () => {
  const post = await get('/healthz', { method: 'POST', body: 'ignored', headers: { 'transfer-encoding': 'chunked' } });
  assert.equal(post.status, 405);
  assert.equal((await get('/healthz')).status, 200);
});

test('bytes that are not HTTP end only their own connection', { timeout: 60_000 }, async () => {
  for (const bytes of ['\x16\x03\x01\x02\x00\x01 tls\r\n\r\n', `GET /${'a'.repeat(40_000)} HTTP/1.1\r\n\r\n`]) {
    const socket = connect(server.port, '127.0.0.1').on('error', () => {});
    socket.resume().write(bytes);
    await new Promise((closed) => socket.on('close', closed));
  }
  assert.equal((await get('/healthz')).status, 200);
});
