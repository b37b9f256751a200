// Puts an error into words for someone who followed a link to a recording.

import { HoldfastError } from 'holdfast-client';

const NOT_ADMITTED = { title: 'You cannot watch this recording', advice: "It takes a link with an instructor's token for its room." };
const MISSING = { title: 'There is no such recording', advice: 'It may have been deleted. Check the link that you were given.' };

const BY_CODE: Record<string, { title: string; advice: string } | undefined> = {
  bad_url: { title: 'This address is not right', advice: "Open a recording from the instructor's panel in its room." },
  unreachable: { title: 'Cannot reach the server', advice: 'Check your network.' },
  token_required: NOT_ADMITTED,
  bad_token: NOT_ADMITTED,
  token_expired: NOT_ADMITTED,
  wrong_room: NOT_ADMITTED,
  forbidden: NOT_ADMITTED,
  unknown_room: MISSING,
  unknown_recording: MISSING,
  recording_empty: { title: 'The recording is empty', advice: '' },
  recording_unreadable: { title: 'This server cannot read the recording', advice: 'If a later version of Holdfast made it, play it on one of those.' },
  unknown_scene: { title: "The recording's scene is missing", advice: 'It can be watched once the server has a scene of that name again.' },
};

export function wordingOf(error: unknown): { title: string; advice: string } {
  const { code = '', retry = false } = error instanceof HoldfastError ? error : {};
  return BY_CODE[code] ?? { title: 'The recording cannot be shown', advice: retry ? 'Trying again may work.' : '' };
}
