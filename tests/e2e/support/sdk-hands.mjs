// Hands for the SDK's tests: a controller, and the bare poses that the headset emulator took from a real one.

import { pinchHandPose } from '../../../node_modules/iwer/lib/device/configs/hand/pinch.js';
import { pointHandPose } from '../../../node_modules/iwer/lib/device/configs/hand/point.js';
import { relaxedHandPose } from '../../../node_modules/iwer/lib/device/configs/hand/relaxed.js';
import { UPRIGHT } from './plain-hand.mjs';
import { act, sendUntil } from './sdk.mjs';

const matrices = ({ jointTransforms }) => Object.values(jointTransforms).map(({ offsetMatrix }) => offsetMatrix);

/** Of a left hand: each joint's matrix, column by column. */
export const POSES = { relaxed: matrices(relaxedHandPose), pinch: matrices(pinchHandPose), point: matrices(pointHandPose) };

export const mix = (from, to, t) => from.map((value, i) => value + (to[i] - value) * t);

/** The joints of a pose, about the point where it pinches. */
export function jointsOf(pose, side, [x, y, z] = [0, 0, 0]) {
  const pinch = mix(POSES.pinch[4], POSES.pinch[9], 0.5);
  const mirror = side === 'left' ? 1 : -1;
  return pose.flatMap((matrix) => [x + mirror * (matrix[12] - pinch[12]), y + matrix[13] - pinch[13], z + matrix[14] - pinch[14]]);
}

export const bareHand = (side, at, pinch = 0) => ({ joints: mix(jointsOf(POSES.relaxed, side, at), jointsOf(POSES.pinch, side, at), pinch) });

/** A point of the world in the tracking space of a user, as they are predicted. */
export function tracked(room, [x, y, z]) {
  const { origin, yaw } = room.view().rig;
  const [east, south] = [x - origin[0], z - origin[2]];
  return [east * Math.cos(yaw) - south * Math.sin(yaw), y - origin[1], east * Math.sin(yaw) + south * Math.cos(yaw)];
}

export const controller = (at, squeeze) => ({ grip: [...at, ...UPRIGHT], squeeze, trigger: 0 });

/** Teleports, after the wait that a teleport needs, and turns to `yaw`. */
export async function goTo(room, [x, z], yaw = 0) {
  await act(room, 0.3, () => ({}), { rate: 10 });
  await act(room, 0, () => ({ teleport: [x, 0, z], turn: yaw - room.view().rig.yaw }));
}

/** Brings the right controller forward to a point of the world and squeezes. Returns that point in tracking space. */
export async function take(room, point, options) {
  const at = tracked(room, point);
  await act(room, 0.2, (t) => ({ right: controller([at[0], at[1], at[2] + 0.12 * (1 - t)], 0.38) }), options);
  await act(room, 0.1, () => ({ right: controller(at, 1) }), options);
  return at;
}

export const MUG = { id: 1, stand: [0, -0.78], grip: [0.03, 1, -1.18] };
export const BALL = { id: 5, stand: [0.95, -0.78], grip: [0.98, 0.95, -1.18] };
export const DOOR = 8;

/** Goes to the mug and lifts it. Returns the input that keeps it up. */
export async function liftMug(room) {
  await goTo(room, MUG.stand);
  const at = await take(room, MUG.grip);
  const holding = { left: controller([-0.3, 1.2, 0], 0), right: controller([at[0], 1.2, at[2]], 1) };
  await sendUntil(room, holding, () => room.objects.get(MUG.id).pose[1] > 1);
  return holding;
}
