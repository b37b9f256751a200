// The desktop's gesture with what is too heavy for one hand. Both take hold and go along with the user, and
// the server decides whether that lifts the thing or drags it.

import { gestures, isNearSocket, massOf, poseIn, socketsOpenTo, type RoomObject } from 'holdfast-client';
import { matrixOf } from 'holdfast-client/three';
import { MathUtils } from 'three';
import { ease, pointOf, toVec3 } from '../math.js';
import type { Arms, Gesture, Ongoing } from './arms.js';
import type { Grasp } from './crosshair.js';

const HAND_GAP = 0.12;
// It is lifted by the first, and by so many more metres for each radian that the user then looks up.
const [LIFT, LIFT_PER_RADIAN, MOST_LIFT] = [0.12, 0.8, 1];
const LIFT_LAG = 0.2;
const LOWERING_SPEED = 0.6;
// The user does not walk on from a thing that lags by this much.
const LEASH = 0.35;
const GRASP_SECONDS = 0.5;

export class HaulGesture implements Ongoing {
  #hauling = false;

  constructor(
    private readonly arms: Arms,
    private readonly object: RoomObject,
  ) {}

  get hint(): string {
    if (!this.#hauling) return '';
    const { name } = this.object;
    return this.#isLifted ? `Walk to carry the ${name}, and look up to raise it · Click to set it down` : `The ${name} is too heavy: walk to drag it, or get help · Click to let go`;
  }

  stop(): void {
    this.#hauling = false;
  }

  *gesture(grasp: Grasp): Gesture {
    const { arms, object } = this;
    const { left, right } = arms;
    const toOwn = matrixOf(right.poseOf(grasp.object) ?? object.pose).invert();
    const across = arms.fromView(1, 0, 0).transformDirection(toOwn).projectOnPlane(grasp.outward).setLength(HAND_GAP / 2);
    const reaches = [left, right].map((hand, side) => gestures.reachFor(hand, grasp.object, toVec3(grasp.point.clone().addScaledVector(across, side ? 1 : -1)), toVec3(grasp.outward)));
    while (reaches.map((reach) => reach.next().done).includes(false)) yield;
    left.squeeze = right.squeeze = 1;
    yield* arms.wait(GRASP_SECONDS, () => left.held !== undefined && right.held !== undefined);
    for (const hand of [left, right]) if (hand.held !== object.id) hand.relax();
    if (this.#holding) yield* this.#haul();
    else arms.notify(`You missed the ${object.name}. Try from closer, or from another side`);
    left.squeeze = right.squeeze = 0;
    yield* arms.wait(GRASP_SECONDS, () => !this.#holding);
    left.tracked = left.placed = false;
    yield* arms.retract();
  }

  get #holding(): boolean {
    return [this.arms.left.held, this.arms.right.held].includes(this.object.id);
  }

  get #isLifted(): boolean {
    const { room } = this.arms;
    const own = [this.arms.left, this.arms.right].filter(({ held }) => held === this.object.id).length;
    return massOf(this.object, room.objects) <= room.strength * (own + this.object.holders.filter(({ user }) => user !== room.id).length);
  }

  *#haul(): Gesture {
    const { arms, object } = this;
    const hands = [arms.left, arms.right].filter(({ held }) => held === object.id);
    const pose = () => arms.right.poseOf(object.id) ?? object.pose;
    const onObject = pointOf(hands[0].grip).applyMatrix4(matrixOf(pose()).invert());
    const lag = () => pointOf(hands[0].grip).sub(onObject.clone().applyMatrix4(matrixOf(pose())));
    const raise = (by: number) => hands.forEach(({ position }) => (position.y += by));
    const { pitch } = arms;
    this.#hauling = true;
    for (let lift = 0; this.#hauling && this.#holding; yield) {
      const wanted = this.#isLifted ? MathUtils.clamp(LIFT + LIFT_PER_RADIAN * (arms.pitch - pitch), -MOST_LIFT, MOST_LIFT) : 0;
      const by = (wanted - lift) * ease(arms.dt, LIFT_LAG);
      lift += by;
      raise(by);
      if (lag().setY(0).length() > LEASH) arms.barred = lag().setY(0).normalize();
    }
    this.#hauling = false;
    const atSocket = socketsOpenTo(object, arms.room).some((socket) => isNearSocket(object, pose(), socket, poseIn(socket, arms.view.objects)));
    // It stands on something once it no longer follows the hands down.
    for (; !atSocket && this.#holding && this.#isLifted && lag().y > -LIFT && hands[0].position.y > 0; yield) raise(-LOWERING_SPEED * arms.dt);
  }
}
