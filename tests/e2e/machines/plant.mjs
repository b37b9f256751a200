// A floor with a row of machines. Each is worked from the south, facing north.

import { Quaternion, Vector3 } from 'three';

import { apiOf, named } from '../support/api.mjs';
import { command } from '../support/commands.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { UPRIGHT } from '../support/plain-hand.mjs';
import { sceneFolder, WALLED_FLOOR } from '../support/server-scenes.mjs';
import { serveFor } from '../support/server.mjs';
import { box } from '../support/storage-scene.mjs';

export const DECK = [5, 0.1, 0];
export const TURNTABLE = [-5, 0.1, 6];
export const TURN_SECONDS = 8;
export const PITCH = 0.01;

const thing = (name, mesh, position, rest) => ({ name, mesh: `${mesh}.obj`, position, ...rest });
const slider = (axis, max, rest) => ({ type: 'slider', axis, min: 0, max, ...rest });
const screw = (rest) => ({ type: 'screw', axis: [0, 0, 1], min: 0, max: 360, pitch: PITCH, comes_out: true, ...rest });
const UNLATCHED = [{ object: 'latch', at: 'open' }];

export const PLANT = {
  world: [{ mesh: 'floor.obj' }, { mesh: 'trestle.obj', position: [0, 0.45, 5] }],
  spawn: [{ position: [0, 0, 2] }],
  objects: [
    thing('wheel', 'wheel', [-8, 1.2, -0.6], { joint: { type: 'hinge', axis: [0, 0, 1], min: 0, max: 180, labels: { min: 'shut', max: '=open' } } }),
    thing('tag', 'bar', [-7.6, 1.2, -0.4]),

    thing('casing', 'casing', [-5, 1.2, -0.7], { locked: true }),
    thing('cover', 'bar', [-5, 1.2, -0.5], { parent: 'casing', requires: UNLATCHED }),
    thing('latch', 'bar', [-5.5, 1.2, -0.5], { joint: slider([1, 0, 0], 0.1, { labels: { max: 'open' } }) }),
    thing('torch', 'bar', [-4.4, 1.05, -0.5], { mass: 1 }),
    thing('cap', 'bar', [-4.4, 1.25, -0.5], { parent: 'torch', requires: UNLATCHED }),

    thing('flange', 'casing', [-2, 1.2, -0.72], { locked: true }),
    thing('bolt', 'bolt', [-2, 1.2, -0.62], { parent: 'flange', joint: screw({ tool: 'wrench' }) }),
    thing('wrench', 'wrench', [-2, 1.1, -0.4]),
    thing('plug', 'bar', [-1.2, 1.2, -0.5], { joint: screw() }),

    thing('lever', 'bar', [1, 1.2, -0.5], { joint: slider([1, 0, 0], 0.2, { spring: 0 }) }),
    thing('gate', 'gate', [1, 1.1, 8], { joint: slider([1, 0, 0], 3) }),

    thing('lift', 'deck', [5, 0.05, 0], { joint: slider([0, 1, 0], 3, { speed: 1, labels: { min: 'down', max: 'up' } }) }),
    thing('crate', 'crate', [5.6, 0.201, 0.6]),
    thing('handle', 'bar', [5, 1.3, -0.5], { parent: 'lift', joint: slider([1, 0, 0], 0.2) }),

    thing('cart', 'deck', [-7, 0.05, 2.5], { joint: slider([1, 0, 0], 3, { speed: 1, value: 0.5 }) }),
    thing('switch', 'bar', [8, 1.2, -0.5], {
      joint: slider([1, 0, 0], 0.2),
      requires: [{ socket: 'hasp', object: 'tag' }, { zone: 'cab', not: true }, { object: 'cart', at: 0.5 }],
    }),

    thing('beam', 'beam', [0, 0.916, 5], { mass: 40 }),
  ],
  sockets: [{ name: 'hasp', parent: 'wheel', position: [-7.9, 1.2, -0.5], radius: 0.08, accepts: ['tag'] }],
  zones: [{ name: 'cab', parent: 'lift', position: [5, 1.1, 0], size: [2, 2, 2] }],
};

/** A glTF with a square deck that turns once in TURN_SECONDS. */
function turntable() {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [i & 1 ? 1.5 : -1.5, i & 2 ? 0 : -0.09, i & 4 ? 1.5 : -1.5]);
  const faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
  const quarters = [0, 1, 2, 3, 4];
  const arrays = [
    ['VEC3', 8, Float32Array.from(corners), { min: [-1.5, -0.09, -1.5], max: [1.5, 0, 1.5] }],
    ['SCALAR', 36, Uint32Array.from(faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]))],
    ['SCALAR', 5, Float32Array.from(quarters, (i) => (i * TURN_SECONDS) / 4), { min: [0], max: [TURN_SECONDS] }],
    ['VEC4', 5, Float32Array.from(quarters.flatMap((i) => [0, Math.sin((i * Math.PI) / 4), 0, Math.cos((i * Math.PI) / 4)]))],
  ];
  return {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ name: 'turntable', mesh: 0, translation: TURNTABLE }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    animations: [{ channels: [{ sampler: 0, target: { node: 0, path: 'rotation' } }], samplers: [{ input: 2, output: 3 }] }],
    accessors: arrays.map(([type, count, data, bounds], i) => ({ bufferView: i, componentType: data instanceof Float32Array ? 5126 : 5125, type, count, ...bounds })),
    bufferViews: arrays.map(([, , data], i) => ({ buffer: i, byteLength: data.byteLength })),
    buffers: arrays.map(([, , data]) => ({ byteLength: data.byteLength, uri: `data:application/octet-stream;base64,${Buffer.from(data.buffer).toString('base64')}` })),
  };
}

/** A folder with `plant.json`; and `fair.json`, which also has the turntable. */
export function plantFolder() {
  return sceneFolder({
    'floor.obj': WALLED_FLOOR,
    'trestle.obj': box(0.5, 0.9, 0.4),
    'bar.obj': box(0.03, 0.12, 0.03),
    'wheel.obj': box(0.3, 0.3, 0.02),
    'casing.obj': box(0.4, 0.3, 0.1),
    'bolt.obj': box(0.03, 0.03, 0.09),
    'wrench.obj': box(0.025, 0.26, 0.02),
    'gate.obj': box(0.1, 2, 1),
    'deck.obj': box(2, 0.1, 2),
    'crate.obj': box(0.2, 0.2, 0.2),
    'beam.obj': box(1.8, 0.03, 0.03),
    'turntable.gltf': turntable(),
    'plant.json': PLANT,
    'fair.json': { ...PLANT, world: [...PLANT.world, { mesh: 'turntable.gltf' }] },
  });
}

/** For the length of the test `t`: `serve({args, env})` starts a server with both scenes, and gives it an `api`. */
export function plantFor(t) {
  const folder = plantFolder();
  const servers = [];
  t.after(async () => {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    folder.remove();
  });
  async function serve({ args = [], env } = {}) {
    const server = await serveFor(t, { args: [...args, folder.path('plant.json'), folder.path('fair.json')], env });
    servers.push(server);
    return { ...server, api: apiOf(server) };
  }
  return { serve, path: folder.path, data: ['--data', folder.path('data')] };
}

export const idOf = (client, name) => named(client.welcome.objects, name).id;

/** The latest news of the object with this name. */
export const now = (client, name) => client.objects.get(idOf(client, name));

/** What a client has been told about an object: each event's kind, with its reason or name. */
export const story = (client, name) =>
  client.all('event', { object: idOf(client, name) }).map((event) => [event.kind, event.reason ?? event.name].filter(Boolean).join(' '));

/** Joins as an instructor, who stands at `position`. */
export async function workerAt(url, position, { Client = PlainClient, ...hello } = {}) {
  const client = await Client.join(url, { role: 'instructor', ...hello });
  await client.act(0, () => ({}));
  await command(client, 'move_user', { user: client.id, position, yaw: 0 });
  await client.act(0.1, () => ({}));
  return client;
}

/** Keeps a user sending inputs, as a headset does, until `condition` holds. */
export async function waitFor(client, condition, fields = () => ({})) {
  for (let left = 600; !condition(); left--) {
    if (!left) throw new Error(`a minute of inputs has passed, and still not ${condition}`);
    await client.act(0.1, fields);
  }
}

/** Takes the closed right hand by `angle` round a line that runs south through `about`. It is upright at `from`, and `start` round from there. */
export function swingHand(client, seconds, from, about, angle, start = 0) {
  return client.act(seconds, (progress) => {
    const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), start + angle * progress);
    const point = new Vector3(...from).sub(new Vector3(...about)).applyQuaternion(turn).add(new Vector3(...about));
    return { right: { grip: [...client.toTracking(point.toArray()), ...turn.multiply(new Quaternion(...UPRIGHT)).toArray()], squeeze: 1 } };
  });
}

export const between = (from, to) => (progress) => from.map((value, i) => value + progress * (to[i] - value));
