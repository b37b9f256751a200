// Objects at rest cost a view nothing, and are drawn just as if every one were worked out in every frame.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Drawing } from '../../../clients/js/dist/interpolate/drawing.js';
import { Interpolation } from '../../../clients/js/dist/interpolate/interpolation.js';
import { seeded } from '../support/seeded.mjs';

const at = (x, y = 0) => [x, y, 0, 0, 0, 0, 1];
const objectAt = (id, pose, carrier) => ({ id, pose, carrier, holders: [], min: [-1, 0, -1], max: [1, 1, 1] });
const start = (objects) => new Interpolation({ tick_rate: 60, send_rate: 30, objects });

test('a frame works out only what moves, and what that carries', () => {
  const interpolation = start(Array.from({ length: 4096 }, (_, i) => objectAt(i + 1, at(i), i === 1 ? 1 : undefined)));
  const [drawing, worked] = [new Drawing(), new Set()];
  const frame = (tick, objects) => {
    worked.clear();
    interpolation.add(tick, [], objects, tick / 60);
    return drawing.draw(interpolation.view(tick / 60), tick / 60, (id, placed) => (worked.add(id), placed));
  };
  const first = frame(0, []);
  assert.equal(frame(2, []).objects, first.objects);
  assert.equal(worked.size, 0);
  for (let tick = 4; tick < 20; tick += 2) frame(tick, [objectAt(1, at(0, tick / 100))]);
  assert.deepEqual([...worked], [1, 2]);
  for (let tick = 20; tick < 40; tick += 2) frame(tick, []);
  assert.deepEqual([frame(40, []).objects.get(2), worked.size], [at(1, 0.18), 0]);
  assert.deepEqual([first.objects.get(2), first.objects.size], [at(1), 4096]);
});

test('a conveyor costs a frame nothing for what it once carried', () => {
  const interpolation = start([objectAt(1, at(0))]);
  const [drawing, asked] = [new Drawing(), new Set()];
  for (let id = 2; id < 100; id++) {
    interpolation.addObject(objectAt(id, at(0, 1), 1));
    if (id > 2) interpolation.removeObject(id - 1);
    interpolation.add(2 * id, [], [objectAt(1, at(id / 100))], id / 30);
    const given = interpolation.view(id / 30);
    asked.clear();
    drawing.draw({ ...given, objects: { has: (each) => given.objects.has(each), get: (each) => (asked.add(each), given.objects.get(each)) } }, id / 30);
  }
  assert.deepEqual([...asked].filter(Boolean).sort(), [1, 98, 99]);
});

test('objects that move, change carriers, come, go and are overridden at random are drawn as a full pass draws them', () => {
  const random = seeded(19);
  const pick = (count) => 1 + Math.floor(random() * count);
  const present = new Map(Array.from({ length: 12 }, (_, i) => [i + 1, objectAt(i + 1, at(i / 10))]));
  const interpolation = start([...present.values()]);
  const [sparing, full] = [new Drawing(), new Drawing()];
  let own = 0;
  for (let tick = 0; tick < 6000; tick++) {
    const [now, id] = [tick / 60, pick(12)];
    // A carrier has a higher id than its rider, so that the rider comes first and there are no cycles.
    const changed = objectAt(id, at(random(), random()), [id + pick(3)].find((other) => present.has(other) && random() < 0.7));
    if (random() < 0.02) own = pick(24);
    if (!present.has(id)) interpolation.addObject(present.set(id, objectAt(id, changed.pose)).get(id));
    else if (random() < 0.004 && present.delete(id)) interpolation.removeObject(id);
    else if (tick % 2 === 0) interpolation.add(tick, [], random() < 0.2 ? [changed] : [], now);
    const given = interpolation.view(now);
    const override = (each, placed) => (each === own ? { pose: at(placed.pose[0], Math.sin(now)) } : placed);
    const wanted = full.draw({ ...given, changed: [...given.changed, ...present.keys()] }, now, override);
    assert.deepEqual(sparing.draw(given, now, override, [own]), wanted, `tick ${tick}`);
    assert.equal(wanted.objects.size, present.size);
  }
});
