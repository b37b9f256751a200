// Puts an error into words for someone who only followed a link.

import { HoldfastError } from 'holdfast-client';

type Wording = [title: string, advice: string];

const UNREACHABLE: Wording = ['Cannot reach the server', 'Check your network. A proxy in between has to let WebSockets through.'];
const BUSY: Wording = ['The server is busy', 'Try again in a moment.'];
const WRONG_ADDRESS: Wording = ['This address is not right', 'Check the link that you were given.'];
const NOT_ADMITTED: Wording = ['You cannot join this room', 'Ask whoever runs it for a new link.'];

const BY_CODE: Record<string, Wording | undefined> = {
  unreachable: UNREACHABLE,
  timeout: UNREACHABLE,
  lost: ['The connection was lost', 'Check your network.'],
  bad_url: WRONG_ADDRESS,
  bad_room: WRONG_ADDRESS,
  unknown_scene: WRONG_ADDRESS,
  invalid: WRONG_ADDRESS,
  token_required: NOT_ADMITTED,
  bad_token: NOT_ADMITTED,
  token_expired: NOT_ADMITTED,
  wrong_room: NOT_ADMITTED,
  room_full: ['The room is full', 'Try again when someone has left.'],
  overloaded: BUSY,
  server_full: BUSY,
  too_many_rooms: BUSY,
  moved: BUSY,
  unavailable: BUSY,
  removed: ['You were removed from the room', 'Ask the instructor before you join again.'],
  shutdown: ['The server has stopped', 'Try again once it is back.'],
  replaced: ['You have joined from somewhere else', 'Trying again brings you back here.'],
  solver: ['The room cannot be shown', 'The page needs a recent browser, with WebAssembly.'],
  scene_changed: ['The room has another scene now', 'Join again to load it.'],
  scene: ['The scene did not load', 'Check your network.'],
};

function wordingOf(error: unknown): Wording {
  if (!(error instanceof HoldfastError)) return ['The room cannot be shown', ''];
  return BY_CODE[error.code] ?? ['The server ended the connection', error.retry ? 'Trying again may work.' : ''];
}

/** `cause` is the error's own message, as a sentence. */
export function explain(error: unknown): { title: string; cause: string; advice: string } {
  const [title, advice] = wordingOf(error);
  const message = error instanceof Error ? error.message : String(error);
  // A host's name is not a word to be capitalized.
  const opening = /^[a-z]+ /.test(message) ? message.charAt(0).toUpperCase() : message.charAt(0);
  return { title, cause: `${opening}${message.slice(1).replace(/\.$/, '')}.`, advice };
}
