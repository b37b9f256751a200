// Turns the application's frames into the protocol's numbered, timed inputs.

import { HoldfastError } from '../error.js';
import { headingOf, SIDES } from '../math.js';
import type { Input, You } from '../types.js';
import type { Frame } from './solver.js';

// The server charges at least MIN_DT for an input, so sending faster would overflow its queue.
const MIN_DT = 1 / 240;
export const MAX_DT = 0.1;
// On a stalled connection the body stops after this long, since what never arrives has to be undone.
const MAX_SECONDS_IN_FLIGHT = 2;

// Radians: no turn to speak of, but a change to a 32-bit yaw.
const MIN_TURN = 1e-6;

// The protocol's limits, in tracking space and in the world.
const MAX_NUMBER = 1e6;
export const MAX_IN_WORLD = 1e12;

export function checkNumbers(name: string, values: readonly number[] | undefined, count: number, limit = MAX_NUMBER): void {
  const fits = (value: number) => Number.isFinite(value) && Math.abs(value) <= limit;
  if (Array.isArray(values) && values.length === count && values.every(fits)) return;
  const expected = count === 1 ? 'a finite number' : `an array of ${count} finite numbers`;
  throw new HoldfastError('bad_input', `${name} must be ${expected}, within ${limit} of zero`);
}

export function checkInput(input: Input): void {
  checkNumbers('input.head', input.head, 7);
  checkNumbers('input.turn', [input.turn ?? 0], 1);
  if (input.dt !== undefined && !(input.dt >= 0)) throw new HoldfastError('bad_input', 'input.dt must be a number of seconds, 0 or more');
  if (input.move) checkNumbers('input.move', input.move, 2);
  if (input.teleport) checkNumbers('input.teleport', input.teleport, 3, MAX_IN_WORLD);
  for (const { ray, grip } of input.pointers ?? []) {
    checkNumbers('input.pointers[].ray', ray, 7);
    if (grip) checkNumbers('input.pointers[].grip', grip, 7);
  }
  for (const side of SIDES) {
    const hand = input[side];
    if (!hand) continue;
    if ('grip' in hand) {
      checkNumbers(`input.${side}.grip`, hand.grip, 7);
      checkNumbers(`input.${side}.squeeze`, [hand.squeeze], 1);
      checkNumbers(`input.${side}.trigger`, [hand.trigger], 1);
    } else {
      checkNumbers(`input.${side}.joints`, hand.joints, 75);
      if (hand.radii) checkNumbers(`input.${side}.radii`, hand.radii, 25);
    }
  }
}

export class Inputs {
  #seq = 0;
  #calledAt?: number;
  #inFlight: { seq: number; dt: number; sentAt: number }[] = [];
  /** Time, and what happens only once, from frames that were not sent. */
  #unsent: Pick<Input, 'dt' | 'turn' | 'teleport' | 'recenter'> = {};
  #yaw = 0;
  #epoch = 0;
  #lastTurn = 0;
  /** Of the head in tracking space: in the last frame, and in the last that was sent. */
  #heading?: number;
  #sentHeading?: number;

  get seq(): number {
    return this.#seq;
  }

  /** For how long the oldest unanswered input has been on its way. */
  lag(now: number): number {
    return now - (this.#inFlight.at(0)?.sentAt ?? now);
  }

  /** A new connection counts from 1 again. With `recenter`, wherever the head is by now counts as where it was. */
  restart(recenter: boolean): void {
    this.#seq = this.#lastTurn = 0;
    this.dropInFlight(recenter);
  }

  /** The inputs that are still unanswered never will be. */
  dropInFlight(recenter: boolean): void {
    this.#inFlight = [];
    this.#unsent = { turn: this.#unsent.turn, recenter: recenter || this.#unsent.recenter };
  }

  /** A frame that is not to be `sent` is merged into a later one, and can only be shown until then. */
  next(input: Input, now: number, canSend: boolean): { frame: Frame; sent: boolean } {
    const elapsed = (this.#unsent.dt ?? 0) + (input.dt ?? now - (this.#calledAt ?? now));
    this.#calledAt = now;
    const recenter = input.recenter || this.#unsent.recenter;
    const turn = this.#turn(input);
    const blocked = !canSend || this.#inFlight.reduce((sum, { dt }) => sum + dt, 0) > MAX_SECONDS_IN_FLIGHT;
    // A teleport that took effect seconds after it was asked for would come as a shock.
    const teleport = blocked ? undefined : (input.teleport ?? this.#unsent.teleport);
    const yaw = turn === 0 ? undefined : (this.#yaw + turn) % (2 * Math.PI);
    const { head, left, right, move } = input;
    const dt = Math.min(Math.max(elapsed, MIN_DT), MAX_DT);
    const frame = { seq: this.#seq + 1, dt, epoch: this.#epoch, head, left, right, move, yaw, teleport, recenter };

    if (blocked || (elapsed < MIN_DT - 1e-9 && this.#seq > 0)) {
      this.#unsent = { dt: blocked ? 0 : elapsed, turn, teleport, recenter };
      const fraction = blocked ? 0 : elapsed / dt;
      return { frame: { ...frame, move: move && [move[0] * fraction, move[1] * fraction] }, sent: false };
    }
    this.#unsent = {};
    this.#sentHeading = this.#heading;
    this.#inFlight.push({ seq: ++this.#seq, dt, sentAt: now });
    if (yaw !== undefined) [this.#yaw, this.#lastTurn] = [yaw, this.#seq];
    return { frame, sent: true };
  }

  /**
   * At a recentring the server keeps the heading of the last input that it had, unless the yaw changes.
   * The user has seen later frames than that one, so the turn that makes up for it is worked out here.
   */
  #turn({ head, turn = 0, recenter }: Input): number {
    const [before, heading] = [this.#heading, headingOf(head)];
    this.#heading = heading;
    const total = (this.#unsent.turn ?? 0) + turn + (recenter ? (before ?? heading) - heading : 0);
    const turnedSinceSent = this.#unsent.recenter && heading !== (this.#sentHeading ?? heading);
    return total === 0 && turnedSinceSent ? MIN_TURN : total;
  }

  /** The server has applied the inputs up to this one. */
  confirm(seq: number): void {
    this.#inFlight = this.#inFlight.filter((input) => input.seq > seq);
  }

  /** Takes the yaw and the epoch from the prediction, or else from the last state. */
  syncRig({ seq, epoch, yaw }: You): void {
    if (seq > this.#seq) return;
    if (seq >= this.#lastTurn || epoch !== this.#epoch) this.#yaw = yaw;
    this.#epoch = epoch;
  }
}
