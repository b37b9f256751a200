// The SDK as its users get it: packed, installed in an empty project, and small.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { inRepository, manifestIn, NEWEST_THREE, projectFor, publishCheckout } from '../support/npm.mjs';
import { programPath, startServer } from '../support/server.mjs';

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

test('`npm pack` where nothing is built gives a package that installs, checks as strict TypeScript and runs', async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const checkout = projectFor(t);
  await checkout.run('git', 'clone', await publishCheckout(t), '.');
  symlinkSync(inRepository('node_modules'), checkout.path('node_modules')); // Spares the build its `npm ci`.
  const project = projectFor(t, { 'package.json': { type: 'module' }, 'walk.ts': PROGRAM.replace('SERVER', server.roomUrl('packed')) });
  const packed = await checkout.run('sh', '-c', 'cd clients/js && npm pack --silent');
  await project.run('npm', 'install', checkout.path(`clients/js/${packed.trim()}`), `three@${NEWEST_THREE}`);
  assert.deepEqual(readdirSync(project.path('node_modules/holdfast-client')).sort(), ['LICENSE', 'README.md', 'dist', 'package.json']);
  const hands = readFileSync(project.path('node_modules/holdfast-client/dist/three/hand-files.js'), 'utf8');
  assert.ok(hands.includes(readFileSync(inRepository('node_modules/@webxr-input-profiles/assets/LICENSE.md'), 'utf8').trim()));
  assert.doesNotMatch(hands, /^import /m);

  await project.run(inRepository('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', '--skipDefaultLibCheck', 'walk.ts');
  assert.equal(await project.run(process.execPath, 'walk.js'), '-0.8 http://127.0.0.1/vr/api/rooms/a/recordings/b\n');
  assert.equal(await project.run(process.execPath, '--input-type=module', '--eval', "console.log((await import('holdfast-client/three')).World.name)"), 'World\n');
});

test("the repository's package.json, which npm reads from a git URL, describes the same package", () => {
  const [root, sdk] = ['.', 'clients/js'].map(manifestIn);
  for (const key of ['name', 'version', 'type', 'engines', 'browser', 'dependencies', 'peerDependencies', 'peerDependenciesMeta']) assert.deepEqual(root[key], sdk[key], key);
  assert.equal(JSON.stringify(root.exports), JSON.stringify(sdk.exports).replaceAll('./dist/', './clients/js/dist/'));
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
