// The parts of the SDK that need no server: the jitter buffer and joint orientations.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { jointOrientations } from '../../../clients/js/dist/index.js';
import { JitterBuffer, Track } from '../../../clients/js/dist/interpolate/jitter-buffer.js';
import { jointsOf, POSES } from '../support/sdk-hands.mjs';
import { seeded } from '../support/seeded.mjs';

/**
 * Plays a value that equals its own time through a link, at 90 frames a second. `lateness(stamp,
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

test('the jitter buffer is short on a steady link, grows with jitter, and shrinks again', () => {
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

test("joint orientations are those of a real headset's, in both hands", (t) => {
  const worst = { bone: 0, finger: 0, thumb: 0 };
  for (const [pose, side] of Object.values(POSES).flatMap((each) => [[each, 'left'], [each, 'right']])) {
    jointOrientations(jointsOf(pose, side), side).forEach((turn, joint) => {
      const real = new Quaternion().setFromRotationMatrix(new Matrix4().fromArray(pose[joint]));
      if (side === 'right') real.set(real.x, -real.y, -real.z, real.w);
      const ours = new Quaternion(...turn);
      const [along, ourAlong] = [real, ours].map((rotation) => new Vector3(0, 0, -1).applyQuaternion(rotation));
      const kind = joint >= 1 && joint <= 4 ? 'thumb' : 'finger';
      worst[kind] = Math.max(worst[kind], (ours.angleTo(real) * 180) / Math.PI);
      worst.bone = Math.max(worst.bone, (ourAlong.angleTo(along) * 180) / Math.PI);
    });
  }
  t.diagnostic(JSON.stringify(worst));
  assert.ok(worst.bone < 15 && worst.finger < 25 && worst.thumb < 25, JSON.stringify(worst));
});

test('a hand with all its joints in one place still has orientations', () => {
  for (const turn of jointOrientations(new Array(75).fill(1), 'left')) assert.ok(Math.abs(Math.hypot(...turn) - 1) < 1e-9);
});
