// Decides what a click would do with whatever is under the crosshair.

import { userName, type Prop, type World } from 'holdfast-client/three';
import { Vector3 } from 'three';
import { pointOf } from '../math.js';
import type { Arms } from './arms.js';
import { extentOf, pickUp, putDown, seat, throwAlong } from './carry-gestures.js';
import { Mechanism } from './jointed-object.js';
import type { Sight } from './crosshair.js';
import { Working } from './joint-gesture.js';

/** What the user is told under the crosshair, and what each of the two buttons would do. */
export interface Offer {
  hint: string;
  /** The object that they would take hold of. */
  target?: Prop;
  use?: () => void;
  useOtherwise?: () => void;
}

export class Offers {
  #working?: Working;

  constructor(
    private readonly world: World,
    private readonly arms: Arms,
  ) {}

  offer(sight: Sight): Offer {
    const { arms, world } = this;
    const working = this.#working;
    if (arms.busy) return working?.moving ? { hint: `${working.progress()} · Click to stop`, use: () => working.stop() } : { hint: '' };
    this.#working = undefined;
    const held = world.props.get(arms.held);
    if (held) return this.#toPart(held, sight);
    const prop = sight.prop();
    if (!prop) return { hint: '' };

    const { name, holders, joint, locked } = prop.object;
    if (locked) return { hint: `The ${name} is locked` };
    const holder = holders.find(({ user }) => user !== world.room.id);
    if (holder) return { hint: `${userName(world.room.users.get(holder.user))} is holding the ${name}` };
    const mechanism = joint && new Mechanism(prop, joint, () => arms.view);
    const hold = mechanism?.handle(sight.ray.origin).position ?? extentOf(prop, arms.view).getCenter(new Vector3());
    if (!arms.canReach(hold)) return { hint: `Walk closer to the ${name}` };
    if (mechanism) return { ...this.#toWork(mechanism), target: prop };
    return { hint: `Click to pick up the ${name}`, target: prop, use: () => arms.perform(pickUp(arms, prop)) };
  }

  #toWork(mechanism: Mechanism): Offer {
    const { name, openness } = mechanism;
    const [first, second] = openness < 0.5 ? (['open', 'close'] as const) : (['close', 'open'] as const);
    const start = (way: 'open' | 'close') => () => {
      this.#working = new Working(this.arms, mechanism, way, this.world.scene.walk.radius);
      this.arms.perform(this.#working.gesture());
    };
    const hint = `Click to ${first} the ${name}`;
    if (!mechanism.ajar) return { hint, use: start(first) };
    return { hint: `${hint} · Q to ${second} it`, use: start(first), useOtherwise: start(second) };
  }

  #toPart(held: Prop, sight: Sight): Offer {
    const { arms } = this;
    const useOtherwise = () => arms.perform(throwAlong(arms, sight.ray.direction.clone()));
    const socket = sight.socket(held);
    if (!socket) return { ...this.#toPutDown(held, sight.spot()), useOtherwise };
    if (!arms.canReach(pointOf(socket.position))) return { hint: `Walk closer to the ${socket.name}`, useOtherwise };
    return { hint: `Click to put the ${held.object.name} on the ${socket.name}`, use: () => arms.perform(seat(arms, held, socket)), useOtherwise };
  }

  #toPutDown(held: Prop, spot: Vector3 | undefined): Offer {
    const { arms } = this;
    if (!spot) return { hint: 'Aim at where it should go · Q to throw it' };
    if (!arms.canReach(spot)) return { hint: 'Walk closer to put it there · Q to throw it' };
    return { hint: 'Click to put it down · Q to throw it', use: () => arms.perform(putDown(arms, held, spot)) };
  }
}
