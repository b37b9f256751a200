// Scene files for the tests of `holdfast inspect`, in a folder that is removed afterwards.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after } from 'node:test';

/** `save(name, contents)` takes text, bytes or JSON, and returns the name. `here` runs in `folder`. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'holdfast-inspect-'));
  after(() => rmSync(folder, { recursive: true }));
  function save(name, contents) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const raw = typeof contents === 'string' || Buffer.isBuffer(contents);
    writeFileSync(join(folder, name), raw ? contents : JSON.stringify(contents));
    return name;
  }
  return { folder, here: { cwd: folder }, save };
}
