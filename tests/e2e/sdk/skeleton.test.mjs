// The orientations that the SDK works out from a hand's joint positions.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { jointOrientations } from '../../../clients/js/dist/index.js';
import { jointsOf, POSES } from '../support/sdk-hands.mjs';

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
