// One WebSocket connection, seen as messages.

import { HoldfastError } from './error.js';
import { decode, encode, SUBPROTOCOL, type ClientMessage, type ServerMessage } from './wire.js';

export interface LinkListener {
  message(message: ServerMessage): void;
  /** Called once, and nothing is called after it. There is no cause after a plain `close()`. */
  closed(cause?: HoldfastError): void;
}

/** The platform's WebSocket, or that of the `ws` package on a Node.js that has none. */
export async function webSocketClass(): Promise<typeof WebSocket> {
  return globalThis.WebSocket ?? (await import('ws')).default;
}

export class Link {
  listener?: LinkListener;
  readonly #socket: WebSocket;
  #phase: 'opening' | 'open' | 'closed' = 'opening';

  /** Sends `greeting` as soon as the socket opens. */
  constructor(socket: typeof WebSocket, url: URL, greeting: ClientMessage) {
    this.#socket = new socket(url, SUBPROTOCOL);
    this.#socket.binaryType = 'arraybuffer';
    let detail = '';
    this.#socket.onopen = () => {
      this.#phase = 'open';
      this.send(greeting);
    };
    this.#socket.onmessage = (event) => this.#receive(event.data as ArrayBuffer);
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

  /** Does nothing once the link has closed. */
  send(message: ClientMessage): void {
    if (this.#socket.readyState === this.#socket.OPEN) this.#socket.send(encode(message));
  }

  close(cause?: HoldfastError): void {
    if (this.#phase === 'closed') return;
    this.#phase = 'closed';
    this.#socket.close(1000);
    this.listener?.closed(cause);
  }

  #receive(bytes: ArrayBuffer): void {
    if (!this.open) return;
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
    this.listener?.message(message);
  }
}
