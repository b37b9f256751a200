// Draws signs and dials, with lettering of its own, so that the repository needs no image or font files.

import { MathUtils, QuadraticBezierCurve, Vector2 } from 'three';
import type { Rgb } from './textures.js';

/**
 * Capitals as the path of a pen. Each point is two digits, across and up, on a grid 4 wide and 8 high.
 * The line only bends toward a point that has a `~`, and a comma lifts the pen.
 */
const GLYPHS: Record<string, string> = {
  A: '00 28 40,12 32', B: '04 24 ~44 42 ~40 20 00 08 28 ~48 46 ~44 24', C: '46 ~48 28 ~08 06 02 ~00 20 ~40 42',
  D: '00 08 18 ~48 45 43 ~40 10 00', E: '48 08 00 40,04 34', F: '48 08 00,04 34', G: '46 ~48 28 ~08 06 02 ~00 20 ~40 42 44 24',
  H: '00 08,40 48,04 44', I: '00 08', J: '38 32 ~30 10 00', K: '00 08,48 03,15 40', L: '08 00 40', M: '00 08 32 68 60',
  N: '00 08 40 48', O: '02 06 ~08 28 ~48 46 42 ~40 20 ~00 02', P: '00 08 28 ~48 46 45 ~43 23 03',
  Q: '02 06 ~08 28 ~48 46 42 ~40 20 ~00 02,32 50', R: '00 08 28 ~48 46 ~44 24 04,24 40',
  S: '47 ~48 28 ~08 06 ~04 24 ~44 42 ~40 20 ~00 01', T: '08 48,28 20', U: '08 02 ~00 20 ~40 42 48', V: '08 20 48',
  W: '08 10 36 50 68', X: '00 48,08 40', Y: '08 24 48,24 20', Z: '08 48 00 40',
  0: '02 06 ~08 28 ~48 46 42 ~40 20 ~00 02', 1: '06 28 20', 2: '06 ~08 28 ~48 46 ~45 34 00 40',
  3: '07 ~08 28 ~48 46 ~44 24 ~44 42 ~40 20 ~00 01', 4: '28 02 42,35 30', 5: '48 08 05 25 ~45 43 42 ~40 20 ~00 01',
  6: '38 ~07 03 02 ~00 20 ~40 42 43 ~45 25 ~05 03', 7: '08 48 10', 8: '24 ~04 06 ~08 28 ~48 46 ~44 24 ~04 02 ~00 20 ~40 42 ~44 24',
  9: '10 ~41 45 46 ~48 28 ~08 06 05 ~03 23 ~43 45', '-': '03 23', '.': '00 00', ',': '11 00',
};
const GRID_HEIGHT = 8;
const LETTER_GAP = 2.3;
const WORD_GAP = 3;

type Place = readonly [x: number, y: number];

function strokesOf(letter: string): Vector2[][] {
  if (letter === ' ') return [];
  if (!(letter in GLYPHS)) throw new Error(`there is no glyph for "${letter}"`);
  return GLYPHS[letter].split(',').map((stroke) => {
    const words = stroke.split(' ');
    const points = words.map((word) => new Vector2(Number(word.at(-2)), Number(word.at(-1))));
    return points.flatMap((point, i) => (words[i][0] === '~' ? new QuadraticBezierCurve(points[i - 1], point, points[i + 1]).getPoints(5) : point));
  });
}

/** Lengths are in metres from its middle, with y up, and colours are 0xRRGGBB. */
export class Picture {
  readonly width: number;
  readonly height: number;
  private readonly bytes: Uint8ClampedArray;

  constructor(
    readonly size: Place,
    background: number,
    private readonly pixelsPerMetre = 384 / Math.max(...size),
  ) {
    [this.width, this.height] = size.map((metres) => Math.round(metres * pixelsPerMetre));
    this.bytes = new Uint8ClampedArray(3 * this.width * this.height);
    this.band([-size[1], size[1]], background);
  }

  /** The colour at a point; `u` runs right and `v` up, each from 0 to 1. */
  readonly at = (u: number, v: number): Rgb => {
    const first = 3 * (Math.floor(v * this.height) * this.width + Math.floor(u * this.width));
    return [this.bytes[first], this.bytes[first + 1], this.bytes[first + 2]];
  };

  /** Right across, between two heights. */
  band([low, high]: Place, color: number): this {
    return this.fill([-this.size[0], low], [this.size[0], high], color, () => 1);
  }

  /** With round ends, so a line that goes nowhere is a disc. */
  line(points: readonly Place[], width: number, color: number): this {
    for (let i = 1; i < points.length; i++) {
      const [[ax, ay], [bx, by]] = [points[i - 1], points[i]];
      const [dx, dy] = [bx - ax, by - ay];
      this.fill([Math.min(ax, bx) - width, Math.min(ay, by) - width], [Math.max(ax, bx) + width, Math.max(ay, by) + width], color, (x, y) => {
        const along = MathUtils.clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0, 1);
        return width / 2 - Math.hypot(x - ax - along * dx, y - ay - along * dy);
      });
    }
    return this;
  }

  /** One line of capitals. `anchor` is the share of its length that lies left of the place. */
  text(words: string, [x, y]: Place, height: number, color: number, anchor = 0.5): this {
    const unit = height / GRID_HEIGHT;
    const strokes: Vector2[][] = [];
    let pen = 0;
    for (const letter of words) {
      const glyph = strokesOf(letter).map((stroke) => stroke.map((point) => new Vector2(point.x + pen, point.y)));
      strokes.push(...glyph);
      pen = glyph.length > 0 ? Math.max(...glyph.flat().map((point) => point.x)) + LETTER_GAP : pen + WORD_GAP;
    }
    const length = (pen - LETTER_GAP) * unit;
    const left = x - anchor * length;
    if (Math.max(-left, left + length) > this.size[0] / 2) throw new Error(`"${words}" does not fit on its sign`);
    for (const stroke of strokes) this.line(stroke.map((point) => [left + point.x * unit, y - height / 2 + point.y * unit]), 1.25 * unit, color);
    return this;
  }

  /** `depth` is how far a point of the rectangle lies inside the shape, which smooths its edge. */
  private fill(from: Place, to: Place, color: number, depth: (x: number, y: number) => number): this {
    const ink = [color >> 16, (color >> 8) & 255, color & 255];
    const pixel = (metres: number, count: number) => MathUtils.clamp(Math.round(metres * this.pixelsPerMetre + count / 2), 0, count);
    const metres = (index: number, count: number) => (index + 0.5 - count / 2) / this.pixelsPerMetre;
    for (let row = pixel(from[1], this.height); row < pixel(to[1], this.height); row++) {
      for (let column = pixel(from[0], this.width); column < pixel(to[0], this.width); column++) {
        const cover = MathUtils.clamp(0.5 + depth(metres(column, this.width), metres(row, this.height)) * this.pixelsPerMetre, 0, 1);
        const first = 3 * (row * this.width + column);
        for (let i = 0; i < 3; i++) this.bytes[first + i] = MathUtils.lerp(this.bytes[first + i], ink[i], cover);
      }
    }
    return this;
  }
}
