// What covers the view while the room loads, and for good once it has failed.

import { element, write } from './dom.js';
import { explain } from './failures.js';

export class Cover {
  #failed = false;

  constructor() {
    element('retry').addEventListener('click', () => location.reload());
  }

  get failed(): boolean {
    return this.#failed;
  }

  /** Without `fraction`, the bar only shows activity. It never runs backward. */
  busy(message: string, fraction?: number): void {
    if (this.#failed) return;
    write('message', message);
    const bar = element<HTMLProgressElement>('progress');
    if (fraction !== undefined) bar.value = Math.max(bar.value, fraction);
  }

  lift(): void {
    element('status').hidden = true;
  }

  /** The first failure is the cause, so later ones are not shown. */
  fail(error: unknown, wording?: { title: string; advice: string }): void {
    if (this.#failed) return;
    this.#failed = true;
    const { title, cause, advice } = { ...explain(error), ...wording };
    write('title', title);
    write('message', cause);
    write('advice', advice);
    for (const id of ['hud', 'progress']) element(id).hidden = true;
    for (const id of ['status', 'retry']) element(id).hidden = false;
    element('status').role = 'alert';
    if (document.pointerLockElement) document.exitPointerLock();
  }
}
