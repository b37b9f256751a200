// Your own body as it is drawn: tracking, at once, on a rig that follows the server's.
//
// Nothing here detects a collision. The server's answers are replayed at the pace at which their
// inputs were sent, which is even however the inputs fell among its ticks.

import { blendAvatar, blendObject, type Placement } from './blend.js';
import { jointsInWorld, mix, poseInWorld, reanchor } from './space.js';
import { Playhead, Track } from './timeline.js';
import type { Avatar, Hand, Input, Pose, Rig, View, You } from './types.js';
import type { InputMessage } from './wire.js';

interface Sample {
  you: You;
  /** Carried objects keep the body's time, or they would swim in the hand. */
  held: Map<number, Placement>;
}

/** A turn or a recentring, which is drawn before the server confirms it. */
interface Shift {
  seq: number;
  epoch: number;
  yaw?: number;
  before: Pose;
  after: Pose;
}

// More than can be on their way to the server and back, even with a turn in every input.
const MAX_SHIFTS = 512;

function drawnHand(rig: Rig, tracked: Input['left'], resolved: Hand | undefined): Hand | undefined {
  const free = resolved && !resolved.holding && !resolved.touching?.length;
  return free && tracked && 'joints' in tracked ? { joints: jointsInWorld(rig, tracked.joints) } : resolved;
}

export class OwnBody {
  readonly #playhead: Playhead;
  readonly #track: Track<Sample>;
  readonly #shifts: Shift[] = [];
  #tracking?: InputMessage;
  #lastTeleport = 0;
  #stamp = -Infinity;

  constructor(you: You, interval: number, delay: number) {
    this.#playhead = new Playhead(delay);
    this.#track = new Track<Sample>({ you, held: new Map() }, interval, (from, to, t) => this.#blend(from, to, t));
  }

  sent(input: InputMessage): void {
    const { seq, epoch, yaw, head } = input;
    if (input.teleport) this.#lastTeleport = seq;
    // The first input anchors the rig as a recentring does.
    const before = input.recenter || !this.#tracking ? (this.#tracking?.head ?? [0, 0, 0, 0, 0, 0, 1]) : head;
    if (yaw !== undefined || before !== head) {
      this.#shifts.push({ seq, epoch, yaw, before, after: head });
      this.#shifts.splice(0, this.#shifts.length - MAX_SHIFTS);
    }
    this.#tracking = input;
  }

  /** `sentAt` is when the input `you.seq` was sent, if no earlier state covered it. */
  confirm(you: You, held: Map<number, Placement>, sentAt: number | undefined, now: number): void {
    if (sentAt !== undefined) {
      this.#stamp = sentAt;
      this.#playhead.arrived(sentAt, now);
    }
    this.#track.add(this.#stamp, { you, held });
  }

  view(now: number): Pick<View, 'rig' | 'fade' | 'you'> & Pick<Sample, 'held'> {
    const { you, held } = this.#track.at(this.#playhead.time(now));
    const rig = this.#shifted(you, Infinity);
    const tracking = this.#tracking;
    const avatar: Avatar = {
      head: tracking ? poseInWorld(rig, tracking.head) : you.head,
      feet: you.feet,
      left: drawnHand(rig, tracking?.left, you.left),
      right: drawnHand(rig, tracking?.right, you.right),
    };
    return { rig, fade: you.fade, you: avatar, held };
  }

  /** The rig of `you` after the shifts that it does not cover, up to the input `last`. */
  #shifted(you: You, last: number): Rig {
    let rig: Rig = { origin: you.origin, yaw: you.yaw };
    for (const { seq, epoch, yaw, before, after } of this.#shifts) {
      if (seq <= you.seq || seq > last) continue;
      rig = reanchor(rig, before, after, epoch === you.epoch ? (yaw ?? rig.yaw) : rig.yaw);
    }
    return rig;
  }

  #blend(from: Sample, to: Sample, t: number): Sample {
    const teleported = from.you.seq < this.#lastTeleport && this.#lastTeleport <= to.you.seq;
    if (teleported || from.you.epoch !== to.you.epoch) return from;
    const held = new Map<number, Placement>();
    for (const [id, place] of from.held) held.set(id, blendObject(place, to.held.get(id) ?? place, t));
    const you = {
      ...to.you,
      ...blendAvatar(from.you, to.you, t),
      origin: mix(this.#shifted(from.you, to.you.seq).origin, to.you.origin, t),
      fade: from.you.fade + (to.you.fade - from.you.fade) * t,
    };
    return { you, held };
  }
}
