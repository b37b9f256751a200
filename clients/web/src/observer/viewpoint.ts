// Where a spectator or an instructor looks from in a live room, and the keys that change it.

import type { Room, User, View } from 'holdfast-client';
import { userName, type World } from 'holdfast-client/three';
import type { Camera, Vector3 } from 'three';
import type { Hud } from '../page/hud.js';
import { onKey } from '../page/input.js';
import { onPresence } from '../page/presence.js';
import { followable, Observer } from './observer.js';

export class Viewpoint {
  readonly observer: Observer;
  readonly #room: Room;
  readonly #listeners = new Set<() => void>();
  /** An instructor has left their body for free flight. */
  #flying = false;
  #sentUser?: number;
  /** Who was followed until a reconnection, and has yet to come back. */
  #awaited?: User;

  constructor(
    world: World,
    camera: Camera,
    private readonly hud: Hud,
  ) {
    this.#room = world.room;
    this.observer = new Observer(hud.canvas, camera, world);
    this.observer.onChange = () => this.#changed();
    this.observer.enabled = this.away;
    this.#followThroughRestarts();
    onKey('KeyF', ({ shiftKey }) => this.next(shiftKey ? -1 : 1));
    onKey('KeyV', () => this.user && (this.observer.behind = !this.observer.behind));
    onKey('Escape', () => this.stop());
  }

  get allowed(): boolean {
    return this.#room.self.role !== 'participant';
  }

  /** Whom the camera follows. */
  get user(): number | undefined {
    return this.observer.user;
  }

  get flying(): boolean {
    return this.#flying;
  }

  /** Whether the observer has the camera, as it always has for someone with no body. */
  get away(): boolean {
    return this.#room.self.role === 'spectator' || this.#flying || this.user !== undefined;
  }

  /** Returns a function that removes the listener. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  follow(user: number | undefined): void {
    this.#leaveBody();
    [this.#flying, this.#awaited] = [false, undefined];
    this.observer.follow(user);
  }

  /** Follows the next user who has a body, or with -1 the one before. With `thenStop`, nobody comes after the last. */
  next(step: 1 | -1, thenStop = false): void {
    if (!this.allowed) return;
    const ids = followable(this.#room.users, step);
    const user = ids.at(ids.indexOf(this.user ?? 0) + 1) ?? (thenStop ? undefined : ids.at(0));
    if (user !== undefined) return this.follow(user);
    if (ids.length === 0) this.hud.notify('There is nobody to follow');
    if (thenStop) this.stop();
  }

  /** Flies freely: from here, or from where `point` can be seen at about `distance`. */
  fly(point?: Vector3, distance = 2): void {
    this.#leaveBody();
    [this.#flying, this.#awaited] = [true, undefined];
    if (point) this.observer.visit(point, distance);
    else this.observer.follow(undefined);
  }

  /** An instructor is back in their body, and a spectator stays where the camera is. */
  stop(): void {
    this.follow(undefined);
  }

  /** The room's view with this user's own body, if they have one, among the others. */
  get everyone(): View {
    const view = this.#room.view();
    if (this.#room.self.role !== 'spectator') view.users = new Map(view.users).set(this.#room.id, view.you);
    return view;
  }

  #followThroughRestarts(): void {
    onPresence(this.#room, {
      missing: (user) => {
        if (user.id !== this.user) return;
        // Their id may be someone else's by now.
        this.fly();
        this.#awaited = user;
      },
      returned: (before, { id }) => before === this.#awaited && this.follow(id),
      left: (user) => {
        if (user !== this.#awaited && (user.id !== this.user || this.#room.users.has(user.id))) return;
        this.stop();
        this.hud.notify(`No longer following ${userName(user)}`);
      },
    });
  }

  #leaveBody(): void {
    if (!this.away) this.observer.startAt(this.#room.view().you);
  }

  #changed(): void {
    if (this.user !== this.#sentUser) this.#room.follow((this.#sentUser = this.user));
    this.observer.enabled = this.away;
    for (const listener of this.#listeners) listener();
  }
}
