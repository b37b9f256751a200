// A user tours the built-in workshop, on the plain protocol. The measurements are from scene/samples/layout.ts.

import assert from 'node:assert/strict';
import { useSimulation } from './sdk/support/simulation.mjs';
import { DOOR_HANDLE, FACING_EAST, objectOf, workJoint } from './support/plain-hand.mjs';

const { test, joinPlainly } = useSimulation();

const SPEED = 3;
const BODY_RADIUS = 0.2;
const KERB_HEIGHT = 0.15;
const MEZZANINE_HEIGHT = 2.52;
/** The inner edges of the mezzanine's handrail. */
const RAILING = { east: -2.08, south: -1.48 };

function assertNear(actual, expected, tolerance, what) {
  const near = expected.every((value, i) => Math.abs(actual[i] - value) <= tolerance);
  assert.ok(near, `${what}: [${actual}] is not within ${tolerance} of [${expected}]`);
}

/** Holds the stick toward a point for as long as a clear way would take. Returns `you` from each state. */
async function headFor(user, [x, z]) {
  const seen = user.all('state').length;
  const [dx, dz] = [x - user.you.feet[0], z - user.you.feet[2]];
  const seconds = Math.ceil((Math.hypot(dx, dz) / SPEED) * 60) / 60;
  await user.act(seconds, () => ({ move: [dx / seconds, dz / seconds] }));
  return user.all('state').slice(seen).map((state) => state.you);
}

/** Walks through the points, and must reach each on time, on the ground and with a clear view. */
async function walk(user, ...route) {
  const trail = [];
  for (const point of route) {
    trail.push(...(await headFor(user, point)));
    assertNear([user.you.feet[0], user.you.feet[2]], point, 0.1, 'the end of a leg');
  }
  for (const you of trail) {
    assert.ok(you.grounded, `left the ground at [${you.feet}]`);
    assert.equal(you.fade, 0, `faded at [${you.feet}]`);
  }
  return trail;
}

async function enter(room) {
  const user = await joinPlainly(room);
  await user.act(0.1, () => ({}));
  return user;
}

test('the workshop starts a user facing the mug, with everything at rest on the bench', async () => {
  const user = await enter('bench');
  assertNear([...user.you.feet, user.you.yaw], [0, 0, 1, 0], 0.001, 'the spawn');

  await headFor(user, [0, -3]);
  assertNear(user.you.feet, [0, 0, -1 + BODY_RADIUS], 0.02, 'stopped by the bench');

  const places = { mug: 0, bottle: -0.45, wrench: 0.5, block: -0.9 };
  for (const [name, x] of Object.entries(places)) {
    const { id } = user.welcome.objects.find((object) => object.name === name);
    assertNear(user.objects.get(id).pose, [x, 0.9, -1.2, 0, 0, 0, 1], 0.0001, name);
  }
});

test('the workshop has standing room at every spawn', async () => {
  const places = new Set();
  for (let i = 0; i < 8; i++) {
    const { you } = await enter('spawns');
    assert.deepEqual({ grounded: you.grounded, fade: you.fade, bump: you.bump }, { grounded: true, fade: 0, bump: ['down'] });
    assertNear([you.feet[1]], [0], 0.001, 'the floor');
    places.add(you.feet.map((value) => value.toFixed(1)).join());
  }
  assert.equal(places.size, 8);
});

test('the workshop lets a user through the door once it is open, and over the kerb, but not through the walls', async () => {
  const user = await enter('store');
  await headFor(user, [6, 1]);
  assertNear(user.you.feet, [5 - BODY_RADIUS, 0, 1], 0.02, 'stopped beside the doorway');

  await walk(user, [4, -1]);
  await headFor(user, [5.5, -1]);
  assertNear(user.you.feet, [5.186 - BODY_RADIUS, 0, -1], 0.02, 'stopped by the door');
  await user.act(0.1, () => ({ yaw: FACING_EAST, move: [-1, 0] }));
  await workJoint(user, 'door', DOOR_HANDLE, 1.6, 0.5);
  assertNear([objectOf(user, 'door').value], [1.6], 0.1, "the door's angle");

  await walk(user, [6.2, -1]);
  assertNear(user.you.feet, [6.2, 0, -1], 0.02, 'in the store');

  await walk(user, [7.125, -1]);
  assertNear([user.you.feet[1]], [KERB_HEIGHT], 0.005, 'on the kerb');
  await walk(user, [8, -1]);
  assertNear([user.you.feet[1]], [0], 0.005, 'past the kerb');

  await headFor(user, [11, -1]);
  assertNear(user.you.feet, [9.14 - BODY_RADIUS, 0, -1], 0.02, 'stopped by the window sill');
});

test('the workshop lets a user up the stairs to the mezzanine, where the railing stops them, and down again', async () => {
  const user = await enter('mezzanine');
  await walk(user, [-3, 3], [-4.45, 3]);
  const heights = (await walk(user, [-4.45, -2.2], [-3.4, -2.2])).map((you) => you.feet[1]);
  assert.ok(heights.every((y, i) => i === 0 || y > heights[i - 1] - 0.001), `sank on the way up: ${heights}`);
  assertNear([user.you.feet[1]], [MEZZANINE_HEIGHT], 0.005, 'on the mezzanine');

  await headFor(user, [-3.4, 1]);
  assertNear(user.you.feet, [-3.4, MEZZANINE_HEIGHT, RAILING.south - BODY_RADIUS], 0.02, 'at the south railing');
  await walk(user, [-3, -2.7]);
  await headFor(user, [0, -2.7]);
  assertNear(user.you.feet, [RAILING.east - BODY_RADIUS, MEZZANINE_HEIGHT, -2.7], 0.02, 'at the east railing');

  await walk(user, [-4.45, -2], [-4.45, 3]);
  assertNear([user.you.feet[1]], [0], 0.005, 'back on the floor');
});
