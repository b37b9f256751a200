// PLY, as text or binary. It states neither units nor axes.

import { BufferAttribute, RepeatWrapping, Texture, Vector3, type BufferGeometry } from 'three';
import { PLYLoader } from 'three/addons/loaders/PLYLoader.js';
import { triangulate } from '../../js/src/three/triangulate.js';
import { Images } from './images.js';
import { latin1, type Model, type Source } from './model-file.js';
import { nodeOfGeometry } from './three-object.js';
import { badFile } from './types.js';

const LONGEST_HEADER = 1 << 16;
const TYPES = { char: 'Int8', uchar: 'Uint8', short: 'Int16', ushort: 'Uint16', int: 'Int32', uint: 'Uint32', float: 'Float32', double: 'Float64' } as const;
type NumberType = (typeof TYPES)[keyof typeof TYPES];

const cutShort = () => badFile('it is cut short; copy or export it again');

function typeOf(word: string): NumberType {
  const found = Object.entries(TYPES).find(([name, type]) => word === name || word === type.toLowerCase());
  if (!found) throw badFile(`its header has the unknown type "${word}"`);
  return found[1];
}

/** Returns a function that reads the next number. */
function numbersOf(header: string, body: Uint8Array): (type: NumberType) => number {
  if (/^format ascii/m.test(header)) {
    const words = latin1(body).matchAll(/\S+/g);
    return () => {
      const word = words.next();
      if (word.done) throw cutShort();
      return Number(word.value[0]);
    };
  }
  const [view, littleEndian] = [new DataView(body.buffer, body.byteOffset, body.length), /^format binary_little/m.test(header)];
  let at = 0;
  return (type) => {
    const size = type.endsWith('8') ? 1 : type.endsWith('16') ? 2 : type.endsWith('32') ? 4 : 8;
    if ((at += size) > body.length) throw cutShort();
    return view[`get${type}`](at - size, littleEndian);
  };
}

/** The loader passes over a face of more than four corners, and over the end of a file that is cut short, without a word. */
function facesOf(header: string, body: Uint8Array): number[][] {
  const next = numbersOf(header, body);
  const faces: number[][] = [];
  for (const element of header.split(/^element /m).slice(1)) {
    const [name, count] = element.split(/\s/);
    const properties = [...element.matchAll(/^property (?:list (\S+) )?(\S+) (\S+)/gm)].map(([, length, type, key]) => ({ length: length && typeOf(length), type: typeOf(type), key }));
    for (let i = 0; i < Number(count) && properties.length > 0; i++) {
      for (const { length, type, key } of properties) {
        const values: number[] = [];
        for (let left = length ? next(length) : 1; left > 0; left--) values.push(next(type));
        if (name === 'face' && key.startsWith('vertex_ind')) faces.push(values);
      }
    }
  }
  return faces;
}

async function parse(header: string, body: Uint8Array<ArrayBuffer>, faces: number[][]): Promise<BufferGeometry> {
  const load = async (text: string) => new PLYLoader().parse(await new Blob([text, body]).arrayBuffer());
  if (faces.every(({ length }) => length <= 4)) return load(header);
  const geometry = await load(header.replace(/^element face/m, 'element polygon'));
  const locate = (vertex: number) => new Vector3().fromBufferAttribute(geometry.attributes.position, vertex).toArray();
  return geometry.setIndex(new BufferAttribute(Uint32Array.from(faces.flatMap((face) => triangulate(face.map(locate)).map((corner) => face[corner]))), 1));
}

export async function readPly(source: Source): Promise<Model> {
  const [written] = /^(?:\xef\xbb\xbf)?ply(\r\n|\s).*?^end_header[ \t]*(?:\1|\n)/ims.exec(latin1(source.bytes.subarray(0, LONGEST_HEADER))) ?? [];
  if (!written) throw badFile('it is not a PLY file');
  const lines = new TextDecoder().decode(source.bytes.subarray(0, written.length)).trim().split(/\s*[\r\n]\s*/);
  // Text has as many digits as it is given, whatever it calls them.
  const precise = (text: string) => (/^format ascii/m.test(text) ? text.replace(/^property \S+ ([xyz])$/gm, 'property double $1') : text);
  const header = precise(['ply', ...lines.slice(1), ''].join('\n').replace(/[ \t]+/g, ' '));
  if (!/^element face [1-9]/m.test(header)) throw badFile('it has no faces, as in a point cloud; make a mesh of it first');
  const body = source.bytes.subarray(written.length);
  const faces = facesOf(header, body);
  const vertices = Number(/^element vertex (\d+)/m.exec(header)?.[1] ?? 0);
  const wrong = faces.findIndex((face) => !face.every((vertex) => vertex >= 0 && vertex < vertices));
  if (wrong >= 0) throw badFile(`face ${wrong} has a corner that is not among the ${vertices} vertices`);
  if (!faces.some(({ length }) => length >= 3)) throw badFile('it has no triangles');
  const geometry = await parse(header, body, faces);

  const images = new Images(source);
  const textures = [...header.matchAll(/^comment TextureFile (.+)/gim)];
  if (textures.length > 1) source.warn('it is drawn without its textures, since a PLY can have only one here; export it as OBJ or glTF');
  const image = textures.length === 1 && geometry.hasAttribute('uv') ? await images.get(textures[0][1]) : undefined;
  images.report();
  return { root: nodeOfGeometry(source.name, geometry, image && { image, map: Object.assign(new Texture(), { wrapS: RepeatWrapping }) }) };
}
