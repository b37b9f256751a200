// Every mesh that MANIFEST.json lists, against the figures that another reader got from it.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { inspectRefusal, inspectReport } from '../e2e/support/inspect.mjs';

const data = process.env.HOLDFAST_TEST_DATA;
assert.ok(data, 'HOLDFAST_TEST_DATA must name the folder of test files');
const meshes = JSON.parse(readFileSync(join(data, 'MANIFEST.json'), 'utf8')).files.filter(({ file }) =>
  /\.(glb|gltf|obj)$/.test(file),
);
const listed = (name) => meshes.find(({ file }) => file.endsWith(name));

// The figures are listed to seven digits.
const TOLERANCE = 2e-6;

const REFUSALS = new Map([
  [listed('Compatibility_04.gltf'), /asset\.minVersion: .*glTF 2\.1/],
  [listed('Compatibility_05.gltf'), /extensionsRequired\[0\]: .*FAKE_materials_quantumRendering/],
]);

function assertNear(actual, expected, size, what) {
  assert.ok(Math.abs(actual - expected) <= TOLERANCE * size, `${what} is ${actual}, not ${expected}`);
}

function assertCountAndBounds(report, { triangles, aabb }) {
  assert.equal(report.triangles, triangles);
  if (triangles === 0) return;
  const size = Math.max(...[...aabb.min, ...aabb.max].map(Math.abs));
  for (const side of ['min', 'max']) {
    aabb[side].forEach((expected, axis) => assertNear(report[side][axis], expected, size, `${side}[${axis}]`));
  }
}

function assertMatches(report, expected) {
  assertCountAndBounds(report, expected);
  assertNear(report.area, expected.area, expected.area, 'the area');
}

/** The area within an OBJ's faces, from their outlines alone: exact for flat ones, however concave. */
function outlineArea(path) {
  const lines = readFileSync(path, 'utf8').split('\n').map((line) => line.trim().split(/\s+/));
  const vertices = lines.filter(([kind]) => kind === 'v').map(([, x, y, z]) => new Vector3(+x, +y, +z));
  let area = 0;
  for (const [, ...words] of lines.filter(([kind]) => kind === 'f')) {
    const corners = words.map((word) => vertices[parseInt(word) - 1]);
    const normal = new Vector3();
    corners.forEach((corner, i) => normal.add(corner.clone().cross(corners[(i + 1) % corners.length])));
    area += normal.length() / 2;
  }
  return area;
}

const SPECIAL = new Map([
  // The other reader refuses it for saying 2.1. With no minVersion, the specification asks only for
  // the major version, and the geometry is that of Compatibility_00.
  [listed('Compatibility_01.gltf'), (report) => assertMatches(report, listed('Compatibility_00.gltf'))],
  // The other reader ignores morph targets and skins. These figures are from three.js's GLTFLoader, which applies them.
  [
    listed('SimpleMorph.gltf'),
    (report) => assertMatches(report, { triangles: 1, aabb: { min: [0, 0, 0], max: [1, 1.5, 0] }, area: 0.75 }),
  ],
  [
    listed('Instancing_07.gltf'),
    (report, { triangles }) =>
      assertMatches(report, { triangles, aabb: { min: [-0.55, -0.2, -0.1], max: [0.55, 0.1732051, 0] }, area: 0.4 }),
  ],
  // Its listed area was made with fans, which overfill its concave faces.
  [
    listed('recast_nav_test.obj'),
    (report, entry) => {
      assertCountAndBounds(report, entry);
      const excess = report.area / outlineArea(join(data, entry.file)) - 1;
      // A face that is not quite flat has a little more area than its outline.
      assert.ok(excess > -TOLERANCE && excess < 5e-4, `the area is off by ${excess}`);
    },
  ],
]);

for (const entry of meshes) {
  test(entry.file, () => {
    const path = join(data, entry.file);
    if (REFUSALS.has(entry)) assert.match(inspectRefusal([path]), REFUSALS.get(entry));
    else (SPECIAL.get(entry) ?? assertMatches)(inspectReport([path]), entry);
  });
}
