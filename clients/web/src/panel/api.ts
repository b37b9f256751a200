// The server's HTTP API, called with the token that the page joined with.

import { HoldfastError, type Joint, type Quat, type Vec3 } from 'holdfast-client';

export interface SceneObject {
  name: string;
  rotation: Quat;
  min: Vec3;
  max: Vec3;
  joint?: Pick<Joint, 'type'>;
  animation?: object;
}

export interface Scenes {
  scenes: { name: string; objects: SceneObject[] }[];
}

export type Query = Record<string, string | number | undefined>;

// The browser reads a download from its address some time after the click.
const KEEP_FILE_MILLISECONDS = 60_000;

async function refusalIn(response: Response): Promise<HoldfastError> {
  const body = (await response.json().catch(() => undefined)) as { error?: { code: string; message: string } } | undefined;
  // An answer with no such body is a proxy's.
  return new HoldfastError(body?.error?.code ?? 'http', body?.error?.message ?? `the server answered with HTTP status ${response.status}`);
}

export class Api {
  constructor(private readonly token: string | undefined) {}

  async get<T>(path: string, query?: Query): Promise<T> {
    return (await (await this.#fetch(path, {}, query)).json()) as T;
  }

  /** Resolves to the answer's status. */
  async send(method: 'PUT' | 'DELETE', path: string, body?: object): Promise<number> {
    return (await this.#fetch(path, { method, body: body && JSON.stringify(body) })).status;
  }

  /** A plain link cannot carry the token, so the file is fetched and then handed to the browser. */
  async download(name: string, path: string, query?: Query): Promise<void> {
    const href = URL.createObjectURL(await (await this.#fetch(path, {}, query)).blob());
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MILLISECONDS);
  }

  async #fetch(path: string, request: RequestInit, query: Query = {}): Promise<Response> {
    const url = new URL(`api/${path}`, location.href);
    for (const [key, value] of Object.entries(query)) if (value !== undefined && value !== '') url.searchParams.set(key, String(value));
    const headers = this.token ? { authorization: `Bearer ${this.token}` } : undefined;
    const response = await fetch(url, { ...request, headers }).catch(() => {
      throw new HoldfastError('unreachable', 'the server cannot be reached', true);
    });
    if (!response.ok) throw await refusalIn(response);
    return response;
  }
}
