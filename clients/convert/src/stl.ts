// STL, as text or binary. It states neither units nor axes.

import { STLLoader } from 'three/addons/loaders/STLLoader.js';
import { decodeText } from '../../js/src/three/text.js';
import { latin1, type Bytes, type Model, type Source } from './model-file.js';
import { nodeOfGeometry } from './three-object.js';
import { badFile } from './types.js';

const [HEADER, FACET] = [84, 50];
const VERTEX = /vertex\s+(\S+)\s+(\S+)\s+(\S+)/g;

/** The size that it would have if it were binary. */
const binarySize = (bytes: Bytes) => (bytes.length < HEADER ? Infinity : HEADER + FACET * new DataView(bytes.buffer).getUint32(HEADER - 4, true));

/** The loader rounds to floats, so survey coordinates are brought near zero while they are still text. */
function fromText(name: string, text: string): Model {
  const [first] = text.matchAll(VERTEX);
  if (!first) throw badFile('it has no triangles');
  if (!text.includes('endsolid', text.lastIndexOf('endfacet'))) throw badFile('it is cut short; copy or export it again');
  const [x, y, z] = first.slice(1).map((number) => Math.round(Number(number)));
  const near = text.replace(VERTEX, (vertex, a: number, b: number, c: number) => {
    if (!Number.isFinite(a - b - c)) throw badFile(`"${vertex.slice(0, 80)}" is not three numbers`);
    return `vertex ${a - x} ${b - y} ${c - z}`;
  });
  const root = nodeOfGeometry(name, new STLLoader().parse(`solid ${near.padEnd(HEADER)}`).deleteAttribute('normal'));
  root.matrix!.setPosition(x, y, z);
  return { root };
}

/** The normals in a file are often zero or wrong, and say nothing that its triangles do not. */
export function readStl({ name, bytes }: Source): Model {
  // A binary file's header may start with "solid" too, and some have bytes after their end.
  if (binarySize(bytes) <= bytes.length) return { root: nodeOfGeometry(name, new STLLoader().parse(bytes.buffer.slice(0, binarySize(bytes))).deleteAttribute('normal')) };
  if (/facet|endsolid/i.test(latin1(bytes.subarray(0, 4096)).replaceAll('\0', ''))) return fromText(name, decodeText(bytes.buffer).toLowerCase());
  throw badFile('it is not an STL file, or is cut short');
}
