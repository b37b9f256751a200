// The baked scene's parts over HTTP.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { connect } from '../../clients/js/dist/index.js';
import { addBuilding } from '../bench/buildings.mjs';
import { Mesh } from '../bench/shapes.mjs';
import { bearing, SECRET, signToken } from './support/credentials.mjs';
import { sendUntil } from './support/sdk.mjs';
import { sceneFolder } from './support/server-scenes.mjs';
import { serveFor } from './support/server.mjs';

const wing = () => addBuilding(new Mesh(), { columns: 24, rows: 2, detail: 4000 });

async function request(url, headers) {
  const [answer] = await once(get(url, { headers, agent: false }), 'response');
  return { status: answer.statusCode, headers: answer.headers, body: await buffer(answer) };
}

/** The addresses of the parts that a part names, and so on down. */
async function partsUnder(url, folder) {
  const names = (await request(url)).body.toString('latin1').matchAll(/(?<=\x11)[0-9a-f]{32}/g); // eslint-disable-line no-control-regex
  const found = [];
  for (const [name] of names) found.push(`${folder}${name}`, ...(await partsUnder(`${folder}${name}`, folder)));
  return found;
}

test('parts are named for their content, need the key, and keep their addresses through an edit to one room', async (t) => {
  const data = sceneFolder({});
  const server = await serveFor(t, { args: ['--data', data.path('data')], env: { HOLDFAST_SECRET: SECRET } });
  t.after(data.remove);
  const token = signToken({ room: '*', role: 'instructor' });
  const real = globalThis.fetch;
  const fetched = [];
  t.mock.method(globalThis, 'fetch', (url, init) => (fetched.push(String(url)), real(url, init)));

  async function upload(mesh, name) {
    assert.ok((await fetch(`${server.url}/api/scenes/wing`, { method: 'PUT', body: mesh.glb(), ...bearing(token) })).ok);
    const room = await connect(server.roomUrl(name), { token, scene: 'wing', timeout: 600 });
    t.after(() => room.close());
    await sendUntil(room, {}, () => fetched.at(-1).includes('/parts/'));
    const first = fetched.findLast((url) => url.includes('baked.bin'));
    const parts = await partsUnder(first, new URL('../parts/', first));
    assert.ok(parts.includes(fetched.at(-1)));
    room.close();
    return parts;
  }

  const before = await upload(wing(), 'a');
  const [plain, gzipped, rest] = await Promise.all([{}, { 'accept-encoding': 'gzip' }, { 'accept-encoding': 'gzip', range: 'bytes=100-' }].map((headers) => request(before[0], headers)));
  assert.equal(before[0].slice(-32), createHash('sha256').update(plain.body.subarray(32)).digest('hex').slice(0, 32));
  assert.equal(plain.headers['cache-control'], 'max-age=31536000, immutable');
  assert.deepEqual(gunzipSync(gzipped.body), plain.body);
  assert.deepEqual([rest.status, rest.body], [206, plain.body.subarray(100)]);
  for (const wrong of [before[0].slice(0, -1), `${before[0]}0`, before[0].replace('/wing/', '/workshop/'), before[0].replace(/scenes\/\w+/, `scenes/${'0'.repeat(32)}`)]) {
    assert.equal((await request(wrong)).status, 404, wrong);
  }

  const after = await upload(wing().part('cupboard').box([91, 92], [0, 2], [8, 8.5]), 'b');
  const kept = after.filter((url) => before.includes(url));
  t.diagnostic(`${kept.length} of ${after.length} parts are kept`);
  assert.ok(after.length > 30 && kept.length > 0.75 * after.length);
});
