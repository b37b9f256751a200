// A scripted user with two controllers or bare hands, who works by what their own client shows them. Places are in the world.

import assert from 'node:assert/strict';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { UPRIGHT } from '../../support/plain-hand.mjs';
import { act, gap } from '../../support/sdk.mjs';
import { bareHand } from '../../support/sdk-hands.mjs';

const RATE = 30;
const [HAND_SPEED, WRIST_SPEED, WALK_SPEED] = [0.9, 6, 1.2];
/** Just open: straight fingers would push a joint. */
const CURLED = 0.38;
const RESTING = { left: [-0.2, 1.3, 0.02], right: [0.2, 1.3, 0.02] };
const ONE = new Vector3(1, 1, 1);

export const matrixOf = ([x, y, z, ...rotation]) => new Matrix4().compose(new Vector3(x, y, z), new Quaternion(...rotation).normalize(), ONE);

export function poseOf(matrix) {
  const [position, rotation] = [new Vector3(), new Quaternion()];
  matrix.decompose(position, rotation, new Vector3());
  return [...position, ...rotation];
}

export const shifted = (pose, by) => pose.map((value, i) => value + (by[i] ?? 0));

export const angleBetween = (a, b) => new Quaternion(...a.slice(3)).normalize().angleTo(new Quaternion(...b.slice(3)).normalize());

/** Between the two poses' Y axes. */
export const tiltBetween = (...poses) => poses.map((pose) => new Vector3(0, 1, 0).transformDirection(matrixOf(pose))).reduce((a, b) => a.angleTo(b));

/** A turn by `angle` about a line. */
export function turnAbout(point, axis, angle) {
  const toPoint = new Matrix4().makeTranslation(...point);
  return toPoint.clone().multiply(new Matrix4().makeRotationAxis(new Vector3(...axis), angle)).multiply(toPoint.invert());
}

/** The bare hand that pinches where a controller would be, as far as that is squeezed. */
function pinching(side, { grip, squeeze }) {
  const place = matrixOf(grip).multiply(matrixOf([0, 0, 0, ...UPRIGHT]).invert());
  const { joints } = bareHand(side, [0, 0, 0], (squeeze - CURLED) / (1 - CURLED));
  for (let i = 0; i < joints.length; i += 3) new Vector3().fromArray(joints, i).applyMatrix4(place).toArray(joints, i);
  return { joints };
}

export class Fitter {
  /** In tracking space, so that they come along on a walk. */
  hands = Object.fromEntries(Object.entries(RESTING).map(([side, at]) => [side, { grip: [...at, ...UPRIGHT], squeeze: CURLED, trigger: 0 }]));

  bare = false;

  constructor(room) {
    this.room = room;
  }

  /** As the server last told it. */
  object(name) {
    return [...this.room.objects.values()].find((object) => object.name === name);
  }

  /** As it is drawn. */
  seen(name) {
    return this.room.view().objects.get(this.object(name).id);
  }

  /** A point of an object, given in its own frame. */
  pointOn(name, point) {
    return new Vector3(...point).applyMatrix4(matrixOf(this.seen(name))).toArray();
  }

  get feet() {
    return this.room.view().you.feet;
  }

  /** `frame(progress)` may move the hands, and return more of the input. */
  play(seconds, frame = () => {}) {
    const hand = (side) => (this.bare ? pinching(side, this.hands[side]) : { ...this.hands[side] });
    return act(this.room, seconds, (progress) => ({ ...frame(progress), left: hand('left'), right: hand('right') }), { rate: RATE });
  }

  async waitFor(condition, seconds = 3) {
    for (let waited = 0; !condition(); waited += 1 / RATE) {
      assert.ok(waited < seconds, `gave up waiting for ${condition}`);
      await this.play(1 / RATE);
    }
  }

  /** Until the server has answered all that was done so far. */
  catchUp() {
    const { seq } = this.room;
    return this.waitFor(() => this.room.you.seq >= seq);
  }

  /** By stick, in straight lines, and must arrive. */
  async walk(route, speed = WALK_SPEED) {
    for (const [x, z] of route) {
      const [dx, dz] = [x - this.feet[0], z - this.feet[2]];
      const seconds = Math.max(1, Math.ceil((Math.hypot(dx, dz) / speed) * RATE)) / RATE;
      await this.play(seconds, () => ({ move: [dx / seconds, dz / seconds] }));
      assert.ok(gap([this.feet[0], this.feet[2]], [x, z]) < 0.05, `walked to [${this.feet}], and not to [${x}, ${z}]`);
    }
  }

  async faceNorth() {
    await this.play(0.1);
    await this.play(0, () => ({ turn: -this.room.view().rig.yaw }));
  }

  get #rig() {
    const { origin, yaw } = this.room.view().rig;
    return new Matrix4().makeRotationY(yaw).setPosition(...origin);
  }

  /** Takes the hands through `motion(progress)`, a matrix that acts in the world. */
  move(sides, seconds, motion) {
    const rig = this.#rig;
    const starts = sides.map((side) => rig.clone().multiply(matrixOf(this.hands[side].grip)));
    const toTracking = rig.invert();
    return this.play(seconds, (progress) => {
      const smooth = progress * progress * (3 - 2 * progress);
      sides.forEach((side, i) => (this.hands[side].grip = poseOf(toTracking.clone().multiply(motion(smooth)).multiply(starts[i]))));
    });
  }

  shift(by, sides = ['right'], speed = HAND_SPEED) {
    return this.move(sides, 0.1 + Math.hypot(...by) / speed, (share) => new Matrix4().makeTranslation(...by.map((value) => value * share)));
  }

  /** Moves the hands as one with something that goes from one pose to another. */
  #steer(from, to, sides, speed = HAND_SPEED) {
    const back = matrixOf(from).invert();
    const seconds = 0.1 + Math.max(gap(from.slice(0, 3), to.slice(0, 3)) / speed, angleBetween(from, to) / WRIST_SPEED);
    return this.move(sides, seconds, (share) => {
      const position = new Vector3(...from).lerp(new Vector3(...to), share);
      return new Matrix4().compose(position, new Quaternion(...from.slice(3)).slerp(new Quaternion(...to.slice(3)), share).normalize(), ONE).multiply(back);
    });
  }

  #handAt(side) {
    return poseOf(this.#rig.multiply(matrixOf(this.hands[side].grip)));
  }

  /** Puts an upright hand at a point. */
  reach(point, side = 'right') {
    return this.#steer(this.#handAt(side), [...point, ...poseOf(this.#rig.multiply(matrixOf([0, 0, 0, ...UPRIGHT]))).slice(3)], [side]);
  }

  /** The hand comes from the south, since a fitter faces north, unless `from` says otherwise. */
  async closeOn(point, side = 'right', from = [0, 0, 0.14]) {
    await this.reach(shifted(point, from), side);
    await this.reach(point, side);
    await this.play(0.25, (progress) => void (this.hands[side].squeeze = Math.min(1, this.bare ? CURLED + progress : 1)));
  }

  /** `point` is in the object's frame. */
  async take(name, point, side = 'right') {
    await this.closeOn(this.pointOn(name, point), side);
    const held = this.room.objects.get(this.room.view().you[side].holding);
    assert.equal(held?.name, name, `the ${side} hand should have the ${name}`);
  }

  open(side) {
    this.hands[side].squeeze = CURLED;
  }

  /** Opens the hands once they are still, and draws them back. */
  async letGo(sides = ['right']) {
    await this.play(0.1);
    for (const side of sides) this.open(side);
    await this.play(0.1);
    await this.shift([0, 0.02, 0.12], sides);
    for (const side of sides) await this.reach(new Vector3(...RESTING[side]).applyMatrix4(this.#rig).toArray(), side);
  }

  /** Takes what is held through these poses, making up at each for how it lies in the hand. */
  async bring(name, poses, sides = ['right'], speed = HAND_SPEED) {
    for (const pose of poses) await this.#steer(this.seen(name), pose, sides, speed);
  }

  /** With the wrist, about the axis of a jointed object. */
  turn(name, angle, speed = WRIST_SPEED) {
    const { anchor, axis } = this.object(name).joint;
    const [point, direction] = [this.pointOn(name, anchor), new Vector3(...axis).transformDirection(matrixOf(this.seen(name))).toArray()];
    return this.move(['right'], 0.1 + Math.abs(angle) / speed, (share) => turnAbout(point, direction, angle * share));
  }

  /** Takes a jointed object at a point in its frame, moves it by `change`, and lets go. */
  async work(name, point, change, speed) {
    await this.take(name, point);
    const { type, axis } = this.object(name).joint;
    if (type === 'slider') await this.shift(new Vector3(...axis).transformDirection(matrixOf(this.seen(name))).multiplyScalar(change).toArray(), ['right'], speed);
    else await this.turn(name, change, speed);
    await this.letGo();
  }
}
