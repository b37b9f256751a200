// One of the desktop user's two imaginary controllers, as the SDK's gestures drive it.

import type { Controller, gestures, Pose, RayHit, Room, Side, Vec3, View } from 'holdfast-client';
import { toPose } from 'holdfast-client/three';
import { Quaternion, Vector3 } from 'three';
import { pointOf, rotationOf, toVec3, UP } from '../math.js';

export const SQUEEZE_RELAXED = 0.25;

/** What both hands go by. */
export interface Body {
  readonly room: Room;
  /** The predicted outcome of the last step. */
  readonly view: View;
  /** The length of this step. */
  readonly dt: number;
  /** A hand goes no farther than this from the user, on the level. */
  readonly stretch: number;
}

export function toTracking({ rig }: View, point: Vector3): Vector3 {
  return point.clone().sub(pointOf(rig.origin)).applyAxisAngle(UP, -rig.yaw);
}

export class Hand implements gestures.Arm {
  squeeze = SQUEEZE_RELAXED;
  tracked = true;
  /** A gesture has put it where it is, and it stays there. */
  placed = false;
  /** In tracking space. */
  readonly position = new Vector3();
  readonly rotation = new Quaternion();

  constructor(
    private readonly side: Side,
    private readonly body: Body,
  ) {}

  get controller(): Controller | undefined {
    return this.tracked ? { grip: toPose(this.position, this.rotation), squeeze: this.squeeze, trigger: this.squeeze } : undefined;
  }

  get dt(): number {
    return this.body.dt;
  }

  get grip(): Pose {
    const { origin, yaw } = this.body.view.rig;
    return toPose(this.position.clone().applyAxisAngle(UP, yaw).add(pointOf(origin)), new Quaternion().setFromAxisAngle(UP, yaw).multiply(this.rotation));
  }

  set grip(grip: Pose) {
    this.steer(pointOf(grip), rotationOf(grip));
  }

  get held(): number | undefined {
    return this.body.view.you[this.side]?.holding;
  }

  get joints(): readonly number[] | undefined {
    return this.body.view.you[this.side]?.joints;
  }

  get eye(): Vec3 {
    return toVec3(pointOf(this.body.view.you.head));
  }

  get inputs(): { sent: number; applied: number } {
    return { sent: this.body.room.seq, applied: this.body.room.you.seq };
  }

  poseOf(object: number): Pose | undefined {
    return this.body.view.objects.get(object);
  }

  valueOf(object: number): number | undefined {
    return this.body.view.values.get(object);
  }

  raycast(origin: Vec3, direction: Vec3, range: number): RayHit | undefined {
    return this.body.room.raycast(origin, direction, range);
  }

  /** Puts it at a place in the world, with no easing. Walking away must not drag the arm out behind. */
  steer(position: Vector3, rotation?: Quaternion): void {
    const { view } = this.body;
    const local = toTracking(view, position);
    this.placed = true;
    this.position.copy(local.clone().setY(0).clampLength(0, this.body.stretch).setY(local.y));
    if (rotation) this.rotation.setFromAxisAngle(UP, -view.rig.yaw).multiply(rotation);
  }

  relax(): void {
    [this.squeeze, this.tracked, this.placed] = [SQUEEZE_RELAXED, true, false];
  }
}
