// An event of the log, or of a recording, as a sentence.

import { plain } from './dom.js';

/** The log's fields that a sentence can use. */
export interface LoggedEvent {
  kind: string;
  user?: number;
  user_name?: string;
  role?: string;
  object?: number;
  object_name?: string;
  name?: string;
  reason?: string;
  by_name?: string;
}

/** Our own words, or a name that someone chose. */
export type SentencePart = string | { name: string };

type Slot = 'user' | 'object' | 'it' | 'name' | 'role';

// `it` is the object or else the user. The first template whose reason matches, and whose user is there, is taken.
const TEMPLATES: [kind: string, template: string, reason?: string][] = [
  ['join', '{user} came back after a restart of the server', 'resumed'],
  ['join', '{user} joined as {role}'],
  ['leave', '{user} was removed', 'removed'],
  ['leave', '{user} lost the connection', 'lost'],
  ['leave', '{user} left'],
  ['grab', '{user} took {object}'],
  ['release', '{user} let go of {object}', 'opened'],
  ['release', '{user} lost hold of {object}'],
  ['refused', '{user} could not take {object}, which is locked', 'locked'],
  ['refused', '{user} could not take {object}, which is held', 'held'],
  ['refused', '{user} could not teleport'],
  ['stop', '{user} moved {object} to its lower stop', 'min'],
  ['stop', '{user} moved {object} to its upper stop', 'max'],
  ['stop', '{object} came to its lower stop', 'min'],
  ['stop', '{object} came to its upper stop', 'max'],
  ['socket', '{user} put {object} on {name}'],
  ['socket', '{object} went onto {name}'],
  ['unsocket', '{user} took {object} from {name}'],
  ['unsocket', '{object} came off {name}'],
  ['respawn', '{it} was put back'],
  ['zone_enter', '{it} entered {name}'],
  ['zone_leave', '{it} left {name}'],
  ['added', '{object} was added'],
  ['removed', '{object} was removed'],
  ['moved', '{it} was moved'],
  ['locked', '{object} was locked'],
  ['unlocked', '{object} was unlocked'],
  ['reset', 'The room was reset'],
  ['recording_started', 'Recording went on in a new file', 'resumed'],
  ['recording_started', 'Recording was started'],
  ['recording_stopped', 'Recording was stopped'],
];

function slotsOf(event: LoggedEvent): Record<Slot, string | undefined> {
  const user = event.user_name?.trim() || (event.user ? `Guest ${event.user}` : undefined);
  const object = event.object_name ?? (event.object ? `object ${event.object}` : undefined);
  return { user, object, it: object ?? user, name: event.name, role: event.role ?? 'participant' };
}

export function sentenceParts(event: LoggedEvent): SentencePart[] {
  const slots = slotsOf(event);
  const matches = ([kind, template, reason = event.reason]: (typeof TEMPLATES)[number]) =>
    kind === event.kind && reason === event.reason && (slots.user !== undefined || !template.includes('{user}'));
  const template = TEMPLATES.find(matches)?.[1] ?? event.kind.replace(/[^a-z]/g, ' ');
  const fill = (slot: Slot): SentencePart => (slot === 'role' ? slots.role! : { name: slots[slot] ?? '' });
  const parts = template.split(/{(\w+)}/).map((part, index) => (index % 2 ? fill(part as Slot) : part));
  // What a command only set off, such as leaving a zone, was not done by the instructor.
  return event.by_name && template.includes(' was ') ? [...parts, ' by ', { name: event.by_name }] : parts;
}

export function sentence(event: LoggedEvent): string {
  return sentenceParts(event).reduce<string>((text, part) => text + (typeof part === 'string' ? part : plain(part.name)), '');
}
