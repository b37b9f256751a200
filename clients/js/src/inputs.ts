// Turns the application's frames into the protocol's numbered, timed inputs.

import { HoldfastError } from './error.js';
import type { Input, You } from './types.js';
import type { InputMessage } from './wire.js';

// The server charges at least MIN_DT for an input, so sending faster would overflow its queue.
const MIN_DT = 1 / 240;
const MAX_DT = 0.1;
// On a stalled link, stop well before the five seconds of waiting inputs that end a connection.
const MAX_SECONDS_IN_FLIGHT = 2;

function checkNumbers(name: string, values: readonly number[] | undefined, count: number): void {
  if (Array.isArray(values) && values.length === count && values.every(Number.isFinite)) return;
  const expected = count === 1 ? 'a finite number' : `an array of ${count} finite numbers`;
  throw new HoldfastError('bad_input', `input.${name} must be ${expected}`);
}

function check(input: Input): void {
  checkNumbers('head', input.head, 7);
  checkNumbers('turn', [input.turn ?? 0], 1);
  if (input.move) checkNumbers('move', input.move, 2);
  if (input.teleport) checkNumbers('teleport', input.teleport, 3);
  for (const side of ['left', 'right'] as const) {
    const hand = input[side];
    if (!hand) continue;
    if ('grip' in hand) {
      checkNumbers(`${side}.grip`, hand.grip, 7);
      checkNumbers(`${side}.squeeze`, [hand.squeeze], 1);
      checkNumbers(`${side}.trigger`, [hand.trigger], 1);
    } else {
      checkNumbers(`${side}.joints`, hand.joints, 75);
      if (hand.radii) checkNumbers(`${side}.radii`, hand.radii, 25);
    }
  }
}

export class Inputs {
  #seq = 0;
  #sentAt = -Infinity;
  #inFlight: { seq: number; dt: number; sentAt: number }[] = [];
  /** What happens only once, from frames that were not sent. */
  #owed: Pick<Input, 'turn' | 'teleport' | 'recenter'> = {};
  #yaw = 0;
  #epoch = 0;
  #lastTurn = 0;

  get seq(): number {
    return this.#seq;
  }

  /** The message for this frame, or nothing if the frame has to be merged into a later one. */
  next(input: Input, now: number): InputMessage | undefined {
    check(input);
    const turn = (this.#owed.turn ?? 0) + (input.turn ?? 0);
    const teleport = input.teleport ?? this.#owed.teleport;
    const recenter = input.recenter || this.#owed.recenter;
    const waiting = this.#inFlight.reduce((sum, { dt }) => sum + dt, 0);
    if (now - this.#sentAt < MIN_DT || waiting > MAX_SECONDS_IN_FLIGHT) {
      this.#owed = { turn, teleport, recenter };
      return undefined;
    }

    const seq = ++this.#seq;
    const dt = seq === 1 ? MIN_DT : Math.min(now - this.#sentAt, MAX_DT);
    this.#owed = {};
    this.#sentAt = now;
    this.#inFlight.push({ seq, dt, sentAt: now });
    if (turn !== 0) {
      this.#yaw = (this.#yaw + turn) % (2 * Math.PI);
      this.#lastTurn = seq;
    }
    const { head, left, right, move } = input;
    const yaw = turn === 0 ? undefined : this.#yaw;
    return { type: 'input', seq, dt, epoch: this.#epoch, head, left, right, move, yaw, teleport, recenter };
  }

  /** Takes in a state. Returns when the newest input that it covers was sent, unless it covers no new one. */
  confirm(you: You): number | undefined {
    if (you.seq >= this.#lastTurn || you.epoch !== this.#epoch) this.#yaw = you.yaw;
    this.#epoch = you.epoch;
    const covered = this.#inFlight.find(({ seq }) => seq === you.seq);
    this.#inFlight = this.#inFlight.filter(({ seq }) => seq > you.seq);
    return covered?.sentAt;
  }
}
