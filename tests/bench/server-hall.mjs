// The scene of the server's benchmark: a game level, with tables of scanned tools around its spawn.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { boxesObj } from '../data/support/meshes.mjs';
import { writeCrowdScene } from '../data/support/crowd-scene.mjs';

// Where copies of the crowd scene's table and its three tools go, on the open floor beside it.
const TABLES = [0, 3].flatMap((x) => [0, -3.2, -6.4].map((z) => [x, 0, z])).concat([[3, 0, -9.6], [3, 0, -12.8]]);
const SLEEPERS = 2000;

const moved = (position, by) => position.map((value, axis) => value + by[axis]);

/** Writes two manifests, whose paths it returns: the hall, and the hall with 2,000 more objects. */
export async function writeHall(data, folder) {
  const scene = JSON.parse(await readFile((await writeCrowdScene(data, folder)).manifest, 'utf8'));
  const [level, table] = scene.world;
  const world = [level, ...TABLES.map((position) => ({ ...table, position }))];
  const objects = TABLES.flatMap((by, i) =>
    scene.objects.map((tool) => ({ ...tool, name: `${tool.name}-${i}`, position: moved(tool.position, by) })),
  );
  const hall = { ...scene, world, objects };

  // On a shelf over the users' heads, where they are near everyone and nobody wakes them.
  await writeFile(join(folder, 'cube.obj'), boxesObj([{ min: [0, 0, 0], max: [0.05, 0.05, 0.05] }]));
  const sleepers = Array.from({ length: SLEEPERS }, (_, i) => ({
    name: `cube-${i}`,
    mesh: 'cube.obj',
    position: moved(scene.spawn[0].position, [(i % 40) * 0.15, 3.2, 2 - Math.floor(i / 40) * 0.2]),
  }));
  const paths = { hall: join(folder, 'hall.json'), stocked: join(folder, 'stocked.json') };
  await writeFile(paths.hall, JSON.stringify(hall));
  await writeFile(paths.stocked, JSON.stringify({ ...hall, objects: [...objects, ...sleepers] }));
  return paths;
}
