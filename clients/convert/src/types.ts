// What the converter's callers see, in a page and under Node.js alike.

export const MODEL_EXTENSIONS = ['.glb', '.gltf', '.obj', '.ifc', '.step', '.stp', '.fbx', '.stl', '.ply'] as const;

export const extensionOf = (name: string) => /\.[^./\\]*$/.exec(name)?.[0].toLowerCase() ?? '';
export const baseNameOf = (name: string) => name.split(/[/\\]/).at(-1)!;

/** A hidden file is none: macOS puts a `._house.obj` beside `house.obj`. */
export function isModel(name: string): boolean {
  return !baseNameOf(name).startsWith('.') && MODEL_EXTENSIONS.some((extension) => extension === extensionOf(name));
}

export interface Progress {
  /** In words for the user. */
  step: string;
  /** Of that step, from 0 to 1, where it is known. */
  fraction?: number;
}

/** What a file says of itself. It has been applied. */
export interface Stated {
  /** The metres in one of its units. */
  unit?: number;
  up?: 'y' | 'z';
}

export interface Converted extends Stated {
  glb: Uint8Array<ArrayBuffer>;
  /** The model's file name, up to its first dot. */
  name: string;
  /** They are in the GLB too, so that the server's report has them. */
  warnings: string[];
}

export type ErrorCode = 'no_model' | 'several_models' | 'missing_file' | 'bad_file' | 'too_large' | 'unavailable';

/** Its message is for the user. */
export class ConvertError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The one that is missing, or else the one at fault. */
    readonly file?: string,
  ) {
    super(message);
  }
}

export const badFile = (cause: string) => new ConvertError('bad_file', cause);
