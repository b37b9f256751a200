// All the events of a recording, with the names of those whom they are about.

import type { RoomObject } from '../types.js';
import type { RecordedEvent, RecordingStart } from './types.js';

export type ListedEvent = RecordedEvent & { item?: RoomObject };

/** How many of the items, which are in the order of their times, are not after `time`. */
export function countUntil(items: readonly { time: number }[], time: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (items[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class EventList {
  readonly events: RecordedEvent[] = [];
  readonly #users: Map<number | undefined, string | undefined>;
  readonly #objects: Map<number | undefined, string | undefined>;

  constructor({ users, objects }: RecordingStart) {
    this.#users = new Map(users.map(({ id, name }) => [id, name]));
    this.#objects = new Map(objects.map(({ id, name }) => [id, name]));
  }

  /** The time from which a growing recording may have more. It is whole, so that no rounding can lose an event. */
  get resumeFrom(): number {
    return Math.floor(this.events.at(-1)?.time ?? 0);
  }

  /** `listed` are all those from the time `resumeFrom` on. */
  extend(listed: ListedEvent[]): void {
    const known = this.events.length - countUntil(this.events, this.resumeFrom - 1e-6);
    for (const { item, ...event } of listed.slice(known)) {
      if (event.kind === 'join') this.#users.set(event.user, event.name);
      if (item) this.#objects.set(event.object, item.name);
      if (event.user) event.user_name = this.#users.get(event.user);
      if (event.object) event.object_name = this.#objects.get(event.object);
      if (event.by) event.by_name = this.#users.get(event.by);
      this.events.push(event);
    }
  }
}
