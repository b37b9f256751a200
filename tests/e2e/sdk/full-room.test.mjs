// A room at its limit of users: in the SDK, drawn, recorded and stored.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { decode, encode } from '@msgpack/msgpack';
import { PerspectiveCamera } from 'three';
import WebSocket from 'ws';
import { RENDERER } from '../scenes/support/browser-globals.mjs';
import { connect } from '../../../clients/js/dist/index.js';
import { openReplay, recordingUrl } from '../../../clients/js/dist/replay/index.js';
import { World } from '../../../clients/js/dist/three/index.js';
import { apiOf, expect } from '../support/api.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { collect, until } from '../support/sdk.mjs';
import { serveFor } from '../support/server.mjs';

const USERS = 1024;

/** A user whose connection is lost stays in the room, and costs the test nothing. Returns the bytes of their welcome. */
async function leaveStanding(url) {
  const socket = new WebSocket(url, 'holdfast.v1');
  await once(socket, 'open');
  socket.send(encode({ type: 'hello' }));
  const [welcome] = await once(socket, 'message');
  socket.terminate();
  return welcome;
}

test('a room of 1,024 is seen whole, drawn in few meshes, recorded, and resumed after a restart', async (t) => {
  const data = await mkdtemp(join(tmpdir(), 'holdfast-'));
  t.after(() => rm(data, { recursive: true }));
  const server = await serveFor(t, { args: ['--data', data, '--tick-rate', '20', '--send-rate', '20'] });
  const welcomes = [];
  while (welcomes.length < USERS - 1) welcomes.push(...(await Promise.all(Array.from({ length: 31 }, () => leaveStanding(server.roomUrl('hall'))))));
  const room = await connect(server.roomUrl('hall'), { role: 'instructor', timeout: 600 });
  t.after(() => room.close());
  assert.deepEqual([room.id, room.view().users.size], [USERS, USERS - 1]);

  const world = await World.load(room, RENDERER, new PerspectiveCamera());
  world.update();
  const own = [...room.users.keys(), room.id].filter((id) => world.getObjectByName(`user:${id}`));
  assert.ok(own.length <= 48 && own.includes(room.id));
  assert.equal(own.length + world.getObjectByName('crowd').getObjectByName('torsos').count, USERS);

  await room.command({ action: 'record', on: true });
  const states = collect(room, 'state');
  await until(() => states.length > 15);
  await room.command({ action: 'record', on: false });
  room.close();
  await server.stop();

  const next = await serveFor(t, { args: ['--data', data] });
  const last = decode(welcomes.at(-1));
  assert.equal((await PlainClient.join(next.roomUrl('hall'), { resume: last.resume })).id, last.id);
  const { recordings } = await expect(200, apiOf(next)('GET', '/rooms/hall/recordings'));
  const replay = await openReplay(recordingUrl('hall', recordings[0].id, next.url));
  t.after(() => replay.close());
  await replay.seek(replay.duration);
  assert.equal(replay.view().users.size, USERS);
});
