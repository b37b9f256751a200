// What the server found in a model, in plain words.

import type { ComponentChildren } from 'preact';
import { plain } from '../page/dom.js';
import { count } from '../panel/widgets.js';
import { describeLength, describeSize, type RoomList } from '../scenes/api.js';
import { FileButton } from '../scenes/cards.js';
import type { Report } from './upload.js';

const NAMES_SHOWN = 200;
// The page offers this advice as a button, in place of the server's words for a manifest.
const ADVICE = /^the scene looks /;
const MISSING_FILE = /did not come with it$/;

/** A count, which opens to the names. */
function Names({ of, summary }: { of: { name: string }[]; summary: string }) {
  return (
    <details>
      <summary>{summary}</summary>
      <ul class="chips">
        {of.slice(0, NAMES_SHOWN).map(({ name }) => <li><bdi title={name}>{name}</bdi></li>)}
        {of.length > NAMES_SHOWN && <li class="bare">and {(of.length - NAMES_SHOWN).toLocaleString('en')} more</li>}
      </ul>
    </details>
  );
}

function describeFloor({ area, crouching, one_way: oneWay, complete }: NonNullable<Report['reachable']>): string {
  if (area === 0) return 'There is nowhere to walk';
  const notes = [crouching >= 1 && `${describeLength(crouching)} m² only crouching`, oneWay >= 1 && `${describeLength(oneWay)} m² with no way back`].filter(Boolean);
  return `${complete ? '' : 'At least '}${describeLength(area)} m² to walk on${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

export function Facts({ report }: { report: Report }) {
  const { objects, zones, layers, reachable } = report;
  const [jointed, loose] = [objects.filter(({ joint }) => joint), objects.filter(({ joint }) => !joint)];
  const triangles = objects.reduce((sum, object) => sum + object.triangles, report.triangles);
  const facts: [string, ComponentChildren][] = [
    ['Size', `${describeSize(report)}; ${count(triangles, 'triangle')}`],
    ['Floor', reachable && describeFloor(reachable)],
    ['Doors', jointed.length > 0 ? <Names of={jointed} summary={`${count(jointed.length, 'door or other part', 'doors and other parts')} to open or turn`} /> : 'None that open'],
    ['Objects', loose.length > 0 && <Names of={loose} summary={count(loose.length, 'other object')} />],
    ['Zones', zones.length > 0 && <Names of={zones} summary={count(zones.length, 'named place')} />],
    ['Layers', layers.length > 0 && <Names of={layers} summary={`${count(layers.length, 'layer')} to switch on and off`} />],
  ];
  return <dl aria-label="Report">{facts.map(([term, value]) => value && <><dt>{term}</dt><dd>{value}</dd></>)}</dl>;
}

export function Warnings({ report, add }: { report: Report; add: (files: File[]) => void }) {
  const warnings = report.warnings.filter((warning) => !(report.advice && ADVICE.test(warning)));
  if (warnings.length === 0) return null;
  return (
    <ul class="warnings" aria-label="Warnings">
      {warnings.map((warning) => <li>{plain(warning)}{MISSING_FILE.test(warning) && <FileButton take={add}>Add files…</FileButton>}</li>)}
    </ul>
  );
}

/** What replacing a scene does to the rooms that are on it. */
export function Replacement({ scene, rooms, report }: { scene: string; rooms: RoomList['rooms']; report: Report }) {
  const people = rooms.reduce((sum, { users }) => sum + users, 0);
  const orphans = (report.rooms ?? []).flatMap(({ name, orphans }) => orphans.map(({ message }) => <li>In {name}: {plain(message)}</li>));
  const change = `${rooms.length === 1 ? `The room ${rooms[0].name}` : count(rooms.length, 'room')} will change over at once${people > 0 ? `, with ${count(people, 'person', 'people')} inside` : ''}.`;
  return (
    <div class="notice">
      <p>
        This model takes the place of the one that is <bdi>{scene}</bdi> now. {rooms.length > 0 ? change : 'No room is on it.'}
        {orphans.length > 0 && ' What has no place in it is put aside, and comes back if you undo the change:'}
      </p>
      {orphans.length > 0 && <ul class="orphans" aria-label="Orphans" tabIndex={0}>{orphans}</ul>}
    </div>
  );
}
