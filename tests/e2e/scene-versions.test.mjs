// A recording keeps the version of the scene that it was made on, whatever becomes of the scene's files.

import assert from 'node:assert/strict';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { deflateSync, inflateSync } from 'node:zlib';

import { decode, encode } from '@msgpack/msgpack';

import { apiOf, expect, named } from './support/api.mjs';
import { SECRET, signToken } from './support/credentials.mjs';
import { PlainClient } from './support/plain-client.mjs';
import { crc32 } from './support/recording-reader.mjs';
import { sceneFolder, WALLED_FLOOR, WEDGE } from './support/server-scenes.mjs';
import { eventually, serveFor } from './support/server.mjs';

const ALL = '/rooms/class/recordings';
const SOME_ID = '20260302-091407246-9f3a61c2';
const YARD = { world: [{ mesh: 'floor.obj' }], spawn: [{ position: [0, 0, 0] }], objects: [{ name: 'wedge', mesh: 'a+b.obj', position: [1, 0, 1] }] };
const fixture = (name) => new URL(`recordings/${name}`, import.meta.url);

/** The recording, with a header whose notes have no `scene_version`. */
function withoutVersion(file) {
  const [start, parts] = [12, 36];
  const end = parts + file.readUInt32LE(start + 12);
  const notes = decode(inflateSync(file.subarray(parts, end)));
  delete notes.scene_version;
  const packed = deflateSync(encode(notes));
  const shorter = Buffer.concat([file.subarray(0, parts), packed, file.subarray(end)]);
  const last = parts + packed.length + file.readUInt32LE(start + 16);
  shorter.writeUInt32LE(packed.length, start + 12);
  shorter.writeUInt32LE(crc32(shorter.subarray(start, start + 20)), start + 20);
  shorter.writeUInt32LE(last + 4 - start, last);
  return shorter;
}

function yardFor(t) {
  const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, 'annex.obj': WEDGE, 'a+b.obj': WEDGE, 'yard.json': YARD });
  let server;
  t.after(async () => (await server.stop('SIGKILL'), folder.remove()));
  const token = signToken({ role: 'instructor' });
  return {
    path: folder.path,
    kept: () => (existsSync(folder.path('data/scene-versions')) ? readdirSync(folder.path('data/scene-versions')) : []),
    plant(name, as) {
      mkdirSync(folder.path(`data/${as}/..`), { recursive: true });
      copyFileSync(fixture(name), folder.path(`data/${as}`));
    },
    /** One more mesh in `world` renumbers the objects' folders. */
    edit() {
      writeFileSync(folder.path('yard.json'), JSON.stringify({ ...YARD, world: [...YARD.world, { mesh: 'annex.obj' }] }));
      writeFileSync(folder.path('floor.obj'), `${WALLED_FLOOR}f 1 2 7\n`);
    },
    /** Kills the last server first. */
    async serve(scene = folder.path('yard.json')) {
      await server?.stop('SIGKILL');
      server = await serveFor(t, { args: ['--data', folder.path('data'), scene], env: { HOLDFAST_SECRET: SECRET } });
      const api = apiOf(server, token);
      async function record() {
        await PlainClient.join(server.roomUrl('class'), { token });
        const { id } = await expect(201, api('POST', ALL));
        await expect(200, api('POST', `${ALL}/${id}/stop`));
        return id;
      }
      /** What a replay would draw. */
      async function drawn(id) {
        const { welcome, scene_changed: changed } = await expect(200, api('GET', `${ALL}/${id}`));
        if (!welcome.scene.url) return undefined;
        const url = new URL(welcome.scene.url, server.url);
        const { world } = await (await fetch(url)).json();
        const meshes = await Promise.all([...world, named(welcome.objects, 'wedge')].map(async ({ mesh }) => (await fetch(new URL(mesh, url))).text()));
        return { url, changed, meshes };
      }
      return { api, record, drawn, stop: () => server.stop() };
    },
  };
}

describe('versions of a scene', { concurrency: true }, () => {
  test('a recording plays on its own version after edits, and the last one to be deleted frees it', async (t) => {
    const yard = yardFor(t);
    const first = await yard.serve();
    assert.deepEqual(yard.kept(), []);
    yard.edit();
    const old = [await first.record(), await first.record()];
    const baked = await (await fetch(new URL('baked.bin', (await first.drawn(old[0])).url))).arrayBuffer();

    await first.stop(); // After a kill, the room's last save might still have recording on.
    const second = await yard.serve();
    const newer = await second.record();
    const { url, ...drawn } = await second.drawn(old[0]);
    assert.deepEqual(drawn, { changed: false, meshes: [WALLED_FLOOR, WEDGE] });
    assert.deepEqual(await (await fetch(new URL('baked.bin', url))).arrayBuffer(), baked);
    assert.deepEqual((await second.drawn(newer)).meshes, [`${WALLED_FLOOR}f 1 2 7\n`, WEDGE, WEDGE]);
    const [, , key, name, version] = url.pathname.split('/');
    for (const folder of [`${name}/${version}`, `${'0'.repeat(32)}/${name}/${version}`, `${key}/other/${version}`, `${key}/${name}/${'0'.repeat(32)}`]) {
      assert.equal((await fetch(new URL(`/scenes/${folder}/scene.json`, url))).status, 404, folder);
    }

    const third = await yard.serve('workshop');
    await expect(204, third.api('DELETE', `${ALL}/${old[0]}`));
    await expect(204, third.api('DELETE', `${ALL}/${newer}`));
    await eventually(() => yard.kept().length === 1);
    assert.deepEqual([yard.kept(), (await third.drawn(old[1])).meshes], [[`${version}.hfs`], [WALLED_FLOOR, WEDGE]]);
    rmSync(yard.path(`data/recordings/class/${old[1]}.hfr`));
    await yard.serve();
    await eventually(() => yard.kept().length === 0);
  });

  test('a version that is lost or cut is written again while it is served, and otherwise the current one stands in', async (t) => {
    const yard = yardFor(t);
    const id = await (await yard.serve()).record();
    const file = yard.path(`data/scene-versions/${yard.kept()[0]}`);
    const whole = readFileSync(file);
    truncateSync(file, whole.length - 1);
    await yard.serve();
    await eventually(() => readFileSync(file).equals(whole));

    truncateSync(file, whole.length - 1);
    yard.edit();
    const { changed, meshes } = await (await yard.serve()).drawn(id);
    assert.deepEqual([changed, meshes.length, meshes.at(-1)], [true, 3, WEDGE]);
  });

  test('a recording that names no version gets the one with its layout', async (t) => {
    const yard = yardFor(t);
    const id = await (await yard.serve()).record();
    const path = yard.path(`data/recordings/class/${id}.hfr`);
    writeFileSync(path, withoutVersion(readFileSync(path)));
    rmSync(yard.path('data/scene-versions'), { recursive: true });
    await yard.serve();
    await eventually(() => yard.kept().some((name) => name.endsWith('.hfs')));
    yard.edit();
    assert.deepEqual((await (await yard.serve()).drawn(id)).meshes, [WALLED_FLOOR, WEDGE]);
  });

  test('a kept version of format 1 opens', async (t) => {
    const yard = yardFor(t);
    yard.plant('1-yard.hfr', `recordings/class/${SOME_ID}.hfr`);
    yard.plant('1-yard.hfs', 'scene-versions/39e8a705877329003f6b716421142a46.hfs');
    assert.deepEqual((await (await yard.serve('workshop')).drawn(SOME_ID)).meshes, [WALLED_FLOOR, WEDGE]);
  });
});
