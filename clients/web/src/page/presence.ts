// Who has really come and gone. After a server's restart its users return one by one, perhaps under
// new ids, and to the SDK each of them leaves and joins.

import type { Room, User } from 'holdfast-client';

// Ten times the longest that the SDK waits between two tries.
const RETURN_MILLISECONDS = 30_000;

interface Listener {
  joined?(user: User): void;
  left(user: User): void;
  /** They were not there after a reconnection. Either `returned` or `left` follows. */
  missing?(user: User): void;
  returned?(before: User, user: User): void;
}

/** The server names a user who gave no name after their id. */
const isUnnamed = ({ id, name }: User) => name === `Guest ${id}`;

export function onPresence(room: Room, listener: Listener): void {
  const missing = new Map<User, ReturnType<typeof setTimeout>>();
  let reconnecting = false;
  room.on('disconnect', () => (reconnecting = true));
  room.on('reconnect', () => (reconnecting = false));
  room.on('leave', (user) => {
    if (!reconnecting) return listener.left(user);
    missing.set(user, setTimeout(() => missing.delete(user) && listener.left(user), RETURN_MILLISECONDS));
    listener.missing?.(user);
  });
  room.on('join', (user) => {
    const alike = [...missing.keys()].filter(({ role }) => role === user.role);
    const before = alike.find(({ name }) => name === user.name) ?? alike.find((each) => isUnnamed(each) && isUnnamed(user));
    if (!before) return listener.joined?.(user);
    clearTimeout(missing.get(before));
    missing.delete(before);
    listener.returned?.(before, user);
  });
}
