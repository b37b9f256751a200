// What the page's address asks for, and the addresses that the page gives out.

import type { ConnectOptions } from 'holdfast-client';

/** Keeps something for this tab alone, to outlast a reload. Returns false where storage is forbidden. */
function store(key: string, value: string): boolean {
  try {
    sessionStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

function stored(key: string): string | undefined {
  try {
    return sessionStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

interface Claims {
  room?: string;
  role?: string;
}

/** What a token says of itself. Only the server can tell whether that is true. */
function claimsOf(token = ''): Claims {
  try {
    const { room, role } = JSON.parse(atob(token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/'))) as Claims;
    return { room, role };
  } catch {
    return {};
  }
}

export class Address {
  readonly room: string;
  readonly options: ConnectOptions & { token?: string };
  readonly claims: Claims;
  /** Whether to draw shadows, reflections and smooth edges. */
  readonly highQuality: boolean;
  readonly debug: boolean;

  constructor() {
    const query = new URLSearchParams(location.search);
    const option = (key: string) => query.get(key) || undefined;
    // A room keeps its scene, so the second built-in one cannot share the lobby with the first.
    this.room = option('room') ?? (option('scene') === 'pump-room' ? 'pump-room' : 'lobby');
    this.highQuality = option('quality') !== 'low';
    this.debug = query.has('debug');
    const token = this.#takeToken();
    this.claims = claimsOf(token);
    this.options = {
      name: option('name'),
      token,
      scene: option('scene'),
      role: (option('role') ?? this.claims.role) as ConnectOptions['role'],
      contact: option('contact') as ConnectOptions['contact'],
    };
    // A new link that differs only in its token would not load the page again by itself.
    addEventListener('hashchange', () => new URLSearchParams(location.hash.slice(1)).has('token') && location.reload());
  }

  /** Whether this user may join and create any room, and not just the one that their token names. */
  get anyRoom(): boolean {
    return (this.claims.room ?? '*') === '*';
  }

  /** The room's address for someone else: nothing in it is this user's own. */
  get link(): string {
    const { scene } = this.options;
    return `${location.origin}${location.pathname}?${new URLSearchParams({ room: this.room, ...(scene && { scene }) })}`;
  }

  /** The address of another page of this server, with this user's token and choice of quality. */
  page(path: string, parameters: Record<string, string>): URL {
    const url = new URL(`${path}?${new URLSearchParams({ ...parameters, ...(!this.highQuality && { quality: 'low' }) })}`, location.href);
    if (this.options.token) url.hash = new URLSearchParams({ token: this.options.token }).toString();
    return url;
  }

  /** The room has gone to this scene, so a reload or a shared link is not to ask for the old one. */
  changeScene(scene: string): void {
    if (!this.options.scene) return;
    this.options.scene = scene;
    const url = new URL(location.href);
    for (const [key, value] of Object.entries({ room: this.room, scene })) url.searchParams.set(key, value);
    history.replaceState(null, '', url);
  }

  /** A guest who reloads keeps the name that the server gave them, and so stays one person in the log. */
  storeGuestName(name: string): void {
    store(this.#key('guest'), name);
  }

  /** It is given once, or a copy of the tab would have it too. */
  takeGuestName(): string | undefined {
    const name = stored(this.#key('guest'));
    this.storeGuestName('');
    return name || undefined;
  }

  /** Joins again, under another name or in another role. */
  rejoin(parameters: { name: string; role: string }): void {
    const url = new URL(location.href);
    for (const [key, value] of Object.entries(parameters)) url.searchParams.set(key, value);
    history.replaceState(null, '', url);
    location.reload();
  }

  #key(what: string): string {
    return `holdfast ${what} ${new URL('.', location.href).pathname} ${this.room}`;
  }

  /** Moves the token out of the address bar, which people copy and show on shared screens. */
  #takeToken(): string | undefined {
    const url = new URL(location.href);
    const fragment = new URLSearchParams(url.hash.slice(1));
    const key = this.#key('token');
    const token = fragment.get('token') || url.searchParams.get('token');
    if (!token) return stored(key);
    for (const parameters of [fragment, url.searchParams]) parameters.delete('token');
    url.hash = fragment.toString();
    if (store(key, token)) history.replaceState(null, '', url);
    return token;
  }
}
