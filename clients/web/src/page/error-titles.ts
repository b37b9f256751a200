// What the page says when it cannot show the room.

import type { ErrorTitles } from './loading-screen.js';

const UNREACHABLE = { title: 'Cannot reach the server' };
const BUSY = { title: 'The server is busy' };
const WRONG_ADDRESS = { title: 'This address is not right', advice: 'Check the link that you were given.' };
const NOT_ADMITTED = { title: 'You cannot join this room' };

export const ERROR_TITLES: ErrorTitles = {
  unreachable: UNREACHABLE,
  timeout: UNREACHABLE,
  lost: UNREACHABLE,
  bad_url: WRONG_ADDRESS,
  bad_room: WRONG_ADDRESS,
  unknown_scene: WRONG_ADDRESS,
  invalid: { ...WRONG_ADDRESS, cause: 'a part of it is misspelt, or the name in it is too long' },
  token_required: NOT_ADMITTED,
  bad_token: NOT_ADMITTED,
  token_expired: NOT_ADMITTED,
  wrong_room: NOT_ADMITTED,
  forbidden: { ...NOT_ADMITTED, cause: 'the server is not set up to be reached from other machines', advice: 'Tell whoever runs it.' },
  room_full: { title: 'The room is full' },
  overloaded: BUSY,
  server_full: BUSY,
  too_many_rooms: BUSY,
  moved: BUSY,
  unavailable: BUSY,
  removed: { title: 'You were removed from the room' },
  shutdown: { title: 'The server has stopped' },
  replaced: { title: 'You have joined from somewhere else' },
  scene_changed: { title: 'The room has another scene now' },
  other: { title: 'The room cannot be shown' },
};
