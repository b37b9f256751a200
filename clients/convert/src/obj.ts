// OBJ with its materials and textures, read as a page reads one that the server offers.

import { Matrix4, Texture } from 'three';
import { parseObj } from '../../js/src/three/obj.js';
import { decodeText } from '../../js/src/three/text.js';
import { Images, type Image } from './images.js';
import { someOf, type Model, type Source } from './model-file.js';
import { nodeOfObject } from './three-object.js';
import { baseNameOf } from './types.js';

const LONGEST_HEAD = 1 << 16;
const metric = (short: string, prefix: string) => `${short}|${prefix}met(?:er|re)s?`;
// As scene/import/obj/units.c has them.
const UNITS: [names: string, metres: number][] = [
  [`${metric('um', 'micro')}|microns?`, 1e-6],
  [metric('mm', 'milli'), 0.001],
  [metric('cm', 'centi'), 0.01],
  [metric('dm', 'deci'), 0.1],
  [metric('m', ''), 1],
  [metric('km', 'kilo'), 1000],
  ['in|inch|inches', 0.0254],
  ['ft|foot|feet', 0.3048],
  ['yd|yards?', 0.9144],
];

/** From a comment before the first vertex, such as "# File units = inches". */
function statedUnit(bytes: ArrayBuffer): number | undefined {
  const [head] = decodeText(bytes.slice(0, LONGEST_HEAD)).split(/^\s*v\s/m, 1);
  for (const [comment] of head.matchAll(/^[ \t]*#.*/gm)) {
    const words = comment.toLowerCase().split(/[\s#:=,;.()]+/).filter(Boolean).join(' ');
    const word = /^(?:(?:this|file|model|length) )*(?:(?:uses|units?) )+(?:in )?(\S+)/.exec(words)?.[1];
    const found = word && UNITS.find(([names]) => new RegExp(`^(${names})$`).test(word));
    if (found) return found[1];
  }
  return undefined;
}

export async function readObj(source: Source): Promise<Model> {
  const [images, missing] = [new Images(source), [] as string[]];
  const found = new Map<unknown, Image>();
  const object = await parseObj(source.bytes.buffer, {
    read: async (path) => (await source.companion(path))?.buffer ?? void missing.push(baseNameOf(path)),
    texture: async (path) => {
      const image = await images.get(path);
      if (image) found.set(path, image);
      return image && Object.assign(new Texture(), { userData: { path } });
    },
  });
  if (missing.length > 0) source.warn(`it is drawn without the colours in ${someOf(missing)}, which did not come with it`);
  images.report();
  const unit = statedUnit(source.bytes.buffer);
  return { root: { matrix: new Matrix4().makeScale(unit ?? 1, unit ?? 1, unit ?? 1), children: [nodeOfObject(object, ({ userData }) => found.get(userData.path))] }, unit };
}
