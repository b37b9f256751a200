// Keeps something from the API up to date for as long as a tab shows it.

import type { Room } from 'holdfast-client';
import { useEffect, useRef, useState } from 'preact/hooks';
import { cannot } from '../page/error-text.js';

// However busy the room is, a tab asks no more often than this.
const PAUSE_MILLISECONDS = 400;

export interface Resource<T> {
  value?: T;
  problem?: string;
  refresh: () => void;
}

interface ResourceOptions<T> {
  /** Goes after "Cannot" if it fails. */
  what: string;
  read: (previous?: T) => Promise<T>;
  /** Whether an event of this kind may have outdated it. */
  outdatedBy?: (kind: string) => boolean;
  /** The seconds after which to read it again in any case. */
  maxAge?: (value: T) => number | undefined;
}

/** Reads one at a time, and once more if it was asked to meanwhile. */
function poll<T>({ what, read, maxAge }: ResourceOptions<T>, show: (outcome: Omit<Resource<T>, 'refresh'>) => void) {
  let value: T | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let [busy, wanted, ended] = [false, false, false];
  const refresh = async () => {
    wanted = busy;
    if (busy) return;
    busy = true;
    clearTimeout(timer);
    const problem = await read(value).then(
      (fresh) => void (value = fresh),
      (error) => cannot(what, error),
    );
    if (ended) return;
    show({ value, problem });
    timer = setTimeout(() => {
      busy = false;
      const seconds = wanted ? 0 : value && !problem ? maxAge?.(value) : undefined;
      if (seconds !== undefined) timer = setTimeout(() => void refresh(), 1000 * seconds);
    }, PAUSE_MILLISECONDS);
  };
  const end = () => {
    ended = true;
    clearTimeout(timer);
  };
  return { refresh: () => void refresh(), end };
}

/** Has nothing from when `key` changes until that is read. After a reconnection it reads from the start, since the server may be a new one. */
export function useResource<T>(room: Room | undefined, options: ResourceOptions<T>, key = ''): Resource<T> {
  const [outcome, setOutcome] = useState<Omit<Resource<T>, 'refresh'> & { key?: string }>({});
  const [reconnections, count] = useState(0);
  const again = useRef(() => {});
  useEffect(() => {
    const { refresh, end } = poll(options, (fresh) => setOutcome({ ...fresh, key }));
    const ends = [end, room?.on('event', ({ kind }) => options.outdatedBy?.(kind) && refresh()), room?.on('reconnect', () => count(reconnections + 1))];
    again.current = refresh;
    refresh();
    return () => ends.forEach((each) => each?.());
  }, [key, reconnections]);
  return { ...(outcome.key === key && outcome), refresh: () => again.current() };
}

/** Says that a resource has failed to load, or has yet to come. */
export function LoadStatus({ of: { value, problem, refresh } }: { of: Resource<unknown> }) {
  if (!problem) return value ? null : <p class="aside">Loading…</p>;
  return (
    <p class="problem" role="alert">
      <span>{problem}</span>
      <button onClick={refresh}>Retry</button>
    </p>
  );
}
