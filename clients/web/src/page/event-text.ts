// An event of the log, or of a recording, as a sentence.

import type { Room } from 'holdfast-client';
import { plain } from './dom.js';
import { labelWords, wordsFor, type JointWords } from './joint-words.js';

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
  label?: string;
  by_name?: string;
}

/** Our own words, or a name that someone chose. */
export type SentencePart = string | { name: string };

/** A room or a replay, which knows the joints and the sockets that events are about. */
type Things = Pick<Room, 'objects' | 'sockets'>;

type Slot = 'user' | 'object' | 'it' | 'name' | 'role' | 'label';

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
  ['refused', '{user} could not move {object}, which is fastened', 'fastened'],
  ['refused', '{user} could not teleport'],
  ['stop', '{object} stopped: something is in its way', 'blocked'],
  ['stop', '{object} arrived', 'arrived'],
  ['stop', '{user} moved {object} to a stop'],
  ['stop', '{object} came to a stop'],
  ['socket', '{user} put {object} on {name}'],
  ['socket', '{object} went onto {name}'],
  ['unsocket', '{user} took {object} from {name}'],
  ['unsocket', '{object} came off {name}'],
  ['respawn', '{it} was put back'],
  ['zone_enter', '{it} entered {name}'],
  ['zone_leave', '{it} left {name}'],
  ['added', '{object} was added'],
  ['removed', '{object} was removed'],
  ['moved', '{user} had no room in the new scene, and went to a safe place', 'no_room'],
  ['moved', '{it} was moved'],
  ['locked', '{object} was locked'],
  ['unlocked', '{object} was unlocked'],
  ['layer_on', 'The layer {name} was switched on'],
  ['layer_off', 'The layer {name} was switched off'],
  ['reset', 'The room was reset'],
  ['scene_changed', 'The scene was changed to {name}'],
  ['orphaned', '{it} has lost its socket to an edit of the scene', 'no_socket'],
  ['orphaned', '{it} has lost its place to an edit of the scene', 'blocked'],
  ['orphaned', '{it} no longer fits the scene, and is kept in case the edit is undone'],
  ['restored', '{it} is back as before the edit'],
  ['recording_started', 'Recording went on in a new file', 'resumed'],
  ['recording_started', 'Recording was started'],
  ['recording_stopped', 'Recording was stopped'],
];

// A part's own socket has the part's name, which would tell nothing. First with a user, then with none.
const OWN_SOCKET = {
  part: { socket: ['{user} put {object} back', '{object} went back in place'], unsocket: ['{user} took {object} off', '{object} came off'] },
  thread: { socket: ['{user} put {object} in', '{object} went in'], unsocket: ['{user} took {object} out', '{object} came out'] },
};

/** An object that has gone may have left its id to another. */
function jointWordsOf({ kind, reason, label, object: id = 0, object_name }: LoggedEvent, { objects }: Things): JointWords | undefined {
  if (kind === 'stop' && label) return labelWords(label);
  const object = objects.get(id);
  if (kind !== 'stop' || (reason !== 'min' && reason !== 'max') || !object?.joint || object.name !== object_name) return undefined;
  return wordsFor({ ...object, joint: object.joint }, object.joint[reason]);
}

function ownSocketTemplate({ kind, name = '', user }: LoggedEvent, { sockets }: Things): string | undefined {
  const socket = sockets.get(name);
  if ((kind !== 'socket' && kind !== 'unsocket') || !(socket?.part || socket?.thread)) return undefined;
  return OWN_SOCKET[socket.thread ? 'thread' : 'part'][kind][user ? 0 : 1];
}

function slotsOf(event: LoggedEvent, label?: string): Record<Slot, string | undefined> {
  const user = event.user_name?.trim() || (event.user ? `Guest ${event.user}` : undefined);
  const object = event.object_name ?? (event.object ? `object ${event.object}` : undefined);
  return { user, object, it: object ?? user ?? event.name, name: event.name, role: event.role ?? 'participant', label };
}

export function sentenceParts(event: LoggedEvent, things: Things): SentencePart[] {
  const words = jointWordsOf(event, things);
  const slots = slotsOf(event, words?.label);
  const matches = ([kind, template, reason = event.reason]: (typeof TEMPLATES)[number]) =>
    kind === event.kind && reason === event.reason && (slots.user !== undefined || !template.includes('{user}'));
  const ofJoint = words && (slots.user ? `{user} ${words.deed}` : words.outcome);
  const template = ofJoint ?? ownSocketTemplate(event, things) ?? TEMPLATES.find(matches)?.[1] ?? event.kind.replace(/[^a-z]/g, ' ');
  const fill = (slot: Slot): SentencePart => (slot === 'role' ? slots.role! : { name: slots[slot] ?? '' });
  const parts = template.split(/{(\w+)}/).map((part, index) => (index % 2 ? fill(part as Slot) : part));
  // What a command only set off, such as leaving a zone, was not done by the instructor.
  return event.by_name && template.includes(' was ') ? [...parts, ' by ', { name: event.by_name }] : parts;
}

export function sentence(event: LoggedEvent, things: Things): string {
  return sentenceParts(event, things).reduce<string>((text, part) => text + (typeof part === 'string' ? part : plain(part.name)), '');
}
