// What covers the view: the progress of loading, or an error, which stays until it is over.

import { element, write } from './dom.js';
import { codeOf, errorTextOf, type ErrorText } from './error-text.js';

/** A title, and what this page says in place of the usual words. */
type ErrorTitle = { title: string } & Partial<ErrorText>;
/** By an error's code. */
export type ErrorTitles = Record<string, ErrorTitle | undefined> & { other: ErrorTitle };

export interface Problem extends ErrorText {
  title: string;
  /** For whoever runs the server. */
  detail: string;
  /** The default is to load the page again. */
  retry?: () => void;
  /** The user may go on despite it. It then shrinks to a banner. */
  bearable?: boolean;
}

export class LoadingScreen {
  #failure?: Problem;
  /** Those that may pass, by their cause. */
  readonly #problems = new Map<string, Problem>();
  /** Nothing once loading is over. */
  #progress?: string = element('message').textContent ?? '';
  #accepted?: Problem;
  readonly #title = element('title').textContent ?? '';

  constructor(private readonly titles: ErrorTitles) {
    element('retry').addEventListener('click', () => (this.#shown?.retry ?? (() => location.reload()))());
    element('go-on').addEventListener('click', () => {
      this.#accepted = this.#shown;
      this.#draw();
    });
    element('details').addEventListener('toggle', () => this.#draw());
  }

  get failed(): boolean {
    return this.#failure !== undefined;
  }

  /** Without `fraction`, the bar only shows activity. It never runs backward, and does nothing between `hide` and `restart`. */
  showProgress(message: string, fraction?: number): void {
    if (this.#progress === undefined) return;
    this.#progress = message;
    const bar = element<HTMLProgressElement>('progress');
    if (fraction !== undefined) bar.value = Math.max(bar.value, fraction);
    this.#draw();
  }

  restart(message: string): void {
    element('progress').removeAttribute('value');
    this.#progress = message;
    this.#draw();
  }

  hide(): void {
    this.#progress = undefined;
    this.#draw();
  }

  /** Shows a problem until it is set to nothing. */
  setProblem(key: string, problem: Problem | undefined): void {
    if (problem) this.#problems.set(key, problem);
    else this.#problems.delete(key);
    this.#draw();
  }

  /** The first failure is the cause, so later ones are not shown. */
  fail(error: unknown): void {
    if (this.#failure) return;
    this.#failure = { ...errorTextOf(error), ...(this.titles[codeOf(error)] ?? this.titles.other), detail: error instanceof Error ? error.message : String(error) };
    console.warn(this.#failure.title, error);
    element('hud').hidden = true;
    this.#draw();
  }

  /** What is bearable waits for the end of loading. */
  get #shown(): Problem | undefined {
    const problems = [...this.#problems.values()];
    return this.#failure ?? problems.find(({ bearable }) => !bearable) ?? (this.#progress === undefined ? problems[0] : undefined);
  }

  #draw(): void {
    const [problem, status] = [this.#shown, element('status')];
    const banner = problem !== undefined && problem === this.#accepted;
    status.hidden = !problem && this.#progress === undefined;
    status.role = problem ? 'alert' : 'status';
    status.classList.toggle('banner', banner);
    write('title', problem?.title ?? this.#title);
    write('message', problem ? `${problem.cause.charAt(0).toUpperCase()}${problem.cause.slice(1)}.` : (this.#progress ?? ''));
    write('advice', problem?.advice ?? '');
    write('detail', element<HTMLDetailsElement>('details').open ? (problem?.detail ?? '') : '');
    element('progress').hidden = problem !== undefined;
    element('retry').hidden = element('details').hidden = !problem;
    element('go-on').hidden = !problem?.bearable;
    if (problem && !banner && document.pointerLockElement) document.exitPointerLock();
  }
}
