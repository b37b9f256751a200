// An architect's file may leave the floor slabs to the engineer's. The undersides of its spaces then say where the floors are.

import { Box3, Matrix4, Plane, Triangle, Vector3 } from 'three';
import type { Node } from '../gltf-writer.js';
import { forEachTriangle, geometryOf, PLAIN } from '../surface.js';
import { boundsOf, uprightFrameOf } from './faces.js';
import { surfacesIn, type Entity, type Item } from './ifc-file.js';

// What may be a floor, as far as this below a space and this above its underside.
const FLOOR = /^Ifc(Slab|Covering|Site|Roof|Footing|BuildingElementP)/;
const [BELOW, ABOVE] = [0.5, 0.1];
const NO_FLOOR = /open to below|\bvoid\b|shaft|luftraum/i;
// A floor is left open over stairs that come this near to it.
const HEADROOM = 2.1;
// It lies this low, so that a slab from another file hides it.
const SUNK = 0.01;
// A threshold reaches this far beyond its door, on each side.
const THRESHOLD = 0.15;

export interface Shaped {
  product: Entity;
  items: Item[];
}

type Polygon = Vector3[];

const isLanding = (product: Entity) => product.text('PredefinedType') === 'LANDING';
const isStair = ({ product }: Shaped) => /^Ifc(Stair|Ramp)/.test(product.type) || isLanding(product);
const mayBeFloor = ({ product }: Shaped) => FLOOR.test(product.type) && !isLanding(product) && product.text('PredefinedType') !== 'CEILING';

/** Whether `supplyFloors` needs its shape. */
export const bearsOnFloors = (shaped: Shaped) => isStair(shaped) || mayBeFloor(shaped);

function boxOf({ items }: Shaped): Box3 {
  const frame = new Matrix4().copyPosition(items[0].matrix);
  return boundsOf(surfacesIn(frame, items)).applyMatrix4(frame);
}

/** The rectangle below it, anticlockwise from above, made deeper by `margin` on its broad sides. */
function outlineOf({ items }: Shaped, margin = 0): Polygon {
  const frame = uprightFrameOf(items);
  const { min, max } = boundsOf(surfacesIn(frame, items)).expandByVector(new Vector3(0, 0, margin));
  return [[min.x, min.z], [min.x, max.z], [max.x, max.z], [max.x, min.z]].map(([x, z]) => new Vector3(x, min.y, z).applyMatrix4(frame));
}

function undersideOf({ items }: Shaped): Polygon[] {
  const frame = new Matrix4().copyPosition(items[0].matrix);
  const surfaces = surfacesIn(frame, items);
  const [bottom, found] = [boundsOf(surfaces).min.y, [] as Polygon[]];
  for (const { geometry } of surfaces) {
    forEachTriangle(geometry, (a, b, c) => {
      const { y } = new Triangle(a, b, c).getNormal(new Vector3());
      if (Math.abs(y) > 0.99 && a.y < bottom + ABOVE) found.push((y > 0 ? [a, b, c] : [c, b, a]).map((corner) => corner.clone().applyMatrix4(frame)));
    });
  }
  return found;
}

/** What of a convex polygon is in front of a plane. */
function clip(polygon: Polygon, plane: Plane): Polygon {
  return polygon.flatMap((from, i) => {
    const to = polygon[(i + 1) % polygon.length];
    const [here, there] = [plane.distanceToPoint(from), plane.distanceToPoint(to)];
    return [...(here > 0 ? [from] : []), ...(here > 0 === there > 0 ? [] : [from.clone().lerp(to, here / (here - there))])];
  });
}

function cutOut(polygon: Polygon, hole: Polygon): Polygon[] {
  let inside = polygon;
  const pieces = hole.map((corner, i) => {
    const side = new Plane().setFromCoplanarPoints(corner, hole[(i + 1) % hole.length], corner.clone().setY(corner.y + 1));
    const outside = clip(inside, side);
    inside = clip(inside, side.negate());
    return outside;
  });
  return inside.length === 0 ? [polygon] : pieces.filter((piece) => piece.length > 0);
}

function nodeOf(polygons: Polygon[]): Node {
  const [[origin]] = polygons;
  const corners = polygons.flatMap((polygon) => polygon.slice(2).flatMap((corner, i) => [polygon[0], polygon[i + 1], corner]));
  const [positions, normals] = [corners.flatMap((corner) => corner.clone().sub(origin).toArray()), corners.flatMap(() => [0, 1, 0])];
  const geometry = geometryOf(Uint32Array.from(corners.keys()), Float32Array.from(positions), Float32Array.from(normals));
  return { name: 'Supplied floor', matrix: new Matrix4().setPosition(origin.x, origin.y - SUNK, origin.z), mesh: [{ material: PLAIN, geometry }] };
}

/** Returns what gives a storey a floor, if it has doors and most of its spaces have none. Spaces that start below `lowest` have the ground. */
export function supplyFloors(built: Shaped[], lowest: number): (spaces: Shaped[], doors: Shaped[]) => Node | undefined {
  const floors = built.filter(mayBeFloor).map(boxOf);
  const stairs = built.filter(isStair).map((stair) => ({ box: boxOf(stair), outline: outlineOf(stair) }));
  const isBare = (space: Shaped) => {
    const box = boxOf(space);
    const middle = box.getCenter(new Vector3());
    const under = new Box3(middle.clone().setY(box.min.y - BELOW), middle.setY(box.min.y + ABOVE));
    return box.min.y > lowest && !floors.some((floor) => floor.intersectsBox(under));
  };
  const clearOfStairs = (polygon: Polygon) => {
    const below = stairs.filter(({ box }) => box.max.y > polygon[0].y - HEADROOM && box.min.y < polygon[0].y - ABOVE);
    return below.reduce((pieces, { outline }) => pieces.flatMap((piece) => cutOut(piece, outline)), [polygon]);
  };
  return (spaces, doors) => {
    const bare = spaces.filter(isBare);
    if (doors.length === 0 || bare.length <= spaces.length / 2) return undefined;
    const rooms = bare.filter(({ product }) => !NO_FLOOR.test(`${product.text('Name')} ${product.text('LongName')}`)).flatMap(undersideOf);
    const thresholds = doors.map((door) => outlineOf(door, THRESHOLD)).filter(([corner]) => rooms.some(([{ y }]) => Math.abs(corner.y - y) < ABOVE));
    const polygons = [...rooms, ...thresholds].flatMap(clearOfStairs);
    return polygons.length > 0 ? nodeOf(polygons) : undefined;
  };
}
