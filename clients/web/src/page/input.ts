// Decides whether a key is the scene's or a control's, and keeps a click from doing more than was meant.

// What is typed or steered with keys after a click on it.
const TAKES_KEYS = 'input:not([readonly], [type=checkbox], [type=range]), dialog, [role=slider]';

/** Whether a key press is the page's to act on, and not the browser's, a field's or a panel's. */
export function isForPage({ ctrlKey, metaKey, altKey, target }: KeyboardEvent): boolean {
  return !ctrlKey && !metaKey && !altKey && !(target instanceof Element && target.closest('input:not([readonly]), select, dialog, .own-keys'));
}

export function onKey(code: string, action: (event: KeyboardEvent) => void): void {
  addEventListener('keydown', (event) => event.code === code && !event.repeat && isForPage(event) && action(event));
}

/** A control that is worked with the mouse gives the keys back to the scene. One that is reached by keyboard keeps them. */
export function returnKeysAfterClicks(): void {
  let byPointer = false;
  const giveBack = ({ type }: Event) => {
    const focused = document.activeElement;
    if (!byPointer || !(focused instanceof HTMLElement) || focused.closest(TAKES_KEYS)) return;
    // A click on a list only opens it, and text that was clicked may be about to be copied.
    if (type === 'change' || !focused.matches('select, [readonly]')) focused.blur();
  };
  addEventListener('pointerdown', () => (byPointer = true), { capture: true });
  addEventListener('keydown', () => (byPointer = false), { capture: true });
  for (const type of ['click', 'change']) addEventListener(type, giveBack, { capture: true });
}

/** A double click or a held Enter presses a button once, since the second press would undo the first. One with `data-repeats` counts each. */
export function ignoreRepeatedPresses(): void {
  const ignore = (event: Event) => {
    if (!(event.target instanceof Element && event.target.closest('button:not([data-repeats])'))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener('click', (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && ignore(event), { capture: true });
}
