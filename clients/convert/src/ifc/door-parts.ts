// Tells a door's leaves from its frame by their shapes, since a file does not say which solid is which.
//
// All is in the door's own frame, in metres: x is along the wall, y is up, and the door swings toward -z.

import { Box3, Triangle, Vector3 } from 'three';
import { forEachTriangle, subset, type Surface } from '../surface.js';
import { boundsOf } from './faces.js';

// The least that a panel or a rail measures, and how much of its bounds it fills.
const [PANEL_WIDTH, RAIL_HEIGHT, FILLED] = [0.2, 0.07, 0.5];
// What starts above this is the head of the frame, or a fanlight.
const HEAD = 1.75;
// Parts this near to each other are flush, and this near are fitted to each other.
const [FLUSH, FITTED] = [0.006, 0.03];
// A handle stands out by between these, at between these heights.
const [HANDLE_DEPTH, HANDLE_HEIGHT] = [[0.02, 0.15], [0.6, 1.6]];

/** Triangles that hang together. */
export interface Part {
  surface: Surface;
  box: Box3;
}

export interface Leaf {
  parts: Part[];
  /** Without its handles. */
  box: Box3;
  /** The x of a handle, if it has one. */
  handle?: number;
}

export const widthOf = ({ box }: { box: Box3 }) => box.max.x - box.min.x;
export const heightOf = ({ box }: { box: Box3 }) => box.max.y - box.min.y;
export const middleOf = ({ box }: { box: Box3 }) => box.getCenter(new Vector3());
export const overlap = (a: Box3, b: Box3, axis: 'x' | 'y' | 'z') => Math.min(a.max[axis], b.max[axis]) - Math.max(a.min[axis], b.min[axis]);
export const partOf = (surface: Surface): Part => ({ surface, box: boundsOf([surface]) });
const within = (inner: Box3, outer: Box3, axis: 'x' | 'y' | 'z', margin: number) => inner.min[axis] >= outer.min[axis] - margin && inner.max[axis] <= outer.max[axis] + margin;

/** Some tools write a whole door as one solid. */
export function splitIntoParts({ geometry, material }: Surface): Part[] {
  const [{ position }, indices] = [geometry.attributes, geometry.index!.array];
  const places = new Map<string, number>();
  const parents = Array.from({ length: position.count }, (_, vertex) => {
    const key = [0, 1, 2].map((axis) => Math.round(1e4 * position.getComponent(vertex, axis)) + 0).join();
    return places.get(key) ?? places.set(key, vertex).get(key)!;
  });
  const rootOf = (vertex: number) => {
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  indices.forEach((vertex, i) => (parents[rootOf(vertex)] = rootOf(indices[i - (i % 3)])));
  const groups = new Map<number, number[]>();
  for (const vertex of indices) (groups.get(rootOf(vertex)) ?? groups.set(rootOf(vertex), []).get(rootOf(vertex))!).push(vertex);
  return [...groups.values()].map((corners) => partOf({ material, geometry: subset(geometry, corners) }));
}

/** How many of these points it hides from someone who faces the door. */
function countHidden({ surface }: Part, points: Vector3[]): number {
  const hidden = new Set<Vector3>();
  forEachTriangle(surface.geometry, (a, b, c) => points.forEach((point) => Triangle.containsPoint(point, a.setZ(0), b.setZ(0), c.setZ(0)) && hidden.add(point)));
  return hidden.size;
}

function isFilled(part: Part): boolean {
  const steps = [0.11, 0.3, 0.49, 0.7, 0.89];
  const points = steps.flatMap((u) => steps.map((v) => new Vector3(part.box.min.x + u * widthOf(part), part.box.min.y + v * heightOf(part), 0)));
  return countHidden(part, points) > FILLED * points.length;
}

/** The stiles and rails around a pane have a rail at the bottom, where a frame is open or has a low sill. */
function hasBottomRail(part: Part): boolean {
  const points = [0.3, 0.49, 0.7].map((u) => new Vector3(part.box.min.x + u * widthOf(part), part.box.min.y + RAIL_HEIGHT, 0));
  return countHidden(part, points) === points.length;
}

/** What closes the opening. */
function panelsOf(parts: Part[], door: Box3): Part[] {
  const head = door.min.y + Math.min(HEAD, 0.85 * heightOf({ box: door }));
  const wide = parts.filter((part) => widthOf(part) >= PANEL_WIDTH && heightOf(part) >= RAIL_HEIGHT && part.box.min.y < head);
  const filled = new Set(wide.filter(isFilled));
  const rings = wide.filter((part) => !filled.has(part) && hasBottomRail(part));
  const isInside = (inner: Part, outer: Part) => within(inner.box, outer.box, 'x', -FLUSH) && heightOf(inner) > 0.7 * heightOf(outer);
  return [...filled, ...rings.filter((ring) => !rings.some((other) => isInside(other, ring)))];
}

/** Panels that are over or behind one another are one leaf. */
function group(panels: Part[]): Leaf[] {
  const leaves: Leaf[] = [];
  for (const panel of panels.sort((a, b) => widthOf(b) - widthOf(a))) {
    const leaf = leaves.find(({ box }) => overlap(box, panel.box, 'x') > widthOf(panel) / 2);
    if (!leaf) leaves.push({ parts: [panel], box: panel.box.clone() });
    else {
      leaf.parts.push(panel);
      // A push bar is no part of the leaf's thickness.
      if (overlap(leaf.box, panel.box, 'z') >= 0 || heightOf(panel) > heightOf(leaf)) leaf.box.union(panel.box);
    }
  }
  return leaves;
}

/** Gives each of `rest` to the nearest leaf that `takes` it, and returns what is left. */
function distribute(rest: Part[], leaves: Leaf[], takes: (leaf: Leaf, part: Part) => boolean): Part[] {
  return rest.filter((part) => {
    const surrounds = (leaf: Leaf) => widthOf(part) > 0.9 * widthOf(leaf) && heightOf(part) > 0.9 * heightOf(leaf) && !isFilled(part);
    const distance = (leaf: Leaf) => Math.abs(middleOf(leaf).x - middleOf(part).x);
    return !leaves.filter((leaf) => takes(leaf, part) && !surrounds(leaf)).sort((a, b) => distance(a) - distance(b)).at(0)?.parts.push(part);
  });
}

const isFlushWith = ({ box }: Leaf, part: Part) => within(part.box, box, 'z', FLUSH);

/** All that could be leaves, from left to right: fixed lights beside a door are among them. */
export function findLeaves(parts: Part[]): Leaf[] {
  const door = parts.reduce((all, { box }) => all.union(box), new Box3());
  const tall = (item: { box: Box3 }) => heightOf(item) >= Math.min(1.2, heightOf({ box: door }) / 2);
  const leaves = group(panelsOf(parts, door)).filter(tall);
  let rest = parts.filter((part) => !leaves.some((leaf) => leaf.parts.includes(part)));

  // A leaf that is not one slab has stiles and a top rail around its panels.
  const joinery = leaves.filter((leaf) => !leaf.parts.some((part) => tall(part) && part.box.min.y < door.min.y + RAIL_HEIGHT));
  rest = distribute(rest, joinery, (leaf, part) => isFlushWith(leaf, part) && part.box.max.y > door.min.y + FITTED && leaf.box.clone().expandByScalar(FLUSH).intersectsBox(part.box));
  for (const leaf of joinery) for (const part of leaf.parts) if (isFlushWith(leaf, part)) leaf.box.union(part.box);

  // Handles, glazing bars and mouldings.
  distribute(rest, leaves, ({ box }, part) => {
    const isLong = widthOf(part) > 0.95 * widthOf({ box }) || heightOf(part) > 0.9 * heightOf({ box });
    const margin = isLong ? FLUSH : FITTED;
    return within(part.box, box, 'x', margin) && within(part.box, box, 'y', margin) && middleOf(part).y > box.min.y + FLUSH && within(part.box, box, 'z', isLong ? FLUSH : HANDLE_DEPTH[1]);
  });
  for (const leaf of leaves) {
    const isHandle = (part: Part) => {
      const height = middleOf(part).y - door.min.y;
      return !within(part.box, leaf.box, 'z', HANDLE_DEPTH[0]) && widthOf(part) < widthOf(leaf) / 2 && height > HANDLE_HEIGHT[0] && height < HANDLE_HEIGHT[1];
    };
    leaf.handle = leaf.parts.filter(isHandle).map((part) => middleOf(part).x).at(0);
  }
  return leaves.sort((a, b) => a.box.min.x - b.box.min.x);
}

export function joinLeaves(leaves: Leaf[]): Leaf {
  return { parts: leaves.flatMap(({ parts }) => parts), box: leaves.reduce((all, { box }) => all.union(box), new Box3()), handle: leaves.map(({ handle }) => handle).filter((x) => x !== undefined).at(-1) };
}

/** For a double door that is modelled as one slab. What crosses the middle is pressed flat against it, which leaves it closed. */
export function halve(leaf: Leaf): Leaf[] {
  const middle = middleOf(leaf).x;
  return [Math.min, Math.max].map((keep) => {
    const parts = leaf.parts.filter(({ box }) => keep(box.min.x, box.max.x, middle) !== middle).map(({ surface: { geometry, material } }) => {
      const half = geometry.clone();
      const { position } = half.attributes;
      for (let i = 0; i < position.count; i++) position.setX(i, keep(position.getX(i), middle));
      return partOf({ geometry: half, material });
    });
    const box = leaf.box.clone();
    [box.min.x, box.max.x] = [keep(box.min.x, middle), keep(box.max.x, middle)];
    return { parts, box, handle: leaf.handle !== undefined && keep(leaf.handle, middle) === leaf.handle ? leaf.handle : undefined };
  });
}
