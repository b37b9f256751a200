// A time and a viewpoint, as they stand in a link.

import type { Pose } from 'holdfast-client';
import type { Recording } from 'holdfast-client/replay';

export interface Permalink {
  time?: number;
  user?: number;
  behind?: boolean;
  camera?: Pose;
}

function numbers(text: string | null, count: number): number[] | undefined {
  const values = text ? text.split('_').map(Number) : [];
  return values.length === count && values.every(Number.isFinite) ? values : undefined;
}

/** What is not well formed is left out. */
export function readPermalink(query: URLSearchParams): Permalink {
  const [time, user] = ['t', 'user'].map((key) => numbers(query.get(key), 1)?.[0]);
  return { time, user, behind: query.has('behind'), camera: numbers(query.get('camera'), 7) as Pose | undefined };
}

/** It has no token. */
export function linkTo({ room, id }: Recording, { time = 0, user, behind, camera }: Permalink): string {
  const short = (value: number) => String(Number(value.toFixed(3)));
  const query = new URLSearchParams({ room, recording: id, t: short(time) });
  if (user) query.set('user', String(user));
  if (user && behind) query.set('behind', '1');
  if (!user && camera) query.set('camera', camera.map(short).join('_'));
  return `${location.origin}${location.pathname}?${query}`;
}

/** As `1:02:03.4`, with the hours only if there are any. */
export function formatTime(seconds: number, decimals = 0): string {
  const units = Math.floor(seconds * 10 ** decimals + 1e-6) / 10 ** decimals;
  const [hours, minutes] = [Math.floor(units / 3600), Math.floor(units / 60) % 60];
  const rest = (units % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, '0');
  return hours ? `${hours}:${String(minutes).padStart(2, '0')}:${rest}` : `${minutes}:${rest}`;
}
