// Decides what a click would do with whatever is under the crosshair.

import { userName, type Prop, type World } from 'holdfast-client/three';
import { Vector3 } from 'three';
import { pointOf } from '../math.js';
import type { Arms } from './arms.js';
import { extentOf, pickUp, putDown, putInSocket, throwAlong } from './carry-gestures.js';
import type { Crosshair } from './crosshair.js';
import { JointGesture } from './joint-gesture.js';
import { JointedObject } from './jointed-object.js';

/** What the user is told under the crosshair, and what each of the two buttons would do. */
export interface ClickAction {
  hint: string;
  /** The object that they would take hold of. */
  target?: Prop;
  use?: () => void;
  useOtherwise?: () => void;
}

export class ClickActions {
  #jointGesture?: JointGesture;

  constructor(
    private readonly world: World,
    private readonly arms: Arms,
  ) {}

  at(crosshair: Crosshair): ClickAction {
    const { arms, world } = this;
    const jointGesture = this.#jointGesture;
    if (arms.busy) return jointGesture?.moving ? { hint: `${jointGesture.progress()} · Click to stop`, use: () => jointGesture.stop() } : { hint: '' };
    this.#jointGesture = undefined;
    const held = world.props.get(arms.held);
    if (held) return this.#forHeld(held, crosshair);
    const prop = crosshair.prop();
    if (!prop) return { hint: '' };

    const { name, holders, joint, locked } = prop.object;
    if (locked) return { hint: `The ${name} is locked` };
    const holder = holders.find(({ user }) => user !== world.room.id);
    if (holder) return { hint: `${userName(world.room.users.get(holder.user))} is holding the ${name}` };
    const jointed = joint && new JointedObject(prop, joint, () => arms.view);
    const hold = jointed?.handle(crosshair.ray.origin).position ?? extentOf(prop, arms.view).getCenter(new Vector3());
    if (!arms.canReach(hold)) return { hint: `Walk closer to the ${name}` };
    if (jointed) return { ...this.#forJointed(jointed), target: prop };
    return { hint: `Click to pick up the ${name}`, target: prop, use: () => arms.perform(pickUp(arms, prop)) };
  }

  #forJointed(jointed: JointedObject): ClickAction {
    const { name, openness } = jointed;
    const [first, second] = openness < 0.5 ? (['open', 'close'] as const) : (['close', 'open'] as const);
    const start = (direction: 'open' | 'close') => () => {
      this.#jointGesture = new JointGesture(this.arms, jointed, direction, this.world.scene.walk.radius);
      this.arms.perform(this.#jointGesture.gesture());
    };
    const hint = `Click to ${first} the ${name}`;
    if (!jointed.ajar) return { hint, use: start(first) };
    return { hint: `${hint} · Q to ${second} it`, use: start(first), useOtherwise: start(second) };
  }

  #forHeld(held: Prop, crosshair: Crosshair): ClickAction {
    const { arms } = this;
    const useOtherwise = () => arms.perform(throwAlong(arms, crosshair.ray.direction.clone()));
    const socket = crosshair.socket(held);
    if (!socket) return { ...this.#forPutDown(held, crosshair.spot()), useOtherwise };
    if (!arms.canReach(pointOf(socket.position))) return { hint: `Walk closer to the ${socket.name}`, useOtherwise };
    return { hint: `Click to put the ${held.object.name} on the ${socket.name}`, use: () => arms.perform(putInSocket(arms, held, socket)), useOtherwise };
  }

  #forPutDown(held: Prop, spot: Vector3 | undefined): ClickAction {
    const { arms } = this;
    if (!spot) return { hint: 'Aim at where it should go · Q to throw it' };
    if (!arms.canReach(spot)) return { hint: 'Walk closer to put it there · Q to throw it' };
    return { hint: 'Click to put it down · Q to throw it', use: () => arms.perform(putDown(arms, held, spot)) };
  }
}
