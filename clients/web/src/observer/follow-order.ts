// The order in which users are followed.

import type { User } from 'holdfast-client';

/** The ids of those who have a body; with -1, backward. */
export function followable(users: ReadonlyMap<number, Pick<User, 'id' | 'role'>>, step: 1 | -1): number[] {
  const ids = [...users.values()].flatMap(({ id, role }) => (role === 'spectator' ? [] : id));
  return step < 0 ? ids.reverse() : ids;
}
