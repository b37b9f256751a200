// Turns an input's pointers into what the protocol has: hands that take and put down, and teleports.

import { changeOfSpace, compose, levelOf, positionOf, relative, SIDES } from '../math.js';
import type { Aim, Input, Pointer, Pose, Side } from '../types.js';
import { RemoteHand, rigPose, type PointerFrame, type Ways } from './remote-hand.js';
import { findFloor, findTarget, isAtObject, pointNow, type PredictedRoom, type Target } from './targets.js';

// As long as the server keeps the hold of a hand that is not tracked.
const LOST_SECONDS = 1;
// A select hand that acts at a distance looks closed, but not so far that it takes what it passes.
const PINCHING = 0.5;

/** What a press is for is settled when it begins. */
interface Press {
  pointer: Pointer;
  lostFor: number;
  target?: Target;
  /** The hand that it drags. */
  hand?: RemoteHand;
  /** The real hand is at an object, and takes it as a controller would. */
  direct?: boolean;
}

export class Pointing {
  aims: Aim[] = [];
  readonly #presses = new Map<Pointer['id'], Press>();
  readonly #hands = new Map<Side, RemoteHand>();
  readonly #ways: Ways = new WeakMap();
  #head?: Pose;

  /** The input with what its pointers do. An input that has no list of them ends whatever they were doing. */
  apply(input: Input, dt: number, room: PredictedRoom | undefined): Input {
    const { head, pointers, recenter, blurred } = input;
    if (recenter && this.#head) this.#recenter(changeOfSpace(this.#head, head));
    this.#head = head;
    this.aims = [];
    if (!pointers || !room) {
      this.#presses.clear();
      this.#hands.clear();
      return input;
    }
    const output = { ...input };
    const frame = { room, dt, head };
    if (blurred) this.#interrupt();
    for (const pointer of pointers) this.#use(pointer, frame, output);
    this.#expireLost(pointers, dt);
    for (const [side, hand] of this.#hands) {
      if (!blurred) hand.step({ ...frame, realGrip: pointers.find((pointer) => pointer.side === side)?.grip });
      if (hand.done || (!blurred && hasRealHand(side, input))) this.#hands.delete(side);
      else output[side] = hand.controller;
      const other = side === 'left' ? 'right' : 'left';
      if (hand.helper && this.#hands.has(side) && !this.#hands.has(other) && !input[other]) output[other] = hand.helper;
    }
    return output;
  }

  #use(pointer: Pointer, frame: PointerFrame, output: Input): void {
    const { room } = frame;
    const { id, pressed, side } = pointer;
    const ray = compose(rigPose(room), pointer.ray);
    const press = this.#presses.get(id) ?? this.#consider(pointer, ray, room);
    const [begins, ends] = [pressed && !this.#presses.has(id), !pressed && this.#presses.has(id)];
    if (begins) this.#begin(press, frame, output);
    if (press.hand) press.hand.follow(press.lostFor > 0 ? pointer : press.pointer, pointer);
    // Letting go jogs the hand, so the last frame's aim stands.
    else if (pressed && press.target?.action === 'teleport') press.target = findFloor(room, ray) ?? { ...press.target, refusal: 'no_floor' };
    if (ends) press.hand?.release();
    if (ends && press.target?.action === 'teleport' && !press.target.refusal) output.teleport ??= pointNow(room, press.target);

    if (pressed) this.#presses.set(id, Object.assign(press, { pointer, lostFor: 0 }));
    else this.#presses.delete(id);
    const real = side && output[side];
    if (real && 'grip' in real && !press.direct) output[side] = { ...real, trigger: Math.min(real.trigger, PINCHING) };
    if (!press.target || press.hand || ends) return;
    const { action, point, object, refusal } = press.target;
    this.aims.push({ origin: positionOf(ray), point, action, object, refusal, pressed });
  }

  /** What a press would be for now. */
  #consider(pointer: Pointer, ray: Pose, room: PredictedRoom): Press {
    const { side, grip } = pointer;
    const direct = side && grip && !this.#hands.has(side) && (room.you[side]?.holding || isAtObject(room, positionOf(compose(rigPose(room), grip))));
    return direct ? { pointer, lostFor: 0, direct: true } : { pointer, lostFor: 0, target: findTarget(room, ray, this.#carrier(side)?.carried) };
  }

  #begin(press: Press, frame: PointerFrame, input: Input): void {
    const { pointer, target } = press;
    // Any press ends the turning of a screw, and does nothing else.
    if ([...this.#hands.values()].some((hand) => hand.interrupt(pointer.side))) return void (press.target = undefined);
    if (!target || target.refusal || target.action === 'teleport') return;
    const carrier = this.#carrier(pointer.side);
    if (target.action !== 'take') return carrier?.use(target);
    if (carrier?.carried?.id === target.object) return void (press.hand = carrier);
    const side = sidesFor(pointer, frame.head).find((each) => !this.#hands.has(each) && !hasRealHand(each, input));
    if (side) this.#hands.set(side, (press.hand = new RemoteHand(side, target, frame, this.#ways)));
  }

  #carrier(side: Side | undefined): RemoteHand | undefined {
    return [...this.#hands.values()].find((hand) => hand.carried && hand.side === (side ?? hand.side));
  }

  /** A pointer that is lost goes nowhere, and keeps what it drags for as long as any other hand would. */
  #expireLost(pointers: readonly Pointer[], dt: number): void {
    for (const [id, press] of this.#presses) {
      if (pointers.some((pointer) => pointer.id === id)) continue;
      press.lostFor += dt;
      if (!press.hand) press.target = undefined;
      if (press.lostFor < LOST_SECONDS) continue;
      press.hand?.release();
      this.#presses.delete(id);
    }
  }

  #interrupt(): void {
    for (const { hand } of this.#presses.values()) hand?.keep();
    this.#presses.clear();
  }

  #recenter(change: Pose): void {
    for (const hand of this.#hands.values()) hand.recenter(change);
    for (const press of this.#presses.values()) {
      const { ray, grip } = press.pointer;
      press.pointer = { ...press.pointer, ray: compose(change, ray), grip: grip && compose(change, grip) };
    }
  }
}

/** Whether a side has a real hand or controller, which no pointer may replace. */
function hasRealHand(side: Side, input: Input): boolean {
  return input[side] !== undefined && !input.pointers?.some((pointer) => pointer.side === side);
}

/** The hands that a pointer may send out, the likelier first. */
function sidesFor({ side, grip }: Pointer, head: Pose): readonly Side[] {
  if (side) return [side];
  return grip && relative(levelOf(head), grip)[0] < 0 ? SIDES : ['right', 'left'];
}
