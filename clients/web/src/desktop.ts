// Plays a VR user from the keyboard and mouse: a head over the rig's origin, and two controllers.

import type { Input, Room, Scene } from 'holdfast-client';
import { Euler, Quaternion, Raycaster, Vector2, Vector3 } from 'three';
import { Arms } from './arms.js';
import { Controls } from './controls.js';
import type { Hud } from './hud.js';
import { userName } from './identity.js';
import type { Prop, Props } from './props.js';
import type { Stage } from './stage.js';
import { ease, toPose, UP } from './three-tools.js';

const STANDING = 1.62;
const CROUCHING = 0.95;
const WALK_SPEED = 1.8;
const RUN_SPEED = 4;
// Objects are named under the crosshair up to this far away.
const SIGHT = 4;
// A ray against all the scenery is too slow for every frame.
const SIGHT_CHECK_SECONDS = 0.25;

export class Desktop {
  /** The object that a click would pick up. */
  target?: Prop;
  readonly #controls: Controls;
  readonly #arms: Arms;
  readonly #sight = new Raycaster();
  #wall = { distance: Infinity, age: Infinity };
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
    this.#controls = new Controls(hud.canvas, { use: () => this.#use(), toggleHelp: () => hud.toggleHelp() });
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
    this.hud.hint(this.#aim());
    const head = toPose(eye, new Quaternion().setFromEuler(gaze));
    return { head, ...this.#arms.step(dt, eye, gaze), move: [velocity.x, velocity.z], recenter };
  }

  /** Gives way to a headset. Returns the turn that makes the rig face where the mouse was looking. */
  suspend(): number {
    if (this.#suspended) return 0;
    const { yaw } = this.#controls;
    this.#controls.yaw = this.#controls.pitch = 0;
    this.#suspended = true;
    this.target = undefined;
    this.#arms.relax();
    this.hud.hint('');
    return yaw;
  }

  get #held(): Prop | undefined {
    return this.props.get(this.#arms.held);
  }

  /** Sets `target`, and returns what to say about it. */
  #aim(): string {
    this.target = undefined;
    if (this.#arms.busy) return '';
    if (this.#held) return 'Click to put it down';
    const seen = this.props.pick(this.#lineOfSight().ray, SIGHT);
    if (!seen) return '';
    if (this.#wall.age > SIGHT_CHECK_SECONDS) this.#wall = { distance: this.#surface()?.distance ?? Infinity, age: 0 };
    if (this.#wall.distance < seen.distance) return '';

    const { name, holders } = seen.prop.object;
    if (holders.length > 0) return `${userName(this.room.users.get(holders[0].user))} is holding the ${name}`;
    if (!this.#arms.canReach(seen.prop.extent().getCenter(new Vector3()))) return `Walk closer to the ${name}`;
    this.target = seen.prop;
    return `Click to pick up the ${name}`;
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

  #use(): void {
    if (this.#suspended || this.#arms.busy) return;
    const held = this.#held;
    if (held) this.#arms.putDown(held, this.#spot());
    else if (this.target) this.#arms.pickUp(this.target);
  }
}
