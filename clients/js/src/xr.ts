// Reads WebXR frames into inputs.

/// <reference types="webxr" preserve="true" />

import type { BareHand, Controller, Input, Pose } from './types.js';

const JOINTS = 25;
// Buttons of the "xr-standard" gamepad mapping.
const TRIGGER = 0;
const SQUEEZE = 1;

function toPose({ position: p, orientation: q }: XRRigidTransform): Pose {
  return [p.x, p.y, p.z, q.x, q.y, q.z, q.w];
}

function readHand(frame: XRFrame, hand: XRHand, space: XRReferenceSpace): BareHand | undefined {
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

function readController(frame: XRFrame, source: XRInputSource, space: XRReferenceSpace): Controller | undefined {
  const pose = source.gripSpace && frame.getPose(source.gripSpace, space);
  if (!pose || !source.gamepad) return undefined;
  const { buttons } = source.gamepad;
  return { grip: toPose(pose.transform), squeeze: buttons[SQUEEZE]?.value ?? 0, trigger: buttons[TRIGGER]?.value ?? 0 };
}

/** Reads the head and the hands or controllers of one XR session. */
export class XRTracker {
  readonly #space: XRReferenceSpace;
  // A new session has a tracking space of its own, so its first frame is a jump too.
  #jumped = true;
  #session?: XRSession;
  #shownAt = NaN;

  /** `space` is the session's 'local-floor' reference space. */
  constructor(space: XRReferenceSpace) {
    this.#space = space;
    space.addEventListener('reset', () => (this.#jumped = true));
  }

  /** This frame's tracking, for `Room.input`. Returns nothing while the head is not tracked. */
  read(frame: XRFrame): Input | undefined {
    const { session } = frame;
    if (session !== this.#session) this.#watch(session);
    const viewer = frame.getViewerPose(this.#space);
    if (!viewer) return undefined;
    const input: Input = { head: toPose(viewer.transform), recenter: this.#jumped };
    this.#jumped = false;
    // Displays are evenly paced, while the calls that draw on them are not.
    const shownAt = frame.predictedDisplayTime;
    if (shownAt > this.#shownAt) input.dt = (shownAt - this.#shownAt) / 1000;
    this.#shownAt = shownAt;
    // Behind the system's menu, the hands belong to that.
    if (session.visibilityState === 'visible-blurred') return input;
    for (const source of session.inputSources) {
      if (source.handedness === 'none') continue;
      input[source.handedness] ??= source.hand
        ? readHand(frame, source.hand, this.#space)
        : readController(frame, source, this.#space);
    }
    return input;
  }

  // Whoever takes the headset off may put it on again anywhere, and has not walked there in the room.
  #watch(session: XRSession): void {
    this.#session = session;
    session.addEventListener('visibilitychange', () => (this.#jumped ||= session.visibilityState === 'hidden'));
  }
}
