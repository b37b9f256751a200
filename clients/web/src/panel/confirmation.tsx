// Asks before something that cannot be undone. Cancel has the focus, so a stray Enter does no harm.

import { useLayoutEffect, useRef } from 'preact/hooks';
import { plain } from '../page/dom.js';
import type { Question } from './context.js';

/** `answer` gets nothing for a no, and else whether the option was ticked. */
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
