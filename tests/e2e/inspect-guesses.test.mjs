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

function pier() {
  const mesh = new Mesh().part('pier').box([0, 20], [2.8, 3], [0, 8]);
  for (let x = 0; x < 20; x += 4) mesh.box([x, x + 0.3], [0, 2.8], [0, 0.3]).box([x, x + 0.3], [0, 2.8], [7.7, 8]);
  return mesh;
}

/** With its faces turned inward, unless it is `outward`. A dome is its upper half. */
function withSky(mesh, radius, { outward = false, dome = false } = {}) {
  const point = (u, v) => {
    const [around, down] = [(outward ? -2 : 2) * Math.PI * u, Math.PI * v * (dome ? 0.5 : 1)];
    return [7 + radius * Math.sin(down) * Math.sin(around), radius * Math.cos(down), 5 + radius * Math.sin(down) * Math.cos(around)];
  };
  return mesh.part('sky').surface(point, 32, 16);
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
  ['in a house, not at the bottom of its sky sphere', withSky(house({ storeys: 1 }), 30), 0, inHouse],
  ['in a house, whichever way its sky faces', withSky(house(), 400, { outward: true }), 0, inHouse],
  ['in a house, not at the bottom of its sky box', house().part('sky').box([40, -30], [-30, 30], [-30, 40]), 0, inHouse],
  ['in a house, not in the garden under its sky dome', withSky(addBuilding(ground(150), { entrance: false }), 60, { dome: true }), 0, inHouse],
  ['on a pier, with no ground under it', pier(), 3, () => true],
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

/** The way that a spawn faces, along X and Z. */
const ahead = ({ yaw }) => [-Math.sin((yaw * Math.PI) / 180), -Math.cos((yaw * Math.PI) / 180)];

test('users face into a room that is open on one side, whichever that is', () => {
  const walls = [[[-5.1, -5], [-5, 5]], [[5, 5.1], [-5, 5]], [[-5, 5], [-5.1, -5]], [[-5, 5], [5, 5.1]]];
  walls.forEach((_, open) => {
    const mesh = ground(10);
    for (const [x, z] of walls.filter((__, i) => i !== open)) mesh.box(x, [0, 3], z);
    const way = ahead(report(mesh).spawn[0]);
    assert.ok(way[open >> 1] * (open % 2 ? 1 : -1) < 0.1, `${open}: ${way}`);
  });
});

test('a building whose floors are in another file gets a ground at the foot of its walls, and none once they are placed', () => {
  const mesh = new Mesh().part('ceiling').box([0, 15], [2.6, 2.65], [0, 10]).part('roof').box([0, 15], [5, 5.2], [0, 10]).part('walls');
  for (const [x, z] of [[[-0.2, 0], [0, 10]], [[15, 15.2], [0, 10]], [[0, 15], [-0.2, 0]], [[0, 15], [10, 10.2]]]) mesh.box(x, [0, 5], z).box(x, [-1.2, 0], z);
  const { spawn, ground: supplied, warnings, min } = report(mesh);
  const [x, y, z] = spawn[0].position;
  assert.ok(Math.abs(y) < 0.001 && inHouse(x, z), `${[x, y, z]}`);
  assert.deepEqual([...supplied.position, ...supplied.size, min[1]].map((value) => Number(value.toFixed(3))), [7.5, 0, 5, 35.4, 30.4, -1.2]);
  assert.deepEqual(warnings, ['the scene has no floor of its own, so a ground is supplied at y = 0.00']);
  const slabs = save('slabs.glb', new Mesh().part('slab').box([0, 15], [-0.2, 0], [0, 10]).glb());
  assert.equal(inspectReport([save('both.json', { world: [{ mesh: 'model.glb' }, { mesh: slabs }] })], here).ground, undefined);
});

for (const [what, size] of [['machine', 1.2], ['cabinet', 2], ['bracket', 0.1]]) {
  test(`a ${what} on its own gets a ground, and users stand beside it and face it`, () => {
    const { spawn } = report(new Mesh().part(what).box([-size, size], [2, 2 + size], [-size / 4, size / 4]));
    const [x, y, z] = spawn[0].position;
    const [way, distance] = [ahead(spawn[0]), Math.hypot(x, z)];
    assert.ok(y === 2 && within(distance, 0.7, 3) && -(x * way[0] + z * way[1]) > 0.6 * distance, JSON.stringify(spawn));
  });
}

/** A glTF in which the last part has this material. */
function withMaterial(mesh, material) {
  const glb = mesh.glb();
  const length = glb.readUInt32LE(12);
  const gltf = { ...JSON.parse(glb.toString('utf8', 20, 20 + length)), materials: [material] };
  gltf.buffers[0].uri = `data:application/octet-stream;base64,${glb.toString('base64', 28 + length)}`;
  gltf.meshes.at(-1).primitives[0].material = 0;
  return inspectReport([save('material.gltf', gltf)], here);
}

const GLASS = { alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0.1] } };
const LIGHT = { ...GLASS, emissiveFactor: [1, 0.8, 0] };

test('a beam of light is no floor and no obstacle, but a lit window is solid', () => {
  const { spawn, warnings } = withMaterial(ground(4).part('Sunbeam').sheet([-2, 0, -2], [0, 0, 4], [4, 2.2, 0]), LIGHT);
  assert.equal(spawn[0].position[1], 0);
  assert.match(warnings.join('\n'), /"Sunbeam" is taken for a beam of light/);
  assert.deepEqual(withMaterial(ground(4).part('window').box([-2, 2], [0, 3], [1.9, 2]), LIGHT).warnings, []);
});

test('users arrive on the floor, not on a larger sheet of glass beside it', () => {
  const mesh = ground(5).part('water').sheet([4, 1, -5], [0, 0, 10], [10, 0, 0]);
  assert.deepEqual([{}, GLASS].map((material) => Math.round(withMaterial(mesh, material).spawn[0].position[1])), [1, 0]);
});

test('a surveyed house loads with a stray node at the origin, which is named', () => {
  const parts = [{ mesh: save('house.glb', house().glb()), position: [2683456, 412, -1247890] }, { mesh: save('peg.glb', new Mesh().part('Base point').box([0, 1], [0, 1], [0, 1]).glb()) }];
  const { spawn, warnings } = inspectReport([save('survey.json', { world: parts })], here);
  const [x, y, z] = spawn[0].position;
  assert.ok(y === 412 && inHouse(x - 2683456, z + 1247890), `${[x, y, z]}`);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /the part "Base point" has 12 stray triangles at \(0, 0, 0\)/);
});

function exported(mesh, units, zUp) {
  for (const { positions } of mesh.parts) {
    for (let i = 0; i < positions.length; i += 3) {
      const [x, y, z] = positions.slice(i, i + 3).map((value) => value * units);
      positions.splice(i, 3, ...(zUp ? [x, -z, y] : [x, y, z]));
    }
  }
  return mesh;
}

const UNITS = { metres: 1, feet: 0.3048, inches: 0.0254, centimetres: 0.01, millimetres: 0.001 };

for (const [units, scale] of Object.entries(UNITS)) {
  for (const up of scale === 1 ? ['z'] : ['y', 'z']) {
    test(`a house in ${units} with ${up} up gets advice, as numbers, flags and a manifest, that mends it`, () => {
      const { advice, warnings } = report(exported(house(), 1 / scale, up === 'z'));
      const rotation = up === 'z' ? [-0.707106781186548, 0, 0, 0.707106781186548] : [0, 0, 0, 1];
      assert.deepEqual(advice, { scale, units, up, rotation });
      const said = warnings.flatMap((text) => /looks (?:like )?([\w-]+)/.exec(text)?.[1] ?? []);
      assert.deepEqual(said, [...(up === 'z' ? ['Z-up'] : []), ...(scale === 1 ? [] : [units])]);
      const fixes = [
        [save('numbers.json', { world: [{ mesh: 'model.glb', scale, rotation }] })],
        ['model.glb', .../pass (.*), or/.exec(warnings[0])[1].split(' ')],
        [save('mended.json', /\{.*\}/.exec(warnings[0])[0])],
      ];
      for (const mended of fixes.map((args) => inspectReport(args, here))) {
        assert.deepEqual([mended.warnings, mended.advice], [[], undefined]);
        assert.ok(Math.abs(mended.max[1] - 6) < 0.001, `${mended.max}`);
      }
    });
  }
}

const stating = (units, mesh) => save('stated.obj', `# File units = ${units}\n${mesh.obj()}`);

test('units that a file states need no advice, and --scale replaces them', () => {
  const file = stating('inches', exported(house(), 1 / 0.0254, false));
  const { max, warnings } = inspectReport([file], here);
  assert.deepEqual([max[1].toFixed(3), warnings], ['6.000', []]);
  const wrong = inspectReport([file, '--scale', '0.001'], here);
  assert.equal(wrong.max[1].toFixed(3), '0.236');
  assert.match(wrong.warnings[0], /looks like inches.*pass --scale 0\.0254,/);
});

test('units that a file states wrongly get advice', () => {
  const { advice, warnings } = inspectReport([stating('centimeters', house())], here);
  assert.deepEqual([advice.units, advice.scale], ['metres', 100]);
  assert.match(warnings[0], /pass --scale 1,/);
});

test('--scale and --up are checked', () => {
  const file = save('ground.obj', ground(9).obj());
  for (const bad of ['0', '-1', 'nan', '0,01', 'cm']) assert.match(inspectRefusal([file, `--scale=${bad}`], here), /--scale must be a number/);
  assert.match(inspectRefusal([file, '--up', 'x'], here), /--up must be y or z/);
  assert.match(inspectRefusal([save('ground.json', { world: [{ mesh: file }] }), '--up', 'z'], here), /--up is for a bare mesh file/);
});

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
  assert.match(inspectRefusal([file], here), /spans 25120 m.*millimetres.*"scale": 0\.001/);
  const site = save('site.glb', exported(addBuilding(ground(400)), 100, false).glb());
  assert.match(inspectRefusal([site], here), /spans 40000 m.*centimetres.*"scale": 0\.01\b/);
});

test('an object the size of a house gets one warning, with the scales to try', () => {
  const mesh = save('mug.obj', new Mesh().part('mug').box([0, 8], [0, 12], [0, 8]).obj());
  const objects = [{ name: 'mug', mesh }, { name: 'twin', mesh }, { name: 'right', mesh, scale: 0.01 }];
  const { warnings } = inspectReport([save('mugs.json', { world: [{ mesh: save('ground.obj', ground(9).obj()) }], objects })], here);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /"mug" is 12 m long.*"scale": 0\.01 .*centimetres.*"scale": 0\.001 .*millimetres/);
});
