// The audit is only worth something if it objects to what it should, and to nothing else.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { auditor } from './support/audit.mjs';
import { boxesObj, parseObj, tableBoxes } from './support/meshes.mjs';

// A floor, a wall of no thickness at x = 2, a beam at z = 3, and a table whose top is at 0.8 m.
const SCENE = parseObj(
  boxesObj([
    { min: [-5, 0, -5], max: [5, 0, 5] },
    { min: [2, 0, -5], max: [2, 3, 5] },
    { min: [-5, 1.4, 2.9], max: [2, 1.5, 3.1] },
    ...tableBoxes([0, 0, 0], { width: 1, depth: 1, height: 0.8 }),
  ]),
);
const CUBE = parseObj(boxesObj([{ min: [-0.03, 0, -0.03], max: [0.03, 0.06, 0.03] }]));
// Two jaws that open toward -X, and their back.
const CLAMP = parseObj(
  boxesObj([
    { min: [-0.1, 0, -0.01], max: [0.1, 0.01, 0.01] },
    { min: [-0.1, 0.19, -0.01], max: [0.1, 0.2, 0.01] },
    { min: [0.1, 0, -0.01], max: [0.11, 0.2, 0.01] },
  ]),
);
const audit = auditor(SCENE, new Map([[1, CUBE], [2, CLAMP]]));

const UPRIGHT = [0, 0, 0, 1];

function user([x, z], { head = [x, 1.7, z], right } = {}) {
  return { users: [{ id: 1, feet: [x, 0, z], head: [...head, ...UPRIGHT], right }] };
}

/** A user at the table, with a flat hand whose fingers point along -Z from `wrist`. */
function hand([x, y, z], moved = {}) {
  const joints = Array.from({ length: 25 }, (_, j) => moved[j] ?? [x, y, z - 0.03 * (j % 5)]);
  return user([0, 0.8], { right: { joints: joints.flat() } });
}

function cube(position) {
  return { objects: [{ id: 1, pose: [...position, ...UPRIGHT] }] };
}

function kindsFound(...messages) {
  const trace = messages.map((message, tick) => ({ type: 'state', tick, ...message }));
  const { findings } = audit(trace);
  return [...new Set(findings.map(({ kind }) => kind))];
}

test('a body may touch a wall, and not come closer', () => {
  assert.deepEqual(kindsFound(user([1.8, 0])), []);
  assert.deepEqual(kindsFound(user([1.802, 0])), ['body sinks']);
});

test('a body fits under a beam only when it crouches', () => {
  assert.deepEqual(kindsFound(user([0, 3], { head: [0, 1.3, 3] })), []);
  assert.deepEqual(kindsFound(user([0, 3])), ['body sinks']);
});

test('a head may rise beside a beam that the body cannot, but the body may not walk into it', () => {
  const beside = (z, eyes) => user([0, z], { head: [0, eyes, z] });
  assert.deepEqual(kindsFound(beside(2.75, 1.2), beside(2.75, 1.7)), []);
  assert.deepEqual(kindsFound(beside(2.6, 1.2), beside(2.6, 1.7), beside(2.75, 1.7)), ['body sinks']);
});

test('a hand may not restart behind a wall', () => {
  assert.deepEqual(kindsFound(hand([1.9, 1.2, 0.8]), hand([2.1, 1.2, 0.8])), ['hand crosses']);
});

test('a step from one side of a wall to the other is a crossing', () => {
  assert.deepEqual(kindsFound(user([1.75, 0]), user([2.25, 0])), ['body crosses', 'head crosses']);
});

test('being put back at the spawn is no crossing', () => {
  const respawn = { type: 'event', kind: 'respawn', user: 1 };
  assert.deepEqual(kindsFound(user([2.25, 0]), respawn, user([1.75, 0])), []);
});

test('a head may not lean into a wall, or through it', () => {
  const leaning = (x) => user([1.8, 0], { head: [x, 1.7, 0] });
  assert.deepEqual(kindsFound(leaning(1.8), leaning(1.9)), []);
  assert.deepEqual(kindsFound(leaning(1.8), leaning(1.91)), ['head sinks']);
  assert.deepEqual(kindsFound(leaning(1.8), leaning(2.2)), ['head crosses']);
});

test('a hand may lie on the table, and no joint may sink into it', () => {
  const wrist = [0, 0.82, 0.2];
  assert.deepEqual(kindsFound(hand(wrist, { 9: [0, 0.808, 0.08] })), []);
  assert.deepEqual(kindsFound(hand(wrist, { 9: [0, 0.806, 0.08] })), ['hand sinks']);
  assert.deepEqual(kindsFound(hand([0, 0.818, 0.2])), ['hand sinks']);
});

test('a bone may not go through the table, though both its joints are clear', () => {
  assert.deepEqual(kindsFound(hand([0, 0.82, 0.2], { 9: [0, 0.74, 0.08] })), ['hand sinks']);
});

test('a hand may not drop through the table between two states', () => {
  assert.deepEqual(kindsFound(hand([0, 0.83, 0.2]), hand([0, 0.73, 0.2])), ['hand crosses']);
});

test('a hand may round the edge of the table, and come out from under it by way of the head', () => {
  assert.deepEqual(kindsFound(hand([0.47, 0.821, 0.2]), hand([0.521, 0.77, 0.2])), []);
  assert.deepEqual(kindsFound(hand([0, 0.73, 0.2]), hand([0, 1, 0.2])), []);
});

test('an object may rest on the table, and neither sink into it nor fall through it', () => {
  assert.deepEqual(kindsFound(cube([0, 0.9, 0]), cube([0, 0.8, 0])), []);
  assert.deepEqual(kindsFound(cube([0, 0.7985, 0])), ['object sinks']);
  assert.deepEqual(kindsFound(cube([0, 0.8, 0]), cube([0, 0.69, 0])), ['object crosses']);
});

test('an object may come out from under the table with the hand that holds it, and not with another', () => {
  const carried = (y, holding) => {
    const { users } = hand([0, y, 0.2]);
    users[0].right.holding = holding;
    return { users, ...cube([0, y - 0.05, 0]) };
  };
  assert.deepEqual(kindsFound(carried(0.72, 1), carried(1, 1)), []);
  assert.deepEqual(kindsFound(carried(0.72, 2), carried(1, 2)), ['object crosses']);
});

test('a clamp may slide over the edge of the table, and not fall through it', () => {
  const clamp = (x, y) => ({ objects: [{ id: 2, pose: [x, y, 0, ...UPRIGHT] }] });
  assert.deepEqual(kindsFound(clamp(0.65, 0.62), clamp(0.42, 0.62)), []);
  assert.deepEqual(kindsFound(clamp(0, 0.8), clamp(0, 0.55)), ['object crosses']);
});
