// One user's session in a room, over as many connections as that takes.

import { after, clock } from '../clock.js';
import { HoldfastError } from '../error.js';
import type { Role } from '../types.js';
import { Connection, webSocketClass, type Traffic } from './connection.js';
import { performHandshake, type Handshake } from './handshake.js';
import { Heartbeat } from './heartbeat.js';
import type { ClientMessage, ServerMessage, Welcome } from './messages.js';
import { Parts } from './parts.js';
import { fetchRefusal } from './refusal.js';
import { tokenFrom, type Token } from './token.js';

export interface ConnectOptions {
  /** Shown to the other users. */
  name?: string;
  /** A function is asked again for each reconnection, so it can give a fresh one. */
  token?: Token;
  role?: Role;
  /** The scene, should this connection create the room. If the room has another, there is an `error`: `other_scene`. */
  scene?: string;
  /** With 'ghost', fingers are shown as tracked even inside things. */
  contact?: 'solid' | 'ghost';
  /** An earlier `room.resume`, to come back as that user. */
  resume?: string;
  /** Seconds for which the server may keep us waiting; 15 unless given. */
  timeout?: number;
  /** For how many seconds to try to get a lost connection back: 300 for true, the default. */
  reconnect?: boolean | number;
  /** With false, the baked scene is not fetched, and your own body is drawn as the last state has it. */
  predict?: boolean;
  /** Follows the download of the baked scene's first part, in bytes. */
  progress?: (loaded: number, total: number) => void;
}

export interface SessionListener {
  /** A connection is ready, or is so again on another scene. Its buffered messages follow. */
  ready(handshake: Handshake): void;
  message(message: ServerMessage): void;
  lost(cause: HoldfastError): void;
  closed(cause?: HoldfastError): void;
}

const [FIRST_WAIT, RECONNECT_SECONDS] = [0.25, 300];
// A cluster has a room back within seconds of losing a server, so the tries are closer together at first.
const EAGER_SECONDS = 15;
// An attempt whose socket does not open is soon worth less than a new one.
const EAGER = { maxWait: 1.5, connectTimeout: 3 };
const STEADY = { maxWait: 3, connectTimeout: 5 };
// A server may keep a `hello` for 8 s, while it waits for the room to be free.
const RECONNECT_TIMEOUT = 10;
const MAX_MOVES = 3;

export const closedError = () => new HoldfastError('closed', 'the connection is closed');

export class Session {
  readonly traffic: Traffic = { bytesIn: 0, bytesOut: 0 };
  readonly heartbeat = new Heartbeat();
  /** The connection is good, and the room's new scene is being fetched. */
  changing = false;
  /** From the last welcome, so that a room that has to be made again is made the same. */
  #rejoin: Pick<ConnectOptions, 'resume' | 'scene'>;
  #listener?: SessionListener;
  #connection?: Connection;
  #parts?: Parts;
  #abandoned: Connection[] = [];
  #phase: 'away' | 'connected' | 'closed' = 'away';
  #wake?: () => void;
  /** The `hello` of an attempt that was given up may yet get through, and displace a later one. */
  #helloInFlight = false;

  constructor(
    readonly url: URL,
    readonly options: ConnectOptions,
  ) {
    this.#rejoin = { resume: options.resume, scene: options.scene };
  }

  get connected(): boolean {
    return this.#phase === 'connected';
  }

  /** Makes the first connection. The listener has had the buffered messages by the time that this resolves. */
  async open(listener: SessionListener): Promise<void> {
    try {
      const handshake = await this.#firstAttempt();
      this.#listener = listener;
      this.#adopt(handshake);
    } catch (error) {
      this.#listener = undefined;
      this.close();
      throw error;
    }
  }

  send(message: ClientMessage | Uint8Array): void {
    if (this.connected) this.#connection?.send(message);
  }

  close(cause?: HoldfastError): void {
    if (this.#phase === 'closed') return;
    this.#phase = 'closed';
    this.heartbeat.stop(cause ?? closedError());
    this.#wake?.();
    this.#parts?.close();
    this.#connection?.close();
    for (const connection of this.#abandoned.splice(0)) connection.close();
    this.#listener?.closed(cause);
  }

  /** A room that moves to another server under a newcomer is followed there. */
  async #firstAttempt(): Promise<Handshake> {
    const timeout = this.options.timeout ?? 15;
    for (let moves = 0; ; moves++) {
      try {
        return await this.#attempt(timeout, timeout);
      } catch (error) {
        const { code } = error as HoldfastError;
        if (code === 'unreachable') throw (await fetchRefusal(this.url)) ?? error;
        if (code !== 'moved' || moves === MAX_MOVES) throw error;
      }
    }
  }

  async #attempt(connectTimeout: number, timeout: number): Promise<Handshake> {
    const { name, role, contact } = this.options;
    const [socket, token] = await Promise.all([webSocketClass(), tokenFrom(this.options, timeout)]);
    if (this.#phase === 'closed') throw closedError();
    const connection = new Connection(socket, this.url, { type: 'hello', name, token, role, contact, scene_changes: true, ...this.#rejoin }, this.traffic);
    this.#connection = connection;
    try {
      return await this.#handshake(connection, connectTimeout, timeout);
    } catch (error) {
      this.#helloInFlight ||= (error as HoldfastError).code === 'timeout';
      if (this.#listener) this.#abandoned.push(connection);
      throw error;
    }
  }

  #handshake(connection: Connection, connectTimeout: number, timeout: number): Promise<Handshake> {
    const { predict = true, progress } = this.options;
    const onWelcome = ({ resume, scene }: Welcome) => (this.#rejoin = { resume, scene: scene.name });
    return performHandshake(connection, { url: this.url, connectTimeout, timeout, solver: this.#parts?.solver, withScene: predict, progress, onWelcome });
  }

  /** Messages wait for the new scene, but for the heartbeat's. */
  #change(connection: Connection, welcome: Welcome): void {
    const timeout = this.options.timeout ?? 15;
    this.changing = true;
    this.#handshake(connection, timeout, timeout)
      .then((handshake) => this.#adopt(handshake))
      .catch((cause: HoldfastError) => this.#onClosed(connection, cause));
    const waiting = connection.listener!;
    connection.listener = { ...waiting, message: (message) => (message.type === 'pong' ? this.#receive(message) : waiting.message(message)) };
    waiting.message(welcome);
  }

  #adopt(handshake: Handshake): void {
    const { connection, buffered } = handshake;
    if (!connection.open) throw new HoldfastError('lost', `the connection to ${this.url.host} was lost`, true);
    for (const old of this.#abandoned.splice(0)) old.discard();
    if (this.#parts?.solver !== handshake.solver) {
      this.#parts?.close();
      this.#parts = new Parts(handshake.solver);
    }
    this.#parts.locate = (name) => handshake.locate(handshake.welcome.solver.parts + name);
    this.#listener?.ready(handshake);
    if (!this.connected) this.heartbeat.start(connection, this.url.host);
    [this.#phase, this.changing] = ['connected', false];
    connection.listener = { message: (message) => this.#receive(message), closed: (cause) => this.#onClosed(connection, cause) };
    for (const message of buffered) if (this.connected) connection.listener.message(message);
  }

  #receive(message: ServerMessage): void {
    this.heartbeat.heard();
    if (message.type === 'pong') this.heartbeat.pong(message.t);
    else if (message.type === 'welcome') this.#change(this.#connection!, message);
    else this.#listener?.message(message);
    if (message.type === 'packed' && this.connected) this.#parts?.fetchMore(true);
  }

  #onClosed(connection: Connection, cause?: HoldfastError): void {
    if (!cause || !this.connected) return;
    this.#abandoned.push(connection);
    const { reconnect = true } = this.options;
    const displaced = cause.code === 'replaced' && this.#helloInFlight;
    this.#helloInFlight &&= !displaced;
    if (!reconnect || !(cause.retry || displaced)) return this.close(cause);
    this.#phase = 'away';
    this.heartbeat.stop(cause);
    this.#listener?.lost(cause);
    void this.#reconnect(cause, reconnect === true ? RECONNECT_SECONDS : reconnect);
  }

  // Only time spent on trying counts against `seconds`, so a headset that slept still gets its turn.
  async #reconnect(cause: HoldfastError, seconds: number): Promise<void> {
    const timeout = Math.min(this.options.timeout ?? Infinity, RECONNECT_TIMEOUT);
    for (let tries = cause.code === 'moved' ? -1 : 0, elapsed = 0, took = 0; elapsed < seconds && this.#phase === 'away'; tries++) {
      const { maxWait, connectTimeout } = elapsed < EAGER_SECONDS ? EAGER : STEADY;
      // At random, so that all the users of a server that restarts do not come back at once. A room
      // that has moved is ready, and a try that timed out has been wait enough.
      const wait = tries < 0 || took >= maxWait ? 0 : Math.min(FIRST_WAIT * 2 ** tries, maxWait) * (0.5 + Math.random() / 2);
      // A hidden tab would put off even a timer of no length.
      if (wait > 0) await this.#sleep(wait);
      const began = clock();
      try {
        return this.#adopt(await this.#attempt(Math.min(connectTimeout, timeout), timeout));
      } catch (error) {
        cause = error instanceof HoldfastError ? error : new HoldfastError('protocol', String(error));
        if (cause.code === 'unknown_scene') cause = new HoldfastError('scene_changed', cause.message, true);
        if (!cause.retry || cause.code === 'scene_changed') break;
        // The server may have come back with other --origins. The next try does not wait for the answer.
        if (cause.code === 'unreachable') void fetchRefusal(this.url).then((refusal) => refusal && !this.connected && this.close(refusal));
        took = Math.min(clock() - began, timeout);
        elapsed += wait + took;
      }
    }
    this.close(cause);
  }

  #sleep(seconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = after(seconds, resolve);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
