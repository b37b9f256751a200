// The debug view's colours, and what each stands for.

import { Color } from 'three';

const entry = (color: string, meaning: string) => ({ color: new Color(color), meaning });

export const LEGEND = {
  cell: entry('#4d9dff', 'Grid cell'),
  obstacles: entry('#d5f3ff', 'Its obstacles, by area'),
  box: entry('#a35cff', 'Upright box'),
  segment: entry('#5cf08a', 'BUMP segment'),
  bump: entry('#ff4d4d', 'BUMP segment that touches'),
  tracked: entry('#ff5cd6', 'Tracked hand'),
  resolved: entry('#19e0d0', 'Resolved hand'),
  ray: entry('#ffe14d', 'Finger ray'),
  contact: entry('#ff8a1f', 'Contact and its normal'),
};
