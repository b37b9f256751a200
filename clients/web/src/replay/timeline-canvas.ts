// The timeline's picture: a mark for each event in its lane, over a ruler.

import { countUntil, type RecordedEvent } from 'holdfast-client/replay';
import { laneOf, LANES } from './event-filter.js';
import { formatTime } from './permalink.js';

const [LANE_PIXELS, RULER_PIXELS] = [9, 30];
export const HEIGHT = LANES.length * LANE_PIXELS + RULER_PIXELS;
// Events that are closer than a slot share a mark, which is the stronger the more they are.
const [SLOT_PIXELS, MARK_PIXELS] = [3, 2];
const REACH_PIXELS = 4;
const LABEL_PIXELS = 80;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800];

/** The seconds that lie across `width` pixels. */
export interface TimeRange {
  from: number;
  span: number;
  width: number;
}

function between(events: readonly RecordedEvent[], from: number, to: number): RecordedEvent[] {
  return events.slice(countUntil(events, from - 1e-6), countUntil(events, to));
}

function drawRuler(context: CanvasRenderingContext2D, { from, span, width }: TimeRange): void {
  const step = STEPS.find((seconds) => (seconds / span) * width >= LABEL_PIXELS) ?? span;
  context.font = '11px system-ui, sans-serif';
  context.fillStyle = '#c3c8cf';
  context.globalAlpha = 0.8;
  for (let time = Math.ceil(from / step) * step; time <= from + span; time += step) {
    const [x, label] = [Math.round(((time - from) / span) * width), formatTime(time)];
    context.fillRect(x, HEIGHT - 15, 1, 5);
    if (x + 4 + context.measureText(label).width < width) context.fillText(label, x + 4, HEIGHT - 3);
  }
}

export function drawMarks(canvas: HTMLCanvasElement, events: readonly RecordedEvent[], range: TimeRange): void {
  const { from, span, width } = range;
  [canvas.width, canvas.height] = [width * devicePixelRatio, HEIGHT * devicePixelRatio];
  const context = canvas.getContext('2d')!;
  context.scale(devicePixelRatio, devicePixelRatio);
  const slots = Math.max(Math.floor(width / SLOT_PIXELS), 1);
  const counts = LANES.map(() => new Uint32Array(slots));
  for (const event of between(events, from, from + span)) {
    counts[laneOf(event)][Math.min(Math.floor(((event.time - from) / span) * slots), slots - 1)]++;
  }
  counts.forEach((lane, row) => {
    const most = Math.max(...lane);
    context.fillStyle = LANES[row].color;
    context.globalAlpha = 0.07;
    context.fillRect(0, row * LANE_PIXELS, width, LANE_PIXELS - 2);
    lane.forEach((count, slot) => {
      context.globalAlpha = most > 4 ? 0.3 + (0.7 * count) / most : 1;
      if (count > 0) context.fillRect(Math.round((slot * width) / slots), row * LANE_PIXELS, MARK_PIXELS, LANE_PIXELS - 2);
    });
  });
  drawRuler(context, range);
}

/** The events that a pointer at this pixel is on, the nearest first. */
export function eventsAt(events: readonly RecordedEvent[], { from, span, width }: TimeRange, x: number, y: number): RecordedEvent[] {
  const [time, reach, lane] = [from + (x / width) * span, (REACH_PIXELS / width) * span, Math.floor(y / LANE_PIXELS)];
  const near = between(events, time - reach, time + reach).filter((event) => laneOf(event) === lane);
  return near.sort((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time));
}
