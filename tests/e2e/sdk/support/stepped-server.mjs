// Drives stepped_server.c: the real sessions, rooms and codecs, which stand still between ticks of a test's clock.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { programPath } from '../../support/server.mjs';
import { ABNORMAL_CLOSE, responseFrom } from './network.mjs';

const TICK_RATE = 60;

// As `packet_kind` and `packet_header` have them.
const [OPEN_PLAIN, OPEN_PACKED, MESSAGE, PONG, CLOSE, LOST, TICK, FRAMES] = Array(8).keys();
const HEADER_BYTES = 12;

// From RFC 6455, section 5.2.
const OPCODES = { binary: 2, close: 8, ping: 9 };

/** Sends on what is in a run of WebSocket frames. */
function forwardFrames(socket, frames) {
  for (let at = 0; at < frames.length;) {
    const [opcode, length] = [frames[at] & 15, frames[at + 1]];
    const [header, size] = length < 126 ? [2, length] : length === 126 ? [4, frames.readUInt16BE(at + 2)] : [10, Number(frames.readBigUInt64BE(at + 2))];
    const payload = frames.subarray(at + header, (at += header + size));
    if (opcode === OPCODES.binary) socket.send(payload);
    else if (opcode === OPCODES.ping) socket.ping();
    else if (opcode === OPCODES.close) socket.close(payload.readUInt16BE());
    else throw new Error(`the server sent a frame with opcode ${opcode}`);
  }
}

export class SteppedServer {
  #folder;
  #pipe;
  #replies;
  #ending;
  #sockets = [];
  #unsent = [];

  /** `scenes` are paths. With none, it has the workshop. */
  static async start({ scenes = [], sendRate = 30 } = {}) {
    const server = new SteppedServer(spawn(programPath('tests/stepped-server'), [sendRate, ...scenes], { stdio: ['ignore', 'pipe', 'inherit', 'pipe'] }));
    server.#folder = String((await server.#readPacket()).bytes);
    return server;
  }

  constructor(child) {
    this.#pipe = child.stdio[3].on('error', () => {}); // The exit says more.
    this.#replies = this.#read();
    this.#ending = Promise.all([once(child, 'exit'), text(child.stdout)]).then(([[code, signal], output]) => `stepped-server ended with ${code ?? signal}:\n${output}`);
  }

  connect(socket, url, protocol) {
    const connection = this.#sockets.push(socket) - 1;
    this.#write(protocol.endsWith('.packed') ? OPEN_PACKED : OPEN_PLAIN, connection, Buffer.from(url.pathname.split('/').at(-1)));
    socket.on('message', (bytes) => this.#write(MESSAGE, connection, bytes));
    socket.on('pong', () => this.#write(PONG, connection));
    socket.on('close', (code) => this.#write(code === ABNORMAL_CLOSE ? LOST : CLOSE, connection));
    socket.accept();
  }

  /** Serves what a client needs of a scene to predict in it. */
  async fetch(url) {
    const [, scene, file] = /^\/scenes\/([^/]+)\/(?:parts\/)?([^/]+)$/.exec(url.pathname) ?? [];
    if (!file) return responseFrom(url, Buffer.alloc(0), { status: 404 });
    return responseFrom(url, readFileSync(file === 'solver.wasm' ? programPath('solver/solver.wasm') : `${this.#folder}/${scene}.${file}`));
  }

  readRecording(room, id) {
    return readFileSync(`${this.#folder}/recordings/${room}/${id}.hfr`);
  }

  /** A busy server reads in rounds, and then runs two ticks `together`. */
  tickOn(clock, together = 1) {
    setInterval(() => this.#tick(clock, together).catch((error) => clock.fail(error)), (1000 * together) / TICK_RATE);
  }

  async stop() {
    this.#pipe.end();
    assert.match(await this.#ending, /^stepped-server ended with 0:/);
  }

  /** The server reads what has come since the last tick, ticks, and answers. */
  async #tick(clock, together) {
    this.#write(TICK, together);
    this.#pipe.write(Buffer.concat(this.#unsent.splice(0)));
    for (const { connection, bytes } of await clock.waitFor(this.#readTick())) forwardFrames(this.#sockets[connection], bytes);
  }

  #write(kind, connection, bytes = Buffer.alloc(0)) {
    this.#unsent.push(new Uint8Array(Uint32Array.of(kind, connection, bytes.length).buffer), bytes);
  }

  async #readTick() {
    const packets = [];
    do packets.push(await this.#readPacket());
    while (packets.at(-1).kind === FRAMES);
    return packets.slice(0, -1);
  }

  async #readPacket() {
    const { value } = await this.#replies.next().catch(() => ({}));
    if (!value) throw new Error(await this.#ending);
    return value;
  }

  async *#read() {
    let unread = Buffer.alloc(0);
    for await (const piece of this.#pipe) {
      unread = Buffer.concat([unread, piece]);
      while (unread.length >= HEADER_BYTES && unread.length >= HEADER_BYTES + unread.readUInt32LE(8)) {
        const end = HEADER_BYTES + unread.readUInt32LE(8);
        yield { kind: unread.readUInt32LE(0), connection: unread.readUInt32LE(4), bytes: unread.subarray(HEADER_BYTES, end) };
        unread = unread.subarray(end);
      }
    }
  }
}
