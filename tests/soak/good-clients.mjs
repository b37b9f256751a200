// Well-behaved users who come and go. Each function is one visit, and throws if anything was amiss.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { download } from './server.mjs';
import { Visitor } from './light-client.mjs';

/**
 * Joins, and resolves to the client. `overloaded` is how a server that is short of processor time is
 * meant to answer, so that is counted and tried again.
 */
export async function enter(visit, room = visit.room, hello = {}) {
  for (;;) {
    const client = await Visitor.open(visit.venue.roomUrl(room), visit.number % 2 === 1);
    client.send({ type: 'hello', token: visit.venue.token, name: `Visitor ${visit.number}`, ...hello });
    await client.until(() => client.state ?? client.all('error')[0], 'the first state');
    if (client.state) return client;
    assert.equal(client.all('error')[0].code, 'overloaded');
    visit.count('joins put off by overload');
    await sleep(1000);
  }
}

async function stroll(client, { number }, seconds = 0.5) {
  const move = [Math.cos(number), Math.sin(number)];
  await client.act(seconds, () => ({ move }));
  await client.states(Math.ceil(seconds * 30));
}

async function leave(client) {
  assert.deepEqual(client.all('error'), []);
  assert.equal((await client.close()).code, 1000);
}

export const guests = {
  /** Fetches the scene as a page does, walks, and talks to the room. */
  async caller(visit) {
    const client = await enter(visit);
    const address = new URL(client.welcome.scene.url, visit.venue.url);
    const { world } = JSON.parse(await download(visit.venue, address));
    for (const { mesh } of [...world, client.welcome.objects[0]]) {
      const file = await download(visit.venue, new URL(mesh, address));
      assert.equal(file.readUInt32LE(8), file.length, `the length in the header of ${mesh}`);
    }
    client.send({ type: 'message', topic: 'chat', data: 'x'.repeat(visit.number % 2000) });
    await stroll(client, visit);
    await leave(client);
  },

  /** Loses the link and comes back as the same user. */
  async resumer(visit) {
    const first = await enter(visit);
    await stroll(first, visit);
    first.socket.terminate();
    const second = await enter(visit, visit.room, { resume: first.welcome.resume });
    assert.equal(second.id, first.id);
    await stroll(second, visit);
    await leave(second);
  },

  /** Loses the link for good, which leaves a user for the server to give up on. */
  async vanisher(visit) {
    const client = await enter(visit);
    await stroll(client, visit, 1);
    await client.states(60);
    assert.deepEqual(client.all('error'), []);
    client.socket.terminate();
  },

  /** Is alone in a new room, which is then stored, and comes back to find it remembered. */
  async hermit(visit) {
    const room = `hermit-${visit.number}`;
    const first = await enter(visit, room);
    await stroll(first, visit, 0.2);
    await leave(first);
    await sleep(200);
    const second = await enter(visit, room);
    assert.ok(second.id > first.id, 'ids are never used again in a room');
    await leave(second);
  },

  /** Stops reading for three seconds, as on a bad network, and then has missed nothing. */
  async sleeper(visit) {
    const client = await enter(visit);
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
    await stroll(client, visit);
    await leave(client);
  },
};
