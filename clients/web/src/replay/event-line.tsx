import type { RecordedEvent } from 'holdfast-client/replay';
import { sentenceParts } from '../page/event-text.js';
import { laneOf, LANES } from './event-filter.js';
import { formatTime } from './permalink.js';

/** An event's time, colour and sentence. */
export function EventLine({ event }: { event: RecordedEvent }) {
  return (
    <>
      <time>{formatTime(event.time, 1)}</time>
      <span class="stripe" style={{ background: LANES[laneOf(event)].color }} />
      <span class="sentence">{sentenceParts(event).map((part) => (typeof part === 'string' ? part : <bdi>{part.name}</bdi>))}</span>
    </>
  );
}
