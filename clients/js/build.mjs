// Builds the package into dist/, with Node.js and npm alone. npm runs this when it packs the
// package or installs it from git, and so does `make sdk`. Arguments go to tsc.

import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
// What `npm pack --json` prints is read by programs, so nothing is added to it.
const node = (...args) => execFileSync(process.execPath, args, { cwd: path('../..'), stdio: ['ignore', 2, 2] });

// A fresh checkout has no tools yet. The flags undo any that the outer npm passes down.
if (!existsSync(path('../../node_modules/typescript'))) {
  node(process.env.npm_execpath, 'ci', '--include=dev', '--include=optional', '--ignore-scripts', '--no-dry-run', '--no-global', '--no-audit', '--no-fund');
}

rmSync(path('dist'), { recursive: true, force: true });
node(path('../../node_modules/typescript/bin/tsc'), '--project', path('.'), ...process.argv.slice(2));

// The hands' meshes are embedded in a script, which then has to carry their licence.
const licence = readFileSync(path('../../node_modules/@webxr-input-profiles/assets/LICENSE.md'), 'utf8').trim();
const { build } = await import('esbuild');
await build({
  entryPoints: [path('src/three/hand-files.ts')],
  outdir: path('dist/three'),
  bundle: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.glb': 'binary' },
  banner: { js: `/*! The hand meshes are from @webxr-input-profiles/assets.\n\n${licence}\n*/` },
});
