// What is under the crosshair.

import type { RayHit, Socket, View } from 'holdfast-client';
import { matrixOf, type Prop, type World } from 'holdfast-client/three';
import { Ray, Sphere, Vector3, type Euler } from 'three';
import { pointOf, toVec3, UP } from '../math.js';
import { socketsFor } from '../render/socket-markers.js';

// Things are named under the crosshair up to this far away.
const RANGE = 4;
// A small thing is easier to aim at with a little to spare.
const AIM_MARGIN = 0.03;
// A socket is as easy to aim at as a ball of this radius.
const MIN_SOCKET_RADIUS = 0.12;
// The least upward part of the normal of a surface that things can stand on.
const MIN_LEVEL_NORMAL = 0.7;

export class Crosshair {
  readonly ray: Ray;
  /** The first surface along the ray, leaving out what the user carries. */
  readonly #hit?: RayHit;

  constructor(
    private readonly world: World,
    private readonly view: View,
    gaze: Euler,
  ) {
    this.ray = new Ray(pointOf(view.you.head), new Vector3(0, 0, -1).applyEuler(gaze).applyAxisAngle(UP, view.rig.yaw));
    this.#hit = world.room.raycast(toVec3(this.ray.origin), toVec3(this.ray.direction), RANGE);
  }

  get #clear(): number {
    return this.#hit?.distance ?? RANGE;
  }

  prop(): Prop | undefined {
    const struck = this.world.props.get(this.#hit?.object);
    if (struck && !struck.object.joint) return struck;
    // A loose thing wins over a jointed one, whose bounds may hold it as a drawer's do.
    return this.#nearestByBounds(false) ?? struck ?? this.#nearestByBounds(true);
  }

  socket(held: Prop): Socket | undefined {
    return socketsFor(this.world.room, held.object).find(({ position, radius }) => {
      const zone = new Sphere(pointOf(position), Math.max(radius, MIN_SOCKET_RADIUS));
      return this.ray.intersectsSphere(zone) && zone.distanceToPoint(this.ray.origin) < this.#clear;
    });
  }

  /** The point in sight, if something could stand there. */
  spot(): Vector3 | undefined {
    const hit = this.#hit;
    return hit && Math.abs(hit.normal[1]) > MIN_LEVEL_NORMAL && this.ray.direction.y < 0 ? pointOf(hit.point) : undefined;
  }

  #nearestByBounds(jointed: boolean): Prop | undefined {
    let nearest: { prop?: Prop; distance: number } = { distance: this.#clear };
    for (const prop of this.world.props.values()) {
      const pose = this.view.objects.get(prop.object.id);
      if (!pose || Boolean(prop.object.joint) !== jointed) continue;
      const local = this.ray.clone().applyMatrix4(matrixOf(pose).invert());
      const distance = local.intersectBox(prop.bounds.clone().expandByScalar(AIM_MARGIN), new Vector3())?.distanceTo(local.origin);
      if (distance !== undefined && distance < nearest.distance) nearest = { prop, distance };
    }
    return nearest.prop;
  }
}
