// The scene's zones, with who and what is in each by the server's count.

import type { Zone } from 'holdfast-client';
import { useState } from 'preact/hooks';
import { pointOf } from '../math.js';
import { Person } from '../page/person.js';
import type { PanelContext } from './context.js';
import { zoneColor } from './markers.js';
import { LoadStatus, useResource } from './use-resource.js';
import { count } from './widgets.js';

interface Occupants {
  name: string;
  users: number[];
  objects: number[];
}

const FEW = 12;

function OccupantList({ panel: { room }, inside }: { panel: PanelContext; inside: Occupants }) {
  const [all, showAll] = useState(false);
  const users = inside.users.flatMap((id) => (id === room.id ? room.self : (room.users.get(id) ?? [])));
  const objects = inside.objects.flatMap((id) => room.objects.get(id) ?? []);
  const chips = [
    ...users.map((user) => <li key={`user ${user.id}`}><Person user={user} /></li>),
    ...objects.map(({ id, name }) => <li key={id}><bdi>{name}</bdi></li>),
  ];
  if (chips.length === 0) return <small>Empty</small>;
  return (
    <ul class="chips">
      {all ? chips : chips.slice(0, FEW)}
      {chips.length > FEW && <li key="rest" class="bare"><button onClick={() => showAll(!all)}>{all ? 'Fewer' : count(chips.length - FEW, 'more', 'more')}</button></li>}
    </ul>
  );
}

export function ZonesTab({ panel }: { panel: PanelContext }) {
  const { room, api, address, viewpoint, markers } = panel;
  const resource = useResource(room, {
    what: 'read the zones',
    read: async () => (await api.get<{ zones: Occupants[] }>(`rooms/${address.room}`)).zones,
    outdatedBy: (kind) => ['zone_enter', 'zone_leave', 'added', 'reset'].includes(kind),
  });
  if (room.zones.size === 0) return <p class="aside">This scene has no zones. They are named boxes in the scene file.</p>;
  const row = (zone: Zone, index: number) => {
    const inside = resource.value?.find(({ name }) => name === zone.name);
    return (
      <li key={zone.name} aria-label={zone.name}>
        <div class="row title">
          <span class="dot square" style={{ background: zoneColor(index).getStyle() }} />
          <bdi>{zone.name}</bdi>
          <button class="last" aria-label={`Go and see ${zone.name}`} onClick={() => viewpoint.fly(pointOf(zone.position), pointOf(zone.size).length())}>Go and see</button>
        </div>
        {inside && <OccupantList panel={panel} inside={inside} />}
      </li>
    );
  };
  return (
    <>
      <label class="check">
        <input type="checkbox" defaultChecked={markers.keepsZones} onChange={({ currentTarget }) => (markers.keepsZones = currentTarget.checked)} />
        Keep showing them after I leave this tab
      </label>
      <LoadStatus of={resource} />
      <ul class="list">{[...room.zones.values()].map(row)}</ul>
    </>
  );
}
