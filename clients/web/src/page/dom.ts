// Everything goes into the page as text, never as markup.

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** For a sentence with a name in it, whose directional controls would turn round the words that follow. */
export function plain(text: string): string {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]/g, '');
}

export function write(id: string, text: string): void {
  const [target, shown] = [element(id), plain(text)];
  if (target.textContent !== shown) target.textContent = shown;
}

export function create(tag: string, text = '', className = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: plain(text), className });
}
