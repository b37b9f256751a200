// The server's rooms, as far as the token covers them: to create, to put on another scene, and to go to.

import { roomUrl } from 'holdfast-client';
import { useState } from 'preact/hooks';
import type { RoomList } from '../scenes/api.js';
import type { PanelContext } from './context.js';
import { changeScene, useScenes } from './scenes-tab.js';
import { LoadStatus, useResource } from './use-resource.js';
import { count, Form, PAGE, Pager } from './widgets.js';

const MAX_AGE_SECONDS = 5;
const outdatedBy = (kind: string) => ['join', 'leave', 'recording_started', 'recording_stopped', 'scene_changed'].includes(kind);

function CreateRoomForm({ panel, created }: { panel: PanelContext; created: () => void }) {
  const { api, scenes } = panel;
  const resource = useScenes(panel);
  const [chosen, choose] = useState<string>();
  const list = resource.value;
  if (!list) return <LoadStatus of={resource} />;
  const shown = list.scenes.find(({ name }) => name === chosen) ?? list.scenes[0];
  const browse = async () => choose((await scenes.choose('Choose a scene for the new room', { ...list, room: undefined })) ?? chosen);
  const create = (name: string, scene: string) =>
    panel.attempt('create the room', async () => {
      // Throws at a name that is not valid, which could otherwise make another path.
      roomUrl(name);
      const status = await api.send('PUT', `rooms/${name}`, { scene });
      created();
      return status === 201 ? `Created ${name}.` : `${name} is already there.`;
    });
  return (
    <Form label="Create a room" send={({ name, scene }) => create(name.trim(), scene)}>
      <button type="button" class="thumbnail" aria-label="Choose by picture" title="Choose by picture" onClick={() => void browse()}><img src={`.${shown.picture}`} alt="" draggable={false} /></button>
      <input name="name" aria-label="Name of the new room" placeholder="New room" autocomplete="off" required />
      <select name="scene" aria-label="Scene" value={shown.name} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        {list.scenes.map(({ name }) => <option value={name}>{name}</option>)}
      </select>
      <button class="primary">Create</button>
    </Form>
  );
}

export function RoomsTab({ panel }: { panel: PanelContext }) {
  const { room, api, address, scenes } = panel;
  const [starts, go] = useState<string[]>([]);
  const after = starts.at(-1);
  const resource = useResource(room, { what: 'list the rooms', read: () => api.get<RoomList>('rooms', { after, limit: PAGE }), outdatedBy, maxAge: () => MAX_AGE_SECONDS }, after);
  const { rooms = [], next } = resource.value ?? {};
  const { name: own } = address.options;
  const enter = (name: string) => location.assign(address.page('', { room: name, role: 'instructor', ...(own && { name: own }) }));
  const change = (name: string) =>
    panel.attempt('list the scenes', async () => {
      const scene = await scenes.choose(`Choose a scene for ${name}`, await scenes.list(name));
      if (scene) changeScene(panel, name, scene, resource.refresh);
    });
  return (
    <>
      {address.anyRoom ? <CreateRoomForm panel={panel} created={resource.refresh} /> : <p class="aside">Your link is for this room alone. To see or create others, ask for a link to all rooms.</p>}
      <LoadStatus of={resource} />
      <ul class="list tight">
        {rooms.map(({ name, scene, users, recording }) => (
          <li key={name} class="row title">
            <div class="room">
              <bdi>{name}</bdi>
              {recording && <span class="live" title={users === 0 ? 'It is recorded whenever someone is in it' : undefined}>● Recording</span>}
              <small>{users === 0 ? 'Empty' : count(users, 'person', 'people')} · {scene}</small>
            </div>
            <button aria-label={`Change ${name}`} title="Change its scene" onClick={() => change(name)}>Scene…</button>
            {name === address.room ? <span class="here">You are here</span> : <button aria-label={`Go to ${name}`} onClick={() => enter(name)}>Go there</button>}
          </li>
        ))}
      </ul>
      {(next ?? after) && <div class="row"><Pager labels={['Previous', 'Next']} starts={starts} next={next} go={go} /></div>}
    </>
  );
}
