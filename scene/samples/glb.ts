// Writes parts as a binary glTF file. The exporter in three.js needs a browser, so it is no use here.

import { Box3, Color } from 'three';
import type { Material } from './materials.js';
import type { Picture } from './picture.js';
import { encodePng } from './png.js';
import { bakeShade, shadeCasters } from './shade.js';
import type { Shade } from './shade.js';
import type { Part, Point, Solid } from './shapes.js';
import { joinSolids } from './surface.js';
import type { Texture } from './textures.js';

const FLOAT = 5126;
const UNSIGNED_SHORT = 5123;
const VERTEX_BUFFER = 34962;
const INDEX_BUFFER = 34963;
const REPEAT = 10497;
const CLAMP_TO_EDGE = 33071;
const SMOOTH = { magFilter: 9729, minFilter: 9987 };

function padded(bytes: Buffer, fill: number): Buffer {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);
}

function words(...values: number[]): Buffer {
  return Buffer.from(new Uint32Array(values).buffer);
}

function chunk(type: string, bytes: Buffer): Buffer {
  return Buffer.concat([words(bytes.length), Buffer.from(type), bytes]);
}

type Table = 'nodes' | 'meshes' | 'materials' | 'textures' | 'samplers' | 'images' | 'accessors' | 'bufferViews' | 'animations';

/** A glTF file in the making. Each method adds an entry to a table and returns its index. */
class Gltf {
  private readonly tables: Partial<Record<Table, object[]>> = {};
  private readonly patterns = new Map<Texture | Picture, number>();
  private binary: Buffer = Buffer.alloc(0);

  /** Equal entries are stored once. */
  add(table: Table, entry: object): number {
    const entries = (this.tables[table] ??= []);
    const json = JSON.stringify(entry);
    const found = entries.findIndex((other) => JSON.stringify(other) === json);
    return found >= 0 ? found : entries.push(entry) - 1;
  }

  view(bytes: Buffer, target?: number): number {
    const byteOffset = this.binary.length;
    this.binary = Buffer.concat([this.binary, padded(bytes, 0)]);
    return this.add('bufferViews', { buffer: 0, byteOffset, byteLength: bytes.length, target });
  }

  vectors(type: 'VEC2' | 'VEC3', values: readonly Iterable<number>[], bounds?: Box3): number {
    const floats = new Float32Array(values.flatMap((value) => [...value]));
    return this.add('accessors', {
      bufferView: this.view(Buffer.from(floats.buffer), VERTEX_BUFFER),
      componentType: FLOAT,
      count: values.length,
      type,
      min: bounds?.min.toArray(),
      max: bounds?.max.toArray(),
    });
  }

  indexes(values: number[]): number {
    if (values.some((index) => index >= 0xffff)) {
      throw new Error('a part has too many vertices for 16-bit indexes; split it');
    }
    const bufferView = this.view(Buffer.from(new Uint16Array(values).buffer), INDEX_BUFFER);
    return this.add('accessors', { bufferView, componentType: UNSIGNED_SHORT, count: values.length, type: 'SCALAR' });
  }

  texture(png: Buffer, wrap: number): number {
    return this.add('textures', {
      source: this.add('images', { bufferView: this.view(png), mimeType: 'image/png' }),
      sampler: this.add('samplers', { ...SMOOTH, wrapS: wrap, wrapT: wrap }),
    });
  }

  pattern(image: Texture | Picture): number {
    const [width, height, wrap] = 'pixels' in image ? [image.pixels, image.pixels, REPEAT] : [image.width, image.height, CLAMP_TO_EDGE];
    const index = this.patterns.get(image) ?? this.texture(encodePng(width, height, image.at), wrap);
    this.patterns.set(image, index);
    return index;
  }

  /** One turn of a node about +Z. Keyframes are joined the short way round, so there is one every quarter. */
  spin(node: number, seconds: number): number {
    const shares = [0, 0.25, 0.5, 0.75, 1];
    const keyframes = (type: string, values: number[], range?: object) =>
      this.add('accessors', { bufferView: this.view(Buffer.from(new Float32Array(values).buffer)), componentType: FLOAT, count: shares.length, type, ...range });
    const input = keyframes('SCALAR', shares.map((share) => share * seconds), { min: [0], max: [seconds] });
    const output = keyframes('VEC4', shares.flatMap((share) => [0, 0, Math.sin(share * Math.PI), Math.cos(share * Math.PI)]));
    return this.add('animations', { samplers: [{ input, output }], channels: [{ sampler: 0, target: { node, path: 'rotation' } }] });
  }

  encode(roots: number[]): Buffer {
    const json = JSON.stringify({
      asset: { version: '2.0', generator: 'Holdfast' },
      scene: 0,
      scenes: [{ nodes: roots }],
      ...this.tables,
      buffers: [{ byteLength: this.binary.length }],
    });
    const chunks = Buffer.concat([chunk('JSON', padded(Buffer.from(json), 0x20)), chunk('BIN\0', this.binary)]);
    return Buffer.concat([Buffer.from('glTF'), words(2, 12 + chunks.length), chunks]);
  }
}

function addMaterial(gltf: Gltf, material: Material, occlusionTexture?: object): number {
  const { name, roughness: roughnessFactor, metalness: metallicFactor = 0 } = material;
  const color = new Color(material.color ?? 0xffffff).toArray();
  const image = material.texture ?? material.picture;
  const pattern = image && { index: gltf.pattern(image) };
  if (material.glows) {
    const pbrMetallicRoughness = { baseColorFactor: [0, 0, 0, 1], roughnessFactor, metallicFactor };
    return gltf.add('materials', { name, pbrMetallicRoughness, emissiveFactor: color, emissiveTexture: pattern });
  }
  return gltf.add('materials', {
    name,
    pbrMetallicRoughness: { baseColorFactor: [...color, 1], baseColorTexture: pattern, roughnessFactor, metallicFactor },
    occlusionTexture,
  });
}

interface StoredShade extends Shade {
  readonly index: number;
}

/** The solids share one material. */
function primitive(gltf: Gltf, solids: readonly Solid[], shade?: StoredShade): object {
  const { positions, normals, coordinates, indexes } = joinSolids(solids);
  const attributes: Record<string, number> = {
    POSITION: gltf.vectors('VEC3', positions, new Box3().setFromPoints(positions)),
    NORMAL: gltf.vectors('VEC3', normals),
  };
  let texCoord = 0;
  if (coordinates.length > 0) attributes[`TEXCOORD_${texCoord++}`] = gltf.vectors('VEC2', coordinates);
  if (shade) attributes[`TEXCOORD_${texCoord}`] = gltf.vectors('VEC2', positions.map(shade.coordinates));
  return {
    attributes,
    indices: gltf.indexes(indexes),
    material: addMaterial(gltf, solids[0].material, shade && { index: shade.index, texCoord }),
  };
}

function addMesh(gltf: Gltf, name: string, solids: readonly Solid[], shade?: StoredShade): number {
  const primitives = [...new Set(solids.map((solid) => solid.material))].map((material) => {
    const alike = solids.filter((solid) => solid.material === material);
    return primitive(gltf, alike, material.glows ? undefined : shade);
  });
  return gltf.add('meshes', { name, primitives });
}

/** Paint goes in a node of its own, below the part's, which is not solid. */
function addPart(gltf: Gltf, { name, solids, spin }: Part, shade?: StoredShade): number {
  const mesh = addMesh(gltf, name, solids.filter((solid) => !solid.painted), shade);
  const painted = solids.filter((solid) => solid.painted);
  const paintName = `paint on ${name}`;
  const children = painted.length > 0 ? [gltf.add('nodes', { name: paintName, mesh: addMesh(gltf, paintName, painted, shade), extras: { collider: 'none' } })] : undefined;
  const node = gltf.add('nodes', { name, mesh, children, translation: spin?.position });
  if (spin) gltf.spin(node, spin.seconds);
  return node;
}

/** With `lamps`, floors and walls are brighter beneath them. */
export function encodeGlb(parts: readonly Part[], lamps: readonly Point[] = []): Buffer {
  const gltf = new Gltf();
  const casters = shadeCasters(parts);
  const nodes = parts.map((part) => {
    const baked = part.facing && bakeShade(part, part.facing, casters, lamps);
    return addPart(gltf, part, baked && { ...baked, index: gltf.texture(baked.png, CLAMP_TO_EDGE) });
  });
  return gltf.encode(nodes);
}
