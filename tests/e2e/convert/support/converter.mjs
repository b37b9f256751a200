// The converter as the page's worker runs it, but in this process.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { programPath } from '../../support/server.mjs';

const { outputFiles: [bundle] } = await build({
  stdin: {
    resolveDir: fileURLToPath(new URL('../../../../clients/convert/src', import.meta.url)),
    contents: "export * from './convert.ts'; export * from './find-file.ts'; export * from './glb.ts';",
  },
  bundle: true,
  format: 'esm',
  write: false,
  // The tests of `inspect` have IFC, whose library is slow to load.
  external: ['web-ifc'],
  plugins: [{ name: 'no IFC', setup: ({ onLoad }) => onLoad({ filter: /ifc\.ts$/ }, () => ({ contents: 'export const readIfc = 0' })) }],
});
const converter = await import(`data:text/javascript;base64,${Buffer.from(bundle.contents).toString('base64')}`);

export const { placeGlb, splitGlb } = converter;

/** `contents` has text or bytes by each file's path. */
export function convertDropped(contents) {
  const files = Object.entries(contents).map(([name, data]) => Object.assign(new Blob([data]), { name }));
  const library = async (name) => new Uint8Array(readFileSync(programPath(`convert/${name}`)));
  return converter.convert(files, { library, progress() {}, find: (model, path) => converter.findDropped(files, model, path) });
}
