// Bakes ambient occlusion for floors, walls and ceilings. Corners darken and furniture sits in soft
// shadow, at no cost in triangles to the solver or in shadow maps to a headset.

import { Box3, Quaternion, Ray, Vector3 } from 'three';
import { encodePng } from './png.js';
import { boundsOf, faceAxes } from './shapes.js';
import type { Part, Point } from './shapes.js';

const TEXEL = 0.1;
/** Things further than this from a surface do not shade it. */
const REACH = 1.3;
const RAYS = 48;
const DARKEST = 0.12;
/** Deepens the shade, since a renderer applies it to only its ambient share of the light. */
const CONTRAST = 1.7;
/** In a room with lamps, the share of the light that reaches everywhere; and how much one lamp gives at a metre. */
const BOUNCED = 0.6;
const LAMP_POWER = 4;

export interface Shade {
  readonly png: Buffer;
  /** The texture coordinates of a point on the part. */
  readonly coordinates: (point: Vector3) => [number, number];
}

/** A spiral of directions about the normal, as dense as the light that a matt surface takes from each. */
function hemisphere(normal: Vector3): Vector3[] {
  const goldenAngle = Math.PI * (3 - Math.sqrt(5));
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), normal);
  return Array.from({ length: RAYS }, (_, i) => {
    const fromNormal = Math.asin(Math.sqrt((i + 0.5) / RAYS));
    return new Vector3().setFromSphericalCoords(1, fromNormal, i * goldenAngle).applyQuaternion(turn);
  });
}

/** From 0, shut in, to 1. */
function openness(point: Vector3, directions: readonly Vector3[], boxes: readonly Box3[]): number {
  const near = boxes.filter((box) => box.distanceToPoint(point) < REACH);
  // Such a texel is hidden, but is blended into its neighbours, which lie in a corner.
  if (near.some((box) => box.containsPoint(point))) return 0.45;
  const ray = new Ray(point);
  const hit = new Vector3();
  let sum = 0;
  for (ray.direction of directions) {
    let nearest = REACH;
    for (const box of near) {
      if (ray.intersectBox(box, hit)) nearest = Math.min(nearest, hit.distanceTo(point));
    }
    sum += (nearest / REACH) ** 2;
  }
  return sum / directions.length;
}

/** From BOUNCED to 1. Lamps shine downward, and nothing stands in their way. A ceiling has only bounced light as it is. */
function lamplight(point: Vector3, normal: Vector3, lamps: readonly Point[]): number {
  if (lamps.length === 0 || normal.y < 0) return 1;
  const toLamp = new Vector3();
  let sum = 0;
  for (const lamp of lamps) {
    const squared = toLamp.fromArray(lamp).sub(point).lengthSq();
    toLamp.normalize();
    sum += (LAMP_POWER * Math.max(0, toLamp.y) * Math.max(0, toLamp.dot(normal))) / squared;
  }
  return 1 - (1 - BOUNCED) * Math.exp(-2 * sum);
}

/** The boxes that stand in for the parts when casting shade. */
export function shadeCasters(parts: readonly Part[]): Box3[] {
  return parts.filter((part) => !part.spin).flatMap((part) => part.solids.filter((solid) => !solid.slender).map((solid) => boundsOf([solid])));
}

/** Shades the plane of the part's first solid, on the side that `facing` points to. */
export function bakeShade(part: Part, facing: Point, casters: readonly Box3[], lamps: readonly Point[]): Shade {
  const normal = new Vector3(...facing);
  const [right, up, out] = faceAxes(normal);
  const slab = boundsOf(part.solids.slice(0, 1));
  const plane = (normal[out] > 0 ? slab.max : slab.min)[out] + 0.03 * normal[out];
  const inFront = casters.filter((box) => (normal[out] > 0 ? box.max[out] > plane : box.min[out] < plane));
  const bounds = boundsOf(part.solids);
  const size = bounds.getSize(new Vector3());
  const directions = hemisphere(normal);
  const png = encodePng(Math.ceil(size[right] / TEXEL), Math.ceil(size[up] / TEXEL), (u, v) => {
    const point = bounds.min.clone();
    point[right] += u * size[right];
    point[up] += v * size[up];
    point[out] = plane;
    const light = 255 * Math.max(DARKEST, openness(point, directions, inFront) ** CONTRAST * lamplight(point, normal, lamps));
    return [light, light, light];
  });
  return {
    png,
    coordinates(point) {
      const share = bounds.getParameter(point, new Vector3());
      return [share[right], 1 - share[up]];
    },
  };
}
