// A test client, on either protocol, that reads only the `tick` and `you.seq` of a state. Decoding
// whole crowds would stall this process until its clients timed out, and the bots check them.

import { once } from 'node:events';

import { decode, decodeMulti, encode } from '@msgpack/msgpack';
import WebSocket from 'ws';

import { encodeInput } from '../e2e/support/packed-codec.mjs';
import { PlainClient } from '../e2e/support/plain-client.mjs';

const PACKED = 'holdfast.v1.packed';
const PACKED_STATE = 2;
const PLAIN_STATE = Buffer.from('\xa4type\xa5state', 'latin1');

function* counts(bytes) {
  let [value, scale] = [0, 1];
  for (const byte of bytes) {
    value += (byte & 127) * scale;
    scale *= 128;
    if (byte < 128) {
      yield value;
      [value, scale] = [0, 1];
    }
  }
}

export class LightClient extends PlainClient {
  static async open(url, packed) {
    const client = new LightClient(new WebSocket(url, packed ? PACKED : 'holdfast.v1'));
    await once(client.socket, 'open');
    return client;
  }

  decode(bytes) {
    const empty = { type: 'state', users: [], objects: [] };
    if (bytes[0] === PACKED_STATE) {
      const [, ticks, seq] = counts(bytes);
      return { ...empty, tick: (this.state?.tick ?? 0) + ticks, you: { seq } };
    }
    if (!PLAIN_STATE.equals(bytes.subarray(1, 1 + PLAIN_STATE.length))) return decode(bytes);
    const [, , , tick, , you] = decodeMulti(bytes.subarray(1)); // The map's first keys and values.
    return { ...empty, tick, you };
  }

  /** The bytes of an input on this client's protocol. */
  encodeInput(input) {
    return this.socket.protocol === PACKED ? encodeInput(input) : encode(input);
  }

  send(message) {
    this.socket.send(message.type === 'input' ? this.encodeInput(message) : encode(message));
  }
}
