// The server's scenes: to put this room on, and to upload, replace and delete.

import { useEffect } from 'preact/hooks';
import { plain } from '../page/dom.js';
import { scenePath, type Orphan, type SceneList } from '../scenes/api.js';
import { DropZone, FileButton, SceneCards } from '../scenes/cards.js';
import type { PanelContext } from './context.js';
import { LoadStatus, useResource, type Resource } from './use-resource.js';

const MAX_AGE_SECONDS = 10;

export function useScenes({ room, scenes }: PanelContext): Resource<SceneList> {
  const resource = useResource(room, { what: 'list the scenes', read: () => scenes.list(), outdatedBy: (kind) => kind === 'scene_changed', maxAge: () => MAX_AGE_SECONDS });
  useEffect(() => {
    scenes.addEventListener('change', resource.refresh);
    return () => scenes.removeEventListener('change', resource.refresh);
  }, []);
  return resource;
}

export function changeScene(panel: PanelContext, room: string, scene: string, changed: () => void): void {
  const consequence = 'Everyone in the room goes along, and stays connected. Objects that the new scene does not have are kept, and come back with the old one.';
  panel.confirm({ title: `Change ${room} to ${scene}?`, consequence, verb: 'Change' }, 'change the scene', async () => {
    const { orphans } = await panel.api.patch<{ orphans: Orphan[] }>(`rooms/${room}`, { scene });
    changed();
    return [`${room} is now on ${scene}.`, ...orphans.map(({ message }) => message)].join(' ');
  });
}

export function ScenesTab({ panel }: { panel: PanelContext }) {
  const { api, address, scenes } = panel;
  const resource = useScenes(panel);
  const list = resource.value;
  if (!list) return <LoadStatus of={resource} />;
  const mayUpload = !list.upload.refusal;
  const remove = (name: string) => {
    const consequence = 'The uploaded model is removed from the server. What its rooms have stored is kept for a later scene of that name, and its recordings still play.';
    panel.confirm({ title: `Delete ${name}?`, consequence, verb: 'Delete' }, 'delete the scene', async () => {
      await api.send('DELETE', scenePath(name));
      resource.refresh();
      return `Deleted ${name}.`;
    });
  };
  const manage = (name: string, uploaded?: boolean) => mayUpload && (
    <>
      <FileButton label={`Replace ${name}`} take={(files) => scenes.upload(files, name)}>Replace…</FileButton>
      {uploaded && <button class="danger" aria-label={`Delete ${name}`} onClick={() => remove(name)}>Delete…</button>}
    </>
  );
  return (
    <>
      <LoadStatus of={resource} />
      <DropZone list={list} take={(files) => scenes.upload(files)} />
      {list.unloadable?.map(({ name, message }) => (
        <div key={name} class="problem">
          <p><bdi>{name}</bdi> no longer loads: {plain(message)}</p>
          {manage(name, true)}
        </div>
      ))}
      <SceneCards
        list={list}
        actions={({ name, uploaded }) => (
          <>
            {name !== list.room?.scene && <button class="primary" aria-label={`Use ${name} in this room`} onClick={() => changeScene(panel, address.room, name, resource.refresh)}>Use here…</button>}
            {manage(name, uploaded)}
          </>
        )}
      />
    </>
  );
}
