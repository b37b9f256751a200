// What can be done with the selected object.

import { isLoose, type CommandResult, type Joint, type Room, type RoomObject, type Vec3 } from 'holdfast-client';
import { matrixOf } from 'holdfast-client/three';
import { useState } from 'preact/hooks';
import { pointOf } from '../math.js';
import { endsOf, wordsFor } from '../page/joint-words.js';
import type { PanelContext } from './context.js';
import { middleOf, quarterTurned, restingOn } from './placement.js';
import { Form } from './widgets.js';

interface Props {
  panel: PanelContext;
  object: RoomObject;
}

const UNITS = {
  hinge: { name: 'degrees', sign: '°', scale: 180 / Math.PI, digits: 1 },
  slider: { name: 'metres', sign: ' m', scale: 1, digits: 3 },
  screw: { name: 'turns', sign: ' turns', scale: 1 / (2 * Math.PI), digits: 2 },
  animation: { name: 'seconds', sign: ' s', scale: 1, digits: 2 },
};

// A joint that ends farther than this from its goal, in radians or metres, was in someone's way.
const SHORT = 0.01;

const rounded = (value: number, digits: number) => Number(value.toFixed(digits));
const unitsOf = ({ joint }: RoomObject) => UNITS[joint?.type ?? 'animation'];
const inUnits = (object: RoomObject, value = 0) => rounded(value * unitsOf(object).scale, unitsOf(object).digits);

export const describeValue = (object: RoomObject, value?: number) => `${inUnits(object, value)}${unitsOf(object).sign}`;

/** A command's answer comes before the state that shows its outcome. */
function nextState(room: Room): Promise<void> {
  return new Promise((resolve) => {
    const stop = room.on('state', () => resolve(stop()));
  });
}

/** Shows the room's value, except from when it is edited until that is sent. */
function useDraft<T>(actual: T): [T, (draft?: T) => void] {
  const [draft, setDraft] = useState<T>();
  return [draft ?? actual, setDraft];
}

/** The title and the value of a button for each end. */
function endButtons(object: RoomObject, joint: Joint): [string, number][] {
  const { rest, far } = endsOf(joint, object.value);
  return [rest, far].sort((a, b) => a - b).map((value) => [wordsFor({ ...object, joint }, value).title, value]);
}

/** For a joint, or an animation. */
function ValueControls({ panel, object }: Props) {
  const { joint, animation } = object;
  const { name, scale } = unitsOf(object);
  const { min, max } = joint ?? { min: 0, max: animation?.duration ?? 0 };
  const [shown, edit] = useDraft(String(inUnits(object, object.value)));
  const range = { min: inUnits(object, min), max: inUnits(object, max), value: shown };
  const move = (value: number, outcome: (result: CommandResult) => string) =>
    panel.attempt(`move ${object.name}`, async () => {
      try {
        const result = await panel.room.command({ action: 'move', object: object.id, value });
        await nextState(panel.room);
        return outcome(result);
      } finally {
        edit();
      }
    });
  const set = (wanted: number) => {
    // The fields round, and past its end a screw would come out and an animation would loop.
    const goal = Math.min(Math.max(wanted, min), max);
    move(goal, ({ value = goal, target }) => {
      if (target !== undefined) return `Sent ${object.name} to ${describeValue(object, target)}.`;
      const reached = describeValue(object, value);
      return Math.abs(value - goal) > SHORT ? `${object.name} stopped at ${reached}: something is in its way.` : `Set ${object.name} to ${reached}.`;
    });
  };
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => edit(currentTarget.value);
  const ends: [string, number][] = joint ? endButtons(object, joint) : [['Start', min], ['End', max]];
  const [first, last] = ends.map(([title, value]) => <button class="end" onClick={() => set(value)}><bdi>{title}</bdi></button>);
  return (
    <>
      <div class="row">
        {first}
        <input type="range" aria-label={`Slide ${object.name}`} {...range} step="any" onInput={onInput} onChange={({ currentTarget }) => set(currentTarget.valueAsNumber / scale)} />
        {last}
      </div>
      <Form label="Joint" send={({ value }) => set(Number(value) / scale)}>
        <input name="value" type="number" aria-label={`Value in ${name}`} {...range} step="any" required onInput={onInput} />
        <small class="wide">{range.min} to {range.max} {name}</small>
        <button>Set</button>
        {joint?.comes_out && <button type="button" onClick={() => move(max + 1, () => (isLoose(object) ? `Took ${object.name} out.` : `${object.name} did not come out.`))}>Take out</button>}
        {animation?.loops && <button type="button" onClick={() => move(max + 1, () => `Set ${object.name} to loop.`)}>Loop</button>}
      </Form>
    </>
  );
}

function PositionControls({ panel, object }: Props) {
  const [shown, edit] = useDraft(object.pose.slice(0, 3).map((value) => String(rounded(value, 3))));
  const set = () =>
    panel.attempt(`move ${object.name}`, async () => {
      await panel.room.command({ action: 'move', object: object.id, position: shown.map(Number) as unknown as Vec3 });
      await nextState(panel.room);
      edit();
      return `Moved ${object.name}.`;
    });
  const field = (axis: string, index: number) => {
    const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => edit(shown.map((text, each) => (each === index ? currentTarget.value : text)));
    return <label class="row wide">{axis}<input type="number" aria-label={`${axis} in metres`} step="any" required value={shown[index]} onInput={onInput} /></label>;
  };
  return <Form label="Position" send={set}>{['X', 'Y', 'Z'].map(field)}<button>Set</button></Form>;
}

export function ObjectControls({ panel, object }: Props) {
  const { room, picker, viewpoint } = panel;
  const { id, name } = object;
  const loose = isLoose(object);
  const move = () =>
    panel.attempt(`move ${name}`, async () => {
      const hit = await picker.pick(`Where should ${name} go?`, (each) => each.object !== id);
      if (!hit) return undefined;
      const [, , , ...rotation] = object.pose;
      await room.command({ action: 'move', object: id, position: restingOn(room, hit, object, rotation, id), rotation, falls: loose });
      await nextState(room);
      return `Moved ${name}.`;
    });
  const turn = () =>
    panel.attempt(`turn ${name}`, async () => {
      await room.command({ action: 'move', object: id, ...quarterTurned(object), falls: loose });
      await nextState(room);
      return `Turned ${name}.`;
    });
  // The scene's own joints stay where it has them, and a part's stays on its carrier.
  const movable = loose || (object.like !== undefined && !object.carrier);
  const visit = () => viewpoint.fly(middleOf(object).applyMatrix4(matrixOf(object.pose)), 0.8 + pointOf(object.min).distanceTo(pointOf(object.max)));
  const remove = () => {
    const consequence = "It goes for everyone, with any parts that are on it. A reset brings back the scene's own objects, but not added ones.";
    panel.confirm({ title: `Remove ${name}?`, consequence, verb: 'Remove' }, `remove ${name}`, async () => {
      await room.command({ action: 'remove', object: id });
      return `Removed ${name}.`;
    });
  };
  return (
    <div class="details" role="group" aria-label={name}>
      {loose ? <PositionControls panel={panel} object={object} /> : <ValueControls panel={panel} object={object} />}
      <div class="row">
        <button onClick={visit}>Go and see</button>
        {movable && <button onClick={move}>Move…</button>}
        {movable && <button onClick={turn}>Turn</button>}
        <button class="danger last" onClick={remove}>Remove</button>
      </div>
    </div>
  );
}
