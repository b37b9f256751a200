// The VR session: its button, its tracking, and walking and turning with the sticks.

import { XRTracker, type Input, type Scene } from 'holdfast-client';
import { Vector3, type WebXRManager } from 'three';
import type { Hud } from './hud.js';
import { headingOf, UP } from './three-tools.js';

const WALK_SPEED = 1.8;
const DEAD_ZONE = 0.15;
const SNAP_ANGLE = Math.PI / 6;
// A turn takes a push past SNAP_ON, and the next one waits until the stick is back within SNAP_OFF.
const SNAP_ON = 0.7;
const SNAP_OFF = 0.3;

function stick(session: XRSession, side: XRHandedness): [x: number, y: number] {
  const source = [...session.inputSources].find(({ handedness, hand }) => handedness === side && !hand);
  const axes = source?.gamepad?.axes ?? [];
  // The thumbstick is the second pair of axes; a controller with only a touchpad has just the first.
  const first = axes.length >= 4 ? 2 : 0;
  return [axes[first] ?? 0, axes[first + 1] ?? 0];
}

export class Headset {
  #tracker?: XRTracker;
  #snapReady = true;

  constructor(
    private readonly xr: WebXRManager,
    private readonly walk: Scene['walk'],
    private readonly hud: Hud,
  ) {
    xr.setReferenceSpaceType('local-floor');
    xr.addEventListener('sessionstart', () => {
      this.#tracker = new XRTracker(xr.getReferenceSpace()!);
      void this.#offer();
    });
    xr.addEventListener('sessionend', () => void this.#offer());
    navigator.xr?.addEventListener('devicechange', () => void this.#offer());
    hud.vrButton.addEventListener('click', () => (xr.isPresenting ? this.exit() : void this.#enter()));
    void this.#offer();
  }

  exit(): void {
    void this.xr.getSession()?.end();
  }

  read(frame: XRFrame, rigYaw: number): Input | undefined {
    const input = this.#tracker?.read(frame);
    if (!input) return undefined;
    const [x, z] = stick(frame.session, 'left');
    const push = Math.max(0, (Math.min(Math.hypot(x, z), 1) - DEAD_ZONE) / (1 - DEAD_ZONE));
    const velocity = new Vector3(x, 0, z).setLength(push * Math.min(WALK_SPEED, this.walk.speed));
    velocity.applyAxisAngle(UP, rigYaw + headingOf(input.head));
    return { ...input, move: [velocity.x, velocity.z], turn: this.#snap(stick(frame.session, 'right')[0]) };
  }

  #snap(sideways: number): number {
    if (Math.abs(sideways) < SNAP_OFF) this.#snapReady = true;
    if (!this.#snapReady || Math.abs(sideways) < SNAP_ON) return 0;
    this.#snapReady = false;
    return -Math.sign(sideways) * SNAP_ANGLE;
  }

  async #offer(): Promise<void> {
    const supported = await navigator.xr?.isSessionSupported('immersive-vr').catch(() => false);
    const button = this.hud.vrButton;
    button.disabled = !supported;
    if (supported) button.textContent = this.xr.isPresenting ? 'Leave VR' : 'Enter VR';
    else button.textContent = isSecureContext ? 'No VR headset found' : 'VR needs HTTPS or localhost';
  }

  async #enter(): Promise<void> {
    let session;
    try {
      const features = { requiredFeatures: ['local-floor'], optionalFeatures: ['hand-tracking'] };
      session = await navigator.xr!.requestSession('immersive-vr', features);
      await this.xr.setSession(session);
    } catch (error) {
      this.hud.notify(`Cannot enter VR: ${(error as Error).message}`);
      await session?.end();
    }
  }
}
