// The server gives a spectator no body, so the page moves their rig itself, level and through anything.

import type { Input, Room, Scene, View } from 'holdfast-client';
import { toPose } from 'holdfast-client/three';
import { Quaternion, Vector3 } from 'three';
import { pointOf, toVec3, UP } from './maths.js';

/** What the desktop and the headset drive: the room itself, or a spectator's stand-in for it. */
export type Body = Pick<Room, 'input' | 'view'>;

export class Spectator implements Body {
  readonly #origin: Vector3;
  #yaw: number;
  #head: Input['head'] = [0, 0, 0, 0, 0, 0, 1];

  constructor(
    private readonly room: Room,
    { spawn, min }: Scene,
  ) {
    this.#origin = pointOf(spawn[0]?.position ?? min);
    this.#yaw = spawn[0]?.yaw ?? 0;
  }

  input({ head, move = [0, 0], turn = 0, dt = 0 }: Input): void {
    this.#head = head;
    const eye = this.#eye.add({ x: move[0] * dt, y: 0, z: move[1] * dt });
    this.#yaw += turn;
    this.#origin.add(eye.sub(this.#eye));
  }

  view(): View {
    const eye = this.#eye;
    const rotation = new Quaternion().setFromAxisAngle(UP, this.#yaw).multiply(new Quaternion().fromArray(this.#head, 3));
    const you = { head: toPose(eye, rotation), feet: toVec3(eye.setY(this.#origin.y)) };
    return { ...this.room.view(), rig: { origin: toVec3(this.#origin), yaw: this.#yaw }, you };
  }

  get #eye(): Vector3 {
    return pointOf(this.#head).applyAxisAngle(UP, this.#yaw).add(this.#origin);
  }
}
