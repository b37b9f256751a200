// Tells everyone that they are being recorded, for as long as they are.

import type { Room } from 'holdfast-client';
import { element } from './dom.js';
import type { Hud } from './hud.js';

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

/** The badge lies over the loading screen too, since a user is in the room before they can see it. */
export function announceRecording(room: Room, hud: Hud): void {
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
