// Fetches the solver and the first part of the baked scene, which a welcome names.

import { after } from '../clock.js';
import { HoldfastError } from '../error.js';
import { Solver } from '../predict/solver.js';
import type { Welcome } from './messages.js';

export interface DownloadOptions {
  withScene: boolean;
  /** The address of one of the scene's files. */
  locate: (name: string) => URL;
  signal: AbortSignal;
  /** Called for each piece. */
  progress(loaded: number, total: number): void;
}

const SIZE_BYTES = 8;
const STALL_SECONDS = 10;
const RETRY_SECONDS = [0, 0.25, 1];

export const sleep = (seconds: number) => new Promise<void>((resolve) => after(seconds, resolve));

/** A download that is cut or stalls goes on from there, for as long as each few tries get further. */
export async function fetchFile(url: URL, signal: AbortSignal, onPiece?: (bytes: Uint8Array) => void): Promise<Uint8Array<ArrayBuffer>> {
  let bytes = new Uint8Array();
  let etag: string | undefined;
  for (let loaded = 0, furthest = 0, tries = 0; ; await sleep(RETRY_SECONDS[tries++])) {
    const attempt = new AbortController();
    const stop = () => attempt.abort();
    let stall = after(STALL_SECONDS, stop);
    signal.addEventListener('abort', stop);
    try {
      signal.throwIfAborted();
      const { ok, status, headers, body } = await fetch(url, { signal: attempt.signal, priority: 'high', headers: loaded ? { Range: `bytes=${loaded}-` } : {} });
      const version = headers.get('ETag')?.replace('W/', '');
      const changed = status === 206 && version !== etag;
      if (status === 416 || changed) loaded = 0;
      if (!ok || changed) throw new Error(`HTTP status ${status}`);
      if (status !== 206) [loaded, etag] = [0, version];
      for (let reader = body!.getReader(), piece; (piece = (await reader.read()).value);) {
        clearTimeout(stall);
        stall = after(STALL_SECONDS, stop);
        if (loaded + piece.length > bytes.length) {
          const had = bytes;
          (bytes = new Uint8Array(2 * (loaded + piece.length))).set(had);
        }
        bytes.set(piece, loaded);
        loaded += piece.length;
        onPiece?.(bytes.subarray(0, loaded));
      }
      return bytes.subarray(0, loaded);
    } catch (error) {
      if (loaded > furthest || attempt.signal.aborted) [furthest, tries] = [loaded, 0];
      if (signal.aborted || tries === RETRY_SECONDS.length) throw error;
    } finally {
      clearTimeout(stall);
      signal.removeEventListener('abort', stop);
    }
  }
}

export async function compile(bytes: BufferSource): Promise<WebAssembly.Instance> {
  try {
    return (await WebAssembly.instantiate(bytes)).instance;
  } catch (error) {
    throw new HoldfastError('solver', `cannot run the server's solver, which needs WebAssembly with SIMD: ${(error as Error).message}`);
  }
}

// The first part begins with its own size, which the headers no longer have once a proxy has compressed it.
const sizeOf = (start: Uint8Array) => (start.length < SIZE_BYTES ? 0 : new DataView(start.buffer).getUint32(0, true));

export async function download(files: Welcome['solver'], options: DownloadOptions): Promise<Solver> {
  const { withScene, locate, signal } = options;
  // The version keeps a cache on the way from answering with another server's files.
  const get = (name: string, onPiece?: (bytes: Uint8Array) => void) => fetchFile(locate(`${name}?${files.version}`), signal, onPiece);
  const progress = (bytes: Uint8Array) => sizeOf(bytes) && options.progress(bytes.length, sizeOf(bytes));
  try {
    const [instance, first] = await Promise.all([get(files.module).then(compile), withScene && get(files.scene, progress)]);
    const solver = new Solver(instance, files.version);
    if (first && first.length !== sizeOf(first)) throw new Error('the baked scene is not whole');
    if (first) solver.setScene(first);
    return solver;
  } catch (error) {
    if (error instanceof HoldfastError) throw error;
    throw new HoldfastError('solver', `cannot fetch the solver from ${locate('').host}: ${(error as Error).message}`, true);
  }
}
