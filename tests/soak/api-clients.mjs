// Programs that use the HTTP API. Each function is one turn, and throws if anything was amiss.

import assert from 'node:assert/strict';

import { apiOf, expect } from '../e2e/support/api.mjs';
import { command } from '../e2e/support/commands.mjs';
import { blocksOf } from '../e2e/support/recording-reader.mjs';
import { joinRoom } from './good-clients.mjs';

const END = 4;

async function readAndDelete(api, path) {
  const { chunks, bytes } = await expect(200, api('GET', path));
  const [, , file] = await Promise.all([
    expect(200, api('GET', `${path}/chunks/${chunks.at(-1).offset}`)),
    expect(200, api('GET', `${path}/events`)),
    api('GET', `${path}/file`),
  ]);
  assert.deepEqual([file.bytes.length, blocksOf(file.bytes).at(-1).kind], [bytes, END]);
  await expect(204, api('DELETE', path));
}

export const apiClients = {
  /** Records one of the bots' rooms for a while, and reads it as it grows and afterwards. */
  async recordRoom({ server, room, rest }) {
    const api = apiOf(server, server.instructorToken);
    const all = `/rooms/${room}/recordings`;
    const { id } = await expect(201, api('POST', all));
    await rest(1500);
    await expect(200, api('GET', `${all}/${id}`));
    await rest(1500);
    await expect(200, api('POST', `${all}/${id}/stop`));
    // There are more if the room was empty for a moment.
    for (const each of (await expect(200, api('GET', all))).recordings) await readAndDelete(api, `${all}/${each.id}`);
  },

  /** Changes a room of its own by commands and requests, reads its log, and deletes its recording as it is written. */
  async commandRoom(visit) {
    const { server, number, rest } = visit;
    const api = apiOf(server, server.instructorToken);
    const room = '/rooms/lesson';
    const teacher = await joinRoom(visit, 'lesson', { token: server.instructorToken, role: 'instructor' });
    await command(teacher, 'record', { on: true });
    const { id } = await expect(201, api('POST', `${room}/objects`, { like: 'ball', position: [2, 0.3, 2], falls: true }));
    await expect(200, api('PATCH', `${room}/users/${teacher.id}`, { position: [3, 0, 2] }));
    await command(teacher, 'lock', { object: id, locked: true });
    await Promise.all([room, '/rooms', `${room}/events?user=${teacher.id}`, `${room}/events.csv?object=${id}`].map((path) => expect(200, api('GET', path))));
    await expect(number % 2 ? 200 : 204, number % 2 ? api('POST', `${room}/reset`) : api('DELETE', `${room}/objects/${id}`));

    const { name } = await teacher.first('event', { kind: 'recording_started' });
    await expect(204, api('DELETE', `${room}/recordings/${name}`));
    assert.equal((await teacher.first('event', { kind: 'recording_stopped' })).reason, 'deleted');
    assert.deepEqual(teacher.all('error'), []);
    await teacher.close();
    await rest(1000);
  },
};
