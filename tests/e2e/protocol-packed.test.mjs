// The packed protocol, by a client written from its document.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { PackedClient } from './support/packed-client.mjs';
import { encodeInput, PackedDecoder } from './support/packed-codec.mjs';
import { TailDecoder } from './support/packed-tail.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { startServer } from './support/server.mjs';

const vectors = JSON.parse(readFileSync(new URL('../../docs/packed-vectors.json', import.meta.url), 'utf8'));

function assertAlike(actual, expected, tolerance, path = '') {
  if (typeof expected === 'number') return assert.ok(Math.abs(actual - expected) <= tolerance, `${path}: ${actual}, not ${expected}`);
  if (typeof expected !== 'object') return assert.equal(actual, expected, path);
  assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort(), path);
  for (const key of Object.keys(expected)) assertAlike(actual[key], expected[key], tolerance, `${path}.${key}`);
}

test('the golden vectors are what the document makes of them', () => {
  for (const { hex, input } of vectors.inputs) assert.equal(Buffer.from(encodeInput(input)).toString('hex'), hex);
  const decoder = new PackedDecoder(vectors.id, vectors.origin);
  for (const { hex, state } of vectors.states) assertAlike(decoder.decode(Buffer.from(hex, 'hex')), state, 1e-5);
});

test('a state with a tail decodes as listed, and a decoder that knows of no tail loses only that', () => {
  const [whole, older] = [TailDecoder, PackedDecoder].map((Decoder) => new Decoder(vectors.id, vectors.origin));
  const withoutTail = (key, value) => {
    if (key === 'holders') return value.filter(({ user }) => user === value[0].user);
    return ['ground', 'carrier', 'fastened', 'target'].includes(key) ? undefined : value;
  };
  for (const { hex, state } of vectors.machines.states) {
    assertAlike(whole.decode(Buffer.from(hex, 'hex')), state, 1e-5);
    assertAlike(older.decode(Buffer.from(hex, 'hex')), JSON.parse(JSON.stringify(state, withoutTail)), 1e-5);
  }
});

test('a packed client and a plain one are told the same', async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const walker = await PackedClient.join(server.roomUrl('both'));
  const packed = await PackedClient.join(server.roomUrl('both'), { role: 'spectator' });
  const plain = await PlainClient.join(server.roomUrl('both'), { role: 'spectator' });
  assert.equal(walker.socket.protocol, 'holdfast.v1.packed');

  // A walk, with one hand that squeezes and one that is pressed into the floor and then lost.
  const grip = (x, y) => [x, y, -0.2, 0, 0, 0, 1];
  await walker.act(1, (progress) => ({
    head: [0, 1, 0, 0, 0, 0, 1],
    move: [0.3, 0.2],
    right: { grip: grip(0.2, 0.8 + progress / 5), squeeze: progress, trigger: 0 },
    ...(progress < 0.8 && { left: { grip: grip(-0.2, 0), squeeze: 0, trigger: 0 } }),
  }));
  await packed.states(2);

  const told = new Map(plain.all('state').map((state) => [state.tick, state.users[0]]));
  const shared = (client) => client.all('state').filter(({ tick }) => told.has(tick));
  assert.ok(shared(packed).length > 0);
  for (const { tick, users } of shared(packed)) assertAlike(users[0], told.get(tick), 0.0028);
  for (const { tick, you } of shared(walker)) {
    assert.deepEqual([you.head, you.feet], [told.get(tick).head, told.get(tick).feet]);
    if (you.left?.touching.length) assertAlike(you.left, told.get(tick).left, 1e-6);
  }
  for (const { packed: states, id, welcome } of [walker, packed]) {
    const decoder = new PackedDecoder(id, welcome.scene.origin);
    assert.ok(states.every((bytes) => decoder.decode(bytes) && !decoder.unread.length), 'no tail without machines');
  }
  assertAlike(packed.all('state')[0].objects, plain.all('state')[0].objects, 1e-6);
});

test('a packed input that is cut short costs only that message', async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const client = await PackedClient.join(server.roomUrl('short'));
  client.socket.send(encodeInput(vectors.inputs[0].input).subarray(0, 20));
  assert.match((await client.first('error', { code: 'malformed', fatal: false })).message, /`input` is cut short/);
  await client.act(0.1, () => ({}));
});

test('/metrics counts ticks', async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const client = await PackedClient.join(server.roomUrl('counted'));
  await client.states(3);
  const text = await (await fetch(`${server.url}/metrics`)).text();
  assert.ok(/^holdfast_tick_seconds_count (\d+)$/m.exec(text)[1] >= 3);
  assert.match(text, /^holdfast_overloaded_threads 0$/m);
});
