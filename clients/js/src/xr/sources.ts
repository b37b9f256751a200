// What each of WebXR's input sources is, and what it reports in a frame.

/// <reference types="webxr" preserve="true" />

import type { BareHand, Controller, Pose, Side } from '../types.js';

const JOINTS = 25;
// Buttons of the "xr-standard" gamepad mapping.
export const TRIGGER = 0;
const SQUEEZE = 1;
// A button or a stick that has moved this far has a finger on it.
const PUSHED = 0.15;

export function toPose({ position: p, orientation: q }: XRRigidTransform): Pose {
  return [p.x, p.y, p.z, q.x, q.y, q.z, q.w];
}

/** Whether all that it does is point and select: a look and a pinch, a tap, or a hand with no joints. */
export function isPointer(source: XRInputSource): boolean {
  const { hand, handedness, gamepad, gripSpace, profiles } = source;
  if (hand) return false;
  if (handedness === 'none' || !gamepad || !gripSpace || isTransient(source)) return true;
  return profiles?.some((profile) => profile.startsWith('generic-hand')) || (gamepad.buttons.length < 2 && !gamepad.axes?.length);
}

/** Such a source is listed only for as long as it selects. */
export function isTransient({ targetRayMode }: XRInputSource): boolean {
  return targetRayMode === 'transient-pointer' || targetRayMode === 'screen';
}

/** The controller of one side, whatever else is listed. There is none while the system has the input. */
export function controllerOf(session: XRSession, side: Side): XRInputSource | undefined {
  if (session.visibilityState === 'visible-blurred') return undefined;
  return [...session.inputSources].find((source) => source.handedness === side && !source.hand && !isPointer(source));
}

/** A controller that is listed may be lying on a table. One with a finger on it is not. */
export function isInUse({ gamepad }: XRInputSource): boolean {
  return Boolean(gamepad?.buttons.some((button) => button?.touched || button?.value > PUSHED) || gamepad?.axes?.some((axis) => Math.abs(axis) > PUSHED));
}

export function readPose(frame: XRFrame, of: XRSpace | null | undefined, space: XRReferenceSpace): Pose | undefined {
  const pose = of && frame.getPose(of, space);
  return pose ? toPose(pose.transform) : undefined;
}

export function readHand(frame: XRFrame, hand: XRHand, space: XRReferenceSpace): BareHand | undefined {
  const joints: number[] = [];
  const radii: number[] = [];
  // An XRHand lists its joints in the specification's order, which is also the protocol's.
  for (const joint of hand.values()) {
    const pose = frame.getJointPose?.(joint, space);
    if (!pose) return undefined;
    const { x, y, z } = pose.transform.position;
    joints.push(x, y, z);
    radii.push(pose.radius ?? NaN);
  }
  if (radii.length !== JOINTS || !joints.every(Number.isFinite)) return undefined;
  return radii.every(Number.isFinite) ? { joints, radii } : { joints };
}

export function readController(frame: XRFrame, { gripSpace, gamepad }: XRInputSource, space: XRReferenceSpace): Controller | undefined {
  const grip = readPose(frame, gripSpace, space);
  return grip && { grip, squeeze: gamepad?.buttons[SQUEEZE]?.value ?? 0, trigger: gamepad?.buttons[TRIGGER]?.value ?? 0 };
}
