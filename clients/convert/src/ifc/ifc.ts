// IFC, by web-ifc: named elements in layers by storey and by class, doors that open, and spaces as zones.

import { Matrix4, Vector3 } from 'three';
import { IFCBUILDINGSTOREY, IFCPRODUCT } from 'web-ifc';
import type { Node } from '../gltf-writer.js';
import { someOf, type Model, type Source } from '../model-file.js';
import { merged, type Material, type Surface } from '../surface.js';
import { nodeOfDoor } from './doors.js';
import { boundsOf, uprightFrameOf } from './faces.js';
import { bearsOnFloors, supplyFloors, type Shaped } from './floors.js';
import { IfcFile, surfacesIn, type Entity, type Item } from './ifc-file.js';
import { surveyMatrix } from './survey.js';

// These have a shape, but are not there.
const IMMATERIAL = /^Ifc(Opening|VoidingFeature|VirtualElement|Annotation|Grid$|Building$|BuildingStorey|SpatialZone|ExternalSpatial|DistributionPort|Structural|Alignment|Referent|.*Feature$|EarthworksCut)/;
// The server's limits for a scene.
const [MOST_LAYERS, MOST_PAIRS, MOST_ZONES] = [64, 190, 256];
const LEAST_ZONE = 0.01;
// A ground is a low step below the doors. Whatever is entered over this far below them is a basement.
const [DOORSTEP, BASEMENT] = [0.1, 0.6];
// A space of fewer square metres may be a lift's pit or a shaft, which nobody enters.
const PIT = 10;

interface Element {
  node: Node;
  storey?: string;
  type: string;
}

/** IfcWallStandardCase is a wall to anyone but an exporter. */
const classOf = ({ type }: Entity) => type.replace(/(Standard|Elemented)Case$/, '');
const nameOf = (entity: Entity) => entity.text('Name') || classOf(entity);

/** The entity, and then each that it is a part of or stands in. */
function ancestorsOf(file: IfcFile, { id }: Entity): number[] {
  const chain = new Set([id]);
  for (const each of chain) chain.add(file.wholes.get(each) ?? file.containers.get(each) ?? id);
  return [...chain];
}

/** A zone is a box, so it is turned as the longest wall is. */
function nodeOfSpace(space: Entity, items: Item[]): Node {
  const frame = uprightFrameOf(items);
  const bounds = boundsOf(surfacesIn(frame, items));
  const half = bounds.getSize(new Vector3()).clampScalar(LEAST_ZONE, Infinity).divideScalar(2);
  const [number, use] = [space.text('Name'), space.text('LongName')];
  const name = (number.includes(use) ? number : `${number} ${use}`.trim()) || 'Space';
  return { name, matrix: frame.multiply(new Matrix4().setPosition(bounds.getCenter(new Vector3()))).scale(half), extras: { zone: true } };
}

/** Makes nodes of elements. Those of the same solids in the same arrangement share a mesh. */
function elementNodes(file: IfcFile): (element: Entity, items: Item[]) => Node {
  const [meshes, materials] = [new Map<string, Surface[]>(), new Map<Material, number>()];
  return (element, items) => {
    const matrix = file.frameOf(element).copyPosition(items[0].matrix);
    const toFrame = matrix.clone().invert();
    const describe = ({ solid, surface: { geometry, material }, matrix: own }: Item) => {
      const place = toFrame.clone().multiply(own).elements.map((value, i) => Math.round(value * (i < 12 ? 1e8 : 1e5)));
      return [solid, geometry.index!.count, materials.get(material) ?? materials.set(material, materials.size).get(material), ...place];
    };
    const key = items.map(describe).join(';');
    const mesh = meshes.get(key) ?? meshes.set(key, merged(surfacesIn(matrix, items))).get(key)!;
    return { name: nameOf(element), matrix, mesh, extras: element.text('PredefinedType') === 'LADDER' ? { climb: true } : undefined };
  };
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string | undefined): Map<string | undefined, T[]> {
  const groups = new Map<string | undefined, T[]>();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))!).push(item);
  return groups;
}

/** A node for each storey, and in that one for each class. Where there are too many for layers, the rarest classes go without. */
function arrange(elements: Element[], storeys: string[], source: Source): Node[] {
  const byStorey = [...groupBy(elements, ({ storey }) => storey)].sort(([a], [b]) => storeys.indexOf(a!) - storeys.indexOf(b!));
  const classes = [...groupBy(elements, ({ type }) => type)].sort(([, a], [, b]) => b.length - a.length);
  const wanted = [...byStorey, ...classes].flatMap(([name]) => name ?? []);
  let pairs = 0;
  const fits = classes.filter(([, all]) => (pairs += groupBy(all, ({ storey }) => storey).size) <= MOST_PAIRS).length;
  const count = Math.min(MOST_LAYERS, wanted.length - (classes.length - fits));
  const layers = new Set<string | undefined>(wanted.slice(0, count));
  if (count < wanted.length) source.warn(`it has more storeys and classes than a scene has layers, so ${someOf(wanted.slice(count))} cannot be switched off`);
  return byStorey.map(([storey, own]) => ({
    name: storey,
    children: [...groupBy(own, ({ type }) => type)].map(([type, all]) => {
      const layer = [storey, type].filter((name) => layers.has(name));
      return { name: type, extras: layer.length > 0 ? { layer } : undefined, children: all.map(({ node }) => node) };
    }),
  }));
}

function bottomOf(items: Item[]): number {
  const frame = new Matrix4().copyPosition(items[0].matrix);
  return frame.elements[13] + boundsOf(surfacesIn(frame, items)).min.y;
}

function isEntered({ type }: Entity, items: Item[]): boolean {
  if (type !== 'IfcSpace') return /^Ifc(Stair|Ramp)/.test(type);
  const { x, z } = boundsOf(surfacesIn(uprightFrameOf(items), items)).getSize(new Vector3());
  return x * z >= PIT;
}

/** Without a terrain, a front door leads off the world. But a ground would cut a basement off, so a building with one gets none. */
function groundFor(file: IfcFile, storeys: Entity[], doors: Map<Entity, Item[]>, lowestEntered: number): number | undefined {
  const fromZero = (storey: Entity) => Math.abs(storey.number('Elevation') ?? 0);
  const main = [...storeys].sort((a, b) => fromZero(a) - fromZero(b)).at(0);
  const sills = [...doors].flatMap(([door, items]) => (!main || ancestorsOf(file, door).includes(main.id) ? bottomOf(items) : []));
  return lowestEntered > Math.min(...sills) - BASEMENT ? lowestEntered - DOORSTEP : undefined;
}

export async function readIfc(source: Source): Promise<Model> {
  const file = await IfcFile.open(source);
  const products = new Map(file.all(IFCPRODUCT).map((product) => [product.id, product]));
  const storeys = file.all(IFCBUILDINGSTOREY).sort((a, b) => (a.number('Elevation') ?? 0) - (b.number('Elevation') ?? 0));
  const shaped = [...products.values()].filter((product) => product.number('Representation') && !IMMATERIAL.test(product.type));
  const nodeOfElement = elementNodes(file);
  const [elements, lost]: [Element[], string[]] = [[], []];
  const doors = new Map<Entity, Item[]>();
  const [spaces, built]: Shaped[][] = [[], []];
  let lowestEntered = Infinity;

  const add = (product: Entity, node: Node) => {
    const ancestors = ancestorsOf(file, product).flatMap((id) => products.get(id) ?? []);
    const storey = ancestors.find(({ type }) => type === 'IfcBuildingStorey');
    // The slabs of a roof and the flights of a stair go with their whole.
    const whole = ancestors.filter((each, i) => i === 0 || (file.wholes.get(ancestors[i - 1].id) === each.id && /^Ifc(Roof|Stair|Ramp|CurtainWall|Wall|Slab|Window)/.test(each.type))).at(-1)!;
    elements.push({ node, storey: storey && nameOf(storey), type: classOf(classOf(product) === 'IfcDoor' ? product : whole) });
  };

  for (const [index, product] of shaped.entries()) {
    if (index % 20 === 0) source.progress(`Converting ${source.name}`, index / shaped.length);
    const items = file.shapeOf(product);
    const door = [product, products.get(file.wholes.get(product.id) ?? 0)].find((each) => each && classOf(each) === 'IfcDoor');
    if (items.length > 0 && (door || isEntered(product, items))) lowestEntered = Math.min(lowestEntered, bottomOf(items));
    if (items.length === 0) {
      const bodies = product.entity('Representation')?.entities('Representations').filter((shape) => shape.text('RepresentationIdentifier') === 'Body');
      if (bodies?.length && product.type !== 'IfcSpace') lost.push(nameOf(product));
    } else if (product.type === 'IfcSpace') spaces.push({ product, items });
    else if (door) doors.set(door, [...(doors.get(door) ?? []), ...items]);
    else add(product, nodeOfElement(product, items));
    if (items.length > 0 && bearsOnFloors({ product, items })) built.push({ product, items });
  }
  for (const [door, items] of doors) add(door, nodeOfDoor(file, door, items, nameOf(door)));
  const zones = spaces.map(({ product, items }) => nodeOfSpace(product, items));

  const floorFor = supplyFloors(built, lowestEntered + BASEMENT);
  const doorways = [...doors].map(([product, items]) => ({ product, items }));
  const floorless = storeys.filter((storey) => {
    const isOnIt = ({ product }: Shaped) => ancestorsOf(file, product).includes(storey.id);
    const node = floorFor(spaces.filter(isOnIt), doorways.filter(isOnIt));
    return node && elements.push({ node, storey: nameOf(storey), type: 'IfcSpace' });
  });

  if (floorless.length > 0) source.warn(`it has no floor slabs for ${someOf(floorless.map(nameOf))}, so floors are supplied under the spaces there`);
  if (lost.length > 0) source.warn(`the shapes of ${someOf(lost)} could not be read, and are left out`);
  if (zones.length > MOST_ZONES) source.warn(`a scene has at most ${MOST_ZONES} zones, so the spaces ${someOf(zones.splice(MOST_ZONES).map(({ name }) => name!))} have none`);
  const somewhere = new Vector3().setFromMatrixPosition(elements.at(elements.length >> 1)?.node.matrix ?? new Matrix4());
  const children = [...arrange(elements, storeys.map(nameOf), source), ...zones];
  const matrix = surveyMatrix(file, somewhere);
  const ground = elements.some(({ type }) => type === 'IfcSite') ? undefined : groundFor(file, storeys, doors, lowestEntered);
  return { root: { name: file.project?.text('Name'), matrix, children }, unit: file.unit, up: 'z', ground: ground === undefined ? undefined : ground + matrix.elements[13] };
}
