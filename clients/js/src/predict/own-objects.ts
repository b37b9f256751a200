// The objects that are drawn in your own time: from when your hand takes or moves one, until the
// interpolation has caught up with your letting go.

import { mixObject, placementOf, type Placement } from '../interpolate/blend.js';
import { EasedObject } from './easing.js';
import type { Played } from '../interpolate/interpolation.js';
import type { Predicted } from './solver.js';
import { socketsOpenTo } from '../sockets.js';
import { distance, middleOf, shifted } from '../math.js';
import type { RoomObject, Socket, Vec3 } from '../types.js';
import type { ObjectNews } from '../net/messages.js';

// Seconds in which an object passes back to the interpolation. A thrown one loses a round trip in them.
const [HAND_BACK, HAND_BACK_IN_FLIGHT] = [0.15, 0.5];

interface Own {
  placement: Placement;
  readonly eased: EasedObject;
  /** Where it was last drawn, while it is passing back. */
  drawn?: Placement;
  letGo?: {
    seq: number;
    /** When the server had applied that input, on its own clock. */
    stamp?: number;
    falls: boolean;
    /** Seconds of flight until it met something. */
    landed?: number;
    /** Where its own flight was in the last frame. */
    flown?: Placement['pose'];
    /** How much of its pose is the interpolation's by now. */
    share: number;
  };
}

export class OwnObjects {
  readonly #own = new Map<number, Own>();
  #played?: Played;

  constructor(
    private readonly objects: ReadonlyMap<number, RoomObject>,
    private readonly sockets: ReadonlyMap<string, Socket>,
  ) {}

  /** Takes in a new prediction. With `revised`, it is of the same input as the last, and a change is a jump. */
  update({ you, objects, flying }: Predicted, revised: boolean, now: number): void {
    for (const news of objects) this.#place(news, revised, now);
    for (const [id, own] of this.#own) {
      if (objects.some((news) => news.id === id)) continue;
      own.letGo ??= { seq: you.seq, falls: !this.#isAtSocket(id, own.placement), share: 0 };
      const flight = own.letGo.falls && flying.find(({ object }) => object.id === id);
      if (flight) [own.placement, own.letGo.landed] = [{ pose: flight.object.pose }, flight.landed];
      else own.letGo.falls = false;
    }
  }

  /** The object has gone, or was put elsewhere by other means than a hand. */
  forget(id: number): void {
    this.#own.delete(id);
  }

  /** A state of this time covers the inputs up to `seq`. */
  confirm(seq: number, stamp: number): void {
    for (const { letGo } of this.#own.values()) if (letGo && letGo.seq <= seq) letGo.stamp ??= stamp;
  }

  /** Replaces the poses of these objects in `played`. `lift` is what eases the view on stairs. */
  draw(played: Played, lift: Vec3, now: number): void {
    const elapsed = played.time - (this.#played?.time ?? played.time);
    this.#played = played;
    for (const [id, own] of this.#own) {
      let drawn = own.eased.apply(own.placement, now);
      if (own.letGo) {
        const theirs = played.objects.get(id) ?? drawn;
        // However late the interpolation is, a flight gives up no more ground in a frame than it has gained.
        const gained = own.letGo.flown ? distance(own.letGo.flown, drawn.pose) : 0;
        own.letGo.flown = drawn.pose;
        const most = gained > 0 ? gained / (2 * distance(drawn.pose, theirs.pose)) : Infinity;
        const share = this.#handBack(id, own.letGo, played.time, elapsed, most);
        if (share >= 1) {
          this.#own.delete(id);
          continue;
        }
        drawn = own.drawn = mixObject(drawn, theirs, share);
      } else if (!drawn.joint) {
        drawn = { pose: shifted(drawn.pose, lift, 3) };
      }
      played.objects.set(id, drawn);
    }
  }

  #place({ id, pose, value }: ObjectNews, revised: boolean, now: number): void {
    const told = this.objects.get(id);
    if (!told) return;
    const placement = { pose, value, joint: told.joint };
    const known = this.#own.get(id);
    const eased = known?.eased ?? new EasedObject();
    const drawn = known ? known.letGo && known.drawn : this.#played?.objects.get(id);
    // An object at rest is drawn where the server has it, so taking it starts no easing.
    if (drawn) eased.jumped(drawn, known?.placement ?? (revised ? placement : placementOf(told)), now);
    if (known && (revised || known.letGo?.falls)) eased.jumped(known.placement, placement, now);
    this.#own.set(id, { placement, eased });
  }

  #handBack(id: number, letGo: NonNullable<Own['letGo']>, time: number, elapsed: number, mostInFlight: number): number {
    const { stamp = Infinity, falls, landed } = letGo;
    const inFlight = falls && landed === undefined;
    const caught = this.objects.get(id)?.holders.length;
    // Blending with a interpolation that has yet to land would draw it back along its way.
    const from = stamp + (caught ? 0 : (landed ?? 0));
    const passed = Math.min(elapsed, Math.max(time - from, 0));
    const more = passed / (inFlight ? HAND_BACK_IN_FLIGHT : HAND_BACK);
    return (letGo.share += inFlight && !caught ? Math.min(more, mostInFlight) : more);
  }

  #isAtSocket(id: number, { pose }: Placement): boolean {
    const object = this.objects.get(id)!;
    const middle = middleOf(object, pose);
    return socketsOpenTo(object, this.objects, this.sockets).some(
      ({ position, radius }) => Math.min(distance(pose, position), distance(middle, position)) <= radius,
    );
  }
}
