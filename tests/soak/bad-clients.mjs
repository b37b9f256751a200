// Clients that misbehave. Each function is one visit, and throws unless the server dealt with it.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import { encode } from '@msgpack/msgpack';

import { PlainClient, STANDING } from '../e2e/support/plain-client.mjs';
import { joinRoom } from './good-clients.mjs';

const BULK = encode({ type: 'ping', t: new Uint8Array(60_000) });

const MISTAKES = [
  ['malformed', Buffer.from([0xdd, 0xff, 0xff, 0xff, 0xff])],
  ['malformed', Buffer.alloc(100, 0x91)],
  ['text_frame', '{"type": "ping"}'],
  ['unknown_type', encode({ type: 'dance' })],
  ['invalid', encode({ type: 'input', seq: 1, dt: 0.01, head: [1, 2, 3] })],
  ['not_finite', encode({ type: 'input', seq: 1, dt: NaN, head: STANDING })],
  ['unknown_user', encode({ type: 'message', topic: 'chat', to: 2 ** 31 })],
];

/** 64 bytes that depend only on the words. */
const noise = (...words) => createHash('sha512').update(words.join()).digest();

// Some of these are still inputs, with wild numbers in them.
function damagedInput(client, seed) {
  const hand = { grip: [0.2, 1.2, -0.3, 0, 0, 0, 1], squeeze: 1, trigger: 0 };
  const input = { type: 'input', seq: ++client.seq, dt: 0.01, head: STANDING, move: [1, 0], right: hand };
  const bytes = Buffer.from(client.encodeInput(input));
  const [place, value] = noise(seed, client.seq);
  bytes[place % bytes.length] = value;
  return bytes;
}

/** Sends the bytes, reads nothing for a while, and hangs up. */
async function sendAndHangUp({ server }, bytes, milliseconds) {
  const socket = connect(server.port, '127.0.0.1').on('error', () => {}); // The server may hang up first.
  socket.pause().write(bytes);
  await sleep(milliseconds);
  socket.destroy();
}

export const badClients = {
  /** Sends wrong and damaged messages among the others, and at last one that is too large. */
  async sendMalformed(visit) {
    const client = await joinRoom(visit);
    for (const [, bytes] of MISTAKES) client.socket.send(bytes);
    await client.until(() => client.all('error').length === MISTAKES.length, 'an error for each');
    assert.deepEqual(
      client.all('error').map(({ code }) => code),
      MISTAKES.map(([code]) => code),
    );
    for (let i = 0; i < 40; i++) {
      client.socket.send(i % 4 ? damagedInput(client, visit.number) : noise(visit.number, i));
      await sleep(10);
    }
    client.socket.send(Buffer.alloc(70_000));
    assert.equal((await client.ended()).reason, 'too_large');
  },

  /** Asks for more and more, and never reads, until it is cut off. */
  async neverRead(visit) {
    const client = await joinRoom(visit);
    client.socket.pause();
    for (let i = 0; i < 80; i++) client.socket.send(BULK);
    // A socket that is not read learns of its end only when a write fails.
    let failed = false;
    for (let sent = 0; !failed; sent++) {
      assert.ok(sent < 2000, 'the server keeps over 100 MB for a client that does not read');
      client.socket.send(BULK, (error) => (failed ||= Boolean(error)));
      await sleep(60);
    }
    client.socket.terminate();
    // Its megabytes would otherwise be in every sample of memory, and hide a small leak.
    await visit.rest(20_000);
  },

  /** Has a token that was tampered with, or opens with something other than `hello`. */
  async failHello({ server, room, number }) {
    const client = await PlainClient.open(server.roomUrl(room));
    if (number % 2) client.send({ type: 'hello', token: server.token.replace(/\.[^.]+$/, `.${'A'.repeat(43)}`) });
    else client.socket.send(noise(number));
    await client.ended();
    assert.deepEqual(
      client.received.map(({ type, fatal }) => [type, fatal]),
      [['error', true]],
    );
    await sleep(300);
  },

  /** Leaves a download unread, a request unfinished, or bytes that are not HTTP. */
  leaveRequestOpen(visit) {
    const openings = ['GET /app.js HTTP/1.1\r\nHost: localhost\r\n\r\n', 'GET / HTTP/1.1\r\nHo', noise(visit.number)];
    return sendAndHangUp(visit, openings[visit.number % openings.length], 700);
  },
};
