// A machine that real Blender exports, as `inspect` reports it.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { inspectReport, runInspect } from '../support/inspect.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { loadGltf, worstError } from './mixer.mjs';

const { folder } = scratchFolder();
const FILE = join(folder, 'assembly.glb');
const SCRIPT = fileURLToPath(new URL('assembly.py', import.meta.url));

const blender = (...args) => spawnSync('blender', args, { encoding: 'utf8' });
const rounded = (numbers) => numbers.map((number) => Math.round(number * 1e4) / 1e4 + 0);

describe('an assembly from Blender', { skip: blender('--version').status !== 0 && 'Blender is not installed' }, () => {
  let report;
  const named = (name) => report.objects.find((object) => object.name === name);

  before(() => {
    const { status, stdout, stderr } = blender('--background', '--factory-startup', '--python-exit-code', '1', '--python', SCRIPT, '--', FILE);
    assert.equal(status, 0, stdout + stderr);
    report = inspectReport([FILE]);
  });

  test('loads with no warning, and its parenting is its tree', () => {
    assert.deepEqual(report.warnings, []);
    assert.deepEqual(Object.fromEntries(report.objects.map(({ name, parent }) => [name, parent ?? null])), {
      ...{ Bridge: null, Steps: 'Bridge', Trolley: 'Bridge', Hook: 'Trolley', Load: 'Hook' },
      ...{ Pump: null, Cover: 'Pump', Bolt: 'Pump', 'Bolt.001': 'Pump', Stop: 'Pump' },
      ...{ Wrench: null, Lift: null },
    });
    assert.deepEqual(rounded(named('Load').position), [-3, 1.7, -1]);
    assert.deepEqual([named('Pump').triangles, named('Pump').total_mass, report.strength], [24, 62, 30]);
    assert.equal(report.sockets.find(({ name }) => name === 'Peg').parent, 'Pump');
    assert.deepEqual([report.zones[0].parent, rounded(report.zones[0].size)], ['Hook', [1, 1, 1]]);
  });

  test('has its screws, tool, button and conditions', () => {
    const { joint: bolt } = named('Bolt.001');
    assert.deepEqual([bolt.type, bolt.max, bolt.pitch, bolt.comes_out, bolt.tool], ['screw', 720, 0.003, true, ['Wrench']]);
    const { tool, mate } = named('Wrench');
    assert.deepEqual([tool, rounded(mate.position), rounded(mate.rotation)], [true, [0.11, 0, 0], [0.7071, 0, 0, 0.7071]]);
    const { joint: button } = named('Stop');
    assert.deepEqual([button.spring, rounded(button.axis), button.labels], [0, [0, 0, -1], { min: 'released', max: 'pressed' }]);
    assert.deepEqual(named('Cover').requires, [
      { socket: 'Bolt', not: true },
      { socket: 'Bolt.001', not: true },
      { object: 'Stop', at: 'released' },
    ]);
  });

  test('has its ladders and its layer', () => {
    assert.deepEqual([report.climbable_triangles, named('Steps').climb, named('Steps').locked], [12, true, true]);
    assert.deepEqual(report.layers, [{ name: 'guards', triangles: 12 }]);
  });

  test('plays its animation as three.js does', async () => {
    const { metres, degrees } = worstError(await loadGltf(readFileSync(FILE)), named('Lift'));
    assert.ok(metres <= 0.001 && degrees <= 0.1, `${metres} m, ${degrees}°`);
    const top = Math.max(...named('Lift').animation.keyframes.map(({ position }) => position[1]));
    assert.deepEqual(rounded([top]), [2]);
  });

  test('is drawn as a tree for a person', () => {
    assert.match(runInspect([FILE]).stdout, /\d {2}Bridge .*\n(.*\n)?.*\d {4}Trolley .*\n.*\d {6}Hook .*\n.*\d {8}Load .*fastened/);
  });
});
