// The objects that you carry with others. The server moves those, so they are drawn from the
// interpolation, and ahead of it by your share of the way to where your hands want them.

import type { Placement, Poses } from '../interpolate/blend.js';
import { compose, dot, IDENTITY, mix, offset, poseAt, positionOf, relative, rotate, rotationOf, scaled, shifted } from '../math.js';
import type { RoomObject, Vec3 } from '../types.js';
import type { Prediction } from './prediction.js';

// The time constant with which the speed and the lead are smoothed, in seconds.
const SMOOTHING = 0.12;
// It is drawn no further ahead than it goes in this many seconds, so what a wall or its weight holds back stays there.
const MAX_AHEAD = 0.3;
// A step that is this far from the expected one is the interpolation catching up after a stall, and is eased.
const JUMP = 0.025;
const NEGLIGIBLE = 1e-5;
const STILL: Vec3 = [0, 0, 0];

/** In the frame of your ground. */
interface Lead {
  ground?: number;
  position?: Vec3;
  velocity: Vec3;
  ahead: Vec3;
  starved?: boolean;
  at: number;
}

export class SharedObjects {
  readonly #leads = new Map<number, Lead>();

  constructor(private readonly objects: ReadonlyMap<number, RoomObject>) {}

  /** Where to draw an object that the interpolation has at `placed`. `drawn` has the others' poses. While `starved` of states, that stands still. */
  draw(id: number, placed: Placement, prediction: Prediction, drawn: Poses, starved: boolean, now: number): Placement {
    const wanted = prediction.state.shared.find((shared) => shared.id === id)?.lead;
    const lead = this.#leads.get(id) ?? (wanted && { velocity: STILL, ahead: STILL, at: now });
    if (!lead) return placed;
    const { ground } = prediction.you;
    const frame = drawn(ground ?? 0) ?? IDENTITY;
    const position = positionOf(relative(frame, placed.pose));
    const dt = now - lead.at;
    if (dt > 0 && !starved) {
      const weight = 1 - Math.exp(-dt / SMOOTHING);
      const surplus = lead.position && lead.ground === ground ? offset(offset(position, lead.position, -1), lead.velocity, -dt) : STILL;
      if (lead.starved && Math.hypot(...surplus) > JUMP) lead.ahead = offset(lead.ahead, surplus, -1);
      else lead.velocity = offset(lead.velocity, surplus, weight / dt);
      lead.ahead = mix(lead.ahead, wanted ? this.#share(id, wanted, prediction, position, lead.velocity) : STILL, weight);
    }
    if (dt > 0 || !lead.position) Object.assign(lead, { ground, position, starved, at: now });
    if (wanted || Math.hypot(...lead.ahead) > NEGLIGIBLE) this.#leads.set(id, lead);
    else this.#leads.delete(id);
    return { ...placed, pose: shifted(placed.pose, rotate(rotationOf(frame), lead.ahead), 3) };
  }

  /** The solver's lead starts from the last state, and so jumps with each. Its end is as smooth as your hands. */
  #share(id: number, lead: Vec3, { poseOf, frame = IDENTITY, you }: Prediction, position: Vec3, velocity: Vec3): Vec3 {
    const goal = positionOf(relative(frame, compose(poseAt(lead), poseOf(id)!)));
    const seconds = dot(offset(goal, position, -1), velocity) / (dot(velocity, velocity) || 1);
    const hands = [you.left, you.right].filter((hand) => hand?.holding === id).length;
    const share = hands / Math.max(this.objects.get(id)!.holders.length, hands + 1);
    return scaled(velocity, share * Math.min(Math.max(seconds, 0), MAX_AHEAD));
  }
}
