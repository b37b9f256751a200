// Plays a VR user from the keyboard and mouse: a head over the rig's origin, and two controllers.

import type { Input, Room, Scene, Socket } from 'holdfast-client';
import { Euler, Quaternion, Raycaster, Sphere, Vector2, Vector3 } from 'three';
import { Arms } from './arms.js';
import { pickUp, putDown, seat, throwAlong } from './carrying.js';
import { Controls } from './controls.js';
import type { Hud } from './hud.js';
import { userName } from './identity.js';
import { Mechanism } from './mechanism.js';
import type { Prop, Props } from './props.js';
import { socketsFor } from './sockets.js';
import type { Stage } from './stage.js';
import { ease, toPose, UP } from './three-tools.js';
import { Working } from './working.js';

const STANDING = 1.62;
const CROUCHING = 0.95;
const WALK_SPEED = 1.8;
const RUN_SPEED = 4;
// Objects are named under the crosshair up to this far away.
const SIGHT = 4;
// A socket is as easy to aim at as a ball of this radius.
const LEAST_SOCKET_AIM = 0.12;
// A ray against all the scenery is too slow for every frame.
const SIGHT_CHECK_SECONDS = 0.25;

/** What the user is told under the crosshair, and what each of the two buttons would do. */
interface Offer {
  hint: string;
  use?: () => void;
  useOtherwise?: () => void;
}

export class Desktop {
  /** The object that a click would take hold of. */
  target?: Prop;
  readonly #controls: Controls;
  readonly #arms: Arms;
  readonly #sight = new Raycaster();
  #wall = { distance: Infinity, age: Infinity };
  #offer: Offer = { hint: '' };
  #working?: Working;
  #eyeHeight = STANDING;
  #suspended = false;

  constructor(
    private readonly room: Room,
    private readonly walk: Scene['walk'],
    private readonly stage: Stage,
    private readonly props: Props,
    private readonly hud: Hud,
  ) {
    this.#arms = new Arms(room, walk.reach, STANDING);
    this.#controls = new Controls(hud.canvas, {
      use: () => this.#accept('use'),
      useOtherwise: () => this.#accept('useOtherwise'),
      toggleHelp: () => hud.toggleHelp(),
    });
  }

  step(dt: number): Input {
    const controls = this.#controls;
    controls.step(dt);
    const height = Math.min(controls.crouching ? CROUCHING : STANDING, this.#arms.highestEye());
    this.#eyeHeight += (height - this.#eyeHeight) * ease(dt, 0.12);
    const eye = new Vector3(0, this.#eyeHeight, 0);
    const gaze = new Euler(controls.pitch, controls.yaw, 0, 'YXZ');

    const [x, z] = controls.direction;
    const speed = Math.min(controls.running ? RUN_SPEED : WALK_SPEED, this.walk.speed);
    const velocity = new Vector3(x, 0, z).setLength(speed);
    velocity.applyAxisAngle(UP, this.room.you.yaw + controls.yaw);

    const recenter = this.#suspended;
    this.#suspended = false;
    this.#wall.age += dt;
    this.#offer = this.#aim();
    this.hud.hint(this.#offer.hint);
    const hands = this.#arms.step(dt, eye, gaze);
    if (x === 0 && z === 0) velocity.copy(this.#arms.footwork);
    const head = toPose(eye, new Quaternion().setFromEuler(gaze));
    return { head, ...hands, move: [velocity.x, velocity.z], recenter };
  }

  /** Gives way to a headset. Returns the turn that makes the rig face where the mouse was looking. */
  suspend(): number {
    if (this.#suspended) return 0;
    const { yaw } = this.#controls;
    this.#controls.yaw = this.#controls.pitch = 0;
    this.#suspended = true;
    this.target = undefined;
    this.#offer = { hint: '' };
    this.#arms.relax();
    this.hud.hint('');
    return yaw;
  }

  /** Sets `target`. */
  #aim(): Offer {
    this.target = undefined;
    const working = this.#working;
    if (this.#arms.busy) return working?.moving ? { hint: `${working.progress()} · Click to stop`, use: () => working.stop() } : { hint: '' };
    this.#working = undefined;
    const held = this.props.get(this.#arms.held);
    if (held) return this.#offerToPart(held);
    const seen = this.props.pick(this.#lineOfSight());
    if (!seen || this.#hidden(seen.distance)) return { hint: '' };

    const { prop } = seen;
    const { name, holders, joint } = prop.object;
    if (holders.length > 0) return { hint: `${userName(this.room.users.get(holders[0].user))} is holding the ${name}` };
    const mechanism = joint && new Mechanism(prop, joint);
    const hold = mechanism?.handle(new Vector3().fromArray(this.room.you.head)).position ?? prop.extent().getCenter(new Vector3());
    if (!this.#arms.canReach(hold)) return { hint: `Walk closer to the ${name}` };
    this.target = prop;
    if (mechanism) return this.#offerToWork(mechanism);
    return { hint: `Click to pick up the ${name}`, use: () => this.#arms.perform(pickUp(this.#arms, prop)) };
  }

  #offerToWork(mechanism: Mechanism): Offer {
    const { name, openness } = mechanism;
    const [first, second] = openness < 0.5 ? (['open', 'close'] as const) : (['close', 'open'] as const);
    const start = (way: 'open' | 'close') => () => {
      this.#working = new Working(this.#arms, mechanism, way, this.walk.radius, (text) => this.hud.notify(text));
      this.#arms.perform(this.#working.gesture());
    };
    const hint = `Click to ${first} the ${name}`;
    if (!mechanism.ajar) return { hint, use: start(first) };
    return { hint: `${hint} · Q to ${second} it`, use: start(first), useOtherwise: start(second) };
  }

  #offerToPart(held: Prop): Offer {
    const arms = this.#arms;
    const useOtherwise = () => arms.perform(throwAlong(arms, this.#lineOfSight().ray.direction.clone()));
    const socket = this.#socketInSight(held);
    if (!socket) return { hint: 'Click to put it down · Q to throw it', use: () => arms.perform(putDown(arms, held, this.#spot())), useOtherwise };
    if (!arms.canReach(new Vector3(...socket.position))) return { hint: `Walk closer to the ${socket.name}`, useOtherwise };
    return { hint: `Click to put the ${held.object.name} on the ${socket.name}`, use: () => arms.perform(seat(arms, held, socket)), useOtherwise };
  }

  #socketInSight(held: Prop): Socket | undefined {
    const { ray } = this.#lineOfSight();
    return socketsFor(this.room, held.object).find(({ position, radius }) => {
      const zone = new Sphere(this.stage.world.localToWorld(new Vector3(...position)), Math.max(radius, LEAST_SOCKET_AIM));
      const distance = zone.distanceToPoint(ray.origin);
      return ray.intersectsSphere(zone) && distance < SIGHT && !this.#hidden(distance);
    });
  }

  /** Whether scenery is nearer than `distance` under the crosshair. */
  #hidden(distance: number): boolean {
    if (this.#wall.age > SIGHT_CHECK_SECONDS) this.#wall = { distance: this.#surface()?.distance ?? Infinity, age: 0 };
    return this.#wall.distance < distance;
  }

  #lineOfSight(): Raycaster {
    this.stage.camera.updateWorldMatrix(true, false);
    this.#sight.setFromCamera(new Vector2(), this.stage.camera);
    this.#sight.far = SIGHT;
    return this.#sight;
  }

  /** The scenery under the crosshair. */
  #surface() {
    return this.#lineOfSight()
      .intersectObject(this.stage.scenery)
      .find(({ face }) => face);
  }

  /** The point under the crosshair in world space, if something could stand there. */
  #spot(): Vector3 | undefined {
    const hit = this.#surface();
    const level = hit?.face && Math.abs(hit.face.normal.clone().transformDirection(hit.object.matrixWorld).y) > 0.7;
    return level && this.#controls.pitch < 0 ? this.stage.world.worldToLocal(hit.point) : undefined;
  }

  #accept(button: 'use' | 'useOtherwise'): void {
    const action = this.#offer[button];
    if (!action) return;
    // A second press within the same frame must not start the gesture again.
    this.#offer = { hint: '' };
    action();
  }
}
