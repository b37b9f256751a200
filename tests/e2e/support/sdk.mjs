// What the SDK's tests share: a server, rooms on it, and ways to wait and compare.

import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { connect } from '../../../clients/js/dist/index.js';
import { startDelayProxy } from './delay-proxy.mjs';
import { startServer } from './server.mjs';

export const HEAD = [0, 1.6, 0, 0, 0, 0, 1];
export const PATIENCE = 30_000;

/** Starts a server for one test file. What the functions make lasts as long as the test that they are given. */
export function useServer(options) {
  const used = { server: undefined, name: '' };
  let rooms = 0;
  before(async () => (used.server = await startServer(options)));
  after(() => used.server.stop());

  async function join(t, url, joining) {
    const room = await connect(url, { timeout: PATIENCE / 1000, ...joining });
    t.after(() => room.close());
    return room;
  }

  /** Connects one user for each set of options to a new room. One with `via` goes through that proxy. */
  async function meet(t, ...users) {
    const name = (used.name = `sdk-${++rooms}`);
    const joined = [];
    for (const { via = used.server, ...joining } of users) joined.push(await join(t, via.roomUrl(name), joining));
    return Object.assign(joined, { name });
  }

  async function network(t, settings) {
    const proxy = await startDelayProxy(used.server.url, settings);
    t.after(proxy.stop);
    return proxy;
  }
  return Object.assign(used, { join, meet, network });
}

export const next = (room, name) => new Promise((resolve) => room.on(name, resolve));

/** Every value of these events from now on, as [name, value]. */
export function record(room, ...names) {
  const heard = [];
  for (const name of names) room.on(name, (value) => heard.push([name, value]));
  return heard;
}

/** Runs `frame` at about 100 Hz until it returns true. */
export async function until(frame) {
  const deadline = Date.now() + PATIENCE;
  while (!frame()) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${frame}`);
    await setTimeout(10);
  }
}

/** Keeps sending `input` until `done`. */
export const keep = (room, input, done) => until(() => (room.input({ head: HEAD, ...input }), done()));

/** Waits until the server has applied every input so far. */
export const settle = (room) => until(() => room.you.seq === room.seq);

/**
 * Plays `seconds` of frames at `rate`, no faster than they would come, and calls `watch` with each
 * frame's view. The frames are the same however slow the machine is.
 */
export async function act(room, seconds, inputAt, { rate = 60, watch } = {}) {
  const frames = Math.max(1, Math.round(seconds * rate));
  const start = performance.now();
  for (let frame = 1; frame <= frames; frame++) {
    if (room.connected && room.seq - room.you.seq > Math.min(rate, 240)) await until(() => room.seq - room.you.seq < rate / 4);
    room.input({ head: HEAD, dt: 1 / rate, ...inputAt(frame / frames) });
    watch?.(room.view(), frame);
    const early = start + (1000 * frame) / rate - performance.now();
    if (early > 1) await setTimeout(early);
  }
}

export const gap = (a, b) => Math.hypot(...b.map((value, i) => value - a[i]));

export function near(actual, expected, tolerance) {
  const error = gap(actual, expected);
  assert.ok(error <= tolerance, `[${actual}] is ${error} from [${expected}]`);
}
