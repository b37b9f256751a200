// The text and buttons that lie over the view.

import type { Role } from 'holdfast-client';
import { create, element, plain, write } from './dom.js';
import { ignoreRepeatedPresses, onKey, returnKeysAfterClicks } from './input.js';

const NOTICE_MILLISECONDS = 5000;
const MAX_NOTICES = 5;

function fadeLater(notice: Element): void {
  setTimeout(() => notice.remove(), NOTICE_MILLISECONDS);
}

export class Hud {
  readonly canvas = element<HTMLCanvasElement>('view');
  readonly vrButton = element<HTMLButtonElement>('vr');
  /** Also gets each notice, to show it where the page cannot be seen. */
  onNotice?: (text: string) => void;
  #warning = '';

  constructor() {
    onKey('KeyH', () => element('help').toggleAttribute('hidden'));
    returnKeysAfterClicks();
    ignoreRepeatedPresses();
  }

  /** The help lists only the keys that this role has. */
  show(role: Role): void {
    element('hud').dataset.role = role;
    element('hud').hidden = false;
    for (const item of element('notices').children) fadeLater(item);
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

  /** One that comes while the room loads waits to be seen. */
  notify(text: string): void {
    const list = element('notices');
    const item = create('li', text);
    if (list.lastElementChild?.textContent === item.textContent) list.lastElementChild.remove();
    list.append(item);
    if (list.children.length > MAX_NOTICES) list.firstElementChild?.remove();
    if (!element('hud').hidden) fadeLater(item);
    this.onNotice?.(plain(text));
  }
}
