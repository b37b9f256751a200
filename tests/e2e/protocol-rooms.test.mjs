// Joining, walking and talking, as docs/protocol.md describes them.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { PlainClient } from './support/plain-client.mjs';
import { sceneFolder, WEDGE, WALLED_FLOOR } from './support/server-scenes.mjs';
import { startServer } from './support/server.mjs';

const FAR = [7_000_000.1234, 250.5, -3_000_000.4321];
const beyond = (offset) => FAR.map((value, i) => value + offset[i]);

let server, folder;

before(async () => {
  const hinge = { type: 'hinge', anchor: [0, 0, 0], axis: [0, 1, 0], min: 0, max: 90 };
  folder = sceneFolder({
    'floor.obj': WALLED_FLOOR,
    'wedge.obj': WEDGE,
    'near.json': {
      world: [{ mesh: 'floor.obj' }],
      spawn: [{ position: [0, 0, 0] }],
      objects: [
        { name: 'wedge', mesh: 'wedge.obj', up: 'z', scale: 2, position: [5, 1, 5] },
        { name: 'flap', mesh: 'wedge.obj', position: [-5, 1, 5], joint: hinge },
      ],
    },
    'far.json': {
      world: [{ mesh: 'floor.obj', position: FAR }],
      spawn: [{ position: FAR }],
      objects: [{ name: 'wedge', mesh: 'wedge.obj', position: beyond([5.0001, 1, 5]) }],
    },
  });
  server = await startServer({ args: ['--threads', '3', folder.path('near.json'), folder.path('far.json')] });
});

after(async () => {
  folder.remove();
  assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log());
});

function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const near = actual.every((value, i) => Math.abs(value - expected[i]) <= tolerance);
  assert.ok(near, `${actual} is not within ${tolerance} of ${expected}`);
}

test('the welcome describes the room, and the first state is complete', async () => {
  const url = server.roomUrl('welcome');
  const ada = await PlainClient.join(url, { name: 'Ada', role: 'instructor', unheard_of: 1 });
  const guest = await PlainClient.join(url, { name: null }, { protocols: [] });
  const { welcome } = guest;
  assert.equal(guest.received[0], welcome);
  assert.deepEqual([welcome.id, welcome.tick_rate, welcome.send_rate], [2, 60, 30]);
  const { version, ...scene } = welcome.scene;
  assert.deepEqual(scene, { name: 'near', url: '/scenes/near/scene.json', origin: [0, 0, 0] });
  assert.match(version, /^[0-9a-f]{16}$/);
  assert.deepEqual(welcome.users, [
    { id: 1, name: 'Ada', role: 'instructor' },
    { id: 2, name: 'Guest 2', role: 'participant' },
  ]);
  assert.notEqual(welcome.resume, ada.welcome.resume);

  const [wedge, flap] = welcome.objects;
  assert.deepEqual([wedge.id, wedge.name, wedge.up, wedge.scale, wedge.holders], [1, 'wedge', 'z', [2, 2, 2], []]);
  assertNear([...wedge.pose, ...wedge.min, ...wedge.max], [5, 1, 5, 0, 0, 0, 1, 0, 0, -0.4, 0.2, 0.6, 0], 1e-4);
  assert.equal(wedge.joint, undefined);
  assert.equal(flap.joint.type, 'hinge');
  assertNear([flap.joint.max], [Math.PI / 2], 1e-9);

  await guest.states(2);
  const [first, ...later] = guest.all('state');
  assert.deepEqual([first.you.seq, first.users.map(({ id }) => id), first.objects.length], [0, [1], 2]);
  assert.ok(later.every(({ objects }) => objects.length === 0));
  assert.equal((await ada.first('event', { kind: 'join', user: 2 })).name, 'Guest 2');
});

test('a user who runs at a wall stops short of it, and the other sees the same', async () => {
  const url = server.roomUrl('wall');
  const [runner, watcher] = [await PlainClient.join(url), await PlainClient.join(url)];
  await runner.act(1, () => ({ move: [0, -5] }));
  const { feet, grounded, bump } = runner.you;
  assertNear(feet, [0, 0, -2.8], 0.02);
  assert.equal(grounded, true);
  assert.ok(bump.includes('front') && bump.includes('down'), String(bump));
  await watcher.until(() => watcher.state.tick >= runner.state.tick);
  assertNear(watcher.users.get(runner.id).feet, feet, 1e-4);
});

test('a teleport moves the user, or is refused with the reason', async () => {
  const client = await PlainClient.join(server.roomUrl('teleport'));
  await client.act(0.3, () => ({}));
  await client.act(0, () => ({ teleport: [0, 0, -6] }));
  assert.equal((await client.first('event', { kind: 'refused', user: client.id })).reason, 'blocked');
  await client.act(0.3, () => ({}));
  await client.act(0, () => ({ teleport: [2, 0, 3] }));
  assertNear(client.you.feet, [2, 0, 3], 0.01);
});

test('thousands of kilometres out, numbers are good to 0.1 mm', async () => {
  const client = await PlainClient.join(server.roomUrl('far'), { scene: 'far' });
  assertNear(client.objects.get(1).pose.slice(0, 3), beyond([5.0001, 1, 5]), 1e-4);
  await client.act(0.1, () => ({}));
  await client.act(0.1, (progress) => ({ head: [0.0123 * progress, 1.6, 0, 0, 0, 0, 1] }));
  const { head } = client.you;
  assertNear([head[0], head[2]], [FAR[0] + 0.0123, FAR[2]], 1e-4);
});

test('a room keeps the scene that it was created with', async () => {
  const url = server.roomUrl('keeps');
  await (await PlainClient.join(url, { scene: 'far' })).close();
  const later = await PlainClient.join(url, { scene: 'near' });
  assert.deepEqual([later.welcome.scene.name, later.id], ['far', 2]);
});

test('rooms are isolated', async () => {
  const names = ['a', 'A', 'b', 'c', 'd', 'e'];
  const clients = await Promise.all(names.map((name) => PlainClient.join(server.roomUrl(name))));
  for (const client of clients) client.send({ type: 'message', topic: 'anyone there' });
  await Promise.all(clients.map((client) => client.sync()));
  await Promise.all(clients.map((client) => client.states(2)));
  for (const client of clients) {
    assert.deepEqual([client.id, client.users.size, client.all('message'), client.all('event')], [1, 0, [], []]);
  }
});

test('messages arrive in order, with their sender, at everyone else or at one user', async () => {
  const url = server.roomUrl('talk');
  const [ada, bo, cy] = [await PlainClient.join(url), await PlainClient.join(url), await PlainClient.join(url)];
  const data = { text: 'grüß', bytes: Buffer.of(0, 255), when: new Date(1e12), nested: [0.1, { deep: null }] };
  ada.send({ type: 'message', topic: 'private', data, to: bo.id, from: 99 });
  const numbers = Array.from({ length: 2000 }, (_, i) => i);
  for (const i of numbers) ada.send({ type: 'message', topic: 'public', data: i });
  await ada.sync();
  await Promise.all([bo.sync(), cy.sync()]);

  assert.deepEqual(bo.all('message')[0], { type: 'message', topic: 'private', data, to: bo.id, from: ada.id });
  assert.deepEqual(bo.all('message', { topic: 'public' }).map((message) => message.data), numbers);
  assert.deepEqual(cy.all('message', { from: ada.id }).map((message) => message.data), numbers);
  assert.deepEqual(ada.all('message'), []);
});

test('a pong echoes its ping, with the tick', async () => {
  const client = await PlainClient.join(server.roomUrl('ping'));
  const { tick } = client.state;
  client.send({ type: 'ping', t: 1234.56789 });
  assert.ok((await client.first('pong', { t: 1234.56789 })).tick >= tick);
});

test('a spectator sees everyone and has no body', async () => {
  const url = server.roomUrl('watch');
  const player = await PlainClient.join(url);
  const spectator = await PlainClient.join(url, { role: 'spectator' });
  await spectator.act(0.05, () => ({ move: [1, 0] }));
  assert.deepEqual(Object.keys(spectator.you), ['seq', 'epoch']);
  assert.deepEqual([...spectator.users.keys()], [player.id]);
  assert.equal((await player.first('event', { kind: 'join' })).role, 'spectator');
  await player.states(2);
  assert.equal(player.users.size, 0);
});
