// Well-behaved users who come and go. Each function is one visit, and throws if anything was amiss.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { joinWhenAdmitted } from '../e2e/support/refusals.mjs';
import { LightClient } from './light-client.mjs';
import { download } from './server.mjs';

/** `overloaded` is how a server that is short of processor time is meant to answer, so that is counted and waited out. */
export function joinRoom(visit, room = visit.room, hello = {}) {
  const open = () => LightClient.open(visit.server.roomUrl(room), visit.number % 2 === 1);
  return joinWhenAdmitted('overloaded', open, { token: visit.server.token, name: `Visitor ${visit.number}`, ...hello }, () => {
    visit.count('joins put off by overload');
    return sleep(1000);
  });
}

async function walk(client, { number }, seconds = 0.5) {
  const move = [Math.cos(number), Math.sin(number)];
  await client.act(seconds, () => ({ move }));
  await client.states(Math.ceil(seconds * 30));
}

async function leave(client) {
  assert.deepEqual(client.all('error'), []);
  assert.equal((await client.close()).code, 1000);
}

export const goodClients = {
  /** Fetches the scene as a page does, walks, and talks to the room. */
  async walkAndChat(visit) {
    const client = await joinRoom(visit);
    const address = new URL(client.welcome.scene.url, visit.server.url);
    const { world } = JSON.parse(await download(visit.server, address));
    for (const { mesh } of [...world, client.welcome.objects[0]]) {
      const file = await download(visit.server, new URL(mesh, address));
      assert.equal(file.readUInt32LE(8), file.length, `the length in the header of ${mesh}`);
    }
    client.send({ type: 'message', topic: 'chat', data: 'x'.repeat(visit.number % 2000) });
    await walk(client, visit);
    await leave(client);
  },

  /** Loses the connection and comes back as the same user. */
  async resume(visit) {
    const first = await joinRoom(visit);
    await walk(first, visit);
    first.socket.terminate();
    const second = await joinRoom(visit, visit.room, { resume: first.welcome.resume });
    assert.equal(second.id, first.id);
    await walk(second, visit);
    await leave(second);
  },

  /** Loses the connection for good, which leaves a user for the server to give up on. */
  async loseConnection(visit) {
    const client = await joinRoom(visit);
    await walk(client, visit, 1);
    await client.states(60);
    assert.deepEqual(client.all('error'), []);
    client.socket.terminate();
  },

  /** Is alone in a new room, which is then stored, and comes back to find it remembered. */
  async reopenRoom(visit) {
    const room = `solo-${visit.number}`;
    const first = await joinRoom(visit, room);
    await walk(first, visit, 0.2);
    await leave(first);
    await sleep(200);
    const second = await joinRoom(visit, room);
    assert.ok(second.id > first.id, 'ids are never used again in a room');
    await leave(second);
  },

  /** Stops reading for three seconds, as on a bad network, and then has missed nothing. */
  async stallReading(visit) {
    const client = await joinRoom(visit);
    client.acknowledges = visit.number % 4 < 2;
    await client.states(2);
    client.socket.pause();
    const sent = Array.from({ length: 15 }, (_, t) => t);
    for (const t of sent) {
      client.send({ type: 'ping', t });
      await sleep(200);
    }
    client.socket.resume();
    await client.first('pong', { t: sent.at(-1) });
    assert.deepEqual(
      client.all('pong').map(({ t }) => t),
      sent,
    );
    await walk(client, visit);
    await leave(client);
  },
};
