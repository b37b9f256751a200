// Textures, in the formats that a browser draws.

import { zlibSync, gzipSync } from 'three/addons/libs/fflate.module.js';
import { TGALoader } from 'three/addons/loaders/TGALoader.js';
import { latin1, someOf, type Bytes, type Source } from './model-file.js';
import { baseNameOf, extensionOf } from './types.js';

export interface Image {
  bytes: Uint8Array;
  type: string;
}

const SIGNATURES = { png: /^.PNG/s, jpeg: /^\xff\xd8\xff/, webp: /^RIFF....WEBP/s, avif: /^....ftypavi/s, gif: /^GIF8/, bmp: /^BM/, ktx2: /^.KTX 20/s };
const EIGHT_BIT_RGBA = [8, 6, 0, 0, 0];

const word = (value: number) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 0xff);

function pngChunk(type: string, contents: ArrayLike<number>): Bytes {
  const chunk = new Uint8Array(12 + contents.length);
  chunk.set([...word(contents.length), ...new TextEncoder().encode(type)]);
  chunk.set(contents, 8);
  // A gzip stream's trailer has the same checksum, with its bytes the other way round.
  chunk.set(gzipSync(chunk.subarray(4, -4), { level: 0 }).slice(-8, -4).reverse(), 8 + contents.length);
  return chunk;
}

async function tgaToPng(tga: Bytes): Promise<Bytes> {
  const { data, width, height } = new TGALoader().parse(tga.slice().buffer) as { data: Uint8Array; width: number; height: number };
  const stride = 4 * width;
  const rows = new Uint8Array(height * (1 + stride));
  for (let y = 0; y < height; y++) rows.set(data.subarray(y * stride, (y + 1) * stride), y * (1 + stride) + 1);
  const chunks = [pngChunk('IHDR', [...word(width), ...word(height), ...EIGHT_BIT_RGBA]), pngChunk('IDAT', zlibSync(rows)), pngChunk('IEND', [])];
  return new Uint8Array(await new Blob([Uint8Array.of(0x89), 'PNG\r\n\x1a\n', ...chunks]).arrayBuffer());
}

/** The images of one model, each read once. */
export class Images {
  readonly #known = new Map<string, Image | undefined>();
  readonly #missing: string[] = [];
  readonly #unreadable: string[] = [];

  constructor(private readonly source: Source) {}

  /** `embedded` has its bytes, if they are in the model itself. */
  async get(path: string, embedded?: Bytes): Promise<Image | undefined> {
    if (this.#known.has(path)) return this.#known.get(path);
    const bytes = embedded ?? (await this.source.companion(path));
    const image = bytes && (await this.#recognise(path, bytes));
    if (!image) (bytes ? this.#unreadable : this.#missing).push(baseNameOf(path));
    this.#known.set(path, image);
    return image;
  }

  /** Warns of those that the model has to do without. */
  report(): void {
    if (this.#missing.length > 0) this.source.warn(`it is drawn without ${someOf(this.#missing)}, which did not come with it`);
    if (this.#unreadable.length > 0) this.source.warn(`it is drawn without ${someOf(this.#unreadable)}; save its textures as PNG or JPEG`);
  }

  async #recognise(path: string, bytes: Bytes): Promise<Image | undefined> {
    const head = latin1(bytes.subarray(0, 12));
    const [format] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(head)) ?? [];
    if (format) return { bytes, type: `image/${format}` };
    return extensionOf(path) === '.tga' ? tgaToPng(bytes).then((png) => ({ bytes: png, type: 'image/png' }), () => undefined) : undefined;
  }
}
