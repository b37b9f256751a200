// Follows one of the user's hands from frame to frame, among the sources that may stand for it.

import { compose, distance } from '../math.js';
import type { BareHand, Controller, Pointer, Pose, Side, Vec3 } from '../types.js';
import { controllerOf, isInUse, readController, readHand } from './sources.js';

type Tracked = BareHand | Controller;

// As long as the server keeps the hold of a hand that is not tracked.
const LOST_SECONDS = 1;
// A wrist that is this far from a controller has put it down.
const APART = 0.25;
// A hand that is this far from where it waited would throw what it holds, if that counted as motion.
const JUMP_DISTANCE = 0.05;

const positionOf = (hand: Tracked) => ('grip' in hand ? hand.grip : hand.joints).slice(0, 3) as unknown as Vec3;

function moved(hand: Tracked, change: Pose): Tracked {
  if ('grip' in hand) return { ...hand, grip: compose(change, hand.grip) };
  const at = (joint: number) => compose(change, [hand.joints[3 * joint], hand.joints[3 * joint + 1], hand.joints[3 * joint + 2], 0, 0, 0, 1]);
  return { ...hand, joints: Array.from({ length: hand.joints.length / 3 }, (_, joint) => at(joint).slice(0, 3)).flat() };
}

export class HandReader {
  /** The hand as it was last seen, until it has been lost for good. */
  #last?: Tracked;
  #lostFor = 0;
  #waited = false;

  constructor(private readonly side: Side) {}

  /** `pointer` is this side's, if it has one, and `dt` the seconds since the last frame. */
  read(frame: XRFrame, space: XRReferenceSpace, pointer: Pointer | undefined, dt: number): Tracked | undefined {
    const hand = this.#choose(frame, space) ?? (pointer?.grip && { grip: pointer.grip, squeeze: 0, trigger: Number(pointer.pressed) });
    const jumped = this.#waited && hand && this.#last && distance(positionOf(hand), positionOf(this.#last)) > JUMP_DISTANCE;
    this.#waited = false;
    this.#lostFor = hand ? 0 : this.#lostFor + dt;
    this.#last = hand ?? (this.#lostFor < LOST_SECONDS ? this.#last : undefined);
    return jumped ? undefined : hand;
  }

  /** While the system has the hand, it waits as it was. The gesture for a menu may have hidden it a moment before. */
  wait(): Tracked | undefined {
    this.#waited = true;
    return this.#last;
  }

  /** The tracking space has jumped, and `change` takes the old one to the new. */
  recenter(change: Pose): void {
    this.#last &&= moved(this.#last, change);
  }

  forget(): void {
    this.#last = undefined;
  }

  /** A change between a bare hand and a controller ends a hold, so it takes a clear sign. */
  #choose(frame: XRFrame, space: XRReferenceSpace): Tracked | undefined {
    const skeleton = [...frame.session.inputSources].find(({ handedness, hand }) => handedness === this.side && hand)?.hand;
    const source = controllerOf(frame.session, this.side);
    const bare = skeleton && readHand(frame, skeleton, space);
    const controller = source && readController(frame, source, space);
    const last = this.#last;
    if (controller && isInUse(source)) return controller;
    if (!last) return bare ?? controller;
    if ('joints' in last) return bare ?? (controller && !skeleton && distance(positionOf(last), controller.grip) < APART ? controller : undefined);
    if (!controller) return last.squeeze > 0 || last.trigger > 0 ? undefined : bare;
    return bare && distance(positionOf(bare), controller.grip) > APART ? bare : controller;
  }
}
