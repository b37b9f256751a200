// The three.js adapter on a network that fails. The test owns the clock and plays the server.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { RENDERER } from './support/browser-globals.mjs';
import { MeshLoader } from '../../../clients/js/dist/three/index.js';
import { Gltf } from './support/gltf-builder.mjs';

/** Loads a wall whose buffer is a file, for which `answer(tries, bytes, signal, headers)` gives each response. */
async function load(t, answer) {
  const [gltf, problems, tickers] = [new Gltf(), [], new Set()];
  const bytes = gltf.detach(0, 'wall.bin');
  let [tries, seconds, outcome] = [0, 0, undefined];
  t.mock.method(globalThis, 'fetch', async (url, { signal, headers }) => answer(++tries, bytes, signal, headers));
  t.mock.method(globalThis, 'setTimeout', (callback) => callback());
  t.mock.method(globalThis, 'setInterval', (callback) => (tickers.add(callback), callback));
  t.mock.method(globalThis, 'clearInterval', (callback) => tickers.delete(callback));
  const loader = new MeshLoader(RENDERER, { missing: (problem) => problems.push(problem) });
  loader.parse(new TextEncoder().encode(JSON.stringify(gltf.with())).buffer, 'http://127.0.0.1/a.gltf').then(() => (outcome = 'drawn'), () => (outcome = 'failed'));
  for (; (await turn(), !outcome); seconds++) for (const tick of tickers) tick();
  return { outcome, problems, tries, seconds };
}

const cutShort = (bytes, init) => new Response(new ReadableStream({ start: (stream) => stream.enqueue(bytes.subarray(0, 8)), pull: (stream) => stream.error(new Error('cut')) }), init);

test('a buffer that fails for a while is fetched again', async (t) => {
  const { outcome, problems, tries } = await load(t, (count, bytes) => [cutShort(bytes), new Response('', { status: 503 }), new Response(bytes)][count - 1]);
  assert.deepEqual([outcome, problems, tries], ['drawn', [], 3]);
});

test('one that is cut again and again goes on from where it was', async (t) => {
  const starts = [];
  const { outcome, problems } = await load(t, (count, bytes, signal, { Range = '=0' }) => {
    const start = parseInt(Range.split('=')[1]);
    starts.push(start);
    const init = start ? { status: 206, headers: { ETag: '"a"' } } : { headers: { ETag: 'W/"a"' } };
    return count < 4 ? cutShort(bytes.subarray(start), init) : count < 7 ? new Response('', { status: 503 }) : new Response(bytes.subarray(start), init);
  });
  assert.deepEqual([outcome, problems, starts], ['drawn', [], [0, 8, 16, 24, 24, 24, 24]]);
});

test('one that has changed meanwhile starts again', async (t) => {
  const ranges = [];
  const { outcome } = await load(t, (count, bytes, signal, { Range }) => {
    ranges.push(Range);
    if (count === 1) return cutShort(new Uint8Array(9).fill(255), { headers: { ETag: '"a"' } });
    return new Response(Range ? bytes.subarray(8) : bytes, { status: Range ? 206 : 200, headers: { ETag: '"b"' } });
  });
  assert.deepEqual([outcome, ranges], ['drawn', [undefined, 'bytes=8-', undefined]]);
});

test('one that goes on failing is named', async (t) => {
  const { outcome, problems, tries } = await load(t, () => new Response('', { status: 502 }));
  assert.deepEqual([outcome, problems, tries], ['failed', ['Cannot show wall.bin: HTTP status 502'], 5]);
});

test('one that never arrives is given up', async (t) => {
  const { outcome, problems, seconds } = await load(t, (count, bytes, signal) => new Promise((resolve, reject) => signal.addEventListener('abort', reject)));
  assert.deepEqual([outcome, problems, seconds], ['failed', ['Cannot show wall.bin: nothing has arrived for 30 s'], 30]);
});
