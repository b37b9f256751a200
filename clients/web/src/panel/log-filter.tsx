// The log's filter: its fields, and the query that they stand for.

import { useMemo, useState } from 'preact/hooks';
import { plain } from '../page/dom.js';
import type { Api, Query } from './api.js';
import type { PanelContext } from './context.js';
import { LoadStatus, useResource } from './use-resource.js';

const KINDS = {
  'All events': '',
  'Joining and leaving': 'join,leave',
  'Taking and letting go': 'grab,release',
  'Joints at their stops': 'stop',
  Sockets: 'socket,unsocket',
  Zones: 'zone_enter,zone_leave',
  Refusals: 'refused',
  Falls: 'respawn',
  Steering: 'added,removed,moved,locked,unlocked,layer_on,layer_off,reset',
  'Edits to the scene': 'scene_changed,orphaned,restored',
  Recording: 'recording_started,recording_stopped',
};
const MAX_NAMES = 3;

/** As the fields have it. `who` is a part of a query, and the days and times are local. */
export interface Filter extends Partial<Record<'kind' | 'who' | 'object' | `${'from' | 'to'}${'Day' | 'Time'}`, string>> {
  /** A day or a time is half typed, and its field gives no value. */
  unfinished?: boolean;
}

interface Person {
  name?: string;
  subject?: string;
}

interface Names {
  people: Person[];
  objects: { name: string }[];
  next: number;
}

/** The start of a day or of a minute, or with `past` its end. A time with no day is today's. */
function instant(day = '', time = '', past = false): string | undefined {
  if (!day && !time) return undefined;
  const date = day ? new Date(`${day}T12:00`) : new Date();
  const [hours, minutes] = time ? time.split(':').map(Number) : past ? [23, 59] : [0, 0];
  date.setHours(hours, minutes + Number(past), 0, 0);
  // The first digits of a year make a date too, which is before any event.
  return new Date(Math.max(date.getTime(), 0)).toISOString();
}

/** The query, or else what is wrong with the filter. */
export function queryOf({ kind, who, object, fromDay, fromTime, toDay, toTime, unfinished }: Filter): Query | string {
  if (unfinished) return 'A date or a time is not complete. Finish it, or clear the filter.';
  const [since, until] = [instant(fromDay, fromTime), instant(toDay, toTime, true)];
  if (since && until && since >= until) return '"From" is later than "To". Change one of them.';
  return { kind, ...Object.fromEntries(new URLSearchParams(who)), object_name: object, since, until };
}

function groupBy(people: Person[], key: keyof Person): Map<string, Person[]> {
  const groups = new Map<string, Person[]>();
  for (const person of people) if (person[key]) (groups.get(person[key]) ?? groups.set(person[key], []).get(person[key])!).push(person);
  return groups;
}

/**
 * Someone may come back under another name or with another token, and two may share either. So each name is
 * a choice, and so is each token's subject, and each pair of the two, that no simpler choice stands for.
 */
function choicesOf(people: Person[]): [label: string, query: Record<string, string>][] {
  const byName = groupBy(people, 'name');
  const choices: ReturnType<typeof choicesOf> = [...byName.keys()].map((person) => [person, { person }]);
  for (const [subject, users] of groupBy(people, 'subject')) {
    const names = users.flatMap(({ name }) => name ?? []);
    const shared = names.filter((name) => byName.get(name)!.length > 1);
    if (users.length === 1 && names.length === 1 && shared.length === 0) continue;
    const listed = [...names.slice(0, MAX_NAMES), ...(names.length > MAX_NAMES ? ['…'] : [])].join(', ');
    choices.push([listed ? `${listed} (${subject})` : subject, { subject }]);
    if (names.length > 1) for (const person of shared) choices.push([`${person} (${subject})`, { person, subject }]);
  }
  return choices;
}

/** Given what is known, it only asks for what has come since. */
async function readNames(api: Api, room: string, known: Names = { people: [], objects: [], next: 0 }): Promise<Names> {
  const { people, objects, next } = await api.get<Names>(`rooms/${room}/events/names`, { after: known.next });
  const merge = <T,>(old: T[], added: T[]) => {
    const all = new Map([...old, ...added].map((each) => [JSON.stringify(each), each]));
    return all.size > old.length ? [...all.values()] : old;
  };
  return { people: merge(known.people, people), objects: merge(known.objects, objects), next };
}

/** In the order of their labels. What is chosen stays a choice, so that the field never shows another filter than the one in force. */
function options(choices: (readonly [label: string, value: string])[], chosen: string | undefined, label: string) {
  const all = !chosen || choices.some(([, value]) => value === chosen) ? [...choices] : [...choices, [label, chosen] as const];
  const collator = new Intl.Collator(undefined, { numeric: true });
  return all.sort(([a], [b]) => collator.compare(a, b)).map(([text, value]) => <option key={value} value={value}>{plain(text)}</option>);
}

export function Filters({ panel: { room, api, address }, filter, change }: { panel: PanelContext; filter: Filter; change: (filter: Filter) => void }) {
  const names = useResource<Names>(room, { what: 'list who is in the log', read: (known) => readNames(api, address.room, known), outdatedBy: () => true });
  const { people, objects } = names.value ?? {};
  const { kind = '', who = '', object = '' } = filter;
  const persons = useMemo(() => {
    const choices = choicesOf(people ?? []).map(([label, query]) => [label, String(new URLSearchParams(query))] as const);
    return options(choices, who, [...new URLSearchParams(who).values()].join(', '));
  }, [people, who]);
  const things = useMemo(() => {
    const all = new Set([...room.objects.values(), ...(objects ?? [])].map(({ name }) => name));
    return options([...all].map((name) => [name, name]), object, object);
  }, [objects, object]);
  const read = ({ currentTarget: form }: { currentTarget: HTMLFormElement }) => change({ ...Object.fromEntries(new FormData(form)), unfinished: !form.checkValidity() });
  const clear = (form: HTMLFormElement) => {
    for (const field of form.querySelectorAll('input')) field.value = '';
    change({});
  };
  // A field that was given its value again would lose what is half typed in it.
  const [first] = useState(filter);
  const span = (label: 'From' | 'To', day?: string, time?: string) => (
    <div class="row span">
      <span>{label}</span>
      <input name={`${label.toLowerCase()}Day`} aria-label={`${label} date`} type="date" max="9999-12-30" defaultValue={day} />
      <input name={`${label.toLowerCase()}Time`} aria-label={`${label} time`} type="time" defaultValue={time} />
    </div>
  );
  // Half a date changes no value, so only the key that typed it tells of it.
  return (
    <form aria-label="Filter" onChange={read} onKeyUp={read}>
      <div class="row">
        <select name="kind" aria-label="Kind of event" value={kind}>{Object.entries(KINDS).map(([label, kinds]) => <option value={kinds}>{label}</option>)}</select>
        <select name="who" aria-label="Person" value={who}><option value="">Anyone</option>{persons}</select>
        <select name="object" aria-label="Object" value={object}><option value="">Any object</option>{things}</select>
      </div>
      {span('From', first.fromDay, first.fromTime)}
      {span('To', first.toDay, first.toTime)}
      {Object.values(filter).some(Boolean) && <button type="button" onClick={({ currentTarget }) => clear(currentTarget.form!)}>Clear the filter</button>}
      {names.problem && <LoadStatus of={names} />}
    </form>
  );
}
