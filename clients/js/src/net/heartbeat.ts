// Measures the round trip, and notices a connection that has died silently.

import { clock } from '../clock.js';
import { HoldfastError } from '../error.js';
import type { Connection } from './connection.js';

const BEAT_SECONDS = 0.5;
// Beats are counted, not seconds: a page that was frozen has its messages still to read.
const SILENT_BEATS = 8;
const SMOOTHING = 0.25;

interface Ping {
  sentAt: number;
  settle?: { resolve(seconds: number): void; reject(error: HoldfastError): void };
}

export class Heartbeat {
  /** Smoothed seconds, or 0. */
  roundTrip = 0;
  readonly #pings = new Map<number, Ping>();
  #connection?: Connection;
  #timer?: ReturnType<typeof setInterval>;
  #count = 0;
  #silence = 0;

  start(connection: Connection, host: string): void {
    this.#connection = connection;
    this.#silence = 0;
    this.#send();
    this.#timer = setInterval(() => {
      if (++this.#silence <= SILENT_BEATS) return this.#send();
      connection.abandon(new HoldfastError('lost', `${host} has been silent for ${SILENT_BEATS * BEAT_SECONDS} s`, true));
    }, BEAT_SECONDS * 1000);
  }

  stop(cause: HoldfastError): void {
    clearInterval(this.#timer);
    for (const { settle } of this.#pings.values()) settle?.reject(cause);
    this.#pings.clear();
  }

  heard(): void {
    this.#silence = 0;
  }

  ping(): Promise<number> {
    return new Promise((resolve, reject) => this.#send({ resolve, reject }));
  }

  pong(t: number): void {
    const ping = this.#pings.get(t);
    if (!ping) return;
    this.#pings.delete(t);
    const seconds = clock() - ping.sentAt;
    this.roundTrip += (seconds - this.roundTrip) * (this.roundTrip ? SMOOTHING : 1);
    ping.settle?.resolve(seconds);
  }

  #send(settle?: Ping['settle']): void {
    this.#pings.set(++this.#count, { sentAt: clock(), settle });
    this.#connection?.send({ type: 'ping', t: this.#count });
  }
}
