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

/** What has arrived of one version of a file. */
interface Received {
  pieces: Uint8Array[];
  loaded: number;
  total: number;
  etag?: string;
}

const nothing = (): Received => ({ pieces: [], loaded: 0, total: 0 });

/** Asks for what is still missing. It compares the versions itself, since `If-Range` would need a preflight. */
async function open(url: string, signal: AbortSignal, received: Received): Promise<Response> {
  const resumes = received.loaded > 0 && received.etag;
  const response = await fetch(url, { signal, headers: resumes ? { Range: `bytes=${received.loaded}-` } : {} });
  const { status, headers } = response;
  const etag = headers.get('ETag')?.replace(/^W\//, '');
  if (resumes && (status === 416 || (status === 206 && etag !== received.etag))) {
    await response.body?.cancel();
    return open(url, signal, Object.assign(received, nothing()));
  }
  if (!response.ok) throw new (status >= 500 || [408, 429].includes(status) ? Error : Refusal)(`HTTP status ${status}`);
  if (status !== 206) Object.assign(received, nothing(), { etag, total: Number(headers.get('Uncompressed-Length') ?? headers.get('Content-Length')) });
  return response;
}

async function fetchRest(url: string, signal: AbortSignal, received: Received, progress?: (fraction: number) => void): Promise<ArrayBuffer> {
  const reader = (await open(url, signal, received)).body!.getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    piecesReceived++;
    received.pieces.push(piece.value);
    received.loaded += piece.value.length;
    if (received.total > 0) progress?.(Math.min(received.loaded / received.total, 1));
  }
  const whole = new Uint8Array(received.loaded);
  received.pieces.reduce((offset, piece) => (whole.set(piece, offset), offset + piece.length), 0);
  return whole.buffer;
}

/** A download that is cut goes on from there, for as long as each few tries get further. */
export async function download(url: string, progress?: (fraction: number) => void): Promise<ArrayBuffer> {
  const received = nothing();
  for (let tries = 0, furthest = 0; ; tries++) {
    const stall = new AbortController();
    const endWatch = watchForStall(() => stall.abort());
    try {
      return await fetchRest(url, stall.signal, received, progress);
    } catch (error) {
      if (received.loaded > furthest) [furthest, tries] = [received.loaded, 0];
      else if (stall.signal.aborted) throw new Error(`nothing has arrived for ${STALL_SECONDS} s`);
      else if (error instanceof Refusal || tries === RETRY_SECONDS.length) throw error;
    } finally {
      endWatch();
    }
    await new Promise((resolve) => setTimeout(resolve, 1000 * RETRY_SECONDS[tries]));
  }
}
