// The other users and the objects a little in the past, between two states, each in the frame of what carries it.

import { isOver, isShared } from '../assembly.js';
import { distance, mixPose, positionOf, relative } from '../math.js';
import type { State, Welcome } from '../net/messages.js';
import type { Avatar, Hand, Pose, RoomObject, Side, Vec3 } from '../types.js';
import { blendBody, blendObject, bodyOf, placementOf, type Body, type BodyHand, type Placement } from './blend.js';
import { JitterBuffer, Track } from './jitter-buffer.js';

// Seconds with no update after which a thing was at rest, rather than sent less often.
const [OBJECT_REST, AVATAR_REST] = [0.25, 1.2];
// A thing that is woken may move by this much, and still lie where it did.
const SETTLING = 0.002;

/** An object in another user's hand is drawn from that hand, whose updates come at other times than its own. */
interface Grip {
  user: number;
  hand: Side;
  inHand: Pose;
}

export type Sample = Placement & { grip?: Grip };
type Users = NonNullable<State['users']>;

const sameHand = (a?: Omit<Grip, 'inHand'>, b?: Omit<Grip, 'inHand'>) => a?.user === b?.user && a?.hand === b?.hand;

function blendSample(from: Sample, to: Sample, t: number): Sample {
  const blended = blendObject(from, to, t);
  if (!from.grip || !to.grip || !sameHand(from.grip, to.grip)) return { ...blended, grip: undefined };
  return { ...blended, grip: { ...from.grip, inHand: mixPose(from.grip.inHand, to.grip.inHand, t) } };
}

export interface Interpolated {
  users: Map<number, Body>;
  objects: Map<number, Sample>;
  /** The objects that may have moved, come or gone since the frame before. */
  changed: number[];
}

export class Interpolation {
  readonly #tickRate: number;
  readonly #self: number;
  readonly #buffer: JitterBuffer;
  readonly #users = new Map<number, Track<Body>>();
  readonly #objects = new Map<number, Track<Sample>>();
  readonly #samples = new Map<number, Sample>();
  /** Those whose sample is not yet the last of their track. */
  readonly #changing = new Set<number>();
  readonly #latest = new Map<number, RoomObject>();
  readonly #poses = (id: number) => this.#latest.get(id)?.pose;
  /** The objects that the last state had in the air over a carrier. */
  #airborne: RoomObject[] = [];
  /** Seconds for which the server's clock has stood still. */
  #paused = 0;
  #bridging = false;

  constructor(welcome: Welcome) {
    [this.#tickRate, this.#self] = [welcome.tick_rate, welcome.id];
    this.#buffer = new JitterBuffer(1 / welcome.send_rate);
    for (const object of welcome.objects) this.#latest.set(object.id, object);
    for (const object of welcome.objects) this.addObject(object);
  }

  get delay(): number {
    return this.#buffer.delay;
  }

  /** `objects` are those that the state of this tick updated, and `ground` is your own. Returns its time on the server's clock. */
  add(tick: number, users: Users, objects: readonly RoomObject[], now: number, ground?: number): number {
    if (this.#bridging) this.#paused = now - this.#buffer.medianOffset - tick / this.#tickRate;
    this.#bridging = false;
    const timestamp = tick / this.#tickRate + this.#paused;
    this.#buffer.arrived(timestamp, now);
    const { interval } = this.#buffer;
    for (const object of objects) this.#latest.set(object.id, object);
    for (const { id, ...avatar } of users) this.#addAvatar(id, avatar, timestamp);
    // What has come to rest with no carrier lies on the scenery, and must not leave with the one that it flew over.
    for (const object of this.#airborne.filter((each) => !objects.includes(each))) {
      this.#changing.add(object.id);
      const track = this.#objects.get(object.id);
      track?.add(timestamp, placementOf(object, undefined, this.#poses, track.newest), interval);
    }
    this.#airborne = [];
    for (const object of objects) {
      const track = this.#objects.get(object.id);
      if (!track) continue;
      this.#changing.add(object.id);
      const carrier = this.#carrierOf(object, track.newest.carrier, ground);
      if (carrier && !object.carrier && object.holders.length === 0) this.#airborne.push(object);
      // A thing at rest is given its carrier as that is about to start, which is drawn sooner than this state is.
      if (carrier && !track.newest.carrier && object.holders.length === 0 && distance(object.pose, track.newest.pose) < SETTLING) {
        track.rewrite((sample) => (sample.carrier ? sample : { ...sample, ...placementOf(sample, carrier, this.#poses) }));
      }
      track.add(timestamp, { ...placementOf(object, carrier, this.#poses, track.newest), grip: this.#grip(object, users, track.newest.grip) }, interval);
    }
    return timestamp;
  }

  /** The next state follows a pause, and is to be taken as on time whatever its tick. */
  bridge(): void {
    this.#bridging = this.#buffer.started;
  }

  addObject(object: RoomObject): void {
    this.#latest.set(object.id, object);
    this.#changing.add(object.id);
    this.#objects.set(object.id, new Track<Sample>(placementOf(object, object.carrier, this.#poses), OBJECT_REST, blendSample));
  }

  removeObject(id: number): void {
    this.#changing.add(id);
    this.#objects.delete(id);
    this.#latest.delete(id);
  }

  removeUser(id: number): void {
    this.#users.delete(id);
  }

  /** `time` is on the server's clock. */
  view(now: number): Interpolated & { time: number } {
    const time = this.#buffer.time(now);
    const interpolated: Interpolated = { users: new Map(), objects: this.#samples, changed: [...this.#changing] };
    for (const [id, track] of this.#users) interpolated.users.set(id, track.delayedAt(time));
    for (const id of this.#changing) {
      const track = this.#objects.get(id);
      if (track) this.#samples.set(id, track.at(time));
      else this.#samples.delete(id);
      if (!track || track.ended) this.#changing.delete(id);
    }
    return { ...interpolated, time };
  }

  #addAvatar(id: number, avatar: Avatar, timestamp: number): void {
    const known = this.#users.get(id);
    const carrier = avatar.ground ?? this.#stillOver(known?.newest.carrier, avatar.feet);
    const body = bodyOf({ ...avatar, left: this.#onShared(avatar.left), right: this.#onShared(avatar.right) }, carrier, this.#poses, known?.newest);
    const track = known ?? new Track<Body>(body, AVATAR_REST, blendBody);
    this.#users.set(id, track);
    track.add(timestamp, body, this.#buffer.interval);
  }

  #onShared(hand?: Hand): BodyHand | undefined {
    const held = this.#latest.get(hand?.holding ?? 0);
    return hand && held && isShared(held) ? { ...hand, on: held.pose } : hand;
  }

  /** What is held goes with its holder's ground. */
  #carrierOf({ carrier, holders, pose, value }: RoomObject, last: number | undefined, ownGround: number | undefined): number | undefined {
    if (carrier || value !== undefined) return carrier;
    const holder = holders.at(0)?.user;
    if (holder === undefined) return this.#stillOver(last, positionOf(pose));
    return holder === this.#self ? ownGround : this.#users.get(holder)?.newest.carrier;
  }

  /** What jumps or is thrown on a wagon has no carrier in the air, but has to be drawn with the wagon, which is drawn ahead. */
  #stillOver(last: number | undefined, point: Vec3): number | undefined {
    let carrier = this.#latest.get(last ?? 0);
    for (let depth = 0; carrier && !isOver(carrier, carrier.pose, point) && depth < this.#latest.size; depth++) carrier = this.#latest.get(carrier.carrier ?? 0);
    return carrier?.id;
  }

  #grip(object: RoomObject, users: Users, last?: Grip): Grip | undefined {
    const { value, holders, pose } = object;
    const holder = holders.find((each) => sameHand(each, last)) ?? holders.at(0);
    if (value !== undefined || !holder || isShared(object)) return undefined;
    const wrist = users.find(({ id }) => id === holder.user)?.[holder.hand]?.wrist;
    if (wrist) return { ...holder, inHand: relative(wrist, pose) };
    return sameHand(holder, last) ? last : undefined;
  }
}
