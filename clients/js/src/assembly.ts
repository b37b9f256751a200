// What can be told of how objects fit together, from what the server lists. The server has the last word.

import { compose, distance, IDENTITY, middleOf, outside, rotationOf } from './math.js';
import type { Fixture, Pose, RoomObject, Socket, Vec3 } from './types.js';

type Objects = ReadonlyMap<number, RoomObject>;

// Screws whose bounds agree within this are taken to have the same shape.
const SAME_SHAPE = 1e-4;
// Radians from its end, within which a screw can be drawn out.
const SCREW_PLAY = 0.5;
// How far beside, below and above an object's bounds a point is still over it.
const [BESIDE, BELOW, ABOVE] = [0.2, 0.05, 3];

/** It is on no joint: it never had one, or is a screw that is out. */
export const isLoose = ({ value }: RoomObject): boolean => value === undefined;

/** It moves by itself, and hands do not move it. */
export const isPowered = ({ joint, animation }: RoomObject): boolean => animation !== undefined || (Boolean(joint?.speed) && joint?.spring === undefined);

/** Several users hold it. */
export const isShared = ({ holders }: RoomObject): boolean => holders.some(({ user }) => user !== holders[0].user);

/** Whether a point is in or over an object that is at `pose`. */
export function isOver(object: RoomObject, pose: Pose, point: Vec3): boolean {
  const [x, y, z] = outside(object, pose, point);
  return Math.hypot(x, z) < BESIDE && y > -BELOW && y < ABOVE;
}

const isCalled = ({ name, like }: RoomObject, names: readonly string[]) => names.some((each) => each === name || each === like);

/** Whether it is a tool for this joint. */
export function turns(tool: RoomObject, { joint, value }: RoomObject): boolean {
  if (!joint || value === undefined) return false;
  return joint.tool?.length ? isCalled(tool, joint.tool) : joint.type === 'screw' && tool.tool === true;
}

/** It is a screw that is loose enough to be drawn out. */
export function isAtExit({ joint, value }: RoomObject): boolean {
  return joint?.comes_out === true && value !== undefined && value >= joint.max - Math.min(SCREW_PLAY, (joint.max - joint.min) / 4);
}

/** What it is a part of just now. What only lies on another is not. */
export function wholeOf(part: RoomObject, objects: Objects): RoomObject | undefined {
  return part.socket !== undefined || !isLoose(part) ? objects.get(part.carrier ?? 0) : undefined;
}

/** What a hand on this part takes: the part if it is free, or else the nearest whole that is. */
export function takenThrough(part: RoomObject | undefined, objects: Objects): RoomObject | undefined {
  for (let depth = 0; part && depth < objects.size; depth++, part = wholeOf(part, objects)) {
    const obeys = isLoose(part) || isAtExit(part) || !(isPowered(part) || part.joint?.tool?.length);
    if (obeys && !part.locked && !part.fastened) return part;
  }
  return undefined;
}

/** Whether `part` is `whole`, or is joined to it through any number of others. */
function isPartOf(part: RoomObject | undefined, whole: RoomObject, objects: Objects): boolean {
  for (let depth = 0; part && part !== whole && depth < objects.size; depth++) part = wholeOf(part, objects);
  return part === whole;
}

/** The kilograms of an object and its parts that count against a hand's strength. */
export function massOf(whole: RoomObject, objects: Objects): number {
  return [...objects.values()].reduce((sum, part) => sum + (part.mass && isPartOf(part, whole, objects) ? part.mass : 0), 0);
}

/** Where a socket or a zone is when the objects are at these poses, such as a view's. */
export function poseIn({ position, rotation = rotationOf(IDENTITY), parent = 0, in_parent }: Fixture, poses: Pick<ReadonlyMap<number, Pose>, 'get'>): Pose {
  const frame = poses.get(parent);
  return frame && in_parent ? compose(frame, in_parent) : [...position, ...rotation];
}

/** Whether an object at `pose` is near enough to go into a socket at `seat`. */
export function isNearSocket(object: RoomObject, pose: Pose, { radius }: Socket, seat: Pose): boolean {
  return Math.min(distance(compose(pose, object.mate ?? IDENTITY), seat), distance(middleOf(object, pose), seat)) <= radius;
}

function suits(object: RoomObject, { accepts, thread }: Socket, objects: Objects): boolean {
  if (accepts.length === 0 || isCalled(object, accepts)) return true;
  const isAlike = (other: RoomObject) => distance(other.min, object.min) + distance(other.max, object.max) < SAME_SHAPE;
  return Boolean(thread && object.joint?.comes_out) && [...objects.values()].some((other) => isCalled(other, accepts) && isAlike(other));
}

/** The sockets that accept an object and have no other in them, copies' included. */
export function socketsOpenTo(object: RoomObject, { objects, sockets }: { objects: Objects; sockets: ReadonlyMap<string, Socket> }): Socket[] {
  if (!isLoose(object) && !object.joint?.comes_out) return [];
  const others = [...objects.values()].filter((other) => other !== object);
  const fixed = [...sockets.values()].filter(({ parent }) => !parent);
  const carried = others.flatMap((other) => (other.sockets && !isPartOf(other, object, objects) ? other.sockets : []));
  const isFree = ({ name, parent }: Socket) => !others.some(({ socket, carrier }) => socket === name && (!parent || carrier === parent));
  return [...fixed, ...carried].filter((socket) => suits(object, socket, objects) && isFree(socket));
}
