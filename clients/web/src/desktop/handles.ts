// Estimates from its mesh where a jointed object is meant to be held, since a scene does not say.

import type { Joint } from 'holdfast-client';
import type { Prop } from 'holdfast-client/three';
import { Box3, Plane, Vector3 } from 'three';
import { verticesOf } from '../render/vertices.js';

// Whatever comes within this of sticking out the farthest is part of the handle.
const HANDLE_DEPTH = 0.02;
// As fractions of the object's radius about its hinge: nearer than the first is a hub or a hinge pin, and
// the second is on a wheel's rim, and far enough from a door's edge to pass its frame.
const MIN_LEVER = 0.4;
const LEVER = 0.88;

/** In the object's own frame. `outward` points from it to where the hand comes from. */
export interface Handle {
  position: Vector3;
  outward: Vector3;
}

/** A door or a wheel is held by its broad side, and a drawer, which lies flat, by its end. */
function faceAxis({ bounds }: Prop, joint: Joint, up: Vector3): Vector3 {
  const size = bounds.getSize(new Vector3()).toArray();
  const thinnest = new Vector3().setComponent(size.indexOf(Math.min(...size)), 1);
  return joint.type === 'slider' && Math.abs(thinnest.dot(up)) > 0.7 ? new Vector3(...joint.axis) : thinnest;
}

function search(prop: Prop, joint: Joint, outward: Vector3): Vector3 {
  const vertices = verticesOf(prop);
  const middle = prop.bounds.getCenter(new Vector3());
  if (vertices.length === 0) return middle;
  const maxOf = (measure: (point: Vector3) => number) => vertices.reduce((best, point) => Math.max(best, measure(point)), -Infinity);
  const front = new Plane(outward, -maxOf((point) => point.dot(outward)));
  const protruding = vertices.filter((point) => front.distanceToPoint(point) > -HANDLE_DEPTH);
  const position = front.projectPoint(new Box3().setFromPoints(protruding).getCenter(new Vector3()), new Vector3());
  if (joint.type === 'slider') return position;

  const [anchor, axis] = [new Vector3(...joint.anchor), new Vector3(...joint.axis)];
  const lever = (point: Vector3) => point.clone().sub(anchor).projectOnPlane(axis);
  const radius = maxOf((point) => lever(point).length());
  if (lever(position).length() >= MIN_LEVER * radius) return position;
  const isWheel = lever(middle).length() < radius / 4;
  const direction = lever(isWheel ? vertices.find((point) => lever(point).length() === radius)! : middle);
  return front.projectPoint(middle.sub(lever(middle)).add(direction.setLength(LEVER * radius)), position);
}

const cache = new WeakMap<Prop, Map<string, Vector3>>();

/** The handle on the side that faces `eye`. That and `up` are in the object's frame. */
export function findHandle(prop: Prop, joint: Joint, eye: Vector3, up: Vector3): Handle {
  const outward = faceAxis(prop, joint, up);
  if (outward.dot(eye) < outward.dot(prop.bounds.getCenter(new Vector3()))) outward.negate();
  const sides = cache.get(prop) ?? new Map<string, Vector3>();
  const side = outward.toArray().join();
  const position = sides.get(side) ?? search(prop, joint, outward);
  cache.set(prop, sides.set(side, position));
  return { position: position.clone(), outward };
}
