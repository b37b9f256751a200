import { HoldfastError } from '../error.js';
import type { Model, Scene } from '../types.js';

/** The server names its scene by a path from its own root, which a proxy may have moved. */
export function sceneUrl(room: URL, path: string): URL {
  return new URL(path.replace(/^\//, '../'), room.href.replace(/^ws/, 'http'));
}

export function withAbsoluteMesh<T extends Model>(model: T, scene: URL): T {
  return { ...model, mesh: new URL(model.mesh, scene).href };
}

export async function fetchScene(url: URL): Promise<Scene> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    const scene = (await response.json()) as Scene;
    return { ...scene, world: scene.world.map((model) => withAbsoluteMesh(model, url)) };
  } catch (error) {
    throw new HoldfastError('scene', `cannot read the scene's description: ${(error as Error).message}`, true);
  }
}
