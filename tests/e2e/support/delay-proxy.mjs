// A bad network on loopback: a TCP proxy that delays, throttles, stalls, cuts or swallows what it carries.

import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { seeded } from './seeded.mjs';

const PACKET_BYTES = 1448;

/**
 * Each way takes half of `roundTrip`, give or take half of `jitter`, in milliseconds. Returns `url`
 * and `wsUrl` (no trailing slash), `roomUrl(name)`, and:
 * - `stall(ms)`: nothing arrives for so long, and then all of it does; `stall(0)` ends that early;
 * - `throttle(kilobits)`: each client gets so many a second, and the rest waits in a buffer with no end;
 * - `cut()`: resets every connection;
 * - `blackhole(on)`: connections that are open or made while it is on never carry anything again,
 *   and neither end is told;
 * - `aim(url)`: new connections go to another server;
 * - `stop()`.
 */
export async function startDelayProxy(serverUrl, { roundTrip = 150, jitter = 20, seed = 1 } = {}) {
  let target = new URL(serverUrl);
  let stalledUntil = 0;
  let swallowing = false;
  let bytesAMillisecond = Infinity;
  const pairs = new Set();
  const random = seeded(seed);

  function carry(pair, from, to, throttled) {
    const queue = [];
    let sentAt = 0; // When the last piece had gone through the throttle.
    function deliver() {
      while (queue.length > 0 && !pair.dead) {
        const due = Math.max(queue[0].due, sentAt) + queue[0].size / bytesAMillisecond;
        const wait = Math.max(due, stalledUntil) - performance.now();
        if (wait > 0) return void setTimeout(deliver, Math.min(wait, 20)).unref();
        sentAt = due;
        queue.shift().act();
      }
    }
    function later(act, size = 0) {
      if (pair.dead) return;
      if (queue.push({ act, size, due: performance.now() + roundTrip / 2 + (random() - 0.5) * jitter }) === 1) deliver();
    }
    from.on('data', (bytes) => {
      if (!throttled || bytesAMillisecond === Infinity) return later(() => to.write(bytes));
      for (let at = 0; at < bytes.length; at += PACKET_BYTES) {
        const packet = bytes.subarray(at, at + PACKET_BYTES);
        later(() => to.write(packet), packet.length);
      }
    });
    from.on('end', () => later(() => to.end()));
    from.on('error', () => later(() => to.destroy()));
    from.on('close', () => pair.sockets.every((socket) => socket.destroyed) && pairs.delete(pair));
  }

  const proxy = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = connect({ host: target.hostname, port: target.port, noDelay: true, allowHalfOpen: true });
    const pair = { sockets: [near, far], dead: swallowing };
    pairs.add(pair);
    carry(pair, near, far, false);
    carry(pair, far, near, true);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  function cut() {
    for (const pair of pairs) {
      pair.dead = true;
      for (const socket of pair.sockets) {
        if (socket.readyState === 'open') socket.resetAndDestroy();
        else socket.destroy();
      }
    }
  }

  const address = `127.0.0.1:${proxy.address().port}`;
  return {
    url: `http://${address}`,
    wsUrl: `ws://${address}`,
    roomUrl: (name) => `ws://${address}/rooms/${name}`,
    stall: (milliseconds) => void (stalledUntil = performance.now() + milliseconds),
    throttle: (kilobits) => void (bytesAMillisecond = kilobits / 8),
    cut,
    blackhole(on) {
      swallowing = on;
      if (on) for (const pair of pairs) pair.dead = true;
    },
    aim: (url) => void (target = new URL(url)),
    stop() {
      proxy.close();
      cut();
    },
  };
}
