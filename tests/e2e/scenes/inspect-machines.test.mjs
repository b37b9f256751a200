// What `inspect` says about the machines of a manifest.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inspectRefusal, inspectReport, runInspect } from '../support/inspect.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';

const { here, save } = scratchFolder();

const world = [{ mesh: save('floor.obj', 'v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n') }];
const mesh = save('die.obj', 'v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n');

function manualsMachine() {
  const manual = readFileSync(new URL('../../../docs/scene-format.md', import.meta.url), 'utf8');
  const example = JSON.parse(/## Machines[^]*?```json\n([^]*?)```/.exec(manual)[1].replace(/"mesh": "[^"]*"/g, `"mesh": "${mesh}"`));
  return save('machine.json', { ...example, world: [...world, ...example.world] });
}

test("the manual's machine loads with no warning, and is reported with its keys", () => {
  const report = inspectReport([manualsMachine()], here);
  assert.deepEqual(report.warnings, []);
  const [pump, cover, bolt, stop, wrench] = report.objects;
  assert.deepEqual([pump.mass, pump.total_mass, cover.parent, cover.socket], [60, 62, 'pump', 'cover']);
  assert.deepEqual(cover.requires, [{ socket: 'bolt', not: true }]);
  assert.deepEqual([bolt.joint.type, bolt.joint.pitch, bolt.joint.comes_out, bolt.joint.tool], ['screw', 0.002, true, ['wrench']]);
  assert.deepEqual([stop.joint.spring, stop.joint.labels.max, wrench.tool, wrench.mate.position], [0, 'pressed', true, [0.1, 0, 0]]);
  assert.deepEqual(report.sockets.map(({ name, parent, thread }) => [name, parent, thread]), [
    ['cover', 'pump', undefined],
    ['bolt', 'pump', true],
  ]);
  assert.deepEqual([report.layers, report.climbable_triangles], [[{ name: 'guards', triangles: 4 }], 4]);
});

test('the text report shows each part under its parent', () => {
  const { stdout } = runInspect([manualsMachine()], here);
  assert.match(stdout, /1 {2}pump .*60 kg, 62 kg with its parts, needs 3 hands\n +2 {4}cover .*fastened, requires bolt empty\n/);
  assert.match(stdout, /3 {4}bolt .*screw from 0 to 720, 2 mm a turn, comes out, turned with wrench\n/);
  assert.match(stdout, /slider from 0 \(released\) to 0\.01 \(pressed\), springs to 0\n/);
  assert.match(stdout, /Climbable +4 triangles[^]*Layers\n +guards +4 triangles/);
});

test('a cycle of parents, an unknown parent and an unknown key are named', () => {
  const refusal = (...objects) => inspectRefusal([save('wrong.json', { world, objects: objects.map((each) => ({ mesh, ...each })) })], here);
  assert.match(refusal({ name: 'a', parent: 'b' }, { name: 'b', parent: 'a' }), /cycle: "a" -> "b" -> "a"/);
  assert.match(refusal({ name: 'a', parent: 'pmup' }), /object "a": its parent "pmup" is no object/);
  assert.match(refusal({ name: 'a', joint: { sprung: 0 } }), /unknown key "sprung"; did you mean "spring"/);
});

test('a long part is not taken for a mug in centimetres', () => {
  const crane = { name: 'crane', mesh, joint: {} };
  const report = inspectReport([save('long.json', { world, objects: [crane, { name: 'jib', mesh, scale: 90, parent: 'crane' }] })], here);
  assert.deepEqual(report.warnings, []);
});
