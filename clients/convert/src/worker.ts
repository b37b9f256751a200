// The page's worker: it is sent files, and answers with its progress and then a GLB or an error.

import { convert } from './convert.js';
import { findDropped } from './find-file.js';
import type { Bytes } from './model-file.js';
import type { Converted, ConvertError, Progress } from './types.js';

export type Reply = Progress | Converted | Pick<ConvertError, 'code' | 'message' | 'file'>;

const reply = (message: Reply, ...transfer: Transferable[]) => postMessage(message, { transfer });

async function library(name: string, progress: (fraction: number) => void): Promise<Bytes> {
  const response = await fetch(new URL(name, location.href));
  if (!response.ok) throw new Error(`${name}: status ${response.status}`);
  const total = Number(response.headers.get('Content-Length')) || Infinity;
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      progress(Math.min((received += chunk.length) / total, 1));
      next.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(response.body!.pipeThrough(counter)).arrayBuffer());
}

onmessage = ({ data: files }: MessageEvent<File[]>) =>
  convert(files, { library, progress: reply, find: (model, path) => findDropped(files, model, path) }).then(
    (result) => reply(result, result.glb.buffer),
    ({ code, message, file }: ConvertError) => reply({ code, message, file }),
  );
