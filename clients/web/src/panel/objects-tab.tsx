// The room's objects and joints: to find, add, lock and choose.

import type { RayHit, Room, RoomObject } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { pointOf } from '../maths.js';
import type { Original, Scenes } from './api.js';
import type { Desk } from './desk.js';
import { describeValue, ObjectControls, rotationIn } from './object-controls.js';
import { Form, matches, More, PAGE, Search } from './parts.js';
import { restingOn } from './places.js';
import { Progress, useReading } from './reading.js';

const SORTS: Record<string, (object: RoomObject) => boolean> = {
  All: () => true,
  Joints: ({ joint }) => joint !== undefined,
  Loose: ({ joint }) => joint === undefined,
  Locked: ({ locked }) => locked === true,
  Held: ({ holders }) => holders.length > 0,
};

async function spawn(room: Room, original: Original, name: string | undefined, hit: RayHit): Promise<RoomObject | undefined> {
  // A jointed copy cannot be moved afterwards, so its turn is taken from the original.
  const model = original.joint && [...room.objects.values()].find((each) => each.name === original.name);
  const position = restingOn(hit, original, model && rotationIn(model));
  const { object: id = 0 } = await room.command({ action: 'spawn', like: original.name, name, position, falls: !original.joint });
  const object = room.objects.get(id);
  if (!object || object.joint) return object;
  // It comes turned as the scene has the original, which is only known now.
  const rotation = rotationIn(object);
  const better = restingOn(hit, object, rotation);
  if (pointOf(better).distanceTo(pointOf(position)) > 0.001) await room.command({ action: 'move', object: id, position: better, rotation, falls: true });
  return object;
}

function Spawner({ desk, choose }: { desk: Desk; choose: (id: number) => void }) {
  const { room, api, picker, world } = desk;
  const reading = useReading(room, { what: "list the scene's objects", read: () => api.get<Scenes>('scenes') });
  const originals = reading.value?.scenes.find(({ name }) => name === world.scene.name)?.objects;
  const options = useMemo(() => originals?.map(({ name }, index) => <option value={index}>{name}</option>), [originals]);
  if (!originals?.length) return <Progress of={reading} />;
  const add = (original: Original, name: string) =>
    desk.attempt(`add ${name || original.name}`, async () => {
      const hit = await picker.pick(`Where should the new ${original.name} go?`);
      const object = hit && (await spawn(room, original, name || undefined, hit));
      if (object) choose(object.id);
      return object && `Added ${object.name}.`;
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
  const [search, setSearch] = useState('');
  const [sort, setSort] = useState('All');
  const [shown, show] = useState(PAGE);
  const [chosen, choose] = useState<number>();
  useEffect(() => {
    marks.chosen = chosen;
    return () => (marks.chosen = undefined);
  }, [chosen]);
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
        <select class="narrow" aria-label="Which objects" onChange={({ currentTarget }) => narrow(search, currentTarget.value)}>
          {Object.keys(SORTS).map((each) => <option>{each}</option>)}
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
