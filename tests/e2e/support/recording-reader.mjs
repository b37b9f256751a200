// Reads recordings by docs/recording.md alone, from the API and from a file. It shares no code with the SDK.

import assert from 'node:assert/strict';
import { gzipSync, inflateSync } from 'node:zlib';

import { decode, decodeMulti } from '@msgpack/msgpack';

import { expect } from './api.mjs';
import { TailDecoder } from './packed-tail.mjs';

// A gzip stream ends with the CRC-32 and the length of its contents.
export const crc32 = (bytes) => gzipSync(bytes).subarray(-8).readUInt32LE();

// A state leaves out what an object no longer has.
const NO_NEWS = { socket: undefined, value: undefined, target: undefined, carrier: undefined, fastened: undefined };

const byId = (list) => new Map(list.map((each) => [each.id, each]));

/** Plays one chunk's `[time, message]`s. Returns its events, and the whole room at each state. */
export function playChunk(welcome, [[, opening], ...rest]) {
  assert.equal(opening.type, 'opening');
  const decoder = new TailDecoder(0, welcome.scene.origin);
  const users = byId(opening.users);
  const objects = byId([...welcome.objects.filter(({ id }) => !opening.removed.includes(id)), ...opening.objects]);
  const played = { frames: [], events: [] };
  for (const [time, message] of rest) {
    if (message instanceof Uint8Array) {
      const state = decoder.decode(message);
      for (const avatar of state.users) users.set(avatar.id, { name: users.get(avatar.id).name, ...avatar });
      for (const news of state.objects) objects.set(news.id, { ...objects.get(news.id), ...NO_NEWS, ...news });
      played.frames.push({ time, tick: state.tick, users: new Map(users), objects: new Map(objects) });
      continue;
    }
    const { type, ...event } = message;
    assert.equal(type, 'event');
    played.events.push({ ...event, time });
    if (event.kind === 'join') users.set(event.user, { name: event.name });
    if (event.kind === 'leave') users.delete(event.user);
    if (event.kind === 'added') objects.set(event.object, event.item);
    if (event.kind === 'removed') objects.delete(event.object);
    if (event.kind.endsWith('locked')) objects.set(event.object, { ...objects.get(event.object), locked: event.kind === 'locked' });
  }
  return played;
}

/** The index of the recording at `path`, with its `frames` and `events`, and each chunk's `messages`. */
export async function playAll(api, path) {
  const index = await expect(200, api('GET', path));
  const played = { ...index, frames: [], events: [] };
  for (const chunk of index.chunks) {
    const { status, bytes } = await api('GET', `${path}/chunks/${chunk.offset}`);
    assert.equal(status, 200);
    chunk.messages = [...decodeMulti(new Uint8Array(bytes))];
    assert.equal(chunk.messages[0][0], chunk.time);
    const { frames, events } = playChunk(index.welcome, chunk.messages);
    played.frames.push(...frames);
    played.events.push(...events);
  }
  return played;
}

function messagesIn(part, start) {
  const messages = [];
  for (let at = 0, time = start; at < part.length; at += 8 + part.readUInt32LE(at + 4)) {
    time += part.readUInt32LE(at);
    const bytes = new Uint8Array(part.subarray(at + 8, at + 8 + part.readUInt32LE(at + 4)));
    messages.push([time / 1000, bytes[0] === 2 ? bytes : decode(bytes)]);
  }
  return messages;
}

/** The blocks of a whole file: `kind`, `end` (seconds), `offset`, `next`, and `messages` or else `notes` and `body`. */
export function blocksOf(file) {
  assert.deepEqual([file.toString('latin1', 0, 8), file.readUInt32LE(8)], ['HOLDFREC', 1]);
  const blocks = [];
  for (let offset = 12; offset < file.length; offset = blocks.at(-1).next) {
    const [kind, start, end, noteSize, bodySize, check] = [0, 1, 2, 3, 4, 5].map((i) => file.readUInt32LE(offset + 4 * i));
    const next = offset + 28 + noteSize + bodySize;
    assert.equal(check, crc32(file.subarray(offset, offset + 20)));
    assert.equal(file.readUInt32LE(next - 4), next - offset);
    const part = (at, size) => (size ? inflateSync(file.subarray(at, at + size)) : Buffer.alloc(0));
    const [notes, body] = [part(offset + 24, noteSize), part(offset + 24 + noteSize, bodySize)];
    const content = kind === 2 || kind === 3
      ? { messages: [...messagesIn(notes, start), ...messagesIn(body, start)].sort(([a], [b]) => a - b) }
      : { notes: decode(notes), body: bodySize && decode(body) };
    blocks.push({ kind, end: end / 1000, offset, next, ...content });
  }
  return blocks;
}
