import assert from 'node:assert/strict';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inspectRefusal, inspectReport, runInspect } from './support/inspect.mjs';
import { scratchFolder } from './support/inspect-scenes.mjs';

const { here, save } = scratchFolder();

// An L of 75 square metres, as one concave face that a fan from its first corner would overfill.
save('site/floor.obj', 'v 10 0 5\nv 10 0 0\nv 0 0 0\nv 0 0 10\nv 5 0 10\nv 5 0 5\nf 1 2 3 4 5 6\n');
save('site/parts/die.obj', 'v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n');
const NAME = 'Würfel "A" <b>%s\\';
const PLANT = save('site/plant.v2.json', {
  world: [{ mesh: 'floor.obj', position: [7000.0001, 2, -7000] }],
  spawn: [{ position: [7002, 2, -6998], yaw: 30 }],
  objects: [
    { name: NAME, mesh: 'parts/die.obj', scale: 0.01, position: [7003, 2.9, -6998], rotation: [0, 1, 0, 0], mass: 0.3 },
  ],
});

test('the JSON report gives the scene as authored, in world space', () => {
  const report = inspectReport([PLANT], here);
  assert.equal(report.name, 'plant');
  assert.equal(report.triangles, 4);
  assert.ok(Math.abs(report.area - 75) < 1e-6, `${report.area}`);
  assert.deepEqual(report.min, [7000.0001, 2, -7000]);
  assert.deepEqual(report.max, [7010.0001, 2, -6990]);
  assert.deepEqual(report.spawn, [{ position: [7002, 2, -6998], yaw: 30 }]);
  assert.deepEqual(report.objects, [
    {
      id: 1,
      name: NAME,
      position: [7003, 2.9, -6998],
      rotation: [0, 1, 0, 0],
      triangles: 4,
      url: '1/die.obj',
      collider: 'mesh',
      present: true, push: false,
      mass: 0.3,
    },
  ]);
  assert.deepEqual(report.files, ['0/floor.obj', '1/die.obj']);
  assert.deepEqual(report.warnings, []);
  assert.ok(report.grid.columns * report.grid.cell_size >= 10 && report.grid.obstacles >= 1);
});

test('the text report says the same for a person', () => {
  const { status, stdout } = runInspect([PLANT], here);
  assert.equal(status, 0);
  assert.match(stdout, /Triangles +4, with an area of 75\.00 square metres/);
  assert.match(stdout, /\(7002, 2, -6998\), yaw 30 degrees/);
  assert.ok(stdout.includes(NAME));
});

test('a bare mesh gets a spawn on its floor', () => {
  const { spawn } = inspectReport(['site/floor.obj'], here);
  const [x, y, z] = spawn[0].position;
  assert.ok(Math.abs(y) < 0.01 && Math.min(x, z) > 0 && Math.min(x, z) < 5 && Math.max(x, z) < 10, `${[x, y, z]}`);
});

test('a scene with no floor, or nothing at all, still gets a report, with a warning', () => {
  const wall = inspectReport([save('wall.obj', 'v 0 0 0\nv 3 0 0\nv 0 2 0\nf 1 2 3\n')], here);
  const empty = inspectReport([save('empty.json', {})], here);
  assert.deepEqual([wall.triangles, wall.area, empty.triangles, empty.area], [1, 3, 0, 0]);
  for (const { warnings } of [wall, empty]) assert.match(warnings.join('\n'), /floor/);
});

test('with no scene, it reports on the built-in workshop', () => {
  const report = inspectReport([], here);
  assert.equal(report.name, 'workshop');
  assert.ok(report.objects.some(({ name }) => name === 'mug'));
});

test('a built-in scene is named as a file is, has no warnings, and gives way to a file of that name but not to a folder', () => {
  save('workshop/notes.txt', '');
  for (const name of ['workshop', 'pump-room']) {
    const report = inspectReport([name], here);
    assert.deepEqual([report.name, report.warnings, report.objects.length > 0], [name, [], true]);
  }
  assert.deepEqual(inspectReport([save('pump-room', {})], here).objects, []);
});

test('bad input gets status 2, and the file, the place and the cause', () => {
  save('site/cut.obj', 'v 0 0 0\nv 1 0');
  const cut = save('site/cut.json', { world: [{ mesh: 'cut.obj' }] });
  assert.match(inspectRefusal([cut], here), /site\/cut\.json: world\[0\]\.mesh: site\/cut\.obj: line 2: a vertex needs 3/);
  assert.match(inspectRefusal([save('typo.json', { objetcs: [] })], here), /typo\.json: .*did you mean "objects"/);
  assert.match(inspectRefusal(['absent.glb'], here), /absent\.glb: no such file/);
});

test('a report that cannot be written gets status 1', () => {
  const full = openSync('/dev/full', 'w');
  const { status, stderr } = runInspect([PLANT], { ...here, stdio: ['ignore', full, 'pipe'] });
  closeSync(full);
  assert.equal(status, 1);
  assert.match(stderr, /cannot write the report/);
});

test("the manual's example manifest loads", () => {
  const manual = readFileSync(new URL('../../docs/scene-format.md', import.meta.url), 'utf8');
  const example = /```json\n(.*?)```/s.exec(manual)[1].replace(/"mesh": "[^"]*"/g, '"mesh": "parts/die.obj"');
  const report = inspectReport([save('site/example.json', example)], here);
  assert.deepEqual(report.objects[1].joint, {
    type: 'hinge',
    anchor: [0, 0, 0],
    axis: [0, 1, 0],
    min: 0,
    max: 95,
    locked: false,
  });
  assert.deepEqual(report.sockets, [{ name: 'hook', position: [-1, 1.4, -2], radius: 0.08, accepts: ['spanner'] }]);
});
