import { HoldfastError } from './error.js';
import { checkRoomName, withScheme } from './net/address.js';
import { Session, type ConnectOptions } from './net/session.js';
import { Room } from './room.js';

/**
 * The address of a room on the server whose web client is at `base`, by default the current page.
 * TLS and a proxy's path prefix carry over.
 */
export function roomUrl(name: string, base: string | URL = globalThis.location?.href): URL {
  checkRoomName(name);
  return new URL(`rooms/${name}`, withScheme(base, 'ws'));
}

/** Joins the room at `address`. Resolves once the solver and the room's first state have arrived. */
export async function connect(address: string | URL, options: ConnectOptions = {}): Promise<Room> {
  const url = withScheme(address, 'ws');
  if (!/\/rooms\/[^/]+$/.test(url.pathname)) {
    throw new HoldfastError('bad_url', `a room's address ends in /rooms/NAME, and "${url.pathname}" does not`);
  }
  return Room.enter(new Session(url, options));
}
