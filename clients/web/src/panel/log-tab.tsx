// The room's event log, newest first: live on its first page, filtered, and as CSV.

import { useState } from 'preact/hooks';
import { sentenceParts } from '../page/event-text.js';
import type { Query } from './api.js';
import type { PanelContext } from './context.js';
import { Log, type Entry } from './log.js';
import { Filters, queryOf, type Filter } from './log-filter.js';
import { LoadStatus, useResource } from './use-resource.js';
import { PAGE, Pager, usePersistentState } from './widgets.js';

function Row({ panel, entry }: { panel: PanelContext; entry: Entry }) {
  const date = new Date(entry.date);
  const today = date.toDateString() === new Date().toDateString();
  return (
    <li>
      <time dateTime={entry.date} title={`Event ${entry.number}, ${date.toLocaleString()}`}>
        {!today && <>{date.toLocaleDateString([], { month: 'short', day: 'numeric' })}<br /></>}
        {date.toLocaleTimeString([], { hourCycle: 'h23' })}
      </time>
      <span>{sentenceParts(entry, panel.room).map((part) => (typeof part === 'string' ? part : <bdi>{part.name}</bdi>))}</span>
    </li>
  );
}

function Events({ panel, query }: { panel: PanelContext; query: Query }) {
  const { room, api, address } = panel;
  const [starts, go] = useState<number[]>([]);
  const log = new Log(api, address.room, query, PAGE);
  const start = starts.at(-1);
  const live = start === undefined;
  const resource = useResource(room, { what: 'read the log', read: live ? log.latest.bind(log) : () => log.upTo(start), outdatedBy: () => live }, String(start));
  const { entries = [], older } = resource.value ?? {};
  const name = `${address.room}-events.csv`;
  const download = () => panel.attempt('download the log', () => api.download(name, `rooms/${address.room}/events.csv`, query).then(() => `Downloaded ${name}.`));
  return (
    <>
      <div class="row">
        <Pager labels={['Newer', 'Older']} starts={starts} next={older ? entries[entries.length - 1].number - 1 : undefined} go={go} />
        <small class="wide">{live ? 'Live' : `Page ${starts.length + 1}`}</small>
        <button onClick={download}>Download CSV</button>
      </div>
      <LoadStatus of={resource} />
      <ul class="log" aria-label="Events">{entries.map((entry) => <Row key={entry.number} panel={panel} entry={entry} />)}</ul>
      {resource.value && entries.length === 0 && <p class="aside">No event matches.</p>}
    </>
  );
}

export function LogTab({ panel }: { panel: PanelContext }) {
  const [kept, keep] = usePersistentState<Filter>(panel, 'log', {});
  // Half a date does not outlast its field.
  const [unfinished, setUnfinished] = useState<boolean>();
  const filter = { ...kept, unfinished };
  const query = queryOf(filter);
  const change = (fresh: Filter) => {
    keep(fresh);
    setUnfinished(fresh.unfinished);
  };
  return (
    <>
      <Filters panel={panel} filter={filter} change={change} />
      {typeof query === 'string' ? <p class="problem" role="alert">{query}</p> : <Events key={JSON.stringify(query)} panel={panel} query={query} />}
    </>
  );
}
