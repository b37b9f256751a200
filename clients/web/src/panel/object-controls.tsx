// What can be done with the selected object.

import type { Joint, Room, RoomObject, Vec3 } from 'holdfast-client';
import { matrixOf } from 'holdfast-client/three';
import { useState } from 'preact/hooks';
import { endsOf } from '../desktop/jointed-object.js';
import { pointOf } from '../math.js';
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
};

// A joint that ends farther than this from its goal, in radians or metres, was in someone's way.
const SHORT = 0.01;

const rounded = (value: number, digits: number) => Number(value.toFixed(digits));
const inUnits = ({ type }: Joint, value = 0) => rounded(value * UNITS[type].scale, UNITS[type].digits);

export const describeValue = (joint: Joint, value?: number) => `${inUnits(joint, value)}${UNITS[joint.type].sign}`;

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

function JointControls({ panel, object, joint }: Props & { joint: Joint }) {
  const { name, scale } = UNITS[joint.type];
  const [shown, edit] = useDraft(String(inUnits(joint, object.value)));
  const range = { min: inUnits(joint, joint.min), max: inUnits(joint, joint.max), value: shown };
  const set = (value: number) =>
    panel.attempt(`move ${object.name}`, async () => {
      try {
        await panel.room.command({ action: 'move', object: object.id, value });
        await nextState(panel.room);
      } finally {
        edit();
      }
      const reached = describeValue(joint, object.value);
      return Math.abs((object.value ?? 0) - value) > SHORT ? `${object.name} stopped at ${reached}: something is in its way.` : `Set ${object.name} to ${reached}.`;
    });
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => edit(currentTarget.value);
  const { open, close } = endsOf(joint, object.value);
  return (
    <>
      <div class="row">
        <button onClick={() => set(close)}>Close</button>
        <input type="range" aria-label={`Slide ${object.name}`} {...range} step="any" onInput={onInput} onChange={({ currentTarget }) => set(currentTarget.valueAsNumber / scale)} />
        <button onClick={() => set(open)}>Open</button>
      </div>
      <Form label="Joint" send={({ value }) => set(Number(value) / scale)}>
        <input name="value" type="number" aria-label={`Value in ${name}`} {...range} step="any" required onInput={onInput} />
        <small class="wide">{range.min} to {range.max} {name}</small>
        <button>Set</button>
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
  const { id, name, joint } = object;
  const move = () =>
    panel.attempt(`move ${name}`, async () => {
      const hit = await picker.pick(`Where should ${name} go?`, (each) => each.object !== id);
      if (!hit) return undefined;
      const [, , , ...rotation] = object.pose;
      await room.command({ action: 'move', object: id, position: restingOn(room, hit, object, rotation, id), rotation, falls: !joint });
      await nextState(room);
      return `Moved ${name}.`;
    });
  const turn = () =>
    panel.attempt(`turn ${name}`, async () => {
      await room.command({ action: 'move', object: id, ...quarterTurned(object), falls: !joint });
      await nextState(room);
      return `Turned ${name}.`;
    });
  // The scene's own joints stay where it has them.
  const movable = !joint || object.like !== undefined;
  const visit = () => viewpoint.fly(middleOf(object).applyMatrix4(matrixOf(object.pose)), 0.8 + pointOf(object.min).distanceTo(pointOf(object.max)));
  const remove = () => {
    const consequence = "It goes for everyone. A reset brings back the scene's own objects, but not added ones.";
    panel.confirm({ title: `Remove ${name}?`, consequence, verb: 'Remove' }, `remove ${name}`, async () => {
      await room.command({ action: 'remove', object: id });
      return `Removed ${name}.`;
    });
  };
  return (
    <div class="details" role="group" aria-label={name}>
      {joint ? <JointControls panel={panel} object={object} joint={joint} /> : <PositionControls panel={panel} object={object} />}
      <div class="row">
        <button onClick={visit}>Go and see</button>
        {movable && <button onClick={move}>Move…</button>}
        {movable && <button onClick={turn}>Turn</button>}
        <button class="danger last" onClick={remove}>Remove</button>
      </div>
    </div>
  );
}
