// Tells a user who has only pointers, such as Vision Pro's look and pinch, what they can do with them.

import type { Aim, Input, Room } from 'holdfast-client';
import { teleportRefusal } from './teleport.js';

// Hands and controllers take a moment to be found.
const QUIET_SECONDS = 1;
const ARMS_LENGTH = 0.8;

export class PointerHints {
  #trackedAt = NaN;
  /** The user has found out what a pinch does. */
  #learnt = false;

  constructor(private readonly room: Room) {}

  /** What to say in this frame, if anything. A user who is `watching` has no body to act with. */
  hint(seconds: number, { left, right, pointers = [], blurred, recenter }: Input, watching: boolean): string {
    const { aims, objects, you } = this.room;
    const points = pointers.some(({ side }) => side);
    if (((left || right) && !points) || blurred || recenter) this.#trackedAt = seconds;
    const held = objects.get(you.right?.holding ?? you.left?.holding ?? 0);
    const refused = aims.find(({ pressed, refusal }) => pressed && refusal);
    if (refused) return this.#refusal(refused);
    if (!(seconds - this.#trackedAt > QUIET_SECONDS) || pointers.some(({ pressed }) => pressed)) return '';
    if (watching) return 'Pinch to follow the next user';
    this.#learnt ||= held !== undefined;
    const look = points ? 'Point' : 'Look';
    if (held?.tool) return `${look} and pinch at a bolt to turn it, or where the ${held.name} should go`;
    if (held) return `${look} and pinch where the ${held.name} should go`;
    return this.#learnt ? '' : `${look} and pinch: a thing to take it, the floor to go there`;
  }

  #refusal({ action, point, object = 0, refusal = '' }: Aim): string {
    if (action === 'teleport') return teleportRefusal(refusal) ?? '';
    if (action === 'put') return 'Go closer to put it there';
    const { feet } = this.room.you;
    const below = Math.hypot(point[0] - feet[0], point[2] - feet[2]) < ARMS_LENGTH && point[1] - feet[1] < ARMS_LENGTH;
    return `${below ? 'Bend down' : 'Go closer'} to the ${this.room.objects.get(object)?.name}`;
  }
}
