// Works out where exactly to put a user or an object.

import { HoldfastError, type Quat, type RayHit, type Room, type RoomObject, type Vec3 } from 'holdfast-client';
import { headingOf, matrixOf } from 'holdfast-client/three';
import { Quaternion, Vector3 } from 'three';
import { pointOf, rotationOf, toVec3, UP } from '../math.js';

// An object is let go this far off the surface.
const GAP = 0.003;
// The floor comes last, so that it wins where there is too little room.
const AXES: Vec3[] = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, 1, 0], [0, -1, 0]];
// Someone who is brought stands this far away, in the first of these directions that has room, in eighths of a turn from ahead.
const TALKING_DISTANCE = 1.2;
const DIRECTIONS = [0, 1, -1, 2, -2, 3, -3, 4];
const ELBOW_ROOM = 0.5;

export interface Bounds {
  min: Vec3;
  max: Vec3;
}

export function middleOf({ min, max }: Bounds): Vector3 {
  return pointOf(min).add(pointOf(max)).multiplyScalar(0.5);
}

/**
 * The position at which an object's bounds lie against a surface, with their middle over the point, and then as
 * far along that surface as keeps them out of the floor, the ceiling and the walls. `own` is its id, if it has one yet.
 */
export function restingOn(room: Room, { point, normal }: RayHit, bounds: Bounds, rotation: Quat, own?: number): Vec3 {
  const turn = new Quaternion(...rotation).normalize();
  const half = pointOf(bounds.max).sub(middleOf(bounds));
  const reach = (direction: Vector3) => {
    const { x, y, z } = direction.clone().applyQuaternion(turn.clone().invert());
    return half.dot({ x: Math.abs(x), y: Math.abs(y), z: Math.abs(z) }) + GAP;
  };
  const middle = pointOf(point).addScaledVector(pointOf(normal), reach(pointOf(normal)));
  for (const direction of AXES.map((each) => pointOf(each))) {
    const hit = raycastIgnoring(room, middle, direction, reach(direction), own);
    if (hit) middle.copy(pointOf(hit.point)).addScaledVector(direction, -reach(direction));
  }
  return toVec3(middle.sub(middleOf(bounds).applyQuaternion(turn)));
}

function raycastIgnoring(room: Room, from: Vector3, direction: Vector3, range: number, own?: number): RayHit | undefined {
  const hit = range > 0 ? room.raycast(toVec3(from), toVec3(direction), range) : undefined;
  if (!own || hit?.object !== own) return hit;
  return raycastIgnoring(room, pointOf(hit.point).addScaledVector(direction, GAP), direction, range - hit.distance - GAP, own);
}

/** Where an object is after a quarter turn about the upright through its middle. */
export function quarterTurned(object: RoomObject): { position: Vec3; rotation: Quat } {
  const middle = middleOf(object).applyMatrix4(matrixOf(object.pose));
  const turn = new Quaternion().setFromAxisAngle(UP, Math.PI / 2);
  return { position: toVec3(pointOf(object.pose).sub(middle).applyQuaternion(turn).add(middle)), rotation: rotationOf(object.pose).premultiply(turn).toArray() };
}

/** Puts a user near you, facing you, on your side of any wall and clear of the others. Failing that, where you stand. */
export async function bring(room: Room, user: number): Promise<void> {
  const { you, users } = room.view();
  const others = [...users].flatMap(([id, { feet }]) => (id === user ? [] : pointOf(feet)));
  const waist = toVec3(pointOf(you.feet).lerp(pointOf(you.head), 0.4));
  for (const eighths of DIRECTIONS) {
    const heading = headingOf(you.head) + (eighths * Math.PI) / 4;
    const direction = new Vector3(0, 0, -1).applyAxisAngle(UP, heading);
    const place = pointOf(you.feet).addScaledVector(direction, TALKING_DISTANCE);
    if (room.raycast(waist, toVec3(direction), TALKING_DISTANCE + ELBOW_ROOM)) continue;
    if (others.some((feet) => feet.distanceTo(place) < ELBOW_ROOM)) continue;
    // Over an edge, the server would find the floor a storey down.
    const floor = room.raycast([place.x, waist[1], place.z], [0, -1, 0], 2 * (waist[1] - you.feet[1]));
    try {
      if (floor) return void (await room.command({ action: 'move_user', user, position: floor.point, yaw: heading + Math.PI }));
    } catch (error) {
      if (!(error instanceof HoldfastError && ['no_floor', 'no_room'].includes(error.code))) throw error;
    }
  }
  await room.command({ action: 'move_user', user, position: you.feet });
}
