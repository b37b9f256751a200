// One recording's routes on its server.

import { after } from '../clock.js';
import { HoldfastError } from '../error.js';
import { fetchRefusal } from '../net/refusal.js';
import { tokenFrom } from '../net/token.js';
import type { ReplayOptions } from './types.js';

// Seconds between the tries of a request that may work later, unless the server says how long.
const RETRY_SECONDS = [0.25, 1, 2];
const MAX_WAIT = 5;

export const closedReplay = () => new HoldfastError('closed', 'the replay is closed');

async function refusal(response: Response): Promise<HoldfastError> {
  const retry = response.status === 429 || response.status >= 502;
  // A proxy's answer is not the API's JSON.
  const { error } = (await response.json().catch(() => ({}))) as { error?: { code: string; message: string } };
  if (typeof error?.code === 'string') return new HoldfastError(error.code, error.message, retry);
  return new HoldfastError('unreachable', `${new URL(response.url).host} answered with HTTP status ${response.status}`, retry);
}

export class RecordingApi {
  /** The server's own root, which a proxy may have moved. */
  readonly #root: URL;
  readonly #pending = new Set<AbortController>();
  #closed = false;

  constructor(
    private readonly url: URL,
    private readonly options: ReplayOptions,
  ) {
    this.#root = new URL('../../../../', url);
  }

  /** The address of a path that the server gave. */
  resolve(path: string): URL {
    return new URL(`./${path.replace(/^\//, '')}`, this.#root);
  }

  /** `route` is below the recording's address. */
  async json<T>(route: string): Promise<T> {
    const bytes = await this.bytes(route);
    try {
      return JSON.parse(new TextDecoder().decode(bytes)) as T;
    } catch (error) {
      throw new HoldfastError('protocol', `${this.url.host} sent an unreadable answer: ${(error as Error).message}`);
    }
  }

  bytes(route: string): Promise<Uint8Array<ArrayBuffer>> {
    return this.#get(new URL(this.url.pathname + route, this.url), this.options);
  }

  /** A file that the server gave the path of. It needs no token. */
  file(path: string): Promise<Uint8Array<ArrayBuffer>> {
    return this.#get(this.resolve(path), {});
  }

  close(): void {
    this.#closed = true;
    for (const request of this.#pending) request.abort();
  }

  async #get(url: URL, access: ReplayOptions): Promise<Uint8Array<ArrayBuffer>> {
    for (let tries = 0; ; tries++) {
      const answer = await this.#try(url, access);
      if (answer instanceof Uint8Array) return answer;
      if (this.#closed) throw closedReplay();
      if (!answer.error.retry || answer.error.code === 'timeout' || tries === RETRY_SECONDS.length) throw answer.error;
      await new Promise<void>((resolve) => after(Math.min(answer.wait || RETRY_SECONDS[tries], MAX_WAIT), resolve));
    }
  }

  async #try(url: URL, access: ReplayOptions): Promise<Uint8Array<ArrayBuffer> | { error: HoldfastError; wait?: number }> {
    const { timeout = 30 } = this.options;
    const token = await tokenFrom(access, timeout);
    if (this.#closed) throw closedReplay();
    if (token && !/^[!-~]+$/.test(token)) throw new HoldfastError('bad_token', 'the token has characters that no token has');
    const request = new AbortController();
    const timer = after(timeout, () => request.abort());
    this.#pending.add(request);
    try {
      const response = await fetch(url, { signal: request.signal, headers: token ? { authorization: `Bearer ${token}` } : {} });
      if (response.ok) return new Uint8Array(await response.arrayBuffer());
      return { error: await refusal(response), wait: Number(response.headers.get('retry-after')) };
    } catch {
      if (request.signal.aborted) return { error: new HoldfastError('timeout', `${url.host} did not answer within ${timeout} s`, true) };
      const refused = await fetchRefusal(this.resolve(`rooms/${this.url.pathname.split('/').at(-3)}`));
      return { error: refused ?? new HoldfastError('unreachable', `cannot fetch the recording from ${url.host}`, true) };
    } finally {
      clearTimeout(timer);
      this.#pending.delete(request);
    }
  }
}
