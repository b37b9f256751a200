// Walls with openings in them.

import type { Material } from './materials.js';
import { around, box, placed } from './shapes.js';
import type { Part, Point, Solid, Span } from './shapes.js';

/** How thick a wall is. */
export const WALL = 0.2;
export const UP: Point = [0, 1, 0];
export const DOWN: Point = [0, -1, 0];

export interface Opening {
  readonly x: Span;
  readonly y: Span;
}

/** A wall along X with its face at z = 0, looking toward +Z. The openings are in order of x. */
export function wall(material: Material, [from, to]: Span, height: number, openings: Opening[] = [], thick = WALL): Solid[] {
  const depth: Span = [-thick, 0];
  const solids: Solid[] = [];
  let reached = from;
  for (const { x, y } of openings) {
    solids.push(box(material, [reached, x[0]], [0, height], depth), box(material, x, [y[1], height], depth));
    if (y[0] > 0) solids.push(box(material, x, [0, y[0]], depth));
    reached = x[1];
  }
  return [...solids, box(material, [reached, to], [0, height], depth)];
}

export function windowsAt(middles: readonly number[], width: number, y: Span): Opening[] {
  return middles.map((middle) => ({ x: around(middle, width), y }));
}

/** Turns and moves a wall, made as `wall` makes them, into its place. */
export function raised(name: string, solids: readonly Solid[], position: Point, yaw: number): Part {
  const angle = (yaw * Math.PI) / 180;
  const facing: Point = [Math.round(Math.sin(angle)), 0, Math.round(Math.cos(angle))];
  return { name, solids: placed(solids, position, yaw), facing };
}
