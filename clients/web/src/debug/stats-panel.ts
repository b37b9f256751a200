// The debug view's statistics: a table on the page, and the same lines at the top of a headset's view.

import type { Room, Workings } from 'holdfast-client';
import { Group } from 'three';
import { create, element } from '../page/dom.js';
import { TextSprite } from '../render/text-sprite.js';
import { LEGEND } from './overlay.js';

// Numbers that changed every frame could not be read.
const REFRESH_MILLISECONDS = 500;
const LINE_HEIGHT = 0.12;

const milliseconds = (seconds: number) => `${Math.round(1000 * seconds)} ms`;

function size(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function describeHand(hand: Workings['left']): string {
  if (!hand) return 'not tracked';
  const count = hand.contacts.length;
  return count === 0 ? 'free' : `${count} ${count === 1 ? 'contact' : 'contacts'}${hand.kept ? ', kept' : ''}`;
}

export class StatsPanel extends Group {
  readonly #sprites: TextSprite[] = [];
  #last = { at: 0, bytesIn: 0, bytesOut: 0 };

  constructor(private readonly room: Room) {
    super();
    this.name = 'stats';
    this.position.set(-0.75, 0.6, -1.2);
    this.scale.setScalar(0.55);
    const keys = Object.values(LEGEND).map(({ color, meaning }) => {
      const [key, stroke] = [create('li', meaning), create('span', '', 'stroke')];
      stroke.style.background = color.getStyle();
      key.prepend(stroke);
      return key;
    });
    element('legend').replaceChildren(...keys);
  }

  /** Measures the rates from now on. */
  restart(): void {
    const { bytesIn, bytesOut } = this.room.stats;
    this.#last = { at: performance.now(), bytesIn, bytesOut };
  }

  update(solver: Workings): void {
    if (performance.now() - this.#last.at < REFRESH_MILLISECONDS) return;
    const rows = this.#rows(solver);
    this.restart();
    element('stats').replaceChildren(...rows.flatMap(([name, value]) => [create('dt', name), create('dd', value)]));
    if (!this.visible) return;
    rows.forEach(([name, value], line) => {
      if (!this.#sprites[line]) this.add((this.#sprites[line] = new TextSprite(0).translateY(-line * LINE_HEIGHT)));
      this.#sprites[line].write(`${name}: ${value}`);
    });
  }

  #rows({ segments, left, right }: Workings): [name: string, value: string][] {
    const { stats } = this.room;
    const seconds = (performance.now() - this.#last.at) / 1000;
    const traffic = (direction: 'bytesIn' | 'bytesOut') => `${size((stats[direction] - this.#last[direction]) / seconds)}/s, ${size(stats[direction])} in all`;
    const last = stats.corrections > 0 ? `, the last ${(1000 * stats.lastCorrection).toFixed(1)} mm` : '';
    const bumps = segments.filter(({ touching }) => touching).map(({ name }) => name);
    return [
      ['Round trip', milliseconds(stats.roundTrip)],
      ['Others drawn', `${milliseconds(stats.delay)} behind`],
      ['Received', traffic('bytesIn')],
      ['Sent', traffic('bytesOut')],
      ['Corrections', `${stats.corrections}${last}`],
      ['BUMP', bumps.join(', ') || 'none'],
      ['Left hand', describeHand(left)],
      ['Right hand', describeHand(right)],
    ];
  }
}
