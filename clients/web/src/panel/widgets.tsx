// Small components of the panel.

import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { plain } from '../page/dom.js';
import type { PanelContext, Question } from './context.js';

export const PAGE = 50;

export function count(number: number, one: string, several = `${one}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? one : several}`;
}

/** A state that outlasts a change of tab, and the closing of the panel. */
export function usePersistentState<T>({ memory }: PanelContext, key: string, initial: T): [T, (value: T) => void] {
  const [value, set] = useState((memory.get(key) as T | undefined) ?? initial);
  return [value, (fresh) => set(memory.set(key, fresh).get(key) as T)];
}

/** A control that goes away, as with its user's row, would leave the keys to the avatar. They go to `fallback` instead. */
export function useKeptFocus(fallback: () => HTMLElement | null): void {
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused && !focused.isConnected && document.activeElement === document.body) fallback()?.focus();
  });
}

/** A form that calls `send` with its named fields, in place of loading a page. */
export function Form({ label, send, children }: { label: string; send: (fields: Record<string, string>) => void; children: ComponentChildren }) {
  const submit = (event: Event) => {
    event.preventDefault();
    send(Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) as Record<string, string>);
  };
  return <form class="row" aria-label={label} onSubmit={submit}>{children}</form>;
}

export function Search({ label, text, change }: { label: string; text: string; change: (text: string) => void }) {
  return <input type="search" aria-label={label} placeholder={label} value={text} onInput={({ currentTarget }) => change(currentTarget.value)} />;
}

export function matches(name: string, search: string): boolean {
  return name.toLowerCase().includes(search.trim().toLowerCase());
}

/** Ends a list of which only the first `shown` are there. */
export function More({ shown, total, show }: { shown: number; total: number; show: (count: number) => void }) {
  if (total <= shown) return null;
  return (
    <div class="row">
      <small class="wide">{shown} of {total.toLocaleString('en')}</small>
      <button data-repeats onClick={() => show(shown + 2 * PAGE)}>Show more</button>
    </div>
  );
}

interface Paging<T> {
  labels: [back: string, on: string];
  /** Where each page after the first began, up to the one that is shown. */
  starts: T[];
  next: T | undefined;
  go: (starts: T[]) => void;
}

/** The buttons keep the focus at either end, which disabled ones would lose. */
export function Pager<T>({ labels, starts, next, go }: Paging<T>) {
  const onward = next !== undefined && next !== starts.at(-1);
  return (
    <>
      <button data-repeats aria-disabled={starts.length === 0} onClick={() => go(starts.slice(0, -1))}>{labels[0]}</button>
      <button data-repeats aria-disabled={!onward} onClick={() => onward && go([...starts, next])}>{labels[1]}</button>
    </>
  );
}

/**
 * Asks before something that cannot be undone. Cancel has the focus, so a stray Enter does no harm.
 * `answer` gets nothing for a no, and else whether the option was ticked.
 */
export function Confirmation({ question, answer }: { question: Question; answer: (option?: boolean) => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const option = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const closed = () => answer(dialog.current!.returnValue === 'yes' ? Boolean(option.current?.checked) : undefined);
  return (
    <dialog ref={dialog} aria-labelledby="question" aria-describedby="consequence" onClose={closed}>
      <form method="dialog">
        <h2 id="question">{plain(question.title)}</h2>
        <p id="consequence">{question.consequence}</p>
        {question.option && (
          <label class="check">
            <input ref={option} type="checkbox" /> {question.option}
          </label>
        )}
        <div class="row end">
          <button autofocus>Cancel</button>
          <button value="yes" class="danger">{question.verb}</button>
        </div>
      </form>
    </dialog>
  );
}
