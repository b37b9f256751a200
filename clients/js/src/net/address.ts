// Checks the addresses that applications give.

import { HoldfastError } from '../error.js';

/** The same address for a WebSocket or for HTTP. TLS carries over. */
export function withScheme(address: string | URL, scheme: 'ws' | 'http'): URL {
  let url: URL | undefined;
  try {
    url = new URL(String(address).replace(/^(http|ws)/i, scheme));
  } catch {
    // Reported below.
  }
  if (url?.protocol === `${scheme}:` || url?.protocol === `${scheme}s:`) return url;
  throw new HoldfastError('bad_url', `"${String(address)}" is not a ws, wss, http or https URL`);
}

export function checkRoomName(name: string): void {
  if (/^[A-Za-z0-9_-]{1,64}$/.test(name)) return;
  throw new HoldfastError('bad_url', `"${name}" is not a room name: use 1 to 64 letters, digits, "_" or "-"`);
}
