// The SDK behind a stand-in for a cluster, which moves, holds up and pauses the rooms of one server.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { decode, encode } from '@msgpack/msgpack';
import { act, collect, HEAD, near, next, sendUntil, settle, sleep, until } from '../support/sdk.mjs';
import { controller, goTo, MUG, take } from '../support/sdk-hands.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom, proxy, roomUrl } = useSimulation();
const [INPUT, STATE] = [1, 2];
const error = (code, fatal) => encode({ type: 'error', code, message: `the room is ${code}`, fatal, retry: true });

/** `plans` says what becomes of the next connections: '503', an error's code, or milliseconds for which to keep the `hello`. */
function startCluster() {
  const cluster = proxy({
    fetch: (server, url) => (cluster.fetched.push(url.href), server.fetch(url)),
    connect(server, near, url, protocol) {
      const plan = cluster.plans.shift() ?? 0;
      cluster.tries++;
      if (plan === '503') return near.terminate();
      near.accept();
      if (typeof plan === 'number') carry(near, new WebSocket(roomUrl(url.pathname.split('/').at(-1)), protocol), plan);
      else near.send(error(plan, true));
    },
  });

  function carry(near, far, wait) {
    const ready = once(far, 'open').then(() => sleep(wait));
    near.on('message', (bytes) => cluster.paused && bytes[0] === INPUT || ready.then(() => far.send(bytes)));
    far.on('message', (bytes) => {
      if (bytes[0] === STATE) return cluster.paused ? cluster.held.push(bytes) : near.send(bytes);
      const message = decode(bytes);
      near.send(message.type === 'welcome' ? encode({ ...message, fence: cluster.tries }) : bytes);
    });
    near.on('close', () => far.terminate());
    cluster.tell = (code) => near.send(error(code, code !== 'paused'));
    cluster.unpause = () => {
      cluster.paused = false;
      for (const state of cluster.held.splice(0)) near.send(state);
    };
  }
  return Object.assign(cluster, { plans: [], tries: 0, paused: false, held: [], fetched: [] });
}

test('a room that moves is followed with no wait, and the mug stays in the hand', async () => {
  const via = startCluster();
  let asked = 0;
  const [worker, watcher] = await joinNewRoom({ via, token: () => String(++asked) }, {});
  await goTo(worker, MUG.stand);
  const at = await take(worker, MUG.grip);
  const holding = (y) => ({ right: controller([at[0], y, at[2]], 1) });
  await sendUntil(worker, holding(1.2), () => watcher.objects.get(MUG.id).pose[1] > 1);
  const [own, seen] = [collect(worker, 'reconnect'), collect(watcher, 'leave', 'release')];
  const askedAtOnce = next(worker, 'disconnect').then(({ code }) => [code, asked]);
  via.tell('moved');
  await sendUntil(worker, holding(1.4), () => own.length > 0 && watcher.objects.get(MUG.id).pose[1] > 1.25);
  assert.deepEqual([await askedAtOnce, own, seen, worker.fence], [['moved', 2], [['reconnect', { resumed: true }]], [], 2]);
});

test('a newcomer follows a room that moves, though not for ever, and asks its server for the solver', async () => {
  const via = startCluster();
  via.plans = ['moved', 'moved'];
  assert.equal((await joinNewRoom({ via }))[0].fence, 3);
  assert.deepEqual(via.fetched.map((url) => /[?]\w+&room=room-\d+$/.test(url)), [true, true], via.fetched.join());
  via.plans = new Array(10).fill('moved');
  await assert.rejects(joinNewRoom({ via }), { code: 'moved', retry: true });
});

test('after a kill the user tries through refusals, and waits out a hello that is kept for 8 s', async () => {
  const via = startCluster();
  const [room] = await joinNewRoom({ via });
  via.plans = ['503', 'unavailable', 8000];
  via.cut();
  assert.deepEqual([await next(room, 'reconnect'), via.tries], [{ resumed: true }, 4]);
});

test('in a pause the body waits and the head does not, and afterwards the user walks on', async () => {
  const via = startCluster();
  const [room] = await joinNewRoom({ via });
  await goTo(room, [2, 2]);
  await settle(room);
  const heard = collect(room, 'pause', 'unpause', 'error', 'disconnect');
  // The notice is late, so as many inputs are lost as may ever be unanswered.
  via.paused = true;
  for (let frame = 0; frame < 30; frame++) room.input({ head: HEAD, move: [0.1, 0], dt: 0.1 });
  await room.ping();
  via.tell('paused');
  await until(() => room.paused);
  const { seq } = room;
  await act(room, 0.2, () => ({ head: [0, 1.2, 0, 0, 0, 0, 1], move: [0, 5] }));
  near(room.view().you.head, [2.2, 1.2, 2], 0.03);
  assert.equal(room.seq, seq);

  via.unpause();
  await sendUntil(room, { move: [0, -1] }, () => room.you.feet[2] < 1.8);
  await sendUntil(room, {}, () => Math.abs(room.view().you.feet[0] - 2) < 1e-3);
  assert.deepEqual([heard.map(([name]) => name), heard[0][1].code, room.paused], [['pause', 'unpause'], 'paused', false]);
});

test('a paused room takes no inputs or messages, and a lost connection ends the pause', async () => {
  const via = startCluster();
  const [room] = await joinNewRoom({ via });
  via.paused = true;
  via.tell('paused');
  await next(room, 'pause');
  for (let frame = 0; frame < 10; frame++) room.input({ head: HEAD, move: [1, 0], dt: 0.1 });
  assert.deepEqual([room.seq, room.view().you.feet[0], room.send('lost')], [0, 0, false]);
  via.cut();
  await next(room, 'disconnect');
  assert.equal(room.paused, false);
});
