// Loads the scene's mesh files, each once, and places copies of them.

import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader, type GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { Model, Scene } from '../index.js';
import { copyNode, nodeIndexPlugin, nodesOf } from './gltf-nodes.js';
import { markLayers } from './layers.js';
import { parseObj } from './obj.js';
import { sameOriginPlugin } from './same-origin.js';
import { meshesOf } from './utils.js';

export interface LoadOptions {
  /** The folder with three.js's Draco and Basis decoders, for files that need them. The default is `decoders/`. */
  decoders?: string;
  /** How much of the meshes has been loaded, from 0 to 1. */
  progress?(fraction: number): void;
  /** A file could not be shown; the rest of the scene still is. */
  missing?(problem: string): void;
}

const RETRY_SECONDS = [0.25, 1, 3, 8];

interface MeshFile {
  root: THREE.Object3D;
  nodes: Map<number, THREE.Object3D>;
}

/** The part of a file that a model shows, in the file's own axes. `objectNodes` are drawn as objects of their own. */
function copyPart({ root, nodes }: MeshFile, { node, matrix, omit }: Model, objectNodes: readonly number[]): THREE.Object3D {
  if (node !== undefined && matrix) return copyNode(nodes.get(node) ?? new THREE.Group(), matrix, objectNodes);
  const copy = clone(root);
  if (!omit) return copy;
  const copies = nodesOf(copy);
  for (const index of omit) copies.get(index)?.removeFromParent();
  return copy;
}

/** glTF's factors default to 1, for a texture to scale. With no texture, they look like a mistake. */
function fixDefaultFactors(material: THREE.MeshStandardMaterial, authored: { emissiveTexture?: unknown } | undefined): void {
  if (authored?.emissiveTexture && !material.emissiveMap) material.emissive.setScalar(0);
  if (material.metalness === 1 && material.roughness === 1 && !material.metalnessMap) {
    material.metalness = 0;
    if (!material.map && !material.vertexColors && material.color.getHex() === 0xffffff) material.color.setScalar(0.5);
  }
}

function cleanUpGltf({ scene, parser }: GLTF): THREE.Object3D {
  // Files' own lights are in units that vary by exporter, and would come on top of ours.
  scene.traverse((node) => {
    if (node instanceof THREE.Light) node.visible = false;
  });
  const { materials = [] } = parser.json as { materials?: object[] };
  for (const material of meshesOf(scene).flatMap((mesh) => mesh.material)) {
    if (!(material instanceof THREE.MeshStandardMaterial)) continue;
    fixDefaultFactors(material, materials[parser.associations.get(material)?.materials ?? -1]);
  }
  return scene;
}

export class Models {
  readonly #gltf = new GLTFLoader().register(nodeIndexPlugin).register(sameOriginPlugin);
  readonly #files = new Map<string, Promise<MeshFile>>();
  readonly #fractions = new Map<string, number>();

  constructor(
    renderer: THREE.WebGLRenderer,
    private readonly scene: Scene,
    private readonly options: LoadOptions,
  ) {
    const decoders = new URL(options.decoders ?? 'decoders/', location.href).href;
    this.#gltf.setMeshoptDecoder(MeshoptDecoder);
    this.#gltf.setDRACOLoader(new DRACOLoader().setDecoderPath(decoders));
    this.#gltf.setKTX2Loader(new KTX2Loader().setTranscoderPath(decoders).detectSupport(renderer));
  }

  /** A copy of the model, upright and scaled. Copies share their geometry and materials. */
  async instance(model: Model): Promise<THREE.Object3D> {
    const { mesh, up, scale } = model;
    const file = this.#files.get(mesh) ?? this.#load(mesh).then((root) => ({ root, nodes: nodesOf(root) }));
    this.#files.set(mesh, file);
    const objectNodes = this.scene.world.flatMap((part) => (part.mesh === mesh ? (part.omit ?? []) : []));
    const upright = new THREE.Group().add(copyPart(await file, model, objectNodes));
    if (up === 'z') upright.rotation.x = -Math.PI / 2;
    const scaled = new THREE.Group().add(upright);
    scaled.scale.fromArray(scale);
    return scaled;
  }

  scenery(): Promise<THREE.Object3D[]> {
    return Promise.all(
      this.scene.world.map(async (part) => {
        const model = await this.instance(part);
        markLayers(model.children[0], part);
        model.position.fromArray(part.position);
        model.quaternion.set(...part.rotation).normalize();
        return model;
      }),
    );
  }

  async #load(url: string): Promise<THREE.Object3D> {
    this.#advance(url, 0);
    try {
      const bytes = await this.#fetch(url);
      if (/\.obj$/i.test(url)) return await parseObj(bytes, url);
      return cleanUpGltf(await this.#gltf.parseAsync(bytes, new URL('.', url).href));
    } catch (error) {
      const name = decodeURIComponent(url.slice(url.lastIndexOf('/') + 1));
      console.error(error);
      this.options.missing?.(`Cannot show ${name}: ${(error as Error).message}`);
      return new THREE.Group();
    } finally {
      this.#advance(url, 1);
    }
  }

  /** A file is asked for only once in a visit, so a moment without a network must not leave a wall unseen. */
  async #fetch(url: string): Promise<ArrayBuffer> {
    const loader = new THREE.FileLoader().setResponseType('arraybuffer');
    for (let tries = 0; ; tries++) {
      try {
        return (await loader.loadAsync(url, ({ loaded, total }) => total > 0 && this.#advance(url, (0.9 * loaded) / total))) as ArrayBuffer;
      } catch (error) {
        const { response } = error as { response?: Response };
        if (tries === RETRY_SECONDS.length || (response && response.status < 500 && response.status !== 429)) throw error;
        await new Promise((resolve) => setTimeout(resolve, 1000 * RETRY_SECONDS[tries]));
      }
    }
  }

  #advance(url: string, fraction: number): void {
    this.#fractions.set(url, fraction);
    const all = [...this.#fractions.values()];
    this.options.progress?.(all.reduce((sum, each) => sum + each) / all.length);
  }
}
