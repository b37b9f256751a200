// Holds the triangles that the three.js adapter draws against those that the solver has.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BufferGeometry, DoubleSide, Matrix4, PerspectiveCamera, Triangle, Vector3 } from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import { RENDERER } from './browser-globals.mjs';
import { connect } from '../../../../clients/js/dist/index.js';
import { World } from '../../../../clients/js/dist/three/index.js';
import { programPath } from '../../support/server.mjs';

// Single precision, in metres for each metre from the origin; and what thinning may take off an object.
const ROUNDING = 2e-6;
const THINNING = 0.0003;

/** What the solver has for the scene file at `path`: its `origin`, `scenery` and `objects`. Rejects if the file is refused. */
export async function solidOf(path) {
  const { stdout } = await promisify(execFile)(programPath('tests/solid-triangles'), [path], { maxBuffer: 2 ** 29 });
  return JSON.parse(stdout);
}

/** The adapter's world for one of a server's scenes, with the `problems` that it reported. */
export async function worldOf(t, server, scene, options = {}) {
  const room = await connect(server.roomUrl(scene), { scene, role: 'spectator', timeout: 600 });
  t.after(() => room.close());
  const problems = [];
  const world = await World.load(room, RENDERER, new PerspectiveCamera(), { decoders: `${server.url}/decoders/`, missing: (problem) => problems.push(problem), ...options });
  world.updateMatrixWorld();
  return Object.assign(world, { problems });
}

function placesOf(mesh) {
  if (!mesh.isInstancedMesh) return [mesh.matrixWorld];
  return Array.from({ length: mesh.count }, (_, i) => new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * i).premultiply(mesh.matrixWorld));
}

/** The corners that a renderer would draw below `root`, after skins and morph targets, and moved by `frame`. */
export function drawnCorners(root, frame = new Matrix4()) {
  const corners = [];
  root.traverseVisible((mesh) => {
    if (!mesh.isMesh) return;
    const { index, attributes } = mesh.geometry;
    const count = 3 * Math.floor(((index ?? attributes.position)?.count ?? 0) / 3);
    for (const place of placesOf(mesh)) {
      const matrix = frame.clone().multiply(place);
      for (let i = 0; i < count; i++) corners.push(...mesh.getVertexPosition(index ? index.getX(i) : i, new Vector3()).applyMatrix4(matrix));
    }
  });
  return corners;
}

function trianglesIn(corners) {
  return Array.from({ length: corners.length / 9 }, (_, i) => new Triangle(...[0, 3, 6].map((offset) => new Vector3().fromArray(corners, 9 * i + offset))));
}

/** Those of `some` that have no twin among `others`, and a few that do. This only saves time. */
function withoutTwins(some, others, tolerance) {
  const key = ({ a, b, c }) => Math.round((0.731 * (a.x + b.x + c.x) + 0.519 * (a.y + b.y + c.y) + 0.443 * (a.z + b.z + c.z)) / tolerance);
  const byKey = new Map();
  for (const other of others) (byKey.get(key(other)) ?? byKey.set(key(other), []).get(key(other))).push(other);
  const has = ({ a, b, c }, point) => Math.min(a.distanceTo(point), b.distanceTo(point), c.distanceTo(point)) <= tolerance;
  const hasTwin = (triangle, near) => byKey.get(near)?.some((other) => has(other, triangle.a) && has(other, triangle.b) && has(other, triangle.c));
  return some.filter((triangle) => ![0, -1, 1].some((step) => hasTwin(triangle, key(triangle) + step)));
}

/** Fails unless the middle and the corners of each triangle of `some` are on one of `others`. Slivers show nothing and are left out. */
function assertOn(some, others, tolerance, complaint) {
  const isSliver = (triangle) => triangle.getArea() <= tolerance * Math.max(triangle.a.distanceTo(triangle.b), triangle.a.distanceTo(triangle.c));
  const unmatched = withoutTwins(some, others, tolerance).filter((triangle) => !isSliver(triangle));
  if (unmatched.length === 0) return;
  const points = others.filter((triangle) => triangle.getArea() > 0).flatMap(({ a, b, c }) => [a, b, c]);
  const tree = points.length > 0 && new MeshBVH(new BufferGeometry().setFromPoints(points));
  for (const triangle of unmatched) {
    const { a, b, c } = triangle;
    for (const point of [triangle.getMidpoint(new Vector3()), a, b, c]) {
      const hit = tree && tree.closestPointToPoint(point, {}, tolerance, tolerance);
      if (!(hit && hit.distance <= tolerance)) assert.fail(`${complaint}: (${point.toArray()}) of (${[...a, ...b, ...c]})`);
    }
  }
}

/** Fails unless two lists of corners make the same surface. */
export function assertSameSurface(drawn, solid, what, slack = 0) {
  const tolerance = slack + ROUNDING * solid.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
  const [shown, met] = [drawn, solid].map(trianglesIn);
  assertOn(shown, met, tolerance, `${what} is drawn and not solid`);
  assertOn(met, shown, tolerance, `${what} is solid and not drawn`);
}

/** A mesh that is culled by its bounds or by its facing is not drawn from everywhere. */
function assertSeenFromEverywhere(root) {
  root.traverseVisible((mesh) => {
    if (!mesh.isMesh) return;
    for (const { side, name } of [mesh.material].flat()) assert.equal(side, DoubleSide, `the material "${name}" is one-sided`);
    const { boundingSphere, attributes } = mesh.geometry;
    for (let i = 0; boundingSphere && i < attributes.position.count; i++) {
      const outside = boundingSphere.distanceToPoint(new Vector3().fromBufferAttribute(attributes.position, i));
      assert.ok(!(outside > 1e-3 * boundingSphere.radius), `"${mesh.name}" is ${outside} outside its bounds`);
    }
  });
}

export function assertDrawnIsSolid(world, solid) {
  assert.deepEqual(world.problems, []);
  assertSameSurface(drawnCorners(world.scenery, new Matrix4().makeTranslation(new Vector3(...solid.origin).negate())), solid.scenery, 'the scenery');
  for (const [id, object] of world.room.objects) {
    const prop = world.props.get(id);
    assertSameSurface(drawnCorners(prop, prop.matrixWorld.clone().invert()), solid.objects[id], `the object "${object.name}"`, THINNING);
  }
  for (const group of [world.scenery, world.props]) assertSeenFromEverywhere(group);
}
