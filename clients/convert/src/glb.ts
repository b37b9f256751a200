// The GLB container: a glTF's JSON, and one block of bytes.

import { badFile } from './types.js';

const MAGIC = 0x46546c67;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;
const SPACE = 0x20;

export interface BufferRange {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
}

/** The parts of a glTF that the converter looks into. The rest is carried along. */
export interface Gltf {
  asset: { version: string; generator?: string; extras?: { holdfast?: { ground?: number; warnings?: readonly string[] } } };
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes?: object[];
  materials?: object[];
  textures?: object[];
  images?: { uri?: string; bufferView?: number; mimeType?: string }[];
  buffers?: { uri?: string; byteLength: number }[];
  bufferViews?: (BufferRange & { extensions?: Record<string, Partial<BufferRange>> })[];
}

const padded = (length: number) => Math.ceil(length / 4) * 4;

export function isGlb(bytes: Uint8Array): boolean {
  return bytes.length >= 20 && new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true) === MAGIC;
}

export function parseGltf(text: string): Gltf {
  let json: Partial<Gltf> | null;
  try {
    json = JSON.parse(text) as Partial<Gltf> | null;
  } catch (error) {
    throw badFile(`it is not a glTF file, or is damaged (${(error as Error).message})`);
  }
  if (!String(json?.asset?.version).startsWith('2')) throw badFile('it is not a glTF 2.0 file');
  return json as Gltf;
}

export function splitGlb(glb: Uint8Array): { json: Gltf; binary?: Uint8Array } {
  const view = new DataView(glb.buffer, glb.byteOffset, glb.length);
  const word = (at: number) => view.getUint32(at, true);
  if (!isGlb(glb) || word(4) !== 2) throw badFile('it is not a GLB file of glTF 2.0');
  if (word(8) > glb.length) throw badFile('it is cut short; copy or export it again');
  const end = 20 + word(12);
  const json = parseGltf(new TextDecoder().decode(glb.subarray(20, end)).replace(/\0+$/, ''));
  const hasBinary = end + 8 <= glb.length && word(end + 4) === BINARY_CHUNK;
  return { json, binary: hasBinary ? glb.subarray(end + 8, end + 8 + word(end)) : undefined };
}

/** A GLB's block of bytes in the making. */
export class Binary {
  length = 0;
  readonly #pieces: [offset: number, bytes: Uint8Array][] = [];

  /** Returns where they are, as a part of buffer 0. */
  add({ buffer, byteOffset, byteLength }: ArrayBufferView): Required<BufferRange> {
    const range = { buffer: 0, byteOffset: this.length, byteLength };
    this.#pieces.push([this.length, new Uint8Array(buffer, byteOffset, byteLength)]);
    this.length += padded(byteLength);
    return range;
  }

  toGlb(json: Gltf): Uint8Array<ArrayBuffer> {
    // A NUL or half a character in a name would make it JSON that the server refuses.
    const text = new TextEncoder().encode(JSON.stringify(json).replace(/\\(u0000|ud[89a-f]..|.)/g, (escape) => (escape.length > 2 ? '\uFFFD' : escape)));
    const end = 20 + padded(text.length);
    const glb = new Uint8Array(end + (this.length && 8 + this.length));
    const words = new Uint32Array(glb.buffer);
    words.set([MAGIC, 2, glb.length, end - 20, JSON_CHUNK]);
    glb.fill(SPACE, 20, end).set(text, 20);
    if (this.length > 0) words.set([this.length, BINARY_CHUNK], end / 4);
    for (const [offset, bytes] of this.#pieces) glb.set(bytes, end + 8 + offset);
    return glb;
  }
}

/** Scales and turns a GLB as it is now, about its origin. Only its JSON is rewritten. `rotation` is a quaternion. */
export function placeGlb(glb: Uint8Array, { scale = 1, rotation = [0, 0, 0, 1] }: { scale?: number; rotation?: readonly number[] }): Uint8Array<ArrayBuffer> {
  const { json, binary } = splitGlb(glb);
  const scene = json.scenes?.[json.scene ?? 0];
  const length = Math.hypot(...rotation);
  if (json.nodes && scene?.nodes?.length) {
    scene.nodes = [json.nodes.push({ scale: [scale, scale, scale], rotation: rotation.map((part) => part / length), children: scene.nodes }) - 1];
    // The other scenes are never shown, and their roots may no longer be roots.
    [json.scenes, json.scene] = [[scene], 0];
  }
  if (scale !== 1 || rotation.slice(0, 3).some(Boolean)) delete json.asset.extras?.holdfast?.ground;
  const block = new Binary();
  if (binary) block.add(binary);
  return block.toGlb(json);
}
