// Decides what a click would do with whatever is under the crosshair.

import { gestures, isAtExit, isLoose, isPowered, massOf, poseIn, takenThrough, turns, wholeOf, type RoomObject, type Socket } from 'holdfast-client';
import { userName, type Prop, type World } from 'holdfast-client/three';
import { Vector3 } from 'three';
import { pointOf } from '../math.js';
import { hindranceOf, say, wordsFor } from '../page/joint-words.js';
import type { Arms, Gesture, Ongoing } from './arms.js';
import { extentOf, pickUp, putDown, putInSocket, takeOff, takeOut, throwAlong } from './carry-gestures.js';
import type { Crosshair } from './crosshair.js';
import { HaulGesture } from './haul-gesture.js';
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

const joined = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(' · ');

export class ClickActions {
  #ongoing?: Ongoing;

  constructor(
    private readonly world: World,
    private readonly arms: Arms,
  ) {}

  at(crosshair: Crosshair): ClickAction {
    const { arms, world } = this;
    const ongoing = this.#ongoing;
    if (arms.busy) return ongoing?.hint ? { hint: ongoing.hint, use: () => ongoing.stop() } : { hint: '' };
    this.#ongoing = undefined;
    const held = world.props.get(arms.right.held);
    if (held) return this.#forHeld(held, crosshair);
    const prop = crosshair.prop();
    if (arms.view.climbing && (!prop || prop.object.climb)) return { hint: 'Walk toward the ladder to go up, and away from it to go down' };
    if (prop) return this.#forPart(prop, crosshair);
    return { hint: crosshair.onLadder ? 'Walk into it to climb' : '' };
  }

  /** A hand on a part that is not free takes its whole, so the hint says both. */
  #forPart(prop: Prop, crosshair: Crosshair): ClickAction {
    const { props, room } = this.world;
    const part = prop.object;
    if (part.climb) return { hint: `Walk into the ${part.name} to climb it` };
    const latched = this.#forLatched(prop, crosshair);
    if (latched) return latched;
    const taken = props.get(takenThrough(part, room.objects)?.id);
    if (taken === prop) return this.#forFree(prop, crosshair);
    // A deck is in sight for the whole ride.
    const hindrance = isPowered(part) && !part.locked ? '' : hindranceOf(part);
    const action = taken && this.#forFree(taken, crosshair);
    return { ...action, hint: joined(hindrance, action?.hint) };
  }

  /** For a door that has a sprung lever on it; and for that lever, while the door is fastened. */
  #forLatched(prop: Prop, crosshair: Crosshair): ClickAction | undefined {
    const { props, room } = this.world;
    const isLatchOf = (whole: RoomObject, part: RoomObject) => part.joint?.spring !== undefined && (whole.fastened === true || part.joint.type === 'hinge') && wholeOf(part, room.objects) === whole && !hindranceOf(part);
    const whole = wholeOf(prop.object, room.objects);
    const door = whole?.fastened && isLatchOf(whole, prop.object) ? whole : prop.object;
    if (isLoose(door) || door.holders.length > 0 || hindranceOf({ ...door, fastened: false })) return undefined;
    const lever = door === whole ? prop.object : [...room.objects.values()].find((part) => isLatchOf(door, part));
    const [jointed, latch] = [door, lever].map((object) => this.#jointed(props.get(object?.id)));
    if (!jointed || !latch) return undefined;
    if (!latch.handles(crosshair.ray.origin).some(({ position }) => this.arms.canReach(position))) return { hint: `Walk closer to the ${latch.name}` };
    return { ...this.#forJointed(jointed, (gesture) => gesture.byHand(latch), ` by the ${latch.name}`), target: latch.prop };
  }

  #forFree(prop: Prop, crosshair: Crosshair): ClickAction {
    const { arms, world: { room } } = this;
    const { object } = prop;
    const { name, holders } = object;
    const heavy = isLoose(object) && massOf(object, room.objects) > room.strength;
    const holder = holders.find(({ user }) => user !== room.id);
    if (holder && !heavy) return { hint: `${userName(room.users.get(holder.user))} is holding the ${name}` };
    const [jointed, socket] = [this.#jointed(prop), room.sockets.get(object.socket ?? '')];
    const slidesFreely = (each?: RoomObject) => each?.joint?.type === 'slider' && each.joint.spring === undefined && !hindranceOf(each);
    const isHook = slidesFreely(object) && slidesFreely(wholeOf(object, room.objects));
    const aimedAt = heavy || isHook ? crosshair.pointOn(prop) : undefined;
    const holds = aimedAt ? [aimedAt] : (jointed?.handles(crosshair.ray.origin).map(({ position }) => position) ?? [extentOf(prop, arms.view).getCenter(new Vector3())]);
    if (!holds.some((hold) => arms.canReach(hold))) return { hint: `Walk closer to the ${name}` };
    const perform = (gesture: () => Gesture) => () => arms.perform(gesture(), object.carrier);
    const haul = perform(() => (this.#ongoing = new HaulGesture(arms, object)).gesture(crosshair.grasp(prop)));
    if (isHook) return { hint: `Click to take hold of the ${name}`, target: prop, use: haul };
    if (jointed && isAtExit(object)) {
      const back = object.joint?.tool?.length ? undefined : this.#forJointed(jointed, (gesture) => gesture.byHand());
      return { hint: joined(`Click to take the ${name} out`, back && `Q to ${this.#order(jointed, jointed.joint.min, 'it')}`), target: prop, use: perform(() => takeOut(arms, jointed)), useOtherwise: back?.use };
    }
    if (jointed) return { ...this.#forJointed(jointed, (gesture) => gesture.byHand()), target: prop };
    if (heavy) {
      const liftable = massOf(object, room.objects) <= (holders.length + 2) * room.strength;
      const hint = holder ? `Click to help with the ${name}` : liftable ? `Click to lift the ${name} with both hands` : `The ${name} is too heavy to lift alone · Click to drag it`;
      return { hint, target: prop, use: haul };
    }
    const takesOff = (socket !== undefined && gestures.isSeat(socket, object)) || gestures.isWrench(object);
    const hint = socket?.part ? `Click to take the ${name} off` : `Click to pick up the ${name}`;
    return { hint, target: prop, use: perform(() => (takesOff || crosshair.isHollow(prop) ? takeOff(arms, object, crosshair.grasp(prop)) : pickUp(arms, prop))) };
  }

  #jointed(prop: Prop | undefined): JointedObject | undefined {
    return prop?.object.joint && !isLoose(prop.object) ? new JointedObject(prop, prop.object.joint, () => this.arms.view) : undefined;
  }

  #order({ object, joint }: JointedObject, goal: number, name: string): string {
    return say(wordsFor({ ...object, joint }, goal), 'order', name);
  }

  /** `how` is said after the order. */
  #forJointed(jointed: JointedObject, play: (gesture: JointGesture) => Gesture, how = ''): ClickAction {
    const [first, second] = jointed.goals;
    const start = (goal: number) => () => this.arms.perform(play((this.#ongoing = new JointGesture(this.arms, jointed, goal, this.world.scene.walk.radius))), jointed.object.carrier);
    const hint = `Click to ${this.#order(jointed, first, `the ${jointed.name}`)}${how}`;
    if (second === undefined) return { hint, use: start(first) };
    const other = this.#order(jointed, second, 'it');
    return { hint: `${hint} · Q to ${other === this.#order(jointed, first, 'it') ? 'move it the other way' : other}`, use: start(first), useOtherwise: start(second) };
  }

  #forHeld(held: Prop, crosshair: Crosshair): ClickAction {
    const { arms } = this;
    const useOtherwise = () => arms.perform(throwAlong(arms, crosshair.ray.direction.clone()), arms.view.you.ground);
    const [screw, socket] = [held.object.tool ? this.#forTool(held.object, crosshair) : undefined, crosshair.socket(held)];
    return screw ?? { ...(socket ? this.#forSocket(held, socket) : this.#forPutDown(held, crosshair)), useOtherwise };
  }

  #forTool(tool: RoomObject, crosshair: Crosshair): ClickAction | undefined {
    const screw = this.#jointed(crosshair.prop());
    if (!screw) return undefined;
    const { object, name, prop } = screw;
    if (!turns(tool, object)) return object.joint?.tool?.length ? { hint: hindranceOf(object)! } : undefined;
    const hindrance = hindranceOf({ ...object, joint: { ...screw.joint, tool: undefined } });
    if (hindrance) return { hint: hindrance };
    if (!this.arms.canReach(extentOf(prop, this.arms.view).getCenter(new Vector3()))) return { hint: `Walk closer to the ${name}` };
    return { ...this.#forJointed(screw, (gesture) => gesture.withTool(tool)), target: prop };
  }

  #forSocket(held: Prop, socket: Socket): ClickAction {
    const { arms } = this;
    const { name } = held.object;
    const own = socket.part ?? socket.thread;
    if (!arms.canReach(pointOf(poseIn(socket, arms.view.objects)))) return { hint: own ? `Walk closer to put the ${name} there` : `Walk closer to the ${socket.name}` };
    const where = socket.thread ? 'in' : socket.part ? 'back' : `on the ${socket.name}`;
    return { hint: `Click to put the ${name} ${where}`, use: () => arms.perform(putInSocket(arms, held, socket), socket.parent) };
  }

  #forPutDown(held: Prop, crosshair: Crosshair): ClickAction {
    const { arms } = this;
    const spot = crosshair.spot();
    if (!spot) return { hint: 'Aim at where it should go · Q to throw it' };
    if (!arms.canReach(spot)) return { hint: 'Walk closer to put it there · Q to throw it' };
    return { hint: 'Click to put it down · Q to throw it', use: () => arms.perform(putDown(arms, held, spot), crosshair.struck) };
  }
}
