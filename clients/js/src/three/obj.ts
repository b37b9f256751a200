// OBJ files as people save them, read by the server's rules.

import * as THREE from 'three';
import { materialParameters, parseMtl, type LoadTexture, type MtlMaterial } from './mtl.js';
import { pathBeside } from './references.js';
import { nameOf, statementsOf, wordsOf } from './obj-statements.js';
import { decodeText } from './text.js';
import { triangulate } from './triangulate.js';

/** Each gives a file by its path from the OBJ's folder, if it can be had. */
export interface ObjFiles {
  read(path: string): Promise<ArrayBuffer | undefined>;
  texture: LoadTexture;
}

// Beyond this distance from the origin, single precision no longer holds a tenth of a millimetre.
const FAR = 1000;

/** An object or a group. */
interface Part {
  name: string;
  /** Three for each corner of a face: its vertex, texture coordinate and normal, from 0; or -1 for none. */
  corners: number[];
  /** For each face. */
  sizes: number[];
  materials: string[];
}

/** The lists have three numbers for each entry. `colors` is empty unless a vertex has one. */
type Contents = Record<'v' | 'vt' | 'vn' | 'colors', number[]> & { parts: Part[]; libraries: Set<string> };

function addVertex({ v, colors }: Contents, [x, y, z, ...rest]: number[]): void {
  if (rest.length >= 3) {
    const scale = Math.max(rest[0], rest[1], rest[2]) > 1 ? 255 : 1;
    while (colors.length < v.length) colors.push(1);
    colors.push(...new THREE.Color().setRGB(rest[0] / scale, rest[1] / scale, rest[2] / scale, THREE.SRGBColorSpace).toArray());
  }
  v.push(x, y, z);
}

function addFace({ v, vt, vn }: Contents, part: Part, words: string[], material: string): void {
  const lists = [v, vt, vn];
  for (const word of words) {
    for (let i = 0, start = 0; i < 3; i++, start = word.indexOf('/', start) + 1 || word.length) {
      const number = parseInt(word.slice(start), 10) || 0;
      part.corners.push(number < 0 ? lists[i].length / 3 + number : number - 1);
    }
  }
  part.sizes.push(words.length);
  part.materials.push(material);
}

function readContents(text: string): Contents {
  const startPart = (name: string): Part => ({ name, corners: [], sizes: [], materials: [] });
  const contents: Contents = { v: [], vt: [], vn: [], colors: [], parts: [startPart('')], libraries: new Set() };
  let material = '';
  for (const [keyword, rest] of statementsOf(text)) {
    const words = wordsOf(rest);
    if (keyword === 'v') addVertex(contents, words.map(Number));
    else if (keyword === 'vt' || keyword === 'vn') contents[keyword].push(Number(words[0]) || 0, Number(words[1]) || 0, Number(words[2]) || 0);
    else if ((keyword === 'f' || keyword === 'fo') && words.length >= 3) addFace(contents, contents.parts.at(-1)!, words, material);
    else if (keyword === 'o' || keyword === 'g') contents.parts.push(startPart(nameOf(rest)));
    else if (keyword === 'usemtl') material = nameOf(rest);
    // Spaces may part several names or belong to one, so a name ends only after ".mtl".
    else if (keyword === 'mtllib') for (const name of nameOf(rest).split(/(?<=\.mtl["']?)\s+/i)) contents.libraries.add(pathBeside('', name.replace(/^["']|["']$/g, '')));
  }
  return contents;
}

/** Zero, or for survey coordinates a point in the thick of the part, whatever strays it has. */
function originOf({ corners }: Part, v: number[]): number[] {
  const samples = Array.from({ length: 15 }, (_, i) => corners[3 * Math.floor(((i / 15) * corners.length) / 3)]);
  const middle = [0, 1, 2].map((axis) => samples.map((vertex) => v[3 * vertex + axis] || 0).sort((a, b) => a - b)[7]);
  return Math.hypot(...middle) > FAR ? middle : [0, 0, 0];
}

/** Where each corner of each triangle starts in `corners`, by material. A face with a vertex that is nowhere is left out. */
function trianglesOf({ corners, sizes, materials }: Part, v: number[]): Map<string, number[]> {
  const byMaterial = new Map<string, number[]>();
  let first = 0;
  sizes.forEach((size, face) => {
    const points: number[][] = [];
    for (let i = 0; i < size; i++) points.push(v.slice(3 * corners[first + 3 * i], 3 * corners[first + 3 * i] + 3));
    if (points.every(([x, y, z]) => Number.isFinite(x + y + z))) {
      const starts = byMaterial.get(materials[face]) ?? byMaterial.set(materials[face], []).get(materials[face])!;
      for (const corner of size === 3 ? [0, 1, 2] : triangulate(points)) starts.push(first + 3 * corner);
    }
    first += 3 * size;
  });
  return byMaterial;
}

function buildGeometry({ corners }: Part, groups: number[][], origin: number[], { v, vt, vn, colors }: Contents): THREE.BufferGeometry {
  const [geometry, starts] = [new THREE.BufferGeometry(), groups.length === 1 ? groups[0] : groups.flat()];
  const add = (name: string, width: number, value: (start: number, axis: number) => number) => {
    const numbers = new Float32Array(width * starts.length);
    for (let i = 0; i < starts.length; i++) for (let axis = 0; axis < width; axis++) numbers[width * i + axis] = value(starts[i], axis);
    geometry.setAttribute(name, new THREE.BufferAttribute(numbers, width));
  };
  add('position', 3, (start, axis) => v[3 * corners[start] + axis] - origin[axis]);
  if (starts.some((start) => corners[start + 1] >= 0)) add('uv', 2, (start, axis) => vt[3 * corners[start + 1] + axis] ?? 0);
  if (colors.length > 0) add('color', 3, (start, axis) => colors[3 * corners[start] + axis] ?? 1);
  // A corner with no normal of its own keeps its triangle's.
  geometry.computeVertexNormals();
  starts.forEach((start, i) => {
    const at = 3 * corners[start + 2];
    if (vn[at] || vn[at + 1] || vn[at + 2]) geometry.attributes.normal.setXYZ(i, vn[at], vn[at + 1], vn[at + 2]);
  });
  if (groups.length > 1) groups.reduce((start, { length }, i) => (geometry.addGroup(start, length, i), start + length), 0);
  return geometry;
}

async function readLibraries(paths: Iterable<string>, files: ObjFiles): Promise<Map<string, MtlMaterial>> {
  const read = async (path: string) => [...parseMtl(decodeText((await files.read(path)) ?? new ArrayBuffer(0)), path)];
  return new Map((await Promise.all([...paths].map(read))).flat());
}

/** What `make` gave the first time for each key. */
function memoize<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

/** A mesh for each object or group. */
export async function parseObj(bytes: ArrayBuffer, files: ObjFiles): Promise<THREE.Object3D> {
  const contents = readContents(decodeText(bytes));
  const library = await readLibraries(contents.libraries, files);
  const [vertexColors, texture] = [contents.colors.length > 0, memoize((path) => files.texture(path))];
  const materialOf = memoize(async (name) => {
    // A # is part of many names, but may also start a comment.
    const found = library.get(name) ?? library.get(name.replace(/\s+#.*/, ''));
    const plain = { name, color: vertexColors ? 'white' : '#b4b0a8', vertexColors, roughness: 0.8, side: THREE.DoubleSide };
    return new THREE.MeshStandardMaterial({ ...plain, ...(found && (await materialParameters(found, texture))) });
  });
  const meshes = contents.parts.map(async (part) => {
    const groups = trianglesOf(part, contents.v);
    if (groups.size === 0) return undefined;
    const [origin, materials] = [originOf(part, contents.v), await Promise.all([...groups.keys()].map(materialOf))];
    const mesh = new THREE.Mesh(buildGeometry(part, [...groups.values()], origin, contents), materials.length > 1 ? materials : materials[0]);
    mesh.position.fromArray(origin);
    return Object.assign(mesh, { name: part.name });
  });
  const root = new THREE.Group();
  for (const mesh of await Promise.all(meshes)) if (mesh) root.add(mesh);
  return root;
}
