// Which of a recording's events are on the timeline and in the list.

import type { RecordedEvent, Replay } from 'holdfast-client/replay';
import { sentence } from '../page/event-text.js';

/** The rows of the timeline, from the top. The last takes all other kinds. */
export const LANES = [
  { name: 'Work', color: '#6fdc8c', kinds: ['stop', 'socket', 'unsocket'] },
  { name: 'Hands', color: '#f0a24a', kinds: ['grab', 'release', 'refused'] },
  { name: 'People', color: '#6cb8f0', kinds: ['join', 'leave', 'zone_enter', 'zone_leave'] },
  { name: 'Room', color: '#d59bf6', kinds: [] },
];

const LANE_OF = new Map(LANES.flatMap(({ kinds }, lane) => kinds.map((kind) => [kind, lane])));

export function laneOf({ kind, object }: RecordedEvent): number {
  // An object that is carried into a zone is a step of the work.
  return object && kind.startsWith('zone_') ? 0 : (LANE_OF.get(kind) ?? LANES.length - 1);
}

export class EventFilter {
  /** A new list after each change. */
  events: readonly RecordedEvent[] = [];
  readonly hidden = new Set<number>();
  #search = '';
  readonly #sentences: string[] = [];

  constructor(private readonly replay: Replay) {
    replay.on('update', () => this.#select());
    this.#select();
  }

  get search(): string {
    return this.#search;
  }

  set search(text: string) {
    this.#search = text;
    this.#select();
  }

  toggle(lane: number): void {
    if (!this.hidden.delete(lane)) this.hidden.add(lane);
    this.#select();
  }

  #select(): void {
    const words = this.#search.toLowerCase().split(/\s+/).filter(Boolean);
    const says = (event: RecordedEvent, index: number) => (this.#sentences[index] ??= sentence(event, this.replay).toLowerCase());
    this.events = this.replay.events.filter((event, index) => !this.hidden.has(laneOf(event)) && words.every((word) => says(event, index).includes(word)));
  }
}
