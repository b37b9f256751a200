// Tells the user what happens in the room and to the connection.

import { isLoose, massOf, type Room, type SocketEvent } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { teleportRefusal } from '../vr/teleport.js';
import type { Address } from './address.js';
import { element } from './dom.js';
import { cannot } from './error-text.js';
import { sentence } from './event-text.js';
import type { Hud } from './hud.js';
import { hindranceOf, say, tooHeavy, wordsFor } from './joint-words.js';
import { onPresence } from './presence.js';
import { showOtherScene } from './scene-notices.js';

const LOST = 'Connection lost. Reconnecting…';
const PAUSED = 'The room is paused. It will go on by itself…';
const MOVING = 'The room is moving to another server. One moment…';
// A move is usually over in a round trip or two, and then needs no notice.
const QUIET_MOVE_MILLISECONDS = 1000;
// A second hand takes a moment to follow the first onto a heavy thing.
const SECOND_HAND_MILLISECONDS = 1000;

export const heldByAnother = (name: string) => `Someone else is holding the ${name}`;

const capitalised = (text: string) => text[0].toUpperCase() + text.slice(1);
const whoIn = (room: Room, id: number) => (id === room.id ? 'You' : userName(room.users.get(id)));

function noticeStops(room: Room, hud: Hud): void {
  room.on('stop', ({ user, object: id, reason }) => {
    const object = room.objects.get(id);
    if (reason === 'blocked') return hud.notify(`The ${object?.name ?? 'machine'} has stopped: something is in its way`);
    const joint = object?.joint;
    // A spring's return is no news.
    if (!joint || reason === 'arrived' || joint[reason] === joint.spring) return;
    const [words, name] = [wordsFor({ ...object, joint }, joint[reason]), `the ${object.name}`];
    hud.notify(user ? `${whoIn(room, user)} ${say(words, 'deed', name)}` : capitalised(say(words, 'outcome', name)));
  });
}

function noticeWeight(room: Room, hud: Hud): void {
  const check = (id: number) => {
    const object = room.objects.get(id);
    if (!object || !isLoose(object)) return;
    const [mass, { holders }] = [massOf(object, room.objects), object];
    const own = holders.filter(({ user }) => user === room.id).length;
    if (own === 0 || mass <= holders.length * room.strength) return;
    const bothWouldDo = own === 1 && mass <= (holders.length + 1) * room.strength;
    hud.notify(bothWouldDo ? `The ${object.name} is too heavy for one hand. Use both, or have someone else take hold too` : tooHeavy(object.name));
  };
  room.on('grab', ({ user, object }) => user === room.id && setTimeout(() => check(object), SECOND_HAND_MILLISECONDS));
}

function noticeInteractions(room: Room, hud: Hud): void {
  const what = (id = 0) => room.objects.get(id)?.name ?? 'object';
  room.on('release', ({ user, object, reason }) => {
    if (user === room.id && reason === 'stuck') hud.notify(`The ${what(object)} got stuck`);
    if (user === room.id && reason === 'untracked') hud.notify(`You lost hold of the ${what(object)}`);
  });
  const noticeSocket = (event: SocketEvent) => {
    const { user, object, name } = event;
    // It has no user after a fall, or when an instructor or an application did it.
    if (!user) return;
    const socket = room.sockets.get(name);
    const named = { user_name: whoIn(room, user), object_name: `the ${what(object)}`, name: socket?.part || socket?.thread ? name : `the ${name}` };
    hud.notify(sentence({ ...event, ...named }, room));
  };
  room.on('socket', noticeSocket);
  room.on('unsocket', noticeSocket);
  room.on('refused', ({ user, object, reason }) => {
    if (user !== room.id) return;
    if (reason === 'locked') hud.notify(`The ${what(object)} is locked`);
    const refused = room.objects.get(object ?? 0);
    if (reason === 'fastened') hud.notify((refused && hindranceOf(refused)) ?? `The ${what(object)} is fastened`);
    if (reason === 'held') hud.notify(heldByAnother(what(object)));
    const refusal = object ? undefined : teleportRefusal(reason);
    if (refusal) hud.notify(`Cannot go there: ${refusal.toLowerCase()}`);
  });
  room.on('respawn', ({ user, object, reason }) => {
    const cause = reason === 'trapped' ? 'got trapped' : 'fell out of the world';
    if (object) hud.notify(`The ${what(object)} ${cause}, and was put back`);
    else if (user === room.id) hud.notify(`You ${cause}, and were put back`);
  });
}

function noticeCommands(room: Room, hud: Hud): void {
  for (const kind of ['locked', 'unlocked'] as const) {
    room.on(kind, ({ object }) => hud.notify(`The ${room.objects.get(object)?.name} was ${kind}`));
  }
  room.on('moved', ({ user, reason }) => user === room.id && hud.notify(reason ? 'You were moved, since the new scene has no room where you stood' : 'You were moved'));
  room.on('reset', () => hud.notify('The room was reset'));
}

function noticeConnection(room: Room, hud: Hud): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  room.on('pause', () => (hud.warning = PAUSED));
  room.on('unpause', () => (hud.warning = ''));
  room.on('disconnect', ({ code }) => {
    if (code === 'moved') timer = setTimeout(() => (hud.warning = MOVING), QUIET_MOVE_MILLISECONDS);
    else hud.warning = LOST;
  });
  room.on('reconnect', ({ resumed }) => {
    clearTimeout(timer);
    if (!resumed) hud.notify('Reconnected, as a new user');
    else if (hud.warning === LOST) hud.notify('Reconnected');
    if (room.paused || [LOST, MOVING, PAUSED].includes(hud.warning)) hud.warning = room.paused ? PAUSED : '';
  });
}

const STOPS: Record<string, string | undefined> = {
  size_limit: 'it reached the size limit',
  recordings_full: 'the server has no space left for recordings',
  deleted: 'it was deleted',
  disk_full: "the server's disk is full",
  disk_slow: "the server's disk is too slow",
  storage_failed: 'the server could not write it',
  empty: 'everyone left',
  interrupted: 'the server stopped or the room moved',
  continued: 'it goes on in the next',
};

/** Why a recording ended, unless someone simply stopped it. */
export function stopCause(reason = ''): string | undefined {
  return STOPS[reason];
}

/** Tells everyone that they are being recorded. The badge lies over the loading screen too, since a user is in the room before they can see it. */
function noticeRecording(room: Room, hud: Hud): void {
  const badge = element('recording');
  badge.hidden = !room.recording;
  room.on('recording_started', () => {
    if (badge.hidden) hud.notify('This room is now being recorded');
    badge.hidden = false;
  });
  room.on('recording_stopped', ({ reason }) => {
    const cause = stopCause(reason);
    hud.notify(cause ? `Recording has stopped: ${cause}` : 'Recording has stopped');
    badge.hidden = !room.recording;
  });
  room.on('close', () => (badge.hidden = true));
}

export function showNotices(room: Room, address: Address, hud: Hud): void {
  noticeRecording(room, hud);
  onPresence(room, { joined: (user) => hud.notify(`${userName(user)} joined`), left: (user) => hud.notify(`${userName(user)} left`) });
  noticeInteractions(room, hud);
  noticeStops(room, hud);
  noticeWeight(room, hud);
  noticeCommands(room, hud);
  room.on('error', (error) => (error.code === 'other_scene' ? showOtherScene(room, address, error) : hud.notify(cannot('do that', error))));
  noticeConnection(room, hud);
}
