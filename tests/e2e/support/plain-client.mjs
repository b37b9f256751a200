// A client that follows docs/protocol.md on stock libraries, and shares no code with the SDK.

import { once } from 'node:events';

import { decode, encode } from '@msgpack/msgpack';
import WebSocket from 'ws';

const PATIENCE_MS = 60_000;
export const STANDING = [0, 1.6, 0, 0, 0, 0, 1];

function matcher(type, values) {
  const wanted = Object.entries({ type, ...values });
  return (message) => wanted.every(([key, value]) => message[key] === value);
}

export class PlainClient {
  /** Every message so far, in order. */
  received = [];
  /** The latest news of each other user and each object, by id. */
  users = new Map();
  objects = new Map();
  welcome;
  state;
  /** `{code, reason}`, once the socket has closed. */
  closed;
  /** Whether to acknowledge each state as it is read. */
  acknowledges = false;
  seq = 0;
  #stateCount = 0;
  #watchers = new Set();

  /** Connects and sends nothing. `options` go to the `ws` package. */
  static async open(url, { protocols = 'holdfast.v1', ...options } = {}) {
    const client = new PlainClient(new WebSocket(url, protocols, options));
    await once(client.socket, 'open');
    return client;
  }

  /** Connects, says hello, and waits for the first state. */
  static async join(url, hello = {}, options = {}) {
    const client = await this.open(url, options);
    client.send({ type: 'hello', ...hello });
    await client.until(() => client.state, 'the first state');
    return client;
  }

  constructor(socket) {
    this.socket = socket;
    socket.on('message', (bytes) => this.#read(this.decode(bytes)));
    socket.on('error', () => {}); // A close follows.
    socket.on('close', (code, reason) => {
      this.closed = { code, reason: String(reason) };
      this.#notify();
    });
  }

  get id() {
    return this.welcome.id;
  }

  get you() {
    return this.state.you;
  }

  decode(bytes) {
    return decode(bytes);
  }

  #read(message) {
    this.received.push(message);
    if (message.type === 'welcome') this.welcome = message;
    if (message.type === 'event' && message.kind === 'leave') this.users.delete(message.user);
    if (message.type === 'state') {
      this.state = message;
      this.#stateCount++;
      for (const user of message.users) this.users.set(user.id, user);
      for (const object of message.objects) this.objects.set(object.id, object);
      if (this.acknowledges) this.send({ type: 'ack', tick: message.tick });
    }
    this.#notify();
  }

  #notify() {
    for (const watcher of this.#watchers) watcher();
  }

  send(message) {
    this.socket.send(encode(message));
  }

  /** Sends one input, by default of someone who stands still. */
  input(fields = {}) {
    this.send({ type: 'input', seq: ++this.seq, dt: 1 / 60, head: STANDING, ...fields });
  }

  /** Sends the inputs `fields(progress)`, with progress rising to 1, and waits until all are applied. */
  async act(seconds, fields) {
    const count = Math.max(1, Math.round(seconds * 60));
    for (let i = 1; i <= count; i++) this.input(fields(i / count));
    await this.until(() => this.you.seq === this.seq, `input ${this.seq} to be applied`);
  }

  /** The messages so far of one type that have these values. */
  all(type, values) {
    return this.received.filter(matcher(type, values));
  }

  /** The first such message, whenever it came or comes. */
  first(type, values) {
    const matches = matcher(type, values);
    let read = 0;
    return this.until(() => this.received.slice(read, (read = this.received.length)).find(matches), `${type} ${JSON.stringify(values ?? {})}`);
  }

  /** Waits for the answers to everything sent so far. */
  sync() {
    const t = `sync ${this.received.length} ${this.seq}`;
    this.send({ type: 'ping', t });
    return this.first('pong', { t });
  }

  /** Waits for `count` more states. */
  states(count) {
    const target = this.#stateCount + count;
    return this.until(() => this.#stateCount >= target, `${count} more states`);
  }

  /** Resolves to the first truthy `condition()`, which is tried after each message. */
  until(condition, what = String(condition)) {
    return new Promise((resolve, reject) => {
      const end = (settle, result) => {
        clearTimeout(timer);
        this.#watchers.delete(watcher);
        settle(result);
      };
      const fail = (why) => end(reject, new Error(`${why} waiting for ${what}; errors: ${JSON.stringify(this.all('error'))}`));
      const watcher = () => {
        const result = condition();
        if (result) end(resolve, result);
        else if (this.closed) fail('closed while');
      };
      const timer = setTimeout(fail, PATIENCE_MS, 'timed out');
      this.#watchers.add(watcher);
      watcher();
    });
  }

  /** A point of the world in this client's tracking space. */
  toTracking([x, y, z]) {
    const { origin, yaw } = this.you;
    const [dx, dz] = [x - origin[0], z - origin[2]];
    return [dx * Math.cos(yaw) - dz * Math.sin(yaw), y - origin[1], dx * Math.sin(yaw) + dz * Math.cos(yaw)];
  }

  ended() {
    return this.until(() => this.closed, 'the close');
  }

  close() {
    this.socket.close(1000);
    return this.ended();
  }
}
