import type { User } from 'holdfast-client';
import { userColor, userName } from 'holdfast-client/three';

/** A user's colour and name. `bdi` keeps a right-to-left name from rearranging the words beside it. */
export function Person({ user }: { user: User }) {
  return (
    <>
      <span class="dot" style={{ background: userColor(user.id).getStyle() }} />
      <bdi>{userName(user)}</bdi>
    </>
  );
}
