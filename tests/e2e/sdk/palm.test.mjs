// A ball on the user's own open palm, over 150 ms of round trip.

import assert from 'node:assert/strict';
import { act, gap, settle, until } from '../support/sdk.mjs';
import { BALL, controller, goTo, take, tracked } from '../support/sdk-hands.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom, network } = useSimulation();

/** A controller whose palm faces up when `share` is 1, and inward when it is 0. */
function upturned(side, at, squeeze, share = 1) {
  const half = ((side === 'left' ? 1 : -1) * share * Math.PI) / 4;
  const [sine, cosine] = [Math.sin(half) * Math.SQRT1_2, Math.cos(half) * Math.SQRT1_2];
  return { grip: [...at, cosine, sine, sine, cosine], squeeze, trigger: 0 };
}

const joint = (hand, index) => hand.joints.slice(3 * index, 3 * index + 3);
const fromPalm = ({ you, objects }, side) => gap(objects.get(BALL.id), joint(you[side], 11));
const isAbove = ({ you, objects }, side) => objects.get(BALL.id)[1] > joint(you[side], 11)[1];

/** Takes the ball, and steps back from the bench with it. Returns where the right hand is. */
async function fetchBall() {
  const [room] = await joinNewRoom({ via: network() });
  await goTo(room, BALL.stand);
  const [x, y, z] = await take(room, BALL.grip);
  await act(room, 0.3, (share) => ({ right: controller([x, y + 0.25 * share, z], 1) }));
  const at = [x, y + 0.25, z];
  await act(room, 0.5, () => ({ right: controller(at, 1), move: [0, 1.4] }));
  return [room, at];
}

/** Waves the hand, walks, turns and teleports. The ball keeps its place on the drawn hand, and nothing is corrected. */
async function carryAbout(room, side, [x, y, z]) {
  const holding = (lift = 0) => ({ [side]: upturned(side, [x, y + lift, z], 0) });
  await act(room, 2, () => holding());
  const { corrections } = room.stats;
  const distance = fromPalm(room.view(), side);
  assert.ok(distance < 0.07, `${distance} m from the palm`);
  const watch = (view) => assert.ok(Math.abs(fromPalm(view, side) - distance) < 0.002);
  await act(room, 1, (share) => holding(0.05 * (1 - Math.cos(2 * Math.PI * share))), { watch });
  await act(room, 0.5, () => ({ ...holding(), move: [-1.4, 0] }), { watch });
  await act(room, 0, () => ({ ...holding(), turn: 0.8 }), { watch });
  await act(room, 0, () => ({ ...holding(), teleport: [0, 0, 1] }), { watch });
  await act(room, 0.5, () => holding(), { watch });
  await settle(room);
  assert.equal(room.stats.corrections, corrections);
  assert.ok(gap(room.objects.get(BALL.id).pose, joint(room.you[side], 11)) < 0.07);
}

test('let go by an upturned hand, it is drawn there at once, comes along with no lag, and is tipped off', async () => {
  const [room, at] = await fetchBall();
  await act(room, 0.4, (share) => ({ right: upturned('right', at, 1, share) }));
  await act(room, 0.3, () => ({ right: upturned('right', at, 1) }));
  const watch = (view) => assert.ok(fromPalm(view, 'right') < 0.11 && isAbove(view, 'right'));
  await act(room, 0.5, (share) => ({ right: upturned('right', at, Math.max(0, 1 - 2 * share)) }), { watch });
  assert.equal(room.view().you.right.holding, undefined);
  await carryAbout(room, 'right', at);
  await act(room, 1.5, (share) => ({ right: upturned('right', at, 0, 1 - 2 * Math.min(2 * share, 1)) }));
  await until(() => room.view().objects.get(BALL.id)[1] < 0.3);
});

test('dropped by the other hand, it is never drawn below the palm', async () => {
  const [room, at] = await fetchBall();
  const [x, y, z] = tracked(room, room.view().objects.get(BALL.id));
  const under = [x, y - 0.15, z];
  const both = (squeeze, away) => ({ left: upturned('left', under, 0), right: controller([at[0] + away, at[1], at[2]], squeeze) });
  await act(room, 0.3, () => both(1, 0));
  const watch = (view) => assert.ok(isAbove(view, 'left'));
  await act(room, 0.3, () => both(0, 0), { watch });
  await act(room, 0.5, (share) => both(0, 0.3 * share), { watch });
  await carryAbout(room, 'left', under);
});
