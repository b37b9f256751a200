// A stranger's scene, in the folder that also has the secret, the TLS key and the store.

import assert from 'node:assert/strict';
import { copyFileSync, linkSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { makeCertificate, SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { getOnce } from './support/refusals.mjs';
import { sceneFolder, WALLED_FLOOR } from './support/server-scenes.mjs';
import { runHoldfast, serveFor } from './support/server.mjs';

const PNG = Buffer.from('89504e470d0a1a0a', 'hex');
const FLOOR = Buffer.from(new Float32Array([-9, 0, -9, 0, 0, 9, 9, 0, -9]).buffer);

/** A floor from the first of `buffers`. Each has a view and an accessor. */
const gltfOf = (buffers, images = []) => ({
  asset: { version: '2.0' },
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: Object.fromEntries(buffers.map((_, i) => [i ? `_EXTRA${i}` : 'POSITION', i])) }] }],
  accessors: buffers.map((_, bufferView) => ({ bufferView, componentType: 5126, count: 3, type: 'VEC3' })),
  bufferViews: buffers.map((_, buffer) => ({ buffer, byteLength: FLOOR.length })),
  buffers: buffers.map((uri) => ({ uri, byteLength: FLOOR.length })),
  images: images.map((uri) => ({ uri })),
});

test("no name or link gets the server's own files to a guest, at the start or later", async (t) => {
  const own = ['secret', 'tls.key', 'rooms/rooms.db', 'rooms/events.db'];
  const links = own.flatMap((_, i) => ['png', 'bin', 'mtl'].map((extension) => `link${i}.${extension}`));
  const named = [...own, ...links];
  const folder = sceneFolder({
    secret: `${SECRET}\n`,
    'a.gltf': gltfOf(['floor.bin', ...named], ['maps/good.png', 'other.png', ...named]),
    'b.gltf': gltfOf(['floor.bin'], named),
    'c.obj': `${['good.mtl', ...named].map((name) => `mtllib ${name}\n`).join('')}${WALLED_FLOOR}`,
    'good.mtl': 'newmtl good\n',
    'd.obj': `mtllib maps.mtl\n${WALLED_FLOOR}`,
    'maps.mtl': `newmtl a\n${named.map((name) => `map_Kd ${name}\n`).join('')}`,
    'site.json': { world: ['a.gltf', 'b.gltf', 'c.obj', 'd.obj'].map((mesh) => ({ mesh })) },
  });
  t.after(folder.remove);
  mkdirSync(folder.path('maps'));
  for (const name of ['maps/good.png', 'other.png']) writeFileSync(folder.path(name), PNG);
  writeFileSync(folder.path('floor.bin'), FLOOR);
  for (const link of links) symlinkSync(own[link[4]], folder.path(link));
  const { cert, key, pem: ca } = makeCertificate(folder.path('tls'), 'files');
  const args = ['--secret-file', folder.path('secret'), '--tls-cert', cert, '--tls-key', key, '--data', folder.path('rooms'), folder.path('site.json')];
  await (await serveFor(t, { args })).stop(); // Now there is a store.

  const server = await serveFor(t, { args });
  const { welcome } = await PlainClient.join(server.roomUrl('guests'), { token: signToken() }, { ca });
  const get = (file) => getOnce(new URL(`files/${file}`, server.url + welcome.scene.url), { ca });
  for (const mesh of [0, 1, 2, 3]) for (const name of named) assert.equal((await get(`${mesh}/${name}`)).status, 404, `${mesh}/${name}`);

  const swaps = {
    '0/floor.bin': (path) => symlinkSync('secret', path),
    '0/other.png': (path) => copyFileSync(key, path),
    '2/good.mtl': (path) => linkSync(folder.path('secret'), path),
    '2/c.obj': (path) => copyFileSync(folder.path('rooms/rooms.db'), path),
    '0/maps/good.png': () => {
      renameSync(folder.path('maps'), folder.path('.private'));
      writeFileSync(folder.path('.private/good.png'), Buffer.concat([PNG, Buffer.from('private')]));
      symlinkSync('.private', folder.path('maps'));
    },
  };
  for (const [file, swap] of Object.entries(swaps)) {
    const { status, text } = await get(file);
    assert.equal(status, 200, file);
    rmSync(folder.path(file.slice(2)));
    swap(folder.path(file.slice(2)));
    assert.equal((await get(file)).text, text, file);
  }
});

test('a secret in binary, which could be any buffer, is known as the file that it is', (t) => {
  const folder = sceneFolder({ 'a.gltf': gltfOf(['floor.bin']) });
  t.after(folder.remove);
  writeFileSync(folder.path('secret'), FLOOR);
  linkSync(folder.path('secret'), folder.path('floor.bin'));
  const { status, stderr } = runHoldfast(['serve', '--secret-file', folder.path('secret'), folder.path('a.gltf')]);
  assert.equal(status, 2);
  assert.match(stderr, /floor\.bin, which is one of the server's keys/);
});
