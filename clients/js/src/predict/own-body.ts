// Your own body as it is drawn: the solver's prediction, with its jumps eased.

import type { RoomEvents } from '../events.js';
import { EasedPoint, MAX_EASED_DISTANCE } from '../interpolate/easing.js';
import { distance, shifted, SIDES } from '../math.js';
import type { Hand, Vec3, You } from '../types.js';

// A smaller rise in one frame is a slope, and no jolt.
const MIN_STEP = 0.02;
// However fast the stairs are taken, the view keeps within this of the head.
const MAX_STAIR_OFFSET = 0.45;
// Radians. On ground that turns, a yaw that is predicted again differs by rounding.
const SAME_YAW = 1e-3;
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

function shiftedHand(hand: Hand | undefined, by: Vec3): Hand | undefined {
  return hand && { ...hand, joints: hand.joints && shifted(hand.joints, by), wrist: shifted(hand.wrist, by, 3) };
}

export class OwnBody {
  readonly #rig = new EasedPoint();
  readonly #hands = { left: new EasedPoint(), right: new EasedPoint() };
  /** Takes the view, and everything in it that is yours, smoothly over a step. */
  readonly #stairs = new EasedPoint();
  #blinkedAt = -Infinity;

  /** A frame has been predicted. With `teleport`, it asked for one. Here and below, `before` has been carried along by the ground. */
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
    const turned = Math.abs(Math.sin((after.yaw - before.yaw) / 2)) > SAME_YAW / 2;
    if (before.epoch !== after.epoch || turned || distance(before.head, after.head) > MAX_EASED_DISTANCE) {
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

  view(you: You, now: number): You {
    const stairOffset = this.stairOffset(now);
    const by = shifted(this.#rig.at(now), stairOffset);
    const [left, right] = SIDES.map((side) => shiftedHand(you[side], shifted(this.#hands[side].at(now), stairOffset)));
    const fade = Math.max(you.fade, 1 - (now - this.#blinkedAt) / BLINK_SECONDS);
    return { ...you, origin: shifted(you.origin, by), head: shifted(you.head, by, 3), feet: shifted(you.feet, by), left, right, fade };
  }

  #cut(): void {
    for (const eased of [this.#rig, this.#stairs, this.#hands.left, this.#hands.right]) eased.cut();
  }
}
