// Bad messages get an error that names the cause, and cost nobody else anything.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { encode } from '@msgpack/msgpack';

import { PlainClient, STANDING } from './support/plain-client.mjs';
import { startServer } from './support/server.mjs';

let server, url, bystander;

before(async () => {
  server = await startServer({ args: ['--threads', '2'] });
  url = server.roomUrl('errors');
  bystander = await PlainClient.join(url, { name: 'Bystander' });
});

after(async () => {
  try {
    await bystander.act(0.1, () => ({}));
    assert.deepEqual(bystander.all('error'), []);
  } finally {
    assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
  }
});

const input = (fields) => encode({ type: 'input', seq: 1, dt: 0.01, head: STANDING, ...fields });
const joints = (last) => [...Array(74).fill(0), last];

const survivable = [
  ['an empty message', new Uint8Array(), 'malformed', /empty/],
  ['a message cut short', input().slice(0, -2), 'malformed', /middle of a value|more elements/],
  ['trailing bytes', Uint8Array.of(...input(), 0), 'malformed', /more bytes follow/],
  ['an array of four billion', Uint8Array.of(0xdd, 0xff, 0xff, 0xff, 0xff), 'malformed', /more elements/],
  ['deep nesting', Uint8Array.of(...Array(5000).fill(0x91), 0), 'malformed', /nest/],
  ['a value that is not a map', encode([1, 2]), 'malformed', /not a map/],
  ['a text frame', '{"type":"ping"}', 'text_frame', /binary/],
  ['no type', encode({ seq: 1 }), 'invalid', /`type` is missing/],
  ['an unknown type', encode({ type: 'dance' }), 'unknown_type', /hello, input, ack, message, ping/],
  ['a second hello', encode({ type: 'hello' }), 'invalid', /first message/],
  ['no head', input({ head: null }), 'invalid', /`head` is missing/],
  ['a short pose', input({ head: [0, 1, 0] }), 'invalid', /`head` must have 7 numbers, not 3/],
  ['a NaN joint', input({ left: { joints: joints(NaN) } }), 'not_finite', /`left.joints`.*NaN/],
  ['an infinite move', input({ move: [Infinity, 0] }), 'not_finite', /`move`/],
  ['a double beyond any float', input({ dt: 1e300 }), 'not_finite', /`dt`.*32-bit/],
  ['a far joint', input({ right: { joints: joints(2e6) } }), 'invalid', /`right.joints`.*limit/],
  ['a seq of 0', input({ seq: 0 }), 'out_of_order', /`seq`/],
  ['a message to nobody', encode({ type: 'message', topic: 't', to: 9999 }), 'unknown_user', /9999/],
  [
    'data that would break a decoder',
    encode({ type: 'message', topic: 't', data: JSON.parse('{"__proto__": 1}') }),
    'invalid',
    /`data`.*__proto__/,
  ],
];

for (const [what, bytes, code, cause] of survivable) {
  test(`${what} costs only that message`, async () => {
    const client = await PlainClient.join(url);
    client.socket.send(bytes);
    const error = await client.first('error');
    assert.deepEqual([error.code, error.fatal], [code, false]);
    assert.match(error.message, cause);
    assert.equal(client.you.seq, 0);
    await client.act(0.05, () => ({}));
    assert.equal(client.all('error').length, 1);
    await client.close();
  });
}

async function assertFatal(client, code, cause, retry = false) {
  const closed = await client.ended();
  const error = client.received.at(-1);
  assert.deepEqual([error.type, error.code, error.fatal, error.retry], ['error', code, true, retry]);
  assert.match(error.message, cause);
  assert.deepEqual(closed, { code: code === 'too_large' ? 1009 : 1008, reason: code });
}

const badGreetings = [
  ['an input before hello', input(), 'hello_required', /`hello`/],
  ['rubbish before hello', Uint8Array.of(0xc1), 'malformed', /0xc1/],
  ['a long name', encode({ type: 'hello', name: 'x'.repeat(257) }), 'invalid', /`name` is 257 bytes.*256/],
  ['an unknown role', encode({ type: 'hello', role: 'king' }), 'invalid', /`role`.*spectator/],
  ['an unknown scene', encode({ type: 'hello', scene: 'moon' }), 'unknown_scene', /moon/],
];

for (const [what, bytes, code, cause] of badGreetings) {
  test(`${what} is fatal`, async () => {
    const client = await PlainClient.open(server.roomUrl('never-made'));
    client.socket.send(bytes);
    await assertFatal(client, code, cause);
  });
}

test('a bad room name is fatal', async () => {
  for (const name of ['', 'two%20words', 'a/b', 'x'.repeat(65), 'x'.repeat(3000)]) {
    await assertFatal(await PlainClient.open(server.roomUrl(name)), 'bad_room', /1 to 64/);
  }
});

test('a message at the size limit passes, in fragments too, and one byte more is fatal', async () => {
  const sized = (size) => {
    const padded = (length) => encode({ type: 'ping', t: size, padding: new Uint8Array(length) });
    return padded(size - (padded(1000).length - 1000));
  };
  const client = await PlainClient.join(url);
  const largest = sized(65536);
  assert.equal(largest.length, 65536);
  client.socket.send(largest.slice(0, 5), { fin: false });
  client.socket.send(largest.slice(5), { fin: false });
  client.socket.send(new Uint8Array(), { fin: true });
  await client.first('pong', { t: 65536 });
  client.socket.send(sized(65537));
  await assertFatal(client, 'too_large', /65536 bytes/);
  await bystander.first('event', { kind: 'leave', user: client.id, reason: 'error' });
});

test('a huge message is refused before it has all arrived', async () => {
  const client = await PlainClient.join(url);
  client.socket.send(new Uint8Array(20 << 20));
  await assertFatal(client, 'too_large', /65536 bytes/);
});

test('more than five seconds of waiting inputs is fatal', async () => {
  const client = await PlainClient.join(url);
  for (let i = 0; i < 1000; i++) client.input({ dt: 0.1 });
  await assertFatal(client, 'flooded', /five seconds/, true);
});

test('a flood of messages ends its sender and not its readers', async () => {
  const client = await PlainClient.join(url);
  const flood = encode({ type: 'message', topic: 'flood', data: new Uint8Array(60_000) });
  for (let i = 0; i < 500; i++) client.socket.send(flood);
  await assertFatal(client, 'rate_limit', /bytes a second/, true);
  await bystander.first('event', { kind: 'leave', user: client.id });
});

test('a name is data: it arrives as given and cannot forge a log line', async () => {
  const name = 'Zoë 🥽\n\u001b[2Jforged <b>%s" role=\\';
  const client = await PlainClient.join(url, { name });
  assert.equal((await bystander.first('event', { kind: 'join', user: client.id })).name, name);
  await bystander.until(() => server.log().includes('forged'));
  assert.ok(server.log().includes(String.raw` name="Zoë 🥽\x0a\x1b[2Jforged <b>%s\" role=\\"` + '\n'));
  await client.close();
});
