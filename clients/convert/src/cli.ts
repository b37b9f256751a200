// The converter as the server runs it: `node --input-type=module - MODEL LIBRARY...`, with this script on standard input.
//
// The GLB goes to descriptor 3, and the libraries are read from 4 on, so it needs no folder to write in. Standard output gets
// a byte with the percentage whenever that changes. A bad file gets exit status 2, and the cause on standard error.

import { readdirSync, readFileSync, realpathSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { argv, exit } from 'node:process';
import { convert } from './convert.js';
import { findDropped } from './find-file.js';
import type { Host, InputFile } from './model-file.js';
import type { ConvertError } from './types.js';

// Textures are looked for this many folders below the model.
const DEPTH = 2;

const [GLB, LIBRARIES] = [3, 4];

const [path, ...libraries] = argv.slice(2);

const fileAt = (place: string, name: string): InputFile => ({
  name,
  get size() {
    return statSync(place).size;
  },
  arrayBuffer: async () => new Uint8Array(await readFile(place)).buffer,
});

/** What a model names ends up in browsers, so as for a glTF it may not be hidden or outside the model's folder, also by a link. */
function filesBelow(top: string, folder = top, depth = 0): InputFile[] {
  return readdirSync(folder).flatMap((entry) => {
    try {
      const place = realpathSync(join(folder, entry));
      if (entry.startsWith('.') || relative(top, place).split(sep).some((part) => part.startsWith('.'))) return [];
      const status = statSync(place);
      return status.isFile() ? fileAt(place, relative(top, join(folder, entry))) : status.isDirectory() && depth < DEPTH ? filesBelow(top, join(folder, entry), depth + 1) : [];
    } catch {
      return [];
    }
  });
}

let [beside, percent]: [InputFile[] | undefined, number] = [undefined, -1];
const host: Host = {
  find: (model, name) => findDropped((beside ??= filesBelow(realpathSync(dirname(path)))), model, name),
  library: (name) => Promise.resolve(new Uint8Array(readFileSync(LIBRARIES + libraries.findIndex((library) => basename(library) === name)))),
  progress: ({ fraction }) => {
    const now = fraction === undefined ? Math.max(percent, 0) : Math.floor(100 * fraction);
    if (now !== percent) writeSync(1, Uint8Array.of((percent = now)));
  },
};

// The libraries are their builds for browsers, which check that they are in one, and remark on much.
Object.assign(globalThis, { WorkerGlobalScope: Object });
console.log = console.warn = console.error = () => {};

try {
  writeFileSync(GLB, (await convert([fileAt(path, basename(path))], host)).glb);
} catch (error) {
  writeSync(2, (error as ConvertError).message.replace(`${basename(path)}: `, ''));
  exit(2);
}
