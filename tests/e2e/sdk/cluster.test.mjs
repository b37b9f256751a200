// The SDK behind a stand-in for a cluster, which moves, holds up and pauses the rooms of one real server.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { describe, test } from 'node:test';
import { decode, encode } from '@msgpack/msgpack';
import WebSocket, { WebSocketServer } from 'ws';
import { Interpolation } from '../../../clients/js/dist/interpolate/interpolation.js';
import { act, HEAD, keep, near, next, record, settle, until, useServer } from '../support/sdk.mjs';
import { controller, goTo, MUG, take } from '../support/sdk-hands.mjs';

const used = useServer();
const { meet } = used;
const [INPUT, STATE] = [1, 2];
const error = (code, fatal) => encode({ type: 'error', code, message: `the room is ${code}`, fatal, retry: true });

/** `plans` says what becomes of the next links: '503', an error's code, or milliseconds for which to keep the `hello`. */
async function startFront(t) {
  const front = { plans: [], tries: 0, paused: false, held: [], fetched: [] };
  const sockets = new WebSocketServer({ noServer: true });
  const http = createServer(({ url }, response) => {
    front.fetched.push(url);
    request(used.server.url + url, (answer) => answer.pipe(response)).end();
  });

  function carry(near, path, wait) {
    const far = new WebSocket(used.server.wsUrl + path, near.protocol);
    const ready = once(far, 'open').then(() => new Promise((go) => setTimeout(go, wait)));
    near.on('message', (bytes) => front.paused && bytes[0] === INPUT || ready.then(() => far.send(bytes)));
    far.on('message', (bytes) => {
      if (bytes[0] === STATE) return front.paused ? front.held.push(bytes) : near.send(bytes);
      const message = decode(bytes);
      near.send(message.type === 'welcome' ? encode({ ...message, fence: front.tries }) : bytes);
    });
    near.on('close', () => far.terminate());
    front.tell = (code) => near.send(error(code, code !== 'paused'));
    front.cut = () => near.terminate();
    front.goOn = () => {
      front.paused = false;
      for (const state of front.held.splice(0)) near.send(state);
    };
  }

  http.on('upgrade', (incoming, socket, head) => {
    const plan = front.plans.shift() ?? 0;
    front.tries++;
    if (plan === '503') return socket.end('HTTP/1.1 503 Service Unavailable\r\n\r\n');
    sockets.handleUpgrade(incoming, socket, head, (near) => (typeof plan === 'number' ? carry(near, incoming.url, plan) : near.send(error(plan, true))));
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  t.after(() => (http.close(), sockets.clients.forEach((socket) => socket.terminate())));
  return Object.assign(front, { roomUrl: (name) => `ws://127.0.0.1:${http.address().port}/rooms/${name}` });
}

describe('a cluster', { concurrency: true }, () => {
  test('a room that moves is followed with no wait, and the mug stays in the hand', async (t) => {
    const via = await startFront(t);
    let asked = 0;
    const [worker, watcher] = await meet(t, { via, token: () => String(++asked) }, {});
    await goTo(worker, MUG.stand);
    const at = await take(worker, MUG.grip);
    const holding = (y) => ({ right: controller([at[0], y, at[2]], 1) });
    await keep(worker, holding(1.2), () => watcher.objects.get(MUG.id).pose[1] > 1);
    const [own, seen] = [record(worker, 'reconnect'), record(watcher, 'leave', 'release')];
    const askedAtOnce = next(worker, 'disconnect').then(({ code }) => [code, asked]);
    via.tell('moved');
    await keep(worker, holding(1.4), () => own.length > 0 && watcher.objects.get(MUG.id).pose[1] > 1.25);
    assert.deepEqual([await askedAtOnce, own, seen, worker.fence], [['moved', 2], [['reconnect', { resumed: true }]], [], 2]);
  });

  test('a newcomer follows a room that moves, though not for ever, and asks its server for the solver', async (t) => {
    const via = await startFront(t);
    via.plans = ['moved', 'moved'];
    assert.equal((await meet(t, { via }))[0].fence, 3);
    assert.deepEqual(via.fetched.map((url) => /[?]\w+&room=sdk-\d+$/.test(url)), [true, true], via.fetched.join());
    via.plans = new Array(10).fill('moved');
    await assert.rejects(meet(t, { via }), { code: 'moved', retry: true });
  });

  test('after a kill the user tries through refusals, and waits out a hello that is kept for 8 s', async (t) => {
    const via = await startFront(t);
    const [room] = await meet(t, { via });
    via.plans = ['503', 'unavailable', 8000];
    via.cut();
    assert.deepEqual([await next(room, 'reconnect'), via.tries], [{ resumed: true }, 4]);
  });

  test('in a pause the body waits and the head does not, and afterwards the user walks on', async (t) => {
    const via = await startFront(t);
    const [room] = await meet(t, { via });
    await goTo(room, [2, 2]);
    await settle(room);
    const heard = record(room, 'pause', 'unpause', 'error', 'disconnect');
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

    via.goOn();
    await keep(room, { move: [0, -1] }, () => room.you.feet[2] < 1.8);
    await keep(room, {}, () => Math.abs(room.view().you.feet[0] - 2) < 1e-3);
    assert.deepEqual([heard.map(([name]) => name), heard[0][1].code, room.paused], [['pause', 'unpause'], 'paused', false]);
  });

  test('a paused room takes no inputs or messages, and a lost link ends the pause', async (t) => {
    const via = await startFront(t);
    const [room] = await meet(t, { via });
    via.paused = true;
    via.tell('paused');
    await next(room, 'pause');
    for (let frame = 0; frame < 10; frame++) room.input({ head: HEAD, move: [1, 0], dt: 0.1 });
    assert.deepEqual([room.seq, room.view().you.feet[0], room.send('lost')], [0, 0, false]);
    via.cut();
    await next(room, 'disconnect');
    assert.equal(room.paused, false);
  });

  test("others move evenly as soon as a pause is over, though the room's clock stood still", () => {
    const object = (x) => ({ id: 1, pose: [x, 0, 0, 0, 0, 0, 1], holders: [] });
    const interpolation = new Interpolation({ tick_rate: 60, send_rate: 30, objects: [object(0)] });
    const steps = [];
    for (let tick = 0, last = 0; tick < 400; tick++) {
      const now = tick / 60 + (tick < 300 ? 0 : 3);
      if (tick === 300) interpolation.bridge();
      if (tick % 2 === 0) interpolation.add(tick, [], [object(tick / 60)], now);
      const [x] = interpolation.view(now).objects.get(1).pose;
      if (tick > 304) steps.push(x - last);
      last = x;
    }
    assert.ok(steps.every((step) => Math.abs(60 * step - 1) < 0.01), steps.join());
  });
});
