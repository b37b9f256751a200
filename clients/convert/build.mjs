// Builds the converter: a page's worker and the libraries into FOLDER, and one script for Node.js. Usage: node build.mjs FOLDER SCRIPT

import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const [outdir, outfile] = process.argv.slice(2);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const library = (path) => here(`../../node_modules/${path}`);

const NOTICES = [
  ['web-ifc (https://github.com/ThatOpen/engine_web-ifc), which reads IFC', 'web-ifc/LICENSE.md'],
  ['occt-import-js (https://github.com/kovacsv/occt-import-js), which reads STEP, as occt-import-js.js and occt-import-js.wasm', 'occt-import-js/dist/license.occt-import-js.txt'],
  ['Open CASCADE Technology (https://dev.opencascade.org), within occt-import-js.wasm', 'occt-import-js/dist/license.occt.txt'],
  ['three.js (https://threejs.org), with its copy of fflate (MIT, Arjun Barrett)', 'three/LICENSE'],
];

const options = {
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
  banner: { js: '/*! The licences of the libraries are in convert/licences.txt. */' },
  // Each library then runs as it does in a browser, so one copy serves both. The FBX loader sizes its cameras by a window.
  define: { process: 'undefined', 'window.innerWidth': '1', 'window.innerHeight': '1' },
};
await build({ ...options, entryPoints: [here('src/worker.ts')], outdir, splitting: true });
await build({ ...options, entryPoints: [here('src/cli.ts')], outfile, external: ['node:*'] });
await build({ ...options, entryPoints: [library('occt-import-js/dist/occt-import-js.js')], outdir, external: ['fs', 'path', 'crypto'] });

copyFileSync(library('web-ifc/web-ifc.wasm'), join(outdir, 'web-ifc.wasm'));
copyFileSync(library('occt-import-js/dist/occt-import-js.wasm'), join(outdir, 'occt-import-js.wasm'));
writeFileSync(join(outdir, 'licences.txt'), NOTICES.map(([name, file]) => `The converter includes ${name}:\n\n${readFileSync(library(file), 'utf8')}`).join('\n\n'));
