// What stands in the rooms and cannot be moved.

import { BENCH } from './layout.js';
import { BEECH, GREEN } from './materials.js';
import { around, box } from './shapes.js';
import type { Part, Solid } from './shapes.js';

function bench(): Solid[] {
  const { west, east, north, south, height } = BENCH;
  const under = height - 0.07;
  const legs = [west + 0.15, east - 0.15].flatMap((x) =>
    [north + 0.1, south - 0.1].map((z) => box(GREEN, around(x, 0.09), [0, under], around(z, 0.09))),
  );
  return [
    box(BEECH, [west, east], [under, height], [north, south]),
    box(GREEN, [west + 0.13, east - 0.13], [under - 0.12, under], [north + 0.08, south - 0.08]),
    box(BEECH, [west + 0.13, east - 0.13], [0.18, 0.22], [north + 0.08, south - 0.08]),
    ...legs,
  ];
}

export function furniture(): Part[] {
  return [{ name: 'bench', solids: bench() }];
}
