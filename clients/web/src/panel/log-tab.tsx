// The room's event log, newest first: live on its first page, filtered, and as CSV.

import { userName } from 'holdfast-client/three';
import { useMemo, useRef, useState } from 'preact/hooks';
import { phrases } from '../page/telling.js';
import type { Desk } from './desk.js';
import { Log, type Entry } from './log.js';
import { PAGE, Pager } from './parts.js';
import { Progress, useReading } from './reading.js';

const KINDS = {
  'All events': '',
  'Joining and leaving': 'join,leave',
  'Taking and letting go': 'grab,release',
  'Joints at their stops': 'stop',
  Sockets: 'socket,unsocket',
  Zones: 'zone_enter,zone_leave',
  Refusals: 'refused',
  Falls: 'respawn',
  Steering: 'added,removed,moved,locked,unlocked,reset',
  Recording: 'recording_started,recording_stopped',
};

/** The times are as their fields have them: local, or empty. */
type Filter = Partial<Record<'kind' | 'user' | 'object' | 'since' | 'until', string>>;

function inUtc(local?: string): string | undefined {
  return local ? new Date(local).toISOString() : undefined;
}

function Row({ entry }: { entry: Entry }) {
  const date = new Date(entry.date);
  const today = date.toDateString() === new Date().toDateString();
  return (
    <li>
      <time dateTime={entry.date} title={`Event ${entry.number}, ${date.toLocaleString()}`}>
        {!today && <>{date.toLocaleDateString([], { month: 'short', day: 'numeric' })}<br /></>}
        {date.toLocaleTimeString([], { hourCycle: 'h23' })}
      </time>
      <span>{phrases(entry).map((part) => (typeof part === 'string' ? part : <bdi>{part.name}</bdi>))}</span>
    </li>
  );
}

/** Offers all that it has ever been given, since the log also tells of those who are gone. Ids tell namesakes apart. */
function useOptions(given: (readonly [id: number | undefined, name: string])[]) {
  const known = useRef(new Map<number, string>()).current;
  for (const [id, name] of given) if (id && !known.has(id)) known.set(id, name);
  return useMemo(() => {
    const uses = new Map<string, number>();
    for (const name of known.values()) uses.set(name, (uses.get(name) ?? 0) + 1);
    return [...known].map(([id, name]) => <option key={id} value={id}>{uses.get(name) === 1 ? name : `${name} (${id})`}</option>);
  }, [known.size]);
}

function Filters({ desk: { room }, entries, change }: { desk: Desk; entries: Entry[]; change: (filter: Filter) => void }) {
  const users = useOptions([
    ...[room.self, ...room.users.values()].map((user) => [user.id, userName(user)] as const),
    ...entries.map(({ user, user_name }) => [user, user_name?.trim() || `Guest ${user}`] as const),
  ]);
  const objects = useOptions([
    ...[...room.objects.values()].map(({ id, name }) => [id, name] as const),
    ...entries.map(({ object, object_name = '' }) => [object, object_name] as const),
  ]);
  return (
    <form aria-label="Filter" onChange={({ currentTarget }) => change(Object.fromEntries(new FormData(currentTarget)))}>
      <div class="row">
        <select name="kind" aria-label="Kind of event">{Object.entries(KINDS).map(([label, kinds]) => <option value={kinds}>{label}</option>)}</select>
        <select name="user" aria-label="Person"><option value="">Anyone</option>{users}</select>
        <select name="object" aria-label="Object"><option value="">Any object</option>{objects}</select>
      </div>
      <details>
        <summary>Between two times</summary>
        <label class="row"><span>From</span><input name="since" type="datetime-local" max="9999-12-31T00:00" /></label>
        <label class="row"><span>Before</span><input name="until" type="datetime-local" max="9999-12-31T00:00" /></label>
      </details>
    </form>
  );
}

export function LogTab({ desk }: { desk: Desk }) {
  const { room, api, address } = desk;
  const [filter, setFilter] = useState<Filter>({});
  const [starts, go] = useState<number[]>([]);
  const query = { ...filter, since: inUtc(filter.since), until: inUtc(filter.until) };
  const log = new Log(api, address.room, query, PAGE);
  const start = starts.at(-1);
  const live = start === undefined;
  const reading = useReading(room, { what: 'read the log', read: live ? log.latest.bind(log) : () => log.upTo(start), outdatedBy: () => live }, JSON.stringify([query, start]));
  const { entries = [], older } = reading.value ?? {};
  const refilter = (fresh: Filter) => {
    setFilter(fresh);
    go([]);
  };
  const name = `${address.room}-events.csv`;
  const download = () => desk.attempt('download the log', () => api.download(name, `rooms/${address.room}/events.csv`, query).then(() => `Downloaded ${name}.`));
  return (
    <>
      <Filters desk={desk} entries={entries} change={refilter} />
      <div class="row">
        <Pager labels={['Newer', 'Older']} starts={starts} next={older ? entries[entries.length - 1].number - 1 : undefined} go={go} />
        <small class="wide">{live ? 'Live' : `Page ${starts.length + 1}`}</small>
        <button onClick={download}>Download CSV</button>
      </div>
      <Progress of={reading} />
      <ul class="log" aria-label="Events">{entries.map((entry) => <Row key={entry.number} entry={entry} />)}</ul>
      {reading.value && entries.length === 0 && <p class="aside">No event matches.</p>}
    </>
  );
}
