// The room's objects and joints: to find, add, lock and choose.

import type { Room, RoomObject } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Original, Scenes } from './api.js';
import type { Desk } from './context.js';
import { describeValue, ObjectControls } from './object-controls.js';
import { Form, matches, More, PAGE, Search, useKept } from './widgets.js';
import { restingOn } from './placement.js';
import { Progress, useReading } from './use-resource.js';

const SORTS: Record<string, (object: RoomObject) => boolean> = {
  All: () => true,
  Joints: ({ joint }) => joint !== undefined,
  Loose: ({ joint }) => joint === undefined,
  Locked: ({ locked }) => locked === true,
  Held: ({ holders }) => holders.length > 0,
};

function Spawner({ desk, choose }: { desk: Desk; choose: (id: number) => void }) {
  const { room, api, picker, world } = desk;
  const reading = useReading(room, { what: "list the scene's objects", read: () => api.get<Scenes>('scenes') });
  const originals = reading.value?.scenes.find(({ name }) => name === world.scene.name)?.objects;
  const options = useMemo(() => originals?.map(({ name }, index) => <option value={index}>{name}</option>), [originals]);
  if (!originals?.length) return <Progress of={reading} />;
  const add = (original: Original, name: string) =>
    desk.attempt(`add ${name || original.name}`, async () => {
      const hit = await picker.pick(`Where should the new ${original.name} go?`);
      if (!hit) return undefined;
      const position = restingOn(room, hit, original, original.rotation);
      const { object = 0 } = await room.command({ action: 'spawn', like: original.name, name: name || undefined, position, falls: !original.joint });
      choose(object);
      return `Added ${room.objects.get(object)?.name ?? original.name}.`;
    });
  return (
    <Form label="Add an object" send={({ like, name }) => add(originals[Number(like)], name.trim())}>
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

function Row({ desk, object, chosen, choose }: { desk: Desk; object: RoomObject; chosen: boolean; choose: (id?: number) => void }) {
  const { id, name, locked } = object;
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => void (chosen && item.current?.scrollIntoView({ block: 'nearest' })), [chosen]);
  const verb = locked ? 'Unlock' : 'Lock';
  const lock = () => desk.attempt(`${verb.toLowerCase()} ${name}`, () => desk.room.command({ action: 'lock', object: id, locked: !locked }).then(() => `${verb}ed ${name}.`));
  return (
    <li ref={item} class={chosen ? 'chosen' : undefined}>
      <div class="row title">
        <button class="name" aria-expanded={chosen} onClick={() => choose(chosen ? undefined : id)}><bdi>{name}</bdi></button>
        <small>{describe(desk.room, object)}</small>
        <button class={locked ? 'lock locked' : 'lock'} aria-label={`${verb} ${name}`} onClick={lock}>{verb}</button>
      </div>
      {chosen && <ObjectControls desk={desk} object={object} />}
    </li>
  );
}

export function ObjectsTab({ desk }: { desk: Desk }) {
  const { room, marks, picker } = desk;
  const [search, setSearch] = useKept(desk, 'objects', '');
  const [sort, setSort] = useKept(desk, 'sort of objects', 'All');
  const [shown, show] = useState(PAGE);
  const [chosen, choose] = useState<number>();
  useEffect(() => {
    marks.chosen = chosen;
    return () => (marks.chosen = undefined);
  }, [chosen]);
  // Its id may later be another's.
  useEffect(() => room.on('removed', ({ id }) => choose((current) => (current === id ? undefined : current))), []);
  const pick = async () => choose((await picker.pick('Which object?', ({ object }) => object !== undefined))?.object ?? chosen);
  const found = [...room.objects.values()].filter((object) => SORTS[sort](object) && matches(object.name, search));
  const listed = found.slice(0, shown);
  // One that was just added or picked may be far down the list, or not in it.
  const special = room.objects.get(chosen ?? 0);
  if (special && !listed.includes(special)) listed.unshift(special);
  const narrow = (text: string, kind: string) => {
    setSearch(text);
    setSort(kind);
    choose(undefined);
    show(PAGE);
  };
  return (
    <>
      <Spawner desk={desk} choose={choose} />
      <div class="row">
        <Search label="Find an object" text={search} change={(text) => narrow(text, sort)} />
        <select class="narrow" aria-label="Which objects" value={sort} onChange={({ currentTarget }) => narrow(search, currentTarget.value)}>
          {Object.keys(SORTS).map((each) => <option value={each}>{each}</option>)}
        </select>
        <button onClick={() => void pick()}>Pick…</button>
      </div>
      <ul class="list tight">
        {listed.map((object) => <Row key={object.id} desk={desk} object={object} chosen={object === special} choose={choose} />)}
      </ul>
      <More shown={shown} total={found.length} show={show} />
      {listed.length === 0 && <p class="aside">{room.objects.size > 0 ? 'No object matches.' : 'The room has no objects.'}</p>}
    </>
  );
}
