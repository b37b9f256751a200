// Keeps the latest of the solver's predictions, and what is drawn of them.

import type { RoomEvents } from '../events.js';
import { Drawing, type Override } from '../interpolate/drawing.js';
import type { Interpolated } from '../interpolate/interpolation.js';
import { distance } from '../math.js';
import type { RoomState } from '../room-state.js';
import type { View, You } from '../types.js';
import { newTouches, OwnBody } from './own-body.js';
import { MAX_EASED_MACHINE, OwnObjects } from './own-objects.js';
import { movedYou, Prediction } from './prediction.js';
import { SharedObjects } from './shared-objects.js';
import type { Frame, Reconciliation, Solver } from './solver.js';

// An input that came late is predicted again in a later tick, and among machines that rounds differently.
const ROUNDING = 1e-4;
// Your predicted time goes on only with input. After this many seconds with none, machines are drawn as others see them.
const IDLE = 0.25;

export class Predictor {
  corrections = 0;
  lastCorrection = 0;
  following = false;
  readonly #body = new OwnBody();
  #drawing!: Drawing;
  #objects!: OwnObjects;
  #shared!: SharedObjects;
  #latest?: Prediction;
  #steppedAt = -Infinity;
  /** Of the latest state, on the server's clock. */
  #timestamp = 0;
  /** The solver has had a state on this connection, and so can predict. */
  #started = false;
  /** The last frame, if that was only shown. */
  #unsentFrame?: Frame;

  constructor(private readonly room: RoomState) {}

  /** Absent until the first state, and for good where nothing is predicted. */
  get you(): You | undefined {
    return this.#latest?.you;
  }

  get prediction(): Prediction | undefined {
    return this.#latest;
  }

  blink(now: number): void {
    this.#body.blink(now);
  }

  /** A new connection counts inputs and time afresh. What was shown meanwhile is its first input, unless that will `recenter`. */
  restart(solver: Solver, recenter: boolean, anotherScene: boolean): void {
    if (anotherScene || !solver.hasScene) this.#latest = undefined;
    this.#drawing = new Drawing();
    this.#objects = new OwnObjects(this.room, this.#drawing);
    this.#shared = new SharedObjects(this.room.objects);
    this.#unsentFrame &&= recenter ? undefined : { ...this.#unsentFrame, seq: 1 };
    this.#started = false;
  }

  /** The solver has taken a frame. Returns the contacts that began in it. */
  stepped(solver: Solver, frame: Frame, sent: boolean, now: number): RoomEvents['touch'][] {
    const before = this.#latest;
    if (!before) return [];
    const after = (this.#latest = new Prediction(solver.view(), this.room.objects));
    this.#unsentFrame = sent ? undefined : frame;
    this.#steppedAt = now;
    this.#body.stepped(before.carriedTo(after), after.you, frame.teleport !== undefined, now);
    this.#objects.update(after, false, false, now);
    return newTouches(before.you, after.you);
  }

  /** The solver has taken a state of this time, which covers the inputs up to `seq`. */
  confirmed(solver: Solver, { corrected, replayed, following = false }: Reconciliation, seq: number, timestamp: number, now: number): void {
    const moved = replayed ? this.#reconcile(solver, now) : 0;
    this.following = following;
    if (corrected || (moved > 0 && !following)) this.corrections++;
    if (moved > 0 && !following) this.lastCorrection = moved;
    this.#objects.confirm(seq, (this.#timestamp = timestamp));
  }

  /** The solver has taken a change to an object. */
  edited(solver: Solver, id: number, now: number): void {
    if (this.#started) this.#reconcile(solver, now);
    if (!this.#latest?.isMachine(id)) this.#objects.forget(id);
  }

  /** With no prediction, your body is the `confirmed` one. */
  view(confirmed: You, interpolated: Interpolated & { time: number }, now: number): View {
    const [drawing, latest] = [this.#drawing, this.#latest];
    const stairOffset = this.#body.stairOffset(now);
    this.#objects.advance(interpolated.time);
    const shared: Override = (id, placed) => this.#shared.draw(id, placed, latest!, drawing.poseOf, interpolated.time > this.#timestamp, now);
    const overridden = this.#objects.ids.concat(latest?.state.shared.map(({ id }) => id) ?? []);
    const others = drawing.draw(interpolated, now, latest && ((id, placed) => this.#objects.draw(id, shared(id, placed), stairOffset, now)), overridden);
    const eased = this.#body.view(latest?.you ?? confirmed, now);
    const shift = drawing.shiftOf('you', { carrier: eased.ground, frame: latest ? latest.frame : this.room.objects.get(eased.ground ?? 0)?.pose }, eased.feet);
    const you = shift ? movedYou(eased, shift) : eased;
    const { origin, yaw, fade, grounded, climbing = false, bump } = you;
    return { rig: { origin, yaw }, fade, grounded, climbing, bump, you: drawing.withHands('you', you), ...others };
  }

  /** Returns by how far the prediction has changed. */
  #reconcile(solver: Solver, now: number): number {
    if (this.#unsentFrame) solver.frame(this.#unsentFrame, 0, false);
    const [before, after] = [this.#latest, new Prediction(solver.view(), this.room.objects)];
    [this.#latest, this.#started] = [after, true];
    this.#objects.update(after, true, now - this.#steppedAt > IDLE, now);
    if (!before) return 0;
    this.#body.reconciled(before.carriedTo(after), after.you, now);
    if (distance(before.you.head, after.you.head) > MAX_EASED_MACHINE) this.#body.blink(now);
    const moved = before.displacement(after);
    return moved < ROUNDING && (before.frame || before.you.left?.on || before.you.right?.on || after.state.machines.length > 0) ? 0 : moved;
  }
}
