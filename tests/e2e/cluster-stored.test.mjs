// What was stored before: by one server that becomes a cluster, and by each version of a cluster.

import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { apiOf, expect, named } from './support/api.mjs';
import { storageFolder, carry } from './support/storage-scene.mjs';
import { assertNear } from './support/commands.mjs';
import { logOf, nodesFor, resumeOn } from './support/nodes.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { runHoldfast, serveFor } from './support/server.mjs';

test('`holdfast import` brings rooms, users and logs into a cluster, and overwrites nothing', async (t) => {
  const { redis, nodes: [node] } = await nodesFor(t, 1);
  const folder = storageFolder();
  t.after(folder.remove);
  const single = await serveFor(t, { args: folder.args });
  single.api = apiOf(single);
  const user = await PlainClient.join(single.roomUrl('class'), { role: 'instructor' });
  await carry(user, 'racked', [0, 0.3, 0]);
  for (const client of [user, await PlainClient.join(single.roomUrl('class'), { role: 'instructor' })]) {
    for (let id = 1; id <= 600; id++) client.send({ type: 'command', id, action: 'lock', object: 5, locked: id % 2 === 0 });
    await client.sync();
  }
  await expect(201, single.api('PUT', '/rooms/both'));
  await expect(201, node.api('PUT', '/rooms/both'));
  await expect(201, node.api('POST', '/rooms/both/objects', { like: 'idle', name: 'theirs', position: [1, 1, 1] }));
  await logOf(node, 'both');
  const csv = await expect(200, single.api('GET', '/rooms/class/events.csv'));
  assert.ok(csv.split('\n').length > 1200);

  const run = (data = folder.path('data')) => runHoldfast(['import', '--data', data, '--redis', redis.url]);
  assert.match(run().stderr, /in use by another server/);
  await single.stop();
  assert.deepEqual([run(folder.path('.')).status, run().stdout], [2, 'left as the cluster has it: both\nrooms copied: 1; already in the cluster: 1\n']);
  assert.match(run().stdout, /copied: 0; already in the cluster: 2/);

  assert.equal(await expect(200, node.api('GET', '/rooms/class/events.csv')), csv);
  assert.ok(named((await expect(200, node.api('GET', '/rooms/both'))).objects, 'theirs'));
  const back = await resumeOn(node, 'class', user);
  assert.deepEqual([back.id, named(back.welcome.objects, 'racked').socket], [user.id, 'rack']);
  assert.equal((await logOf(node, 'class', `?after=${csv.trim().split('\n').length - 1}`))[0].kind, 'join');
});

test('a Redis that a cluster of version 1 left opens whole', async (t) => {
  const { redis, addNode } = await nodesFor(t, 0, { args: ['--appendonly', 'no'] });
  await redis.kill();
  copyFileSync(new URL('stores/1.rdb', import.meta.url), join(redis.folder, 'dump.rdb'));
  await redis.start();
  const node = await addNode();
  assert.deepEqual((await expect(200, node.api('GET', '/rooms'))).rooms, [{ name: 'kept', scene: 'bench', users: 0, awake: false }]);
  assert.deepEqual((await expect(200, node.api('GET', '/rooms/kept'))).users, []);
  const log = await logOf(node, 'kept');
  assert.deepEqual(log.filter(({ kind }) => kind === 'grab').map((event) => [event.user_name, event.object_name]), [['Keeper', 'racked'], ['Keeper', 'held']]);

  const { welcome } = await PlainClient.join(node.roomUrl('kept'));
  assert.deepEqual([welcome.id, welcome.fence, named(welcome.objects, 'racked').socket, named(welcome.objects, 'slide').locked], [2, 2, 'rack', true]);
  assertNear(named(welcome.objects, 'spare').pose, [1, 1, 1]);
  assertNear([named(welcome.objects, 'slide').value], [0.2]);
  // Its last user never came back.
  const later = await logOf(node, 'kept', `?after=${log.length}&user=1`);
  assert.deepEqual([later[0].number, later[0].kind, later.at(-1).kind], [log.length + 2, 'release', 'leave']);
});
