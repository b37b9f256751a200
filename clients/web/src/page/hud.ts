// The text and buttons that lie over the view.

import type { Role } from 'holdfast-client';
import { create, element, onKey, plain, write } from './dom.js';

const NOTICE_MILLISECONDS = 5000;
const MAX_NOTICES = 5;

export class Hud {
  readonly canvas = element<HTMLCanvasElement>('view');
  readonly vrButton = element<HTMLButtonElement>('vr');
  /** Also gets each notice, to show it where the page cannot be seen. */
  onNotice?: (text: string) => void;
  #warning = '';

  constructor() {
    onKey('KeyH', () => element('help').toggleAttribute('hidden'));
  }

  /** The help lists only the keys that this role has. */
  show(role: Role): void {
    element('hud').dataset.role = role;
    element('hud').hidden = false;
  }

  /** Says under the crosshair what a click would do. */
  hint(text: string): void {
    write('hint', text);
  }

  /** Unlike a notice, it stays until it is set to nothing. */
  get warning(): string {
    return this.#warning;
  }

  set warning(text: string) {
    write('warning', (this.#warning = text));
  }

  notify(text: string): void {
    const list = element('notices');
    const item = create('li', text);
    list.append(item);
    if (list.children.length > MAX_NOTICES) list.firstElementChild?.remove();
    setTimeout(() => item.remove(), NOTICE_MILLISECONDS);
    this.onNotice?.(plain(text));
  }
}
