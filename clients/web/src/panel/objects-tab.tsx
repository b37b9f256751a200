// The room's objects and joints: to find, add, lock and choose.

import type { Room, RoomObject } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { SceneObject, Scenes } from './api.js';
import type { PanelContext } from './context.js';
import { describeValue, ObjectControls } from './object-controls.js';
import { restingOn } from './placement.js';
import { LoadStatus, useResource } from './use-resource.js';
import { Form, matches, More, PAGE, Search, usePersistentState } from './widgets.js';

const KINDS: Record<string, (object: RoomObject) => boolean> = {
  All: () => true,
  Joints: ({ joint }) => joint !== undefined,
  Loose: ({ joint }) => joint === undefined,
  Locked: ({ locked }) => locked === true,
  Held: ({ holders }) => holders.length > 0,
};

function SpawnForm({ panel, select }: { panel: PanelContext; select: (id: number) => void }) {
  const { room, api, picker, world } = panel;
  const resource = useResource(room, { what: "list the scene's objects", read: () => api.get<Scenes>('scenes') });
  const templates = resource.value?.scenes.find(({ name }) => name === world.scene.name)?.objects;
  const options = useMemo(() => templates?.map(({ name }, index) => <option value={index}>{name}</option>), [templates]);
  if (!templates?.length) return <LoadStatus of={resource} />;
  const add = (template: SceneObject, name: string) =>
    panel.attempt(`add ${name || template.name}`, async () => {
      const hit = await picker.pick(`Where should the new ${template.name} go?`);
      if (!hit) return undefined;
      const position = restingOn(room, hit, template, template.rotation);
      const { object = 0 } = await room.command({ action: 'spawn', like: template.name, name: name || undefined, position, falls: !template.joint });
      select(object);
      return `Added ${room.objects.get(object)?.name ?? template.name}.`;
    });
  return (
    <Form label="Add an object" send={({ like, name }) => add(templates[Number(like)], name.trim())}>
      <select name="like" aria-label="A copy of">{options}</select>
      <input name="name" aria-label="Name of the copy" placeholder="Name (optional)" autocomplete="off" />
      <button class="primary">Add…</button>
    </Form>
  );
}

function describe(room: Room, { joint, value, holders, socket }: RoomObject): string {
  const holder = holders.at(0)?.user;
  const held = holder && `held by ${holder === room.id ? 'you' : userName(room.users.get(holder))}`;
  return [joint && describeValue(joint, value), socket && `on ${socket}`, held].filter(Boolean).join(' · ');
}

function Row({ panel, object, selected, select }: { panel: PanelContext; object: RoomObject; selected: boolean; select: (id?: number) => void }) {
  const { id, name, locked } = object;
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => void (selected && item.current?.scrollIntoView({ block: 'nearest' })), [selected]);
  const verb = locked ? 'Unlock' : 'Lock';
  const lock = () => panel.attempt(`${verb.toLowerCase()} ${name}`, () => panel.room.command({ action: 'lock', object: id, locked: !locked }).then(() => `${verb}ed ${name}.`));
  return (
    <li ref={item} class={selected ? 'selected' : undefined}>
      <div class="row title">
        <button class="name" aria-expanded={selected} onClick={() => select(selected ? undefined : id)}><bdi>{name}</bdi></button>
        <small>{describe(panel.room, object)}</small>
        <button class={locked ? 'lock locked' : 'lock'} aria-label={`${verb} ${name}`} onClick={lock}>{verb}</button>
      </div>
      {selected && <ObjectControls panel={panel} object={object} />}
    </li>
  );
}

export function ObjectsTab({ panel }: { panel: PanelContext }) {
  const { room, markers, picker } = panel;
  const [search, setSearch] = usePersistentState(panel, 'objects', '');
  const [kind, setKind] = usePersistentState(panel, 'kind of objects', 'All');
  const [shown, show] = useState(PAGE);
  const [selected, select] = useState<number>();
  useEffect(() => {
    markers.selected = selected;
    return () => (markers.selected = undefined);
  }, [selected]);
  // Its id may later be another's.
  useEffect(() => room.on('removed', ({ id }) => select((current) => (current === id ? undefined : current))), []);
  const pick = async () => select((await picker.pick('Which object?', ({ object }) => object !== undefined))?.object ?? selected);
  const found = [...room.objects.values()].filter((object) => KINDS[kind](object) && matches(object.name, search));
  const listed = found.slice(0, shown);
  // One that was just added or picked may be far down the list, or not in it.
  const selectedObject = room.objects.get(selected ?? 0);
  if (selectedObject && !listed.includes(selectedObject)) listed.unshift(selectedObject);
  const narrow = (text: string, newKind: string) => {
    setSearch(text);
    setKind(newKind);
    select(undefined);
    show(PAGE);
  };
  return (
    <>
      <SpawnForm panel={panel} select={select} />
      <div class="row">
        <Search label="Find an object" text={search} change={(text) => narrow(text, kind)} />
        <select class="narrow" aria-label="Which objects" value={kind} onChange={({ currentTarget }) => narrow(search, currentTarget.value)}>
          {Object.keys(KINDS).map((each) => <option value={each}>{each}</option>)}
        </select>
        <button onClick={() => void pick()}>Pick…</button>
      </div>
      <ul class="list tight">
        {listed.map((object) => <Row key={object.id} panel={panel} object={object} selected={object === selectedObject} select={select} />)}
      </ul>
      <More shown={shown} total={found.length} show={show} />
      {listed.length === 0 && <p class="aside">{room.objects.size > 0 ? 'No object matches.' : 'The room has no objects.'}</p>}
    </>
  );
}
