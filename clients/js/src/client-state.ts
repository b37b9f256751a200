// The room as one client knows it: the server's messages and your own frames go in, and views come out.

import { clock } from './clock.js';
import type { RoomEvents } from './events.js';
import { Interpolation } from './interpolate/interpolation.js';
import { selfIn, type Handshake } from './net/handshake.js';
import { SPECTATOR, type EventMessage } from './net/messages.js';
import { Pointing } from './pointing/pointing.js';
import type { PredictedRoom } from './pointing/targets.js';
import { checkInput, Inputs, MAX_DT } from './predict/inputs.js';
import { Predictor } from './predict/predictor.js';
import type { Solver } from './predict/solver.js';
import { UnconfirmedGrasps } from './predict/unconfirmed-grasps.js';
import { RoomState, type RoomChanges } from './room-state.js';
import type { Aim, Input, Scene, Stats, User, View } from './types.js';

// After longer than this away, the user may have gone anywhere in their own room meanwhile.
const LONG_ABSENCE = 2;

export class ClientState {
  readonly roomState = new RoomState();
  // Each connection sets these, and the first has done so before `connect` hands the room out.
  self: User = { id: 0, name: '', role: 'spectator' };
  solver!: Solver;
  sceneUrl!: URL;
  you = SPECTATOR;
  tick = 0;
  /** Pointers do nothing until this is known. */
  walk?: Scene['walk'];
  #interpolation!: Interpolation;
  readonly #inputs = new Inputs();
  readonly #predictor = new Predictor(this.roomState);
  readonly #pointing = new Pointing();
  readonly #grasps = new UnconfirmedGrasps();
  #lastStateAt: number;
  #lastFrameAt = Infinity;

  /** With `returning`, the user was in the room before this client was. */
  constructor(returning: boolean) {
    this.#lastStateAt = returning ? -Infinity : Infinity;
  }

  get seq(): number {
    return this.#inputs.seq;
  }

  get aims(): readonly Aim[] {
    return this.#pointing.aims;
  }

  get stats(): Pick<Stats, 'delay' | 'inputLag' | 'corrections' | 'lastCorrection' | 'following'> {
    const { corrections, lastCorrection, following } = this.#predictor;
    return { delay: this.#interpolation.delay, inputLag: this.#inputs.lag(clock()), corrections, lastCorrection, following };
  }

  /** Starts on a new connection, or on another scene. */
  applyWelcome({ welcome, solver }: Handshake, sceneUrl: URL, resumed: boolean, anotherScene: boolean): RoomChanges {
    const changes = this.roomState.applyWelcome(welcome, sceneUrl, resumed, anotherScene);
    if (anotherScene) this.walk = undefined;
    solver.start(welcome, welcome.solver.objects);
    [this.self, this.solver, this.sceneUrl, this.tick] = [selfIn(welcome), solver, sceneUrl, 0];
    this.#interpolation = new Interpolation(welcome);
    this.#predictor.restart(solver, this.#longAway, anotherScene);
    this.#grasps.clear();
    this.#inputs.restart(this.#longAway);
    return changes;
  }

  /** States are about to come again, from a room that dropped the inputs that it had not answered. */
  unpause(): void {
    this.#inputs.dropInFlight(this.#longAway);
    this.#interpolation.bridge();
  }

  /** Predicts a frame. There is a `message` to send only with `canSend`, and not for every frame. */
  frame(input: Input, canSend: boolean): { message?: Uint8Array; touches: RoomEvents['touch'][] } {
    const now = clock();
    checkInput(input);
    // While nothing can be sent a gesture waits, since one with a piece missing would drop or fling things.
    const dt = canSend ? Math.min(input.dt ?? Math.max(now - this.#lastFrameAt, 0), MAX_DT) : 0;
    this.#lastFrameAt = now;
    const pointed = this.#pointing.apply(input, dt, this.#predictedRoom);
    const { frame, sent } = this.#inputs.next(pointed, now, canSend);
    if (frame.teleport && pointed.teleport !== input.teleport) this.#predictor.blink(now);
    const message = this.solver.frame(frame, this.tick, sent);
    const before = this.#predictor.you;
    const touches = this.#predictor.stepped(this.solver, frame, sent, now);
    this.#grasps.stepped(before, this.#predictor.you, frame.seq);
    this.#inputs.syncRig(this.#predictor.you ?? this.you);
    return { message: sent ? message : undefined, touches };
  }

  view(): View {
    const now = clock();
    return this.#predictor.view(this.you, this.#interpolation.view(now), now);
  }

  applyState(packed: Uint8Array): void {
    const now = (this.#lastStateAt = clock());
    const [state, reconciliation] = this.solver.receive(packed);
    this.tick = state.tick;
    this.you = { ...SPECTATOR, ...state.you };
    const { users, objects } = this.roomState.applyState(state);
    const timestamp = this.#interpolation.add(state.tick, users, objects, now, state.you.ground);
    this.#predictor.confirmed(this.solver, reconciliation, state.you.seq, timestamp, now);
    this.#inputs.confirm(state.you.seq);
    // Before a connection's first input, the prediction may be of a frame that was only shown.
    this.#inputs.syncRig((this.seq && this.#predictor.you) || this.you);
  }

  /** The grasps that were predicted, and that the last state shows another user to have won. */
  lostGrasps(): RoomEvents['refused'][] {
    return this.#grasps.lost(this.you.seq, this.roomState.objects, this.self.id, this.tick);
  }

  /** Returns who and what came or went with it. */
  applyEvent(event: EventMessage): Partial<RoomChanges> {
    this.#grasps.applyEvent(event, this.self.id);
    if (event.solver) {
      this.solver.edit(event.solver);
      this.#predictor.edited(this.solver, event.object ?? 0, clock());
    }
    if (event.kind === 'join' && event.user === this.self.id) return {};
    const changes = this.roomState.applyEvent(event, this.sceneUrl);
    for (const object of changes.added ?? []) this.#interpolation.addObject(object);
    for (const { id } of changes.removed ?? []) this.#interpolation.removeObject(id);
    for (const { id } of changes.left ?? []) {
      this.#interpolation.removeUser(id);
      this.solver.forget(id);
    }
    return changes;
  }

  get #predictedRoom(): PredictedRoom | undefined {
    const { solver, walk, roomState: { objects, sockets, strength } } = this;
    const { prediction } = this.#predictor;
    if (!prediction || !walk) return undefined;
    const { you, poseOf, valueOf } = prediction;
    return { solver, you, walk, objects, sockets, strength, poseOf, valueOf, inputs: { sent: this.seq, applied: this.you.seq } };
  }

  get #longAway(): boolean {
    return clock() - this.#lastStateAt > LONG_ABSENCE;
  }
}
