// Reads the input sources of a session that only point and select.

import type { Pointer } from '../types.js';
import { isPointer, isTransient, readPose, TRIGGER } from './sources.js';

// Where a pinch is a button with a value, it is made and broken at the values of a controller's grasp.
const [PRESS, RELEASE] = [0.6, 0.4];

export class PointerReader {
  readonly #selecting = new WeakSet<XRInputSource>();
  #last = new Map<XRInputSource, Pointer>();
  #count = 0;

  constructor(session: XRSession) {
    session.addEventListener('selectstart', ({ inputSource }) => this.#selecting.add(inputSource));
    session.addEventListener('selectend', ({ inputSource }) => this.#selecting.delete(inputSource));
  }

  read(frame: XRFrame, space: XRReferenceSpace): Pointer[] {
    const sources = [...frame.session.inputSources];
    // With hand tracking, Vision Pro still has a pointer for each pinch, but that pinch is the hand's own.
    const hasHands = sources.some(({ hand }) => hand);
    const found = new Map<XRInputSource, Pointer>();
    for (const source of sources.filter((each) => isPointer(each) && !(hasHands && isTransient(each)))) {
      const pointer = this.#readOne(frame, source, space);
      if (pointer) found.set(source, pointer);
    }
    // WebKit sends its events after the frame, and the same ones for a pinch that ends as for one that is cancelled.
    const ended = [...this.#last].filter(([source]) => isTransient(source) && !sources.includes(source));
    this.#last = found;
    return [...found.values(), ...ended.map(([, pointer]) => ({ ...pointer, pressed: false }))];
  }

  /** A pinch that the system has interrupted was not let go. */
  forget(): void {
    this.#last.clear();
  }

  #readOne(frame: XRFrame, source: XRInputSource, space: XRReferenceSpace): Pointer | undefined {
    const last = this.#last.get(source);
    const ray = readPose(frame, source.targetRaySpace, space);
    const grip = readPose(frame, source.gripSpace, space);
    if (isTransient(source)) return ray ? { id: last?.id ?? ++this.#count, ray, grip, pressed: true } : last;
    const value = source.gamepad?.buttons[TRIGGER]?.value;
    const pressed = value === undefined ? this.#selecting.has(source) : value > (last?.pressed ? RELEASE : PRESS);
    const side = source.handedness === 'none' ? undefined : source.handedness;
    // A hand that was lost may come back as another source.
    return ray && { id: side ?? last?.id ?? ++this.#count, ray, grip, side, pressed };
  }
}
