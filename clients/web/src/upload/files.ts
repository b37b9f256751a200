// Lists the files of a drop, each named by its path inside any folder that was dropped.

import { HoldfastError } from 'holdfast-client';
import type { Dropped } from '../scenes/drop.js';

const MAX_FILES = 20_000;

// Such as .git, and the ._model.glb that macOS leaves beside a model.glb.
const isHidden = (name: string) => name.startsWith('.') || name === '__MACOSX';
const renamed = (file: File, path: string) => new File([file], path, file);

async function* filesIn(folder: FileSystemDirectoryEntry): AsyncGenerator<File> {
  const reader = folder.createReader();
  for (let entries; (entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))).length > 0; ) {
    for (const entry of entries.filter(({ name }) => !isHidden(name))) {
      if (entry.isDirectory) yield* filesIn(entry as FileSystemDirectoryEntry);
      else yield renamed(await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)), entry.fullPath.slice(1));
    }
  }
}

export async function listFiles(dropped: Dropped[], signal: AbortSignal): Promise<File[]> {
  const files: File[] = [];
  for (const item of dropped) {
    if (item instanceof File) {
      if (!item.webkitRelativePath.split('/').slice(1).some(isHidden)) files.push(renamed(item, item.webkitRelativePath || item.name));
      continue;
    }
    for await (const file of filesIn(item)) {
      signal.throwIfAborted();
      if (files.push(file) > MAX_FILES) throw new HoldfastError('too_many_files', `the folder has more than ${MAX_FILES.toLocaleString('en')} files`);
    }
  }
  return files.sort((a, b) => a.name.localeCompare(b.name));
}
