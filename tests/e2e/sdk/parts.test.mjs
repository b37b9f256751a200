// Prediction in scenes that are too large for their first part.

import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { after } from 'node:test';
import { Solver } from '../../../clients/js/dist/predict/solver.js';
import { addBuilding } from '../../bench/buildings.mjs';
import { Mesh } from '../../bench/shapes.mjs';
import { act, gap, HEAD, near, next, settle, sleep, until } from '../support/sdk.mjs';
import { bareHand, controller, take } from '../support/sdk-hands.mjs';
import { sceneFolder } from '../support/server-scenes.mjs';
import { PIECE_BYTES, responseFrom } from './support/network.mjs';
import { useSimulation } from './support/simulation.mjs';

// Doorways line up along z = WAY, from the spawn to the wall at x = 120. In the last room are a statue with a `box`
// collider, an urn on the table, and a climbable screen in a layer, which ends the way at x = 117.
const WAY = 6.15;
const URN = [118, 0.751, 8.7];
const wing = {
  world: [
    { mesh: 'wing.glb' },
    { mesh: 'statue.glb', position: [116, 0, 9], collider: 'box' },
    { mesh: 'screen.glb', position: [117, 0, 5.6], layer: 'screen', climb: true },
  ],
  spawn: [{ position: [2, 0, WAY] }],
  objects: [{ name: 'urn', mesh: 'statue.glb', position: URN, scale: 0.12 }],
};
// Over a million triangles, which is more than the module keeps, in 14 copies of one hall.
const street = { world: Array.from({ length: 14 }, (_, i) => ({ mesh: 'hall.glb', position: [10 * i, 0, 0] })), spawn: [{ position: [1, 0, 0] }] };
const hall = new Mesh().part('hall').sheet([0, 0, -3], [0, 0, 6], [10, 0, 0]).vase([3, 0, 1], 50_000).vase([8, 0, -1], 50_000);
const folder = sceneFolder({
  'wing.json': wing,
  'wing.glb': addBuilding(new Mesh(), { columns: 24, rows: 2, detail: 4000 }).glb(),
  'statue.glb': new Mesh().part('statue').vase([0, 0, 0], 1000).glb(),
  'screen.glb': new Mesh().part('screen').surface((u, v) => [0, 2.5 * v, 1.2 * u], 20, 20).glb(),
  'street.json': street,
  'hall.glb': hall.glb(),
});
after(folder.remove);
const { test, joinNewRoom, proxy } = useSimulation({ scenes: [folder.path('wing.json'), folder.path('street.json')] });

// While `audit` is a list, every input asks for the server's whole state, and it gets whether the hashes agreed.
let audit, memory;
const { frame, receive } = Solver.prototype;
Object.assign(Solver.prototype, {
  frame(given, ...rest) {
    return frame.call(this, { ...given, restate: !!audit }, ...rest);
  },
  receive(packed) {
    const result = receive.call(this, packed);
    if (result[1].restated_hash !== undefined) audit?.push(result[1].predicted_hash === result[1].restated_hash);
    return result;
  },
});

async function assertSameBits(story) {
  const agreed = (audit = []);
  await story().finally(() => (audit = undefined));
  assert.ok(agreed.length >= 10, `${agreed.length} hashes`);
  assert.ok(agreed.every(Boolean));
}

/** Joins over 100 ms of round trip. `answer(url, init, serve)` stands between the user and each part but the first. */
async function joinThrough(answer = (url, init, serve) => serve(), options = {}) {
  const fetched = [];
  function fetch(server, url, init) {
    if (!url.pathname.includes('/parts/')) return server.fetch(url);
    fetched.push(url.pathname);
    return answer(url, init, () => server.fetch(url));
  }
  const via = proxy({ fetch }, { roundTrip: 100 });
  const [room] = await joinNewRoom({ via, role: 'instructor', ...options });
  return { room, fetched, via };
}

/** As joinThrough, but no part comes until `release`. */
async function joinWithoutParts() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return { ...(await joinThrough((url, init, serve) => released.then(serve))), release };
}

const cutAfter = (bytes) => new ReadableStream({ start: (stream) => stream.enqueue(bytes), pull: (stream) => stream.error(new TypeError('terminated')) });
const hands = (t) => ({ left: bareHand('left', [-0.2, 1.2 + 0.1 * Math.sin(40 * t), -0.3]) });
const runEast = (room, seconds, watch) => act(room, seconds, (t) => ({ move: [5, 0], ...hands(t) }), { rate: 20, watch });

async function teleport(room, to) {
  await act(room, 0.3, () => ({}), { rate: 10 });
  await act(room, 0, () => ({ teleport: to }));
  await act(room, 0.3, () => ({}), { rate: 10 });
}

test("parts arrive ahead of a runner, each once, and give the server's bits", async () => {
  const { room, fetched } = await joinThrough();
  await runEast(room, 20, () => assert.ok(!room.stats.following));
  await assertSameBits(async () => {
    await runEast(room, 2.8);
    await room.command({ action: 'layer', name: 'screen', on: false });
    await teleport(room, [116.9, 0, 8]);
    await act(room, 1, () => ({ move: [-1, 1] }));
    await teleport(room, [URN[0], 0, URN[2] - 0.45]);
    const at = await take(room, [URN[0] + 0.03, URN[1] + 0.06, URN[2]]);
    await act(room, 0.5, (t) => ({ right: controller([at[0], at[1] + 0.1 * t, at[2]], 1) }));
  });
  assert.equal(room.view().you.right.holding, 1);
  assert.equal(room.stats.corrections, 0);
  assert.ok(fetched.length > 30, `${fetched.length} parts`);
  assert.equal(new Set(fetched).size, fetched.length);
});

test('where parts are missing the body follows the server, and neither falls nor passes a wall', async () => {
  const { room, release } = await joinWithoutParts();
  let east = 0;
  await room.command({ action: 'layer', name: 'screen', on: false });
  await runEast(room, 25, ({ you: { feet }, fade, grounded }) => {
    assert.ok(Math.abs(feet[1]) < 0.01 && grounded && fade === 0, `at ${feet}`);
    assert.ok(feet[0] > east - 0.01 && feet[0] < 119.75, `from ${east} to ${feet[0]}`);
    east = feet[0];
  });
  assert.ok(room.stats.following && east > 119.7);

  await act(room, 0.2, () => hands(0));
  const before = room.view().you;
  await act(room, 0, () => ({ head: [-0.1, 1.5, 0, ...HEAD.slice(3)], left: bareHand('left', [-0.3, 1.2, -0.3]) }));
  const { head, left } = room.view().you;
  near(head.slice(0, 3), [before.head[0] - 0.1, 1.5, before.head[2]], 0.01);
  assert.ok(before.left.wrist[0] - left.wrist[0] > 0.05, 'the hand answers in the same frame');

  assert.equal(room.raycast([118, 1, WAY], [1, 0, 0]), undefined);
  assert.deepEqual(room.checkTeleport([116, 0, WAY]), { missing: true, feet: [116, 0, WAY] });
  await teleport(room, [116, 0, WAY]);
  near(room.view().you.feet, [116, 0, WAY], 0.01);

  release();
  await until(() => (room.input({ head: HEAD }), !room.stats.following));
  await act(room, 1, () => ({}));
  await assertSameBits(() => runEast(room, 2));
  assert.equal(room.stats.corrections, 0);
});

test('an object is taken and carried while its mesh is missing', async () => {
  const { room } = await joinWithoutParts();
  await room.command({ action: 'move_user', user: room.id, position: [URN[0], 0, URN[2] - 0.45], yaw: 0 });
  await act(room, 0.5, () => ({}));
  const corrections = room.stats.corrections;
  const at = await take(room, [URN[0] + 0.03, URN[1] + 0.06, URN[2]]);
  await act(room, 1.5, (t) => ({ right: controller([at[0], at[1] + 0.2 * t, at[2]], 1) }));
  assert.deepEqual([room.view().you.right.holding, room.stats.following, room.stats.corrections], [1, true, corrections]);
  assert.ok(room.view().objects.get(1)[1] > URN[1] + 0.15);
});

test('a ray through missing parts has no hit, and brings them before nearer ones', async () => {
  const { room, fetched } = await joinThrough();
  const cast = () => room.raycast([2, 1.5, WAY], [1, 0, 0], 200);
  assert.equal(cast(), undefined);
  await until(cast);
  near(cast().point, [117, 1.5, WAY], 1e-4);
  await until(() => cast().climb);
  const needed = fetched.length;
  await sleep(10_000);
  assert.ok(needed < fetched.length, `${needed} of ${fetched.length} parts`);
});

test('a part that is cut goes on from there, and one that is refused, spoilt or never answered is tried again', async () => {
  const [tries, starts] = [new Map(), []];
  const { room, via } = await joinThrough(async (url, init, serve) => {
    const bytes = await buffer((await serve()).body);
    const state = tries.get(url.pathname) ?? { kind: tries.size % 4, count: 0, sent: 0 };
    tries.set(url.pathname, state);
    const start = Number(/\d+/.exec(init.headers.Range) ?? 0);
    if (state.kind === 0) {
      starts.push(start === state.sent);
      const piece = bytes.subarray(start, (state.sent = start + PIECE_BYTES / 4));
      return new Response(state.sent < bytes.length ? cutAfter(piece) : piece, { status: start ? 206 : 200 });
    }
    if (state.count++ > 0 || tries.size > 8) return serve();
    if (state.kind === 1) return responseFrom(url, Buffer.alloc(0), { status: 503 });
    return state.kind === 2 ? responseFrom(url, Buffer.alloc(bytes.length, '<html>')) : new Promise(() => {});
  });
  await room.command({ action: 'move_user', user: room.id, position: [100, 0, WAY] });
  await sleep(1000);
  via.cut();
  await next(room, 'reconnect');
  await act(room, 25, () => ({}), { rate: 4 });
  await assertSameBits(() => runEast(room, 4));
  assert.ok(!room.stats.following && starts.length > 10 && starts.every(Boolean));
});

test('a first part that is cut after its last byte is fetched anew', async () => {
  let cuts = 0;
  async function fetch(server, url, init) {
    if (!url.pathname.endsWith('/baked.bin')) return server.fetch(url);
    if (init.headers.Range) return responseFrom(url, Buffer.alloc(0), { status: 416 });
    return cuts++ ? server.fetch(url) : new Response(cutAfter(await buffer((await server.fetch(url)).body)));
  }
  const [room] = await joinNewRoom({ via: proxy({ fetch }) });
  assert.deepEqual([cuts, room.raycast([2, 1, WAY], [0, -1, 0]).distance], [2, 1]);
});

test('one that has changed since it was cut is not joined to the rest of the other', async () => {
  let tries = 0;
  async function fetch(server, url, init) {
    if (!url.pathname.endsWith('/baked.bin')) return server.fetch(url);
    const bytes = await buffer((await server.fetch(url)).body);
    if (tries++ === 0) return new Response(cutAfter(Buffer.alloc(100)), { headers: { ETag: 'W/"old"' } });
    return responseFrom(url, init.headers.Range ? bytes.subarray(100) : bytes, { status: init.headers.Range ? 206 : 200, headers: { ETag: '"new"' } });
  }
  const [room] = await joinNewRoom({ via: proxy({ fetch }) });
  assert.deepEqual([tries, room.raycast([2, 1, WAY], [0, -1, 0]).distance], [3, 1]);
});

test('far parts are let go, so the memory stays level along a street and back', async () => {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (bytes) => {
    const made = await instantiate(bytes);
    ({ memory } = made.instance.exports);
    return made;
  };
  const { room, fetched } = await joinThrough(undefined, { scene: 'street' });
  const sizes = [];
  for (const x of [1, 139, 1]) {
    await room.command({ action: 'move_user', user: room.id, position: [x, 0, 0] });
    for (let count; count !== fetched.length; await sleep(500)) count = fetched.length;
    sizes.push(memory.buffer.byteLength);
  }
  assert.ok(new Set(fetched).size < fetched.length, 'some were fetched again');
  assert.ok(sizes[2] < 1.05 * sizes[0] && sizes[2] < 150e6, `${sizes} bytes`);
  await act(room, 0.5, () => ({}));
  await assertSameBits(() => act(room, 2, (t) => ({ move: [1.5, 0.8], ...hands(t) })));
  await settle(room);
  assert.ok(gap(room.view().you.feet, room.you.feet) < 1e-3);
});
