// FBX 7, as text or binary, with its units, its up axis and its colour textures.

import { Loader, LoadingManager, Matrix4, Quaternion, Texture, Vector3, type Mesh, type MeshPhongMaterial } from 'three';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { Images, type Image } from './images.js';
import { latin1, type Model, type Source } from './model-file.js';
import { nodeOfObject } from './three-object.js';
import { badFile } from './types.js';

const CENTIMETRE = 0.01;
// The settings come after the header, which may have a thumbnail.
const LONGEST_HEAD = 1 << 21;

/** Only notes where each texture is: decoding it takes a page, and a GLB wants it as it is. */
class TextureNames extends Loader<Texture> {
  override load(url: string): Texture {
    return Object.assign(new Texture(), { userData: { url } });
  }
}

/** A whole number among the file's settings. The loader keeps these to itself. */
function setting(head: string, name: string): number | undefined {
  const text = new RegExp(`"${name}",[^\\r\\n]*,\\s*(-?\\d+)`).exec(head);
  const binary = new RegExp(`\\0${name}S.{8,40}?S\\0{4}I(.)`, 's').exec(head);
  return text ? Number(text[1]) : binary ? (binary[1].charCodeAt(0) << 24) >> 24 : undefined;
}

async function imageAt(images: Images, url: string): Promise<Image | undefined> {
  if (!/^(blob|data):/.test(url)) return images.get(url);
  const embedded = await (await fetch(url)).blob();
  return images.get(`${url.slice(-36).replace(/\W/g, '')}${embedded.size}.${embedded.type.split('/')[1]}`, new Uint8Array(await embedded.arrayBuffer()));
}

function parse({ bytes }: Source, head: string) {
  const version = head.startsWith('Kaydara FBX Binary') ? new DataView(bytes.buffer).getUint32(23, true) : Number(/FBXVersion: *(\d+)/.exec(head)?.[1]);
  if (!version) throw badFile('it is not an FBX file');
  if (version < 7000) throw badFile(`it is FBX ${(version / 1000).toFixed(1)}; export it as FBX 2011 or later`);
  // The loader finds the structure of text by its line ends, and refuses text that has certain letters among its first 200.
  const tidy = () => new TextEncoder().encode(`${';'.repeat(256)}\n${new TextDecoder().decode(bytes).replace(/[ \t]*(\r\n?|\n)/g, '\n')}`);
  const contents = head.startsWith('Kaydara') ? bytes : tidy();
  const load = () => new FBXLoader(new LoadingManager().addHandler(/./, new TextureNames())).parse(contents.buffer, '');
  try {
    return load();
  } catch {
    // It trips over a set of vertex colours that is empty, as some tools leave them. Under another name they are passed over.
    for (const { index } of latin1(contents).matchAll(/LayerElementColor/g)) contents[index] = '_'.charCodeAt(0);
    return load();
  }
}

export async function readFbx(source: Source): Promise<Model> {
  const head = latin1(source.bytes.subarray(0, LONGEST_HEAD));
  const scene = parse(source, head);
  // To stand a Z-up file upright, the loader overwrites the rotation of its root. The matrix is still the root's own.
  scene.matrixAutoUpdate = false;

  const [images, found, maps] = [new Images(source), new Map<Texture, Image | undefined>(), new Set<Texture>()];
  scene.traverse((object) => [(object as Mesh).material ?? []].flat().forEach((material) => (material as MeshPhongMaterial).map && maps.add((material as MeshPhongMaterial).map!)));
  for (const map of maps) if (typeof map.userData.url === 'string') found.set(map, await imageAt(images, map.userData.url));
  images.report();
  if (scene.animations.some(({ duration, tracks }) => duration > 0 && tracks.length > 0)) source.warn('its animations are not played; export it as glTF for that');

  const unit = CENTIMETRE * (Number(scene.userData.unitScaleFactor) || 1);
  const up = new Vector3().setComponent(setting(head, 'UpAxis') ?? 1, setting(head, 'UpAxisSign') ?? 1);
  const matrix = new Matrix4().compose(new Vector3(), new Quaternion().setFromUnitVectors(up, new Vector3(0, 1, 0)), new Vector3(unit, unit, unit));
  return { root: { matrix, children: [nodeOfObject(scene, (map) => found.get(map))] }, unit, up: up.y === 1 ? 'y' : up.z === 1 ? 'z' : undefined };
}
