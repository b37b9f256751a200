// Estimates from its mesh where a jointed object can be held, since a scene does not say. All is in the object's own frame.

import type { Joint } from 'holdfast-client';
import type { Prop } from 'holdfast-client/three';
import { Box3, MathUtils, Plane, Ray, Triangle, Vector3 } from 'three';
import { LARGEST_LEVER } from '../page/joint-words.js';
import { verticesOf } from '../render/vertices.js';

// The cosine from which an axis points at the eye well enough to be reached along.
const FACING = 0.4;
// Whatever comes within this of sticking out the farthest is part of the handle.
const HANDLE_DEPTH = 0.02;
// As fractions of the object's radius about its hinge: nearer than the first is a hub or a hinge pin, and
// the second is on a wheel's rim, and far enough from a door's edge to pass its frame.
const MIN_LEVER = 0.4;
const LEVER = 0.88;
// A door's leaf may also be held at these fractions of the way from its hinge, this far from its edges, and this far below the eyes.
const LEAF_LEVERS = [0.65, 0.85, 0.35];
const EDGE = 0.07;
const BELOW_EYES = 0.5;

/** `outward` points from the object to where the hand comes from. */
export interface Handle {
  position: Vector3;
  outward: Vector3;
}

/** What is worked out once for an object. */
interface Shape {
  vertices: Vector3[];
  /** The normal of its broad side. */
  broad: Vector3;
  /** By the side and the height that it is seen from. */
  places: Map<string, Vector3[]>;
}

const shapes = new WeakMap<Prop, Shape>();

const isLarge = ({ bounds }: Prop) => bounds.min.distanceTo(bounds.max) >= LARGEST_LEVER;
const trianglesOf = (vertices: Vector3[]) => vertices.flatMap((vertex, i) => (i % 3 ? [] : new Triangle(vertex, vertices[i + 1], vertices[i + 2])));
const maxOf = (points: Vector3[], measure: (point: Vector3) => number) => points.reduce((best, point) => Math.max(best, measure(point)), -Infinity);
const extentAlong = (points: Vector3[], way: Vector3) => [-maxOf(points, (point) => -point.dot(way)), maxOf(points, (point) => point.dot(way))];

/** The thinnest way through its bounds. A door that is modelled where it stands in a building may be askew in those. */
function broadSide(prop: Prop, vertices: Vector3[]): Vector3 {
  const size = prop.bounds.getSize(new Vector3()).toArray();
  const thinnest = new Vector3().setComponent(size.indexOf(Math.min(...size)), 1);
  if (!isLarge(prop) || vertices.length === 0) return thinnest;
  const normal = trianglesOf(vertices).reduce((best, each) => (each.getArea() > best.getArea() ? each : best)).getNormal(new Vector3());
  const [near, far] = extentAlong(vertices, normal);
  return normal.lengthSq() > 0 && far - near < 0.9 * Math.min(...size) ? normal : thinnest;
}

/** A door or a wheel is held by its broad side, and a drawer, which lies flat, by its end. A lever may be held along its axis. */
function faceAxis(prop: Prop, broad: Vector3, joint: Joint, toEye: Vector3, up: Vector3): Vector3 {
  const axis = new Vector3(...joint.axis);
  if (joint.type === 'slider') return Math.abs(broad.dot(up)) > 0.7 ? axis : broad.clone();
  return !isLarge(prop) && Math.abs(toEye.dot(axis)) > Math.min(Math.abs(toEye.dot(broad)), FACING) ? axis : broad.clone();
}

/** Where what sticks out the farthest has its middle, unless that gives no lever. */
function estimateHandle(middle: Vector3, vertices: Vector3[], protruding: Vector3[], joint: Joint, front: Plane): Vector3 {
  const position = front.projectPoint(new Box3().setFromPoints(protruding).getCenter(new Vector3()), new Vector3());
  if (joint.type === 'slider') return position;
  const [anchor, axis] = [new Vector3(...joint.anchor), new Vector3(...joint.axis)];
  const lever = (point: Vector3) => point.clone().sub(anchor).projectOnPlane(axis);
  const radius = maxOf(vertices, (point) => lever(point).length());
  if (lever(position).length() >= MIN_LEVER * radius) return position;
  const isWheel = lever(middle).length() < radius / 4;
  const direction = lever(isWheel ? vertices.find((point) => lever(point).length() === radius)! : middle);
  return front.projectPoint(middle.clone().sub(lever(middle)).add(direction.setLength(LEVER * radius)), position);
}

/** Places across a leaf, at `height` along `up` as far as it stands upright. One that slides is best held by the edge that comes last. */
function acrossLeaf(middle: Vector3, vertices: Vector3[], joint: Joint, outward: Vector3, up: Vector3, height: number): Vector3[] {
  const axis = new Vector3(...joint.axis);
  const across = joint.type === 'slider' ? axis.clone().projectOnPlane(outward).normalize() : axis.clone().cross(outward).normalize();
  const [[low, high], [bottom, top]] = [extentAlong(vertices, across), extentAlong(vertices, up)];
  const hinge = new Vector3(...joint.anchor).dot(across);
  const edges = [low, high].filter((edge) => Math.abs(edge - hinge) > (high - low) / 3);
  const places = joint.type === 'slider' ? [low + EDGE, (low + high) / 2, high - EDGE] : LEAF_LEVERS.flatMap((lever) => edges.map((edge) => MathUtils.lerp(hinge, edge, lever)));
  const isUpright = Math.abs(up.dot(across)) < FACING && Math.abs(up.dot(outward)) < FACING && top - bottom > 2 * EDGE;
  const start = middle.clone().addScaledVector(up, isUpright ? MathUtils.clamp(height, bottom + EDGE, top - EDGE) - middle.dot(up) : 0);
  return places.map((place) => start.clone().addScaledVector(across, place - start.dot(across)));
}

/** What a hand meets on its way in from `front`. Where that is nothing, as between a gate's bars, the nearest of the mesh. */
function onSurface(triangles: Triangle[], front: Plane, point: Vector3): Vector3 {
  const ray = new Ray(front.projectPoint(point, new Vector3()).addScaledVector(front.normal, HANDLE_DEPTH), front.normal.clone().negate());
  const struck = triangles.flatMap(({ a, b, c }) => ray.intersectTriangle(a, b, c, false, new Vector3()) ?? []);
  const met = struck.length > 0 ? struck : triangles.filter((each) => each.getArea() > 0).map((each) => each.closestPointToPoint(ray.origin, new Vector3()));
  return met.reduce((best, each) => (each.distanceTo(ray.origin) < best.distanceTo(ray.origin) ? each : best), met.at(0) ?? point);
}

function findPlaces(prop: Prop, vertices: Vector3[], joint: Joint, outward: Vector3, up: Vector3, height: number): Vector3[] {
  const middle = prop.bounds.getCenter(new Vector3());
  if (vertices.length === 0) return [middle];
  const front = new Plane(outward, -maxOf(vertices, (point) => point.dot(outward)));
  const protruding = vertices.filter((point) => front.distanceToPoint(point) > -HANDLE_DEPTH);
  const estimate = estimateHandle(middle, vertices, protruding, joint, front);
  const axis = new Vector3(...joint.axis);
  if (!isLarge(prop) || Math.abs(outward.dot(axis)) > FACING) return [estimate];
  // What sticks out of a door is often no handle, but its stiles or its frame, and the middle of those is in the air.
  const [first, last] = extentAlong(protruding, axis);
  const places = [...(joint.type === 'slider' && last - first > LARGEST_LEVER / 2 ? [] : [estimate]), ...acrossLeaf(middle, vertices, joint, outward, up, height)];
  const triangles = trianglesOf(vertices);
  return places.map((place) => onSurface(triangles, front, place));
}

/** Those on the side that faces `eye`, the likeliest first. */
export function findHandles(prop: Prop, joint: Joint, eye: Vector3, up: Vector3): Handle[] {
  let shape = shapes.get(prop);
  if (!shape) {
    const vertices = verticesOf(prop);
    shapes.set(prop, (shape = { vertices, broad: broadSide(prop, vertices), places: new Map() }));
  }
  const toEye = eye.clone().sub(prop.bounds.getCenter(new Vector3())).normalize();
  const outward = faceAxis(prop, shape.broad, joint, toEye, up);
  if (outward.dot(toEye) < 0) outward.negate();
  const height = isLarge(prop) ? Math.round(4 * (eye.dot(up) - BELOW_EYES)) / 4 : 0;
  const key = [...outward, height].join();
  const places = shape.places.get(key) ?? findPlaces(prop, shape.vertices, joint, outward, up, height);
  shape.places.set(key, places);
  return places.map((position) => ({ position: position.clone(), outward: outward.clone() }));
}
