// The row of buttons under the timeline.

import { element } from '../page/dom.js';
import { formatTime } from './permalink.js';
import type { Player } from './player.js';

const ICONS = {
  Play: 'M4.5 2.5v11l9.5-5.5z',
  Pause: 'M3.5 2.5h3v11h-3zM9.5 2.5h3v11h-3z',
  'Previous event': 'M3 3h2v10H3zM13 3v10L5.5 8z',
  'Next event': 'M11 3h2v10h-2zM3 3v10l7.5-5z',
  Slower: 'M3.5 7h9v2h-9z',
  Faster: 'M3.5 7H7V3.5h2V7h3.5v2H9v3.5H7V9H3.5z',
};

function Icon({ name, keys, ...button }: { name: keyof typeof ICONS; keys: string; id?: string; disabled?: boolean; onClick: () => void }) {
  return (
    <button class="icon" data-repeats={button.id === 'play' ? undefined : ''} aria-label={name} title={`${name} (${keys})`} {...button}>
      <svg viewBox="0 0 16 16" aria-hidden="true"><path d={ICONS[name]} /></svg>
    </button>
  );
}

export function Transport({ player }: { player: Player }) {
  const { time, duration, playing, waiting, speed } = player.replay;
  const rate = Math.abs(speed);
  return (
    <div id="transport">
      <div>
        <Icon name="Previous event" keys="P" onClick={() => player.skipToEvent(-1)} />
        <Icon id="play" name={playing ? 'Pause' : 'Play'} keys="Space" onClick={() => player.toggle()} />
        <Icon name="Next event" keys="N" onClick={() => player.skipToEvent(1)} />
        <span id="clock">{formatTime(time, 1)} <span class="muted">/ {formatTime(duration)}</span></span>
        {waiting && <span id="waiting" role="status" aria-label="Loading" />}
      </div>
      <div>
        <Icon name="Slower" keys="Z" disabled={!player.nextSpeed(-1)} onClick={() => player.changeSpeed(-1)} />
        <span id="speed">{rate < 1 ? `1/${1 / rate}` : rate}×</span>
        <Icon name="Faster" keys="X" disabled={!player.nextSpeed(1)} onClick={() => player.changeSpeed(1)} />
        <button aria-pressed={speed < 0} title="Play backward (R)" onClick={() => player.reverse()}>Backward</button>
      </div>
      <div>
        <button title="Copy a link to this moment and viewpoint" onClick={() => void player.copyLink()}>Copy link</button>
        <button aria-pressed={player.showEvents} title="The list of events (U)" onClick={() => (player.showEvents = !player.showEvents)}>Events</button>
        <button title="The keys (H)" onClick={() => element('help').toggleAttribute('hidden')}>Keys</button>
      </div>
    </div>
  );
}
