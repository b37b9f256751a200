// Gives a door's leaves the joints that its type asks for. Left and right are as seen by someone whom the door swings away from.

import { Box3, BoxGeometry, Matrix4, Triangle, Vector3 } from 'three';
import type { Node } from '../gltf-writer.js';
import { forEachTriangle, merged, transformed, type Material, type Surface } from '../surface.js';
import { findLeaves, halve, heightOf, joinLeaves, middleOf, overlap, splitIntoParts, widthOf, type Leaf, type Part } from './door-parts.js';
import { boundsOf, largestFace } from './faces.js';
import { surfacesIn, type Entity, type IfcFile, type Item } from './ifc-file.js';

const SWING = 90;
// So much of an open sliding leaf stays out of the wall, to close it by.
const GRIP = 0.12;
// A shutter goes no higher than a hand can push it.
const HIGHEST_LIFT = 2.1;
// Two leaves are a pair if the narrower has this much of the wider one's width.
const ALIKE = 0.8;
// A revolving door's drum is beyond this much of its width.
const DRUM = 0.85;
// A door that is lower than this may lie in a floor.
const HATCH = 1;
const [LEFT, RIGHT] = [-1, 1];
// A handle that is added: a bar this thick and long, this far out from the leaf, in from its edge, and up from its foot.
const HANDLE = { thickness: 0.02, length: 0.14, out: 0.05, inset: 0.07, height: 1, low: 0.3 };
const STEEL: Material = { name: 'Handle', color: [0.35, 0.35, 0.37], opacity: 1 };
const UP = new Vector3(0, 1, 0);

interface Joint {
  type: 'hinge' | 'slider';
  axis: number[];
  min: number;
  max: number;
}

/** `origin` is on a hinge's axis. */
interface Hung {
  leaf: Leaf;
  origin: Vector3;
  joint: Joint;
  /** The leaf that it slides past. */
  stacksOn?: Leaf;
}

/** Its IfcDoorTypeOperationEnum, or else the words in which its type and its name may say the same. */
function operationOf(file: IfcFile, door: Entity): string {
  const type = file.entity(file.types.get(door.id));
  const stated = [door, type].map((each) => each?.text('OperationType') ?? '').find((word) => word && !word.endsWith('DEFINED'));
  if (stated) return stated;
  const panels = type?.entities('HasPropertySets').map((set) => set.text('PanelOperation')) ?? [];
  const words = [...panels, ...[door, type].flatMap((each) => ['UserDefinedOperationType', 'Name'].map((key) => each?.text(key)))].join();
  return /slid|pocket/i.test(words) ? 'SLIDING' : /roll|overhead|sectional/i.test(words) ? 'ROLLINGUP' : /revolv/i.test(words) ? 'REVOLVING' : '';
}

/** The door's placement, unless its shape is turned against that. A hatch in a floor is taken as a door that swings up. */
function frameOf(file: IfcFile, door: Entity, items: Item[]): Matrix4 {
  const placed = file.frameOf(door).copyPosition(items[0].matrix);
  const surfaces = surfacesIn(placed, items);
  const [size, width] = [boundsOf(surfaces).getSize(new Vector3()), (door.number('OverallWidth') ?? 0) * (file.unit ?? 1)];
  const isLevel = (normal: Vector3) => Math.abs(normal.clone().transformDirection(placed).y) > 0.7;
  const face = largestFace(surfaces, (normal) => size.y < HATCH || !isLevel(normal)) ?? new Vector3(0, 0, 1);
  const back = face.clone().transformDirection(placed);
  if (isLevel(face)) return new Matrix4().lookAt(back.multiplyScalar(-Math.sign(back.y)), new Vector3(), new Vector3(0, 0, 1).transformDirection(placed)).copyPosition(placed);
  const agrees = Math.abs(face.z) > 0.999 || (Math.abs(size.x - width) < 0.3 * width && size.z < 1.5 * size.x);
  return agrees && UP.clone().transformDirection(placed).y > 0.99 ? placed : new Matrix4().lookAt(back, new Vector3(), UP).copyPosition(placed);
}

/** The side of a single leaf's hinges, or the way that it slides: as the type says, or else away from its handle. */
function sideOf(operation: string, leaf: Leaf): number {
  if (/LEFT|RIGHT/.test(operation)) return operation.includes('LEFT') ? LEFT : RIGHT;
  return leaf.handle !== undefined && leaf.handle < middleOf(leaf).x ? RIGHT : LEFT;
}

/** `toward` is -1 for the way that the door faces, 1 for the other, and 0 for both. */
function hinge(leaf: Leaf, side: number, toward: number): Hung {
  const { min, max } = leaf.box;
  const origin = new Vector3(side === LEFT ? min.x : max.x, min.y, toward < 0 ? min.z : toward > 0 ? max.z : middleOf(leaf).z);
  return { leaf, origin, joint: { type: 'hinge', axis: [0, side * (toward || -1), 0], min: toward ? 0 : -SWING, max: SWING } };
}

function slider(leaf: Leaf, axis: number[], travel: number): Hung {
  return { leaf, origin: middleOf(leaf).setY(leaf.box.min.y), joint: { type: 'slider', axis, min: 0, max: Math.round(1000 * Math.max(travel, GRIP)) / 1000 } };
}

/** The one or two that swing. The others are fixed lights. */
function swinging(leaves: Leaf[], operation: string): Leaf[] {
  const all = joinLeaves(leaves);
  const side = operation.includes('FIXED') ? sideOf(operation, all) : 0;
  const merit = (leaf: Leaf) => {
    const offset = (middleOf(leaf).x - middleOf(all).x) / widthOf(all);
    return (leaf.handle === undefined ? 0 : 10) + Math.min(widthOf(leaf), 0.8) + 0.1 * (side * offset - Math.abs(offset));
  };
  const best = leaves.reduce((a, b) => (merit(b) > merit(a) ? b : a));
  const other = [leaves[leaves.indexOf(best) - 1], leaves[leaves.indexOf(best) + 1]].filter(Boolean).sort((a, b) => merit(b) - merit(a)).at(0);
  const isDouble = operation.startsWith('DOUBLE_DOOR') || operation.startsWith('DOUBLE_PANEL');
  if (!other) return isDouble ? halve(best) : [best];
  // Some tools call every door a single one.
  const looksDouble = !side && Math.min(widthOf(best), widthOf(other)) > ALIKE * Math.max(widthOf(best), widthOf(other)) && (!operation || (best.handle === undefined) === (other.handle === undefined));
  return leaves.filter((leaf) => leaf === best || (leaf === other && (isDouble || looksDouble)));
}

function hangOnHinges(leaves: Leaf[], operation: string): Hung[] {
  const toward = operation.includes('DOUBLE_SWING') ? 0 : -1;
  if (leaves.length === 1) return [hinge(leaves[0], sideOf(operation, leaves[0]), toward)];
  const opposite = operation.includes('OPPOSITE') ? sideOf(operation, leaves[0]) : 0;
  return [LEFT, RIGHT].map((side, i) => hinge(leaves[i], side, opposite === -side ? 1 : toward));
}

function hangOnTracks(all: Leaf[], operation: string): Hung[] {
  const leaves = all.length === 1 && operation.startsWith('DOUBLE') ? halve(all[0]) : all;
  if (leaves.length === 1) return [slider(leaves[0], [sideOf(operation, leaves[0]), 0, 0], widthOf(leaves[0]) - GRIP)];
  // The two in the middle part, if they run on one track.
  const pair = leaves.length % 2 === 0 ? leaves.slice(leaves.length / 2 - 1, leaves.length / 2 + 1) : [];
  if (pair.length > 0 && overlap(pair[0].box, pair[1].box, 'z') > 0.005) return [LEFT, RIGHT].map((side, i) => slider(pair[i], [side, 0, 0], widthOf(pair[i]) - GRIP));
  // Otherwise they stack in front of the last one.
  const side = sideOf(operation, joinLeaves(leaves));
  const last = leaves.at(side === LEFT ? 0 : -1)!;
  return leaves.filter((leaf) => leaf !== last).map((leaf) => ({ ...slider(leaf, [side, 0, 0], Math.abs(middleOf(leaf).x - middleOf(last).x)), stacksOn: last }));
}

/** The wings are what is upright and comes nearer to the middle than the drum does. */
function revolve(parts: Part[]): Hung[] {
  const all = { box: parts.reduce((box, part) => box.union(part.box), new Box3()) };
  const origin = middleOf(all).setY(all.box.min.y);
  const isWing = (part: Part) => {
    const [onAxis, nearest] = [origin.clone().setY(middleOf(part).y), new Vector3()];
    let distance = Infinity;
    forEachTriangle(part.surface.geometry, (a, b, c) => (distance = Math.min(distance, new Triangle(a, b, c).closestPointToPoint(onAxis, nearest).distanceTo(onAxis) || distance)));
    const isFloorOrLid = heightOf(part) < heightOf(all) / 2 && Math.min(widthOf(part), part.box.max.z - part.box.min.z) > DRUM * widthOf(all);
    return !isFloorOrLid && distance < (DRUM * widthOf(all)) / 2;
  };
  const wings = parts.filter(isWing);
  return wings.length > 0 ? [{ leaf: { parts: wings, box: all.box }, origin, joint: { type: 'hinge', axis: [0, 1, 0], min: -36_000, max: 36_000 } }] : [];
}

function hang(parts: Part[], leaves: Leaf[], operation: string): Hung[] {
  if (operation === 'REVOLVING') return revolve(parts);
  if (leaves.length === 0) return [];
  if (/ROLLINGUP|LIFTING/.test(operation)) {
    const shutter = joinLeaves(leaves);
    // Its slats go on above the head of an ordinary door.
    shutter.parts.push(...parts.filter((part) => !shutter.parts.includes(part) && overlap(part.box, shutter.box, 'z') > 0 && Math.abs(widthOf(part) - widthOf(shutter)) < 0.01 && part.box.min.y > shutter.box.min.y));
    return [slider(shutter, [0, 1, 0], Math.min(HIGHEST_LIFT, heightOf({ box: shutter.parts.reduce((box, part) => box.union(part.box), new Box3()) })))];
  }
  // Only leaves that slide pass one behind another.
  const bypass = leaves.some((leaf, i) => i > 0 && overlap(leaf.box, leaves[i - 1].box, 'x') > 0.02 && overlap(leaf.box, leaves[i - 1].box, 'z') < 0.005);
  if (operation.includes('SLIDING') || (bypass && !operation)) return hangOnTracks(leaves, operation);
  if (!operation.includes('FOLDING')) return hangOnHinges(swinging(leaves, operation), operation);
  // Joints are not linked, so the panels that would fold swing as one.
  return hangOnHinges(operation.startsWith('DOUBLE') ? halve(joinLeaves(leaves)) : [joinLeaves(leaves)], operation);
}

/** Bare fingers cannot pull on a flat face, so a leaf that is modelled with no handle gets a bar on each side. */
function handlesFor({ leaf, origin, stacksOn, joint: { type, axis, max } }: Hung): Surface[] {
  if (leaf.handle !== undefined || max > SWING) return [];
  const { thickness, length, out, height, low } = HANDLE;
  const { min, max: far } = leaf.box;
  const rises = type === 'slider' && axis[1] !== 0;
  const onLeft = type === 'slider' ? axis[0] > 0 : origin.x > middleOf(leaf).x;
  const y = min.y + (rises ? low : Math.min(height, heightOf(leaf) - length));
  const box = (size: number[], ...at: [number, number, number]) => ({ material: STEEL, geometry: new BoxGeometry(...size).deleteAttribute('uv').translate(...at) });
  return [min.z, far.z].flatMap((face, i) => {
    const away = i ? out : -out;
    // In a stack, the hand runs into the leaf ahead on one side, and on the other the edge is behind the leaf that follows.
    const inset = HANDLE.inset * (!stacksOn ? 1 : away * (middleOf(stacksOn).z - middleOf(leaf).z) > 0 ? 0.5 : 2);
    const x = rises ? middleOf(leaf).x : onLeft ? min.x + inset : far.x - inset;
    const posts = [-0.4, 0.4].map((along) => box([thickness / 2, thickness / 2, out], x + (rises ? along * length : 0), y + (rises ? 0 : along * length), face + away / 2));
    return [box(rises ? [length, thickness, thickness] : [thickness, length, thickness], x, y, face + away), ...posts];
  });
}

/** The frame is scenery, and each leaf an object below it. */
export function nodeOfDoor(file: IfcFile, door: Entity, items: Item[], name: string): Node {
  const matrix = frameOf(file, door, items);
  const parts = surfacesIn(matrix, items).flatMap(splitIntoParts);
  const leaves = findLeaves(parts);
  const hung = hang(parts, leaves, operationOf(file, door));
  // A leaf that has been halved has new parts, in place of all its own.
  const moves = (part: Part) => hung.some(({ leaf }) => leaf.parts.includes(part));
  const halved = hung.some(({ leaf }) => !parts.includes(leaf.parts[0])) ? leaves.filter(({ box }) => hung.some(({ leaf }) => overlap(leaf.box, box, 'x') > widthOf({ box }) / 3)) : [];
  const frame = parts.filter((part) => !moves(part) && !halved.some((leaf) => leaf.parts.includes(part)));
  const children = hung.map(({ leaf, origin, joint }, index): Node => {
    const surfaces = [...leaf.parts.map(({ surface }) => surface), ...handlesFor(hung[index])];
    const toLeaf = new Matrix4().setPosition(origin.clone().negate());
    return {
      name: hung.length > 1 ? `${name} ${hung.length > 2 ? index + 1 : ['left', 'right'][index]}` : name,
      matrix: new Matrix4().setPosition(origin),
      mesh: merged(surfaces.map((surface) => transformed(surface, toLeaf))),
      extras: { joint: joint.min === 0 ? { ...joint, labels: { min: 'closed', max: 'open' } } : joint },
    };
  });
  return { name, matrix, mesh: merged(frame.map(({ surface }) => surface)), children };
}
