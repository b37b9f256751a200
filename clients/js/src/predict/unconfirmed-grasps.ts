// Tells the loser of a race for an object. The server refuses only a hand that finds the object, and
// by the time that the loser's input arrives, the winner has often moved it away.

import type { RoomEvents } from '../events.js';
import { SIDES } from '../math.js';
import type { EventMessage } from '../net/messages.js';
import type { RoomObject, Side, You } from '../types.js';

export class UnconfirmedGrasps {
  /** `contested` once another user has taken the object. */
  readonly #byHand = new Map<Side, { object: number; seq: number; contested?: boolean }>();

  /** The input `seq` has been predicted. */
  stepped(before: You | undefined, after: You | undefined, seq: number): void {
    for (const hand of SIDES) {
      const object = after?.[hand]?.holding;
      if (object && object !== before?.[hand]?.holding) this.#byHand.set(hand, { object, seq });
    }
  }

  applyEvent({ kind, user, hand, object }: EventMessage, self: number): void {
    for (const [side, grasp] of this.#byHand) {
      if (grasp.object !== object) continue;
      if (user !== self) grasp.contested ||= kind === 'grab';
      else if (hand === side && (kind === 'grab' || kind === 'refused')) this.#byHand.delete(side);
    }
  }

  /** A state covers the inputs up to `seq`. Returns the grasps that it has passed over for another user's. */
  lost(seq: number, objects: ReadonlyMap<number, RoomObject>, self: number, tick: number): RoomEvents['refused'][] {
    return [...this.#byHand].flatMap(([hand, { object, contested, ...grasp }]) => {
      if (grasp.seq > seq) return [];
      this.#byHand.delete(hand);
      const taken = contested || objects.get(object)?.holders.some(({ user }) => user !== self);
      return taken ? { kind: 'refused', tick, user: self, hand, object, reason: 'held' } : [];
    });
  }

  /** A new connection counts its inputs from 1 again. */
  clear(): void {
    this.#byHand.clear();
  }
}
