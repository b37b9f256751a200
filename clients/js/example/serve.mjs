// Bundles the example and serves it on loopback. Usage: node serve.mjs [PORT]

import { fileURLToPath } from 'node:url';
import { context } from 'esbuild';

const folder = fileURLToPath(new URL('.', import.meta.url));
const bundler = await context({
  entryPoints: [`${folder}main.js`],
  bundle: true,
  format: 'esm',
  // The bundle stays in memory. With no tsconfig, "holdfast-client" is the built package, as it is in your project.
  outdir: folder,
  write: false,
  tsconfigRaw: {},
});
const { port } = await bundler.serve({ servedir: folder, host: '127.0.0.1', port: Number(process.argv[2] ?? 8000) });
console.log(`http://127.0.0.1:${port}/`);
