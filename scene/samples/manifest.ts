// Writes a scene as a manifest and its meshes. The keys are those of docs/scene-format.md, so angles are in degrees.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodeGlb } from './glb.js';
import type { Part, Point, Solid, Span } from './shapes.js';

export type Rotation = readonly [x: number, y: number, z: number, w: number];

export interface Joint {
  readonly type: 'hinge' | 'slider' | 'screw';
  readonly anchor?: Point;
  readonly axis: Point;
  readonly min: number;
  readonly max: number;
  readonly value?: number;
  readonly spring?: number;
  readonly speed?: number;
  readonly pitch?: number;
  readonly comes_out?: boolean;
  readonly collide?: boolean;
  readonly tool?: readonly string[];
  readonly labels?: { readonly min: string; readonly max: string };
}

export type Condition = ({ readonly object: string; readonly at: string } | { readonly socket: string }) & { readonly not?: boolean };

/** One of the manifest's `objects`. Those with the very same `solids` share a mesh. */
export interface Item {
  readonly name: string;
  readonly solids: readonly Solid[];
  readonly position: Point;
  /** It has this or a `rotation`, or neither. */
  readonly yaw?: number;
  readonly rotation?: Rotation;
  /** Kilograms. */
  readonly mass?: number;
  readonly friction?: number;
  readonly bounce?: number;
  readonly push?: boolean;
  readonly ratchet?: boolean;
  readonly joint?: Joint;
  readonly parent?: string;
  readonly mate?: { readonly position: Point };
  readonly requires?: readonly Condition[];
}

export interface Socket {
  readonly name: string;
  readonly position: Point;
  readonly rotation?: Rotation;
  readonly radius: number;
  readonly accepts: readonly string[];
  readonly parent?: string;
}

export interface Zone {
  readonly name: string;
  readonly position: readonly number[];
  readonly size: readonly number[];
  readonly parent?: string;
}

/** One of the manifest's `world`. */
export interface Scenery {
  readonly name: string;
  readonly parts: readonly Part[];
  /** Where the lamps are that light its floors and walls. */
  readonly lamps?: readonly Point[];
  readonly climb?: boolean;
  readonly layer?: string;
}

export interface Sample {
  readonly world: readonly Scenery[];
  readonly spawn: readonly { readonly position: readonly number[]; readonly yaw: number }[];
  readonly objects: readonly Item[];
  readonly sockets: readonly Socket[];
  readonly zones: readonly Zone[];
}

export function zone(name: string, ...ranges: [x: Span, y: Span, z: Span]): Zone {
  const rounded = (value: number) => Number(value.toFixed(3));
  return { name, position: ranges.map(([low, high]) => rounded((low + high) / 2)), size: ranges.map(([low, high]) => rounded(high - low)) };
}

function rotationOf(yaw: number): Rotation {
  const half = (yaw * Math.PI) / 360;
  return [0, Math.sin(half), 0, Math.cos(half)];
}

export function writeSample(folder: string, sceneName: string, sample: Sample): void {
  const writeMesh = (name: string, parts: readonly Part[], lamps?: readonly Point[]) => {
    const file = `${name.replaceAll(' ', '-')}.glb`;
    writeFileSync(join(folder, file), encodeGlb(parts, lamps));
    return file;
  };
  mkdirSync(folder, { recursive: true });
  const meshes = new Map<readonly Solid[], string>();
  const manifest = {
    version: 1,
    ...sample,
    world: sample.world.map(({ name, parts, lamps, ...keys }) => ({ mesh: writeMesh(name, parts, lamps), ...keys })),
    objects: sample.objects.map(({ name, solids, yaw, ...keys }) => {
      if (!meshes.has(solids)) meshes.set(solids, writeMesh(name, [{ name, solids }]));
      return { name, mesh: meshes.get(solids), rotation: yaw && rotationOf(yaw), ...keys };
    }),
  };
  writeFileSync(join(folder, `${sceneName}.json`), `${JSON.stringify(manifest, null, 2)}\n`);
}
