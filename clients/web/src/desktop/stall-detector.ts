// Tells when a jointed object has stopped moving, in the server's state and not just in the prediction.

import type { Arms } from './arms.js';

export class StallDetector {
  #seconds = 0;
  /** The input that the server has to have applied, once it has been still for long enough. */
  #awaited?: number;

  /** A change of under `threshold` from `value` is no movement. */
  constructor(
    private readonly arms: Arms,
    private readonly threshold: number,
    private value: number,
  ) {}

  /** Call it in each step. True once the server has seen the value stand for `seconds`. */
  stillFor(value: number, seconds: number): boolean {
    const { room, dt } = this.arms;
    if (Math.abs(value - this.value) > this.threshold) [this.value, this.#seconds] = [value, 0];
    this.#seconds += dt;
    // A new connection counts its inputs from 1 again.
    this.#awaited = this.#seconds > seconds ? Math.min(this.#awaited ?? Infinity, room.seq) : undefined;
    return this.#awaited !== undefined && room.you.seq >= this.#awaited;
  }
}
