// The text format that IFC and STEP share (ISO 10303-21).

import { decodeText } from '../../js/src/three/text.js';
import { latin1, type Bytes } from './model-file.js';
import { badFile } from './types.js';

const ENDS = 1 << 16;

/** The file as its library wants it, and the name of its schema. Neither library notices a file that is cut short. */
export function openPart21(original: Bytes, format: string): { bytes: Bytes; schema: string } {
  const all = new TextEncoder().encode(decodeText(original.buffer));
  const head = latin1(all.subarray(0, ENDS));
  const start = head.search(/ISO-10303-21\s*;/);
  if (start < 0) throw badFile(/^\W*<\?xml/.test(head) ? `it is XML; export it as plain ${format}` : `it is not ${format === 'IFC' ? 'an' : 'a'} ${format} file`);
  if (!latin1(all.subarray(-ENDS)).includes('END-ISO-10303-21')) throw badFile('it is cut short; copy or export it again');
  return { bytes: all.subarray(start), schema: /FILE_SCHEMA\s*\(\s*\(\s*'([^']*)/i.exec(head)?.[1].toUpperCase() ?? '' };
}
