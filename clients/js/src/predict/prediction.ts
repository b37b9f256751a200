// One of the solver's predictions, with where that puts every object: what is solid for you.

import { movedBody, movedHand, placementOf, type BodyHand, type Placement, type Poses } from '../interpolate/blend.js';
import { compose, distance, headingOf, levelOf, motion, poseAt, relative, SIDES, transform } from '../math.js';
import type { Pose, RoomObject, You } from '../types.js';
import type { PredictedState } from './solver.js';

export type PredictedYou = You & { left?: BodyHand; right?: BodyHand };

/** The rig stays upright, so `by` is a shift and a turn about the vertical. */
export function movedYou<T extends PredictedYou>(you: T, by: Pose): T {
  return { ...movedBody(you, by), origin: transform(by, you.origin), yaw: you.yaw + headingOf(by) };
}

export class Prediction {
  readonly you: PredictedYou;
  /** The pose of your ground. */
  readonly frame?: Pose;
  /** What your hands hold or have just moved, and the machines. */
  readonly placements = new Map<number, Placement>();
  readonly #poses = new Map<number, Pose | undefined>();
  /** Each in its carrier's frame. */
  readonly #machines: Map<number, Pose>;

  constructor(
    readonly state: PredictedState,
    private readonly objects: ReadonlyMap<number, RoomObject>,
  ) {
    const { you, machines } = state;
    this.#machines = new Map(machines.map(({ id, pose }) => [id, pose]));
    const own = state.objects.filter(({ id }) => objects.has(id) && !this.shares(id));
    for (const { id, pose } of own) this.#poses.set(id, pose);
    for (const { id, value } of machines) {
      const object = objects.get(id);
      if (object) this.placements.set(id, placementOf({ pose: this.poseOf(id)!, value, joint: object.joint }, object.carrier, this.poseOf));
    }
    for (const { id, pose, value, carrier } of own) {
      const object = objects.get(id)!;
      const on = carrier ?? (value === undefined ? you.ground : object.carrier);
      this.placements.set(id, placementOf({ pose, value, joint: object.joint }, on === id ? undefined : on, this.poseOf));
    }
    this.frame = this.poseOf(you.ground ?? 0);
    this.you = { ...you, left: this.#onHeld(you.left), right: this.#onHeld(you.right) };
  }

  /** In the world. What is not predicted is where the server last had it on its carrier. */
  readonly poseOf: Poses = (id) => {
    const object = this.objects.get(id);
    if (!object || this.#poses.has(id)) return this.#poses.get(id);
    this.#poses.set(id, object.pose);
    const carrier = this.objects.get(object.carrier ?? (this.shares(id) ? this.state.you.ground : 0) ?? 0);
    const local = this.#machines.get(id);
    const frame = carrier && this.poseOf(carrier.id)!;
    const pose = frame && (local || frame !== carrier.pose) ? compose(frame, local ?? relative(carrier.pose, object.pose)) : (local ?? object.pose);
    this.#poses.set(id, pose);
    return pose;
  };

  readonly valueOf = (id: number): number | undefined => (this.placements.get(id) ?? this.objects.get(id))?.value;

  isMachine(id: number): boolean {
    return this.#machines.has(id);
  }

  /** Whether you carry it with others. */
  shares(id: number): boolean {
    return this.state.shared.some((shared) => shared.id === id);
  }

  /** A placement of any moment, on its carrier as that is now, in the world. */
  inWorld({ pose, value, joint, carrier = 0, frame }: Placement): Placement {
    return { pose: frame ? compose(this.poseOf(carrier) ?? frame, pose) : pose, value, joint };
  }

  /** You, had you only been carried from this prediction to a `later` one: by your ground, and a hand by what it is on. */
  carriedTo(later: Prediction): PredictedYou {
    const { you, frame } = this;
    const [standing, ground] = [poseAt(you.feet), later.poseOf(you.ground ?? 0)];
    const carried = frame && ground ? movedYou(you, motion(standing, levelOf(compose(motion(frame, ground), standing)))) : { ...you };
    for (const side of SIDES) {
      const hand = you[side];
      const held = hand?.on && later.poseOf(hand.holding!);
      if (held) carried[side] = movedHand(hand, motion(hand.on!, held));
    }
    return carried;
  }

  /** The farthest that the head, a wrist or an object in hand is elsewhere in a `later` one, other than by being carried. */
  displacement(later: Prediction): number {
    const you = this.carriedTo(later);
    const wrists = SIDES.map((side) => [you[side]?.wrist, later.you[side]?.wrist]);
    const objects = later.state.objects.map(({ id }) => [this, later].map(({ placements }) => placements.get(id)).map((placed) => placed && later.inWorld(placed).pose));
    return Math.max(...[[you.head, later.you.head], ...wrists, ...objects].map(([a, b]) => (a && b ? distance(a, b) : 0)));
  }

  /** A hand cannot move these by itself: what it shares, and a joint's carrier. */
  #onHeld(hand?: BodyHand): BodyHand | undefined {
    const id = hand?.holding ?? 0;
    const placement = this.placements.get(id);
    return hand && (this.shares(id) || (placement?.joint && placement.carrier)) ? { ...hand, on: this.poseOf(id) } : hand;
  }
}
