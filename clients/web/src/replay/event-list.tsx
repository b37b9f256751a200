// The events in order, with a search. Only the rows in sight are in the page, since there may be very many.

import { countUntil, type RecordedEvent, type Replay } from 'holdfast-client/replay';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { sentence, sentenceParts } from '../page/event-text.js';
import { laneOf, LANES } from './event-filter.js';
import { formatTime } from './permalink.js';
import type { Player } from './player.js';

// As in the style sheet.
const ROW_PIXELS = 26;
const SPARE_ROWS = 4;

/** An event's time, colour and sentence. */
export function EventLine({ replay, event }: { replay: Replay; event: RecordedEvent }) {
  return (
    <>
      <time>{formatTime(event.time, 1)}</time>
      <span class="stripe" style={{ background: LANES[laneOf(event)].color }} />
      <span class="sentence">{sentenceParts(event, replay).map((part) => (typeof part === 'string' ? part : <bdi>{part.name}</bdi>))}</span>
    </>
  );
}

function Row({ player, event, index, current }: { player: Player; event: RecordedEvent; index: number; current: number }) {
  return (
    <li style={{ top: `${index * ROW_PIXELS}px` }} class={index > current ? 'ahead' : ''}>
      <button
        aria-current={index === current}
        title={sentence(event, player.replay)}
        onClick={() => player.seek(event.time)}
        onDblClick={() => event.user && player.observer.follow(event.user)}
      >
        <EventLine replay={player.replay} event={event} />
      </button>
    </li>
  );
}

function Rows({ player }: { player: Player }) {
  const { events } = player.eventFilter;
  const current = countUntil(events, player.replay.time) - 1;
  const box = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);

  // It keeps up with the playing, but not from under the pointer or the keyboard.
  useLayoutEffect(() => {
    const list = box.current!;
    const [above, height] = [current * ROW_PIXELS - list.scrollTop, list.clientHeight];
    const inSight = above >= 0 && above < height - 3 * ROW_PIXELS;
    if (!inSight && !list.matches(':hover, :focus-within')) list.scrollTop = current * ROW_PIXELS - height / 3;
    setTop(list.scrollTop);
  }, [current, events]);

  const first = Math.max(Math.floor(top / ROW_PIXELS) - SPARE_ROWS, 0);
  const rows = events.slice(first, first + Math.ceil(innerHeight / ROW_PIXELS) + 2 * SPARE_ROWS);
  return (
    <div id="rows" ref={box} onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}>
      <ul style={{ height: `${events.length * ROW_PIXELS}px` }}>
        {rows.map((event, row) => <Row key={first + row} player={player} event={event} index={first + row} current={current} />)}
      </ul>
      {events.length === 0 && <small>{player.replay.events.length === 0 ? 'Nothing happened.' : 'No event matches.'}</small>}
    </div>
  );
}

export function EventList({ player }: { player: Player }) {
  const { eventFilter, replay } = player;
  const [shown, all] = [eventFilter.events.length, replay.events.length];
  return (
    <section id="events" class="panel" aria-label="Events">
      <div class="field">
        <input type="search" aria-label="Search the events" placeholder="Search the events" value={eventFilter.search} onInput={({ currentTarget }) => (eventFilter.search = currentTarget.value)} />
        <small id="count">{shown < all && `${shown.toLocaleString()} of `}{all.toLocaleString()}</small>
      </div>
      <div class="choices">
        {LANES.map(({ name, color }, lane) => (
          <button key={name} class="lane" aria-pressed={!eventFilter.hidden.has(lane)} onClick={() => eventFilter.toggle(lane)}>
            <span class="stripe" style={{ background: color }} />
            {name}
          </button>
        ))}
      </div>
      <Rows player={player} />
    </section>
  );
}
