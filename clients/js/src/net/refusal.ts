// A browser tells a page nothing of a WebSocket, or a request to another site, that was refused.

import { after } from '../clock.js';
import { HoldfastError } from '../error.js';
import { withScheme } from './address.js';

const TIMEOUT_SECONDS = 3;

/** Asks at a room's address whether the server refuses this page, and why. */
export async function fetchRefusal(room: URL): Promise<HoldfastError | undefined> {
  const request = new AbortController();
  const timer = after(TIMEOUT_SECONDS, () => request.abort());
  try {
    // Unlike a GET, a POST has an Origin even when it goes to the page's own site.
    const response = await fetch(withScheme(room, 'http'), { method: 'POST', signal: request.signal });
    const [, code, message] = /^(bad_origin|forbidden): (.*)/.exec(await response.text()) ?? [];
    return code ? new HoldfastError(code, message) : undefined;
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}
