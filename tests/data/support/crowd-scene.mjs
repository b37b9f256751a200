// The crowd's scene: a game level, with three scanned tools on a table beside its spawn.
import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Box3, Vector3 } from 'three';

import { boxesObj, parseObj, readGlb, tableBoxes } from './meshes.mjs';

const LEVEL = 'scenes/zdm2.glb';
const TOOLS = { mug: 'ycb_mug', drill: 'ycb_power_drill', hammer: 'ycb_hammer' };
const TOOL_SPACING = 0.7;
const TABLE = { width: 0.9, depth: 2.4, height: 0.8 };
const TABLE_FROM_SPAWN = [2.2, 0, 0.5];

/** Where an object's origin goes for its mesh to lie centred on `[x, y, z]`. */
function lyingOn([x, y, z], triangles) {
  const bounds = new Box3().setFromPoints(triangles.flatMap(({ a, b, c }) => [a, b, c]));
  const middle = bounds.getCenter(new Vector3());
  return [x - middle.x, y - bounds.min.y, z - middle.z];
}

/**
 * Writes the scene into `folder`, from the files in `data`. Returns the `manifest`'s path, the
 * static `triangles`, each tool's triangles by name in `tools`, and the middle of the `tableTop`.
 */
export async function writeCrowdScene(data, folder) {
  const { files } = JSON.parse(await readFile(join(data, 'MANIFEST.json'), 'utf8'));
  const { spawn } = files.find(({ file }) => file === LEVEL);
  const [x, y, z] = spawn.map((value, axis) => value + TABLE_FROM_SPAWN[axis]);
  const table = boxesObj(tableBoxes([x, y, z], TABLE));
  await writeFile(join(folder, 'table.obj'), table);

  const tools = {};
  const objects = [];
  for (const [name, file] of Object.entries(TOOLS)) {
    const mesh = resolve(data, 'objects', `${file}.obj`);
    tools[name] = parseObj(await readFile(mesh, 'utf8'), { up: 'z' });
    const place = [x, y + TABLE.height, z + (objects.length - 1) * TOOL_SPACING];
    objects.push({ name, mesh, up: 'z', position: lyingOn(place, tools[name]) });
  }

  const manifest = join(folder, 'crowd.json');
  const world = [{ mesh: resolve(data, LEVEL) }, { mesh: 'table.obj' }];
  await writeFile(manifest, JSON.stringify({ world, spawn: [{ position: spawn }], objects }));
  const triangles = [...(await readGlb(join(data, LEVEL))), ...parseObj(table)];
  return { manifest, triangles, tools, tableTop: [x, y + TABLE.height, z] };
}
