// Puts everything where it is drawn in one frame: in its place on its carrier, wherever that is drawn.
//
// A carrier may be drawn at another moment than what it carries: a lift at your predicted time, and its
// riders in the past. What changes its carrier therefore changes its time, and that is eased.
//
// An object is worked out again only if it or its carrier may have moved, so those at rest cost nothing.

import { compose, distance, IDENTITY, levelOf, motion, poseAt, relative, samePose, transform } from '../math.js';
import type { Avatar, Hand, Pose, View } from '../types.js';
import { movedBody, movedHand, TELEPORT_DISTANCE, type Body, type BodyHand, type Carried, type Placement, type Poses } from './blend.js';
import { EasedObject, remainingOfChange } from './easing.js';
import type { Interpolated, Sample } from './interpolation.js';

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

/** An object as it was last drawn. */
interface Drawn {
  /** Absent while it is being worked out, and once it has gone. */
  placed?: Placement;
  ride?: Ride;
  /** The numbers of the frames in which it was last looked at, and last moved. */
  seen: number;
  moved: number;
}

/** A map that is handed out as a copy, which is made again only after a change. */
class Shown<T> {
  readonly #map = new Map<number, T>();
  #copy?: Map<number, T>;

  set(id: number, value?: T): void {
    if (value === this.#map.get(id)) return;
    if (value === undefined) this.#map.delete(id);
    else this.#map.set(id, value);
    this.#copy = undefined;
  }

  get copy(): ReadonlyMap<number, T> {
    if (this.#copy) return this.#copy;
    const copy = (this.#copy = new Map<number, T>());
    // This is a quarter faster than the constructor.
    this.#map.forEach((value, id) => copy.set(id, value));
    return copy;
  }
}

export class Drawing {
  #frame = 0;
  #now = 0;
  #before = 0;
  #given!: Interpolated;
  #override?: Override;
  /** Of all but the objects. */
  #rides = new Map<string, Ride>();
  #lastRides = this.#rides;
  readonly #objects = new Map<number, Drawn>();
  /** The objects that each one carries. */
  readonly #riders = new Map<number, Set<number>>();
  /** The objects that may move of themselves in this frame, and in the next. */
  #moving = new Set<number>();
  readonly #goOnMoving: number[] = [];
  readonly #poses = new Shown<Pose>();
  readonly #values = new Shown<number>();
  #users = new Map<number, Avatar | undefined>();

  /** Without `eases`, a frame does not depend on those before it. */
  constructor(private readonly eases = true) {}

  /** Begins a frame, and returns the part of its view that is not your own body. `override` may begin to move those in `overridden`. */
  draw(given: Interpolated, now: number, override?: Override, overridden: number[] = []): Pick<View, 'users' | 'objects' | 'values'> {
    [this.#before, this.#now, this.#given, this.#override] = [this.#now, now, given, override];
    [this.#lastRides, this.#rides, this.#users] = [this.#rides, new Map<string, Ride>(), new Map<number, Avatar>()];
    this.#moving = new Set([...given.changed, ...overridden, ...this.#goOnMoving.splice(0)]);
    this.#frame++;
    for (const id of this.#moving) {
      this.#object(id);
      const { moved, placed } = this.#objects.get(id) ?? {};
      if (moved === this.#frame) for (const rider of this.#riders.get(id) ?? []) this.#moving.add(rider);
      this.#poses.set(id, placed?.pose);
      this.#values.set(id, placed?.value);
    }
    for (const id of given.changed) if (!given.objects.has(id)) this.#objects.delete(id);
    const users = new Map<number, Avatar>();
    for (const id of given.users.keys()) users.set(id, this.#user(id)!);
    return { users, objects: this.#poses.copy, values: this.#values.copy };
  }

  /** Where an object is drawn in this frame, in the world. */
  readonly poseOf: Poses = (id) => this.#object(id)?.pose;

  /** The same, on its carrier. */
  placementOf(id: number): Placement | undefined {
    const { placed: drawn, ride: { carrier = 0 } = {} } = this.#objects.get(id) ?? {};
    const frame = this.#objects.get(carrier)?.placed?.pose;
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
    const [sample, frame] = [this.#given.objects.get(id), this.#frame];
    const drawn = this.#objects.get(id) ?? (sample && this.#objects.set(id, { seen: 0, moved: 0 }).get(id));
    if (!drawn || drawn.seen === frame) return drawn?.placed;
    // A user may stand on what they hold, and then neither can wait for the other.
    const last = drawn.placed;
    [drawn.seen, drawn.placed] = [frame, undefined];
    const [former, carrier] = [drawn.ride?.carrier ?? 0, sample?.carrier ?? 0];
    if (former !== carrier) this.#riders.get(former)?.delete(id);
    if (carrier) this.#riders.set(carrier, (this.#riders.get(carrier) ?? new Set<number>()).add(id));
    this.#object(carrier);
    const rests = last && !this.#moving.has(id) && this.#objects.get(carrier)?.moved !== frame;
    const placed = rests ? last : sample && this.#placeObject(id, sample);
    // What has not moved keeps its pose, so that the view can keep its maps.
    const same = last && placed && last.value === placed.value && samePose(last.pose, placed.pose);
    if (!same) drawn.moved = frame;
    return (drawn.placed = same ? last : placed);
  }

  #placeObject(id: number, sample: Sample): Placement {
    const { grip } = sample;
    const hand = grip && this.#user(grip.user)?.[grip.hand];
    const carried = this.place(id, sample);
    const placed = grip && hand?.holding === id ? { pose: compose(hand.wrist, grip.inHand) } : carried;
    const drawn = this.#override?.(id, placed) ?? placed;
    if (grip || drawn !== placed) this.#goOnMoving.push(id);
    return drawn;
  }

  /** Returns `pose` itself if it is drawn just there. */
  #ride(key: number | string, { carrier, frame }: Carried, pose: Pose): Pose {
    const target = carrier ? this.poseOf(carrier) : undefined;
    const shift = frame && target && !samePose(frame, target) ? motion(frame, target) : undefined;
    const drawn = shift ? compose(shift, pose) : pose;
    const object = this.#objects.get(key as number);
    const last = object ? object.ride : this.#lastRides.get(key as string);
    let eased = last?.eased;
    if (this.eases && last && last.carrier !== carrier && (shift ?? last.shift)) {
      eased = distance(last.pose, pose) > TELEPORT_DISTANCE ? undefined : (eased ?? new EasedObject(MAX_CHANGE, remainingOfChange));
      eased?.jumped({ pose: compose(last.shift ?? IDENTITY, pose) }, { pose: drawn }, this.#before);
    }
    const [ride, shown] = [{ carrier, pose, shift, eased }, eased?.apply({ pose: drawn }, this.#now).pose ?? drawn];
    if (object) object.ride = ride;
    else this.#rides.set(key as string, ride);
    if (object && shown !== drawn) this.#goOnMoving.push(key as number);
    return shown;
  }
}
