// Loads the scene's mesh files, each once, and places copies of them.

import * as THREE from 'three';
import type { Model, Scene } from '../index.js';
import { download } from './download.js';
import { copyNode, copyTree, nodesOf } from './gltf/copy-nodes.js';
import { markLayers } from './layers.js';
import { Lights } from './lights.js';
import { MeshLoader, problemWith, type LoadOptions } from './mesh-loader.js';

export type { LoadOptions };

interface MeshFile {
  root: THREE.Object3D;
  nodes: Map<number, THREE.Object3D>;
}

/** The part of a file that a model shows, in the file's own axes. `objectNodes` are drawn as objects of their own. */
function copyPart({ root, nodes }: MeshFile, { node, matrix, omit }: Model, objectNodes: readonly number[]): THREE.Object3D {
  return node !== undefined && matrix ? copyNode(nodes.get(node) ?? new THREE.Group(), matrix, objectNodes) : copyTree(root, new Set(omit));
}

/** It is drawn a little behind whatever lies flat on it. */
function groundMesh({ position, size }: NonNullable<Scene['ground']>): THREE.Mesh {
  const material = new THREE.MeshStandardMaterial({ color: '#8d8f8a', roughness: 1, side: THREE.DoubleSide, polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 });
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(...size).rotateX(-Math.PI / 2), material);
  mesh.name = 'ground';
  mesh.position.fromArray(position);
  return mesh;
}

export class Models {
  /** Of every copy. */
  readonly lights = new Lights();
  readonly #loader: MeshLoader;
  readonly #files = new Map<string, Promise<MeshFile>>();
  readonly #fractions = new Map<string, number>();

  constructor(
    renderer: THREE.WebGLRenderer,
    private readonly scene: Scene,
    private readonly options: LoadOptions,
  ) {
    this.#loader = new MeshLoader(renderer, options);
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
    if (this.options.lights !== false) this.lights.collect(scaled);
    return scaled;
  }

  async scenery(): Promise<THREE.Object3D[]> {
    const { ground } = this.scene;
    const models = await Promise.all(
      this.scene.world.map(async (part) => {
        const model = await this.instance(part);
        markLayers(model.children[0], part);
        model.position.fromArray(part.position);
        model.quaternion.set(...part.rotation).normalize();
        return model;
      }),
    );
    return ground ? [...models, groundMesh(ground)] : models;
  }

  async #load(url: string): Promise<THREE.Object3D> {
    this.#advance(url, 0);
    try {
      return await this.#loader.parse(await download(url, (fraction) => this.#advance(url, 0.9 * fraction)), url);
    } catch (error) {
      console.error(error);
      this.options.missing?.(problemWith(url, error));
      return new THREE.Group();
    } finally {
      this.#advance(url, 1);
    }
  }

  #advance(url: string, fraction: number): void {
    this.#fractions.set(url, fraction);
    const all = [...this.#fractions.values()];
    this.options.progress?.(all.reduce((sum, each) => sum + each) / all.length);
  }
}
