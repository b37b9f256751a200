// The room's panel: who is here and what they hold, the link to share, and your own name and role.

import type { Room, User } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { render } from 'preact';
import type { Viewpoint } from '../observer/viewpoint.js';
import type { Address } from './address.js';
import { element, write } from './dom.js';
import type { Hud } from './hud.js';
import { onKey } from './input.js';
import { Person } from './person.js';

/** Everyone, this user first, each with a few words on who they are and what they hold. */
export function listPeople(room: Room): { user: User; notes: string }[] {
  const held = [...room.objects.values()].filter(({ holders }) => holders.length > 0);
  return [room.self, ...room.users.values()].map((user) => {
    const things = held.filter(({ holders }) => holders[0].user === user.id).map(({ name }) => name);
    const notes = [user.id === room.id && 'you', user.role !== 'participant' && user.role, things.length > 0 && `holds the ${things.join(' and the ')}`];
    return { user, notes: notes.filter(Boolean).join(' · ') };
  });
}

export function FollowButton({ user, viewpoint }: { user: User; viewpoint: Viewpoint }) {
  const followed = viewpoint.user === user.id;
  return (
    <button aria-label={`Follow ${userName(user)}`} aria-pressed={followed} onClick={() => viewpoint.follow(followed ? undefined : user.id)}>
      Follow
    </button>
  );
}

export class People {
  readonly #panel = element<HTMLDetailsElement>('people');

  constructor(
    private readonly room: Room,
    private readonly viewpoint: Viewpoint,
    private readonly address: Address,
    private readonly hud: Hud,
  ) {
    document.title = `${address.room} – Holdfast`;
    write('room', address.room);
    const showLink = () => (element<HTMLInputElement>('link').value = address.link);
    showLink();
    room.on('scene_changed', showLink);
    element('link-note').hidden = address.options.token === undefined;
    element('copy').addEventListener('click', () => void this.#copyLink());
    this.#bindRejoinForm();
    onKey('KeyU', () => (this.#panel.open = !this.#panel.open));
  }

  /** Keeps the list up to date from now on. */
  start(): void {
    this.#panel.addEventListener('toggle', () => this.#update());
    for (const change of ['state', 'join', 'leave'] as const) this.room.on(change, () => this.#update());
    this.viewpoint.onChange(() => this.#update());
    this.#update();
  }

  #bindRejoinForm(): void {
    const [name, role] = [element<HTMLInputElement>('name'), element<HTMLSelectElement>('role')];
    name.value = this.address.options.name ?? '';
    role.value = this.room.self.role;
    element('rename').addEventListener('submit', (event) => {
      event.preventDefault();
      this.address.rejoin({ name: name.value.trim(), role: role.value });
    });
  }

  #update(): void {
    const { room, viewpoint } = this;
    const others = room.users.size;
    write('user-count', others === 0 ? 'only you' : `you and ${others} ${others === 1 ? 'other' : 'others'}`);
    if (!this.#panel.open) return;
    const rows = listPeople(room).map(({ user, notes }) => (
      <li key={user.id}>
        <Person user={user} />
        <small>{notes}</small>
        {viewpoint.allowed && user.id !== room.id && user.role !== 'spectator' && <FollowButton user={user} viewpoint={viewpoint} />}
      </li>
    ));
    render(rows, element('users'));
  }

  async #copyLink(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.address.link);
      this.hud.notify('The link is copied');
    } catch {
      // A page on plain HTTP has no clipboard.
      element<HTMLInputElement>('link').select();
      this.hud.notify('Press Ctrl+C to copy the link');
    }
  }
}
