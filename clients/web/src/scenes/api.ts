// The server's scenes, as its API lists them.

import type { Joint, Quat, Vec3 } from 'holdfast-client';

export interface SceneObject {
  name: string;
  rotation: Quat;
  min: Vec3;
  max: Vec3;
  joint?: Pick<Joint, 'type'>;
  animation?: object;
}

export interface Bounds {
  min: Vec3;
  max: Vec3;
}

export interface ListedScene extends Bounds {
  name: string;
  objects: SceneObject[];
  picture: string;
  uploaded?: boolean;
}

export interface SceneList {
  scenes: ListedScene[];
  /** Stored uploads that the server cannot load. */
  unloadable?: { name: string; message: string }[];
  /** `refusal` is the code of the error that this user's upload would get. */
  upload: { max_bytes: number; refusal?: string };
  /** The room that was asked about, if there is one of that name. */
  room?: { name: string; scene: string };
}

export interface RoomList {
  rooms: { name: string; scene: string; users: number; recording?: string }[];
  more: boolean;
  next?: string;
}

/** What a room has stored, and its scene has no place for. */
export interface Orphan {
  message: string;
}

export const scenePath = (name: string) => `scenes/${encodeURIComponent(name)}`;

export function describeLength(metres: number): string {
  return metres.toLocaleString('en', metres < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: metres < 100 ? 1 : 0 });
}

export function describeSize({ min, max }: Bounds): string {
  const [width, height, depth] = max.map((high, axis) => describeLength(high - min[axis]));
  return `${width} × ${depth} m, ${height} m high`;
}
