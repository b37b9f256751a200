// Why a server takes no uploads from this user, and what to do about it.

const NEEDS_LINK = "Adding a scene takes an instructor's link to all rooms. Ask whoever runs the server for one.";

export const REFUSALS: Record<string, string | undefined> = {
  token_required: NEEDS_LINK,
  forbidden: NEEDS_LINK,
  wrong_room: NEEDS_LINK,
  no_storage: 'This server has nowhere to keep a new scene. Whoever runs it has to start it with --data and a folder.',
};

export function describeRefusal(code: string): string {
  return REFUSALS[code] ?? 'This server takes no new scenes. Ask whoever runs it.';
}
