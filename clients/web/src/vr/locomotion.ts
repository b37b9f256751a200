// Getting about in a headset. The left stick walks; the right one turns, or aims a teleport when it is
// pushed forward. A bare hand has a stick too, in the air.

import { controllerOf, type Input, type Side, type Vec3, type View } from 'holdfast-client';
import { headingOf, Sticks, thumbstick, type Stick, type World } from 'holdfast-client/three';
import { Group, Vector3, type WebXRManager } from 'three';
import { pointOf, UP } from '../math.js';
import { AirStick } from './air-stick.js';
import { TeleportArc } from './teleport.js';

// Aiming starts with a push this far forward, and ends when a thumbstick is back within LET_GO.
const AIM = 0.7;
const LET_GO = 0.3;
// The view comes back from black over this long, which is easier on the stomach than a cut.
const BLINK_SECONDS = 0.25;
const AT_REST: Stick = [0, 0];

interface StickState {
  stick: Stick;
  /** Whether the thumb, or the pinch, is still on it. */
  held: boolean;
  source: XRInputSource;
}

export class Locomotion extends Group {
  /** A camera that is away from its body cannot. */
  mayTeleport = true;
  #sticks!: Sticks;
  readonly #air = { left: new AirStick('stick:left'), right: new AirStick('stick:right') };
  #arc!: TeleportArc;
  #aiming = false;
  #arrivedAt = -Infinity;

  constructor(
    private readonly world: World,
    private readonly xr: WebXRManager,
  ) {
    super();
    const fitScene = () => {
      this.#sticks = new Sticks(world.scene.walk);
      this.clear().add((this.#arc = new TeleportArc(world.room, world.scene.walk)));
    };
    fitScene();
    world.addEventListener('scene_loaded', fitScene);
    world.rig.add(this.#air.left, this.#air.right);
  }

  /** What to add to this frame's `tracked` input. `view` is the one before it. */
  step(seconds: number, frame: XRFrame, tracked: Input, view: View): Pick<Input, 'move' | 'turn' | 'teleport'> {
    if (tracked.recenter || tracked.blurred) this.cancel();
    if (tracked.blurred) return {};
    const [left, right] = (['left', 'right'] as const).map((side) => this.#read(side, seconds, frame, tracked, view));
    const wasAiming = this.#aiming;
    const teleport = this.#aim(right, frame, view);
    if (teleport) this.#arrivedAt = seconds;
    const move = this.#sticks.walk(left?.stick ?? AT_REST, view.rig.yaw + headingOf(tracked.head));
    // A thumb that rolls to the side while it aims means no turn.
    const turn = wasAiming || this.#aiming ? 0 : this.#sticks.snap(right?.stick ?? AT_REST);
    return { move, turn, teleport };
  }

  /** How far to black out the view after a teleport. */
  blink(seconds: number): number {
    return Math.max(0, 1 - (seconds - this.#arrivedAt) / BLINK_SECONDS);
  }

  /** Ends whatever was under way, and goes nowhere. */
  cancel(): void {
    this.#stopAiming();
    this.#air.left.drop();
    this.#air.right.drop();
  }

  #stopAiming(): void {
    this.#aiming = false;
    this.#arc.hide();
  }

  /** Nothing, for a hand that is not tracked. */
  #read(side: Side, seconds: number, frame: XRFrame, tracked: Input, view: View): StickState | undefined {
    const hand = tracked[side];
    const bare = [...frame.session.inputSources].find((each) => each.handedness === side && each.hand);
    const source = controllerOf(frame.session, side);
    const stick = thumbstick(source);
    const held = Math.hypot(...stick) > LET_GO;
    if (bare && hand && 'joints' in hand && !held) {
      const air = this.#air[side].read(seconds, hand, view.you[side], headingOf(tracked.head));
      return { stick: air ?? AT_REST, held: air !== undefined, source: bare };
    }
    this.#air[side].drop();
    return source && hand && { stick, held, source };
  }

  /** Returns where to go, in the frame in which the stick is let go. */
  #aim(right: StickState | undefined, frame: XRFrame, { rig, you }: View): Vec3 | undefined {
    const { room, scene } = this.world;
    const ray = right && frame.getPose(right.source.targetRaySpace, this.xr.getReferenceSpace()!);
    const possible = room.connected && !room.paused && this.mayTeleport && scene.walk.teleport > 0;
    if (!ray || !possible) return void this.#stopAiming();
    if (!right.held) {
      // The last frame's target, since letting go jogs the hand. A pinch that closed on something is no letting go.
      const target = right.source.hand && you.right?.holding ? undefined : this.#arc.target;
      this.#stopAiming();
      return target;
    }
    const [sideways, back] = right.stick;
    this.#aiming ||= -back > Math.max(AIM, Math.abs(sideways));
    if (!this.#aiming) return undefined;
    const { position, orientation } = ray.transform;
    const origin = new Vector3().copy(position).applyAxisAngle(UP, rig.yaw).add(pointOf(rig.origin));
    const direction = new Vector3(0, 0, -1).applyQuaternion(orientation);
    this.#arc.aim(origin, direction.applyAxisAngle(UP, rig.yaw));
    return undefined;
  }
}
