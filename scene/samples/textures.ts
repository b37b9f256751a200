// Patterns that repeat seamlessly, computed so that the repository needs no image files.

import { MathUtils } from 'three';

/** Red, green and blue in sRGB, 0 to 255. */
export type Rgb = readonly [number, number, number];

export interface Texture {
  /** The side of one repeat. */
  readonly metres: number;
  readonly pixels: number;
  /** Whether `u` should follow the length of whatever it is on, as wood grain does. */
  readonly lengthwise?: boolean;
  /** The colour at a point; `u` runs right and `v` up, each from 0 to 1. */
  readonly at: (u: number, v: number) => Rgb;
}

/** A fixed, random-looking number from 0 to 1 for each pair of integers. */
function hash(i: number, j: number): number {
  let bits = Math.imul(i + 1, 0x9e3779b1) ^ Math.imul(j + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35);
  return ((bits ^ (bits >>> 13)) >>> 0) / 2 ** 32;
}

/** Smooth noise from 0 to 1, with so many bumps across and up one repeat. */
export function noise(u: number, v: number, across: number, up: number): number {
  const i = Math.floor(u * across);
  const j = Math.floor(v * up);
  const right = MathUtils.smoothstep(u * across - i, 0, 1);
  const row = (k: number) => MathUtils.lerp(hash(i % across, k % up), hash((i + 1) % across, k % up), right);
  return MathUtils.lerp(row(j), row(j + 1), MathUtils.smoothstep(v * up - j, 0, 1));
}

export function mix(from: Rgb, to: Rgb, t: number): Rgb {
  const channel = (i: 0 | 1 | 2) => MathUtils.lerp(from[i], to[i], t);
  return [channel(0), channel(1), channel(2)];
}

interface Bond {
  readonly across: number;
  readonly up: number;
  /** How far each row is shifted from the one below, in pieces. */
  readonly shift: number;
}

/** For pieces laid in rows: a tone for the piece at a point, and how far the nearest joint is. */
export function piece(u: number, v: number, { across, up, shift }: Bond): { tone: number; joint: number } {
  const row = Math.floor(v * up);
  const along = u * across + row * shift;
  const toEdge = (t: number) => Math.abs(t - Math.round(t));
  return {
    tone: hash(Math.floor(along) % across, row),
    joint: Math.min(toEdge(along) / across, toEdge(v * up) / up),
  };
}

function grain(u: number, v: number): number {
  return 0.5 * noise(u, v, 2, 24) + 0.5 * noise(u, v, 5, 128);
}

export function wood(dark: Rgb, light: Rgb): Texture {
  return { metres: 0.8, pixels: 256, lengthwise: true, at: (u, v) => mix(dark, light, grain(u, v)) };
}

export const FLOORBOARDS: Texture = {
  metres: 3,
  pixels: 512,
  at(u, v) {
    const { tone, joint } = piece(u, v, { across: 2, up: 16, shift: 0.37 });
    const board = mix([158, 112, 68], [208, 166, 114], 0.5 * tone + 0.5 * noise((u + tone) % 1, v, 6, 256));
    return mix([104, 72, 44], board, MathUtils.smoothstep(joint, 0, 0.003));
  },
};

export const BRICKWORK: Texture = {
  metres: 2,
  pixels: 512,
  at(u, v) {
    const { tone, joint } = piece(u, v, { across: 8, up: 24, shift: 0.5 });
    const brick = mix([152, 78, 56], [204, 132, 92], 0.75 * tone + 0.25 * noise(u, v, 64, 64));
    return mix([205, 186, 162], brick, MathUtils.smoothstep(joint, 0.001, 0.004));
  },
};

export const TILING: Texture = {
  metres: 2,
  pixels: 256,
  at(u, v) {
    const { tone, joint } = piece(u, v, { across: 4, up: 4, shift: 0 });
    const tile = mix([164, 155, 138], [192, 183, 165], 0.7 * tone + 0.3 * noise(u, v, 16, 16));
    return mix([112, 106, 96], tile, MathUtils.smoothstep(joint, 0, 0.005));
  },
};

/** What the windows show: hills and trees at eye height under a light sky. */
export const OUTDOORS: Texture = {
  metres: 6,
  pixels: 512,
  at(u, v) {
    const below = (height: number) => 1 - MathUtils.smoothstep(v, height - 0.004, height + 0.004);
    const clear = mix([255, 246, 222], [150, 196, 236], MathUtils.smoothstep(v, 0.28, 0.7));
    const cloud = MathUtils.smoothstep(0.7 * noise(u, v, 5, 14) + 0.3 * noise(u, v, 16, 36), 0.5, 0.85);
    const sky = mix(clear, [255, 253, 248], cloud);
    const hills = mix(sky, [184, 204, 198], below(0.28 + 0.06 * noise(u, 0, 5, 1)));
    return mix(hills, [146, 176, 128], below(0.23 + 0.04 * noise(u, 0, 9, 1) + 0.012 * noise(u, 0, 64, 1)));
  },
};
