// Decides what a pointer's ray is meant for: something to take, a place to put it, or a place to go.

import { isLoose, isPowered, poseIn, socketsOpenTo, takenThrough, turns, wholeOf } from '../assembly.js';
import type { Arm } from '../gestures/index.js';
import { compose, distance, dot, middleOf, outside, poseAt, positionOf, relative, rotate, rotationOf, transform, unit } from '../math.js';
import type { Solver } from '../predict/solver.js';
import type { Aim, Pose, RayHit, RoomObject, Scene, Socket, Vec3, You } from '../types.js';

const RANGE = 50;
// Eyes and outstretched hands aim no better than this, in radians.
const SPREAD = 0.05;
const RAYS_AROUND = 8;
// Small things are looked for within this distance.
const NEARBY = 4;
// A socket, or what is carried, is as easy to aim at as a ball of this radius.
const [SOCKET_SIZE, CARRIED_SIZE] = [0.12, 0.06];
// The least upward part of the normal of a surface that things can stand on.
const MIN_LEVEL_NORMAL = 0.7;
// A surface that is this far above the feet is furniture, and not the way on.
const TABLE_HEIGHT = 0.5;
// A part that is nearly aimed at wins over a thing that is this many times as large.
const LARGER = 3;
const STRIDE = 0.8;
// As far as a controller takes things from its grip.
const AT_HAND = 0.08;

/** The room as it is predicted, in world space. */
export interface PredictedRoom extends Pick<Arm, 'poseOf' | 'valueOf' | 'inputs'> {
  solver: Solver;
  you: You;
  walk: Scene['walk'];
  objects: ReadonlyMap<number, RoomObject>;
  sockets: ReadonlyMap<string, Socket>;
  strength: number;
}

export type Target = Omit<Aim, 'origin' | 'pressed'> & {
  socket?: Socket;
  /** The object that `point` is on, and the point in that object's frame. */
  on?: { object: number; point: Vec3 };
};

export const poseOf = (room: PredictedRoom, { id, pose }: RoomObject): Pose => room.poseOf(id) ?? pose;

function pointOn(room: PredictedRoom, point: Vec3, object = 0): Pick<Target, 'point' | 'on'> {
  const frame = room.poseOf(object);
  return { point, on: frame && { object, point: positionOf(relative(frame, poseAt(point))) } };
}

/** Where a target has been carried to by now. */
export function pointNow(room: PredictedRoom, { point, on }: Pick<Target, 'point' | 'on'>): Vec3 {
  const frame = on && room.poseOf(on.object);
  return frame ? transform(frame, on.point) : point;
}

const sizeOf = ({ min, max }: RoomObject) => distance(min, max);

const cast = ({ solver }: PredictedRoom, ray: Pose, direction: Vec3 = [0, 0, -1]) => solver.ray(positionOf(ray), rotate(rotationOf(ray), direction), RANGE);
const inReach = ({ you, walk }: PredictedRoom, point: Vec3) => distance(you.head, point) <= walk.reach;
const isRaised = ({ you }: PredictedRoom, point: Vec3) => point[1] - you.feet[1] > TABLE_HEIGHT;

/** The angle by which a ray misses a ball. */
function missAngle(ray: Pose, centre: Vec3, radius: number): number {
  const [x, y, z] = relative(ray, [...centre, 0, 0, 0, 1]);
  return Math.atan2(Math.hypot(x, y) - radius, -z);
}

/** Where the ray or those around it meet objects, the best aimed first. */
function objectsAlong(room: PredictedRoom, ray: Pose): RayHit[] {
  const around = [SPREAD / 2, SPREAD].flatMap((angle) =>
    Array.from({ length: RAYS_AROUND }, (_, i) => (2 * Math.PI * i) / RAYS_AROUND).map((turn): Vec3 => [angle * Math.cos(turn), angle * Math.sin(turn), -1]),
  );
  // A nut would slip between those.
  const middles = [...room.objects.values()]
    .map((object) => positionOf(relative(ray, poseAt(middleOf(object, poseOf(room, object))))))
    .filter((middle) => Math.hypot(...middle) < NEARBY);
  const alignment = (direction: Vec3) => dot(unit(direction), [0, 0, -1]);
  const directions = [[0, 0, -1] as const, ...around, ...middles.filter((direction) => alignment(direction) > Math.cos(SPREAD))];
  return directions.sort((a, b) => alignment(b) - alignment(a)).flatMap((direction) => cast(room, ray, unit(direction)) ?? []).filter(({ object }) => object);
}

/** Whether a hand at this point is close enough to an object to take it where it is. */
export function isAtObject(room: PredictedRoom, point: Vec3): boolean {
  return [...room.objects.values()].some((object) => !isPowered(object) && Math.hypot(...outside(object, poseOf(room, object), point)) < AT_HAND);
}

export function findFloor(room: PredictedRoom, ray: Pose): Target | undefined {
  const hit = cast(room, ray);
  if (!hit || room.walk.teleport === 0 || (isRaised(room, hit.point) && inReach(room, hit.point))) return undefined;
  const { feet, refusal } = room.solver.teleport(hit.point);
  return refusal ? { action: 'teleport', point: hit.point, refusal } : { action: 'teleport', ...pointOn(room, feet, hit.object) };
}

function findPlace(room: PredictedRoom, ray: Pose, carried: RoomObject): Target | undefined {
  const middle = middleOf(carried, poseOf(room, carried));
  const screw = carried.tool && objectsAlong(room, ray).find(({ object }) => turns(carried, room.objects.get(object!)!));
  if (screw) return { action: 'turn', point: screw.point, object: screw.object, refusal: inReach(room, screw.point) ? undefined : 'range' };
  if (missAngle(ray, middle, CARRIED_SIZE) < 0) return { action: 'take', point: middle, object: carried.id };
  const hit = cast(room, ray);
  const [seat] = socketsOpenTo(carried, room)
    .map((socket) => ({ socket, position: positionOf(poseIn(socket, { get: room.poseOf })) }))
    .filter(({ position }) => missAngle(ray, position, SOCKET_SIZE) < 0 && distance(ray, position) < (hit?.distance ?? RANGE) + SOCKET_SIZE)
    .sort((a, b) => missAngle(ray, a.position, 0) - missAngle(ray, b.position, 0));
  const isLevel = hit && Math.abs(hit.normal[1]) > MIN_LEVEL_NORMAL && hit.point[1] < ray[1];
  const point = seat?.position ?? (isLevel ? hit.point : undefined);
  if (!point) return undefined;
  const place = { action: 'put', ...pointOn(room, point, seat ? seat.socket.parent : hit?.object), object: carried.id, socket: seat?.socket } as const;
  if (inReach(room, point)) return place;
  return isRaised(room, point) && distance(ray, point) < NEARBY ? { ...place, refusal: 'range' } : undefined;
}

/** `ray` is in world space, and `carried` is what an earlier tap has taken. */
export function findTarget(room: PredictedRoom, ray: Pose, carried?: RoomObject): Target | undefined {
  const place = carried && findPlace(room, ray, carried);
  if (place) return place;
  const objectOf = ({ object }: RayHit) => room.objects.get(object!)!;
  // A deck is somewhere to go. Anything else that cannot be taken is still tried, so that the server says why not.
  const hits = objectsAlong(room, ray).filter((hit) => takenThrough(objectOf(hit), room.objects) ?? !isPowered(objectOf(hit)));
  // A loose thing wins over a jointed one, which may hold it as a drawer does; but a part wins over its whole, if it is small or the only one that is free.
  const loose = hits.filter((hit) => isLoose(objectOf(hit)));
  const rival = loose.at(0) ?? hits[0];
  const parts = hits.filter((hit) => wholeOf(objectOf(hit), room.objects) && (hit === hits[0] ? 1 : LARGER) * sizeOf(objectOf(hit)) < sizeOf(objectOf(rival)));
  const isFree = (hit: RayHit) => takenThrough(objectOf(hit), room.objects) === objectOf(hit);
  const ranked = [...parts, ...loose.filter((hit) => isFree(hit) && wholeOf(objectOf(hit), room.objects) && !isFree(rival)), ...loose, ...hits];
  const near = ranked.find(({ point }) => inReach(room, point));
  if (near) return { action: 'take', ...pointOn(room, near.point, near.object), object: near.object };
  const floor = findFloor(room, ray);
  const [far] = ranked;
  // A near miss of what lies on a bench must not put the user on that bench, and what lies at their feet wants a stoop.
  const isWalkable = floor && !floor.refusal && !isRaised(room, floor.point) && !(loose[0] && distance(floor.point, room.you.feet) < STRIDE);
  if (!far || isWalkable) return floor;
  return { action: 'take', point: far.point, object: far.object, refusal: 'range' };
}

/** The middle of the underside of an object's upright bounds. */
export function baseOf(object: RoomObject, pose: Pose): Vec3 {
  const { min, max } = object;
  const heights = Array.from({ length: 8 }, (_, i) => compose(pose, [(i & 1 ? max : min)[0], (i & 2 ? max : min)[1], (i & 4 ? max : min)[2], 0, 0, 0, 1])[1]);
  const [x, , z] = middleOf(object, pose);
  return [x, Math.min(...heights), z];
}
