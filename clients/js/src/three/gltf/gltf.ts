// A glTF or a GLB, read by the server's rules. three.js's loader supplies geometries, materials and
// lights, but only those that the default scene shows, so a flaw in anything else hides no wall.

import type { Object3D } from 'three';
import type { GLTFLoader, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { pathBeside, unescapeUri } from '../references.js';
import { decodeText } from '../text.js';
import { readAccessor } from './accessor.js';
import { convertSpecularGlossiness, finishMaterials, forgiveMaterials } from './materials.js';
import type { GltfJson } from './schema.js';
import { buildScene } from './tree.js';

/** Gives a file by its path from the glTF's folder, if it can be had. */
type ReadFile = (path: string) => Promise<ArrayBuffer | undefined>;

const [GLB, JSON_CHUNK, BINARY_CHUNK] = [0x46546c67, 0x4e4f534a, 0x004e4942];

function split(bytes: ArrayBuffer): { text: ArrayBuffer; binary?: ArrayBuffer } {
  const view = new DataView(bytes);
  if (bytes.byteLength < 12 || view.getUint32(0, true) !== GLB) return { text: bytes };
  const [end, chunks] = [view.getUint32(8, true), new Map<number, ArrayBuffer>()];
  if (end > bytes.byteLength) throw new Error('it is cut short');
  for (let at = 12; at + 8 <= end; at += 8 + view.getUint32(at, true)) {
    const type = view.getUint32(at + 4, true);
    if (!chunks.has(type)) chunks.set(type, bytes.slice(at + 8, at + 8 + view.getUint32(at, true)));
  }
  return { text: chunks.get(JSON_CHUNK) ?? bytes, binary: chunks.get(BINARY_CHUNK) };
}

/** Null counts as absent. Extras stay as they are. */
function dropNulls(value: unknown): void {
  if (typeof value !== 'object' || !value) return;
  const entries = value as Record<string, unknown>;
  for (const key in entries) {
    if (entries[key] === null) delete entries[key];
    else if (key !== 'extras') dropNulls(entries[key]);
  }
}

/** What the loader is given: with no scene to load, and with each extension that it needs declared. */
function withoutScenes(json: GltfJson): object {
  const draco = json.meshes?.some((mesh) => mesh.primitives?.some?.((primitive) => primitive.extensions?.KHR_draco_mesh_compression));
  const extensionsUsed = ['KHR_materials_unlit', 'KHR_texture_transform', ...(draco ? ['KHR_draco_mesh_compression'] : [])];
  return { ...json, asset: { version: '2.0' }, extensionsUsed, scenes: [], nodes: [], skins: [], animations: [], cameras: [] };
}

/** Has the parser get its buffers and images from `read`. Returns the URLs to revoke once it is done. */
function supplyFiles(parser: GLTFParser, json: GltfJson, binary: ArrayBuffer | undefined, read: ReadFile): string[] {
  const isFile = (uri: unknown): uri is string => typeof uri === 'string' && !/^data:/i.test(uri);
  parser.loadBuffer = async (index) => {
    const { uri } = json.buffers![index];
    const bytes = uri === undefined ? binary : isFile(uri) ? await read(pathBeside('', unescapeUri(uri))) : await (await fetch(uri)).arrayBuffer();
    if (!bytes) throw new Error(`its buffer "${uri ?? index}" is missing`);
    return bytes;
  };
  const urls: string[] = [];
  const loadImage = parser.loadImageSource.bind(parser);
  parser.loadImageSource = async (index, loader) => {
    const image = json.images![index];
    const { uri } = image;
    if (!isFile(uri)) return loadImage(index, loader);
    const bytes = await read(pathBeside('', unescapeUri(uri)));
    if (!bytes) throw new Error(`its image "${uri}" is missing`);
    // The parser chooses a loader and names the texture by the URI, so that is changed only for this call.
    urls.push((image.uri = URL.createObjectURL(new Blob([bytes]))));
    const loading = loadImage(index, loader);
    image.uri = uri;
    return loading;
  };
  return urls;
}

export async function parseGltf(bytes: ArrayBuffer, loader: GLTFLoader, read: ReadFile): Promise<Object3D> {
  const { text, binary } = split(bytes);
  const json = JSON.parse(decodeText(text)) as GltfJson;
  dropNulls(json);
  json.materials?.forEach?.(convertSpecularGlossiness);
  // It takes parsed JSON too, which its types do not say.
  const { parser } = await loader.parseAsync(withoutScenes(json) as unknown as string, '');
  const urls = supplyFiles(parser, json, binary, read);
  const loadAccessor = parser.loadAccessor.bind(parser);
  parser.loadAccessor = (index) => readAccessor(parser, json, index, loadAccessor);
  forgiveMaterials(parser);
  try {
    const scene = await buildScene(parser, json);
    finishMaterials(scene, (material) => json.materials?.[parser.associations.get(material)?.materials ?? -1]);
    return scene;
  } finally {
    for (const url of urls) URL.revokeObjectURL(url);
  }
}
