// Says what went wrong and what to do about it, in the words of a trainee or an instructor.

import { HoldfastError } from 'holdfast-client';

/** `cause` is a clause, to stand after a colon or be made a sentence. */
export interface ErrorText {
  cause: string;
  advice: string;
}

const NEW_LINK = 'Ask for a new one.';
const LATER = 'Try again in a moment.';
const NETWORK = 'Check your network, and try again.';
const OPERATOR = 'Tell whoever runs the server.';

const ERROR_TEXTS: [codes: string, cause: string, advice: string][] = [
  ['unreachable timeout http', 'the server does not answer', NETWORK],
  ['lost hello_timeout', 'the connection was lost', NETWORK],
  ['closed', 'there is no connection just now', 'Try again once it is back.'],
  ['too_slow flooded', 'the connection is too slow', 'Move closer to the Wi-Fi, and try again.'],
  ['shutdown', 'the server is stopping', 'Try again once it is back.'],
  ['overloaded server_full too_many_rooms no_memory', 'the server has all that it can take', LATER],
  ['address_limit', 'too many people are connected from your network', `${LATER} If it goes on, tell whoever runs the server.`],
  ['rate_limit', 'too much was asked of the server at once', LATER],
  ['moved unavailable paused', 'the room is held up for a moment', LATER],
  ['storage_failed', 'the server cannot read or write what it has saved', OPERATOR],
  ['bad_origin', 'the server is not set up to be used from this web address', OPERATOR],
  ['protocol malformed text_frame unknown_type out_of_order hello_required bad_method not_found length_required', 'this page and the server do not understand each other', 'Load the page again.'],
  ['graphics', 'this browser cannot draw in 3D', 'Turn on its graphics acceleration, or use another browser.'],
  ['solver', 'a part of the page did not load or start', 'Check your network, and that your browser is up to date.'],
  ['scene', 'the scene could not be fetched', NETWORK],
  ['scene_changed', 'the scene has just been changed', 'Try again.'],

  ['token_required', 'this room takes a link that was made for you', 'Ask whoever runs it for one.'],
  ['bad_token', 'this link is incomplete, or is not for this server', NEW_LINK],
  ['token_expired', 'this link has expired', NEW_LINK],
  ['wrong_room', 'this link is for another room', NEW_LINK],
  ['forbidden', "this takes an instructor's link", 'Ask whoever runs the room for one.'],
  ['bad_url bad_room', "a room's name takes only the letters A to Z, digits, - and _, up to 64 in all", 'Check the name.'],
  ['unknown_scene', 'the server has no scene of that name', 'Check the link that you were given.'],
  ['room_full', 'it has as many people as it can take', 'Try again when someone has left.'],
  ['removed', 'an instructor has taken you out', 'Ask them before you join again.'],
  ['replaced', 'the room is open in another tab or on another device', 'Trying again brings you back here.'],

  ['invalid not_finite too_large', 'a name is too long, or a number too large', 'Check what you typed.'],
  ['unknown_room', 'the room is no longer there', ''],
  ['unknown_user', 'they have left the room', ''],
  ['unknown_object', 'it is no longer in the room', ''],
  ['other_scene', 'a room of that name is already there, on another scene', 'Choose another name.'],
  ['scene_in_use', 'someone is in a room that is on it', 'Change that room to another scene first, under Rooms.'],
  ['name_taken', 'another object has that name', 'Choose another, or leave it empty.'],
  ['too_many_objects', 'the room has as many objects as it can take', 'Remove some first.'],
  ['out_of_range', 'that place is too far from the scene', 'Choose a nearer one.'],
  ['jointed', 'it moves only on its joint', ''],
  ['blocked', 'something is in its way', 'Clear the way, and try again.'],
  ['no_floor', 'there is nothing to stand on there', 'Pick a place on the floor.'],
  ['no_room', 'a person does not fit there', 'Pick a place with more room.'],
  ['no_storage', 'this server is not set up to keep recordings', OPERATOR],
  ['recordings_full', 'the server has no space left for recordings', 'Delete some old ones.'],
  ['unknown_recording unknown_chunk', 'the server has no recording of that name', 'It may have been deleted.'],
  ['recording_empty', 'nobody has been in the room since it was started', ''],
  ['recording_damaged', 'this part of the recording is damaged', 'Go to another moment.'],
  ['recording_unreadable', 'the file is damaged, or from a later version of Holdfast', OPERATOR],
];

export function codeOf(error: unknown): string {
  return error instanceof HoldfastError ? error.code : '';
}

export function errorTextOf(error: unknown): ErrorText {
  if (!(error instanceof HoldfastError)) return { cause: 'the page has run into a fault of its own', advice: 'Load it again.' };
  // A later server may have a code that is not here, and its own words are better than none.
  const [, cause = error.message, advice = error.retry ? LATER : OPERATOR] = ERROR_TEXTS.find(([codes]) => codes.split(' ').includes(error.code)) ?? [];
  return { cause, advice };
}

/** `what` goes after "Cannot". The error's own words go to the console, for whoever has to look into it. */
export function cannot(what: string, error: unknown): string {
  console.warn(`Cannot ${what}:`, error);
  const { cause, advice } = errorTextOf(error);
  return `Cannot ${what}: ${cause}. ${advice}`.trim();
}
