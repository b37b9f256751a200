// STEP, by Open CASCADE: the tree of named parts, with their colours.

import { Matrix4, Vector3 } from 'three';
import type { Node } from './gltf-writer.js';
import { openPart21 } from './part21.js';
import { latin1, someOf, type Model, type Source } from './model-file.js';
import { geometryOf, palette, PLAIN, subset, type Material } from './surface.js';
import { STAND_UP } from './three-object.js';
import { badFile } from './types.js';

const MILLIMETRE = 0.001;
const UNITS: Record<string, number> = { INCH: 0.0254, FOOT: 0.3048, MILLI: 0.001, CENTI: 0.01, DECI: 0.1, MICRO: 1e-6, KILO: 1000 };

interface Solid {
  name: string;
  color?: Material['color'];
  brep_faces: { first: number; last: number; color: Material['color'] | null }[];
  attributes: { position: { array: number[] }; normal?: { array: number[] } };
  index: { array: number[] };
}

interface Assembly {
  name: string;
  meshes: number[];
  children: Assembly[];
}

interface Library {
  ReadStepFile(bytes: Uint8Array, options: object): { success: boolean; root: Assembly; meshes: Solid[] };
}

/** Its licence, the LGPL, is why it is in files of its own, and bundled with nothing. */
async function loadLibrary(source: Source): Promise<Library> {
  const [script, wasmBinary] = [await source.library('occt-import-js.js', 'Fetching the STEP reader'), await source.library('occt-import-js.wasm', 'Fetching the STEP reader')];
  const url = `data:text/javascript,${encodeURIComponent(new TextDecoder().decode(script))}`;
  const { default: start } = (await import(url)) as { default: (options: object) => Promise<Library> };
  return start({ wasmBinary, print() {}, printErr() {} });
}

/** The library converts each part from its own unit. This is only to say what the file is in. */
function unitOf(text: string): number {
  const [, name] = /CONVERSION_BASED_UNIT\s*\(\s*'(INCH|FOOT)/i.exec(text) ?? /SI_UNIT\s*\(\s*(?:\.(\w+)\.|\$)\s*,\s*\.METRE\./i.exec(text) ?? ['', 'MILLI'];
  return UNITS[name?.toUpperCase()] ?? 1;
}

/** Its vertices come where they are in the whole, as doubles. */
function nodeOfSolid({ name, color, brep_faces: faces, attributes, index }: Solid, materialOf: ReturnType<typeof palette>): Node {
  const origin = attributes.position.array.slice(0, 3);
  const whole = geometryOf([], attributes.position.array.map((value, i) => MILLIMETRE * (value - origin[i % 3])), attributes.normal?.array);
  const corners = new Map<Material, number[][]>();
  for (const face of faces) {
    const own = face.color ?? color;
    const material = own ? materialOf(own) : PLAIN;
    (corners.get(material) ?? corners.set(material, []).get(material)!).push(index.array.slice(3 * face.first, 3 * face.last + 3));
  }
  const matrix = new Matrix4().setPosition(new Vector3(...origin).multiplyScalar(MILLIMETRE));
  return { name, matrix, mesh: [...corners].map(([material, runs]) => ({ material, geometry: subset(whole, runs.flat()) })) };
}

/** A file does not say which way is up. In most CAD it is Z. */
export async function readStep(source: Source): Promise<Model> {
  const { bytes, schema } = openPart21(source.bytes, 'STEP');
  if (schema.startsWith('IFC')) throw badFile('it is an IFC file; give it a name that ends in .ifc');
  const library = await loadLibrary(source);
  source.progress(`Meshing ${source.name}`);
  const { success, root, meshes } = library.ReadStepFile(bytes, { linearUnit: 'millimeter' });
  const text = latin1(bytes);
  if (!success || !meshes.some(({ index }) => index.array.length > 0)) {
    throw badFile(/DOCUMENT_FILE\s*\(/.test(text) ? 'its parts are in other files; export the assembly as one file' : success ? 'it has no solids or surfaces' : 'it is damaged, or has no shapes');
  }
  const empty = meshes.filter(({ brep_faces: faces }) => faces.some(({ first, last }) => last < first));
  if (empty.length > 0) source.warn(`some faces of ${someOf(empty.map(({ name }) => name))} could not be meshed, and are left out`);

  const materialOf = palette();
  const nodeOf = ({ name, meshes: own, children }: Assembly): Node => {
    const parts = [...own.map((index) => nodeOfSolid(meshes[index], materialOf)), ...children.map(nodeOf)];
    return own.length === 1 && children.length === 0 ? { ...parts[0], name: name || parts[0].name } : { name, children: parts };
  };
  return { root: { matrix: STAND_UP, children: root.children.map(nodeOf) }, unit: unitOf(text), up: 'z' };
}
