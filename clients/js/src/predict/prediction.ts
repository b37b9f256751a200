// Keeps the latest of the solver's predictions, and what is drawn of them.

import type { RoomEvents } from '../events.js';
import type { Played } from '../interpolate/interpolation.js';
import { change, newTouches, OwnBody } from './own-body.js';
import { OwnObjects } from './own-objects.js';
import type { Frame, Predicted, Solver, Verdict } from './solver.js';
import type { Pose, RoomObject, Socket, View, You } from '../types.js';

export class Prediction {
  corrections = 0;
  lastCorrection = 0;
  readonly #body = new OwnBody();
  #objects!: OwnObjects;
  #latest?: Predicted;
  /** The solver has had a state on this link, and so can predict. */
  #started = false;
  /** The last frame, if that was only shown. */
  #glimpse?: Frame;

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

  /** A new link counts inputs and time afresh. */
  restart(solver: Solver): void {
    if (!solver.hasScene) this.#latest = undefined;
    this.#objects = new OwnObjects(this.objects, this.sockets);
    this.#glimpse = undefined;
    this.#started = false;
  }

  /** The solver has taken a frame. Returns the contacts that began in it. */
  stepped(solver: Solver, frame: Frame, sent: boolean, now: number): RoomEvents['touch'][] {
    const before = this.#latest;
    if (!before) return [];
    const after = (this.#latest = solver.view());
    this.#glimpse = sent ? undefined : frame;
    this.#body.stepped(before.you, after.you, frame.teleport !== undefined, now);
    this.#objects.update(after, false, now);
    return newTouches(before.you, after.you);
  }

  /** The solver has taken a state of this time, which covers the inputs up to `seq`. */
  confirmed(solver: Solver, { corrected, replayed }: Verdict, seq: number, stamp: number, now: number): void {
    const moved = replayed ? this.#revise(solver, now) : 0;
    if (corrected || moved > 0) this.corrections++;
    if (moved > 0) this.lastCorrection = moved;
    this.#objects.confirm(seq, stamp);
  }

  /** The solver has taken a change to an object. */
  edited(solver: Solver, id: number, now: number): void {
    if (this.#started) this.#revise(solver, now);
    this.#objects.forget(id);
  }

  /** Your own part of a view, falling back on what the server `told`. Your objects go into `played`. */
  view(told: You, played: Played, now: number): Omit<View, 'users' | 'objects' | 'values'> {
    this.#objects.draw(played, this.#body.lift(now), now);
    return this.#body.view(this.you ?? told, now);
  }

  /** Returns by how far the prediction has changed. */
  #revise(solver: Solver, now: number): number {
    if (this.#glimpse) solver.frame(this.#glimpse, 0, false);
    const [before, after] = [this.#latest, solver.view()];
    [this.#latest, this.#started] = [after, true];
    this.#objects.update(after, true, now);
    if (before) this.#body.revised(before.you, after.you, now);
    return before ? change(before, after) : 0;
  }
}
