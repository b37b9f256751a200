import { HoldfastError } from './error.js';
import { Room } from './room.js';
import { Session, type ConnectOptions } from './session.js';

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

/** Joins the room at `address`. Resolves once the solver and the room's first state have arrived. */
export async function connect(address: string | URL, options: ConnectOptions = {}): Promise<Room> {
  const url = socketUrl(address);
  if (!/\/rooms\/[^/]+$/.test(url.pathname)) {
    throw new HoldfastError('bad_url', `a room's address ends in /rooms/NAME, and "${url.pathname}" does not`);
  }
  return Room.enter(new Session(url, options));
}
