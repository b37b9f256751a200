// The page's text and buttons. Everything is written as text, never as markup.

const NOTICE_MILLISECONDS = 5000;
const MAX_NOTICES = 5;

function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function write(id: string, text: string): void {
  const target = element(id);
  if (target.textContent !== text) target.textContent = text;
}

export class Hud {
  readonly canvas = element<HTMLCanvasElement>('view');
  readonly vrButton = element<HTMLButtonElement>('vr');
  /** Also gets each notice, to show it where the page cannot be seen. */
  onNotice?: (text: string) => void;
  #failed = false;

  constructor() {
    element('retry').addEventListener('click', () => location.reload());
  }

  /** Covers the view while something loads. Without `fraction`, the bar only shows activity. */
  busy(message: string, fraction?: number): void {
    if (this.#failed) return;
    write('message', message);
    if (fraction === undefined) element('progress').removeAttribute('value');
    else element<HTMLProgressElement>('progress').value = fraction;
  }

  ready(): void {
    element('status').hidden = true;
    element('hud').hidden = false;
  }

  /** Covers the view for good. The first failure is the cause, so later ones are not shown. */
  fail(error: unknown): void {
    if (this.#failed) return;
    this.#failed = true;
    const message = error instanceof Error ? error.message : String(error);
    write('message', `${message.charAt(0).toUpperCase()}${message.slice(1).replace(/\.$/, '')}.`);
    for (const id of ['hud', 'progress']) element(id).hidden = true;
    for (const id of ['status', 'retry']) element(id).hidden = false;
    if (document.pointerLockElement) document.exitPointerLock();
  }

  showRoom(name: string, others: number): void {
    document.title = `${name} – Holdfast`;
    write('room', name);
    write('company', others === 0 ? 'only you' : `you and ${others} ${others === 1 ? 'other' : 'others'}`);
  }

  /** Says under the crosshair what a click would do. */
  hint(text: string): void {
    write('hint', text);
  }

  notify(text: string): void {
    const list = element('notices');
    const item = document.createElement('li');
    item.textContent = text;
    list.append(item);
    if (list.children.length > MAX_NOTICES) list.firstElementChild?.remove();
    setTimeout(() => item.remove(), NOTICE_MILLISECONDS);
    this.onNotice?.(text);
  }

  toggleHelp(): void {
    element('help').toggleAttribute('hidden');
  }
}
