// The arc with which a teleport is aimed. The server's own tests say where it lands and whether one may go there.

import type { Room, Vec3 } from 'holdfast-client';
import * as THREE from 'three';
import { pointOf, toVec3 } from '../math.js';
import { Lines } from '../render/lines.js';
import { TextSprite } from '../render/text-sprite.js';

const GRAVITY = 9.81;
const SEGMENTS = 48;
// Long enough to come down from a throw at the sky, or to land a storey below, in units of the time to a stop straight up.
const FLIGHT_TIME = 2.6;
// However far the scene allows, an arc that reached farther could not be aimed.
const MAX_RANGE = 12;
const ALLOWED = new THREE.Color('#5cf08a');
const REFUSED = new THREE.Color('#ff6b5c');

const REASONS: Record<string, string | undefined> = {
  range: 'Too far',
  no_floor: 'Nothing to stand on',
  no_room: 'No room to stand',
  blocked: 'Something is in the way',
};

/** Why a teleport was refused, in words, if it is a reason that the user can do something about. */
export function teleportRefusal(reason: string): string | undefined {
  return REASONS[reason];
}

export class TeleportArc extends THREE.Group {
  /** Where the feet would go, while the arc ends at a place that is allowed. */
  target?: Vec3;
  readonly #line = new Lines(5);
  readonly #material = new THREE.MeshBasicMaterial({ toneMapped: false });
  readonly #pad = new THREE.Group();
  readonly #reason = new TextSprite();
  readonly #speed: number;

  constructor(
    private readonly room: Room,
    { radius, teleport }: { radius: number; teleport: number },
  ) {
    super();
    this.name = 'teleport';
    this.visible = false;
    // Thrown from the height of a hand, it then just about reaches the end of the range.
    this.#speed = Math.sqrt(0.9 * GRAVITY * Math.min(teleport, MAX_RANGE));
    const ring = new THREE.Mesh(new THREE.TorusGeometry(radius + 0.05, 0.015, 8, 48).rotateX(Math.PI / 2), this.#material);
    const spot = new THREE.Mesh(new THREE.SphereGeometry(0.045, 16, 12), this.#material);
    this.#pad.name = 'pad';
    this.#reason.name = 'reason';
    this.add(this.#line, this.#pad.add(ring, spot), this.#reason);
  }

  /** Both are in world space. */
  aim(origin: THREE.Vector3, direction: THREE.Vector3): void {
    const { points, normal } = this.#trace(origin, direction);
    const end = points[points.length - 1];
    const landing = normal && this.room.checkTeleport(toVec3(end));
    const allowed = landing && !landing.refusal;
    this.target = allowed ? landing.feet : undefined;

    this.visible = true;
    this.#material.color.copy(allowed ? ALLOWED : REFUSED);
    this.#line.begin(origin);
    for (let i = 1; i < points.length; i++) this.#line.segment(points[i - 1], points[i], this.#material.color);
    this.#line.end();
    this.#pad.visible = normal !== undefined;
    this.#pad.position.copy(this.target ? pointOf(this.target) : end);
    if (normal) this.#pad.quaternion.setFromUnitVectors(THREE.Object3D.DEFAULT_UP, normal);
    this.#reason.write((landing?.refusal && teleportRefusal(landing.refusal)) ?? '');
    // It keeps its size in the view, however far off it is.
    const size = Math.max(0.6, 0.45 * end.distanceTo(origin));
    this.#reason.scale.setScalar(size);
    this.#reason.position.copy(end).y += 0.3 + 0.06 * size;
  }

  hide(): void {
    this.visible = false;
    this.target = undefined;
  }

  /** The arc as far as the first thing that it meets, and the normal there. */
  #trace(origin: THREE.Vector3, direction: THREE.Vector3) {
    const points = [origin];
    for (let segment = 1; segment <= SEGMENTS; segment++) {
      const time = (FLIGHT_TIME * Math.max(this.#speed / GRAVITY, 0.5) * segment) / SEGMENTS;
      const next = origin.clone().addScaledVector(direction, this.#speed * time);
      next.y -= (GRAVITY * time * time) / 2;
      const from = points[segment - 1];
      const hit = this.room.raycast(toVec3(from), toVec3(next.clone().sub(from).normalize()), next.distanceTo(from));
      if (hit) return { points: [...points, pointOf(hit.point)], normal: pointOf(hit.normal) };
      points.push(next);
    }
    return { points };
  }
}
