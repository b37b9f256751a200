// An OBJ's material library.

import * as THREE from 'three';
import { pathBeside } from './references.js';
import { nameOf, statementsOf, wordsOf } from './obj-statements.js';

/** A material's statements, by their keywords in lower case, and the path of its library. */
export type MtlMaterial = Map<string, string> & { library: string };
export type LoadTexture = (path: string) => Promise<THREE.Texture | undefined>;

// Each option has one argument, and some may have more numbers. The last word is never one of those.
const NUMBER = String.raw`\s+[-+]?[\d.]+(?:e[-+]?\d+)?`;
const LEADING_OPTION = new RegExp(String.raw`^(?:-[ost]\s+\S+(?:${NUMBER}){0,2}|-mm\s+\S+(?:${NUMBER})?|-\S+\s+\S+)\s+`);
const TRAILING_OPTIONS = /\s-(?:[ost]|bm|mm|cc|clamp|blend[uv]|boost|texres|imfchan|type)\s.*/;

export function parseMtl(text: string, library: string): Map<string, MtlMaterial> {
  const materials = new Map<string, MtlMaterial>();
  let current: MtlMaterial | undefined;
  for (const [keyword, rest] of statementsOf(text)) {
    if (keyword.toLowerCase() === 'newmtl') materials.set(nameOf(rest), (current = Object.assign(new Map<string, string>(), { library })));
    else current?.set(keyword.toLowerCase(), rest);
  }
  return materials;
}

/** Options come before the file's name, and from some exporters after it. */
function parseMap(rest: string): { name: string; option: (name: string) => string[] } {
  let name = rest;
  while (LEADING_OPTION.test(name)) name = name.replace(LEADING_OPTION, '');
  const options = wordsOf(`${rest.slice(0, rest.length - name.length)} ${TRAILING_OPTIONS.exec(name)?.[0] ?? ''}`);
  return { name: nameOf(name.replace(TRAILING_OPTIONS, '')), option: (wanted) => (options.includes(wanted) ? options.slice(options.indexOf(wanted) + 1) : []) };
}

/** The numbers that a list of words starts with. */
function numbersOf(words: string[]): number[] {
  const numbers = words.map(Number);
  return numbers.slice(0, [...numbers, NaN].findIndex((number) => !Number.isFinite(number)));
}

async function readMap(material: MtlMaterial, keywords: string[], load: LoadTexture, colorSpace: THREE.ColorSpace = THREE.NoColorSpace): Promise<THREE.Texture | null> {
  const { name, option } = parseMap(keywords.map((keyword) => material.get(keyword)).find(Boolean) ?? '');
  const map = name ? (await load(pathBeside(material.library, name)))?.clone() : undefined;
  if (!map) return null;
  const [[scaleU = 1, scaleV = 1], [u = 0, v = 0]] = [numbersOf(option('-s')), numbersOf(option('-o'))];
  map.repeat.set(scaleU, scaleV);
  map.offset.set(u, v);
  map.wrapS = map.wrapT = option('-clamp')[0] === 'on' ? THREE.ClampToEdgeWrapping : THREE.RepeatWrapping;
  return Object.assign(map, { name, colorSpace, generateMipmaps: true, minFilter: THREE.LinearMipmapLinearFilter, needsUpdate: true });
}

export async function materialParameters(material: MtlMaterial, load: LoadTexture): Promise<THREE.MeshStandardMaterialParameters> {
  const numbers = (keyword: string) => numbersOf(wordsOf(material.get(keyword) ?? ''));
  const color = (keyword: string) => {
    const [r, g = r, b = r] = numbers(keyword);
    return r === undefined ? undefined : new THREE.Color().setRGB(r, g, b, THREE.SRGBColorSpace);
  };
  const [map, emissiveMap, alphaMap, normalMap, bumpMap, roughnessMap, metalnessMap] = await Promise.all([
    ...['map_kd', 'map_ke'].map((keyword) => readMap(material, [keyword], load, THREE.SRGBColorSpace)),
    ...[['map_d'], ['norm'], ['bump', 'map_bump'], ['map_pr'], ['map_pm']].map((keywords) => readMap(material, keywords, load)),
  ]);
  // Exporters disagree on which way these two run, so what would be invisible is opaque.
  const stated = numbers('d')[0] ?? 1 - (numbers('tr')[0] ?? 0);
  const opacity = stated > 0 ? Math.min(stated, 1) : 1;
  const parameters = {
    ...{ map, emissiveMap, normalMap, bumpMap, roughnessMap, metalnessMap },
    ...(opacity < 1 && { opacity, transparent: true }),
    // A cut-out that names the colour's own image means that image's alpha.
    ...(alphaMap && { alphaTest: opacity / 2, alphaMap: alphaMap.name === map?.name ? null : alphaMap }),
    color: map ? new THREE.Color('white') : color('kd'),
    emissive: emissiveMap ? new THREE.Color('white') : color('ke'),
    roughness: roughnessMap ? 1 : numbers('pr')[0],
    metalness: metalnessMap ? 1 : numbers('pm')[0],
  };
  return Object.fromEntries(Object.entries(parameters).filter(([, value]) => value !== undefined));
}
