// The objects that are drawn in your own time: from when your hand takes or moves one, until the
// interpolation has caught up with your release.

import { mixObject, placementOf, type Placement } from '../interpolate/blend.js';
import type { Interpolated } from '../interpolate/interpolation.js';
import { distance, middleOf, shifted } from '../math.js';
import type { ObjectUpdate } from '../net/messages.js';
import { socketsOpenTo } from '../sockets.js';
import type { RoomObject, Socket, Vec3 } from '../types.js';
import { EasedObject } from './easing.js';
import type { PredictedState } from './solver.js';

// Seconds over which an object blends back to its interpolated pose. A thrown one loses a round trip in them.
const [BLEND_SECONDS, BLEND_SECONDS_IN_FLIGHT] = [0.15, 0.5];

interface OwnObject {
  placement: Placement;
  readonly eased: EasedObject;
  /** Where it was last drawn, while it is blending back. */
  drawn?: Placement;
  release?: {
    seq: number;
    /** When the server had applied that input, on its own clock. */
    timestamp?: number;
    falls: boolean;
    /** Seconds of flight until it met something. */
    landed?: number;
    /** Where its ballistic path was in the last frame. */
    lastPose?: Placement['pose'];
    /** The weight of the interpolated pose, from 0 to 1. */
    weight: number;
  };
}

export class OwnObjects {
  readonly #own = new Map<number, OwnObject>();
  #interpolated?: Interpolated;

  constructor(
    private readonly objects: ReadonlyMap<number, RoomObject>,
    private readonly sockets: ReadonlyMap<string, Socket>,
  ) {}

  /** Applies a new prediction. With `reconciled`, it is of the same input as the last, and a change is a jump. */
  update({ you, objects, flying }: PredictedState, reconciled: boolean, now: number): void {
    for (const update of objects) this.#place(update, reconciled, now);
    for (const [id, own] of this.#own) {
      if (objects.some((update) => update.id === id)) continue;
      own.release ??= { seq: you.seq, falls: !this.#isAtSocket(id, own.placement), weight: 0 };
      const ballistic = own.release.falls && flying.find(({ object }) => object.id === id);
      if (ballistic) [own.placement, own.release.landed] = [{ pose: ballistic.object.pose }, ballistic.landed];
      else own.release.falls = false;
    }
  }

  /** The object has gone, or was put elsewhere by other means than a hand. */
  forget(id: number): void {
    this.#own.delete(id);
  }

  /** A state of this time covers the inputs up to `seq`. */
  confirm(seq: number, timestamp: number): void {
    for (const { release } of this.#own.values()) if (release && release.seq <= seq) release.timestamp ??= timestamp;
  }

  /** Replaces the poses of these objects in `interpolated`. `stairOffset` is what eases the view on stairs. */
  draw(interpolated: Interpolated, stairOffset: Vec3, now: number): void {
    const elapsed = interpolated.time - (this.#interpolated?.time ?? interpolated.time);
    this.#interpolated = interpolated;
    for (const [id, own] of this.#own) {
      let drawn = own.eased.apply(own.placement, now);
      if (own.release) {
        const target = interpolated.objects.get(id) ?? drawn;
        // However late the interpolation is, a thrown object gives up no more ground in a frame than it has gained.
        const gained = own.release.lastPose ? distance(own.release.lastPose, drawn.pose) : 0;
        own.release.lastPose = drawn.pose;
        const maxStep = gained > 0 ? gained / (2 * distance(drawn.pose, target.pose)) : Infinity;
        const weight = this.#advanceBlend(id, own.release, interpolated.time, elapsed, maxStep);
        if (weight >= 1) {
          this.#own.delete(id);
          continue;
        }
        drawn = own.drawn = mixObject(drawn, target, weight);
      } else if (!drawn.joint) {
        drawn = { pose: shifted(drawn.pose, stairOffset, 3) };
      }
      interpolated.objects.set(id, drawn);
    }
  }

  #place({ id, pose, value }: ObjectUpdate, reconciled: boolean, now: number): void {
    const confirmed = this.objects.get(id);
    if (!confirmed) return;
    const placement = { pose, value, joint: confirmed.joint };
    const known = this.#own.get(id);
    const eased = known?.eased ?? new EasedObject();
    const drawn = known ? known.release && known.drawn : this.#interpolated?.objects.get(id);
    // An object at rest is drawn where the server has it, so taking it starts no easing.
    if (drawn) eased.jumped(drawn, known?.placement ?? (reconciled ? placement : placementOf(confirmed)), now);
    if (known && (reconciled || known.release?.falls)) eased.jumped(known.placement, placement, now);
    this.#own.set(id, { placement, eased });
  }

  #advanceBlend(id: number, release: NonNullable<OwnObject['release']>, time: number, elapsed: number, maxStepInFlight: number): number {
    const { timestamp = Infinity, falls, landed } = release;
    const inFlight = falls && landed === undefined;
    const caught = this.objects.get(id)?.holders.length;
    // Blending with an interpolation that has yet to land would draw it back along its way.
    const from = timestamp + (caught ? 0 : (landed ?? 0));
    const passed = Math.min(elapsed, Math.max(time - from, 0));
    const step = passed / (inFlight ? BLEND_SECONDS_IN_FLIGHT : BLEND_SECONDS);
    return (release.weight += inFlight && !caught ? Math.min(step, maxStepInFlight) : step);
  }

  #isAtSocket(id: number, { pose }: Placement): boolean {
    const object = this.objects.get(id)!;
    const middle = middleOf(object, pose);
    return socketsOpenTo(object, this.objects, this.sockets).some(
      ({ position, radius }) => Math.min(distance(pose, position), distance(middle, position)) <= radius,
    );
  }
}
