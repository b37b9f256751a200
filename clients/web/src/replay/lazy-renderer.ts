// Draws the room, but not over and over while it stands still. That spares a battery, and leaves a seek the whole thread.

import type { View } from 'holdfast-client';
import type { Replay } from 'holdfast-client/replay';
import type { World } from 'holdfast-client/three';
import type { Stage } from '../render/stage.js';

// For what changes unseen, such as a graphics context that was lost and is back.
const AT_LEAST_EVERY_MILLISECONDS = 500;

export class LazyRenderer {
  #drawn = '';
  #drawnAt = 0;
  #time = 0;

  constructor(
    private readonly world: World<Replay>,
    private readonly stage: Stage,
  ) {
    new ResizeObserver(() => (this.#drawn = '')).observe(stage.renderer.domElement);
  }

  update(view: View): void {
    if (this.#describe(view) === this.#drawn && performance.now() - this.#drawnAt < AT_LEAST_EVERY_MILLISECONDS) return;
    this.world.draw(view);
    this.stage.render(view);
    [this.#drawn, this.#drawnAt] = [this.#describe(view), performance.now()];
  }

  /** A moment that is awaited has not changed the room yet, and an object's mesh arrives a little after the object. */
  #describe({ you, users }: View): string {
    const { room, props } = this.world;
    if (!room.waiting) this.#time = room.time;
    return [this.#time, props.children.length, you.head, [...users.values()].map(({ head }) => head)].join();
  }
}
