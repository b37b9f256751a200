// The room's panel: who is here and what they hold, the link to share, and your own name.

import type { Room, User } from 'holdfast-client';
import { userColor, userName } from 'holdfast-client/three';
import type { Address } from './address.js';
import { create, element, onKey, write } from './dom.js';
import type { Hud } from './hud.js';

interface Row {
  id: number;
  name: string;
  notes: string[];
}

function item({ id, name, notes }: Row): HTMLElement {
  const [row, dot] = [create('li'), create('span', '', 'dot')];
  dot.style.background = userColor(id).getStyle();
  // `bdi` keeps a right-to-left name from rearranging the words beside it.
  row.append(dot, create('bdi', name), create('small', notes.join(' · ')));
  return row;
}

export class People {
  readonly #panel = element<HTMLDetailsElement>('people');
  #shown = '';

  constructor(
    private readonly room: Room,
    private readonly address: Address,
    private readonly hud: Hud,
  ) {
    document.title = `${address.room} – Holdfast`;
    write('room', address.room);
    element<HTMLInputElement>('link').value = address.link;
    element('link-note').hidden = address.options.token === undefined;
    element('copy').addEventListener('click', () => void this.#copyLink());
    const name = element<HTMLInputElement>('name');
    name.value = address.options.name ?? '';
    element('rename').addEventListener('submit', (event) => {
      event.preventDefault();
      address.rename(name.value.trim());
    });
    onKey('KeyU', () => (this.#panel.open = !this.#panel.open));
  }

  /** Keeps the list up to date from now on. */
  follow(): void {
    this.#panel.addEventListener('toggle', () => this.#update());
    for (const change of ['state', 'join', 'leave'] as const) this.room.on(change, () => this.#update());
    this.#update();
  }

  #update(): void {
    const others = this.room.users.size;
    write('company', others === 0 ? 'only you' : `you and ${others} ${others === 1 ? 'other' : 'others'}`);
    if (!this.#panel.open) return;
    const rows = this.#rows();
    const summary = JSON.stringify(rows);
    if (summary !== this.#shown) element('users').replaceChildren(...rows.map(item));
    this.#shown = summary;
  }

  #rows(): Row[] {
    const { room } = this;
    const held = [...room.objects.values()].filter(({ holders }) => holders.length > 0);
    const row = (user: User): Row => {
      const things = held.filter(({ holders }) => holders[0].user === user.id).map(({ name }) => name);
      const notes = [user.id === room.id && 'you', user.role !== 'participant' && user.role, things.length > 0 && `holds the ${things.join(' and the ')}`];
      return { id: user.id, name: userName(user), notes: notes.filter((note) => note !== false) };
    };
    return [room.self, ...room.users.values()].map(row);
  }

  async #copyLink(): Promise<void> {
    element<HTMLInputElement>('link').select();
    try {
      await navigator.clipboard.writeText(this.address.link);
      this.hud.notify('The link is copied');
    } catch {
      // A page on plain HTTP has no clipboard.
      this.hud.notify('Press Ctrl+C to copy the link');
    }
  }
}
