// All that lies over the view.

import { render } from 'preact';
import { element } from '../page/dom.js';
import { EventList } from './event-list.js';
import type { Player } from './player.js';
import { Timeline } from './timeline.js';
import { Transport } from './transport.js';
import { Viewpoints } from './viewpoints.js';

let drawn: unknown[] = [];

/** Call it each frame. It does nothing unless something has changed. */
export function drawPage(player: Player): void {
  const { replay, observer, eventFilter } = player;
  const shown = [replay.time, replay.playing, replay.waiting, replay.speed, eventFilter.events, observer.user, observer.behind, player.showEvents];
  if (shown.every((value, index) => value === drawn[index])) return;
  drawn = shown;
  render(
    <>
      <Viewpoints player={player} />
      {player.showEvents && <EventList player={player} />}
      <section id="controls" class="panel" aria-label="Playback">
        <Timeline player={player} />
        <Transport player={player} />
      </section>
    </>,
    element('player'),
  );
}
