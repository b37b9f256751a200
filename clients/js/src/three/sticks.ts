// Walking and snap turning with thumbsticks.

import { Vector3 } from 'three';
import type { Scene } from '../index.js';
import { UP } from './utils.js';

const WALK_SPEED = 1.8;
const DEAD_ZONE = 0.15;
const SNAP_ANGLE = Math.PI / 6;
// A turn takes a push past SNAP_ON, and the next one waits until the stick is back within SNAP_OFF.
const SNAP_ON = 0.7;
const SNAP_OFF = 0.3;

/** Toward the right and toward the back, each from -1 to 1. */
export type Stick = readonly [x: number, y: number];

/** A bare hand's, or a missing controller's, is at rest. */
export function thumbstick(source: XRInputSource | undefined): Stick {
  const axes = (!source?.hand && source?.gamepad?.axes) || [];
  // The thumbstick is the second pair of axes; a controller with only a touchpad has just the first.
  const first = axes.length >= 4 ? 2 : 0;
  return [axes[first] ?? 0, axes[first + 1] ?? 0];
}

export class Sticks {
  readonly #speed: number;
  #snapReady = true;

  constructor(walk: Scene['walk']) {
    this.#speed = Math.min(WALK_SPEED, walk.speed);
  }

  /** An input's `move`, for a user who faces the yaw `heading` in the world. */
  walk([x, y]: Stick, heading: number): [x: number, z: number] {
    const push = Math.max(0, (Math.min(Math.hypot(x, y), 1) - DEAD_ZONE) / (1 - DEAD_ZONE));
    const velocity = new Vector3(x, 0, y).setLength(push * this.#speed).applyAxisAngle(UP, heading);
    return [velocity.x, velocity.z];
  }

  /** An input's `turn`: one step for each push to the side, however long it is held. */
  snap([x]: Stick): number {
    if (Math.abs(x) < SNAP_OFF) this.#snapReady = true;
    if (!this.#snapReady || Math.abs(x) < SNAP_ON) return 0;
    this.#snapReady = false;
    return -Math.sign(x) * SNAP_ANGLE;
  }
}
