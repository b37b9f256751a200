// IFC files, as `holdfast inspect` and `serve` take them.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { PerspectiveCamera, Vector3 } from 'three';
import { RENDERER } from '../scenes/support/browser-globals.mjs';
import { connect } from '../../../clients/js/dist/index.js';
import { World } from '../../../clients/js/dist/three/index.js';
import { matrixOf } from '../sdk/support/fitter.mjs';
import { inspectRefusal, inspectReport } from '../support/inspect.mjs';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { near, next } from '../support/sdk.mjs';
import { serveFor } from '../support/server.mjs';
import { frame, Ifc, slab } from './support/ifc.mjs';

const { folder, here, save } = scratchFolder();
const inspect = (ifc, name = 'house.ifc', ...args) => inspectReport([save(name, String(ifc)), ...args], here);

async function enter(t, name) {
  const server = await serveFor(t, { args: [join(folder, name)] });
  const room = await connect(server.roomUrl('one'), { role: 'instructor', timeout: 600 });
  t.after(() => room.close());
  return room;
}

/** A floor of 10 m east by 6 m north, with a wall 3 m high. */
function house(settings) {
  const ifc = new Ifc(settings);
  ifc.element('IFCSLAB', 'Floor', [[0, 10, 0, 6, -0.2, 0]]);
  ifc.element('IFCWALLSTANDARDCASE', 'K\\X2\\00FC\\X0\\che', [[0, 10, 5.8, 6, 0, 3]], { colour: [1, 0.5, 0] });
  return ifc;
}

function assertBounds({ min, max }, low, high) {
  near(min, low, 1e-4);
  near(max, high, 1e-4);
}

test('units, north and a survey offset are applied, to a tenth of a millimetre', () => {
  assertBounds(inspect(house({ unit: 0.3048, north: [1, 0] }), 'FEET.IFC'), [-6, -0.2, -10], [0, 3, 0]);
  // Its coordinates are the map's, so it is not turned again.
  const surveyed = house({ schema: 'IFC2X3', unit: 0.001, site: [2683456.123, 1247890.456, 412], north: [1, 1] });
  assertBounds(inspect(surveyed), [2683456.123, 411.8, -1247896.456], [2683466.123, 415, -1247890.456]);
  const mapped = house({ unit: 0.001, map: [2683456.123, 1247890.456, 412, 0, 1], north: [1, 0] });
  assertBounds(inspect(mapped), [2683450.123, 411.8, -1247900.456], [2683456.123, 415, -1247890.456]);
});

test('a given scale replaces the units that the file states, also in a manifest', () => {
  // Its name is in Latin-1, which is no reason to refuse it.
  const world = [{ mesh: save('mm.ifc', Buffer.from(String(house({ unit: 0.001 })).replace('Floor', 'Küche'), 'latin1')), scale: 0.002 }];
  assertBounds(inspectReport([save('site.json', { world })], here), [0, -0.4, -12], [20, 6, 0]);
});

test('doors open as their types say, and their frames stay', async (t) => {
  const ifc = house({ unit: 0.001 });
  const bars = [[0.002, 0.1, 0.06, 0.1, 0.005, 1.998], [0.8, 0.898, 0.06, 0.1, 0.005, 1.998], [0.101, 0.799, 0.06, 0.1, 0.005, 0.2], [0.101, 0.799, 0.06, 0.1, 1.9, 1.998]];
  const lever = [0.05, 0.17, 0.1, 0.16, 1, 1.02];
  // By each leaf's name: how the middle of it moves as it opens, along the wall and through it.
  const doors = [
    ['SINGLE_SWING_LEFT', [...frame(0.9), slab(0, 0.9)], { '': [-0.428, 0.468] }],
    ['SINGLE_SWING_RIGHT', [...frame(0.9), ...bars, [0.101, 0.799, 0.075, 0.085, 0.201, 1.899]], { '': [0.428, 0.468] }],
    ['NOTDEFINED', [...frame(0.9), slab(0, 0.9), lever], { '': [0.458, 0.438] }],
    ['DOUBLE_SWING_LEFT', [...frame(0.9), slab(0, 0.9)], { '': [-0.448, 0.448] }],
    ['SWING_FIXED_RIGHT', [...frame(1.8), slab(0, 0.9), slab(0.9, 1.8)], { '': [0.428, 0.468] }],
    ['DOUBLE_DOOR_SINGLE_SWING', [...frame(1.3), slab(0, 0.9), slab(0.9, 1.3)], { left: [-0.428, 0.468], right: [0.178, 0.218] }],
    ['DOUBLE_DOOR_SINGLE_SWING_OPPOSITE_LEFT', [...frame(1.8), slab(-0.002, 1.802)], { left: [-0.43, 0.47], right: [0.43, -0.47] }],
    ['SLIDING_TO_LEFT', [...frame(0.9), slab(0, 0.9)], { '': [-0.776, 0] }],
    ['SLIDING_TO_RIGHT', [...frame(1.7), slab(0, 0.9, 0), slab(0.8, 1.7)], { '': [0.8, 0] }],
    ['DOUBLE_DOOR_SLIDING', [...frame(1.8), slab(0, 0.9), slab(0.9, 1.8)], { left: [-0.776, 0], right: [0.776, 0] }],
    ['FOLDING_TO_RIGHT', [...frame(0.9), slab(0, 0.45), slab(0.45, 0.9)], { '': [0.428, 0.468] }],
    ['REVOLVING', [[0.02, 1.98, 0.98, 1.02, 0.005, 2], [0.98, 1.02, 0.02, 1.98, 0.006, 2], [-0.05, 0, 0.3, 1.7, 0, 2], [2, 2.05, 0.3, 1.7, 0, 2], [-0.05, 2.05, 0, 2, 2.01, 2.2]], { '': [0, 0] }],
    ['USERDEFINED', [[-0.05, 0, 0, 0.9, 0, 0.1], [0.9, 0.95, 0, 0.9, 0, 0.1], [-0.05, 0.95, 0.9, 0.95, 0, 0.11], [0.002, 0.898, 0.002, 0.898, 0.05, 0.09]], { '': [-0.428, 0, 0.468] }],
    ['ROLLINGUP', [...frame(2.4), slab(0, 2.4)], { '': [0, 0, 1.993] }],
  ];
  doors.forEach(([operation, boxes], i) => ifc.door(operation, operation, boxes, { at: [3 * i, 1, 0], turned: 90 }));
  const { objects, layers } = inspect(ifc);

  const expected = doors.flatMap(([operation, , leaves]) => Object.entries(leaves).map(([side, travel]) => [`${operation} ${side}`.trim(), travel]));
  assert.deepEqual(objects.map(({ name }) => name).sort(), expected.map(([name]) => name).sort());
  // Three boxes of each frame, and two fixed leaves.
  assert.equal(layers.find(({ name }) => name === 'IfcDoor').triangles, 12 * (3 * doors.length + 2));
  const room = await enter(t, 'house.ifc');
  for (const [name, [along, through, up = 0]] of expected) {
    const { joint: { type, axis, max }, pose, min: low, max: high } = [...room.objects.values()].find((object) => object.name === name);
    const middle = new Vector3(...low).add(new Vector3(...high)).divideScalar(2);
    const moved = type === 'hinge' ? middle.clone().applyAxisAngle(new Vector3(...axis), max) : middle.clone().addScaledVector(new Vector3(...axis), max);
    const [from, to] = [middle, moved].map((point) => point.applyMatrix4(matrixOf(pose)));
    // The door's x is the file's y, and so the scene's -z.
    near(to.sub(from).toArray(), [-through, up, -along], 0.002);
  }
});

test('the server offers a GLB with the names and colours, zones for spaces, and layers for storeys and classes', async (t) => {
  const ifc = house();
  ifc.element('IFCWALL', 'Parapet', [[0, 10, 5.8, 6, 3, 4]], { storey: 'Roof' });
  ifc.element('IFCOPENINGELEMENT', 'Hole', [[20, 21, 0, 1, 0, 1]]);
  ifc.element('IFCSPACE', '1.01', [[0, 4, 0, 3, 0, 2.5]], { at: [2, 1, 0], turned: 30, rest: "'Store',.ELEMENT.,.INTERNAL.,$" });
  const { max, zones: [zone, ...others], layers, files, warnings } = inspect(ifc);
  assert.deepEqual([max, others, warnings], [[10, 4, 0], [], []]);
  assert.deepEqual(layers, [{ name: 'Ground', triangles: 24 }, { name: 'IfcSlab', triangles: 12 }, { name: 'IfcWall', triangles: 24 }, { name: 'Roof', triangles: 12 }]);
  assert.equal(zone.name, '1.01 Store');
  near(zone.position, [2 + 2 * Math.cos(Math.PI / 6) - 0.75, 1.25, -1 - 1 - 1.5 * Math.cos(Math.PI / 6)], 1e-4);
  near([...zone.size].sort(), [2.5, 3, 4], 1e-4);
  assert.deepEqual(files, ['0/house.glb']);

  const room = await enter(t, 'house.ifc');
  const glb = Buffer.from(await (await fetch((await room.scene()).world[0].mesh)).arrayBuffer());
  const { nodes, meshes, materials } = JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)));
  const wall = nodes.find(({ name }) => name === 'Küche');
  near(materials[meshes[wall.mesh].primitives[0].material].pbrMetallicRoughness.baseColorFactor, [1, 0.214, 0, 1], 1e-3);

  const world = await World.load(room, RENDERER, new PerspectiveCamera());
  async function wallsAfter(name, on) {
    await Promise.all([next(room, on ? 'layer_on' : 'layer_off'), room.command({ action: 'layer', name, on })]);
    world.draw(room.view());
    const drawn = [];
    world.scenery.traverseVisible((node) => drawn.push(node.name));
    return [['Küche', 1], ['Parapet', 3.5]].flatMap(([element, y]) => {
      assert.equal(room.raycast([5, y, -5], [0, 0, -1], 2) !== undefined, drawn.includes(element), `${element} is not solid as it is drawn`);
      return drawn.includes(element) ? element : [];
    });
  }
  assert.deepEqual(await wallsAfter('Roof', false), ['Küche']);
  assert.deepEqual(await wallsAfter('IfcWall', false), []);
  assert.deepEqual(await wallsAfter('IfcWall', true), ['Küche']);
  assert.deepEqual(await wallsAfter('Roof', true), ['Küche', 'Parapet']);
});

test('a building with no terrain gets a ground below its doors, unless it has a basement, which a pit is not', () => {
  const ifc = house({ map: [1000, 2000, 412, 1, 0] }).door('Door', 'SINGLE_SWING_LEFT', [...frame(0.9), slab(0, 0.9)]);
  ifc.element('IFCSPACE', 'Lift', [[4, 6, 1, 3.5, -1.2, 8]]);
  near(inspect(ifc).ground.position.slice(1, 2), [411.9], 1e-4);
  ifc.element('IFCSTAIR', 'To the cellar', [[1, 2, 1, 2, -2.5, -0.2]], { storey: 'Cellar' });
  assert.equal(inspect(ifc).ground, undefined);
});

test('an upper storey with no slab gets floors under its spaces and doors, open over stairs and voids', async (t) => {
  const ifc = house({ unit: 0.001, site: [500, 0, 0] });
  const upper = { storey: 'Upper', at: [0, 0, 3] };
  ifc.element('IFCSPACE', 'Hall', [[0, 10, 0, 5, 0, 2.5]]);
  ifc.element('IFCCOVERING', 'Ceiling', [[5, 10, 0, 5, 2.6, 2.65]], { rest: '$,.CEILING.' });
  ifc.element('IFCSTAIRFLIGHT', 'Flight', [[0, 2, 0, 1, 0, 1.5]], { at: [1, 1, 0], turned: 30 });
  for (const [name, y0, y1] of [['Office', 0, 3], ['Store', 3.2, 4], ['Open to below', 4, 5]]) ifc.element('IFCSPACE', name, [[0, 10, y0, y1, 0, 2.5]], upper);
  ifc.door('Door', 'SINGLE_SWING_LEFT', [...frame(0.9), slab(0, 0.9)], { ...upper, at: [6, 3, 3] });
  assert.match(JSON.stringify(inspect(ifc).warnings), /no floor slabs for .*Upper/);
  const room = await enter(t, 'house.ifc');
  const heightAt = ([x, y]) => 3.5 - room.raycast([500 + x, 3.5, -y], [0, -1, 0], 5).distance;
  // In each room, on the threshold, beside the flight but within its bounds, on the flight, and in the void.
  near([[8, 1], [8, 3.6], [6.4, 3.16], [2.5, 1.1], [1.6, 1.9], [3, 4.5]].map(heightAt), [2.99, 2.99, 2.99, 2.99, 1.5, 0], 0.002);

  ifc.element('IFCSLAB', 'Slab', [[3, 10, 0, 4, -0.3, -0.1]], upper);
  assert.doesNotMatch(JSON.stringify(inspect(ifc, 'whole.ifc').warnings), /floor slabs/);
});

test('a file that cannot be converted is refused with the cause', () => {
  const text = String(house());
  const refusal = (contents, options) => inspectRefusal([save('bad.ifc', contents)], { ...here, ...options });
  assert.equal(refusal(''), 'holdfast: bad.ifc: it is empty\n');
  assert.match(refusal(text.slice(0, -200)), /bad.ifc: it is cut short/);
  assert.match(refusal('<?xml version="1.0"?><ifcXML/>'), /it is XML; export it as plain IFC/);
  assert.match(refusal(String(new Ifc())), /it has no surfaces/);
  assert.match(refusal(text, { env: { PATH: folder } }), /bad.ifc: converting it needs Node.js 18 or later.*apt install nodejs/);
  assert.match(inspectRefusal(['absent.stl'], here), /absent.stl: No such file/);
});
