// The timeline: drag to seek, click a mark to go to its event, and zoom with the wheel.

import type { RecordedEvent, Replay } from 'holdfast-client/replay';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { MathUtils } from 'three';
import { EventLine } from './event-list.js';
import { formatTime } from './permalink.js';
import type { Player } from './player.js';
import { drawMarks, eventsAt, HEIGHT, type TimeRange } from './timeline-canvas.js';

const MIN_SPAN = 5;
const ZOOM_PER_PIXEL = 0.003;
const MAX_IN_TOOLTIP = 4;
// A press that moves less far than this is a click, and stays on its mark.
const CLICK_SLOP = 3;
const ARROW_SECONDS: Record<string, number | undefined> = { ArrowLeft: -5, ArrowRight: 5, ArrowDown: -5, ArrowUp: 5, PageDown: -60, PageUp: 60 };

type Zoom = Omit<TimeRange, 'width'> | undefined;

/** With no zoom, the timeline has the whole recording, however that grows. */
function zoomed(from: number, span: number, duration: number): Zoom {
  return span < duration ? { from: MathUtils.clamp(from, 0, duration - span), span } : undefined;
}

function Tooltip({ replay, fraction, time, events }: { replay: Replay; fraction: number; time: number; events: RecordedEvent[] }) {
  const shown = events.slice(0, MAX_IN_TOOLTIP).sort((a, b) => a.time - b.time);
  // It slides along its own width as it goes, so it never leaves the page.
  return (
    <ul id="tip" class="panel" role="tooltip" style={{ left: `${100 * fraction}%`, translate: `${-100 * fraction}%` }}>
      {shown.map((event, index) => <li key={index} class={event === events[0] ? '' : 'ahead'}><EventLine replay={replay} event={event} /></li>)}
      {events.length > MAX_IN_TOOLTIP && <li><small>and {events.length - MAX_IN_TOOLTIP} more; zoom in with the wheel</small></li>}
      {events.length === 0 && <li><time>{formatTime(time, 1)}</time></li>}
    </ul>
  );
}

export function Timeline({ player }: { player: Player }) {
  const [{ time, duration }, { events }] = [player.replay, player.eventFilter];
  const canvas = useRef<HTMLCanvasElement>(null);
  const pressedAt = useRef<number | undefined>(undefined);
  const [width, setWidth] = useState(1);
  const [zoom, setZoom] = useState<Zoom>(undefined);
  const [pointer, setPointer] = useState<{ x: number; y: number } | undefined>(undefined);
  const { from, span } = zoom ?? { from: 0, span: Math.max(duration, 1e-3) };
  const range = { from, span, width };
  const timeAt = (x: number) => from + MathUtils.clamp(x / width, 0, 1) * span;

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(Math.max(contentRect.width, 1)));
    observer.observe(canvas.current!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => drawMarks(canvas.current!, events, range), [events, from, span, width]);

  // The page is turned when the moment leaves it, but not if it was the page that was moved away.
  const wasAt = useRef(time);
  useLayoutEffect(() => {
    const within = (moment: number) => moment >= from && moment <= from + span;
    const jumped = Math.abs(time - wasAt.current) > Math.abs(player.replay.speed);
    if (!within(time) && (within(wasAt.current) || jumped)) setZoom(zoomed(time - span * (time > wasAt.current ? 0.1 : 0.9), span, duration));
    wasAt.current = time;
  }, [time]);

  function place({ clientX, clientY }: MouseEvent): { x: number; y: number } {
    const { left, top } = canvas.current!.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  function press(event: PointerEvent): void {
    if (event.button !== 0) return;
    const { x, y } = place(event);
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    pressedAt.current = x;
    player.seek(eventsAt(events, range, x, y).at(0)?.time ?? timeAt(x));
  }

  function move(event: PointerEvent): void {
    const { x, y } = place(event);
    const dragging = pressedAt.current !== undefined && Math.abs(x - pressedAt.current) > CLICK_SLOP;
    setPointer({ x, y: dragging ? HEIGHT : y });
    if (!dragging) return;
    pressedAt.current = Infinity;
    player.seek(timeAt(x));
  }

  function turnWheel(event: WheelEvent): void {
    event.preventDefault();
    const { deltaX, deltaY, shiftKey } = event;
    const [along, closer] = shiftKey || Math.abs(deltaX) > Math.abs(deltaY) ? [deltaX || deltaY, 0] : [0, deltaY];
    const next = Math.max(span * Math.exp(closer * ZOOM_PER_PIXEL), MIN_SPAN);
    const { x } = place(event);
    setZoom(zoomed(timeAt(x) + ((along - x) / width) * next, next, duration));
  }

  function pressKey(event: KeyboardEvent): void {
    const seconds = ARROW_SECONDS[event.code];
    if (!seconds || event.altKey) return;
    event.stopPropagation();
    player.skip(seconds);
  }

  const fraction = (time - from) / span;
  const marked = pointer ? eventsAt(events, range, pointer.x, pointer.y) : [];
  return (
    <div id="timeline">
      <div
        role="slider"
        tabIndex={0}
        aria-label="Time"
        aria-valuemin={0}
        aria-valuemax={duration}
        aria-valuenow={Math.floor(time)}
        aria-valuetext={formatTime(time)}
        onPointerDown={press}
        onPointerMove={move}
        onLostPointerCapture={() => (pressedAt.current = undefined)}
        onPointerLeave={() => setPointer(undefined)}
        onWheel={turnWheel}
        onKeyDown={pressKey}
      >
        <canvas ref={canvas} style={{ height: `${HEIGHT}px` }} />
        <div id="track"><div style={{ scale: `${MathUtils.clamp(fraction, 0, 1)} 1` }} /></div>
        {fraction >= 0 && fraction <= 1 && <div id="playhead" style={{ translate: `${fraction * width}px` }} />}
      </div>
      {pointer && <Tooltip replay={player.replay} fraction={MathUtils.clamp(pointer.x / width, 0, 1)} time={timeAt(pointer.x)} events={marked} />}
      {zoom && <button id="unzoom" onClick={() => setZoom(undefined)}>Show all</button>}
    </div>
  );
}
