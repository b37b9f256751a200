// What is under the crosshair.

import { isPowered, poseIn, socketsOpenTo, takenThrough, type RayHit, type Socket, type View } from 'holdfast-client';
import { matrixOf, type Prop, type World } from 'holdfast-client/three';
import { Ray, Sphere, Vector3, type Euler } from 'three';
import { pointOf, toVec3, UP } from '../math.js';

// Things are named under the crosshair up to this far away.
const RANGE = 4;
// A small thing is easier to aim at with a little to spare.
const AIM_MARGIN = 0.03;
// A thing that is nearly aimed at wins over one that is struck, if that is this many times as large.
const LARGER = 3;
// A socket is as easy to aim at as a ball of this radius.
const MIN_SOCKET_RADIUS = 0.12;
// The least upward part of the normal of a surface that things can stand on.
const MIN_LEVEL_NORMAL = 0.7;

/** Where to take hold: a point of the object with this id and the way out from there, in its frame. */
export interface Grasp {
  object: number;
  point: Vector3;
  outward: Vector3;
  inWorld: Vector3;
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

  /** A small thing wins over a large one, whose bounds may hold it as a drawer's or a pump's do. */
  prop(): Prop | undefined {
    const struck = this.world.props.get(this.struck);
    const near = [...this.world.props.values()].filter((prop) => this.#meetsBounds(prop) && (!struck || LARGER * sizeOf(prop) < sizeOf(struck)));
    const miss = (prop: Prop) => this.ray.distanceToPoint(this.#middleOf(prop));
    const smallest = Math.min(...near.map(sizeOf));
    return near.filter((prop) => sizeOf(prop) < LARGER * smallest).sort((a, b) => miss(a) - miss(b)).at(0) ?? struck;
  }

  /** Where the ray meets a surface through which a hand would take `prop`; or else toward its middle. */
  grasp(prop: Prop): Grasp {
    const { room } = this.world;
    const takes = (hit?: RayHit) => takenThrough(room.objects.get(hit?.object ?? 0), room.objects) === prop.object;
    const [middle, { origin }] = [this.#middleOf(prop), this.ray];
    const found = takes(this.#hit) ? this.#hit : room.raycast(toVec3(origin), toVec3(middle.clone().sub(origin)), RANGE);
    const hit = takes(found) ? found : undefined;
    const [object, inWorld] = [hit?.object ?? prop.object.id, hit ? pointOf(hit.point) : middle];
    const toEye = origin.clone().sub(inWorld);
    const outward = hit ? pointOf(hit.normal).multiplyScalar(Math.sign(toEye.dot(pointOf(hit.normal))) || 1) : toEye;
    const toOwn = matrixOf(this.view.objects.get(object) ?? prop.object.pose).invert();
    return { object, inWorld, point: inWorld.clone().applyMatrix4(toOwn), outward: outward.transformDirection(toOwn) };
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
