// The spawn that is found, and the warnings about units and the up axis, on the real scenes.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inspectReport, runInspect } from '../e2e/support/inspect.mjs';
import { scratchFolder } from '../e2e/support/inspect-scenes.mjs';

const data = process.env.HOLDFAST_TEST_DATA;
assert.ok(data, 'HOLDFAST_TEST_DATA must name the folder of test files');
const scenes = JSON.parse(readFileSync(join(data, 'MANIFEST.json'), 'utf8')).files.filter(({ spawn }) => spawn);
const { here, save } = scratchFolder();

// Lays a Y-up mesh on its back, as a Z-up export is.
const TO_Z_UP = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];

for (const { file, scale_to_metres: scale, floor_estimate: floor } of scenes) {
  const inspect = (entry, rest = {}, args = []) =>
    inspectReport([save('scene.json', { world: [{ mesh: join(data, file), scale, ...entry }], ...rest }), ...args], here);

  test(`${file} gets no warning about its shape, and a spawn on its main floor`, () => {
    const { warnings, reachable } = inspect({}, {}, ['--map', 'map.svg']);
    assert.deepEqual(warnings.filter((text) => !text.includes('is drawn without')), []);
    // The estimate, around the known spawn, takes in the floor under walls and beside furniture.
    assert.ok(reachable.upright > floor.area_m2 / 2, `${reachable.upright} of ${floor.area_m2}`);
  });

  // Game levels that are built several times too large show neither feet nor inches.
  const furnished = /apartment|inn/.test(file);
  for (const unit of [1, 0.01, 0.001, ...(furnished ? [0.3048, 0.0254] : [])]) {
    for (const up of ['y', 'z']) {
      test(`${file} in units of ${unit} m, with ${up} up, gets the advice that mends it`, () => {
        const world = [{ mesh: join(data, file), scale: scale / unit, ...(up === 'z' && { rotation: TO_Z_UP }) }];
        const { status, stdout, stderr } = runInspect([save('scene.json', { world }), '--json'], here);
        if (status !== 0) return assert.match(stderr, new RegExp(`over the limit.*"scale": ${scale}\\b`));
        const { advice = { scale: 1, up: 'y' } } = JSON.parse(stdout);
        assert.deepEqual([advice.scale, advice.up], [unit, up]);
      });
    }
  }
}
