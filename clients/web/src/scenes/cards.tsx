// The server's scenes as pictures, and the buttons that add one.

import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { describeSize, type ListedScene, type SceneList } from './api.js';
import { describeRefusal } from './refusals.js';

interface CardsProps {
  list: SceneList;
  /** The buttons under a scene's picture. */
  actions: (scene: ListedScene) => ComponentChildren;
}

export function SceneCards({ list, actions }: CardsProps) {
  return (
    <ul class="cards" aria-label="The server's scenes">
      {list.scenes.map((scene) => (
        <li key={scene.name}>
          <img src={`.${scene.picture}`} alt="" width={480} height={360} loading="lazy" draggable={false} />
          {scene.name === list.room?.scene && <span class="badge">In {list.room.name}</span>}
          <bdi title={scene.name}>{scene.name}</bdi>
          <small>{describeSize(scene)}</small>
          <div class="row">{actions(scene)}</div>
        </li>
      ))}
    </ul>
  );
}

interface FileButtonProps {
  take: (files: File[]) => void;
  folder?: boolean;
  label?: string;
  children: ComponentChildren;
}

/** It takes files of any kind, since a model's buffers and textures come with it. */
export function FileButton({ take, folder = false, label, children }: FileButtonProps) {
  const input = useRef<HTMLInputElement>(null);
  const open = () => Object.assign(input.current!, { value: '', webkitdirectory: folder }).click();
  return (
    <>
      <button type="button" aria-label={label} onClick={open}>{children}</button>
      <input ref={input} type="file" multiple hidden onChange={({ currentTarget: { files } }) => files?.length && take([...files])} />
    </>
  );
}

export function DropZone({ list, take }: { list: SceneList; take: (files: File[]) => void }) {
  const { refusal } = list.upload;
  if (refusal) return <p class="aside">{describeRefusal(refusal)}</p>;
  return (
    <div class="drop-zone">
      <strong>Drop a model anywhere on the page</strong>
      <small>GLB, glTF, OBJ, IFC, STEP, FBX, STL or PLY</small>
      <div class="row">
        <FileButton take={take}>Choose files…</FileButton>
        <FileButton take={take} folder>Choose a folder…</FileButton>
      </div>
    </div>
  );
}
