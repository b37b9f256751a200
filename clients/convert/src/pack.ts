// Puts a glTF and the files that it names into one GLB. All else in it stays as it is.

import { unescapeUri } from '../../js/src/three/references.js';
import { decodeText } from '../../js/src/three/text.js';
import { Binary, isGlb, parseGltf, splitGlb, type BufferRange, type Gltf } from './glb.js';
import { Images } from './images.js';
import type { Bytes, Source } from './model-file.js';
import { badFile, baseNameOf, ConvertError } from './types.js';

const isFile = ({ uri }: { uri?: string }) => uri !== undefined && !uri.startsWith('data:');

async function readBuffer(source: Source, uri: string): Promise<Bytes> {
  if (!isFile({ uri })) return new Uint8Array(await (await fetch(uri)).arrayBuffer());
  const bytes = (await source.companion(unescapeUri(uri))) ?? (await source.companion(uri));
  const name = baseNameOf(unescapeUri(uri));
  if (!bytes) throw new ConvertError('missing_file', `it needs "${name}"; drop both files together, or their folder`, name);
  return bytes;
}

/** Buffer 0 becomes the GLB's own. One with no bytes, which stands in for compressed data, is kept after it. */
async function packBuffers(source: Source, json: Gltf, own: Uint8Array | undefined, binary: Binary): Promise<void> {
  const ranges = (json.bufferViews ?? []).flatMap((view) => [view, ...Object.values(view.extensions ?? {})]).filter((range): range is BufferRange => range.buffer !== undefined);
  const used = new Set(ranges.map(({ buffer }) => buffer));
  const kept: Gltf['buffers'] = [{ byteLength: 0 }];
  const places = new Map<number, { buffer: number; byteOffset: number }>();
  for (const [index, buffer] of (json.buffers ?? []).entries()) {
    if (!used.has(index)) continue;
    const { uri, ...rest } = buffer;
    const isFallback = JSON.stringify(rest).includes('"fallback":true');
    const bytes = isFallback ? undefined : uri !== undefined ? await readBuffer(source, uri) : index === 0 ? own : undefined;
    if (bytes && bytes.length < buffer.byteLength) throw badFile(`${isFile(buffer) ? `"${unescapeUri(uri!)}"` : 'a buffer'} is cut short; copy or export it again`);
    places.set(index, bytes ? binary.add(bytes.subarray(0, buffer.byteLength)) : { buffer: kept.push(rest) - 1, byteOffset: 0 });
  }
  for (const range of ranges) {
    const place = places.get(range.buffer);
    if (!place) throw badFile(`it has no buffer ${range.buffer}`);
    [range.buffer, range.byteOffset] = [place.buffer, place.byteOffset + (range.byteOffset ?? 0)];
  }
  json.buffers = kept;
}

/** Takes every use of these textures out of a material, and out of its extensions. */
function dropTextures(holder: object, lost: ReadonlySet<unknown>): void {
  for (const [key, value] of Object.entries(holder) as [string, { index?: unknown } | null][]) {
    if (key.endsWith('Texture') && lost.has(value?.index)) Reflect.deleteProperty(holder, key);
    else if (value && typeof value === 'object') dropTextures(value, lost);
  }
}

async function packImages(source: Source, json: Gltf, binary: Binary): Promise<void> {
  const images = new Images(source);
  const lost = new Set<unknown>();
  for (const [index, entry] of (json.images ?? []).entries()) {
    if (!isFile(entry)) continue;
    const image = await images.get(unescapeUri(entry.uri!));
    if (image) Object.assign(entry, { uri: undefined, mimeType: image.type, bufferView: (json.bufferViews ??= []).push(binary.add(image.bytes)) - 1 });
    else [entry.uri] = ['data:,', lost.add(index)];
  }
  images.report();
  type Texture = { source?: number; extensions?: Record<string, { source?: number }> };
  const textures = (json.textures ?? []) as Texture[];
  for (const { extensions = {} } of textures) for (const [name, { source }] of Object.entries(extensions)) if (lost.has(source)) delete extensions[name];
  const isLost = ({ source, extensions = {} }: Texture) => (source === undefined || lost.has(source)) && Object.keys(extensions).length === 0;
  dropTextures(json.materials ?? [], new Set(textures.flatMap((texture, index) => (isLost(texture) ? index : []))));
}

/** `warnings` is where those of `source` collect. */
export async function packGltf(source: Source, warnings: readonly string[]): Promise<Bytes> {
  const { json, binary: own } = isGlb(source.bytes) ? splitGlb(source.bytes) : { json: parseGltf(decodeText(source.bytes.buffer)), binary: undefined };
  if (isGlb(source.bytes) && ![...(json.buffers ?? []), ...(json.images ?? [])].some(isFile)) return source.bytes;
  const binary = new Binary();
  await packBuffers(source, json, own, binary);
  await packImages(source, json, binary);
  json.buffers![0].byteLength = binary.length;
  if (binary.length === 0) delete json.buffers;
  if (warnings.length > 0) json.asset.extras = { ...json.asset.extras, holdfast: { warnings } };
  return binary.toGlb(json);
}
