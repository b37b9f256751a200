// The accessors that three.js's loader gets wrong: sparse ones in interleaved views, those whose view ends
// before the last element's padding, and those that are not aligned.

import { BufferAttribute, type InterleavedBufferAttribute } from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { AccessorJson, GltfJson } from './schema.js';

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

const WIDTHS: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };
const ARRAYS = { 5120: Int8Array, 5121: Uint8Array, 5122: Int16Array, 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array };

/** A copy of the elements, side by side. */
async function gather(parser: GLTFParser, json: GltfJson, { bufferView, byteOffset = 0, componentType, type, count }: AccessorJson) {
  const Numbers = ARRAYS[componentType as keyof typeof ARRAYS];
  const size = WIDTHS[type] * Numbers.BYTES_PER_ELEMENT;
  const bytes = new Uint8Array(count * size);
  if (bufferView === undefined) return new Numbers(bytes.buffer);
  const stride = json.bufferViews![bufferView].byteStride || size;
  const view = new Uint8Array((await parser.getDependency('bufferView', bufferView)) as ArrayBuffer, byteOffset, (count - 1) * stride + size);
  for (let i = 0; i < count; i++) for (let k = 0; k < size; k++) bytes[i * size + k] = view[i * stride + k];
  return new Numbers(bytes.buffer);
}

export async function readAccessor(parser: GLTFParser, json: GltfJson, index: number, usual: (index: number) => Promise<Attribute>): Promise<Attribute> {
  const accessor = json.accessors![index];
  const { sparse, type, normalized } = accessor;
  const attribute = sparse ? undefined : await usual(index).catch(() => undefined);
  // Indexes and matrices are used as plain arrays.
  if (attribute instanceof BufferAttribute || (attribute && type.startsWith('VEC'))) return attribute;
  const [numbers, width] = [await gather(parser, json, accessor), WIDTHS[type]];
  if (sparse?.count) {
    const places = await gather(parser, json, { ...sparse.indices, type: 'SCALAR', count: sparse.count });
    const values = await gather(parser, json, { ...sparse.values, componentType: accessor.componentType, type, count: sparse.count });
    places.forEach((place, i) => numbers.set(values.subarray(i * width, (i + 1) * width), place * width));
  }
  return new BufferAttribute(numbers, width, normalized);
}

export const accessorAt = (parser: GLTFParser, index: number) => parser.getDependency('accessor', index) as Promise<Attribute>;
