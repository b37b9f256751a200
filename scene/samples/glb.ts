// Writes parts as a binary glTF file. The exporter in three.js needs a browser, so it is no use here.

import { Box3, BufferAttribute, Color, Triangle } from 'three';
import type { BufferGeometry } from 'three';
import type { Material } from './materials.js';
import type { Part, Solid } from './shapes.js';

const FLOAT = 5126;
const UNSIGNED_SHORT = 5123;
const VERTEX_BUFFER = 34962;
const INDEX_BUFFER = 34963;
/** Square metres. A lathe leaves triangles of no area where its profile meets the axis. */
const LEAST_AREA = 1e-12;

interface Surface {
  positions: number[];
  normals: number[];
  indexes: number[];
}

function solidTriangles(geometry: BufferGeometry): number[] {
  const positions = geometry.getAttribute('position');
  const corner = (i: number) => geometry.index?.getX(i) ?? i;
  const kept: number[] = [];
  for (let i = 0; i < (geometry.index ?? positions).count; i += 3) {
    const corners = [corner(i), corner(i + 1), corner(i + 2)] as const;
    if (new Triangle().setFromAttributeAndIndices(positions, ...corners).getArea() > LEAST_AREA) {
      kept.push(...corners);
    }
  }
  return kept;
}

function joined(solids: readonly Solid[]): Surface {
  const surface: Surface = { positions: [], normals: [], indexes: [] };
  for (const { geometry } of solids) {
    const first = surface.positions.length / 3;
    geometry.normalizeNormals();
    surface.indexes.push(...solidTriangles(geometry).map((index) => first + index));
    surface.positions.push(...geometry.getAttribute('position').array);
    surface.normals.push(...geometry.getAttribute('normal').array);
  }
  return surface;
}

function padded(bytes: Buffer, fill: number): Buffer {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  values.forEach((value, i) => bytes.writeUInt32LE(value, 4 * i));
  return bytes;
}

function chunk(type: string, bytes: Buffer): Buffer {
  return Buffer.concat([words(bytes.length), Buffer.from(type), bytes]);
}

/** The file's binary chunk, and the tables that describe it. */
class Store {
  readonly bufferViews: object[] = [];
  readonly accessors: object[] = [];
  readonly pieces: Buffer[] = [];
  private length = 0;

  view(bytes: Buffer, target?: number): number {
    const piece = padded(bytes, 0);
    this.bufferViews.push({ buffer: 0, byteOffset: this.length, byteLength: bytes.length, target });
    this.pieces.push(piece);
    this.length += piece.length;
    return this.bufferViews.length - 1;
  }

  vectors(values: number[], size: 2 | 3, extra: object = {}): number {
    const bufferView = this.view(Buffer.from(new Float32Array(values).buffer), VERTEX_BUFFER);
    const count = values.length / size;
    const type = size === 2 ? 'VEC2' : 'VEC3';
    return this.accessors.push({ bufferView, componentType: FLOAT, count, type, ...extra }) - 1;
  }

  positions(values: number[]): number {
    const { min, max } = new Box3().setFromBufferAttribute(new BufferAttribute(new Float32Array(values), 3));
    return this.vectors(values, 3, { min: min.toArray(), max: max.toArray() });
  }

  indexes(values: number[]): number {
    if (values.some((index) => index >= 0xffff)) {
      throw new Error('a part has too many vertices for 16-bit indexes; split it');
    }
    const bufferView = this.view(Buffer.from(new Uint16Array(values).buffer), INDEX_BUFFER);
    return this.accessors.push({ bufferView, componentType: UNSIGNED_SHORT, count: values.length, type: 'SCALAR' }) - 1;
  }
}

function materialJson(material: Material): object {
  const color = new Color(material.color).toArray();
  return {
    name: material.name,
    pbrMetallicRoughness: {
      baseColorFactor: material.glows ? [0, 0, 0, 1] : [...color, 1],
      roughnessFactor: material.roughness,
      metallicFactor: material.metalness ?? 0,
    },
    emissiveFactor: material.glows ? color : undefined,
  };
}

function materialsOf(solids: readonly Solid[]): Material[] {
  return [...new Set(solids.map((solid) => solid.material))];
}

export function encodeGlb(parts: readonly Part[]): Buffer {
  const store = new Store();
  const materials = materialsOf(parts.flatMap((part) => part.solids));
  const meshes = parts.map(({ name, solids }) => ({
    name,
    primitives: materialsOf(solids).map((material) => {
      const surface = joined(solids.filter((solid) => solid.material === material));
      return {
        attributes: { POSITION: store.positions(surface.positions), NORMAL: store.vectors(surface.normals, 3) },
        indices: store.indexes(surface.indexes),
        material: materials.indexOf(material),
      };
    }),
  }));
  const binary = Buffer.concat(store.pieces);
  const json = JSON.stringify({
    asset: { version: '2.0', generator: 'Holdfast' },
    scene: 0,
    scenes: [{ nodes: parts.map((_, i) => i) }],
    nodes: parts.map(({ name }, mesh) => ({ name, mesh })),
    meshes,
    materials: materials.map(materialJson),
    accessors: store.accessors,
    bufferViews: store.bufferViews,
    buffers: [{ byteLength: binary.length }],
  });
  const chunks = Buffer.concat([chunk('JSON', padded(Buffer.from(json), 0x20)), chunk('BIN\0', binary)]);
  return Buffer.concat([Buffer.from('glTF'), words(2, 12 + chunks.length), chunks]);
}
