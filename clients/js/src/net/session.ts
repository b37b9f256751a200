// One user's stay in a room, over as many links as that takes.

import { arrive, type Arrival } from './handshake.js';
import { after, clock } from '../clock.js';
import { HoldfastError } from '../error.js';
import { Heartbeat } from './heartbeat.js';
import { Link, webSocketClass, type Traffic } from './connection.js';
import { refusalAt } from './refusal.js';
import type { Solver } from '../predict/solver.js';
import { tokenFrom, type Token } from './token.js';
import type { Role } from '../types.js';
import type { ClientMessage, ServerMessage, Welcome } from './messages.js';

export interface ConnectOptions {
  /** Shown to the other users. */
  name?: string;
  /** A function is asked again for each reconnection, so it can give a fresh one. */
  token?: Token;
  role?: Role;
  /** The scene, should this connection create the room. */
  scene?: string;
  /** With 'ghost', fingers are shown as tracked even inside things. */
  contact?: 'solid' | 'ghost';
  /** An earlier `room.resume`, to come back as that user. */
  resume?: string;
  /** Seconds for which the server may keep us waiting; 15 unless given. */
  timeout?: number;
  /** For how many seconds to try to get a lost link back: 300 for true, the default. */
  reconnect?: boolean | number;
  /** With false, the baked scene is not fetched, and your own body is drawn as the server last told of it. */
  predict?: boolean;
  /** Follows the download of the baked scene, in bytes. */
  progress?: (loaded: number, total: number) => void;
}

export interface SessionListener {
  /** A link is ready. Its backlog follows as messages. */
  arrived(arrival: Arrival): void;
  message(message: ServerMessage): void;
  lost(cause: HoldfastError): void;
  closed(cause?: HoldfastError): void;
}

const [FIRST_WAIT, TRY_FOR] = [0.25, 300];
// A cluster has a room back within seconds of losing a server, so the tries are closer together at first.
const EAGER_SECONDS = 15;
// An attempt whose socket does not open is soon worth less than a new one.
const EAGER = { longestWait: 1.5, opening: 3 };
const STEADY = { longestWait: 3, opening: 5 };
// A server may keep a `hello` for 8 s, while it waits for the room to be free.
const RECONNECT_PATIENCE = 10;
const MOST_MOVES = 3;

export const closedError = () => new HoldfastError('closed', 'the connection is closed');

export class Session {
  readonly traffic: Traffic = { bytesIn: 0, bytesOut: 0 };
  readonly heartbeat = new Heartbeat();
  /** From the last welcome, so that a room that has to be made again is made the same. */
  #known: Pick<ConnectOptions, 'resume' | 'scene'>;
  #listener?: SessionListener;
  #link?: Link;
  #solver?: Solver;
  #spent: Link[] = [];
  #phase: 'away' | 'connected' | 'closed' = 'away';
  #wake?: () => void;
  /** The `hello` of an attempt that was given up may yet get through, and displace a later one. */
  #helloAstray = false;

  constructor(
    readonly url: URL,
    readonly options: ConnectOptions,
  ) {
    this.#known = { resume: options.resume, scene: options.scene };
  }

  get connected(): boolean {
    return this.#phase === 'connected';
  }

  /** Makes the first link. The listener has had its backlog by the time that this resolves. */
  async open(listener: SessionListener): Promise<void> {
    try {
      const arrival = await this.#firstAttempt();
      this.#listener = listener;
      this.#adopt(arrival);
    } catch (error) {
      this.#listener = undefined;
      this.close();
      throw error;
    }
  }

  send(message: ClientMessage | Uint8Array): void {
    if (this.connected) this.#link?.send(message);
  }

  close(cause?: HoldfastError): void {
    if (this.#phase === 'closed') return;
    this.#phase = 'closed';
    this.heartbeat.stop(cause ?? closedError());
    this.#wake?.();
    this.#link?.close();
    for (const link of this.#spent.splice(0)) link.close();
    this.#listener?.closed(cause);
  }

  /** A room that moves to another server under a newcomer is followed there. */
  async #firstAttempt(): Promise<Arrival> {
    const patience = this.options.timeout ?? 15;
    for (let moves = 0; ; moves++) {
      try {
        return await this.#attempt(patience, patience);
      } catch (error) {
        const { code } = error as HoldfastError;
        if (code === 'unreachable') throw (await refusalAt(this.url)) ?? error;
        if (code !== 'moved' || moves === MOST_MOVES) throw error;
      }
    }
  }

  async #attempt(opening: number, patience: number): Promise<Arrival> {
    const { name, role, contact, predict = true, progress } = this.options;
    const [socket, token] = await Promise.all([webSocketClass(), tokenFrom(this.options, patience)]);
    if (this.#phase === 'closed') throw closedError();
    const link = new Link(socket, this.url, { type: 'hello', name, token, role, contact, ...this.#known }, this.traffic);
    this.#link = link;
    const welcomed = ({ resume, scene }: Welcome) => (this.#known = { resume, scene: scene.name });
    try {
      return await arrive(link, { url: this.url, opening, patience, solver: this.#solver, withScene: predict, progress, welcomed });
    } catch (error) {
      this.#helloAstray ||= (error as HoldfastError).code === 'timeout';
      if (this.#listener) this.#spent.push(link);
      throw error;
    }
  }

  #adopt(arrival: Arrival): void {
    const { link, backlog } = arrival;
    if (!link.open) throw new HoldfastError('lost', `the connection to ${this.url.host} was lost`, true);
    for (const spent of this.#spent.splice(0)) spent.discard();
    this.#solver = arrival.solver;
    this.#listener?.arrived(arrival);
    this.#phase = 'connected';
    link.listener = { message: (message) => this.#receive(message), closed: (cause) => this.#lose(link, cause) };
    this.heartbeat.start(link, this.url.host);
    for (const message of backlog) if (this.connected) this.#receive(message);
  }

  #receive(message: ServerMessage): void {
    this.heartbeat.heard();
    if (message.type === 'pong') this.heartbeat.pong(message.t);
    else this.#listener?.message(message);
  }

  #lose(link: Link, cause?: HoldfastError): void {
    if (!cause || !this.connected) return;
    this.#spent.push(link);
    const { reconnect = true } = this.options;
    const displaced = cause.code === 'replaced' && this.#helloAstray;
    this.#helloAstray &&= !displaced;
    if (!reconnect || !(cause.retry || displaced)) return this.close(cause);
    this.#phase = 'away';
    this.heartbeat.stop(cause);
    this.#listener?.lost(cause);
    void this.#reconnect(cause, reconnect === true ? TRY_FOR : reconnect);
  }

  // Only time spent on trying counts against `seconds`, so a headset that slept still gets its turn.
  async #reconnect(cause: HoldfastError, seconds: number): Promise<void> {
    const patience = Math.min(this.options.timeout ?? Infinity, RECONNECT_PATIENCE);
    for (let tries = cause.code === 'moved' ? -1 : 0, spent = 0, took = 0; spent < seconds && this.#phase === 'away'; tries++) {
      const { longestWait, opening } = spent < EAGER_SECONDS ? EAGER : STEADY;
      // At random, so that all the users of a server that restarts do not come back at once. A room
      // that has moved is ready, and a try that timed out has been wait enough.
      const wait = tries < 0 || took >= longestWait ? 0 : Math.min(FIRST_WAIT * 2 ** tries, longestWait) * (0.5 + Math.random() / 2);
      // A hidden tab would put off even a timer of no length.
      if (wait > 0) await this.#sleep(wait);
      const began = clock();
      try {
        return this.#adopt(await this.#attempt(Math.min(opening, patience), patience));
      } catch (error) {
        cause = error instanceof HoldfastError ? error : new HoldfastError('protocol', String(error));
        if (cause.code === 'unknown_scene') cause = new HoldfastError('scene_changed', cause.message, true);
        if (!cause.retry || cause.code === 'scene_changed') break;
        // The server may have come back with other --origins. The next try does not wait for the answer.
        if (cause.code === 'unreachable') void refusalAt(this.url).then((refusal) => refusal && !this.connected && this.close(refusal));
        took = Math.min(clock() - began, patience);
        spent += wait + took;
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
