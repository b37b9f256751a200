// The converter as a page uses it. The work is done by a worker, which is fetched only now.

import { ConvertError, type Converted, type Progress } from './types.js';
import type { Reply } from './worker.js';

export { placeGlb } from './glb.js';
export { ConvertError, isModel, MODEL_EXTENSIONS, type Converted, type Progress } from './types.js';

export interface ConvertOptions {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

/** `files` are a model and whatever came with it, of which only those that it names are read. A `name` may have folders. */
export function convertFiles(files: readonly File[], { onProgress, signal }: ConvertOptions = {}): Promise<Converted> {
  const worker = new Worker(new URL('convert/worker.js', document.baseURI), { type: 'module' });
  return new Promise<Converted>((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => reject(signal.reason as Error));
    worker.onerror = () => reject(new ConvertError('unavailable', 'The converter could not be loaded; check the connection, and try again'));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ('step' in data) onProgress?.(data);
      else if ('glb' in data) resolve(data);
      else reject(new ConvertError(data.code, data.message, data.file));
    };
    worker.postMessage(files);
  }).finally(() => worker.terminate());
}
