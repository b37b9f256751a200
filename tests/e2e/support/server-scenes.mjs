// Small scene files for the server's tests, written to a temporary folder.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A floor 20 m square, with a wall of no thickness across it at z = -3. */
export const WALLED_FLOOR = `v -10 0 -10\nv 10 0 -10\nv 10 0 10\nv -10 0 10\nf 4 3 2 1
v -10 0 -3\nv 10 0 -3\nv 10 3 -3\nv -10 3 -3\nf 5 6 7 8\n`;

/** A wedge that spans 0.1, 0.2 and 0.3 m from its origin. */
export const WEDGE = 'v 0 0 0\nv 0.1 0 0\nv 0 0.2 0\nv 0 0 0.3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n';

/** Writes `files`, a map from relative path to contents; what is neither text nor a Buffer becomes JSON. */
export function sceneFolder(files) {
  const folder = mkdtempSync(join(tmpdir(), 'holdfast-'));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof contents === 'string' || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents));
  }
  return {
    path: (name) => join(folder, name),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
