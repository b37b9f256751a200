// What loading works out for itself: where users arrive, and whether the units and the up axis are right.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addBuilding, campus, ground } from '../bench/buildings.mjs';
import { Mesh } from '../bench/shapes.mjs';
import { inspectRefusal, inspectReport } from './support/inspect.mjs';
import { scratchFolder } from './support/inspect-scenes.mjs';

const { here, save } = scratchFolder();
const report = (mesh) => inspectReport([save('model.glb', mesh.glb())], here);
const house = (options) => addBuilding(new Mesh(), { storeys: 2, ...options });

/** A floor whose middle is fenced off by a rail that one can see over. */
function pen() {
  const mesh = ground(14);
  for (const at of [-1.6, 1.5]) mesh.box([at, at + 0.1], [0, 0.9], [-1.6, 1.6]).box([-1.6, 1.6], [0, 0.9], [at, at + 0.1]);
  return mesh;
}

const within = (value, low, high) => value > low && value < high;
const inHouse = (x, z) => within(x, 0, 15) && within(z, 0, 10);
const SPAWNS = [
  ['on the ground floor of a house, not halfway up its stairs', house(), 0, inHouse],
  ['at the foot of a tower that has only a lift', house({ storeys: 9, stairway: false }), 0, inHouse],
  ['above the basements', house({ basements: 2 }), 0, inHouse],
  ['on the lowest storey of a house on a hill', house({ at: [0, 80, 0] }), 80, inHouse],
  ['inside a shut house, not in its garden', addBuilding(ground(80), { entrance: false }), 0, inHouse],
  ['on the grounds, not in a shut shed', addBuilding(ground(80), { columns: 1, rows: 1, entrance: false }), 0, (x, z) => !(within(x, 0, 5) && within(z, 0, 5))],
  ['in the street, not in or on a solid block', ground(50).box([-18, 18], [0, 9], [-18, 18]), 0, (x, z) => Math.max(Math.abs(x), Math.abs(z)) > 18],
  ['inside a room that is one box', new Mesh().part('room').box([0, 15], [0, 3], [0, 10]), 0, inHouse],
  ['beside a bed, not on it', ground(6).box([-1, 1], [0, 0.3], [-1, 1]), 0, () => true],
  ['outside a pen', pen(), 0, (x, z) => Math.max(Math.abs(x), Math.abs(z)) > 1.6],
  ['in the rooms of a campus', campus(6000), 0, (x, z) => within(x, 310, 320) && within(z, -420, -410)],
];

for (const [where, mesh, height, isRight] of SPAWNS) {
  test(`with no spawn given, users arrive ${where}`, () => {
    const { spawn, warnings } = report(mesh);
    const [x, y, z] = spawn[0].position;
    assert.ok(Math.abs(y - height) < 0.01 && isRight(x, z), `${[x, y, z]}`);
    assert.deepEqual(warnings, []);
  });
}

function exported(mesh, units, zUp) {
  for (const { positions } of mesh.parts) {
    for (let i = 0; i < positions.length; i += 3) {
      const [x, y, z] = positions.slice(i, i + 3).map((value) => value * units);
      positions.splice(i, 3, ...(zUp ? [x, -z, y] : [x, y, z]));
    }
  }
  return mesh;
}

const MISTAKES = [
  [100, false, [/centimetres/]],
  [1000, false, [/millimetres/]],
  [1, true, [/Z-up/]],
  [1000, true, [/Z-up/, /millimetres/]],
];

for (const [units, zUp, expected] of MISTAKES) {
  test(`a house in ${units} units a metre${zUp ? ', Z up,' : ''} gets a warning whose manifest mends it`, () => {
    const warnings = report(exported(house(), units, zUp)).warnings.filter((text) => text.includes('looks'));
    assert.equal(warnings.length, expected.length, warnings.join('\n'));
    expected.forEach((pattern, i) => assert.match(warnings[i], pattern));
    const mended = inspectReport([save('mended.json', /\{.*\}/.exec(warnings[0])[0])], here);
    assert.deepEqual(mended.warnings, []);
    assert.ok(Math.abs(mended.max[1] - 6) < 0.001, `${mended.max}`);
  });
}

test("the warning allows for a manifest's own scale and up axis", () => {
  const mesh = save('house.glb', house().glb());
  const warnings = (entry) => inspectReport([save('placed.json', { world: [{ mesh, ...entry }] })], here).warnings.join('\n');
  assert.match(warnings({ scale: 100 }), /write "scale": 1 in the manifest's entry for house\.glb/);
  assert.match(warnings({ up: 'z' }), /write "up": "y" in the manifest's entry for house\.glb/);
});

test('size alone, or a sky box, earns no warning', () => {
  const skyBox = house().box([-500, 500], [-1, 900], [-500, 500]);
  const corridor = new Mesh().part('corridor').box([0, 30], [0, 3], [0, 1.5]);
  for (const mesh of [skyBox, corridor, ground(5000)]) assert.deepEqual(report(mesh).warnings, []);
});

test('millimetres that are too large to load are refused with the same warning', () => {
  const file = save('wide.glb', exported(house({ columns: 5 }), 1000, false).glb());
  assert.match(inspectRefusal([file], here), /millimetres.*"scale": 0\.001/);
});

test('an object the size of a house gets one warning, with the scales to try', () => {
  const mesh = save('mug.obj', new Mesh().part('mug').box([0, 8], [0, 12], [0, 8]).obj());
  const objects = [{ name: 'mug', mesh }, { name: 'twin', mesh }, { name: 'right', mesh, scale: 0.01 }];
  const { warnings } = inspectReport([save('mugs.json', { world: [{ mesh: save('ground.obj', ground(9).obj()) }], objects })], here);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /"mug" is 12 m long.*"scale": 0\.01 .*centimetres.*"scale": 0\.001 .*millimetres/);
});
