// Uploads in a cluster.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { apiOf, assertRefused, expect, named } from './support/api.mjs';
import { nodesFor } from './support/nodes.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { refusalOf } from './support/refusals.mjs';
import { sceneFolder } from './support/server-scenes.mjs';
import { eventually, runHoldfast, serveFor } from './support/server.mjs';
import { drawnAt, hall, sceneNames } from './support/uploads.mjs';

const has = async (node, name) => (await sceneNames(node.api)).includes(name);
const piecesIn = (redis) => redis.command('KEYS', 'holdfast:scene:*');

describe('uploads in a cluster', { concurrency: true }, () => {
  test('every node serves an upload, follows its replacement and its deletion, and so does one that joins later', async (t) => {
    const { redis, nodes: [a, b], addNode } = await nodesFor(t, 2);
    const [first, second] = [hall(), hall({ size: 30, padding: 2.5e6 })];
    await expect(201, a.api('PUT', '/scenes/hall', first));
    await eventually(() => has(b, 'hall'));
    const user = await PlainClient.join(b.roomUrl('class'), { scene: 'hall', scene_changes: true });
    await expect(200, b.api('PATCH', '/rooms/class/objects/1', { locked: true }));
    await assertRefused(a.api('PUT', '/scenes/hall', second.subarray(0, 99)), 400, 'bad_scene');

    const { version } = await expect(200, a.api('PUT', '/scenes/hall', second));
    await user.first('event', { kind: 'scene_changed' });
    const c = await addNode();
    for (const node of [a, b, c]) assert.ok((await drawnAt(node, user.all('welcome').at(-1).scene.url)).equals(second));
    assert.deepEqual(await piecesIn(redis), [`holdfast:scene:${version}`]);

    await assertRefused(c.api('DELETE', '/scenes/hall'), 409, 'scene_in_use', /class/);
    await user.close();
    await eventually(async () => (await c.api('GET', '/rooms')).body.rooms.every(({ awake }) => !awake));
    assert.deepEqual(await expect(200, c.api('DELETE', '/scenes/hall')), { rooms: ['class'] });
    for (const node of [a, b, c]) await eventually(async () => !(await has(node, 'hall')));
    assert.deepEqual(await piecesIn(redis), []);
    await expect(201, c.api('PUT', '/scenes/hall', first));
    assert.equal(named((await expect(200, c.api('GET', '/rooms/class'))).objects, 'plate').locked, true);
    for (const node of [a, b, c]) assert.deepEqual(await node.stop(), { code: 0, signal: null }, node.log());
  });

  test('a Redis that has lost an upload is given it again, and one that is damaged there stops no node', async (t) => {
    const { redis, nodes: [a], addNode } = await nodesFor(t, 1);
    const { version } = await expect(201, a.api('PUT', '/scenes/hall', hall()));
    await redis.command('FLUSHALL');
    await eventually(async () => (await redis.command('HGET', 'holdfast:scenes', 'hall')) === version);
    await expect(201, a.api('PUT', '/rooms/class', { scene: 'hall' }));
    await a.stop();

    await redis.command('HSET', `holdfast:scene:${version}`, 0, 'spoilt');
    const b = await addNode();
    assert.match((await expect(200, b.api('GET', '/scenes'))).unloadable[0].message, /damaged/);
    assert.equal((await refusalOf(b.roomUrl('class'))).code, 'storage_failed');
    await expect(200, b.api('PUT', '/scenes/hall', hall()));
    assert.equal((await PlainClient.join(b.roomUrl('class'))).welcome.scene.name, 'hall');
  });

  test('an upload leaves Redis space for the rooms, and fails cleanly without Redis', async (t) => {
    const { redis, nodes: [a] } = await nodesFor(t, 1, { args: ['--maxmemory', '8mb'] });
    await assertRefused(a.api('PUT', '/scenes/hall', hall({ padding: 6e6 })), 409, 'uploads_full', /maxmemory/);
    assert.deepEqual(await piecesIn(redis), []);
    await expect(201, a.api('PUT', '/scenes/hall', hall()));
    await redis.stop();
    await assertRefused(a.api('PUT', '/scenes/annex', hall()), 503, 'unavailable');
    assert.deepEqual([await has(a, 'hall'), await has(a, 'annex')], [true, false]);
  });

  test("import brings one server's uploads, with their rooms", async (t) => {
    const folder = sceneFolder({});
    t.after(folder.remove);
    const single = await serveFor(t, { args: ['--data', folder.path('data'), 'workshop'] });
    await expect(201, apiOf(single)('PUT', '/scenes/hall', hall()));
    await expect(201, apiOf(single)('PUT', '/rooms/class', { scene: 'hall' }));
    await eventually(async () => (await single.metrics()).holdfast_rooms === 0);
    await expect(200, apiOf(single)('PATCH', '/rooms/class', { scene: 'workshop' }));
    await single.stop();
    const { redis, addNode } = await nodesFor(t, 0);
    for (const said of [/scene copied: hall/, /scene left as the cluster has it: hall/]) {
      const { status, stdout, stderr } = runHoldfast(['import', '--data', folder.path('data'), '--redis', redis.url]);
      assert.deepEqual([status, said.test(stdout)], [0, true], stderr);
    }
    const node = await addNode();
    assert.deepEqual(await drawnAt(node, (await PlainClient.join(node.roomUrl('class'))).welcome.scene.url), hall());
  });
});
