// What is under the crosshair.

import { isPowered, poseIn, socketsOpenTo, takenThrough, wholeOf, type RayHit, type Socket, type View } from 'holdfast-client';
import { matrixOf, type Prop, type World } from 'holdfast-client/three';
import { Ray, Sphere, Vector3, type Euler } from 'three';
import { pointOf, toVec3, UP } from '../math.js';
import { verticesOf } from '../render/vertices.js';

// Things are named under the crosshair up to this far away.
const RANGE = 4;
// A small thing is easier to aim at with a little to spare.
const AIM_MARGIN = 0.03;
// A thing that is nearly aimed at wins over one that is struck, if that is this many times as large.
const LARGER = 3;
// So many of a thing's triangles are tried for one that is in sight.
const MOST_TRIES = 60;
// A thing with nothing this near to its middle cannot be taken there.
const HOLLOW = 0.06;
const SLANT = 1.2;
// A socket is as easy to aim at as a ball of this radius.
const MIN_SOCKET_RADIUS = 0.12;
// The least upward part of the normal of a surface that things can stand on.
const MIN_LEVEL_NORMAL = 0.7;

/** Where to take hold: a point of the object with this id and the way out from there, in its frame. */
export interface Grasp {
  object: number;
  point: Vector3;
  outward: Vector3;
}

const sizeOf = ({ bounds }: Prop) => bounds.min.distanceTo(bounds.max);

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

  get onLadder(): boolean {
    return this.#hit?.climb === true;
  }

  /** The id of the object that the ray meets first, if it is one. */
  get struck(): number | undefined {
    return this.#hit?.object;
  }

  /** A small thing wins over a large one, whose bounds may hold it as a drawer's or a pump's do; and a free part over what is not free. */
  prop(): Prop | undefined {
    const struck = this.world.props.get(this.struck);
    const { objects } = this.world.room;
    const isFree = ({ object }: Prop) => takenThrough(object, objects) === object;
    const wins = (prop: Prop) => !struck || LARGER * sizeOf(prop) < sizeOf(struck) || (sizeOf(prop) < LARGER * sizeOf(struck) && wholeOf(prop.object, objects) && isFree(prop) && !isFree(struck));
    const near = [...this.world.props.values()].filter((prop) => this.#meetsBounds(prop) && wins(prop));
    const miss = (prop: Prop) => this.ray.distanceToPoint(this.#middleOf(prop));
    const smallest = Math.min(...near.map(sizeOf));
    return near.filter((prop) => sizeOf(prop) < LARGER * smallest).sort((a, b) => miss(a) - miss(b)).at(0) ?? struck;
  }

  /** Where the ray meets a surface through which a hand would take `prop`, if it does. */
  pointOn(prop: Prop): Vector3 | undefined {
    return this.#takes(prop, this.#hit) ? pointOf(this.#hit!.point) : undefined;
  }

  /** That place, or else the nearest to the ray that is in sight. */
  grasp(prop: Prop): Grasp {
    const { origin } = this.ray;
    const hit = this.#takes(prop, this.#hit) ? this.#hit : this.#nearestInSight(prop);
    const [object, point] = [hit?.object ?? prop.object.id, hit ? pointOf(hit.point) : this.#middleOf(prop)];
    const toEye = origin.clone().sub(point);
    const outward = hit ? pointOf(hit.normal).multiplyScalar(Math.sign(toEye.dot(pointOf(hit.normal)))) : toEye;
    const toOwn = matrixOf(this.view.objects.get(object) ?? prop.object.pose).invert();
    // A side that is seen at a slant is no way in.
    return { object, point: point.applyMatrix4(toOwn), outward: (outward.angleTo(toEye) < SLANT ? outward : toEye).transformDirection(toOwn) };
  }

  /** Whether it is a ring or a frame: a look at its middle goes through, and none of it is near there. */
  isHollow(prop: Prop): boolean {
    const middle = prop.bounds.getCenter(new Vector3());
    return !this.#takes(prop, this.#castAt(this.#middleOf(prop))) && verticesOf(prop).every((vertex) => vertex.distanceTo(middle) > HOLLOW);
  }

  /** Of several, such as a ring of holes, the one that is best aimed at. */
  socket(held: Prop): Socket | undefined {
    const zones = socketsOpenTo(held.object, this.world.room).map((socket) => ({ socket, zone: new Sphere(pointOf(poseIn(socket, this.view.objects)), Math.max(socket.radius, MIN_SOCKET_RADIUS)) }));
    const aimedAt = zones.filter(({ zone }) => this.ray.intersectsSphere(zone) && zone.distanceToPoint(this.ray.origin) < this.#clear);
    return aimedAt.sort((a, b) => this.ray.distanceToPoint(a.zone.center) - this.ray.distanceToPoint(b.zone.center)).at(0)?.socket;
  }

  /** The point in sight, if something could stand there. */
  spot(): Vector3 | undefined {
    const hit = this.#hit;
    return hit && Math.abs(hit.normal[1]) > MIN_LEVEL_NORMAL && this.ray.direction.y < 0 ? pointOf(hit.point) : undefined;
  }

  #takes({ object }: Prop, hit?: RayHit): boolean {
    const { objects } = this.world.room;
    return takenThrough(objects.get(hit?.object ?? 0), objects) === object;
  }

  #castAt(point: Vector3): RayHit | undefined {
    return this.world.room.raycast(toVec3(this.ray.origin), toVec3(point.clone().sub(this.ray.origin)), RANGE);
  }

  #nearestInSight(prop: Prop): RayHit | undefined {
    const [corners, place] = [verticesOf(prop), matrixOf(this.view.objects.get(prop.object.id) ?? prop.object.pose)];
    const middles = corners.flatMap((corner, i) => (i % 3 ? [] : corner.add(corners[i + 1]).add(corners[i + 2]).divideScalar(3).applyMatrix4(place)));
    for (const middle of middles.sort((a, b) => this.ray.distanceSqToPoint(a) - this.ray.distanceSqToPoint(b)).slice(0, MOST_TRIES)) {
      const hit = this.#castAt(middle);
      if (this.#takes(prop, hit)) return hit;
    }
    return undefined;
  }

  #middleOf({ bounds, object }: Prop): Vector3 {
    return bounds.getCenter(new Vector3()).applyMatrix4(matrixOf(this.view.objects.get(object.id) ?? object.pose));
  }

  /** Not for a machine, which the user may be inside, nor for what they hold. */
  #meetsBounds({ bounds, object }: Prop): boolean {
    const pose = this.view.objects.get(object.id);
    if (!pose || isPowered(object) || object.id === this.view.you.right?.holding) return false;
    const local = this.ray.clone().applyMatrix4(matrixOf(pose).invert());
    return (local.intersectBox(bounds.clone().expandByScalar(AIM_MARGIN), new Vector3())?.distanceTo(local.origin) ?? Infinity) < this.#clear;
  }
}
