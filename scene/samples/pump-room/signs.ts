// Signs, labels and dials. Each is upright about its origin, on a surface at z = 0 that faces +Z.

import { CircleGeometry } from 'three';
import { STEEL } from '../materials.js';
import type { Material } from '../materials.js';
import { Picture } from '../picture.js';
import { around, box, cylinder, paint, spread, tipped } from '../shapes.js';
import type { Solid } from '../shapes.js';
import { GREY, INK } from './finishes.js';

function printed(picture: Picture): Material {
  return { name: 'print', picture, roughness: 0.6 };
}

export function sticker(picture: Picture, z = 0): Solid {
  const [width, height] = picture.size;
  return paint(printed(picture), around(0, width), around(0, height), z);
}

/** On a plate of its own. */
export function sign(picture: Picture): Solid[] {
  const [width, height] = picture.size;
  return [{ ...box(GREY, around(0, width), around(0, height), [0, 0.004]), slender: true }, sticker(picture, 0.004)];
}

/** One line, in letters half as high as the label. */
export function label(words: string, width: number, height: number, ink = INK.black, background = INK.white): Picture {
  return new Picture([width, height], background, 48 / height).text(words, [0, 0], height / 2, ink);
}

/** A heading on a coloured band, over lines that are centred, or flush left if they are `steps`. */
export function notice(heading: string, color: number, width: number, lines: readonly string[], letters: number, steps = false): Picture {
  const [band, pitch] = [3.2 * letters, 1.9 * letters];
  const top = (band + (lines.length + 0.6) * pitch) / 2;
  const picture = new Picture([width, 2 * top], INK.white, 18 / letters).band([top - band, top], color);
  picture.text(heading, [0, top - band / 2], 1.5 * letters, color === INK.yellow ? INK.black : INK.white);
  lines.forEach((line, i) => {
    const y = top - band - (i + 0.8) * pitch;
    if (steps) picture.text(`${i + 1}`, [-width / 2 + 1.5 * letters, y], letters, color);
    picture.text(line, [steps ? -width / 2 + 3 * letters : 0, y], letters, INK.black, steps ? 0 : 0.5);
  });
  return picture;
}

/** A pressure gauge 130 mm across, whose scale goes to 10 bar. */
export function gauge(bar: number): Solid[] {
  const radius = 0.058;
  const at = (value: number, share: number) => {
    const angle = Math.PI * (1.25 - 0.15 * value);
    return [share * radius * Math.cos(angle), share * radius * Math.sin(angle)] as const;
  };
  const dial = new Picture([2 * radius, 2 * radius], INK.white, 1400).line(spread([8, 10], 8).map((value) => at(value, 0.87)), 0.006, INK.red);
  for (const value of spread([0, 10], 21)) dial.line([at(value, value % 2 ? 0.84 : 0.76), at(value, 0.92)], 0.0015, INK.black);
  for (const value of spread([0, 10], 6)) dial.text(`${value}`, at(value, 0.56), 0.01, INK.black);
  dial.text('BAR', [0, -0.036], 0.008, INK.black).line([at(bar, -0.2), at(bar, 0.8)], 0.0025, INK.red).line([[0, 0], [0, 0]], 0.01, INK.black);
  return [
    ...tipped([cylinder(STEEL, 0.065, [0, 0.035], 20)]),
    { material: printed(dial), geometry: new CircleGeometry(radius, 20).translate(0, 0, 0.036), slender: true, painted: true },
  ];
}
