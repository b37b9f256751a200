// Your own body as it is drawn: the solver's prediction, with its jumps eased.

import type { RoomEvents } from '../events.js';
import { distance, shifted } from '../math.js';
import type { Hand, Vec3, View, You } from '../types.js';
import { EasedPoint, MAX_EASED_DISTANCE } from './easing.js';
import type { PredictedState } from './solver.js';

const SIDES = ['left', 'right'] as const;
// A smaller rise in one frame is a slope, and no jolt.
const MIN_STEP = 0.02;
// However fast the stairs are taken, the view keeps within this of the head.
const MAX_STAIR_OFFSET = 0.45;
// A cut that the page did not ask for comes out of black, in this many seconds.
const BLINK_SECONDS = 0.4;

/** 0 stands for the static scene. */
function touchedBy(hand?: Hand): readonly number[] {
  return hand?.touched?.length ? hand.touched : hand?.touching?.length ? [0] : [];
}

export function newTouches(before: You, after: You): RoomEvents['touch'][] {
  return SIDES.flatMap((hand) =>
    touchedBy(after[hand])
      .filter((id) => !touchedBy(before[hand]).includes(id) && id !== before[hand]?.holding)
      .map((id) => (id ? { hand, object: id } : { hand })),
  );
}

/** The farthest that the head, a wrist or a held object is from where it was. */
export function maxDisplacement(before: PredictedState, after: PredictedState): number {
  const wrists = SIDES.map((side) => [before.you[side]?.wrist, after.you[side]?.wrist]);
  const objects = after.objects.map(({ id, pose }) => [before.objects.find((old) => old.id === id)?.pose, pose]);
  return Math.max(...[[before.you.head, after.you.head], ...wrists, ...objects].map(([a, b]) => (a && b ? distance(a, b) : 0)));
}

function shiftedHand(hand: Hand | undefined, by: Vec3): Hand | undefined {
  return hand && { ...hand, joints: hand.joints && shifted(hand.joints, by), wrist: shifted(hand.wrist, by, 3) };
}

export class OwnBody {
  readonly #rig = new EasedPoint();
  readonly #hands = { left: new EasedPoint(), right: new EasedPoint() };
  /** Takes the view, and everything in it that is yours, smoothly over a step. */
  readonly #stairs = new EasedPoint();
  #blinkedAt = -Infinity;

  /** A frame has been predicted. With `teleport`, it asked for one. */
  stepped(before: You, after: You, teleport: boolean, now: number): void {
    if (teleport || before.epoch !== after.epoch) return this.#cut();
    const [from, to] = [before.feet[1], after.feet[1]];
    if (!before.grounded || !after.grounded || Math.abs(to - from) <= MIN_STEP) return;
    const [, stairOffset] = this.stairOffset(now);
    const wanted = Math.min(Math.max(stairOffset + from - to, -MAX_STAIR_OFFSET), MAX_STAIR_OFFSET);
    this.#stairs.jumped([0, wanted, 0], [0, stairOffset, 0], now);
  }

  /** The same frame has been predicted again, from a newer state. */
  reconciled(before: You, after: You, now: number): void {
    if (before.epoch !== after.epoch || before.yaw !== after.yaw || distance(before.head, after.head) > MAX_EASED_DISTANCE) {
      this.blink(now);
      return this.#cut();
    }
    this.#rig.jumped(before.origin, after.origin, now);
    for (const side of SIDES) {
      const [from, to] = [before[side], after[side]];
      if (from && to) this.#hands[side].jumped(from.wrist, to.wrist, now);
    }
  }

  /** The view comes out of black. */
  blink(now: number): void {
    this.#blinkedAt = now;
  }

  stairOffset(now: number): Vec3 {
    return this.#stairs.at(now);
  }

  view(you: You, now: number): Pick<View, 'rig' | 'fade' | 'grounded' | 'bump' | 'you'> {
    const stairOffset = this.stairOffset(now);
    const by = shifted(this.#rig.at(now), stairOffset);
    const [left, right] = SIDES.map((side) => shiftedHand(you[side], shifted(this.#hands[side].at(now), stairOffset)));
    const { grounded, bump } = you;
    const fade = Math.max(you.fade, 1 - (now - this.#blinkedAt) / BLINK_SECONDS);
    const avatar = { head: shifted(you.head, by, 3), feet: shifted(you.feet, by), left, right };
    return { rig: { origin: shifted(you.origin, by), yaw: you.yaw }, fade, grounded, bump, you: avatar };
  }

  #cut(): void {
    for (const eased of [this.#rig, this.#stairs, this.#hands.left, this.#hands.right]) eased.cut();
  }
}
