// The plain client, on the packed protocol.
import { once } from 'node:events';

import { decode } from '@msgpack/msgpack';
import WebSocket from 'ws';

import { encodeInput, PackedDecoder } from './packed-codec.mjs';
import { PlainClient } from './plain-client.mjs';

export class PackedClient extends PlainClient {
  /** The bytes of every state so far. */
  packed = [];
  decoder;
  static Decoder = PackedDecoder;

  static async open(url) {
    const client = new this(new WebSocket(url, 'holdfast.v1.packed'));
    await once(client.socket, 'open');
    return client;
  }

  decode(bytes) {
    if (bytes[0] !== 2) return decode(bytes);
    this.packed.push(bytes);
    this.decoder ??= new this.constructor.Decoder(this.id, this.welcome.scene.origin);
    return this.decoder.decode(bytes);
  }

  send(message) {
    if (message.type === 'input') this.socket.send(encodeInput(message));
    else super.send(message);
  }
}
