// The server's rooms, as far as the token covers them: to create, and to go to.

import { roomUrl } from 'holdfast-client';
import { useState } from 'preact/hooks';
import type { Scenes } from './api.js';
import type { PanelContext } from './context.js';
import { LoadStatus, useResource } from './use-resource.js';
import { count, Form, PAGE, Pager } from './widgets.js';

interface Rooms {
  rooms: { name: string; scene: string; users: number; recording?: string }[];
  next?: string;
}

const MAX_AGE_SECONDS = 5;
const outdatedBy = (kind: string) => ['join', 'leave', 'recording_started', 'recording_stopped'].includes(kind);

function CreateRoomForm({ panel, created }: { panel: PanelContext; created: () => void }) {
  const { room, api } = panel;
  const resource = useResource(room, { what: 'list the scenes', read: () => api.get<Scenes>('scenes') });
  if (!resource.value) return <LoadStatus of={resource} />;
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
      <input name="name" aria-label="Name of the new room" placeholder="New room" autocomplete="off" required />
      <select name="scene" aria-label="Scene">{resource.value.scenes.map(({ name }) => <option value={name}>{name}</option>)}</select>
      <button class="primary">Create</button>
    </Form>
  );
}

export function RoomsTab({ panel }: { panel: PanelContext }) {
  const { room, api, address } = panel;
  const [starts, go] = useState<string[]>([]);
  const after = starts.at(-1);
  const resource = useResource(room, { what: 'list the rooms', read: () => api.get<Rooms>('rooms', { after, limit: PAGE }), outdatedBy, maxAge: () => MAX_AGE_SECONDS }, after);
  const { rooms = [], next } = resource.value ?? {};
  const { name: own } = address.options;
  const enter = (name: string) => location.assign(address.page('', { room: name, role: 'instructor', ...(own && { name: own }) }));
  const everywhere = (address.claims.room ?? '*') === '*';
  return (
    <>
      {everywhere ? <CreateRoomForm panel={panel} created={resource.refresh} /> : <p class="aside">Your link is for this room alone. To see or create others, ask for a link to all rooms.</p>}
      <LoadStatus of={resource} />
      <ul class="list tight">
        {rooms.map(({ name, scene, users, recording }) => (
          <li key={name} class="row title">
            <bdi>{name}</bdi>
            {recording && <span class="live" title={users === 0 ? 'It is recorded whenever someone is in it' : undefined}>● Recording</span>}
            <small>{scene} · {users === 0 ? 'empty' : count(users, 'person', 'people')}</small>
            {name === address.room ? <span class="here">You are here</span> : <button aria-label={`Go to ${name}`} onClick={() => enter(name)}>Go there</button>}
          </li>
        ))}
      </ul>
      {(next ?? after) && <div class="row"><Pager labels={['Previous', 'Next']} starts={starts} next={next} go={go} /></div>}
    </>
  );
}
