// The other users and the objects as they are drawn: a little in the past, between two states.

import { compose, mixPose, relative } from '../math.js';
import type { State, Welcome } from '../net/messages.js';
import type { Avatar, Pose, RoomObject, Side, View } from '../types.js';
import { blendAvatar, blendObject, placementOf, type Placement } from './blend.js';
import { JitterBuffer, Track } from './jitter-buffer.js';

// Seconds with no update after which a thing was at rest, rather than sent less often.
const [OBJECT_REST, AVATAR_REST] = [0.25, 1.2];

/** An object in another user's hand is drawn from that hand, whose updates come at other times than its own. */
interface Grip {
  user: number;
  hand: Side;
  inHand: Pose;
}

type Sample = Placement & { grip?: Grip };

const sameHand = (a?: Omit<Grip, 'inHand'>, b?: Omit<Grip, 'inHand'>) => a?.user === b?.user && a?.hand === b?.hand;

function blendSample(from: Sample, to: Sample, t: number): Sample {
  const blended = blendObject(from, to, t);
  if (!from.grip || !to.grip || !sameHand(from.grip, to.grip)) return blended;
  return { ...blended, grip: { ...from.grip, inHand: mixPose(from.grip.inHand, to.grip.inHand, t) } };
}

export interface Interpolated {
  /** On the server's clock. */
  time: number;
  users: Map<number, Avatar>;
  objects: Map<number, Placement>;
}

/** The part of a view that is not your own body. */
export function viewOf(interpolated: Omit<Interpolated, 'time'>): Pick<View, 'users' | 'objects' | 'values'> {
  const view = { users: interpolated.users, objects: new Map<number, Pose>(), values: new Map<number, number>() };
  for (const [id, { pose, value }] of interpolated.objects) {
    view.objects.set(id, pose);
    if (value !== undefined) view.values.set(id, value);
  }
  return view;
}

export class Interpolation {
  readonly #tickRate: number;
  readonly #buffer: JitterBuffer;
  readonly #users = new Map<number, Track<Avatar>>();
  readonly #objects = new Map<number, Track<Sample>>();
  /** Seconds for which the server's clock has stood still. */
  #paused = 0;
  #bridging = false;

  constructor(welcome: Welcome) {
    this.#tickRate = welcome.tick_rate;
    this.#buffer = new JitterBuffer(1 / welcome.send_rate);
    for (const object of welcome.objects) this.addObject(object);
  }

  get delay(): number {
    return this.#buffer.delay;
  }

  /** `objects` are those that the state of this tick updated. Returns its time on the server's clock. */
  add(tick: number, users: NonNullable<State['users']>, objects: readonly RoomObject[], now: number): number {
    if (this.#bridging) this.#paused = now - this.#buffer.medianOffset - tick / this.#tickRate;
    this.#bridging = false;
    const timestamp = tick / this.#tickRate + this.#paused;
    this.#buffer.arrived(timestamp, now);
    const { interval } = this.#buffer;
    for (const { id, ...avatar } of users) {
      const track = this.#users.get(id) ?? new Track<Avatar>(avatar, AVATAR_REST, blendAvatar);
      this.#users.set(id, track);
      track.add(timestamp, avatar, interval);
    }
    for (const object of objects) {
      const track = this.#objects.get(object.id);
      track?.add(timestamp, { ...placementOf(object), grip: this.#grip(object, users, track.newest.grip) }, interval);
    }
    return timestamp;
  }

  /** The next state follows a pause, and is to be taken as on time whatever its tick. */
  bridge(): void {
    this.#bridging = this.#buffer.started;
  }

  addObject(object: RoomObject): void {
    this.#objects.set(object.id, new Track<Sample>(placementOf(object), OBJECT_REST, blendSample));
  }

  removeObject(id: number): void {
    this.#objects.delete(id);
  }

  removeUser(id: number): void {
    this.#users.delete(id);
  }

  view(now: number): Interpolated {
    const interpolated: Interpolated = { time: this.#buffer.time(now), users: new Map(), objects: new Map() };
    for (const [id, track] of this.#users) interpolated.users.set(id, track.delayedAt(interpolated.time));
    for (const [id, track] of this.#objects) {
      const sample = track.at(interpolated.time);
      const hand = sample.grip && interpolated.users.get(sample.grip.user)?.[sample.grip.hand];
      interpolated.objects.set(id, sample.grip && hand?.holding === id ? { pose: compose(hand.wrist, sample.grip.inHand) } : sample);
    }
    return interpolated;
  }

  #grip({ joint, holders, pose }: RoomObject, users: NonNullable<State['users']>, last?: Grip): Grip | undefined {
    const holder = holders.find((each) => sameHand(each, last)) ?? holders.at(0);
    if (joint || !holder) return undefined;
    const wrist = users.find(({ id }) => id === holder.user)?.[holder.hand]?.wrist;
    if (wrist) return { ...holder, inHand: relative(wrist, pose) };
    return sameHand(holder, last) ? last : undefined;
  }
}
