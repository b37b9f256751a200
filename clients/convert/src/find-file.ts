// Finds a file that a model names among those that came with it.

import type { InputFile } from './model-file.js';

/** From the file's own name outward, in one letter case and one Unicode form, since the model may be from another system. */
function partsOf(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.normalize().toLowerCase().split(/[/\\]/)) {
    if (part === '..') parts.shift();
    else if (part !== '' && part !== '.') parts.unshift(part);
  }
  return parts;
}

/**
 * Of the files with that name, the one whose folders agree best. Files that are picked one by one have lost their
 * folders, and a model often has a path from its author's machine.
 */
export function findDropped(files: readonly InputFile[], model: InputFile, path: string): InputFile | undefined {
  const wanted = partsOf(`${model.name}/../${path}`);
  let [best, mostAgreed]: [InputFile | undefined, number] = [undefined, 0];
  for (const file of files) {
    const parts = partsOf(file.name);
    const differs = wanted.findIndex((part, i) => part !== parts[i]);
    const agreed = differs >= 0 ? differs : parts.length === wanted.length ? Infinity : wanted.length;
    if (agreed > mostAgreed) [best, mostAgreed] = [file, agreed];
  }
  return best;
}
