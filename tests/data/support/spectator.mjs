// Records what a spectator receives, on stock WebSocket and MessagePack libraries. Decoding is
// left until afterwards, so that watching takes next to nothing from the run that it watches.
import { decode, encode } from '@msgpack/msgpack';
import { once } from 'node:events';
import { WebSocket } from 'ws';

/** Joins the room at `url`. `stop()` leaves, and returns the welcome and each later message. */
export async function watch(url) {
  const socket = new WebSocket(url, 'holdfast.v1');
  const received = [];
  socket.on('message', (bytes) => received.push(bytes));
  await once(socket, 'open');
  socket.send(encode({ type: 'hello', name: 'auditor', role: 'spectator' }));
  await once(socket, 'message');
  return {
    async stop() {
      if (socket.readyState !== WebSocket.OPEN) throw new Error('the spectator was disconnected');
      socket.close();
      await once(socket, 'close');
      const [welcome, ...messages] = received.map((bytes) => decode(bytes));
      return { welcome, messages };
    },
  };
}
