// What the page's address asks for, and the addresses that the page gives out.

import type { ConnectOptions } from 'holdfast-client';

/** Keeps a token for this tab alone, so that a reload still joins. Returns false where storage is forbidden. */
function keep(key: string, token: string): boolean {
  try {
    sessionStorage.setItem(key, token);
    return true;
  } catch {
    return false;
  }
}

function kept(key: string): string | undefined {
  try {
    return sessionStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export class Address {
  readonly room: string;
  readonly options: ConnectOptions;
  /** Whether to draw shadows, reflections and smooth edges. */
  readonly rich: boolean;
  readonly debug: boolean;

  constructor() {
    const query = new URLSearchParams(location.search);
    const option = (key: string) => query.get(key) || undefined;
    this.room = option('room') ?? 'lobby';
    this.rich = option('quality') !== 'low';
    this.debug = query.has('debug');
    this.options = {
      name: option('name'),
      token: this.#takeToken(),
      scene: option('scene'),
      role: option('role') as ConnectOptions['role'],
      contact: option('contact') as ConnectOptions['contact'],
    };
    // A new link that differs only in its token would not load the page again by itself.
    addEventListener('hashchange', () => new URLSearchParams(location.hash.slice(1)).has('token') && location.reload());
  }

  /** The room's address for someone else: nothing in it is this user's own. */
  get link(): string {
    const { scene } = this.options;
    return `${location.origin}${location.pathname}?${new URLSearchParams({ room: this.room, ...(scene && { scene }) })}`;
  }

  /** Joins again under another name. */
  rename(name: string): void {
    const url = new URL(location.href);
    url.searchParams.set('name', name);
    history.replaceState(null, '', url);
    location.reload();
  }

  /** Moves the token out of the address bar, which people copy and show on shared screens. */
  #takeToken(): string | undefined {
    const url = new URL(location.href);
    const fragment = new URLSearchParams(url.hash.slice(1));
    const key = `holdfast token ${url.pathname} ${this.room}`;
    const token = fragment.get('token') || url.searchParams.get('token');
    if (!token) return kept(key);
    for (const parameters of [fragment, url.searchParams]) parameters.delete('token');
    url.hash = fragment.toString();
    if (keep(key, token)) history.replaceState(null, '', url);
    return token;
  }
}
