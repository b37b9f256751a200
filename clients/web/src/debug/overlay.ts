// The solver's grid, boxes, BUMP segments and hands, as lines in the world.

import type { Vec3, Workings } from 'holdfast-client';
import { BONES } from 'holdfast-client/three';
import { Color, Group, Vector3 } from 'three';
import { pointOf } from '../math.js';
import { Lines } from '../render/lines.js';

const entry = (color: string, meaning: string) => ({ color: new Color(color), meaning });

/** The colours, and what each stands for. */
export const LEGEND = {
  cell: entry('#4d9dff', 'Grid cell'),
  obstacles: entry('#d5f3ff', 'Its obstacles, by area'),
  box: entry('#a35cff', 'Upright box'),
  segment: entry('#5cf08a', 'BUMP segment'),
  bump: entry('#ff4d4d', 'BUMP segment that touches'),
  tracked: entry('#ff5cd6', 'Tracked hand'),
  resolved: entry('#19e0d0', 'Resolved hand'),
  ray: entry('#ffe14d', 'Finger ray'),
  contact: entry('#ff8a1f', 'Contact and its normal'),
};

// Above the floor, so as not to flicker in it.
const LIFT = 0.01;
// A square in the middle of a cell grows with its obstacles, and would fill it at this many.
const MAX_OBSTACLES = 400;
const NORMAL_LENGTH = 0.035;
// A resolved joint that is nearer than this to the tracked one has no ray to show.
const MIN_RAY = 0.001;
const JOINTS = 25;

function square(lines: Lines, corner: Vector3, size: number, color: Color): void {
  const corners = [[0, 0], [size, 0], [size, size], [0, size]].map(([x, z]) => new Vector3(x, 0, z).add(corner));
  corners.forEach((from, i) => lines.segment(from, corners[(i + 1) % 4], color));
}

function cross(lines: Lines, middle: Vector3, size: number, color: Color): void {
  for (const axis of [0, 1, 2]) {
    const arm = new Vector3().setComponent(axis, size);
    lines.segment(middle.clone().sub(arm), arm.add(middle), color);
  }
}

export class Overlay extends Group {
  /** How many metres about the user are shown. */
  static readonly RANGE = 5;

  readonly #cells = Object.assign(new Lines(2), { name: 'cells' });
  readonly #boxes = Object.assign(new Lines(1.5), { name: 'boxes' });
  // These are mostly inside things, which is their point.
  readonly #segments = Object.assign(new Lines(3, true), { name: 'segments' });
  readonly #bones = Object.assign(new Lines(2.5, true), { name: 'bones' });
  readonly #rays = Object.assign(new Lines(1.5, true), { name: 'rays' });
  readonly #contacts = Object.assign(new Lines(3, true), { name: 'contacts', renderOrder: 1 });
  readonly #layers = [this.#cells, this.#boxes, this.#segments, this.#bones, this.#rays, this.#contacts];

  constructor() {
    super();
    this.add(...this.#layers);
  }

  update({ cells, boxes, segments, left, right }: Workings, feet: Vec3): void {
    for (const layer of this.#layers) layer.begin(pointOf(feet));
    for (const { min, size, obstacles } of cells) {
      const corner = new Vector3(min[0], feet[1] + LIFT, min[1]);
      square(this.#cells, corner, size, LEGEND.cell.color);
      const side = size * Math.sqrt(Math.min(obstacles / MAX_OBSTACLES, 1));
      const inset = (size - side) / 2;
      if (obstacles > 0) square(this.#cells, corner.add({ x: inset, y: 0, z: inset }), side, LEGEND.obstacles.color);
    }
    for (const { corners } of boxes) this.#boxes.box(corners.map((corner) => pointOf(corner)), LEGEND.box.color);
    for (const { from, to, touching } of segments) {
      const { color } = touching ? LEGEND.bump : LEGEND.segment;
      this.#segments.segment(pointOf(from), pointOf(to), color);
      cross(this.#segments, pointOf(to), 0.015, color);
    }
    for (const hand of [left, right]) if (hand) this.#hand(hand);
    for (const layer of this.#layers) layer.end();
  }

  #hand({ tracked, resolved, contacts }: NonNullable<Workings['left']>): void {
    // The resolved hand comes second, and so covers a tracked one that agrees with it.
    for (const [joints, { color }] of [[tracked, LEGEND.tracked], [resolved, LEGEND.resolved]] as const) {
      for (const [from, to] of BONES) this.#bones.segment(pointOf(joints, from), pointOf(joints, to), color);
    }
    for (let joint = 0; joint < JOINTS; joint++) {
      const [from, to] = [pointOf(resolved, joint), pointOf(tracked, joint)];
      if (from.distanceTo(to) > MIN_RAY) this.#rays.segment(from, to, LEGEND.ray.color);
    }
    for (const { point, normal } of contacts) {
      const at = pointOf(point);
      cross(this.#contacts, at, 0.005, LEGEND.contact.color);
      this.#contacts.segment(at, pointOf(normal).multiplyScalar(NORMAL_LENGTH).add(at), LEGEND.contact.color);
    }
  }
}
