// WebSocket frames, byte by byte: above all, whether a connection ended with a close frame.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';

import { encode } from '@msgpack/msgpack';

import { PlainClient } from './support/plain-client.mjs';
import { describeTransports } from './support/transports.mjs';

const [BINARY, CLOSE, PING] = [0x82, 0x88, 0x89];

/** Its mask is zero, so the payload goes out as it is. */
function frame(first, payload = []) {
  const { length } = payload;
  return Buffer.from([first, ...(length < 126 ? [0x80 | length] : [0xfe, length >> 8, length & 0xff]), 0, 0, 0, 0, ...payload]);
}

const GOODBYE = frame(CLOSE, [0x03, 0xe8]);
const relay = (data) => frame(BINARY, encode({ type: 'message', topic: 'bytes', data }));
const BULK = relay(Buffer.alloc(45_000));

describeTransports((transport) => {
  /** A user, with the means to write bytes of their own. */
  async function join(room) {
    const { tcp, stream } = transport.connect();
    const client = await PlainClient.join(transport.server.roomUrl(room), {}, { createConnection: () => stream });
    const write = (...parts) => new Promise((written) => stream.write(Buffer.concat(parts), written));
    const fate = async () => {
      const [, kind, reason] = await transport.server.logged(`event=(leave|lost) room=${room} user=${client.id}(?: reason=(\\w+))?\\s`);
      return reason ?? kind;
    };
    return { client, tcp, stream, write, fate };
  }

  // The story; what the server has read; what it has not, when the reset comes; and the outcome.
  const RESETS = [
    ['a message that ends like a close frame is none', [], [relay(GOODBYE)], 'lost'],
    ['nor is one that ends like an empty one', [], [relay(frame(CLOSE))], 'lost'],
    ['nor is the rest of a message that has begun', [relay(GOODBYE).subarray(0, -GOODBYE.length)], [GOODBYE], 'lost'],
    ['nor is part of a close frame', [], [GOODBYE.subarray(0, -1)], 'lost'],
    ['a close frame counts behind more than one read of messages', [], [BULK, GOODBYE], 'closed'],
    ['and behind a frame that was read up to the middle of its header', [BULK.subarray(0, 3)], [BULK.subarray(3), GOODBYE], 'closed'],
    ['and when half of it was read', [GOODBYE.subarray(0, 4)], [GOODBYE.subarray(4)], 'closed'],
    ['and with any status', [], [frame(CLOSE, [0, 7])], 'closed'],
    ['and with bytes after it', [], [GOODBYE, frame(PING)], 'closed'],
  ];
  for (const [story, read, unread, outcome] of RESETS) {
    test(`before a reset, ${story}`, async () => {
      const user = await join('reset');
      await user.write(...read);
      await user.client.states(2);
      process.kill(transport.server.pid, 'SIGSTOP');
      try {
        await user.write(...unread);
        await once(user.tcp.resetAndDestroy(), 'close');
      } finally {
        process.kill(transport.server.pid, 'SIGCONT');
      }
      assert.equal(await user.fate(), outcome);
    });
  }

  const ENDINGS = [
    ['a close frame is a goodbye', (user) => user.write(BULK, GOODBYE), 'closed'],
    ['a half close is not', (user) => user.stream.end(relay(GOODBYE)), 'lost'],
    ['a frame that breaks the rules is an error', (user) => user.write(frame(0x83)), 'error'],
  ];
  for (const [story, end, outcome] of ENDINGS) {
    test(`while a write is half done, ${story}`, async () => {
      const [talker, user] = [await join(`blocked-${outcome}`), await join(`blocked-${outcome}`)];
      user.client.socket.pause();
      await talker.write(...Array(40).fill(BULK));
      await talker.client.sync();
      await talker.client.states(2);
      await end(user);
      assert.equal(await user.fate(), outcome);
      for (const { tcp } of [talker, user]) tcp.destroy();
    });
  }

  test('a close frame is repeated, and a frame that breaks the rules gets 1002', async () => {
    const answers = [
      [frame(CLOSE, [0x0f, 0xa0, ...Buffer.from('bye')]), { code: 4000, reason: 'bye' }],
      [frame(CLOSE), { code: 1005, reason: '' }],
      [frame(CLOSE, [0x03, 0xed]), { code: 1002, reason: '' }],
      [frame(0xc2), { code: 1002, reason: '' }],
    ];
    for (const [bytes, answer] of answers) {
      const user = await join('answers');
      await user.write(bytes);
      assert.deepEqual(await user.client.ended(), answer);
    }
  });

  test('a message may have a ping among its fragments, and an empty one at its end', async () => {
    const user = await join('fragments');
    const message = encode({ type: 'ping', t: 'whole' });
    const pong = once(user.client.socket, 'pong');
    await user.write(frame(0x02, message.subarray(0, 5)), frame(PING, [7]), frame(0x00, message.subarray(5)), frame(0x80));
    assert.deepEqual([...(await pong)[0]], [7]);
    await user.client.first('pong', { t: 'whole' });
    await user.client.close();
  });
});
