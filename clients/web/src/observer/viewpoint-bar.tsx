// Says whose view this is while it is not your own, with the ways to change that.

import type { Room } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { render } from 'preact';
import { element } from '../page/dom.js';
import { Person } from '../page/person.js';
import type { Viewpoint } from './viewpoint.js';

function ViewpointBar({ room, viewpoint }: { room: Room; viewpoint: Viewpoint }) {
  const { observer } = viewpoint;
  const followed = room.users.get(viewpoint.user ?? 0);
  const bodiless = room.self.role === 'spectator';
  if (!viewpoint.away) return null;
  return (
    <section class="panel" aria-label="Viewpoint">
      <span class="who" role="status">
        {followed ? <>Following <Person user={followed} /></> : bodiless ? 'Spectating' : 'Flying'}
      </span>
      {followed && <button onClick={() => (observer.behind = !observer.behind)}>{observer.behind ? 'From their eyes' : 'From behind'}</button>}
      <button data-repeats={followed && ''} onClick={() => viewpoint.next(1)}>{followed ? 'Next' : 'Follow someone'}</button>
      {(followed || !bodiless) && <button onClick={() => viewpoint.stop()}>{followed ? 'Stop' : 'Back to my body'}</button>}
    </section>
  );
}

/** The same in a line, for a headset. */
export function describeViewpoint(room: Room, { user, flying }: Viewpoint): string {
  if (user !== undefined) return `Following ${userName(room.users.get(user))}`;
  return flying ? 'Flying' : '';
}

export function showViewpointBar(room: Room, viewpoint: Viewpoint): void {
  const draw = () => {
    element('hud').classList.toggle('away', viewpoint.away);
    render(<ViewpointBar room={room} viewpoint={viewpoint} />, element('watching'));
  };
  viewpoint.onChange(draw);
  draw();
}
