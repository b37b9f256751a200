// Writes a built-in scene, a manifest and its meshes, into the folder named on the command line.

import { writeSample } from './manifest.js';
import type { Sample } from './manifest.js';
import { pumpRoom } from './pump-room/pump-room.js';
import { workshop } from './workshop/workshop.js';

const SAMPLES = new Map<string, () => Sample>([['workshop', workshop], ['pump-room', pumpRoom]]);

const [name, folder, ...rest] = process.argv.slice(2);
const sample = SAMPLES.get(name);
if (sample === undefined || folder === undefined || rest.length > 0) {
  console.error(`usage: generate-sample ${[...SAMPLES.keys()].join('|')} FOLDER`);
  process.exitCode = 2;
} else {
  writeSample(folder, name, sample());
}
