import { HoldfastError } from './error.js';
import { Link, webSocketClass } from './link.js';
import { Room } from './room.js';
import type { Role } from './types.js';
import type { Welcome } from './wire.js';

export interface ConnectOptions {
  /** Shown to the other users. */
  name?: string;
  token?: string;
  role?: Role;
  /** The scene, should this connection create the room. */
  scene?: string;
  /** With 'ghost', fingers are shown as tracked even inside things. */
  contact?: 'solid' | 'ghost';
  /** Seconds to wait for the server; 15 unless given. */
  timeout?: number;
}

function socketUrl(address: string | URL): URL {
  let url: URL | undefined;
  try {
    url = new URL(String(address).replace(/^http/i, 'ws'));
  } catch {
    // Reported below.
  }
  if (url?.protocol === 'ws:' || url?.protocol === 'wss:') return url;
  throw new HoldfastError('bad_url', `"${String(address)}" is not a ws, wss, http or https URL`);
}

/**
 * The address of a room on the server whose web client is at `base`, by default the current page.
 * TLS and a proxy's path prefix carry over.
 */
export function roomUrl(name: string, base: string | URL = globalThis.location?.href): URL {
  if (!/^[A-Za-z0-9_-]{1,64}$/.test(name)) {
    throw new HoldfastError('bad_url', `"${name}" is not a room name: use 1 to 64 letters, digits, "_" or "-"`);
  }
  return new URL(`rooms/${name}`, socketUrl(base));
}

/** Joins the room at `address`. Resolves once the room's first state has arrived. */
export async function connect(address: string | URL, options: ConnectOptions = {}): Promise<Room> {
  const url = socketUrl(address);
  if (!/\/rooms\/[^/]+$/.test(url.pathname)) {
    throw new HoldfastError('bad_url', `a room's address ends in /rooms/NAME, and "${url.pathname}" does not`);
  }
  const { name, token, role, scene, contact, timeout = 15 } = options;
  const link = new Link(await webSocketClass(), url, { type: 'hello', name, token, role, scene, contact });
  const timer = setTimeout(
    () => link.close(new HoldfastError('timeout', `${url.host} did not answer within ${timeout} s`, true)),
    timeout * 1000,
  );
  return new Promise<Room>((resolve, reject) => {
    const enter = (welcome: Welcome) => {
      const room = new Room(link, url, welcome);
      room.on('state', () => resolve(room));
      room.on('close', reject);
    };
    link.listener = {
      message: (message) => message.type === 'welcome' && enter(message),
      closed: reject,
    };
  }).finally(() => clearTimeout(timer));
}
