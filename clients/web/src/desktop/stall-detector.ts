// Tells when a jointed object has stopped moving, by the server's word and not just the prediction's.

import type { Arms } from './arms.js';

export class Headway {
  #seconds = 0;
  /** The input that the server has to have applied, once it has been still for long enough. */
  #awaited?: number;

  /** A change of under `least` from `value` is no movement. */
  constructor(
    private readonly arms: Arms,
    private readonly least: number,
    private value: number,
  ) {}

  /** Call it in each step. True once the server has seen the value stand for `seconds`. */
  stillFor(value: number, seconds: number): boolean {
    const { room, dt } = this.arms;
    if (Math.abs(value - this.value) > this.least) [this.value, this.#seconds] = [value, 0];
    this.#seconds += dt;
    // A new link counts its inputs from 1 again.
    this.#awaited = this.#seconds > seconds ? Math.min(this.#awaited ?? Infinity, room.seq) : undefined;
    return this.#awaited !== undefined && room.you.seq >= this.#awaited;
  }
}
