// Ways to drive the SDK, wait for it and compare. They keep time by the global timers: a test's own, or the real ones.

import assert from 'node:assert/strict';

export const HEAD = [0, 1.6, 0, 0, 0, 0, 1];
export const PATIENCE = 30_000;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const next = (room, name) => new Promise((resolve) => room.on(name, resolve));

/** Every value of these events from now on, as [name, value]. */
export function collect(room, ...names) {
  const heard = [];
  for (const name of names) room.on(name, (value) => heard.push([name, value]));
  return heard;
}

/** Runs `frame` at 100 Hz until it returns true. It counts frames and not seconds, so a stalled machine uses none up. */
export async function until(frame) {
  for (let waited = 0; !frame(); waited += 10) {
    assert.ok(waited < PATIENCE, `gave up waiting for ${frame}`);
    await sleep(10);
  }
}

/** Keeps sending `input` until `done`. */
export const sendUntil = (room, input, done) => until(() => (room.input({ head: HEAD, ...input }), done()));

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
    if (early > 0) await sleep(early);
  }
}

export const gap = (a, b) => Math.hypot(...b.map((value, i) => value - a[i]));

export function near(actual, expected, tolerance) {
  const error = gap(actual, expected);
  assert.ok(error <= tolerance, `[${actual}] is ${error} from [${expected}]`);
}
