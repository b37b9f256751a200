// The room as one client knows it: the server's messages and your own frames go in, and views come out.

import { selfIn, type Arrival } from './net/handshake.js';
import { clock } from './clock.js';
import { Contents, type Turnover } from './room-state.js';
import type { RoomEvents } from './events.js';
import { checkInput, Inputs, MAX_DT } from './predict/inputs.js';
import { Interpolation, viewOf } from './interpolate/interpolation.js';
import { Pointing } from './pointing/pointing.js';
import type { Surroundings } from './pointing/targets.js';
import { Prediction } from './predict/prediction.js';
import type { Solver } from './predict/solver.js';
import type { Aim, Input, Scene, Stats, User, View } from './types.js';
import { UnconfirmedGrasps } from './predict/unconfirmed-grasps.js';
import { BODILESS, type EventMessage } from './net/messages.js';

// After longer than this away, the user may have gone anywhere in their own room meanwhile.
const LONG_ABSENCE = 2;

export class Mirror {
  readonly contents = new Contents();
  // Each link sets these, and the first has done so before `connect` hands the room out.
  self: User = { id: 0, name: '', role: 'spectator' };
  solver!: Solver;
  sceneUrl!: URL;
  you = BODILESS;
  tick = 0;
  /** Pointers do nothing until this is known. */
  walk?: Scene['walk'];
  #interpolation!: Interpolation;
  readonly #inputs = new Inputs();
  readonly #prediction = new Prediction(this.contents.objects, this.contents.sockets);
  readonly #pointing = new Pointing();
  readonly #grasps = new UnconfirmedGrasps();
  #heardAt: number;
  #framedAt = Infinity;

  /** With `returning`, the user was in the room before this client was. */
  constructor(returning: boolean) {
    this.#heardAt = returning ? -Infinity : Infinity;
  }

  get seq(): number {
    return this.#inputs.seq;
  }

  get aims(): readonly Aim[] {
    return this.#pointing.aims;
  }

  get stats(): Pick<Stats, 'delay' | 'inputLag' | 'corrections' | 'lastCorrection'> {
    const { corrections, lastCorrection } = this.#prediction;
    return { delay: this.#interpolation.delay, inputLag: this.#inputs.lag(clock()), corrections, lastCorrection };
  }

  /** Starts on a new link. */
  enter({ welcome, solver }: Arrival, sceneUrl: URL, resumed: boolean): Turnover {
    const turnover = this.contents.enter(welcome, sceneUrl, resumed);
    solver.start(welcome, welcome.solver.objects);
    [this.self, this.solver, this.sceneUrl, this.tick] = [selfIn(welcome), solver, sceneUrl, 0];
    this.#interpolation = new Interpolation(welcome);
    this.#prediction.restart(solver);
    this.#grasps.clear();
    this.#inputs.restart(this.#longAway);
    return turnover;
  }

  /** States are about to come again, from a room that dropped the inputs that it had not answered. */
  unpause(): void {
    this.#inputs.writeOff(this.#longAway);
    this.#interpolation.bridge();
  }

  /** Predicts a frame. There is a `message` to send only if the server is `listening`, and not for every frame. */
  frame(input: Input, listening: boolean): { message?: Uint8Array; touches: RoomEvents['touch'][] } {
    const now = clock();
    checkInput(input);
    // With nobody listening a gesture waits, since one with a piece missing would drop or fling things.
    const dt = listening ? Math.min(input.dt ?? Math.max(now - this.#framedAt, 0), MAX_DT) : 0;
    this.#framedAt = now;
    const pointed = this.#pointing.apply(input, dt, this.#surroundings);
    const { frame, sent } = this.#inputs.next(pointed, now, listening);
    if (frame.teleport && pointed.teleport !== input.teleport) this.#prediction.blink(now);
    const message = this.solver.frame(frame, this.tick, sent);
    const before = this.#prediction.you;
    const touches = this.#prediction.stepped(this.solver, frame, sent, now);
    this.#grasps.stepped(before, this.#prediction.you, frame.seq);
    this.#inputs.follow(this.#prediction.you ?? this.you);
    return { message: sent ? message : undefined, touches };
  }

  view(): View {
    const now = clock();
    const played = this.#interpolation.view(now);
    return { ...this.#prediction.view(this.you, played, now), ...viewOf(played) };
  }

  state(packed: Uint8Array): void {
    const now = (this.#heardAt = clock());
    const [state, verdict] = this.solver.receive(packed);
    this.tick = state.tick;
    this.you = { ...BODILESS, ...state.you };
    const { users, objects } = this.contents.apply(state);
    const stamp = this.#interpolation.add(state.tick, users, objects, now);
    this.#prediction.confirmed(this.solver, verdict, state.you.seq, stamp, now);
    this.#inputs.confirm(state.you.seq);
    this.#inputs.follow(this.#prediction.you ?? this.you);
  }

  /** The grasps that were predicted, and that the last state shows another user to have won. */
  lostGrasps(): RoomEvents['refused'][] {
    return this.#grasps.lost(this.you.seq, this.contents.objects, this.self.id, this.tick);
  }

  /** Returns who and what came or went with it. */
  event(event: EventMessage): Partial<Turnover> {
    this.#grasps.hear(event, this.self.id);
    if (event.solver) {
      this.solver.edit(event.solver);
      this.#prediction.edited(this.solver, event.object ?? 0, clock());
    }
    if (event.kind === 'join' && event.user === this.self.id) return {};
    const turnover = this.contents.hear(event, this.sceneUrl);
    for (const object of turnover.added ?? []) this.#interpolation.addObject(object);
    for (const { id } of turnover.removed ?? []) this.#interpolation.removeObject(id);
    for (const { id } of turnover.left ?? []) {
      this.#interpolation.removeUser(id);
      this.solver.forget(id);
    }
    return turnover;
  }

  get #surroundings(): Surroundings | undefined {
    const { solver, walk, contents: { objects, sockets } } = this;
    const { you } = this.#prediction;
    return you && walk && { solver, you, walk, objects, sockets, poseOf: (object) => this.#prediction.poseOf(object) };
  }

  get #longAway(): boolean {
    return clock() - this.#heardAt > LONG_ABSENCE;
  }
}
