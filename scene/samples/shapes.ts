// The solids that the built-in scenes are built from.

import { Box3, BoxGeometry, CylinderGeometry, ExtrudeGeometry, LatheGeometry, Matrix4, PlaneGeometry, Quaternion, TorusGeometry, Vector2, Vector3 } from 'three';
import type { BufferGeometry, Shape } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Material } from './materials.js';

export type Point = readonly [x: number, y: number, z: number];
export type Span = readonly [from: number, to: number];
export type Profile = readonly (readonly [radius: number, y: number])[];

export interface Solid {
  readonly material: Material;
  readonly geometry: BufferGeometry;
  /** May lie aslant and fill little of its bounding box, so it casts no shade. */
  readonly slender?: boolean;
  /** It is paint or print on another solid, and only drawn. */
  readonly painted?: boolean;
}

/** Becomes one named glTF node. */
export interface Part {
  readonly name: string;
  readonly solids: readonly Solid[];
  /** For a floor, wall or ceiling: the way into the room. That side gets baked shade. */
  readonly facing?: Point;
  /** Its solids are about its origin, which is put at `position` and turns about +Z, once in `seconds`. */
  readonly spin?: { readonly position: Point; readonly seconds: number };
}

type Axis = 'x' | 'y' | 'z';

/** The axes that run across, up and out of a face, taking the nearest to its normal as out. */
export function faceAxes(normal: Vector3): [right: Axis, up: Axis, out: Axis] {
  const [x, y, z] = normal.toArray().map(Math.abs);
  if (y >= x && y >= z) return ['x', 'z', 'y'];
  return x > z ? ['z', 'y', 'x'] : ['x', 'y', 'z'];
}

export function boundsOf(solids: readonly Solid[]): Box3 {
  const boxOf = ({ geometry }: Solid) => new Box3().setFromArray(geometry.getAttribute('position').array);
  return solids.map(boxOf).reduce((all, one) => all.union(one));
}

export function around(middle: number, width: number): Span {
  return [middle - width / 2, middle + width / 2];
}

export function inset([from, to]: Span, margin: number): Span {
  return [from + margin, to - margin];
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
function between(material: Material, geometry: BufferGeometry, from: Point, to: Point): Solid {
  const start = new Vector3(...from);
  const end = new Vector3(...to);
  const upright = from[0] === to[0] && from[2] === to[2];
  const turn = new Matrix4().lookAt(start, end, upright ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0));
  return { material, geometry: geometry.applyMatrix4(turn.setPosition(start.lerp(end, 0.5))), slender: true };
}

function distance(from: Point, to: Point): number {
  return new Vector3(...from).distanceTo(new Vector3(...to));
}

export function beam(material: Material, from: Point, to: Point, width: number, depth: number): Solid {
  return between(material, new BoxGeometry(width, depth, distance(from, to)), from, to);
}

export function rod(material: Material, from: Point, to: Point, radius: number): Solid {
  const geometry = new CylinderGeometry(radius, radius, distance(from, to), 8).rotateX(Math.PI / 2);
  return between(material, geometry, from, to);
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

/** Closed at both ends, about the Y axis. With a `bore`, it is a tube. */
export function cylinder(material: Material, radius: number, [low, high]: Span, sides = 16, bore = 0): Solid {
  const inside: Profile[] = bore ? [[[bore, high], [bore, low]]] : [];
  return turned(material, sides, [[bore, low], [radius, low]], [[radius, low], [radius, high]], [[radius, high], [bore, high]], ...inside);
}

/** A ring of round bar about the Z axis, or the part of one that runs for `arc` radians from +X. */
export function hoop(material: Material, radius: number, bar: number, sides = 24, arc = 2 * Math.PI): Solid {
  return { material, geometry: new TorusGeometry(radius, bar, 8, sides, arc), slender: true };
}

/** An outline cut from a sheet that lies on y = 0. */
export function plate(material: Material, outline: Shape, thickness: number, curveSegments = 6): Solid {
  const geometry = new ExtrudeGeometry(outline, { depth: thickness, bevelEnabled: false, curveSegments });
  return { material, geometry: geometry.rotateX(-Math.PI / 2) };
}

/** A rectangle of paint, just clear of a surface at `z` that faces +Z. */
export function paint(material: Material, x: Span, y: Span, z = 0): Solid {
  const geometry = new PlaneGeometry(x[1] - x[0], y[1] - y[0]).translate((x[0] + x[1]) / 2, (y[0] + y[1]) / 2, z + 0.001);
  return { material, geometry, slender: true, painted: true };
}

/** Turns solids that were made about the Y axis so that it points along `direction`, then moves them to `position`. */
export function aimed(solids: readonly Solid[], position: Point, direction: Point): Solid[] {
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), new Vector3(...direction).normalize());
  return solids.map((solid) => ({ ...solid, geometry: solid.geometry.clone().applyQuaternion(turn).translate(...position) }));
}

/** `count` copies, evenly spaced about the Y axis. */
export function radial(solids: readonly Solid[], count: number, firstYaw = 0): Solid[] {
  return Array.from({ length: count }, (_, i) => placed(solids, [0, 0, 0], firstYaw + (360 * i) / count)).flat();
}

/** Stands up solids that were made lying on their backs, as profiles turn about Y: +Y becomes +Z. */
export function tipped(solids: readonly Solid[]): Solid[] {
  return solids.map((solid) => ({ ...solid, geometry: solid.geometry.clone().rotateX(Math.PI / 2) }));
}

/** Turns solids by `yaw` degrees about the origin, then moves them to `position`. */
export function placed(solids: readonly Solid[], position: Point, yaw = 0): Solid[] {
  const move = new Matrix4().makeRotationY((yaw * Math.PI) / 180).setPosition(...position);
  return solids.map((solid) => ({ ...solid, geometry: solid.geometry.clone().applyMatrix4(move) }));
}
