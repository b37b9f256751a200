// The server's HTTP API, called with the token that the page joined with.

import { HoldfastError } from 'holdfast-client';

export type Query = Record<string, string | number | undefined>;

// The browser reads a download from its address some time after the click.
const KEEP_FILE_MILLISECONDS = 60_000;

export interface UploadOptions {
  query: Query;
  headers?: Record<string, string>;
  signal: AbortSignal;
  /** How much of the body has been sent, from 0 to 1. */
  sent: (fraction: number) => void;
}

type Refusal = { error?: { code: string; message: string } } | null;

function errorOf(status: number, body: Refusal): HoldfastError {
  // An answer with no such body is a proxy's.
  const { code = status === 413 ? 'too_large' : 'http', message = `the server answered with HTTP status ${status}` } = body?.error ?? {};
  return new HoldfastError(code, message);
}

function urlOf(path: string, query: Query = {}): URL {
  const url = new URL(`api/${path}`, location.href);
  for (const [key, value] of Object.entries(query)) if (value !== undefined && value !== '') url.searchParams.set(key, String(value));
  return url;
}

export class Api {
  readonly #headers: Record<string, string>;

  constructor(token: string | undefined) {
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  async get<T>(path: string, query?: Query): Promise<T> {
    return (await (await this.#fetch(path, {}, query)).json()) as T;
  }

  /** Resolves to the answer's status. */
  async send(method: 'PUT' | 'DELETE', path: string, body?: object): Promise<number> {
    return (await this.#fetch(path, { method, body: body && JSON.stringify(body) })).status;
  }

  async patch<T>(path: string, body: object): Promise<T> {
    return (await (await this.#fetch(path, { method: 'PATCH', body: JSON.stringify(body) })).json()) as T;
  }

  /** Puts a file. Only XMLHttpRequest tells how much of it has been sent. */
  upload<T>(path: string, body: Blob, { query, headers, signal, sent }: UploadOptions): Promise<T> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const request = Object.assign(new XMLHttpRequest(), { responseType: 'json' });
      request.open('PUT', urlOf(path, query));
      for (const [name, value] of Object.entries({ ...this.#headers, ...headers })) request.setRequestHeader(name, value);
      request.upload.onprogress = ({ loaded }) => sent(loaded / body.size);
      request.onload = () => (request.status < 300 && request.response ? resolve(request.response as T) : reject(errorOf(request.status, request.response as Refusal)));
      request.onerror = request.onabort = () => reject(new HoldfastError('lost', 'the connection ended before the server answered', true));
      signal.addEventListener('abort', () => request.abort());
      request.send(body);
    });
  }

  /** A plain link cannot carry the token, so the file is fetched and then handed to the browser. */
  async download(name: string, path: string, query?: Query): Promise<void> {
    const href = URL.createObjectURL(await (await this.#fetch(path, {}, query)).blob());
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MILLISECONDS);
  }

  async #fetch(path: string, request: RequestInit, query?: Query): Promise<Response> {
    const response = await fetch(urlOf(path, query), { ...request, headers: this.#headers }).catch(() => {
      throw new HoldfastError('unreachable', 'the server cannot be reached', true);
    });
    if (!response.ok) throw errorOf(response.status, (await response.json().catch(() => null)) as Refusal);
    return response;
  }
}
