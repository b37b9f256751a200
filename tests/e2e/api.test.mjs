// The HTTP API. Every answer here is also held to docs/openapi.json, by support/api.mjs.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { after, before, test } from 'node:test';

import { Validator } from '@seriousme/openapi-schema-validator';

import { apiOf, assertRefused, expect, named, OPERATIONS, resolved, SPECIFICATION, unseenSuccesses } from './support/api.mjs';
import { assertNear } from './support/commands.mjs';
import { SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { redisFor } from './support/redis.mjs';
import { sceneFolder, WEDGE, WALLED_FLOOR } from './support/server-scenes.mjs';
import { eventually, serveFor, startServer } from './support/server.mjs';

const LISTED = 'https://app.example';
const position = [2, 1, 2];
const filled = (path, room) => path.slice('/api'.length).replace('{room}', room).replace('{scene}', 'plant').replace(/{id}|{offset}/, '1').replace('{recording}', '20260302-091407246-9f3a61c2');

let server, api;
before(async () => {
  server = await startServer({ args: ['--threads', '2', '--origins', LISTED] });
  api = apiOf(server);
});
after(async () => assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log()));

/** Writes the text to a socket, and resolves to all that comes back before the server closes it. */
async function raw(text) {
  const socket = connect(server.port, '127.0.0.1');
  let answer = '';
  socket.on('data', (bytes) => (answer += bytes)).on('error', () => {}).write(text);
  await new Promise((done) => socket.on('close', done));
  return answer;
}

test('the OpenAPI file is valid, is served, and has the routes, parameters and keys that the server has', async () => {
  assert.deepEqual(await new Validator().validate(structuredClone(SPECIFICATION)), { valid: true });
  assert.deepEqual(await expect(200, api('GET', '/openapi.json')), SPECIFICATION);
  const table = readFileSync(new URL('../../server/http/api/route.c', import.meta.url), 'utf8');
  const routes = [...table.matchAll(/{"([A-Z]+)",\s+"(\/api[^"]*)"/g)].map(([, method, path]) => `${method} ${path}`);
  assert.deepEqual(routes.sort(), OPERATIONS.map(({ method, path }) => `${method} ${path}`).sort());

  const taken = async (call) => /takes (.*)/.exec((await expect(400, call)).error.message)[1].split(', ').sort();
  for (const { method, path, parameters, requestBody } of OPERATIONS) {
    const url = filled(path, 'any');
    assert.deepEqual(await taken(api(method, `${url}?other=1`)), parameters?.map(resolved).filter((each) => each.in === 'query').map(({ name }) => name).sort() ?? ['none']);
    if (requestBody && !requestBody.content['application/json']) continue;
    const keys = requestBody ? Object.keys(resolved(requestBody.content['application/json'].schema).properties).sort() : ['none'];
    assert.deepEqual(await taken(api(method, url, '{"other":1}', { 'content-length': 11 })), keys);
  }
});

test('a room is created, read and steered, and its clients hear of each change', async () => {
  const [workshop] = (await expect(200, api('GET', '/scenes'))).scenes;
  assert.deepEqual([named(workshop.objects, 'valve').joint.type, workshop.zones.length], ['hinge', 4]);
  assert.deepEqual(named(workshop.objects, 'door').rotation, [0, -0.707107, 0, 0.707107]);
  await assertRefused(api('GET', '/rooms/shop'), 404, 'unknown_room', /shop/);
  const fresh = await expect(201, api('PUT', '/rooms/shop', { scene: 'workshop' }));
  await expect(200, api('PUT', '/rooms/shop'));
  await expect(200, api('PATCH', '/rooms/shop', { scene: 'workshop' }));
  const [mug, valve, hammer] = ['mug', 'valve', 'hammer'].map((name) => named(fresh.objects, name).id);
  assert.equal(named(fresh.sockets, 'hook').object, hammer);
  assert.ok(named(fresh.zones, 'bench top').objects.includes(mug));

  const trainee = await PlainClient.join(server.roomUrl('shop'), { name: 'Trainee' });
  await trainee.act(0, () => ({}));
  const rack = named(fresh.sockets, 'rack').position;
  const spare = await expect(201, api('POST', '/rooms/shop/objects', { like: 'wrench', name: 'spare', position: rack }));
  assert.deepEqual([spare.like, spare.socket], ['wrench', 'rack']);
  const moved = await expect(200, api('PATCH', `/rooms/shop/objects/${mug}`, { position, rotation: [0, 2, 0, 0], locked: true }));
  assert.deepEqual([moved.pose, moved.locked, moved.zones], [[...position, 0, 1, 0, 0], true, []]);
  await expect(200, api('PATCH', `/rooms/shop/objects/${valve}`, { value: 1.5 }));
  await expect(204, api('DELETE', `/rooms/shop/objects/${hammer}`));
  const user = await expect(200, api('PATCH', `/rooms/shop/users/${trainee.id}`, { position: [8, 0, -1], yaw: 1 }));
  assertNear(user.feet, [8, 0, -1], 0.01);

  const room = await expect(200, api('GET', '/rooms/shop'));
  assert.deepEqual([room.users[0].name, room.users[0].zones, named(room.zones, 'store').users], ['Trainee', ['store'], [trainee.id]]);
  assert.deepEqual([named(room.joints, 'valve').value, named(room.objects, 'hammer')], [1.5, undefined]);
  assert.deepEqual(named((await expect(200, api('GET', '/rooms'))).rooms, 'shop'), { name: 'shop', scene: 'workshop', users: 1, awake: true });
  await trainee.until(() => trainee.objects.get(valve).value === 1.5);
  const edits = trainee.all('event').filter(({ solver }) => solver).map(({ kind, object, by }) => [kind, object, by]);
  const expected = [['added', spare.id], ['moved', mug], ['locked', mug], ['moved', valve], ['removed', hammer]];
  assert.deepEqual(edits, expected.map((edit) => [...edit, undefined]));

  assert.deepEqual((await expect(200, api('POST', '/rooms/shop/reset', { users: true }))).objects, fresh.objects);
  await expect(204, api('DELETE', `/rooms/shop/users/${trainee.id}`));
  assert.equal((await trainee.ended()).reason, 'removed');
  const { events } = await expect(200, api('GET', '/rooms/shop/events?kind=reset,leave'));
  assert.deepEqual(events.map(({ kind, reason }) => [kind, reason]), [['reset', undefined], ['leave', 'removed']]);
  assert.match(await expect(200, api('GET', '/rooms/shop/events.csv')), /"spare"/);
});

test('a bad request gets an error that names the cause, and changes nothing', async () => {
  const before = await expect(201, api('PUT', '/rooms/bad'));
  const [mug, valve] = ['mug', 'valve'].map((name) => `/rooms/bad/objects/${named(before.objects, name).id}`);
  const spawn = (body, headers) => ['POST', '/rooms/bad/objects', body, headers];
  const cases = [
    [['GET', '/nothing'], 404, 'not_found', /openapi/],
    [['POST', '/rooms/bad'], 405, 'bad_method', /GET, PUT, PATCH, DELETE/],
    [['GET', '/rooms/a.b'], 400, 'bad_room', /letters/],
    [['PUT', '/rooms/new', { scene: 'moon' }], 400, 'unknown_scene', /moon/],
    [['POST', '/rooms/new/reset'], 404, 'unknown_room', /new/],
    [['GET', '/rooms/new/events.csv'], 404, 'unknown_room', /new/],
    [spawn('{"like":'), 400, 'malformed', /JSON/],
    [spawn('[]'), 400, 'malformed', /array/],
    [spawn({ like: 'mug' }), 400, 'invalid', /`position` is missing/],
    [spawn({ like: 'mug', position: [[1], 2, 3] }), 400, 'invalid', /`position`.*not a number/],
    [spawn({ like: 'mug', position: [1e300, 0, 0] }), 400, 'not_finite', /`position`/],
    [spawn({ like: 'mug', position: [1e6, 0, 0] }), 400, 'out_of_range', /`position`/],
    [spawn({ like: 'anvil', position }), 404, 'unknown_object', /anvil/],
    [spawn({ like: 'mug', name: 'ball', position }), 409, 'name_taken', /ball/],
    [spawn(' '.repeat(200_000)), 413, 'too_large', /4096/],
    [spawn(undefined, { 'transfer-encoding': 'chunked' }), 411, 'length_required', /Content-Length/],
    [['PATCH', mug, {}], 400, 'invalid', /`locked` is needed/],
    [['PATCH', mug, { value: 1, locked: true }], 409, 'not_jointed', /no joint/],
    [['PATCH', valve, { position }], 409, 'jointed', /`value`/],
    [['DELETE', '/rooms/bad/objects/mug'], 400, 'invalid', /whole number/],
    [['DELETE', '/rooms/bad/objects/4294967297'], 400, 'invalid', /whole number/],
    [['DELETE', '/rooms/bad/objects/999'], 404, 'unknown_object', /999/],
    [['PATCH', '/rooms/bad/users/1', { position }], 404, 'unknown_user', /user 1/],
    [['GET', '/rooms/bad/events?limit=1001'], 400, 'invalid', /`limit`.*1000/],
    [['GET', '/rooms/bad/events?person='], 400, 'invalid', /`person`.*256/],
    [['GET', `/rooms/bad/events?subject=${'s'.repeat(257)}`], 400, 'invalid', /`subject`.*256/],
    [['GET', '/rooms/bad/events?after=-1'], 400, 'invalid', /`after`/],
    [['GET', '/rooms/bad/events?kind=grab,dance'], 400, 'invalid', /dance/],
    [['GET', '/rooms/bad/events?since=2026-02-30T00:00:00Z'], 400, 'invalid', /`since`/],
  ];
  for (const [call, ...refusal] of cases) await assertRefused(api(...call), ...refusal);
  assert.deepEqual((await expect(200, api('GET', '/rooms/bad'))).objects, before.objects);
  assert.deepEqual(await expect(200, api('GET', '/rooms/bad/events')), { events: [], next: 0, more: false });
});

test('rooms are listed in pages, awake or not, and keep their scenes', async (t) => {
  const manifest = { world: [{ mesh: 'floor.obj' }], objects: [{ name: 'wedge', mesh: 'wedge.obj', position: [0, 1, 0] }] };
  const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, 'wedge.obj': WEDGE, 'one.json': manifest, 'two.json': manifest });
  t.after(folder.remove);
  for (const store of [[], ['--data', folder.path('data')]]) {
    const own = await serveFor(t, { args: [folder.path('one.json'), folder.path('two.json'), '--threads', '3', ...store] });
    const call = apiOf(own);
    for (const name of 'edcba') await expect(201, call('PUT', `/rooms/${name}`, { scene: 'two' }));
    assert.equal((await PlainClient.join(own.roomUrl('c'))).welcome.scene.name, 'two');
    await assertRefused(call('PUT', '/rooms/a', { scene: 'one' }), 409, 'other_scene', /two/);
    await eventually(async () => (await expect(200, call('GET', '/rooms'))).rooms.filter(({ awake }) => awake).length === 1);
    const page = async (query) => {
      const { rooms, next } = await expect(200, call('GET', `/rooms?limit=2${query}`));
      return [rooms.map(({ name, users }) => name + users).join(), next];
    };
    assert.deepEqual([await page(''), await page('&after=b'), await page('&after=d')], [['a0,b0', 'b'], ['c1,d0', 'd'], ['e0', undefined]]);
  }
});

test('a server at one of its limits says which, and when to try again', async (t) => {
  for (const [option, status, code] of [['--max-rooms', 503, 'too_many_rooms'], ['--max-per-address', 429, 'address_limit']]) {
    const own = await serveFor(t, { args: [option, '1'] });
    await PlainClient.join(own.roomUrl('first'));
    const call = apiOf(own)('PUT', '/rooms/second');
    await assertRefused(call, status, code, /limit of 1 /);
    assert.ok(Number((await call).headers['retry-after']) > 0);
  }
});

test("with a secret, every route needs a token, and but for the list of scenes an instructor's that covers the room", async (t) => {
  const own = await serveFor(t, { env: { HOLDFAST_SECRET: SECRET } });
  const as = (claims, signing) => apiOf(own, signToken({ role: 'instructor', ...claims }, signing));
  for (const room of ['mine', 'theirs']) await expect(201, as({ room })('PUT', `/rooms/${room}`));
  for (const { method, path } of OPERATIONS) {
    const url = filled(path, 'theirs');
    await assertRefused(apiOf(own)(method, url), 401, 'token_required', /Bearer/);
    await assertRefused(as({}, { key: 'another key' })(method, url), 401, 'bad_token');
    await assertRefused(as({ exp: 1 })(method, url), 401, 'token_expired');
    if (path !== '/api/scenes') await assertRefused(as({ role: 'participant' })(method, url), 403, 'forbidden', /participant/);
    if (path.includes('{room}')) await assertRefused(as({ room: 'mine' })(method, url), 403, 'wrong_room');
  }
  const listedFor = async (room) => (await expect(200, as({ room })('GET', '/rooms'))).rooms.map(({ name }) => name);
  assert.deepEqual([await listedFor('*'), await listedFor('mine'), await listedFor('none')], [['mine', 'theirs'], ['mine'], []]);
  await expect(200, as({ sub: 'backend' })('POST', '/rooms/mine/reset'));
  assert.equal((await expect(200, as({})('GET', '/rooms/mine/events'))).events[0].by_subject, 'backend');
  assert.deepEqual(await expect(200, as({})('GET', '/rooms/mine/events/names')), { people: [{ subject: 'backend' }], objects: [], next: 1 });
});

test("with none, only the server's own pages and listed ones may use it", async () => {
  await expect(201, api('PUT', '/rooms/pages', {}, { origin: server.url }));
  for (const origin of ['https://other.example', 'null']) {
    await assertRefused(api('POST', '/rooms/pages/reset', undefined, { origin }), 403, 'bad_origin', /--origins/);
    const { status, headers } = await api('OPTIONS', '/rooms/pages/reset', undefined, { origin });
    assert.deepEqual([status, headers['access-control-allow-origin']], [403, undefined]);
  }
  await assertRefused(api('GET', '/rooms', undefined, { host: 'other.example' }), 403, 'bad_origin', /localhost/);
  assert.deepEqual((await expect(200, api('GET', '/rooms/pages/events', undefined, { host: 'app.example' }))).events, []);

  const { status, headers } = await api('OPTIONS', '/rooms/pages/objects/1', undefined, { origin: LISTED });
  const allowed = ['origin', 'methods', 'headers'].map((what) => headers[`access-control-allow-${what}`]);
  assert.deepEqual([status, ...allowed], [204, '*', 'PATCH, DELETE', 'Authorization, Content-Type']);
  assert.equal((await api('GET', '/rooms/absent', undefined, { origin: LISTED })).headers['access-control-allow-origin'], '*');
});

test('it answers HEAD, a POST with no length, and bodies that come late on a connection that is kept', async () => {
  await expect(201, api('PUT', '/rooms/http'));
  const head = await api('HEAD', '/scenes');
  assert.deepEqual([head.status, head.text, Number(head.headers['content-length'])], [200, '', (await api('GET', '/scenes')).text.length]);
  const reset = 'POST /api/rooms/http/reset HTTP/1.1\r\nHost: localhost\r\n';
  assert.match(await raw(`${reset}\r\n`), /^HTTP\/1.1 200 [^]*"sockets"/);

  const socket = connect(server.port, '127.0.0.1');
  let answers = '';
  socket.on('data', (bytes) => (answers += bytes));
  await once(socket, 'connect');
  for (let round = 1; round <= 3; round++) {
    socket.write(`${reset}Content-Length: 14\r\nExpect: 100-continue\r\n\r\n`);
    await eventually(() => answers.split('100 Continue').length > round);
    socket.write('{"users":true}');
    await eventually(() => answers.split('}\n').length > round);
  }
  assert.equal(answers.match(/HTTP\/1.1 200/g).length, 3);
  socket.destroy();
});

test('clients that hang up, or send requests without waiting, harm nobody', async () => {
  await expect(201, api('PUT', '/rooms/rude'));
  const get = 'GET /api/rooms/rude HTTP/1.1\r\nHost: localhost\r\n\r\n';
  const post = 'POST /api/rooms/rude/reset HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n';
  for (const text of [get, `${post}\r\n{`, `${post}\r\n{}`]) {
    const socket = connect(server.port, '127.0.0.1').on('error', () => {});
    socket.write(text, () => socket.destroy());
    await once(socket, 'close');
  }
  const withBody = (line, length) => `${line} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: ${length}\r\n\r\n{}`;
  for (const line of ['POST /api/rooms/rude/reset', 'POST /healthz', 'GET /']) {
    for (const length of [2, 1000]) assert.match(await raw(get + withBody(line, length)), /^HTTP\/1.1 200/);
  }
  assert.equal((await raw(get + get + get.replace('Host', 'Connection: close\r\nHost'))).match(/HTTP\/1.1 200/g).length, 3);
  await expect(200, api('GET', '/rooms/rude'));
});

for (const where of ['memory', 'a store', 'Redis']) {
  test(`a room in ${where} is deleted, awake or asleep, and its name starts afresh`, async (t) => {
    const folder = sceneFolder({});
    t.after(folder.remove);
    const args = { memory: [], 'a store': ['--data', folder.path('data')], Redis: where === 'Redis' && ['--redis', (await redisFor(t)).url] }[where];
    const own = await serveFor(t, { args });
    const call = apiOf(own);
    const user = await PlainClient.join(own.roomUrl('awake'));
    await expect(201, call('PUT', '/rooms/asleep'));
    for (const room of ['/rooms/awake', '/rooms/asleep']) {
      await expect(204, call('DELETE', `${room}/objects/1`));
      await expect(204, call('DELETE', room));
      for (const method of ['GET', 'DELETE']) await assertRefused(call(method, room), 404, 'unknown_room');
    }
    assert.deepEqual([(await user.ended()).reason, (await expect(200, call('GET', '/rooms'))).rooms], ['removed', []]);
    const next = await PlainClient.join(own.roomUrl('awake'), { resume: user.welcome.resume });
    assert.deepEqual([next.id, next.welcome.objects], [1, user.welcome.objects]);
    assert.deepEqual((await expect(200, call('GET', '/rooms/awake/events?kind=join,leave'))).events.map(({ reason }) => reason), [undefined, 'removed', undefined]);
    assert.equal((await own.stop()).code, 0);
  });
}

test('every success that the OpenAPI file describes has been seen above, or is left to the tests of recordings, layers and uploads', () => {
  assert.deepEqual(unseenSuccesses().filter((answer) => !/\/(recordings|layers|scenes\/)/.test(answer)), []);
});
