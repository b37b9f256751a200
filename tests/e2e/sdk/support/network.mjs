// WebSockets and HTTP that never leave the process, with latency, jitter, stalls and cuts. They keep
// time by the global timers, so they follow the test's clock.

import { EventEmitter } from 'node:events';
import { seeded } from '../../support/seeded.mjs';

export const ABNORMAL_CLOSE = 1006;
export const PIECE_BYTES = 16_384;
const [CONNECTING, OPEN, CLOSED] = [0, 1, 3];

/** By host name. */
const networks = new Map();

export const networkAt = (url) => networks.get(new URL(url).host);

/** A response whose body comes in pieces, as it does from a socket. */
export function responseFrom(url, bytes, init) {
  const body = new ReadableStream({
    start(stream) {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) stream.enqueue(bytes.subarray(at, at + PIECE_BYTES));
      stream.close();
    },
  });
  return Object.defineProperty(new Response(body, init), 'url', { value: String(url) });
}

/** One end of a WebSocket. It has the events of the `ws` package, and the browser's `on...` handlers. */
class Socket extends EventEmitter {
  OPEN = OPEN;
  readyState = CONNECTING;
  /** Set by the network. `carry(arrive)` calls `arrive` when something sent now would reach the `peer`. */
  peer;
  carry;

  /** The server's end completes the handshake. */
  accept() {
    this.readyState = OPEN;
    this.#tell('open');
  }

  send(bytes) {
    if (this.readyState === OPEN) this.#tell('message', Buffer.from(bytes));
  }

  ping() {
    this.#tell('ping');
  }

  close(code = 1000) {
    if (this.readyState === CLOSED) return;
    const told = this.readyState === OPEN ? code : ABNORMAL_CLOSE;
    this.readyState = CLOSED;
    this.#tell('close', told);
    setTimeout(() => this.#emit('close', told));
  }

  terminate() {
    this.close(ABNORMAL_CLOSE);
  }

  receive(name, value) {
    if (this.readyState === CLOSED) return;
    if (name === 'open') this.readyState = OPEN;
    if (name === 'close') this.readyState = CLOSED;
    if (name === 'ping') this.#tell('pong');
    this.#emit(name, value);
  }

  #tell(name, value) {
    this.carry(() => this.peer.receive(name, value));
  }

  #emit(name, value) {
    this.emit(name, value);
    this[`on${name}`]?.(name === 'message' ? { data: new Uint8Array(value).buffer } : {});
  }
}

export class SimulatedWebSocket extends Socket {
  constructor(url, protocol) {
    super();
    networkAt(url).connect(this, new URL(url), protocol);
  }
}

/**
 * The way to a `listener`, which has `connect(socket, url, protocol)` and `fetch(url, init)`. Each
 * direction takes half of `roundTrip`, give or take half of `jitter`, in milliseconds.
 */
export class Network {
  host = `host-${networks.size}.test`;
  url = `http://${this.host}`;
  #listener;
  #delay;
  #connections = [];
  /** Deliveries that wait for a stall to end. */
  #stalled;
  #swallowing = false;

  constructor(listener, { roundTrip = 0, jitter = 0, seed = 1 } = {}) {
    const random = seeded(seed);
    this.#listener = listener;
    this.#delay = () => roundTrip / 2 + (random() - 0.5) * jitter;
    networks.set(this.host, this);
  }

  roomUrl(name) {
    return `ws://${this.host}/rooms/${name}`;
  }

  /** Nothing arrives until `resume`, and then all of it does. */
  stall() {
    this.#stalled ??= [];
  }

  resume() {
    for (const deliver of this.#stalled) setTimeout(deliver);
    this.#stalled = undefined;
  }

  /** Resets every connection. */
  cut() {
    for (const connection of this.#connections.splice(0)) {
      connection.dead = true;
      setTimeout(connection.reset);
    }
  }

  /** Connections that are open, or are made while this is on, never carry anything again. Neither end is told. */
  blackhole(on) {
    this.#swallowing = on;
    if (on) for (const connection of this.#connections) connection.dead = true;
  }

  connect(client, url, protocol) {
    const server = new Socket();
    const [there, back] = this.#open(() => [client, server].forEach((end) => end.receive('close', ABNORMAL_CLOSE)));
    Object.assign(client, { peer: server, carry: there });
    Object.assign(server, { peer: client, carry: back });
    there(() => this.#listener.connect(server, url, protocol));
  }

  fetch(url, init) {
    return new Promise((resolve, reject) => {
      const [there, back] = this.#open(() => reject(new TypeError('fetch failed')));
      init?.signal?.addEventListener('abort', () => reject(init.signal.reason));
      there(() => this.#listener.fetch(url, init).then((response) => back(() => resolve(response)), (error) => back(() => reject(error))));
    });
  }

  /** Returns a function for each direction of a new connection. As in TCP, nothing overtakes. */
  #open(reset) {
    const connection = { dead: this.#swallowing, reset };
    this.#connections.push(connection);
    return [[], []].map((queue) => {
      const deliver = () => {
        if (this.#stalled) return this.#stalled.push(deliver);
        if (connection.dead) return;
        const { arrive } = queue.shift();
        if (queue.length > 0) setTimeout(deliver, queue[0].due - performance.now());
        arrive();
      };
      return (arrive) => {
        const delay = this.#delay();
        if (queue.push({ arrive, due: performance.now() + delay }) === 1) setTimeout(deliver, delay);
      };
    });
  }
}
