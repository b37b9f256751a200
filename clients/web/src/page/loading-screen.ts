// The loading screen, which stays and shows the error if loading fails.

import { element, write } from './dom.js';
import { codeOf, errorTextOf, type ErrorText } from './error-text.js';

/** A title, and what this page says in place of the usual words. */
type ErrorTitle = { title: string } & Partial<ErrorText>;
/** By an error's code. */
export type ErrorTitles = Record<string, ErrorTitle | undefined> & { other: ErrorTitle };

export class LoadingScreen {
  #failed = false;

  constructor(private readonly titles: ErrorTitles) {
    element('retry').addEventListener('click', () => location.reload());
  }

  get failed(): boolean {
    return this.#failed;
  }

  /** Without `fraction`, the bar only shows activity. It never runs backward. */
  showProgress(message: string, fraction?: number): void {
    if (this.#failed) return;
    write('message', message);
    const bar = element<HTMLProgressElement>('progress');
    if (fraction !== undefined) bar.value = Math.max(bar.value, fraction);
  }

  hide(): void {
    element('status').hidden = true;
  }

  /** The first failure is the cause, so later ones are not shown. */
  fail(error: unknown): void {
    if (this.#failed) return;
    this.#failed = true;
    const { title, cause, advice } = { ...errorTextOf(error), ...(this.titles[codeOf(error)] ?? this.titles.other) };
    write('title', title);
    write('message', `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`);
    write('advice', advice);
    console.warn(title, error);
    element('details').addEventListener('toggle', () => write('detail', error instanceof Error ? error.message : String(error)));
    for (const id of ['hud', 'progress']) element(id).hidden = true;
    for (const id of ['status', 'retry', 'details']) element(id).hidden = false;
    element('status').role = 'alert';
    if (document.pointerLockElement) document.exitPointerLock();
  }
}
