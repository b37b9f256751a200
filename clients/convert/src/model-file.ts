// A model file as a reader is given it, with all that the reader needs from its surroundings.

import type { Node } from './gltf-writer.js';
import type { Progress, Stated } from './types.js';

export type Bytes = Uint8Array<ArrayBuffer>;

/** A `File` is one. */
export interface InputFile {
  readonly name: string;
  readonly size: number;
  arrayBuffer(): Promise<ArrayBuffer>;
}

/** What differs between a worker and Node.js. */
export interface Host {
  /** The file that `model` names as `path`, if there is one. */
  find(model: InputFile, path: string): InputFile | undefined;
  /** One of the libraries' own files. */
  library(name: string, progress: (fraction: number) => void): Promise<Bytes>;
  progress(progress: Progress): void;
}

export interface Source {
  /** Without its folders. */
  name: string;
  /** They fill their buffer. */
  bytes: Bytes;
  /** A file that the model names, relative to itself. */
  companion(path: string): Promise<Bytes | undefined>;
  library(name: string, step: string): Promise<Bytes>;
  progress(step: string, fraction?: number): void;
  warn(sentence: string): void;
}

/** `root` is in metres and Y-up, as far as the file states its units and axes. */
export interface Model extends Stated {
  root: Node;
  /** The height at which it needs a ground around it, if it does. */
  ground?: number;
}

export type Reader = (source: Source) => Model | Promise<Model>;

/** The first few of a list, for a warning. */
export function someOf(names: readonly string[]): string {
  const listed = names.slice(0, 3).map((name) => `"${name}"`).join(', ');
  return names.length > 3 ? `${listed} and ${names.length - 3} more` : listed;
}

/** For the keywords of a format, in a file that may be binary or in any code page. */
export const latin1 = (bytes: Uint8Array) => new TextDecoder('latin1').decode(bytes);
