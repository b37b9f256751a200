// The solids that the workshop is built from.

import { BoxGeometry, CylinderGeometry, LatheGeometry, Matrix4, Vector2, Vector3 } from 'three';
import type { BufferGeometry } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Material } from './materials.js';

export type Point = readonly [x: number, y: number, z: number];
export type Span = readonly [from: number, to: number];
export type Profile = readonly (readonly [radius: number, y: number])[];

export interface Solid {
  readonly material: Material;
  readonly geometry: BufferGeometry;
}

/** Becomes one named glTF node. */
export interface Part {
  readonly name: string;
  readonly solids: readonly Solid[];
}

export function around(middle: number, width: number): Span {
  return [middle - width / 2, middle + width / 2];
}

/** `count` evenly spaced values, with both ends of the span among them. */
export function spread([from, to]: Span, count: number): number[] {
  return Array.from({ length: count }, (_, i) => from + ((to - from) * i) / (count - 1));
}

export function box(material: Material, x: Span, y: Span, z: Span): Solid {
  const geometry = new BoxGeometry(2, 2, 2);
  const corners = geometry.getAttribute('position');
  // Setting the corners outright keeps a face at exactly the number given, with no rounding.
  const end = (span: Span, side: number) => (side < 0 ? Math.min(...span) : Math.max(...span));
  for (let i = 0; i < corners.count; i++) {
    corners.setXYZ(i, end(x, corners.getX(i)), end(y, corners.getY(i)), end(z, corners.getZ(i)));
  }
  return { material, geometry };
}

/** Lays a shape that was made along Z, about the origin, between two points. */
function between(geometry: BufferGeometry, from: Point, to: Point): BufferGeometry {
  const start = new Vector3(...from);
  const end = new Vector3(...to);
  const upright = from[0] === to[0] && from[2] === to[2];
  const turn = new Matrix4().lookAt(start, end, upright ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0));
  return geometry.applyMatrix4(turn.setPosition(start.lerp(end, 0.5)));
}

function distance(from: Point, to: Point): number {
  return new Vector3(...from).distanceTo(new Vector3(...to));
}

export function beam(material: Material, from: Point, to: Point, width: number, depth: number): Solid {
  return { material, geometry: between(new BoxGeometry(width, depth, distance(from, to)), from, to) };
}

export function rod(material: Material, from: Point, to: Point, radius: number): Solid {
  const geometry = new CylinderGeometry(radius, radius, distance(from, to), 8).rotateX(Math.PI / 2);
  return { material, geometry: between(geometry, from, to) };
}

/**
 * Turns profiles about the Y axis. Each is shaded smoothly, with a crease where the next begins.
 * A profile that runs upward faces outward.
 */
export function turned(material: Material, sides: number, ...profiles: Profile[]): Solid {
  const surfaces = profiles.map(
    (profile) => new LatheGeometry(profile.map(([radius, y]) => new Vector2(radius, y)), sides),
  );
  return { material, geometry: mergeGeometries(surfaces) };
}

/** Turns solids by `yaw` degrees about the origin, then moves them to `position`. */
export function placed(solids: readonly Solid[], position: Point, yaw = 0): Solid[] {
  const move = new Matrix4().makeRotationY((yaw * Math.PI) / 180).setPosition(...position);
  return solids.map(({ material, geometry }) => ({ material, geometry: geometry.clone().applyMatrix4(move) }));
}
