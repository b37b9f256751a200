// The desktop's gesture with what is too heavy for one hand, or hangs from a crane. The hands take hold and go
// along with the user, and the server decides how far the thing follows.

import { gestures, isLoose, isNearSocket, massOf, poseIn, socketsOpenTo, type RoomObject } from 'holdfast-client';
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
// The hands do not go on from a thing that lags by this much. A joint slips from them sooner.
const [LEASH, JOINT_LEASH] = [0.35, 0.12];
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
    if (!isLoose(this.object)) return `Walk to lead the ${name}, and look up or down to move it so · Click to let go`;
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
    const hands = isLoose(object) ? [left, right] : [right];
    const reaches = hands.map((hand, i) => gestures.reachFor(hand, grasp.object, toVec3(grasp.point.clone().addScaledVector(across, 2 * i + 1 - hands.length)), toVec3(grasp.outward)));
    while (reaches.map((reach) => reach.next().done).includes(false)) yield;
    for (const hand of hands) hand.squeeze = 1;
    yield* arms.wait(GRASP_SECONDS, () => hands.every(({ held }) => held !== undefined));
    for (const hand of hands) if (hand.held !== object.id) hand.relax();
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
    return !isLoose(this.object) || massOf(this.object, room.objects) <= room.strength * (own + this.object.holders.filter(({ user }) => user !== room.id).length);
  }

  *#haul(): Gesture {
    const { arms, object } = this;
    const hands = [arms.left, arms.right].filter(({ held }) => held === object.id);
    const pose = () => arms.right.poseOf(object.id) ?? object.pose;
    const onObject = pointOf(hands[0].grip).applyMatrix4(matrixOf(pose()).invert());
    const lag = () => pointOf(hands[0].grip).sub(onObject.clone().applyMatrix4(matrixOf(pose())));
    const raise = (by: number) => hands.forEach(({ position }) => (position.y += by));
    const [{ pitch }, leash] = [arms, isLoose(object) ? LEASH : JOINT_LEASH];
    this.#hauling = true;
    for (let lift = 0; this.#hauling && this.#holding; yield) {
      const wanted = this.#isLifted ? MathUtils.clamp((isLoose(object) ? LIFT : 0) + LIFT_PER_RADIAN * (arms.pitch - pitch), -MOST_LIFT, MOST_LIFT) : 0;
      const eased = (wanted - lift) * ease(arms.dt, LIFT_LAG);
      const by = Math.sign(eased) * lag().y > leash ? 0 : eased;
      lift += by;
      raise(by);
      if (lag().setY(0).length() > leash) arms.barred = lag().setY(0).normalize();
    }
    this.#hauling = false;
    if (!isLoose(object)) return;
    const atSocket = socketsOpenTo(object, arms.room).some((socket) => isNearSocket(object, pose(), socket, poseIn(socket, arms.view.objects)));
    // It stands on something once it no longer follows the hands down.
    for (; !atSocket && this.#holding && this.#isLifted && lag().y > -LIFT && hands[0].position.y > 0; yield) raise(-LOWERING_SPEED * arms.dt);
  }
}
