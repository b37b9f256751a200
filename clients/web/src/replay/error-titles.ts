// What the page says when it cannot show the recording.

import type { ErrorTitles } from '../page/loading-screen.js';

const NOT_ADMITTED = { title: 'You cannot watch this recording', advice: "Open it from the instructor's panel in its room." };
const MISSING = { title: 'There is no such recording', advice: 'It may have been deleted. Check the link that you were given.' };

export const ERROR_TITLES: ErrorTitles = {
  bad_url: { ...NOT_ADMITTED, title: 'This address is not right', cause: 'it does not say which room or which recording' },
  unreachable: { title: 'Cannot reach the server' },
  token_required: { ...NOT_ADMITTED, cause: 'only an instructor may' },
  bad_token: NOT_ADMITTED,
  token_expired: NOT_ADMITTED,
  wrong_room: NOT_ADMITTED,
  forbidden: NOT_ADMITTED,
  unknown_room: MISSING,
  unknown_recording: MISSING,
  recording_empty: { title: 'The recording is empty' },
  recording_unreadable: { title: 'This server cannot read the recording' },
  unknown_scene: { title: "The recording's scene is missing", advice: 'It can be watched once the server has that scene again.' },
  other: { title: 'The recording cannot be shown' },
};
