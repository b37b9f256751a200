// A file is asked for only once in a visit, so a moment without a network must not leave a wall unseen.

const RETRY_SECONDS = [0.25, 1, 3, 8];
const STALL_SECONDS = 30;

/** The server has answered that it does not have the file, or will not give it. */
export class Refusal extends Error {}

/** Of all downloads, since one may wait long for its turn behind others that are going well. */
let piecesReceived = 0;

/** Counts its own ticks, so that time in which the page was busy is no stall. Returns the function that ends the watch. */
function watchForStall(onStall: () => void): () => void {
  let [seen, quiet] = [piecesReceived, 0];
  const timer = setInterval(() => {
    [seen, quiet] = [piecesReceived, seen === piecesReceived ? quiet + 1 : 0];
    if (quiet >= STALL_SECONDS) onStall();
  }, 1000);
  return () => clearInterval(timer);
}

async function fetchOnce(url: string, signal: AbortSignal, progress?: (fraction: number) => void): Promise<ArrayBuffer> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new (response.status >= 500 || [408, 429].includes(response.status) ? Error : Refusal)(`HTTP status ${response.status}`);
  const total = Number(response.headers.get('Content-Length'));
  const [reader, pieces] = [response.body!.getReader(), [] as Uint8Array[]];
  let loaded = 0;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    piecesReceived++;
    pieces.push(piece.value);
    loaded += piece.value.length;
    if (total > 0) progress?.(Math.min(loaded / total, 1));
  }
  const whole = new Uint8Array(loaded);
  pieces.reduce((offset, piece) => (whole.set(piece, offset), offset + piece.length), 0);
  return whole.buffer;
}

export async function download(url: string, progress?: (fraction: number) => void): Promise<ArrayBuffer> {
  for (let tries = 0; ; tries++) {
    const stall = new AbortController();
    const endWatch = watchForStall(() => stall.abort());
    try {
      return await fetchOnce(url, stall.signal, progress);
    } catch (error) {
      if (stall.signal.aborted) throw new Error(`nothing has arrived for ${STALL_SECONDS} s`);
      if (error instanceof Refusal || tries === RETRY_SECONDS.length) throw error;
    } finally {
      endWatch();
    }
    await new Promise((resolve) => setTimeout(resolve, 1000 * RETRY_SECONDS[tries]));
  }
}
