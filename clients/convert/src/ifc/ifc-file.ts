// An open IFC file: its entities, the relations between them, and their shapes in metres with Y up.

import { Color, Matrix4, SRGBColorSpace, Vector3 } from 'three';
import { IfcAPI, IFCRELAGGREGATES, IFCRELCONTAINEDINSPATIALSTRUCTURE, IFCRELDEFINESBYTYPE, IFCPROJECT, LogLevel, type FlatMesh, type Vector } from 'web-ifc';
import { openPart21 } from '../part21.js';
import type { Source } from '../model-file.js';
import { geometryOf, palette, PLAIN, transformed, type Material, type Surface } from '../surface.js';
import { STAND_UP } from '../three-object.js';
import { badFile } from '../types.js';

const LAY_DOWN = STAND_UP.clone().invert();
const PREFIXES: Record<string, number> = { MILLI: 0.001, CENTI: 0.01, DECI: 0.1, DECA: 10, HECTO: 100, KILO: 1000, MICRO: 1e-6 };

/** An attribute is a value, the number of another entity, or a list of those. */
export class Entity {
  constructor(
    private readonly file: IfcFile,
    readonly id: number,
    /** As the standard spells it, such as IfcWall. */
    readonly type: string,
    private readonly attributes: Record<string, unknown>,
  ) {}

  values(name: string): unknown[] {
    return [this.attributes[name] ?? []].flat().map((each: unknown) => (each && typeof each === 'object' && 'value' in each ? each.value : each));
  }

  text(name: string): string {
    const [value] = this.values(name);
    return typeof value === 'string' ? value.trim() : '';
  }

  number(name: string): number | undefined {
    const [value] = this.values(name);
    return value === undefined || value === null || !Number.isFinite(Number(value)) ? undefined : Number(value);
  }

  entities(name: string): Entity[] {
    return this.values(name).flatMap((id) => this.file.entity(id as number) ?? []);
  }

  entity(name: string): Entity | undefined {
    return this.entities(name).at(0);
  }
}

/** One of the solids of an element's shape. Copies of a type have the same `solid`. */
export interface Item {
  solid: number;
  surface: Surface;
  matrix: Matrix4;
}

/** The items as surfaces in `frame`. */
export function surfacesIn(frame: Matrix4, items: readonly Item[]): Surface[] {
  const toFrame = frame.clone().invert();
  return items.map(({ surface, matrix }) => transformed(surface, toFrame.clone().multiply(matrix)));
}

const listOf = <T>(vector: Vector<T>) => Array.from({ length: vector.size() }, (_, i) => vector.get(i));

/** The metres in a unit of length. */
export function metresIn(unit: Entity | undefined): number | undefined {
  if (unit?.text('UnitType') !== 'LENGTHUNIT') return undefined;
  const factor = unit.entity('ConversionFactor');
  return factor ? (factor.number('ValueComponent') ?? 1) * (metresIn(factor.entity('UnitComponent')) ?? 1) : (PREFIXES[unit.text('Prefix')] ?? 1);
}

export class IfcFile {
  readonly project?: Entity;
  /** In metres, if the file states it. */
  readonly unit?: number;
  /** By an element's number: the whole that it is a part of, the storey or space that it stands in, and its type. */
  readonly wholes: Map<number, number>;
  readonly containers: Map<number, number>;
  readonly types: Map<number, number>;
  readonly #materialOf = palette();

  static async open(source: Source): Promise<IfcFile> {
    const { bytes, schema } = openPart21(source.bytes, 'IFC');
    if (!schema.startsWith('IFC')) throw badFile(`its schema is "${schema}", which is not IFC; if it is STEP, give it a name that ends in .step`);
    const api = new IfcAPI();
    const url = URL.createObjectURL(new Blob([await source.library('web-ifc.wasm', 'Fetching the IFC reader')], { type: 'application/wasm' }));
    await api.Init(() => url, true);
    api.SetLogLevel(LogLevel.LOG_LEVEL_OFF);
    source.progress(`Reading ${source.name}`);
    const model = api.OpenModel(bytes);
    if (model < 0) throw badFile(`its schema is ${schema}; export it as IFC 2x3 or IFC 4`);
    return new IfcFile(api, model);
  }

  private constructor(
    private readonly api: IfcAPI,
    private readonly model: number,
  ) {
    [this.project] = this.all(IFCPROJECT);
    this.unit = this.project?.entity('UnitsInContext')?.entities('Units').map(metresIn).find(Boolean);
    this.wholes = this.#relations(IFCRELAGGREGATES, 'RelatedObjects', 'RelatingObject');
    this.containers = this.#relations(IFCRELCONTAINEDINSPATIALSTRUCTURE, 'RelatedElements', 'RelatingStructure');
    this.types = this.#relations(IFCRELDEFINESBYTYPE, 'RelatedObjects', 'RelatingType');
  }

  /** Undefined if the file lacks it, or it is malformed. */
  entity(id: number | undefined): Entity | undefined {
    try {
      const line = id ? (this.api.GetLine(this.model, id) as Record<string, unknown> | undefined) : undefined;
      return line && new Entity(this, id!, this.api.GetNameFromTypeCode(line.type as number), line);
    } catch {
      return undefined;
    }
  }

  /** Of a type and its subtypes, in the order of the file. */
  all(type: number): Entity[] {
    return listOf(this.api.GetLineIDsWithType(this.model, type, true)).sort((a, b) => a - b).flatMap((id) => this.entity(id) ?? []);
  }

  /** Where a product is placed. Its x and y in the file are x and -z here. */
  frameOf(product: Entity): Matrix4 {
    const id = product.number('ObjectPlacement');
    const frame = id ? new Matrix4().fromArray(this.api.GetWorldTransformMatrix(this.model, id)) : new Matrix4();
    if (!(Math.abs(frame.determinant() - 1) < 1e-6)) frame.identity();
    frame.setPosition(new Vector3().setFromMatrixPosition(frame).multiplyScalar(this.unit ?? 1));
    return frame.premultiply(STAND_UP).multiply(LAY_DOWN);
  }

  /** With its openings cut out. */
  shapeOf({ id }: Entity): Item[] {
    let items: Item[] = [];
    this.api.StreamMeshes(this.model, [id], (mesh) => (items = this.#itemsOf(mesh)));
    return items;
  }

  #itemsOf({ geometries }: FlatMesh): Item[] {
    return listOf(geometries).flatMap(({ geometryExpressID: solid, flatTransformation, hasColor, color: { x, y, z, w } }) => {
      const { api } = this;
      const stored = api.GetGeometry(this.model, solid);
      const vertices = api.GetVertexArray(stored.GetVertexData(), stored.GetVertexDataSize());
      const indices = api.GetIndexArray(stored.GetIndexData(), stored.GetIndexDataSize());
      stored.delete();
      // Each vertex is a position and then a normal.
      const [positions, normals] = [0, 3].map((first) => Float32Array.from({ length: vertices.length / 2 }, (_, i) => vertices[2 * i - (i % 3) + first]));
      if (indices.length === 0 || !positions.every(Number.isFinite) || !flatTransformation.every(Number.isFinite)) return [];
      const { r, g, b } = new Color().setRGB(x, y, z, SRGBColorSpace);
      const material: Material = hasColor ? this.#materialOf([r, g, b], w) : PLAIN;
      return { solid, matrix: new Matrix4().fromArray(flatTransformation), surface: { material, geometry: geometryOf(indices, positions, normals.map((part) => part || 0)) } };
    });
  }

  #relations(type: number, from: string, to: string): Map<number, number> {
    return new Map(this.all(type).flatMap((relation) => relation.values(from).map((id) => [id as number, relation.number(to)!] as const)));
  }
}
