// The tail of a packed state, as docs/packed-protocol.md gives it.
import { PackedClient } from './packed-client.mjs';
import { Bits, PackedDecoder } from './packed-codec.mjs';

const [GROUNDS, OBJECTS] = [2, 3];
const hasMore = (bits) => bits.at < 8 * bits.bytes.length;

function readExtras(bits, object) {
  const flags = bits.u(8);
  if (flags & 1) object.carrier = bits.count();
  if (flags & 2) object.fastened = true;
  if (flags & 4) [object.target] = bits.floats(1);
  for (let left = flags & 8 ? bits.count() : 0; left > 0; left--) {
    const holder = bits.count();
    for (const [bit, hand] of [[1, 'left'], [2, 'right']]) if (holder & bit) object.holders.push({ user: Math.floor(holder / 4), hand });
  }
}

export class TailDecoder extends PackedDecoder {
  /** The kinds of section that there have been. */
  kinds = new Set();

  decode(bytes) {
    const state = super.decode(bytes);
    for (const tail = new Bits(this.unread); hasMore(tail);) {
      const [kind, length] = [tail.count(), tail.count()];
      const bits = new Bits(tail.bytes.subarray(tail.at / 8, tail.at / 8 + length));
      tail.at += 8 * length;
      this.kinds.add(kind);
      while ((kind === GROUNDS || kind === OBJECTS) && hasMore(bits)) {
        const id = bits.count();
        if (kind === OBJECTS) readExtras(bits, state.objects.find((object) => object.id === id));
        else (id === this.id ? state.you : state.users.find((user) => user.id === id)).ground = bits.count();
      }
    }
    return state;
  }
}

export class TailClient extends PackedClient {
  static Decoder = TailDecoder;
}
