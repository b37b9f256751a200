// Says whose view this is while it is not your own, with the ways to change that.

import type { Room } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { render } from 'preact';
import { element } from '../page/dom.js';
import { Person } from '../page/person.js';
import type { Watch } from './viewpoint.js';

function Bar({ room, watch }: { room: Room; watch: Watch }) {
  const { observer } = watch;
  const followed = room.users.get(watch.user ?? 0);
  const bodiless = room.self.role === 'spectator';
  if (!watch.away) return null;
  return (
    <section class="panel" aria-label="Viewpoint">
      <span class="who" role="status">
        {followed ? <>Following <Person user={followed} /></> : bodiless ? 'Spectating' : 'Flying'}
      </span>
      {followed && <button onClick={() => (observer.behind = !observer.behind)}>{observer.behind ? 'From their eyes' : 'From behind'}</button>}
      <button data-repeats={followed && ''} onClick={() => watch.next(1)}>{followed ? 'Next' : 'Follow someone'}</button>
      {(followed || !bodiless) && <button onClick={() => watch.stop()}>{followed ? 'Stop' : 'Back to my body'}</button>}
    </section>
  );
}

/** The same in a line, for a headset. */
export function describeWatch(room: Room, { user, flying }: Watch): string {
  if (user !== undefined) return `Following ${userName(room.users.get(user))}`;
  return flying ? 'Flying' : '';
}

export function showBar(room: Room, watch: Watch): void {
  const draw = () => {
    element('hud').classList.toggle('away', watch.away);
    render(<Bar room={room} watch={watch} />, element('watching'));
  };
  watch.onChange(draw);
  draw();
}
