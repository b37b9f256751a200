// A plain client's right hand, on a controller, and what it does in the workshop.

import { Quaternion, Vector3 } from 'three';

// Held upright, with the arm toward the user.
export const UPRIGHT = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
export const FACING_EAST = -Math.PI / 2;
// Just open: straight fingers would push a door or a drawer.
const CURLED = 0.38;
export const DOOR_HANDLE = [5.116, 1.08, -1.365];

/** The object with this name, as of the latest news of it. */
export function objectOf(client, name) {
  const listed = client.welcome.objects.find((object) => object.name === name);
  return { ...listed, socket: undefined, ...client.objects.get(listed.id) };
}

/** Where a point of a jointed object goes when its value changes by `change`. */
export function carried({ pose, joint }, point, change) {
  const rotation = new Quaternion(...pose.slice(3));
  const axis = new Vector3(...joint.axis).applyQuaternion(rotation);
  if (joint.type === 'slider') return new Vector3(...point).addScaledVector(axis, change).toArray();
  const anchor = new Vector3(...joint.anchor).applyQuaternion(rotation).add(new Vector3(...pose));
  return new Vector3(...point).sub(anchor).applyAxisAngle(axis, change).add(anchor).toArray();
}

/** Teleports, after the wait that a teleport needs. */
export async function standAt(client, [x, z], yaw) {
  await client.act(0.3, () => ({}));
  await client.act(0, () => ({ teleport: [x, 0, z], yaw }));
}

/** Moves the hand along `path(progress)`, in the world. */
export function moveHand(client, seconds, path, squeeze) {
  return client.act(seconds, (progress) => ({ right: { grip: [...client.toTracking(path(progress)), ...UPRIGHT], squeeze } }));
}

/** Brings the open hand forward to a point, and closes it. */
export async function closeOn(client, [x, y, z]) {
  const { yaw } = client.you;
  const back = (progress) => 0.12 * (1 - progress);
  await moveHand(client, 0.1, (progress) => [x + back(progress) * Math.sin(yaw), y, z + back(progress) * Math.cos(yaw)], CURLED);
  await moveHand(client, 0.05, () => [x, y, z], 1);
}

/** Takes a jointed object at `point`, moves the hand as far as would change its value by `change`, and lets go. */
export async function workJoint(client, name, point, change, seconds) {
  const object = objectOf(client, name);
  await closeOn(client, point);
  await moveHand(client, seconds, (progress) => carried(object, point, change * progress), 1);
  await moveHand(client, 0.05, () => carried(object, point, change), CURLED);
}
