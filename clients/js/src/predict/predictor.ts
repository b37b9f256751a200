// Keeps the latest of the solver's predictions, and what is drawn of them.

import type { RoomEvents } from '../events.js';
import type { Interpolated } from '../interpolate/interpolation.js';
import type { Pose, RoomObject, Socket, View, You } from '../types.js';
import { maxDisplacement, newTouches, OwnBody } from './own-body.js';
import { OwnObjects } from './own-objects.js';
import type { Frame, PredictedState, Reconciliation, Solver } from './solver.js';

export class Predictor {
  corrections = 0;
  lastCorrection = 0;
  readonly #body = new OwnBody();
  #objects!: OwnObjects;
  #latest?: PredictedState;
  /** The solver has had a state on this connection, and so can predict. */
  #started = false;
  /** The last frame, if that was only shown. */
  #unsentFrame?: Frame;

  constructor(
    private readonly objects: ReadonlyMap<number, RoomObject>,
    private readonly sockets: ReadonlyMap<string, Socket>,
  ) {}

  /** Absent until the first state, and for good where nothing is predicted. */
  get you(): You | undefined {
    return this.#latest?.you;
  }

  /** Where an object is for your own hands. */
  poseOf({ id, pose }: RoomObject): Pose {
    return this.#latest?.objects.find((object) => object.id === id)?.pose ?? pose;
  }

  blink(now: number): void {
    this.#body.blink(now);
  }

  /** A new connection counts inputs and time afresh. What was shown meanwhile is its first input, unless that will `recenter`. */
  restart(solver: Solver, recenter: boolean): void {
    if (!solver.hasScene) this.#latest = undefined;
    this.#objects = new OwnObjects(this.objects, this.sockets);
    this.#unsentFrame &&= recenter ? undefined : { ...this.#unsentFrame, seq: 1 };
    this.#started = false;
  }

  /** The solver has taken a frame. Returns the contacts that began in it. */
  stepped(solver: Solver, frame: Frame, sent: boolean, now: number): RoomEvents['touch'][] {
    const before = this.#latest;
    if (!before) return [];
    const after = (this.#latest = solver.view());
    this.#unsentFrame = sent ? undefined : frame;
    this.#body.stepped(before.you, after.you, frame.teleport !== undefined, now);
    this.#objects.update(after, false, now);
    return newTouches(before.you, after.you);
  }

  /** The solver has taken a state of this time, which covers the inputs up to `seq`. */
  confirmed(solver: Solver, { corrected, replayed }: Reconciliation, seq: number, timestamp: number, now: number): void {
    const moved = replayed ? this.#reconcile(solver, now) : 0;
    if (corrected || moved > 0) this.corrections++;
    if (moved > 0) this.lastCorrection = moved;
    this.#objects.confirm(seq, timestamp);
  }

  /** The solver has taken a change to an object. */
  edited(solver: Solver, id: number, now: number): void {
    if (this.#started) this.#reconcile(solver, now);
    this.#objects.forget(id);
  }

  /** Your own part of a view, falling back on the `confirmed` state. Your objects go into `interpolated`. */
  view(confirmed: You, interpolated: Interpolated, now: number): Omit<View, 'users' | 'objects' | 'values'> {
    this.#objects.draw(interpolated, this.#body.stairOffset(now), now);
    return this.#body.view(this.you ?? confirmed, now);
  }

  /** Returns by how far the prediction has changed. */
  #reconcile(solver: Solver, now: number): number {
    if (this.#unsentFrame) solver.frame(this.#unsentFrame, 0, false);
    const [before, after] = [this.#latest, solver.view()];
    [this.#latest, this.#started] = [after, true];
    this.#objects.update(after, true, now);
    if (before) this.#body.reconciled(before.you, after.you, now);
    return before ? maxDisplacement(before, after) : 0;
  }
}
