// A small scene with one object of each kind within reach of its spawn, for the tests of storage.

import { closeOn, moveHand, objectOf } from './plain-hand.mjs';
import { sceneFolder, WALLED_FLOOR } from './server-scenes.mjs';

/** A box about its origin. */
export function box(x, y, z) {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${[x, y, z].map((size, axis) => (i >> axis & 1 ? size : -size) / 2).join(' ')}\n`);
  return `${corners.join('')}f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n`;
}

const bar = (name, x, rest) => ({ name, mesh: 'bar.obj', position: [x, 1.2, -0.5], ...rest });

export const STORAGE_SCENE = {
  world: [{ mesh: 'floor.obj' }],
  spawn: [{ position: [0, 0, 0] }],
  objects: [
    bar('idle', -0.9),
    bar('dropped', -0.6),
    bar('racked', -0.3),
    bar('held', 0),
    bar('slide', 0.3, { joint: { type: 'slider', axis: [1, 0, 0], min: 0, max: 0.5 } }),
  ],
  sockets: [{ name: 'rack', position: [-0.3, 1.5, -0.5], radius: 0.1, accepts: ['racked'] }],
};

/** A folder with `bench.json`, and `args` that serve it with the store `data` beside it. The stored fixtures have that name. */
export function storageFolder(manifest = STORAGE_SCENE) {
  const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, 'bar.obj': box(0.03, 0.12, 0.03), 'bench.json': manifest });
  return { ...folder, args: ['--data', folder.path('data'), folder.path('bench.json')], store: folder.path('data/rooms.db') };
}

/** Takes an object and moves it by `offset`. With `squeeze` under 0.4, it then lets go. */
export async function carry(client, name, offset, squeeze = 0.38) {
  const from = objectOf(client, name).pose.slice(0, 3);
  const along = (progress) => from.map((value, i) => value + progress * offset[i]);
  await client.act(0, () => ({}));
  await closeOn(client, from);
  await moveHand(client, 0.15, along, 1);
  await moveHand(client, 0.15, () => along(1), 1);
  await moveHand(client, 0.05, () => along(1), squeeze);
}

/** Waits until half a second of states has had no news of any object. */
export function settled(client) {
  const { tick } = client.state;
  return client.until(() => client.all('state').slice(-15).every((state) => state.tick > tick && !state.objects.length));
}
