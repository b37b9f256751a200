// Small glTF files for tests.

const TYPES = new Map([[Int8Array, 5120], [Uint8Array, 5121], [Int16Array, 5122], [Uint16Array, 5123], [Uint32Array, 5125], [Float32Array, 5126]]);
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** A square metre that stands on the X axis and faces +Z, as two triangles. */
export const WALL = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0];

/** `json` is the file so far. Its mesh 0 is the wall, and accessor 0 has that mesh's positions. */
export class Gltf {
  json = { asset: { version: '2.0' }, buffers: [], bufferViews: [], accessors: [] };

  constructor() {
    this.json.meshes = [{ primitives: [{ attributes: { POSITION: this.accessor(WALL, 'VEC3', { min: [0, 0, 0], max: [1, 1, 0] }) } }] }];
  }

  get wall() {
    return this.json.meshes[0].primitives[0];
  }

  /** Each view has a buffer of its own, with the same number. */
  view(numbers, more) {
    const bytes = Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength);
    this.json.buffers.push({ uri: `data:application/octet-stream;base64,${bytes.toString('base64')}`, byteLength: bytes.length });
    return this.json.bufferViews.push({ buffer: this.json.buffers.length - 1, byteLength: bytes.length, ...more }) - 1;
  }

  /** A plain list holds floats. */
  accessor(values, type, more) {
    const numbers = Array.isArray(values) ? new Float32Array(values) : values;
    return this.json.accessors.push({ bufferView: this.view(numbers), componentType: TYPES.get(numbers.constructor), type, count: numbers.length / WIDTHS[type], ...more }) - 1;
  }

  /** Has a buffer name a file, and returns the bytes that belong in that. */
  detach(buffer, uri) {
    const bytes = Buffer.from(this.json.buffers[buffer].uri.split(',')[1], 'base64');
    this.json.buffers[buffer].uri = uri;
    return bytes;
  }

  /** The JSON, with a scene of those `nodes` that have no parent. */
  with(nodes = [{ mesh: 0 }], more = {}) {
    const children = nodes.flatMap((node) => node.children ?? []);
    return { ...this.json, nodes, scenes: [{ nodes: [...nodes.keys()].filter((node) => !children.includes(node)) }], ...more };
  }
}

/** A GLB with no binary chunk, whose JSON is filled up with `padding`. */
export function glbOf(json, padding = ' ') {
  const text = Buffer.from(JSON.stringify(json));
  const chunk = Buffer.concat([text, Buffer.alloc(4 - (text.length % 4), padding)]);
  return Buffer.concat([Buffer.from(new Uint32Array([0x46546c67, 2, 20 + chunk.length, chunk.length, 0x4e4f534a]).buffer), chunk]);
}

/** One pixel, as a TGA. */
export const tgaOf = (red, green, blue, alpha = 255) => Buffer.from([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8, blue, green, red, alpha]);
