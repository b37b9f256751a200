// The player's keys. The camera reads its own.

import { isForPage, onKey } from '../page/input.js';
import type { Player } from './player.js';

const SKIPS: Record<string, number | undefined> = { KeyJ: -10, KeyL: 10, Comma: -0.1, Period: 0.1, Home: -Infinity, End: Infinity };

export function bindKeys(player: Player): void {
  const { observer } = player;
  addEventListener('keydown', (event) => {
    const seconds = SKIPS[event.code];
    if (seconds && isForPage(event)) player.skip(seconds);
  });
  // Space presses a button that was reached with Tab. One that is clicked keeps no focus, so that Space still plays.
  onKey('Space', ({ target }) => target instanceof HTMLButtonElement || player.toggle());
  onKey('KeyK', () => player.toggle());
  onKey('KeyP', () => player.skipToEvent(-1));
  onKey('KeyN', () => player.skipToEvent(1));
  onKey('KeyZ', () => player.changeSpeed(-1));
  onKey('KeyX', () => player.changeSpeed(1));
  onKey('KeyR', () => player.reverse());
  onKey('KeyU', () => (player.showEvents = !player.showEvents));
  onKey('KeyF', ({ shiftKey }) => player.followNext(shiftKey ? -1 : 1));
  onKey('KeyV', () => observer.user && (observer.behind = !observer.behind));
  onKey('Escape', () => observer.follow(undefined));
}
