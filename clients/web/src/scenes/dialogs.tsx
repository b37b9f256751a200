// The dialogs in which anyone sees the server's scenes, and chooses one.

import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { plain } from '../page/dom.js';
import { cannot } from '../page/error-text.js';
import { LoadStatus, useResource } from '../panel/use-resource.js';
import { useKeptFocus } from '../panel/widgets.js';
import type { SceneList } from './api.js';
import { DropZone, SceneCards } from './cards.js';
import type { Scenes } from './scenes.js';

interface SheetProps {
  title: string;
  close: () => void;
  class?: string;
  children: ComponentChildren;
}

/** A large modal dialog. Esc closes it. */
export function Sheet({ title, close, class: kind = '', children }: SheetProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current!.showModal();
    dialog.current!.focus();
  }, []);
  useKeptFocus(() => dialog.current);
  return (
    <dialog ref={dialog} class={`sheet ${kind}`} aria-labelledby="sheet-title" tabIndex={-1} onClose={close}>
      <header class="row">
        <h2 id="sheet-title" class="wide">{plain(title)}</h2>
        <button class="close" aria-label="Close" onClick={() => dialog.current!.close()}>✕</button>
      </header>
      {children}
    </dialog>
  );
}

export function Problem({ text, children }: { text: string; children?: ComponentChildren }) {
  return <div class="problem" role="alert"><p>{plain(text)}</p>{children}</div>;
}

export function BrowseDialog({ scenes }: { scenes: Scenes }) {
  const resource = useResource(undefined, { what: 'list the scenes', read: () => scenes.list() });
  const [room, setRoom] = useState('');
  const [problem, setProblem] = useState<string>();
  const list = resource.value;
  // A link for one room can start that room, but no other.
  const mayChoose = scenes.address.anyRoom || !list?.room;
  const walkIn = (scene: string) => void scenes.walkIn(scene, room.trim()).catch((error) => setProblem(cannot('open the room', error)));
  return (
    <Sheet title="Scenes" close={() => scenes.close()}>
      <div class="body">
        <LoadStatus of={resource} />
        {list && <DropZone list={list} take={(files) => scenes.upload(files)} />}
        {list && <SceneCards list={list} actions={({ name }) => mayChoose && <button class="primary" aria-label={`Walk in ${name}`} onClick={() => walkIn(name)}>Walk in</button>} />}
      </div>
      <footer>
        {problem && <Problem text={problem} />}
        {scenes.address.anyRoom ? (
          <label class="row">
            Room <input value={room} placeholder="Named after the scene" autocomplete="off" onInput={({ currentTarget }) => setRoom(currentTarget.value)} />
          </label>
        ) : (
          !mayChoose && <p class="aside">Your link is for this room alone, and only an instructor can change its scene.</p>
        )}
      </footer>
    </Sheet>
  );
}

interface ChooseProps {
  title: string;
  list: SceneList;
  /** The server's first scene is taken after this long, unless the user stirs. */
  seconds?: number;
  answer: (scene?: string) => void;
}

export function ChooseDialog({ title, list, seconds, answer }: ChooseProps) {
  const [left, setLeft] = useState(seconds);
  useEffect(() => {
    if (left === undefined) return undefined;
    const timer = setTimeout(() => (left > 1 ? setLeft(left - 1) : answer()), 1000);
    const listening = new AbortController();
    for (const type of ['pointerdown', 'keydown', 'wheel']) addEventListener(type, () => setLeft(undefined), { signal: listening.signal });
    return () => (clearTimeout(timer), listening.abort());
  }, [left]);
  return (
    <Sheet title={title} close={() => answer()}>
      <div class="body">
        <SceneCards list={list} actions={({ name }) => name !== list.room?.scene && <button class="primary" aria-label={`Choose ${name}`} onClick={() => answer(name)}>Choose</button>} />
      </div>
      {seconds && (
        <footer>
          <p class="aside">You are the first here. {left ? <>The room starts on <bdi>{list.scenes[0].name}</bdi> in {left} s, unless you press something.</> : 'Everyone who comes later gets the scene that you choose.'}</p>
        </footer>
      )}
    </Sheet>
  );
}
