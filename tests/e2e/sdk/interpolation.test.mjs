// How other users and objects are drawn between states, with no server.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { blendObject } from '../../../clients/js/dist/interpolate/blend.js';
import { Interpolation } from '../../../clients/js/dist/interpolate/interpolation.js';
import { JitterBuffer, Track } from '../../../clients/js/dist/interpolate/jitter-buffer.js';
import { near } from '../support/sdk.mjs';
import { seeded } from '../support/seeded.mjs';

/**
 * Plays a value that equals its own time through a connection, at 90 frames a second. `lateness(stamp,
 * chance)` is each state's, and `every` says which states have news of the value.
 */
function play(seconds, lateness, every = 1) {
  const chance = seeded(7);
  const buffer = new JitterBuffer(1 / 30);
  const track = new Track(0, 1.2, (from, to, t) => from + (to - from) * t);
  const frames = [];
  let [state, due] = [0, lateness(0, 0)];
  for (let now = 0; now < seconds; now += 1 / 90) {
    for (; due <= now; state++, due = Math.max(due, state / 30 + lateness(state / 30, chance()))) {
      buffer.arrived(state / 30, due);
      if (state % every === 0) track.add(state / 30, state / 30, buffer.interval);
    }
    if (state > 0) frames.push({ now, value: track.delayedAt(buffer.time(now)), delay: buffer.delay });
  }
  const between = (from, to) => frames.filter(({ now }) => now >= from && now < to);
  const paces = (from, to) => between(from, to).map(({ value }, i, all) => (i ? (value - all[i - 1].value) * 90 : 1));
  const uneven = (from, to) => paces(from, to).filter((pace) => pace < 0.6 || pace > 1.4).length;
  return { uneven, delayAt: (time) => between(time, Infinity)[0].delay };
}

test('the jitter buffer is short on a steady connection, grows with jitter, and shrinks again', () => {
  const { uneven, delayAt } = play(30, (stamp, chance) => 0.075 + (stamp > 10 && stamp < 20 ? 0.1 * chance : 0));
  assert.ok(delayAt(9) < 0.045 && delayAt(19) > 0.07 && delayAt(29) < 0.045, [9, 19, 29].map(delayAt).join());
  assert.deepEqual([uneven(1, 10), uneven(20.5, 30)], [0, 0]);
  assert.ok(uneven(14, 20) <= 5, `${uneven(14, 20)} of 540 frames were uneven`);
});

test('one stall of half a second leaves no lasting delay', () => {
  const { uneven, delayAt } = play(8, (stamp) => 0.075 + (stamp > 5 && stamp < 5.5 ? 5.5 - stamp : 0));
  assert.ok(delayAt(5.7) < 0.045);
  assert.equal(uneven(5.7, 8), 0);
});

test('a far user, of whom there is news five times a second, moves evenly too', () => {
  assert.equal(play(10, () => 0.075, 6).uneven(5, 10), 0);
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

test('between two states, a hinge keeps to its arc and a fast wheel goes the long way round', () => {
  const joint = { type: 'hinge', anchor: [1, 0, 0], axis: [0, 1, 0] };
  const at = (value) => ({ pose: [1 - Math.cos(value), 0, Math.sin(value), 0, Math.sin(value / 2), 0, Math.cos(value / 2)], value, joint });
  for (const [from, to] of [[0.2, 1.7], [6, 1]]) {
    const blended = blendObject(at(from), at(to), 0.25);
    const due = at(from + (to - from) / 4);
    near([...blended.pose, blended.value], [...due.pose, due.value], 1e-9);
  }
});
