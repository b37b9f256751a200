// Plays a VR user from the keyboard and mouse: a head over the rig's origin, and two controllers.

import type { Input, Room, View } from 'holdfast-client';
import { toPose, type Prop, type World } from 'holdfast-client/three';
import { Euler, Quaternion, Vector3, type Camera } from 'three';
import { ease, EYE_HEIGHT, UP } from '../math.js';
import type { Hud } from '../page/hud.js';
import { Arms } from './arms.js';
import { ClickActions, type ClickAction } from './click-actions.js';
import { Controls } from './controls.js';
import { Crosshair } from './crosshair.js';
import { Timestep } from './timestep.js';

const CROUCHING = 0.95;
const WALK_SPEED = 1.8;
const RUN_SPEED = 4;
// A camera that is taken back also goes this fraction to the side, or four BUMP segments would be in one line.
const OVER_SHOULDER = 0.3;
// The reasons for a release that a command has caused.
const COMMAND_REASONS = ['moved', 'removed', 'locked', 'reset'];

export class Desktop {
  /** The object that a click would take hold of. */
  target?: Prop;
  readonly #room: Room;
  readonly #controls: Controls;
  readonly #arms: Arms;
  readonly #clickActions: ClickActions;
  readonly #timestep = new Timestep();
  /** A step that the room has not taken yet. */
  #unsent?: Input;
  #eyeHeight = EYE_HEIGHT;
  #suspended = false;

  constructor(
    private readonly world: World,
    private readonly camera: Camera,
    private readonly hud: Hud,
  ) {
    this.#room = world.room;
    this.#arms = new Arms(world.room, world.scene.walk.reach, EYE_HEIGHT, (text) => hud.notify(text));
    this.#clickActions = new ClickActions(world, this.#arms);
    this.#controls = new Controls(hud.canvas, {
      use: () => this.#use(),
      useOtherwise: () => this.#clickAction().useOtherwise?.(),
    });
    this.#cancelOnCommands();
  }

  /** While this is false the body stands still, and keeps hold of what it carries. */
  set enabled(enabled: boolean) {
    this.#controls.enabled = enabled;
    if (!enabled) this.target = undefined;
  }

  /** Plays the time since it was last called. Each step acts on the predicted outcome of the one before. */
  advance(): void {
    const room = this.#room;
    this.#timestep.catchUp();
    for (let dt; (dt = this.#timestep.take(this.#arms.busy)); ) {
      const { seq } = room;
      const input = this.#unsent ?? this.#step(dt);
      room.input({ ...input, dt });
      // On a stalled or lost connection a gesture waits, since one with a piece missing would drop or fling things.
      this.#unsent = room.seq === seq && this.#arms.busy ? input : undefined;
      this.#arms.view = room.view();
    }
  }

  /** Places the camera, `distance` behind the eyes, and says what a click would do. Returns what to draw. */
  look(distance: number): View {
    this.camera.position.set(OVER_SHOULDER * distance, 0, distance).applyEuler(this.#gaze).y += this.#eyeHeight;
    this.camera.quaternion.setFromEuler(this.#gaze);
    this.#arms.view = this.#room.view();
    const { hint, target } = this.#clickAction();
    this.target = target;
    this.hud.hint(hint);
    return this.#arms.view;
  }

  /** Gives way to a headset. Each change between the two is a recentring, so the user faces as they did. */
  suspend(): void {
    if (this.#suspended) return;
    this.#controls.yaw = this.#controls.pitch = 0;
    this.#suspended = true;
    this.target = undefined;
    this.#cancelGesture();
    this.hud.hint('');
  }

  #cancelOnCommands(): void {
    const room = this.#room;
    // A gesture that went on would take hold again, and undo what the instructor did.
    room.on('release', ({ user, reason }) => user === room.id && COMMAND_REASONS.includes(reason) && this.#cancelGesture());
    room.on('moved', ({ user }) => user === room.id && this.#cancelGesture());
    room.on('reconnect', ({ resumed }) => resumed || this.#cancelGesture());
    // A gesture knows its objects by their ids. What is only being carried stays in the hand.
    room.on('scene_changed', () => this.#arms.busy && this.#cancelGesture());
    this.world.addEventListener('scene_loaded', () => (this.#arms.reach = this.world.scene.walk.reach));
  }

  #cancelGesture(): void {
    this.#unsent = undefined;
    this.#arms.relax();
  }

  get #gaze(): Euler {
    return new Euler(this.#controls.pitch, this.#controls.yaw, 0, 'YXZ');
  }

  #clickAction(): ClickAction {
    if (this.#suspended || !this.#room.connected || this.#room.paused) return { hint: '' };
    return this.#clickActions.at(new Crosshair(this.world, this.#arms.view, this.#gaze));
  }

  /** A click that can do nothing says why, since a hint is easily overlooked. */
  #use(): void {
    const { use, hint } = this.#clickAction();
    if (use) use();
    else if (hint) this.hud.notify(hint);
  }

  #step(dt: number): Input {
    const [controls, arms] = [this.#controls, this.#arms];
    controls.step(dt);
    const height = Math.min(controls.crouching ? CROUCHING : EYE_HEIGHT, arms.highestEye());
    this.#eyeHeight += (height - this.#eyeHeight) * ease(dt, 0.12);
    const eye = new Vector3(0, this.#eyeHeight, 0);
    const hands = arms.step(dt, eye, this.#gaze);

    const [x, z] = controls.direction;
    const speed = Math.min(controls.running ? RUN_SPEED : WALK_SPEED, this.world.scene.walk.speed);
    const velocity = x === 0 && z === 0 ? arms.walkVelocity : new Vector3(x, 0, z).setLength(speed).applyAxisAngle(UP, arms.view.rig.yaw + controls.yaw);
    if (arms.barred) velocity.addScaledVector(arms.barred, -Math.max(velocity.dot(arms.barred), 0));
    const recenter = this.#suspended;
    this.#suspended = false;
    return { head: toPose(eye, new Quaternion().setFromEuler(this.#gaze)), ...hands, move: [velocity.x, velocity.z], recenter };
  }
}
