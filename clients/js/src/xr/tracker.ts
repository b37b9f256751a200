// Reads WebXR frames into inputs.

/// <reference types="webxr" preserve="true" />

import { clock } from '../clock.js';
import { changeOfSpace } from '../math.js';
import { setFallbackInput } from '../net/keep-alive.js';
import type { Input, Pose } from '../types.js';
import { HandReader } from './hand-reader.js';
import { PointerReader } from './pointer-reader.js';
import { toPose } from './sources.js';

/** Reads the head and the hands, controllers or pointers of one XR session. */
export class XRTracker {
  readonly #space: XRReferenceSpace;
  readonly #hands = { left: new HandReader('left'), right: new HandReader('right') };
  #pointers!: PointerReader;
  // A new session has a tracking space of its own, so its first frame is a jump too.
  #jumped = true;
  /** The head's position was emulated in the last frame. */
  #emulated = false;
  #head?: Pose;
  #session?: XRSession;
  #shownAt = NaN;
  #readAt = clock();

  /** `space` is the session's 'local-floor' reference space, or else its 'local' one. */
  constructor(space: XRReferenceSpace) {
    this.#space = space;
    space.addEventListener('reset', () => (this.#jumped = true));
  }

  /** This frame's tracking, for `Room.input`. Returns nothing while the head is not tracked. */
  read(frame: XRFrame): Input | undefined {
    const { session } = frame;
    if (session !== this.#session) this.#watch(session);
    const viewer = frame.getViewerPose(this.#space);
    // When tracking returns the head jumps to where it really is, and there is no `reset` to say so.
    this.#jumped ||= !viewer || (this.#emulated && !viewer.emulatedPosition);
    if (!viewer) return undefined;
    const [head, recenter] = [toPose(viewer.transform), this.#jumped];
    if (recenter && this.#head) for (const hand of Object.values(this.#hands)) hand.recenter(changeOfSpace(this.#head, head));
    [this.#head, this.#jumped, this.#emulated] = [head, false, viewer.emulatedPosition];
    // Displays are evenly paced, while the calls that draw on them are not.
    const shownAt = frame.predictedDisplayTime;
    const dt = shownAt > this.#shownAt ? (shownAt - this.#shownAt) / 1000 : undefined;
    const elapsed = dt ?? clock() - this.#readAt;
    [this.#shownAt, this.#readAt] = [shownAt, clock()];
    // A headset that is taken off has no hands, which is not the same as a connection that has stalled.
    setFallbackInput(head, () => (session.visibilityState === 'hidden' ? { head, pointers: [] } : this.#behindMenu(head)));
    return { ...(this.#behindMenu(head) ?? this.#inRoom(frame, head, elapsed)), recenter, dt };
  }

  #inRoom(frame: XRFrame, head: Pose, dt: number): Input {
    const pointers = this.#pointers.read(frame, this.#space);
    const [left, right] = (['left', 'right'] as const).map((side) =>
      this.#hands[side].read(frame, this.#space, pointers.find((pointer) => pointer.side === side), dt),
    );
    return { head, left, right, pointers };
  }

  /** The system's menu has the real hands, so the room's stay as they were, and keep what they hold. */
  #behindMenu(head: Pose): Input | undefined {
    if (this.#session?.visibilityState !== 'visible-blurred') return undefined;
    return { head, left: this.#hands.left.wait(), right: this.#hands.right.wait(), pointers: [], blurred: true };
  }

  #watch(session: XRSession): void {
    this.#session = session;
    this.#pointers = new PointerReader(session);
    session.addEventListener('visibilitychange', () => {
      this.#pointers.forget();
      // Whoever takes the headset off may put it on again anywhere, and has not walked there in the room.
      if (session.visibilityState === 'hidden') this.#lose();
    });
    session.addEventListener('end', () => {
      if (this.#session !== session) return;
      this.#session = undefined;
      this.#lose();
    });
  }

  #lose(): void {
    this.#jumped = true;
    for (const hand of Object.values(this.#hands)) hand.forget();
  }
}
