// A mesh may name a file on any site. Fetching it would tell that site who is looking, and when.

import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';

/** A hidden name, which no server has. */
const BLOCKED_URL = '.elsewhere';

/** `reference` as it is, unless it leads away from the site of `base`, which has the mesh. */
export function sameOriginUrl(reference: string, base: string): string {
  try {
    return new URL(reference, base).origin === new URL(base).origin ? reference : BLOCKED_URL;
  } catch {
    return BLOCKED_URL;
  }
}

/** Has the loader fetch buffers and images from the glTF's own site alone. */
export function sameOriginPlugin({ json, options }: GLTFParser): GLTFLoaderPlugin {
  const { buffers = [], images = [] } = json as Record<string, ({ uri?: unknown } | null)[] | undefined>;
  for (const file of [...buffers, ...images]) {
    if (typeof file?.uri === 'string' && !/^data:/i.test(file.uri)) file.uri = sameOriginUrl(file.uri, options.path);
  }
  return { name: 'holdfast_own_files' };
}
