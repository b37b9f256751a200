// Everything goes into the page as text, never as markup.

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function write(id: string, text: string): void {
  const target = element(id);
  if (target.textContent !== text) target.textContent = text;
}

export function create(tag: string, text = '', className = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Whether a key press is the page's to act on, and not the browser's, a field's or a panel's. */
export function isForPage({ ctrlKey, metaKey, altKey, target }: KeyboardEvent): boolean {
  return !ctrlKey && !metaKey && !altKey && !(target instanceof Element && target.closest('input, select, dialog, .own-keys'));
}

export function onKey(code: string, action: (event: KeyboardEvent) => void): void {
  addEventListener('keydown', (event) => event.code === code && !event.repeat && isForPage(event) && action(event));
}
