// The objects that are drawn in your own time: the machines, and others from when your hand takes or
// moves one, until the interpolation has caught up with your release.

import { isNearSocket, isOver, poseIn, socketsOpenTo } from '../assembly.js';
import { mixObject, placementOf, type Placement } from '../interpolate/blend.js';
import type { Drawing } from '../interpolate/drawing.js';
import { EasedObject, MAX_EASED_DISTANCE, remainingOfChange } from '../interpolate/easing.js';
import { distance, positionOf, shifted } from '../math.js';
import type { RoomState } from '../room-state.js';
import type { Vec3 } from '../types.js';
import type { Prediction } from './prediction.js';

// A machine that is blocked was predicted to run on for a round trip, which takes a fast one this far.
export const MAX_EASED_MACHINE = 2.5;
// Seconds over which an object blends back to its interpolated pose. A thrown one loses a round trip in them.
const [BLEND_SECONDS, BLEND_SECONDS_IN_FLIGHT] = [0.15, 0.5];

interface OwnObject {
  placement: Placement;
  readonly eased: EasedObject;
  release?: {
    seq: number;
    /** When the server had applied that input, on its own clock. */
    timestamp?: number;
    falls: boolean;
    /** Another user has joined in carrying it. */
    shared?: boolean;
    /** Seconds of flight until it met something. */
    landed?: number;
    /** Where its ballistic path was in the last frame, on its carrier. */
    lastPose?: Placement['pose'];
    /** The weight of the interpolated pose, from 0 to 1. */
    weight: number;
  };
}

export class OwnObjects {
  readonly #own = new Map<number, OwnObject>();
  /** Of the interpolation: in this frame, and since the one before. */
  #time = NaN;
  #elapsed = 0;
  #last?: Prediction;

  constructor(
    private readonly room: RoomState,
    private readonly drawing: Drawing,
  ) {}

  get ids(): number[] {
    return [...this.#own.keys()];
  }

  /** Applies a new prediction. With `reconciled`, it is of the same input as the last, and a change is a jump. An `idle` user has no machines. */
  update(prediction: Prediction, reconciled: boolean, idle: boolean, now: number): void {
    const placements = new Map([...prediction.placements].filter(([id]) => !idle || !prediction.isMachine(id)));
    for (const [id, placement] of placements) this.#place(id, placement, prediction, reconciled, now);
    for (const [id, own] of this.#own) {
      if (placements.has(id)) continue;
      const shared = prediction.shares(id);
      own.release ??= { seq: prediction.you.seq, falls: !this.#isAtSocket(id, own.placement, prediction), weight: 0, shared, timestamp: shared ? -Infinity : undefined };
      const ballistic = own.release.falls && prediction.state.flying.find(({ object }) => object.id === id);
      if (!ballistic) own.release.falls = false;
      // From its landing it stays in its place on what it landed on.
      else if (own.release.landed === undefined) [own.placement, own.release.landed] = [this.#inFlight(ballistic.object.pose, own.placement, prediction), ballistic.landed];
    }
    this.#last = prediction;
  }

  /** The object has gone, or was put elsewhere by other means than a hand. */
  forget(id: number): void {
    this.#own.delete(id);
  }

  /** A state of this time covers the inputs up to `seq`. */
  confirm(seq: number, timestamp: number): void {
    for (const { release } of this.#own.values()) if (release && release.seq <= seq) release.timestamp ??= timestamp;
  }

  /** Begins a frame, in which the interpolation is at `time`. */
  advance(time: number): void {
    [this.#elapsed, this.#time] = [time - this.#time || 0, time];
  }

  /** Where to draw an object that the interpolation has at `target`. `stairOffset` is what eases the view on stairs. */
  draw(id: number, target: Placement, stairOffset: Vec3, now: number): Placement {
    const own = this.#own.get(id);
    if (!own) return target;
    const { placement, release } = own;
    const drawn = own.eased.apply(this.drawing.place(`own ${id}`, placement), now);
    if (!release) return drawn.value === undefined && !this.#isOnOwn(placement) ? { pose: shifted(drawn.pose, stairOffset, 3) } : drawn;
    // However late the interpolation is, a thrown object gives up no more ground in a frame than it has gained.
    const gained = release.lastPose ? distance(release.lastPose, placement.pose) : 0;
    release.lastPose = placement.pose;
    const weight = this.#advanceBlend(id, release, gained > 0 ? gained / (2 * distance(drawn.pose, target.pose)) : Infinity);
    if (weight < 1) return mixObject(drawn, target, weight);
    this.#own.delete(id);
    return target;
  }

  /** Its carrier is in your hand, and so has the stairs' offset already. */
  #isOnOwn({ carrier = 0 }: Placement): boolean {
    const own = this.#own.get(carrier);
    return own !== undefined && own.placement.value === undefined;
  }

  #place(id: number, placement: Placement, prediction: Prediction, reconciled: boolean, now: number): void {
    const known = this.#own.get(id);
    const isMachine = prediction.isMachine(id);
    const eased = this.#last?.shares(id) ? new EasedObject(MAX_EASED_DISTANCE, remainingOfChange) : (known?.eased ?? new EasedObject(isMachine ? MAX_EASED_MACHINE : MAX_EASED_DISTANCE));
    const jumped = (from: Placement, to: Placement) => eased.jumped(prediction.inWorld(from), prediction.inWorld(to), now);
    const drawn = known && !known.release ? undefined : this.drawing.placementOf(id);
    const { objects } = this.room;
    // An object at rest is drawn where the server has it, so taking it starts no easing.
    const confirmed = () => placementOf(objects.get(id)!, drawn?.carrier, (carrier) => objects.get(carrier)?.pose);
    if (drawn) jumped(drawn, isMachine ? placement : (known?.placement ?? (reconciled ? placement : confirmed())));
    if (known && !(drawn && isMachine) && (reconciled || known.release?.falls)) jumped(known.placement, placement);
    this.#own.set(id, { placement, eased });
  }

  /** It flies in the frame of the ground that it was thrown on, for as long as it is over that. */
  #inFlight(pose: Placement['pose'], { carrier = 0 }: Placement, { poseOf }: Prediction): Placement {
    const ground = this.room.objects.get(carrier);
    return placementOf({ pose }, ground && isOver(ground, poseOf(carrier)!, positionOf(pose)) ? carrier : undefined, poseOf);
  }

  #advanceBlend(id: number, release: NonNullable<OwnObject['release']>, maxStepInFlight: number): number {
    const { timestamp = Infinity, falls, landed, shared } = release;
    const inFlight = falls && landed === undefined;
    const caught = this.room.objects.get(id)?.holders.length;
    // Blending with an interpolation that has yet to land would draw it back along its way.
    const from = timestamp + (caught ? 0 : (landed ?? 0));
    const passed = Math.min(this.#elapsed, Math.max(this.#time - from, 0));
    const step = passed / (inFlight || shared ? BLEND_SECONDS_IN_FLIGHT : BLEND_SECONDS);
    return (release.weight += inFlight && !caught ? Math.min(step, maxStepInFlight) : step);
  }

  #isAtSocket(id: number, placement: Placement, prediction: Prediction): boolean {
    const [object, { pose }] = [this.room.objects.get(id), prediction.inWorld(placement)];
    return !object || socketsOpenTo(object, this.room).some((socket) => isNearSocket(object, pose, socket, poseIn(socket, { get: prediction.poseOf })));
  }
}
