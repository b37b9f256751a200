// The SDK as its users get it: packed, installed in an empty project, and small.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { programPath, startServer } from './support/server.mjs';
import { sceneFolder } from './support/server-scenes.mjs';

const run = promisify(execFile);
const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const PROGRAM = `
import { connect, type View } from 'holdfast-client';
import { recordingUrl } from 'holdfast-client/replay';

const room = await connect('SERVER');
room.on('touch', ({ hand }) => hand.toUpperCase());
for (let frame = 0; frame < 10; frame++) room.input({ head: [0, 1.6, 0, 0, 0, 0, 1], move: [0, -3], dt: 0.1 });
const view: View = room.view();
console.log(view.you.feet[2].toFixed(1), recordingUrl('a', 'b', 'ws://127.0.0.1/vr/').href);
room.close();
`;

test('`npm pack` gives a package that installs, checks as strict TypeScript and runs in an empty project', async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const project = sceneFolder({ 'package.json': { type: 'module' }, 'walk.ts': PROGRAM.replace('SERVER', server.roomUrl('packed')) });
  t.after(project.remove);
  const inProject = (program, ...args) => run(program, args, { cwd: project.path('') });

  // Its dependencies are packed from this checkout's copies, so that the test needs no network.
  const { dependencies } = JSON.parse(readFileSync(inRepository('clients/js/package.json')));
  const folders = ['clients/js', ...Object.keys(dependencies).map((name) => `node_modules/${name}`)];
  await inProject('npm', 'pack', '--ignore-scripts', ...folders.map(inRepository));
  const packages = readdirSync(project.path('')).filter((name) => name.endsWith('.tgz'));
  await inProject('npm', 'install', '--offline', '--no-audit', '--no-fund', ...packages.map(project.path));
  assert.deepEqual(readdirSync(project.path('node_modules/holdfast-client')).sort(), ['LICENSE', 'README.md', 'dist', 'package.json']);
  const hands = readFileSync(project.path('node_modules/holdfast-client/dist/three/hand-files.js'), 'utf8');
  assert.ok(hands.includes(readFileSync(inRepository('node_modules/@webxr-input-profiles/assets/LICENSE.md'), 'utf8').trim()));
  assert.doesNotMatch(hands, /^import /m);

  await inProject(inRepository('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', '--skipDefaultLibCheck', 'walk.ts');
  assert.equal((await inProject(process.execPath, 'walk.js')).stdout, '-0.8 http://127.0.0.1/vr/api/rooms/a/recordings/b\n');
});

test('the SDK and its WebAssembly are under 150 KB gzipped, with none of the replay in them', async (t) => {
  const { outputFiles } = await build({
    entryPoints: [inRepository('clients/js/dist/index.js')],
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  const [script, module] = [outputFiles[0].contents, readFileSync(programPath('solver/solver.wasm'))].map((bytes) => gzipSync(bytes).length);
  t.diagnostic(`${script} bytes of JavaScript and ${module} of WebAssembly`);
  assert.ok(script + module < 150_000);
  assert.doesNotMatch(outputFiles[0].text, /chunks/);
});
