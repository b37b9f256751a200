// A camera with no body: it flies through anything, or follows a user, from their eyes or from behind.
// It needs only views, so it serves a live room and a recording alike.

import type { Avatar, Input, Rig, User, View } from 'holdfast-client';
import { headingOf, toPose, type World } from 'holdfast-client/three';
import { Box3, Euler, MathUtils, Quaternion, Vector3, type Camera } from 'three';
import { Controls } from '../desktop/controls.js';
import { ease, EYE_HEIGHT, pointOf, rotationOf, toVec3, UP, wrapAngle } from '../math.js';
import { CameraCollision } from './camera-collision.js';

// A head that is tracked no higher than this is in a space with no floor level.
const FLOORLESS = 0.2;
const FLY_SPEED = 2.5;
const FAST_SPEED = 8;
const MAX_STEP = 0.25;

// From behind, the camera circles a point this far over the eyes, and starts by looking down at this angle.
const ABOVE = 0.1;
const DOWNWARD = -0.35;
const [MIN_DISTANCE, DEFAULT_DISTANCE, MAX_DISTANCE] = [0.8, 2, 8];
const METRES_PER_PIXEL = 0.004;
// A camera that a new scene leaves this many metres outside it starts again at the spawn.
const OUT_OF_SIGHT = 20;
const WALL_GAP = 0.15;
// The seconds in which it swings round after a user who turns, and backs away again after a wall.
const LAG = 0.35;

const backward = (rotation: Quaternion) => new Vector3(0, 0, 1).applyQuaternion(rotation);

/** The ids of those who have a body, in the order in which they are followed; with -1, backward. */
export function followable(users: ReadonlyMap<number, Pick<User, 'id' | 'role'>>, step: 1 | -1): number[] {
  const ids = [...users.values()].flatMap(({ id, role }) => (role === 'spectator' ? [] : id));
  return step < 0 ? ids.reverse() : ids;
}

export class Observer {
  /** Called when `user` or `behind` has changed, also because flying has ended a follow. */
  onChange?: () => void;
  readonly #controls: Controls;
  readonly #collision: CameraCollision;
  readonly #eye = new Vector3();
  #user?: number;
  #behind = false;
  #distance = DEFAULT_DISTANCE;
  /** What has been made of the followed user so far: the point kept to, their heading, and the room behind them. */
  #trail?: { anchor: Vector3; heading: number; clear: number };
  /** In a headset, the rig's yaw and the last tracked position. */
  #headset?: { yaw: number; head: Vector3 };
  #lookedAt = performance.now();

  constructor(
    canvas: HTMLCanvasElement,
    private readonly camera: Camera,
    world: Pick<World, 'scene' | 'scenery' | 'addEventListener'>,
  ) {
    this.#controls = new Controls(canvas);
    this.#collision = new CameraCollision(world.scenery);
    this.#goToSpawn(world.scene);
    canvas.addEventListener('wheel', (event) => this.#zoom(event), { passive: true });
    world.addEventListener('scene_loaded', () => {
      const { min, max } = world.scene;
      this.#collision.forget();
      if (new Box3(pointOf(min), pointOf(max)).distanceToPoint(this.#eye) > OUT_OF_SIGHT) this.#goToSpawn(world.scene);
    });
  }

  /** Whom it follows. While a view does not have them, the camera waits where it is. */
  get user(): number | undefined {
    return this.#user;
  }

  get behind(): boolean {
    return this.#behind;
  }

  set behind(behind: boolean) {
    this.#behind = behind;
    this.follow(this.#user);
  }

  /** While this is false, it ignores the keyboard and the mouse. */
  set enabled(enabled: boolean) {
    this.#controls.enabled = enabled;
  }

  /** With nobody, it flies on from where it is. */
  follow(user: number | undefined): void {
    this.#user = user;
    this.#trail = undefined;
    this.onChange?.();
  }

  /** Goes to a head, and looks the same way. */
  startAt({ head }: Avatar): void {
    this.#eye.fromArray(head);
    this.#face(rotationOf(head));
    this.#headset = undefined;
  }

  /** Goes to look down on a point from up to `distance` away: from its own side, unless another has more room. */
  visit(point: Vector3, distance: number): void {
    const heading = Math.atan2(this.#eye.x - point.x, this.#eye.z - point.z);
    const sides = [0, 1, -1, 2, -2, 3, -3, 4].map((eighths) => {
      const rotation = new Quaternion().setFromEuler(new Euler(DOWNWARD, heading + (eighths * Math.PI) / 4, 0, 'YXZ'));
      return { rotation, clear: this.#clearance(point, rotation, distance) };
    });
    const { rotation, clear } = sides.reduce((best, side) => (side.clear > best.clear + WALL_GAP ? side : best));
    this.startAt({ head: toPose(backward(rotation).multiplyScalar(clear).add(point), rotation), feet: toVec3(point) });
    this.follow(undefined);
  }

  /** One frame on a desktop: places the camera on the rig, and returns what to draw in place of `view`. */
  look(view: View): View {
    const dt = this.#elapsed();
    const controls = this.#controls;
    this.#headset = undefined;
    controls.step(dt);
    const [x, z] = controls.direction;
    const motion = new Vector3(x, 0, z).applyQuaternion(this.#gaze).addScaledVector(UP, controls.rise);
    const avatar = this.#move(view, motion.setLength(dt * (controls.running ? FAST_SPEED : FLY_SPEED)));
    if (avatar && this.#behind) this.#chase(avatar, dt);
    else if (avatar) this.startAt(avatar);
    const rotation = avatar && !this.#behind ? rotationOf(avatar.head) : this.#gaze;
    this.camera.position.set(0, 0, 0);
    this.camera.quaternion.copy(rotation);
    return this.#shown(view, { origin: toVec3(this.#eye), yaw: 0 }, rotation, avatar);
  }

  /** One frame in a headset. It is carried along with a followed user but never turned with them, which would sicken. */
  lookInHeadset(view: View, { head, move = [0, 0], turn = 0, recenter }: Input): View {
    const dt = this.#elapsed();
    const tracked = pointOf(head);
    if (!this.#headset && tracked.y > FLOORLESS) this.#eye.y += tracked.y - EYE_HEIGHT;
    if (recenter || !this.#headset) this.#headset = { yaw: this.#controls.yaw - headingOf(head), head: tracked };
    const headset = this.#headset;
    this.#eye.add(tracked.clone().sub(headset.head).applyAxisAngle(UP, headset.yaw));
    headset.head = tracked;
    headset.yaw += turn;
    const avatar = this.#move(view, new Vector3(move[0] * dt, 0, move[1] * dt));
    if (avatar && !this.#trail) headset.yaw = headingOf(avatar.head) - headingOf(head);
    if (avatar) this.#carry(avatar);
    const rotation = new Quaternion().setFromAxisAngle(UP, headset.yaw).multiply(rotationOf(head));
    this.#face(rotation);
    const origin = this.#eye.clone().sub(tracked.clone().applyAxisAngle(UP, headset.yaw));
    return this.#shown(view, { origin: toVec3(origin), yaw: headset.yaw }, rotation, avatar);
  }

  get #gaze(): Quaternion {
    return new Quaternion().setFromEuler(new Euler(this.#controls.pitch, this.#controls.yaw, 0, 'YXZ'));
  }

  #face(rotation: Quaternion): void {
    const { x, y } = new Euler().setFromQuaternion(rotation, 'YXZ');
    [this.#controls.pitch, this.#controls.yaw] = [x, y];
  }

  #elapsed(): number {
    const since = this.#lookedAt;
    this.#lookedAt = performance.now();
    return Math.min((this.#lookedAt - since) / 1000, MAX_STEP);
  }

  #goToSpawn({ spawn, min }: World['scene']): void {
    this.#controls.yaw = spawn[0]?.yaw ?? 0;
    this.#eye.fromArray(spawn[0]?.position ?? min).addScaledVector(UP, EYE_HEIGHT);
  }

  #zoom({ deltaY }: WheelEvent): void {
    if (this.#behind && this.#trail) this.#distance = MathUtils.clamp(this.#distance + deltaY * METRES_PER_PIXEL, MIN_DISTANCE, MAX_DISTANCE);
  }

  /** Returns the followed user's body, unless there is none or this step has ended the follow. */
  #move(view: View, step: Vector3): Avatar | undefined {
    this.#eye.add(step);
    if (this.#user !== undefined && step.lengthSq() > 0) this.follow(undefined);
    return view.users.get(this.#user ?? 0);
  }

  #clearance(from: Vector3, rotation: Quaternion, distance: number): number {
    return Math.max(0, this.#collision.clearance(from, backward(rotation), distance + WALL_GAP) - WALL_GAP);
  }

  #chase({ head }: Avatar, dt: number): void {
    const controls = this.#controls;
    if (!this.#trail) [controls.yaw, controls.pitch] = [headingOf(head), DOWNWARD];
    const trail = (this.#trail ??= { anchor: new Vector3(), heading: controls.yaw, clear: this.#distance });
    const swing = wrapAngle(headingOf(head) - trail.heading) * ease(dt, LAG);
    trail.heading += swing;
    controls.yaw += swing;
    trail.anchor.fromArray(head).y += ABOVE;
    const clear = this.#clearance(trail.anchor, this.#gaze, this.#distance);
    trail.clear = Math.min(clear, MathUtils.lerp(trail.clear, clear, ease(dt, LAG)));
    this.#eye.copy(trail.anchor).addScaledVector(backward(this.#gaze), trail.clear);
  }

  /** Only their motion is passed on, so the viewer can still lean and look about. */
  #carry({ head }: Avatar): void {
    const anchor = pointOf(head);
    const heading = headingOf(head);
    const level = new Quaternion().setFromAxisAngle(UP, heading);
    const clear = this.#trail?.clear ?? (this.#behind ? this.#clearance(anchor, level, DEFAULT_DISTANCE) : 0);
    if (this.#trail) this.#eye.add(anchor).sub(this.#trail.anchor);
    else this.#eye.copy(anchor).addScaledVector(backward(level), clear);
    this.#trail = { anchor, heading, clear };
  }

  /** The camera stands in for `you`, so a head that it is inside is not drawn. */
  #shown(view: View, rig: Rig, rotation: Quaternion, followed: Avatar | undefined): View {
    const feet = followed?.feet ?? toVec3(this.#eye.clone().addScaledVector(UP, -EYE_HEIGHT));
    return { ...view, rig, fade: 0, you: { head: toPose(this.#eye, rotation), feet } };
  }
}
