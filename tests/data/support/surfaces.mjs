// Plain double-precision questions about a heap of triangles, on three.js's geometry.
import { Box3, Line3, Ray, Vector3 } from 'three';

const CELL = 0.5;

const ray = new Ray();
const segment = new Line3();
const edge = new Line3();
const scratch = new Vector3();

/** Whether the segment from `from` to `to` meets `triangle`, from either side. */
export function pierces(from, to, triangle) {
  const length = from.distanceTo(to);
  if (length === 0) return false;
  ray.origin.copy(from);
  ray.direction.subVectors(to, from).divideScalar(length);
  const hit = ray.intersectTriangle(triangle.a, triangle.b, triangle.c, false, scratch);
  return hit !== null && hit.distanceTo(from) <= length;
}

function distance(from, to, triangle) {
  if (pierces(from, to, triangle)) return 0;
  const { a, b, c } = triangle;
  segment.set(from, to);
  let least = Math.min(
    edge.set(a, b).distanceSqToLine3(segment),
    edge.set(b, c).distanceSqToLine3(segment),
    edge.set(c, a).distanceSqToLine3(segment),
  );
  if (triangle.getArea() > 1e-12) {
    for (const end of [from, to]) {
      least = Math.min(least, triangle.closestPointToPoint(end, scratch).distanceToSquared(end));
    }
  }
  return Math.sqrt(least);
}

function forEachCell({ min, max }, visit) {
  const cell = (value) => Math.floor(value / CELL);
  for (let x = cell(min.x); x <= cell(max.x); x++) {
    for (let y = cell(min.y); y <= cell(max.y); y++) {
      // Far cells may share a key, which only adds candidates.
      for (let z = cell(min.z); z <= cell(max.z); z++) visit((x * 1024 + y) * 1024 + z);
    }
  }
}

// Enough to find the way through a gap in a lattice.
const TURNS_TRIED = 20000;
const TURN_CLEARANCE = 0.002;

/** The `index`th of a sequence of points that spreads evenly around a line, most of them near it. */
function turnNear(from, to, index) {
  const [along, out, height, around] = [2, 3, 5, 7].map((prime) => (index * Math.sqrt(prime)) % 1);
  const offset = new Vector3().setFromSphericalCoords(
    out * out * from.distanceTo(to),
    Math.acos(2 * height - 1),
    2 * Math.PI * around,
  );
  return from.clone().lerp(to, along).add(offset);
}

export class Surfaces {
  #cells = new Map();

  constructor(triangles) {
    for (const triangle of triangles) {
      const bounds = new Box3().setFromPoints([triangle.a, triangle.b, triangle.c]);
      const entry = { triangle, bounds };
      forEachCell(bounds, (key) => {
        if (!this.#cells.has(key)) this.#cells.set(key, []);
        this.#cells.get(key).push(entry);
      });
    }
  }

  /** The triangles whose bounds come within `margin` of the bounds of `points`. */
  near(points, margin = 0) {
    const box = new Box3().setFromPoints(points).expandByScalar(margin);
    const found = new Set();
    forEachCell(box, (key) => {
      for (const { triangle, bounds } of this.#cells.get(key) ?? []) {
        if (bounds.intersectsBox(box)) found.add(triangle);
      }
    });
    return [...found];
  }

  /** How deep a capsule sinks into the surfaces; 0 when it is clear of them. */
  depth(from, to, radius) {
    let deepest = 0;
    for (const triangle of this.near([from, to], radius)) {
      deepest = Math.max(deepest, radius - distance(from, to, triangle));
    }
    return deepest;
  }

  blocks(from, to) {
    return this.near([from, to]).some((triangle) => pierces(from, to, triangle));
  }

  /**
   * Whether there is a way round from `from` to `to` with one turn, no farther from the middle of
   * the straight line than that line is long. That is so beside an edge, and not through a face.
   */
  hasWayRound(from, to) {
    const middle = from.clone().lerp(to, 0.5);
    const length = from.distanceTo(to);
    for (let i = 1; i <= TURNS_TRIED; i++) {
      const turn = turnNear(from, to, i);
      // A turn on a surface would let the way pass through it.
      if (
        turn.distanceTo(middle) <= length &&
        !this.blocks(from, turn) &&
        !this.blocks(turn, to) &&
        this.depth(turn, turn, TURN_CLEARANCE) === 0
      ) {
        return true;
      }
    }
    return false;
  }
}
