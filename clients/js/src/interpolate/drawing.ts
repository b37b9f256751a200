// Puts everything where it is drawn in one frame: in its place on its carrier, wherever that is drawn.
//
// A carrier may be drawn at another moment than what it carries: a lift at your predicted time, and its
// riders in the past. What changes its carrier therefore changes its time, and that is eased.

import { compose, distance, IDENTITY, levelOf, motion, poseAt, relative, samePose, transform } from '../math.js';
import type { Avatar, Hand, Pose, View } from '../types.js';
import { movedBody, movedHand, TELEPORT_DISTANCE, type Body, type BodyHand, type Carried, type Placement, type Poses } from './blend.js';
import { EasedObject, remainingOfChange } from './easing.js';
import type { Interpolated } from './interpolation.js';

// The longest change that is eased. At 5 m/s, it is a round trip of about half a second.
const MAX_CHANGE = 3;

/** One thing in one frame. */
interface Ride {
  carrier?: number;
  /** In the world, at the thing's own moment. */
  pose: Pose;
  /** From there to where its carrier has it drawn, if that is elsewhere. */
  shift?: Pose;
  eased?: EasedObject;
}

/** Has the last word on an object that is about to be drawn at `placed`, in the world. */
export type Override = (id: number, placed: Placement) => Placement;

export class Drawing {
  #now = 0;
  #before = 0;
  #given: Interpolated = { users: new Map(), objects: new Map() };
  #override?: Override;
  #rides = new Map<number | string, Ride>();
  #lastRides = this.#rides;
  #objects = new Map<number, Placement | undefined>();
  #users = new Map<number, Avatar | undefined>();

  /** Begins a frame, and returns the part of its view that is not your own body. */
  draw(given: Interpolated, now: number, override?: Override): Pick<View, 'users' | 'objects' | 'values'> {
    [this.#before, this.#now, this.#given, this.#override] = [this.#now, now, given, override];
    [this.#lastRides, this.#rides, this.#objects, this.#users] = [this.#rides, new Map<number | string, Ride>(), new Map<number, Placement>(), new Map<number, Avatar>()];
    const view = { users: new Map<number, Avatar>(), objects: new Map<number, Pose>(), values: new Map<number, number>() };
    for (const id of given.objects.keys()) {
      const { pose, value } = this.#object(id)!;
      view.objects.set(id, pose);
      if (value !== undefined) view.values.set(id, value);
    }
    for (const id of given.users.keys()) view.users.set(id, this.#user(id)!);
    return view;
  }

  /** Where an object is drawn in this frame, in the world. */
  readonly poseOf: Poses = (id) => this.#object(id)?.pose;

  /** The same, on its carrier. */
  placementOf(id: number): Placement | undefined {
    const [drawn, { carrier = 0 } = {}] = [this.#objects.get(id), this.#rides.get(id)];
    const frame = this.#objects.get(carrier)?.pose;
    return drawn && frame ? { ...drawn, pose: relative(frame, drawn.pose), carrier, frame } : drawn;
  }

  /** Where to draw a placement, in the world. `key` is the same from frame to frame. */
  place(key: number | string, placement: Placement): Placement {
    const { pose, frame, value, joint } = placement;
    return { pose: this.#ride(key, placement, frame ? compose(frame, pose) : pose), value, joint };
  }

  /** What takes a body with its feet here, in the world, to where it is drawn. It stays upright. */
  shiftOf(key: string, carried: Carried, feet: Avatar['feet']): Pose | undefined {
    const standing = poseAt(feet);
    const drawn = this.#ride(key, carried, standing);
    return drawn === standing ? undefined : motion(standing, levelOf(drawn));
  }

  /** A body in the world, with its hands on what they hold. */
  withHands(key: string, { head, feet, left, right, ground }: Body): Avatar {
    return { head, feet, left: left && this.#hand(`${key} left`, left), right: right && this.#hand(`${key} right`, right), ...(ground && { ground }) };
  }

  #hand(key: string, { on, ...hand }: BodyHand): Hand {
    const wrist = this.#ride(key, { carrier: on && hand.holding, frame: on }, hand.wrist);
    return wrist === hand.wrist ? hand : movedHand(hand, motion(hand.wrist, wrist));
  }

  #user(id: number): Avatar | undefined {
    const body = this.#given.users.get(id);
    if (!body || this.#users.has(id)) return this.#users.get(id);
    this.#users.set(id, undefined);
    const { frame } = body;
    const shift = this.shiftOf(`user ${id}`, body, frame ? transform(frame, body.feet) : body.feet);
    const by = shift ? compose(shift, frame ?? IDENTITY) : frame;
    const avatar = this.withHands(`user ${id}`, by ? movedBody(body, by) : body);
    this.#users.set(id, avatar);
    return avatar;
  }

  #object(id: number): Placement | undefined {
    const sample = this.#given.objects.get(id);
    if (!sample || this.#objects.has(id)) return this.#objects.get(id);
    // A user may stand on what they hold, and then neither can wait for the other.
    this.#objects.set(id, undefined);
    const { grip } = sample;
    const hand = grip && this.#user(grip.user)?.[grip.hand];
    const carried = this.place(id, sample);
    const placed = grip && hand?.holding === id ? { pose: compose(hand.wrist, grip.inHand) } : carried;
    const drawn = this.#override?.(id, placed) ?? placed;
    this.#objects.set(id, drawn);
    return drawn;
  }

  /** Returns `pose` itself if it is drawn just there. */
  #ride(key: number | string, { carrier, frame }: Carried, pose: Pose): Pose {
    const target = carrier ? this.poseOf(carrier) : undefined;
    const shift = frame && target && !samePose(frame, target) ? motion(frame, target) : undefined;
    const drawn = shift ? compose(shift, pose) : pose;
    const last = this.#lastRides.get(key);
    let eased = last?.eased;
    if (last && last.carrier !== carrier && (shift ?? last.shift)) {
      eased = distance(last.pose, pose) > TELEPORT_DISTANCE ? undefined : (eased ?? new EasedObject(MAX_CHANGE, remainingOfChange));
      eased?.jumped({ pose: compose(last.shift ?? IDENTITY, pose) }, { pose: drawn }, this.#before);
    }
    this.#rides.set(key, { carrier, pose, shift, eased });
    return eased?.apply({ pose: drawn }, this.#now).pose ?? drawn;
  }
}
