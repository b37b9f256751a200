// A figure for each user who has a body, yourself included.

import type { View } from '../index.js';
import * as THREE from 'three';
import { Figure } from './avatar-mesh.js';
import { guarded } from './guarded.js';
import type { HandModels } from './hand-model.js';
import { userColor, userName } from './identity.js';
import type { Source } from './source.js';

export class Avatars extends THREE.Group {
  readonly #figures = new Map<number, Figure>();

  constructor(
    private readonly room: Source,
    private readonly hands: HandModels,
  ) {
    super();
  }

  /** A head that is at the `viewer` is not drawn, which leaves only your hands to be seen of yourself. */
  update(view: View, viewer: THREE.Vector3): void {
    const { self } = this.room;
    // A view from somewhere else than your own eyes may have you among its users.
    const avatars = self ? new Map([[self.id, view.you], ...view.users]) : view.users;
    for (const [id, figure] of this.#figures) {
      // After a reconnection to a room that has started afresh, an id may be someone else's.
      if (avatars.has(id) && figure.title === this.#title(id)) continue;
      this.#figures.delete(id);
      figure.removeFromParent().dispose();
    }
    for (const [id, avatar] of avatars) guarded(() => (this.#figures.get(id) ?? this.#create(id)).update(avatar, viewer));
  }

  #title(id: number): string {
    return userName(id === this.room.self?.id ? this.room.self : this.room.users.get(id));
  }

  #create(id: number): Figure {
    const figure = new Figure(this.#title(id), userColor(id), this.hands);
    figure.name = `user:${id}`;
    this.#figures.set(id, figure);
    this.add(figure);
    return figure;
  }
}
