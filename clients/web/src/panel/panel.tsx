// The instructor's panel: its frame and tabs, what concerns the whole room, and how each action went.

import { useEffect, useReducer, useRef, useState } from 'preact/hooks';
import { plain } from '../page/dom.js';
import { cannot } from '../page/error-text.js';
import type { PanelContext, PanelServices, Question } from './context.js';
import { LayersTab } from './layers-tab.js';
import { LogTab } from './log-tab.js';
import { ObjectsTab } from './objects-tab.js';
import { PeopleTab } from './people-tab.js';
import { RecordingsTab } from './recordings-tab.js';
import { RoomsTab } from './rooms-tab.js';
import { ScenesTab } from './scenes-tab.js';
import { Confirmation, useKeptFocus } from './widgets.js';
import { ZonesTab } from './zones-tab.js';

const TABS = { People: PeopleTab, Objects: ObjectsTab, Zones: ZonesTab, Layers: LayersTab, Log: LogTab, Recordings: RecordingsTab, Scenes: ScenesTab, Rooms: RoomsTab };
type Tab = keyof typeof TABS;
const tabsFor = ({ room }: PanelServices) => (Object.keys(TABS) as Tab[]).filter((name) => name !== 'Layers' || room.layers.size > 0);

// The room's users and objects change in place, so the panel looks at them again this often.
const REDRAW_MILLISECONDS = 250;
// Work that takes longer, such as a large download, says that it is under way.
const SLOW_MILLISECONDS = 600;
// Not every browser counts two taps as a double click, so Record rests for this long after a press.
const DOUBLE_TAP_MILLISECONDS = 600;

interface PendingConfirmation {
  question: Question;
  agreed: (option: boolean) => void;
}

interface Outcome {
  text: string;
  failed?: boolean;
}

function Header({ panel, close }: { panel: PanelContext; close: () => void }) {
  const { room } = panel;
  const on = !room.recording;
  const [debouncing, setDebouncing] = useState(false);
  const record = () => {
    if (debouncing) return;
    setDebouncing(true);
    setTimeout(() => setDebouncing(false), DOUBLE_TAP_MILLISECONDS);
    panel.attempt(on ? 'start recording' : 'stop recording', async () => void (await room.command({ action: 'record', on })));
  };
  const reset = () => {
    const consequence = 'Every object and layer goes back to how the scene has it, and added objects are removed. The log and the recordings stay.';
    panel.confirm({ title: 'Reset the room?', consequence, verb: 'Reset', option: 'Also send everyone back to the start' }, 'reset the room', async (users) => {
      await room.command({ action: 'reset', users });
      return 'Reset the room.';
    });
  };
  return (
    <header class="row">
      <h2 class="wide">Instructor</h2>
      <button class={on ? 'record' : 'record on'} aria-disabled={debouncing} onClick={record}>{on ? 'Record' : 'Stop recording'}</button>
      <button onClick={reset}>Reset…</button>
      <button class="close" aria-label="Close the panel" onClick={close}>✕</button>
    </header>
  );
}

function Tabs({ names, tab, select }: { names: Tab[]; tab: Tab; select: (tab: Tab) => void }) {
  const list = useRef<HTMLDivElement>(null);
  const press = (event: KeyboardEvent) => {
    const at = names.indexOf(tab);
    const goal = { ArrowLeft: at - 1, ArrowRight: (at + 1) % names.length, Home: 0, End: -1 }[event.key];
    if (goal === undefined) return;
    event.preventDefault();
    select(names.at(goal)!);
    [...list.current!.querySelectorAll('button')].at(goal)!.focus();
  };
  return (
    <div ref={list} role="tablist" onKeyDown={press}>
      {names.map((name) => (
        <button role="tab" aria-selected={name === tab} aria-controls="tab" tabIndex={name === tab ? 0 : -1} onClick={() => select(name)}>{name}</button>
      ))}
    </div>
  );
}

function usePanelContext(services: PanelServices, setPending: (pending: PendingConfirmation) => void): [panel: PanelContext, outcome: Outcome | undefined, dismiss: () => void] {
  const [outcome, setOutcome] = useState<Outcome>();
  const attempt: PanelContext['attempt'] = (what, work) => {
    setOutcome(undefined);
    const slow = setTimeout(() => services.picker.prompt ?? setOutcome({ text: 'Working…' }), SLOW_MILLISECONDS);
    void work()
      .then((text) => setOutcome(text ? { text: plain(text) } : undefined), (error) => setOutcome({ text: plain(cannot(what, error)), failed: true }))
      .finally(() => clearTimeout(slow));
  };
  const confirm: PanelContext['confirm'] = (question, what, work) => setPending({ question, agreed: (option) => attempt(what, () => work(option)) });
  return [{ ...services, attempt, confirm }, outcome, () => setOutcome(undefined)];
}

export function Panel({ services, open, close }: { services: PanelServices; open: boolean; close: () => void }) {
  const [chosen, select] = useState<Tab>('People');
  // Layers goes with a scene that has none.
  const tab = tabsFor(services).includes(chosen) ? chosen : 'People';
  const [pending, setPending] = useState<PendingConfirmation>();
  const [panel, outcome, dismiss] = usePanelContext(services, setPending);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const body = useRef<HTMLDivElement>(null);
  useKeptFocus(() => body.current);
  useEffect(() => {
    if (!open) return undefined;
    const timer = setInterval(redraw, REDRAW_MILLISECONDS);
    return () => clearInterval(timer);
  }, [open]);
  useEffect(() => services.markers.showZones(services.markers.keepsZones || (open && tab === 'Zones')), [open, tab]);
  // In a room that has started afresh or changed its scene, the id in a question may be another's.
  const withdraw = () => (setPending(undefined), services.picker.cancel());
  useEffect(() => services.room.on('reconnect', ({ resumed }) => resumed || withdraw()), []);
  useEffect(() => services.room.on('scene_changed', withdraw), []);
  if (!open) return null;

  const answer = (option?: boolean) => {
    setPending(undefined);
    if (option !== undefined) pending?.agreed(option);
  };
  const switchTab = (name: Tab) => {
    services.picker.cancel();
    dismiss();
    select(name);
  };
  const Content = TABS[tab];
  return (
    <>
      <aside class="own-keys" aria-label="Instructor's panel" tabIndex={-1} onKeyDown={({ key }) => key === 'Escape' && close()}>
        <Header panel={panel} close={close} />
        <Tabs names={tabsFor(services)} tab={tab} select={switchTab} />
        <div key={tab} ref={body} id="tab" role="tabpanel" aria-label={tab} tabIndex={-1}><Content panel={panel} /></div>
        <footer>
          <p role="status">{!outcome?.failed && outcome?.text}</p>
          <p role="alert" class="problem">{outcome?.failed && outcome.text}</p>
        </footer>
      </aside>
      {pending && <Confirmation question={pending.question} answer={answer} />}
    </>
  );
}
