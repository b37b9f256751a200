// Says why a model did not become a scene, and what to do about it.

import { HoldfastError } from 'holdfast-client';
import { ConvertError } from '../../../convert/src/browser.js';
import { errorTextOf } from '../page/error-text.js';
import { REFUSALS } from '../scenes/refusals.js';

export interface UploadProblem {
  text: string;
  remedy?: 'retry' | 'add_files' | 'another_model';
  /** The scale at which a model that is too wide for a scene would fit. */
  scale?: number;
}

/** By an error's code, for after its own words. */
const ADVICE: Record<string, string | undefined> = {
  bad_scene: 'Mend that in the tool that made it, and drop it here again.',
  too_large: 'Export a part of the model, or use fewer triangles and smaller textures.',
  too_many_files: 'Drop a folder with just the model and its textures.',
  scene_exists: 'Give this one another name, or choose to replace that one.',
  uploads_full: 'Delete a scene that is no longer needed, and try again.',
};

/** Where the converter's own words do not say what to do. */
const CONVERTER_ADVICE: Record<string, string | undefined> = {
  no_model: 'Export your model in one of those, or unpack it if it is in an archive.',
  bad_file: 'Check that it opens in the tool that made it, and export it again.',
};

export function describeBytes(bytes: number): string {
  return `${(bytes / 1e6).toLocaleString('en', { maximumSignificantDigits: 3 })} MB`;
}

const sentence = (text: string) => (/[.?!]$/.test(text) ? text : `${text}.`);

/** `what` goes after "Cannot". */
export function problemOf(what: string, error: unknown): UploadProblem {
  const cannot = (cause: string, advice = '') => `Cannot ${what}: ${sentence(cause)} ${advice}`.trim();
  if (error instanceof ConvertError) {
    return { text: cannot(error.message, CONVERTER_ADVICE[error.code]), remedy: error.code === 'missing_file' ? 'add_files' : error.code === 'unavailable' ? 'retry' : 'another_model' };
  }
  if (error instanceof DOMException) return { text: cannot('a file has been moved, or may not be read', 'Drop it here again.'), remedy: 'another_model' };
  if (!(error instanceof HoldfastError)) console.error(error);
  else if (REFUSALS[error.code]) return { text: REFUSALS[error.code]! };
  else if (ADVICE[error.code]) {
    const scale = Number(/"scale": ([\d.e-]+)/.exec(error.message)?.[1]);
    if (error.code === 'bad_scene' && scale) return { text: cannot('in these units it is too large to be a scene', 'Choose the units that it was made in.'), scale };
    return { text: cannot(error.message, ADVICE[error.code]), remedy: error.code === 'uploads_full' ? 'retry' : undefined };
  }
  const { cause, advice } = errorTextOf(error);
  return { text: cannot(cause, advice), remedy: 'retry' };
}
