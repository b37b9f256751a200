// The room's objects and joints: to find, add, lock and choose.

import { isLoose, isPowered, wholeOf, type Room, type RoomObject } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plain } from '../page/dom.js';
import { labelAt } from '../page/joint-words.js';
import type { SceneList, SceneObject } from '../scenes/api.js';
import type { PanelContext } from './context.js';
import { describeValue, ObjectControls } from './object-controls.js';
import { restingOn } from './placement.js';
import { LoadStatus, useResource } from './use-resource.js';
import { Form, matches, More, PAGE, Search, usePersistentState } from './widgets.js';

const [INDENT_PIXELS, MOST_INDENTS] = [14, 6];

const KINDS: Record<string, (object: RoomObject) => boolean> = {
  All: () => true,
  Joints: (object) => !isLoose(object),
  Machines: isPowered,
  Screws: ({ joint }) => joint?.type === 'screw',
  Loose: isLoose,
  Locked: ({ locked }) => locked === true,
  Held: ({ holders }) => holders.length > 0,
};

function SpawnForm({ panel, select }: { panel: PanelContext; select: (id: number) => void }) {
  const { room, api, picker, world } = panel;
  const resource = useResource(room, { what: "list the scene's objects", read: () => api.get<SceneList>('scenes'), outdatedBy: (kind) => kind === 'scene_changed' });
  const templates = resource.value?.scenes.find(({ name }) => name === world.scene.name)?.objects;
  const options = useMemo(() => templates?.map(({ name }, index) => <option value={index}>{name}</option>), [templates]);
  if (!templates?.length) return <LoadStatus of={resource} />;
  const add = (template: SceneObject, name: string) =>
    panel.attempt(`add ${name || template.name}`, async () => {
      const hit = await picker.pick(`Where should the new ${template.name} go?`);
      if (!hit) return undefined;
      const position = restingOn(room, hit, template, template.rotation);
      const { object = 0 } = await room.command({ action: 'spawn', like: template.name, name: name || undefined, position, falls: !template.joint && !template.animation });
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

function describe({ room, blocked }: PanelContext, object: RoomObject): string {
  const { id, joint, value, target, holders, socket, fastened } = object;
  const users = [...new Set(holders.map(({ user }) => user))].map((user) => (user === room.id ? 'you' : userName(room.users.get(user))));
  const at = value !== undefined && `${describeValue(object, value)}${target === undefined ? '' : ` → ${describeValue(object, target)}`}`;
  const own = room.sockets.get(socket ?? '');
  return [
    blocked.has(id) && 'blocked',
    joint && (value === undefined ? 'out' : labelAt(joint, value)),
    at,
    fastened && 'fastened',
    socket && !own?.part && !own?.thread && `on ${socket}`,
    users.length > 0 && `held by ${users.join(' and ')}`,
  ].filter(Boolean).join(' · ');
}

/** The objects with their depths, each followed by those of its parts that are among them. */
function asTrees(room: Room, objects: RoomObject[]): Map<RoomObject, number> {
  const parts = new Map<RoomObject | undefined, RoomObject[]>(objects.map((object) => [object, []])).set(undefined, []);
  for (const object of objects) (parts.get(wholeOf(object, room.objects)) ?? parts.get(undefined)!).push(object);
  const depths = new Map<RoomObject, number>();
  const visit = (whole: RoomObject | undefined, depth: number) => {
    for (const part of parts.get(whole)!) {
      depths.set(part, depth);
      visit(part, depth + 1);
    }
  };
  visit(undefined, 0);
  return depths;
}

interface RowProps {
  panel: PanelContext;
  object: RoomObject;
  depth: number;
  selected: boolean;
  select: (id?: number) => void;
}

function Row({ panel, object, depth, selected, select }: RowProps) {
  const { id, name, locked } = object;
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => void (selected && item.current?.scrollIntoView({ block: 'nearest' })), [selected]);
  const description = plain(describe(panel, object));
  const verb = locked ? 'Unlock' : 'Lock';
  const lock = () => panel.attempt(`${verb.toLowerCase()} ${name}`, () => panel.room.command({ action: 'lock', object: id, locked: !locked }).then(() => `${verb}ed ${name}.`));
  return (
    <li ref={item} aria-level={depth + 1} class={selected ? 'selected' : undefined}>
      <div class="row title" style={{ paddingLeft: `${INDENT_PIXELS * Math.min(depth, MOST_INDENTS)}px` }}>
        <button class="name" aria-expanded={selected} onClick={() => select(selected ? undefined : id)}><bdi>{name}</bdi></button>
        <small class={panel.blocked.has(id) ? 'blocked' : undefined} title={description}>{description}</small>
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
  const depths = asTrees(room, found);
  const listed = [...depths.keys()].slice(0, shown);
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
        {listed.map((object) => <Row key={object.id} panel={panel} object={object} depth={depths.get(object) ?? 0} selected={object === selectedObject} select={select} />)}
      </ul>
      <More shown={shown} total={found.length} show={show} />
      {listed.length === 0 && <p class="aside">{room.objects.size > 0 ? 'No object matches.' : 'The room has no objects.'}</p>}
    </>
  );
}
