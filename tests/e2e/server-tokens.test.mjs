// With a secret: who gets in, as what, and what they can fetch.

import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { after, before, test } from 'node:test';

import { bearing, claimsOf, SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { getOnce, refusalOf } from './support/refusals.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { runHoldfast, startServer } from './support/server.mjs';

const KEYED = { HOLDFAST_SECRET: SECRET };
const PAST = Date.now() / 1000 - 10;

let server, folder;
const confidential = [SECRET];

before(async () => {
  folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, secret: `${SECRET}\n` });
  const args = ['--secret-file', folder.path('secret'), '--invite', 'hall', '--trusted-proxies', '127.0.0.1'];
  server = await startServer({ args: [...args, '--log-format', 'json', folder.path('floor.obj')] });
});

after(() => {
  folder.remove();
  return server.stop();
});

async function join(room, hello) {
  const client = await PlainClient.join(`${server.roomUrl(room)}?token=${hello.token}`, hello);
  confidential.push(hello.token.split('.')[2], client.welcome.resume, client.welcome.scene.url.split('/')[2]);
  return client;
}

const roleOf = (client) => client.welcome.users.find(({ id }) => id === client.id).role;

test('holdfast token prints a JWT that any library accepts, and so does the server', async () => {
  const began = Math.floor(Date.now() / 1000);
  const { status, stdout } = runHoldfast(['token', '--room', 'a', '--user', 'Zoë "Z"', '--role', 'instructor', '--ttl', '900'], KEYED);
  assert.equal(status, 0);
  const token = stdout.trim();
  const { exp, ...claims } = claimsOf(token);
  assert.deepEqual(claims, { room: 'a', sub: 'Zoë "Z"', role: 'instructor' });
  assert.ok(exp >= began + 900 && exp <= Date.now() / 1000 + 900);
  const [head, body, signature] = token.split('.');
  assert.equal(JSON.parse(Buffer.from(head, 'base64url')).alg, 'HS256');
  assert.equal(signature, createHmac('sha256', SECRET).update(`${head}.${body}`).digest('base64url'));
  assert.equal(roleOf(await join('a', { token, role: 'instructor' })), 'instructor');
});

const unsigned = (alg) => signToken({}, { alg }).replace(/[^.]*$/, '');
const [head, , signature] = signToken({ room: 'other' }).split('.');

const refused = [
  ['no token', undefined, 'token_required', /without a token/],
  ['rubbish', 'not.a.token', 'bad_token', /HS256/],
  ['another key', signToken({}, { key: 'some other key' }), 'bad_token', /HS256/],
  ['the algorithm none', unsigned('none'), 'bad_token', /HS256/],
  ['no signature', unsigned('HS256'), 'bad_token', /HS256/],
  ['HS512 with the right key', signToken({}, { alg: 'HS512', hash: 'sha512' }), 'bad_token', /HS256/],
  ['RS256 in name only', signToken({}, { alg: 'RS256' }), 'bad_token', /HS256/],
  ['edited claims', [head, signToken().split('.')[1], signature].join('.'), 'bad_token', /HS256/],
  ['no expiry', signToken({ exp: undefined }), 'bad_token', /`exp`/],
  ['an expiry in words', signToken({ exp: '9999999999' }), 'bad_token', /`exp`/],
  ['an expiry in milliseconds', signToken({ exp: Date.now() }), 'bad_token', /`exp`.*milliseconds/],
  ['an expiry of 10^11', signToken({ exp: 1e11 }), 'bad_token', /`exp`/],
  ['another audience', signToken({ aud: 'billing' }), 'bad_token', /`aud`/],
  ['other audiences', signToken({ aud: ['Holdfast', 'holdfast2', ['holdfast']] }), 'bad_token', /`aud`/],
  ['an empty audience', signToken({ aud: [] }), 'bad_token', /`aud`/],
  ['a critical extension', signToken({}, { header: { crit: ['b64'], b64: true } }), 'bad_token', /`crit`/],
  ['a token of another type', signToken({}, { header: { typ: 'logout+jwt' } }), 'bad_token', /`typ`/],
  ['a fourth part', `${signToken()}.`, 'bad_token', /HS256/],
  ["a scraper's token", signToken({ role: 'metrics' }), 'wrong_room', /for \/metrics/],
  ['no subject', signToken({ sub: undefined }), 'bad_token', /`sub`/],
  ['no room', signToken({ room: undefined }), 'bad_token', /`room`/],
  ['an unknown role', signToken({ role: 'king' }), 'bad_token', /`role`/],
  ['a start in the future', signToken({ nbf: PAST + 3000 }), 'bad_token', /`nbf`/],
  ['an expiry in the past', signToken({ exp: PAST }), 'token_expired', /expired/],
  ['another room', signToken({ room: 'guarded2' }), 'wrong_room', /another room/],
];

for (const [what, token, code, cause] of refused) {
  test(`${what} is ${code}`, async () => {
    confidential.push(...(token?.split('.').filter((part) => part.length > 20) ?? []));
    const error = await refusalOf(server.roomUrl('guarded'), { token });
    assert.deepEqual([error.code, error.retry], [code, false]);
    assert.match(error.message, cause);
  });
}

test('tokens are accepted as libraries and identity providers write them', async () => {
  const claims = [{ aud: 'holdfast' }, { aud: ['billing', 'holdfast'] }, { exp: 1e11 - 1 }, { iss: 'idp', iat: PAST, nbf: PAST, serial: 1e20 }];
  const headers = [{ typ: undefined }, { typ: 'jwt' }, { typ: 'at+jwt', kid: '1' }, { typ: 'application/AT+JWT' }];
  // Every length of base64, with both of the letters that base64url changes.
  const subjects = ['???>>>', '???>>>a', '???>>>ab'].map((sub) => ({ sub }));
  for (const token of [...[...claims, ...subjects].map((each) => signToken(each)), ...headers.map((header) => signToken({}, { header }))]) {
    await (await join('accepted', { token })).close();
  }
});

test('claims that are no object, or name one twice, are refused', async () => {
  for (const json of ['[]', '', `{"room":"guarded","sub":"ada","exp":1,"exp":${PAST + 3600}}`]) {
    const signed = `${head}.${Buffer.from(json).toString('base64url')}`;
    const token = `${signed}.${createHmac('sha256', SECRET).update(signed).digest('base64url')}`;
    assert.match((await refusalOf(server.roomUrl('guarded'), { token })).message, /JSON object that names none twice/);
  }
});

test("/metrics needs a scraper's token or that of an instructor of all rooms, and /healthz none", async () => {
  const scraper = runHoldfast(['token', '--role', 'metrics', '--user', 'prometheus'], KEYED).stdout.trim();
  const cases = [
    [undefined, 401],
    [signToken({ role: 'metrics' }, { key: 'some other key' }), 401],
    [signToken({ role: 'metrics', exp: PAST }), 401],
    [signToken(), 403],
    [signToken({ role: 'spectator' }), 403],
    [signToken({ role: 'instructor', room: 'hall' }), 403],
    [signToken({ role: 'instructor' }), 200],
    [scraper, 200],
  ];
  for (const [token, expected] of cases) {
    const { status, headers, text } = await getOnce(`${server.url}/metrics`, token && bearing(token));
    assert.deepEqual([status, text.includes('holdfast_users'), headers['www-authenticate']], [expected, expected === 200, expected === 401 ? 'Bearer' : undefined]);
  }
  for (const path of ['rooms', 'scenes', 'rooms/hall', 'rooms/hall/events', 'rooms/hall/recordings']) {
    assert.equal((await getOnce(`${server.url}/api/${path}`, bearing(scraper))).status, 403, path);
  }
  assert.equal((await getOnce(`${server.url}/healthz`, { headers: { host: 'vr.example', forwarded: 'for=192.0.2.1' } })).status, 200);
});

test("behind a proxy, the server's own page is known by Host or X-Forwarded-Host", async () => {
  const open = (origin, headers) => PlainClient.open(server.roomUrl('origins'), { origin, headers });
  await (await open('https://vr.example', { host: 'vr.example' })).close();
  await (await open('https://vr.example:8443', { 'x-forwarded-host': 'vr.example:8443' })).close();
  await assert.rejects(open('https://other.example', { host: 'vr.example' }), /403/);
});

test("--env-file gives the secret that systemd reads from the service's settings", (t) => {
  const tail = 'x'.repeat(32);
  const cases = [
    [`HOLDFAST_SECRET="${tail}"\r\n`, tail],
    [`HOLDFAST_SECRET=old\n#HOLDFAST_SECRET="\nSCENES=a.glb b.glb\n  HOLDFAST_SECRET = $a;b'c \\#${tail}=  \n`, `$a;b'c #${tail}=`],
    [`HOLDFAST_SECRET=' $a\\"${tail}'`, ` $a\\"${tail}`],
    [`HOLDFAST_SECRET="\\"\\$a\\b\\\n${tail}"\nOTHER="\nHOLDFAST_SECRET=no"`, `"$a\\b${tail}`],
    [`HOLDFAST_SECRET=\nHOLDFAST_SECRET_FILE='${folder.path('secret')}'\n`, SECRET],
  ];
  const settings = sceneFolder(Object.fromEntries(cases.map(([text], i) => [i, text])));
  t.after(settings.remove);
  for (const [i, [text, key]] of cases.entries()) {
    const { stdout } = runHoldfast(['token', '--env-file', settings.path(String(i)), '--room', 'a', '--user', 'ada'], { HOLDFAST_SECRET: `not ${SECRET}` });
    const [header, payload, made] = stdout.trim().split('.');
    assert.equal(made, createHmac('sha256', key).update(`${header}.${payload}`).digest('base64url'), text);
  }
});

test("a token's role is the ceiling", async () => {
  const cases = [
    [undefined, 'instructor', 'participant'],
    ['spectator', undefined, 'spectator'],
    ['spectator', 'instructor', 'spectator'],
    ['instructor', undefined, 'participant'],
    ['instructor', 'spectator', 'spectator'],
  ];
  for (const [ceiling, role, given] of cases) {
    assert.equal(roleOf(await join('roles', { token: signToken({ role: ceiling }), role })), given);
  }
});

test('a resume secret does nothing without a token of the same subject, room and role', async () => {
  const token = signToken({ role: 'instructor' });
  const ada = await join('resume', { token, role: 'instructor' });
  const { resume } = ada.welcome;
  const url = server.roomUrl('resume');
  assert.equal((await refusalOf(url, { resume })).code, 'token_required');
  assert.equal((await refusalOf(url, { resume, token: signToken({ role: 'instructor', room: 'a' }) })).code, 'wrong_room');
  const other = await join('resume', { resume, token: signToken({ role: 'instructor', sub: 'eve' }) });
  const demoted = await join('resume', { resume, token: signToken(), role: 'instructor' });
  assert.deepEqual([other.id, demoted.id, roleOf(demoted)], [2, 3, 'participant']);
  await ada.sync();
  assert.equal((await join('resume', { resume, token })).id, ada.id);
});

test('an expired token resumes its own user, and makes no new one', async () => {
  const ada = await join('expiry', { token: signToken() });
  const [url, token] = [server.roomUrl('expiry'), signToken({ exp: PAST })];
  const back = await join('expiry', { token, resume: ada.welcome.resume });
  assert.equal(back.id, ada.id);
  assert.equal((await refusalOf(url, { token, resume: 'a guess' })).code, 'token_expired');
  assert.equal((await refusalOf(url, { token: signToken({ exp: PAST, sub: 'eve' }), resume: ada.welcome.resume })).code, 'token_expired');
  assert.equal((await refusalOf(server.roomUrl('unmade'), { token, resume: ada.welcome.resume })).code, 'token_expired');
  await back.close();
  await server.logged('"event":"leave","room":"expiry"');
  assert.equal((await refusalOf(url, { token, resume: ada.welcome.resume })).code, 'token_expired');
});

test("a scene's files are only at the address in the welcome", async () => {
  const { url } = (await join('files', { token: signToken() })).welcome.scene;
  const [, key] = /^\/scenes\/([0-9a-f]{32})\/floor\/scene\.json$/.exec(url);
  const { world } = JSON.parse((await getOnce(server.url + url)).text);
  for (const file of ['scene.json', world[0].mesh, 'solver.wasm', 'baked.bin']) {
    assert.equal((await getOnce(new URL(file, server.url + url))).status, 200);
    for (const path of ['floor', `${'0'.repeat(32)}/floor`, `${key.slice(1)}/floor`]) {
      assert.equal((await getOnce(`${server.url}/scenes/${path}/${file}`)).status, 404);
    }
  }
  assert.equal((await getOnce(`${server.url}/?token=${signToken()}`)).headers['referrer-policy'], 'no-referrer');
});

function linkTo(room, env = KEYED) {
  const path = runHoldfast(['invite', '--room', room], env).stdout.trim();
  assert.match(path, /^\/j\/[0-9a-z]{8}$/);
  confidential.push(path.slice(3));
  return server.url + path;
}

const from = (client) => ({ headers: { 'x-forwarded-for': client } });

test('a short link gives each guest a token of their own, for that room alone', async () => {
  const link = linkTo('hall');
  const tokens = [];
  for (const typed of [link, link.toUpperCase()]) {
    const { status, headers } = await getOnce(new URL(typed));
    const target = new URL(headers.location, 'https://vr.example/prefix/j/code');
    assert.deepEqual([status, headers['cache-control'], target.pathname + target.search], [302, 'no-store', '/prefix/?room=hall']);
    tokens.push(new URLSearchParams(target.hash.slice(1)).get('token'));
  }
  assert.notEqual(claimsOf(tokens[0]).sub, claimsOf(tokens[1]).sub);
  assert.equal(roleOf(await join('hall', { token: tokens[0], role: 'instructor' })), 'participant');
  assert.equal((await refusalOf(server.roomUrl('a'), { token: tokens[1] })).code, 'wrong_room');
  for (const wrong of [linkTo('a'), linkTo('hall', { HOLDFAST_SECRET: `not ${SECRET}` })]) {
    assert.match((await getOnce(wrong)).text, /^bad_invite: /);
  }
});

test('an address that keeps guessing links is made to wait, and others are not', async () => {
  const link = linkTo('hall');
  let answer;
  let guesses = 0;
  do answer = await getOnce(`${server.url}/j/${String(guesses).padStart(8, '0')}`, from('192.0.2.1'));
  while (answer.status === 404 && ++guesses < 100);
  assert.ok(guesses >= 10);
  assert.equal(answer.status, 429);
  assert.match(answer.text, /^too_many_guesses: /);
  assert.equal((await getOnce(link, from('192.0.2.2'))).status, 302);
});

test('the log is JSON, with names as text, and has no token, key or secret address', async () => {
  const name = '"}\n{"event":"forged"\u001b\u2028\\';
  await join('log', { token: signToken(), name });
  const metrics = (await getOnce(`${server.url}/metrics`, bearing(signToken({ role: 'metrics' })))).text;
  assert.deepEqual(await server.stop(), { code: 0, signal: null });
  const lines = server.log().trimEnd().split('\n').map((line) => JSON.parse(line));
  const { time, ...joined } = lines.find(({ room }) => room === 'log');
  assert.deepEqual(joined, { level: 'info', event: 'join', room: 'log', user: 1, role: 'participant', subject: 'ada', name });
  assert.match(time, /^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/);
  assert.ok(lines.some(({ code, address }) => code === 'too_many_guesses' && address === '192.0.2.1'));
  assert.ok(confidential.length > 30);
  for (const text of confidential) assert.ok(!(server.log() + metrics).includes(text), text);
  assert.doesNotMatch(metrics, /forged|(?<![a-z])ada(?![a-z])/);
});
