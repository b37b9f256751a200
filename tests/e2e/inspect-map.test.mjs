// `holdfast inspect --map`: what the drawing says, read back in world coordinates, and how it is saved.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { addBuilding, ground } from '../bench/buildings.mjs';
import { Mesh } from '../bench/shapes.mjs';
import { inspectReport, runInspect } from './support/inspect.mjs';
import { scratchFolder } from './support/inspect-scenes.mjs';
import { cleanEnvironment, programPath } from './support/server.mjs';

const { folder, here, save } = scratchFolder();
const read = (name) => readFileSync(join(folder, name), 'utf8');
const GROUND = save('ground.obj', ground(4).obj());

function draw(scene) {
  const report = inspectReport([scene, '--map', 'map.svg'], here);
  const svg = read('map.svg');
  return { report, svg, panels: svg.split(/(?=<g id="panel-\d+" )/).slice(1).map((text) => new Panel(text)) };
}

const numbers = (text) => text.match(/-?[\d.]+/g).map(Number);

class Panel {
  constructor(text) {
    this.text = text;
    for (const key of ['x', 'y', 'z', 'scale']) this[key] = Number(new RegExp(`data-${key}="(.*?)"`).exec(text)[1]);
  }

  group(name) {
    return new RegExp(`<g id="panel-\\d+-${name}" class="${name}">(.*?)</g>`, 's').exec(this.text)[1];
  }

  pixel(x, z) {
    return [(x - this.x) * this.scale, (z - this.z) * this.scale];
  }

  /** The group that colours this point of the world, if any does. */
  floorAt(x, z) {
    return ['upright', 'crouching', 'one-way', 'not-reached', 'other-surfaces'].find((name) => {
      const [, transform, path] = /transform="(.*?)" d="(.*?)"/.exec(this.group(name));
      const [left, top, size] = numbers(transform);
      const [u, v] = this.pixel(x, z).map((value, k) => (value - [left, top][k]) / size);
      const rectangles = path.split('M').slice(1).map(numbers);
      return rectangles.some(([column, row, width, height]) => u >= column && u < column + width && v >= row && v < row + height);
    });
  }

  /** Whether a line of the group passes within a pixel of this point of the world. */
  hasLine(name, x, z) {
    const [u, v] = this.pixel(x, z);
    return this.group(name).split('M').slice(1).map(numbers).some(([left, top, du, dv]) => {
      const t = Math.min(Math.max(((u - left) * du + (v - top) * dv) / (du * du + dv * dv), 0), 1);
      return Math.hypot(left + t * du - u, top + t * dv - v) < 1;
    });
  }
}

test('a house gets a panel for each storey, which shows the room that nobody can enter', () => {
  const mesh = addBuilding(new Mesh(), { storeys: 2, columns: 2, rows: 2 });
  mesh.part('shut door').box([5.6, 6.5], [0, 2.05], [4.98, 5.02]).part('low beam').box([5.6, 6.5], [4.5, 5.05], [4.9, 5.1]);
  const { report, panels } = draw(save('house.json', {
    world: [
      { mesh: save('house.glb', mesh.glb()), position: [7000, 100, -3000] },
      { mesh: save('post.obj', new Mesh().part('post').box([0, 0.4], [0, 2], [0, 0.4]).obj()), position: [7002, 100, -2998], collider: 'box' },
    ],
    spawn: [{ position: [7002, 100, -2993], yaw: 90 }],
  }));
  assert.deepEqual(panels.map(({ y }) => y), [100, 103]);
  const [below, above] = panels;
  assert.deepEqual(panels.map((panel) => panel.floorAt(7007, -2998)), ['not-reached', 'crouching']);
  assert.deepEqual(panels.map((panel) => panel.floorAt(7007, -2993)), ['upright', 'upright']);
  assert.equal(below.floorAt(7008.4, -2991), 'other-surfaces');
  assert.equal(below.floorAt(7005, -2992), undefined);

  assert.ok(below.hasLine('walls', 7006, -2995.02) && !above.hasLine('walls', 7006, -2995.02));
  assert.ok(below.hasLine('walls', 7003, -2995.06) && !below.hasLine('walls', 7001, -2995.06));
  assert.ok(below.hasLine('low-edges', 7008.4, -2991.4));
  assert.ok(below.hasLine('box-colliders', 7002, -2997.8) && !below.hasLine('walls', 7002, -2997.8));

  const [left, top, turn] = numbers(/transform="(.*?)"/.exec(below.group('spawns'))[1]);
  assert.ok(Math.hypot(...below.pixel(7002, -2993).map((value, k) => value - [left, top][k])) < 0.5);
  assert.equal(turn, -90);
  assert.doesNotMatch(above.group('spawns'), /<path/);
  for (const name of ['grid', 'upright-boxes', 'scale-bar']) assert.match(below.group(name), /d="M/);
  assert.match(below.group('axes'), />7004<[^]*>-2996</);

  const { area, upright, crouching, one_way, complete } = report.reachable;
  assert.ok(complete && Math.abs(area - upright - crouching - one_way) < 0.02);
  assert.ok(crouching > 12 && crouching < 25 && upright > 90 && upright < 150, JSON.stringify(report.reachable));
});

test('the reachable area is reported only with a map', () => {
  assert.equal(inspectReport([GROUND], here).reachable, undefined);
  assert.match(runInspect([GROUND, '--map=plan.SVG'], here).stdout, /Reachable +1[678]\.\d square metres/);
});

test('a large site gets a close-up, and a small file', () => {
  const { report, svg, panels } = draw(save('site.glb', addBuilding(ground(400), { at: [90, 0, 30], columns: 2 }).glb()));
  assert.ok(report.reachable.complete && Math.abs(report.reachable.area / 400 ** 2 - 1) < 0.01);
  assert.equal(panels.length, 2);
  assert.equal(panels[0].floorAt(-190, 190), 'upright');
  assert.ok(panels[1].scale > 20 && panels[1].hasLine('walls', 93, 35.06));
  assert.ok(svg.length < 200_000, `${svg.length}`);
});

test('names stay text', () => {
  const name = '</text><script>&"\'\uffff 名';
  const objects = [{ name, mesh: GROUND, scale: 0.01, position: [0, 0.9, 0] }];
  const { svg, panels } = draw(save('<b>&\u0001.json', { world: [{ mesh: GROUND }], objects }));
  assert.doesNotMatch(svg, /<script|<b>|&(?!#\d+;)/);
  assert.ok([...svg].every((character) => character === '\n' || (character >= ' ' && character !== '\uffff')));
  const label = /<text class="name".*?>(.*?)<\/text>/.exec(panels[0].group('objects'))[1];
  assert.equal(label.replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(code)), name.replace('\uffff', '\ufffd'));
});

test('a scene with no floor, or nothing at all, still gets a map', () => {
  // The wall is given a ground, which reaches 10 m beyond it.
  for (const [scene, area] of [[save('wall.obj', 'v 0 0 0\nv 3 0 0\nv 0 2 0\nf 1 2 3\n'), 23 * 20], [save('empty.json', {}), 0]]) {
    const { report, svg, panels } = draw(scene);
    assert.ok(Math.abs(report.reachable.area - area) <= 0.04 * area, `${report.reachable.area}`);
    assert.equal(panels.length, 1);
    assert.doesNotMatch(svg, /\b(nan|inf)\b/);
  }
});

test('a map that cannot be written gets status 1 and the cause', () => {
  mkdirSync(join(folder, 'folder.svg'));
  const causes = { 'absent/map.svg': /its folder does not exist/, 'folder.svg': /it is a folder/, 'ground.obj/map.svg': /Not a directory/ };
  for (const [path, cause] of Object.entries(causes)) {
    const { status, stdout, stderr } = runInspect([GROUND, '--map', path], here);
    assert.deepEqual([status, stdout], [1, '']);
    assert.ok(stderr.startsWith(`holdfast: cannot write ${path}: `), stderr);
    assert.match(stderr, cause);
  }
});

test('a failure leaves the old map as it was, and nothing beside it', () => {
  const old = save('kept/map.svg', 'old');
  assert.equal(runInspect(['absent.glb', '--map', old], here).status, 2);
  const command = ['-c', 'ulimit -f 1 && exec "$@"', 'sh', programPath('holdfast'), 'inspect', GROUND, '--map', old];
  const { status, stderr } = spawnSync('sh', command, { ...here, env: cleanEnvironment(), encoding: 'utf8' });
  assert.equal(status, 1);
  assert.match(stderr, /cannot write kept\/map\.svg: File too large/);
  assert.deepEqual([read(old), readdirSync(join(folder, 'kept'))], ['old', ['map.svg']]);
});

test('a map is written through a link, and keeps its permissions', () => {
  const target = join(folder, save('target.svg', 'old'));
  chmodSync(target, 0o640);
  symlinkSync('target.svg', join(folder, 'link.svg'));
  inspectReport([GROUND, '--map', 'link.svg'], here);
  assert.ok(lstatSync(join(folder, 'link.svg')).isSymbolicLink());
  assert.match(read('target.svg'), /^<\?xml[^]*<\/svg>\n$/);
  assert.equal(statSync(target).mode & 0o777, 0o640);
});
