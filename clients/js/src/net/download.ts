// Fetches the solver and the baked scene that a welcome names.

import { HoldfastError } from '../error.js';
import { Solver } from '../predict/solver.js';
import type { Welcome } from './messages.js';

export interface DownloadOptions {
  withScene: boolean;
  /** In a cluster, the room's name, by which a proxy finds the server that named the files. */
  room?: string;
  signal: AbortSignal;
  /** Called for each piece. */
  progress(loaded: number, total: number): void;
}

const SIZE_BYTES = 8;
// WebAssembly addresses 4 GiB, and the rest of the module needs some of that.
const MAX_SCENE_BYTES = 3.5 * 2 ** 30;

function sizeOf(start: Uint8Array): number {
  const size = Number(new DataView(start.buffer).getBigUint64(0, true));
  if (size <= MAX_SCENE_BYTES) return size;
  throw new HoldfastError('solver', `the baked scene says that it has ${size} bytes, which is too many to predict with`);
}

async function open(url: URL, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return response;
}

export async function compile(bytes: BufferSource): Promise<WebAssembly.Instance> {
  try {
    return (await WebAssembly.instantiate(bytes)).instance;
  } catch (error) {
    throw new HoldfastError('solver', `cannot run the server's solver, which needs WebAssembly with SIMD: ${(error as Error).message}`);
  }
}

// A large scene goes straight into the module's memory. It begins with its own size, which the
// headers no longer have once a proxy has compressed it.
async function streamScene(solver: Solver, response: Response, progress: DownloadOptions['progress']): Promise<void> {
  const reader = response.body!.getReader();
  let target: Uint8Array = new Uint8Array(0);
  let loaded = 0;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    let bytes: Uint8Array = piece.value;
    if (loaded < SIZE_BYTES) {
      bytes = new Uint8Array([...target, ...bytes]);
      [target, loaded] = [bytes, 0];
      if (bytes.length >= SIZE_BYTES) target = solver.sceneBytes(sizeOf(bytes));
    }
    if (loaded + bytes.length > target.length) throw new Error('the baked scene is longer than it says');
    target.set(bytes, loaded);
    loaded += bytes.length;
    if (loaded >= SIZE_BYTES) progress(loaded, target.length);
  }
  if (loaded < Math.max(target.length, SIZE_BYTES)) throw new Error('the baked scene is cut short');
}

/** `scene` is the address of the scene's document. */
export async function download(scene: URL, files: Welcome['solver'], options: DownloadOptions): Promise<Solver> {
  const { withScene, room, signal } = options;
  // The version keeps a cache on the way from answering with another server's files.
  const get = (name: string) => open(new URL(`${name}?${files.version}${room ? `&room=${room}` : ''}`, scene), signal);
  try {
    const module = get(files.module).then((response) => response.arrayBuffer());
    const [instance, baked] = await Promise.all([module.then(compile), withScene && get(files.scene)]);
    const solver = new Solver(instance, files.version);
    if (baked) await streamScene(solver, baked, (...bytes) => options.progress(...bytes));
    return solver;
  } catch (error) {
    if (error instanceof HoldfastError) throw error;
    throw new HoldfastError('solver', `cannot fetch the solver from ${scene.host}: ${(error as Error).message}`, true);
  }
}
