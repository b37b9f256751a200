// Takes a user through each door of a building, from each side: on a desktop, and by hand.

import { Vector3 } from 'three';
import { act } from '../../support/sdk.mjs';
import { Fitter, matrixOf, turnAbout } from './fitter.mjs';

/** Each side of each leaf: `at(out, along, up)` is a point so far out from the middle of its foot, toward its free edge, and up. */
export function sidesOf(room) {
  return [...room.objects.values()].filter(({ joint }) => joint).flatMap((leaf) => [1, -1].map((side) => {
    const { min, max, joint, pose } = leaf;
    const toEdge = joint.type === 'hinge' ? Math.sign(min[0] + max[0]) : -joint.axis[0];
    const own = (out, along, up) => [(min[0] + max[0]) / 2 + toEdge * along, min[1] + up, (min[2] + max[2]) / 2 + side * out];
    const at = (out, along = 0, up = 0) => new Vector3(...own(out, along, up)).applyMatrix4(matrixOf(pose)).toArray();
    return { leaf, side, at, width: max[0] - min[0], depth: max[2] - min[2], label: `${leaf.name}, from ${side > 0 ? 'behind' : 'the front'}` };
  }));
}

export const onFloor = ([x, , z]) => [x, z];

/** Shuts all doors, and stands the user before one, on the side of its latch. Returns false if there is no place to stand. */
export async function standBefore(instructor, room, { at, width, side, leaf }) {
  await instructor.command({ action: 'reset' });
  const beside = leaf.joint.type === 'hinge' && side < 0 ? [[0.35, width / 2 + 0.3]] : [];
  for (const [out, along] of [...beside, [0.75, width / 2], [0.75, 0], [0.5, width / 2], [0.45, 0]]) {
    const [position, door] = [at(out, along), at(0, along)];
    if (!room.raycast(at(out, along, 0.3), [0, -1, 0], 0.7) || room.raycast(at(0.1, 0, 1), vector(position).sub(vector(at(0.1))).toArray(), Math.hypot(out - 0.1, along))) continue;
    const yaw = Math.atan2(position[0] - door[0], position[2] - door[2]);
    if (await instructor.command({ action: 'move_user', user: room.id, position, yaw }).catch(() => false)) return true;
  }
  return false;
}

const vector = (point) => new Vector3(...point);
/** How wide the way is that the leaf has cleared. */
const clearing = ({ leaf: { value, joint }, width }) => (joint.type === 'hinge' ? width * (1 - Math.cos(Math.min(Math.abs(value), Math.PI / 2))) : Math.min(value, width));
// A body is 0.4 m wide.
const isOpen = (doorway) => clearing(doorway) > 0.45;
const hasFallen = (feet, { at }) => feet[1] < at(0)[1] - 0.5;

/** From wherever opening the door has left the user, round its leaf and through the middle of the gap. */
function routeThrough(feet, doorway) {
  const { at, width, leaf } = doorway;
  const out = vector(feet).sub(vector(at(0))).dot(vector(at(1)).sub(vector(at(0))));
  const along = (width - clearing(doorway)) / 2 + (leaf.joint.type === 'hinge' ? 0.04 : 0);
  return [...(out > 0.3 ? [at(Math.min(out, 1.1), along)] : []), ...(out > 0 ? [at(0.3, along)] : []), at(-0.35, along)].map(onFloor);
}

/** These return what went wrong, if anything did. */
export async function passOnDesktop(user, doorway) {
  await user.play(0.3);
  user.notices.length = 0;
  const offered = await user.click(doorway.at(0, 0, 1.3));
  const { joint, value } = doorway.leaf;
  if (joint.type === 'hinge' ? value < 0.9 * joint.max : !isOpen(doorway)) return `"${offered}" opened it to ${doorway.leaf.value}: ${user.notices.join('; ')}`;
  const isLow = doorway.leaf.max[1] - doorway.leaf.min[1] < 1.8;
  return (await user.walk(routeThrough(user.feet, doorway), isLow)) && !hasFallen(user.feet, doorway) ? undefined : `stopped at ${user.feet}`;
}

/** `handle` is in the leaf's own frame. The hand is the one that has room beside the frame. */
export async function passByHand(room, doorway, handle, bare) {
  const { leaf, at, width } = doorway;
  const fitter = Object.assign(new Fitter(room), { bare });
  await fitter.play(0.3);
  const { type, axis, anchor, max } = leaf.joint;
  const hand = doorway.side * (handle[0] - (leaf.min[0] + leaf.max[0]) / 2) > 0 ? 'left' : 'right';
  const [way, hinge] = [vector(axis).transformDirection(matrixOf(leaf.pose)), fitter.pointOn(leaf.name, anchor)];
  await fitter.closeOn(fitter.pointOn(leaf.name, handle), hand, vector(at(0.14)).sub(vector(at(0))).toArray());
  // Open fingers push a door away before they can close on it, and then go on pushing.
  if (type === 'hinge') await fitter.move([hand], 1.4, (share) => turnAbout(hinge, way.toArray(), share * max));
  else await fitter.shift(way.multiplyScalar(Math.min(max, width)).toArray(), [hand]);
  fitter.open(hand);
  await fitter.catchUp();
  if (!isOpen(doorway)) return `the hand opened it to ${leaf.value}`;
  // Hands that are out of sight push nothing.
  for (const [x, z] of routeThrough(fitter.feet, doorway)) {
    const toGoal = () => [x - fitter.feet[0], z - fitter.feet[2]];
    for (let steps = 0; steps < 40 && Math.hypot(...toGoal()) > 0.05; steps++) await act(room, 1 / 30, () => ({ move: toGoal().map((part) => (1.5 * part) / Math.hypot(...toGoal())) }), { rate: 30 });
  }
  return vector(fitter.feet).sub(vector(at(0))).dot(vector(at(1)).sub(vector(at(0)))) < -0.25 && !hasFallen(fitter.feet, doorway) ? undefined : `stopped at ${fitter.feet}`;
}
