// OBJ files as people save them, which is more than three.js's loaders take as it comes.

import * as THREE from 'three';
import { MTLLoader } from 'three/addons/loaders/MTLLoader.js';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { sameOriginUrl } from './same-origin.js';
import { splitConcaveFaces, VERTEX } from './triangulate.js';
import { meshesOf } from './utils.js';

// Beyond this distance from the origin, single precision no longer holds a tenth of a millimetre.
const FAR = 1000;

type MaterialParameters = Pick<THREE.MeshStandardMaterialParameters, 'color' | 'map' | 'opacity' | 'transparent'>;

/** The text is UTF-8 unless a byte-order mark says otherwise. Stray bytes become U+FFFD, as they do on the server. */
function decode(bytes: ArrayBuffer): string {
  const startsWith = (...mark: number[]) => mark.every((byte, i) => new Uint8Array(bytes)[i] === byte);
  const littleEndian = startsWith(0xff, 0xfe);
  // The server takes UTF-32 too, which TextDecoder lacks.
  if (startsWith(0xff, 0xfe, 0, 0) || startsWith(0, 0, 0xfe, 0xff)) {
    const view = new DataView(bytes);
    return Array.from({ length: (bytes.byteLength >>> 2) - 1 }, (_, i) => String.fromCodePoint(view.getUint32(4 * (i + 1), littleEndian))).join('');
  }
  return new TextDecoder(littleEndian ? 'utf-16le' : startsWith(0xfe, 0xff) ? 'utf-16be' : 'utf-8').decode(bytes);
}

/**
 * Comments go before lines are joined, since one may end in a backslash. After a stray byte a
 * backslash joins nothing: in Shift JIS and Big5 it is the second half of a character.
 */
function normalise(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/(^|[ \t])#[^\n]*/gm, '')
    .replace(/(?<!\uFFFD)\\[ \t]*\n/g, ' ')
    .replace(/[ \t]{2,}|\t/g, ' ')
    .replace(/^ /gm, '');
}

/** The URL of a file that another names, perhaps with a Windows path. */
function sibling(name: string, base: string): string {
  return new URL(sameOriginUrl(name.trim().split(/[\\/]/).map(encodeURIComponent).join('/'), base), base).href;
}

async function readMaterial(info: MTLLoader.MaterialCreator, name: string, url: string): Promise<MaterialParameters> {
  const { kd, d, tr, map_kd } = info.materialsInfo[name];
  const opacity = Number(d ?? 1 - Number(tr ?? 0));
  const parameters: MaterialParameters = opacity > 0 && opacity < 1 ? { opacity, transparent: true } : {};
  if (kd) parameters.color = new THREE.Color().setRGB(kd[0], kd[1], kd[2], THREE.SRGBColorSpace);
  if (!map_kd) return parameters;
  const { url: file, scale, offset } = info.getTextureParams(map_kd, {});
  const map = await new THREE.TextureLoader().loadAsync(sibling(file, url)).catch(() => undefined);
  if (!map) return parameters;
  map.wrapS = map.wrapT = THREE.RepeatWrapping;
  map.colorSpace = THREE.SRGBColorSpace;
  map.repeat.copy(scale);
  map.offset.copy(offset);
  return { ...parameters, map, color: 'white' };
}

/** The materials of one library by name; none if it is missing. */
async function readLibrary(url: string): Promise<[string, MaterialParameters][]> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) return [];
  const info = new MTLLoader().parse(normalise(decode(await response.arrayBuffer())), '');
  return Promise.all(Object.keys(info.materialsInfo).map(async (name) => [name, await readMaterial(info, name, url)]));
}

async function readMaterials(text: string, url: string): Promise<Map<string, MaterialParameters>> {
  // A line names several libraries, or one with spaces in its name.
  const names = [...text.matchAll(/^mtllib (.+)/gm)].flatMap(([, line]) => line.trim().split(/(?<=\.mtl) /i));
  return new Map((await Promise.all([...new Set(names)].map((name) => readLibrary(sibling(name, url))))).flat());
}

/** Survey coordinates are brought near zero while they are still text, and `origin` puts them back. */
function recentre(text: string): { text: string; origin: number[] } {
  const [first] = text.matchAll(VERTEX);
  const origin = first?.slice(1).map(Number) ?? [];
  if (!(Math.hypot(...origin) > FAR)) return { text, origin: [0, 0, 0] };
  const [x, y, z] = origin;
  return { text: text.replace(VERTEX, (_, a, b, c) => `v ${a - x} ${b - y} ${c - z}`), origin };
}

export async function parseObj(bytes: ArrayBuffer, url: string): Promise<THREE.Object3D> {
  // One stray line or point would have the loader draw its whole object as lines or points.
  const { text, origin } = recentre(normalise(decode(bytes)).replace(/^[lp] .*/gm, ''));
  const materials = await readMaterials(text, url);
  const root = new OBJLoader().parse(splitConcaveFaces(text));
  root.position.fromArray(origin);
  for (const mesh of meshesOf(root)) {
    const vertexColors = mesh.geometry.hasAttribute('color');
    const plain = { color: vertexColors ? 'white' : '#b4b0a8', vertexColors, roughness: 0.8, side: THREE.DoubleSide };
    const convert = ({ name }: THREE.Material) => new THREE.MeshStandardMaterial({ ...plain, ...materials.get(name) });
    mesh.material = Array.isArray(mesh.material) ? mesh.material.map(convert) : convert(mesh.material);
  }
  return root;
}
