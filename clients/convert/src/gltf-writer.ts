// Writes a tree of nodes as a GLB. The exporter in three.js needs a canvas, which Node.js lacks.

import { Matrix4, type BufferAttribute } from 'three';
import { Binary, type Gltf } from './glb.js';
import type { Image } from './images.js';
import type { Material, Surface } from './surface.js';
import { badFile, ConvertError } from './types.js';

// The server's limit for a scene.
const MOST_TRIANGLES = 20_000_000;
// Whatever is solid has to be seen.
const LEAST_OPACITY = 0.1;
const [UNSIGNED_SHORT, UNSIGNED_INT, FLOAT] = [5123, 5125, 5126];
const [VERTICES, INDICES] = [34962, 34963];
const [REPEAT, CLAMP_TO_EDGE] = [10497, 33071];
const ATTRIBUTES = { position: 'POSITION', normal: 'NORMAL', uv: 'TEXCOORD_0', color: 'COLOR_0' };
const IDENTITY = new Matrix4();

export interface Node {
  name?: string;
  /** It is written in double precision, so a survey offset belongs here and not in vertices. */
  matrix?: Matrix4;
  /** Nodes that have the same array share a mesh. */
  mesh?: readonly Surface[];
  extras?: object;
  children?: Node[];
}

type Table = 'nodes' | 'meshes' | 'materials' | 'textures' | 'samplers' | 'images' | 'accessors' | 'bufferViews';

const unit = (value: number) => Math.min(Math.max(value, 0), 1);

/** Each method adds an entry to a table, and returns its index. */
class Writer {
  readonly tables: Partial<Record<Table, object[]>> = {};
  readonly binary = new Binary();
  triangles = 0;
  readonly #written = new Map<object, number>();

  node({ name, matrix, mesh, extras, children }: Node): number {
    const surfaces = mesh?.filter(({ geometry }) => geometry.index!.count > 0) ?? [];
    for (const { geometry } of surfaces) this.triangles += geometry.index!.count / 3;
    if (this.triangles > MOST_TRIANGLES) throw new ConvertError('too_large', 'it has over 20,000,000 triangles, which is the limit; export a part of it, or with less detail');
    if (matrix && !matrix.elements.every(Number.isFinite)) throw badFile(`the position of "${name}" is not a number`);
    return this.#add('nodes', {
      name: name || undefined,
      matrix: matrix?.equals(IDENTITY) ? undefined : matrix?.elements,
      mesh: surfaces.length > 0 ? this.#once('meshes', mesh!, () => ({ primitives: surfaces.map((surface) => this.#primitive(surface, name)) })) : undefined,
      extras,
      children: children?.length ? children.map((child) => this.node(child)) : undefined,
    });
  }

  #add(table: Table, entry: object): number {
    return (this.tables[table] ??= []).push(entry) - 1;
  }

  #once(table: Table, key: object, entry: () => object): number {
    return this.#written.get(key) ?? this.#written.set(key, this.#add(table, entry())).get(key)!;
  }

  #view(bytes: ArrayBufferView, target?: number): number {
    return this.#add('bufferViews', { ...this.binary.add(bytes), target });
  }

  #primitive({ geometry, material }: Surface, owner = ''): object {
    const { position } = geometry.attributes;
    if (!position.array.every(Number.isFinite)) throw badFile(`a vertex of "${owner}" is not a number`);
    geometry.computeBoundingBox();
    const attributes: Record<string, number> = {};
    for (const [name, semantic] of Object.entries(ATTRIBUTES)) {
      const attribute = geometry.getAttribute(name) as BufferAttribute | undefined;
      if (!attribute) continue;
      const bounds = attribute === position && { min: geometry.boundingBox!.min.toArray(), max: geometry.boundingBox!.max.toArray() };
      attributes[semantic] = this.#add('accessors', { bufferView: this.#view(attribute.array, VERTICES), componentType: FLOAT, count: attribute.count, type: `VEC${attribute.itemSize}`, ...bounds });
    }
    const short = position.count < 0xffff;
    const indices = short ? new Uint16Array(geometry.index!.array) : new Uint32Array(geometry.index!.array);
    return {
      attributes,
      indices: this.#add('accessors', { bufferView: this.#view(indices, INDICES), componentType: short ? UNSIGNED_SHORT : UNSIGNED_INT, count: indices.length, type: 'SCALAR' }),
      material: this.#once('materials', material, () => this.#material(material)),
    };
  }

  #material({ name, color, opacity, image, clamp, cutout }: Material): object {
    return {
      name: name || undefined,
      pbrMetallicRoughness: {
        baseColorFactor: [...color, Math.max(opacity, LEAST_OPACITY)].map(unit),
        baseColorTexture: image && { index: this.#texture(image, clamp ? CLAMP_TO_EDGE : REPEAT) },
        metallicFactor: 0,
        roughnessFactor: 0.8,
      },
      alphaMode: opacity < 1 ? 'BLEND' : cutout ? 'MASK' : undefined,
      doubleSided: true,
    };
  }

  #texture(image: Image, wrap: number): number {
    const source = this.#once('images', image, () => ({ bufferView: this.#view(image.bytes), mimeType: image.type }));
    return this.#add('textures', { source, sampler: this.#add('samplers', { wrapS: wrap, wrapT: wrap }) });
  }
}

/** `extras` are those of the file as a whole. */
export function writeGlb(roots: readonly Node[], extras: object): Uint8Array<ArrayBuffer> {
  const writer = new Writer();
  const nodes = roots.map((root) => writer.node(root));
  if (writer.triangles === 0) throw badFile('it has no surfaces to walk on or to touch');
  const { binary, tables } = writer;
  return binary.toGlb({ asset: { version: '2.0', generator: 'Holdfast', extras }, scene: 0, scenes: [{ nodes }], ...(tables as Partial<Gltf>), buffers: [{ byteLength: binary.length }] });
}
