// A mesh for each user who has a body, yourself included.

import * as THREE from 'three';
import type { View } from '../index.js';
import { AvatarMesh } from './avatar-mesh.js';
import { guarded } from './guarded.js';
import type { HandModels } from './hand-model.js';
import { userColor, userName } from './identity.js';
import type { Source } from './source.js';

export class Avatars extends THREE.Group {
  readonly #meshes = new Map<number, AvatarMesh>();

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
    for (const [id, mesh] of this.#meshes) {
      // After a reconnection to a room that has started afresh, an id may be someone else's.
      if (avatars.has(id) && mesh.title === this.#title(id)) continue;
      this.#meshes.delete(id);
      mesh.removeFromParent().dispose();
    }
    for (const [id, avatar] of avatars) guarded(() => (this.#meshes.get(id) ?? this.#create(id)).update(avatar, viewer));
  }

  #title(id: number): string {
    return userName(id === this.room.self?.id ? this.room.self : this.room.users.get(id));
  }

  #create(id: number): AvatarMesh {
    const mesh = new AvatarMesh(this.#title(id), userColor(id), this.hands);
    mesh.name = `user:${id}`;
    this.#meshes.set(id, mesh);
    this.add(mesh);
    return mesh;
  }
}
