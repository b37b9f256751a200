// Measures loading and baking: generates buildings of rising size, and prints what `holdfast inspect`
// takes for each. Run it with `make bench-load`.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cleanEnvironment, programPath } from '../e2e/support/server.mjs';
import { campus, offices, stadium } from './buildings.mjs';
import { printTable } from './table.mjs';

const RUNS = 3;
const SCENES = [...[0.25e6, 0.5e6, 1e6, 2e6].map((size) => [offices, size]), [campus, 2e6], [stadium, 2e5], [toppled, 2e5]];

/** The stadium in feet and with Z up: on its side, and over three times too large. */
function toppled(triangles) {
  const mesh = stadium(triangles);
  for (const { positions } of mesh.parts) {
    for (let i = 0; i < positions.length; i += 3) positions.splice(i, 3, ...[positions[i], -positions[i + 2], positions[i + 1]].map((value) => value / 0.3048));
  }
  return mesh;
}

/** CPU seconds and peak megabytes of one run. */
function measure(args) {
  const command = ['-f', '%U %S %M', programPath('holdfast'), 'inspect', ...args];
  const { error, status, stderr } = spawnSync('time', command, { encoding: 'utf8', env: cleanEnvironment() });
  if (error) throw new Error('this needs GNU time: apt-get install time', { cause: error });
  if (status !== 0) throw new Error(stderr);
  const [user, system, kibibytes] = stderr.trim().split(' ').map(Number);
  return { seconds: user + system, megabytes: (kibibytes * 1024) / 1e6 };
}

/** The median time, and the greatest memory. */
function summary(args) {
  const runs = Array.from({ length: RUNS }, () => measure(args)).sort((a, b) => a.seconds - b.seconds);
  return `${runs[RUNS >> 1].seconds.toFixed(2)} s, ${Math.max(...runs.map((run) => run.megabytes)).toFixed(0)} MB`;
}

const folder = mkdtempSync(join(tmpdir(), 'holdfast-bench-'));
try {
  const [obj, glb, svg] = ['obj', 'glb', 'svg'].map((suffix) => join(folder, `scene.${suffix}`));
  const rows = SCENES.map(([generate, size]) => {
    const mesh = generate(size);
    writeFileSync(obj, mesh.obj());
    writeFileSync(glb, mesh.glb());
    const figures = [[obj], [glb], [glb, '--map', svg]].map(summary);
    return [generate.name, mesh.triangles.toLocaleString('en'), ...figures];
  });
  printTable(['Scene', 'Triangles', 'OBJ', 'GLB', 'GLB with `--map`'], rows);
} finally {
  rmSync(folder, { recursive: true });
}
