// One WebSocket connection, seen as messages.

import { after } from '../clock.js';
import { HoldfastError } from '../error.js';
import { decode, encode, SUBPROTOCOL, type ClientMessage, type ServerMessage } from './messages.js';

const CLOSING_SECONDS = 1;

export interface ConnectionListener {
  opened?(): void;
  message(message: ServerMessage): void;
  /** Called once, and nothing is called after it. There is no cause after a plain `close()`. */
  closed(cause?: HoldfastError): void;
}

export interface Traffic {
  bytesIn: number;
  bytesOut: number;
}

/** The platform's WebSocket, or that of the `ws` package on a Node.js that has none. */
export async function webSocketClass(): Promise<typeof WebSocket> {
  return globalThis.WebSocket ?? (await import('ws')).default;
}

export class Connection {
  listener?: ConnectionListener;
  readonly #socket: WebSocket & { terminate?(): void };
  #welcomed = false;
  #phase: 'opening' | 'open' | 'ended' = 'opening';

  /** Sends `hello` as soon as the socket opens. */
  constructor(
    socket: typeof WebSocket,
    url: URL,
    hello: ClientMessage,
    private readonly traffic: Traffic,
  ) {
    this.#socket = new socket(url, SUBPROTOCOL);
    this.#socket.binaryType = 'arraybuffer';
    let detail = '';
    this.#socket.onopen = () => {
      this.#phase = 'open';
      this.send(hello);
      this.listener?.opened?.();
    };
    this.#socket.onmessage = (event) => this.#receive(new Uint8Array(event.data as ArrayBuffer));
    // Node.js says why a socket failed; browsers keep that from the page.
    this.#socket.onerror = (event) => {
      if ('message' in event && typeof event.message === 'string' && event.message) {
        detail = ` (${event.message})`;
      }
    };
    this.#socket.onclose = () =>
      this.close(
        this.#phase === 'opening'
          ? new HoldfastError('unreachable', `cannot connect to ${url.host}${detail}`, true)
          : new HoldfastError('lost', `the connection to ${url.host} was lost${detail}`, true),
      );
  }

  get open(): boolean {
    return this.#phase === 'open';
  }

  /** Does nothing once the connection has ended. */
  send(message: ClientMessage | Uint8Array): void {
    if (!this.open || this.#socket.readyState !== this.#socket.OPEN) return;
    const bytes = message instanceof Uint8Array ? message : encode(message);
    this.traffic.bytesOut += bytes.length;
    this.#socket.send(bytes);
  }

  /** Tells the server that the user has left. */
  close(cause?: HoldfastError): void {
    this.#socket.close(1000);
    // On a dead connection, `ws` would keep the process alive for half a minute more.
    const timer: unknown = this.#socket.terminate && after(CLOSING_SECONDS, () => this.#socket.terminate?.());
    (timer as { unref(): void } | undefined)?.unref();
    this.#end(cause);
  }

  /**
   * Gives up on the connection without a close frame, since a close that got through after all would end the
   * user. The caller discards it once they have resumed elsewhere.
   */
  abandon(cause: HoldfastError): void {
    if (this.#phase === 'opening') this.#socket.close();
    this.#end(cause);
  }

  /**
   * Lets go of an abandoned connection once the user is back on another. If it was never welcomed, its
   * `hello` may yet arrive and a close must not follow that, so a browser's is left for the server to end.
   */
  discard(): void {
    if (this.#socket.terminate) this.#socket.terminate();
    else if (this.#welcomed) this.#socket.close(1000);
  }

  #end(cause?: HoldfastError): void {
    if (this.#phase === 'ended') return;
    this.#phase = 'ended';
    this.listener?.closed(cause);
  }

  #receive(bytes: Uint8Array): void {
    if (!this.open) return;
    this.traffic.bytesIn += bytes.length;
    let message: ServerMessage;
    try {
      message = decode(bytes);
    } catch (error) {
      const reason = (error as Error).message;
      return this.close(new HoldfastError('protocol', `the server sent an unreadable message: ${reason}`));
    }
    if (message.type === 'error' && message.fatal) {
      return this.close(new HoldfastError(message.code, message.message, message.retry));
    }
    this.#welcomed ||= message.type === 'welcome';
    this.listener?.message(message);
  }
}
