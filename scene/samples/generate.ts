// Writes the built-in workshop, a manifest and its meshes, into the folder named on the command line.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { building } from './building.js';
import { fittings, mounts } from './fittings.js';
import { furniture } from './furniture.js';
import { encodeGlb } from './glb.js';
import { SPAWNS, ZONES } from './layout.js';
import { mezzanine } from './mezzanine.js';
import { objects } from './objects.js';
import { rack, SOCKETS } from './rack.js';
import type { Part } from './shapes.js';

function rotationOf(yaw: number): number[] {
  const half = (yaw * Math.PI) / 360;
  return [0, Math.sin(half), 0, Math.cos(half)];
}

function writeWorkshop(folder: string): void {
  const writeMesh = (name: string, parts: readonly Part[]) => {
    writeFileSync(join(folder, `${name}.glb`), encodeGlb(parts));
    return `${name}.glb`;
  };
  mkdirSync(folder, { recursive: true });
  const items = [...objects(), ...fittings()];
  const manifest = {
    version: 1,
    world: [{ mesh: writeMesh('building', [...building(), ...mezzanine(), ...furniture(), ...mounts(), rack(items)]) }],
    spawn: SPAWNS,
    objects: items.map((object) => ({
      name: object.name,
      mesh: writeMesh(object.name, [object]),
      position: object.position,
      rotation: object.yaw && rotationOf(object.yaw),
      mass: object.mass,
      joint: object.joint,
    })),
    sockets: SOCKETS,
    zones: ZONES,
  };
  writeFileSync(join(folder, 'workshop.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}

const [folder, ...rest] = process.argv.slice(2);
if (folder === undefined || rest.length > 0) {
  console.error('usage: generate-workshop FOLDER');
  process.exitCode = 2;
} else {
  writeWorkshop(folder);
}
