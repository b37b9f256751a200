import type { RecordedEvent } from 'holdfast-client/replay';
import { phrases } from '../page/event-text.js';
import { clockText } from './permalink.js';
import { laneOf, LANES } from './event-filter.js';

/** An event's time, colour and sentence. */
export function EventLine({ event }: { event: RecordedEvent }) {
  return (
    <>
      <time>{clockText(event.time, 1)}</time>
      <span class="stripe" style={{ background: LANES[laneOf(event)].color }} />
      <span class="sentence">{phrases(event).map((part) => (typeof part === 'string' ? part : <bdi>{part.name}</bdi>))}</span>
    </>
  );
}
