// Turns a mesh file into what is drawn for it, and fetches the files that it names.

import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { TGALoader } from 'three/addons/loaders/TGALoader.js';
import { TIFFLoader } from 'three/addons/loaders/TIFFLoader.js';
import { download, Refusal } from './download.js';
import { parseGltf } from './gltf/gltf.js';
import { parseObj } from './obj.js';
import { unescapeUri, urlOf } from './references.js';

export interface LoadOptions {
  /** The folder with three.js's Draco and Basis decoders, for files that need them. The default is `decoders/`. */
  decoders?: string;
  /** How much of the meshes has been loaded, from 0 to 1. */
  progress?(fraction: number): void;
  /** A file could not be shown; the rest of the scene still is. */
  missing?(problem: string): void;
  /** With false, the files' own lights stay off. */
  lights?: boolean;
}

/** The words for `missing`. Only the Draco decoder fails with no message. */
export function problemWith(url: string, error: unknown): string {
  return `Cannot show ${unescapeUri(new URL(url).pathname.split('/').at(-1)!)}: ${(error as Partial<Error>).message ?? 'its compressed data cannot be decoded'}`;
}

/** It has the loaders of the images that a browser cannot decode. */
const manager = new THREE.LoadingManager().addHandler(/\.tga$/i, new TGALoader()).addHandler(/\.tiff?$/i, new TIFFLoader());
/** Its decoders have workers of their own, so each scene does not get new ones. */
const gltfLoaders = new WeakMap<THREE.WebGLRenderer, { decoders: string; loader: GLTFLoader }>();

function gltfLoaderFor(renderer: THREE.WebGLRenderer, decoders: string): GLTFLoader {
  const known = gltfLoaders.get(renderer);
  if (known?.decoders === decoders) return known.loader;
  const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder);
  loader.setDRACOLoader(new DRACOLoader().setDecoderPath(decoders));
  loader.setKTX2Loader(new KTX2Loader().setTranscoderPath(decoders).detectSupport(renderer));
  gltfLoaders.set(renderer, { decoders, loader });
  return loader;
}

export class MeshLoader {
  readonly #gltf: GLTFLoader;

  constructor(
    private readonly renderer: THREE.WebGLRenderer,
    private readonly options: LoadOptions = {},
  ) {
    this.#gltf = gltfLoaderFor(renderer, new URL(options.decoders ?? 'decoders/', location.href).href);
  }

  /** `url` gives the file's format and its folder. The file's own lights are in the result, and are off. */
  parse(bytes: ArrayBuffer, url: string): Promise<THREE.Object3D> {
    const files = new Map<string, Promise<ArrayBuffer | undefined>>();
    const read = (path: string) => files.get(path) ?? files.set(path, this.#read(urlOf(path, url))).get(path)!;
    if (/\.obj$/i.test(new URL(url).pathname)) return parseObj(bytes, { read, texture: async (path) => this.#decodeImage(path, await read(path)) });
    return parseGltf(bytes, this.#gltf, read).catch((error: unknown) => {
      // A decoder that could not be fetched is never asked for again, so the next try needs new ones.
      gltfLoaders.delete(this.renderer);
      throw error;
    });
  }

  /** The server has warned whoever runs it of a file that it does not have, so only a failed download is reported. */
  async #read(url: string): Promise<ArrayBuffer | undefined> {
    try {
      return await download(url);
    } catch (error) {
      if (!(error instanceof Refusal)) this.options.missing?.(problemWith(url, error));
      return undefined;
    }
  }

  async #decodeImage(path: string, bytes: ArrayBuffer | undefined): Promise<THREE.Texture | undefined> {
    if (!bytes) return undefined;
    const url = URL.createObjectURL(new Blob([bytes], /\.svg$/i.test(path) ? { type: 'image/svg+xml' } : {}));
    try {
      return await ((manager.getHandler(path) as THREE.Loader<THREE.Texture> | null) ?? new THREE.TextureLoader()).loadAsync(url);
    } catch {
      return undefined;
    } finally {
      URL.revokeObjectURL(url);
    }
  }
}
