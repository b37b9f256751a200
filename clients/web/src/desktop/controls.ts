// The keyboard and the mouse. Keys are read by position, so WASD is in the same place on any layout.

import { MathUtils } from 'three';
import { isForPage } from '../page/input.js';

const RADIANS_PER_PIXEL = 0.0025;
const KEY_TURN_SPEED = 1.6;
const MAX_PITCH = 1.5;
// A press that moves farther than this many pixels was a drag, not a click.
export const CLICK_SLOP = 6;
const RIGHT_BUTTON = 2;

export interface Actions {
  use(): void;
  /** The second thing that can be done: a throw, or working a joint the other way. */
  useOtherwise(): void;
}

export class Controls {
  yaw = 0;
  pitch = 0;
  /** While this is false, keys count as up and the mouse as still. */
  enabled = true;
  readonly #down = new Set<string>();
  #lock: 'untried' | 'works' | 'refused' = 'untried';
  #dragged = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly actions?: Actions,
  ) {
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener('keyup', ({ code }) => this.#down.delete(code));
    // A key that is let go in another window sends no event here.
    addEventListener('blur', () => this.#down.clear());
    canvas.addEventListener('pointerdown', () => (this.#dragged = 0));
    canvas.addEventListener('mousedown', ({ button }) => this.enabled && button === RIGHT_BUTTON && actions?.useOtherwise());
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    canvas.addEventListener('pointermove', (event) => this.#move(event));
    canvas.addEventListener('click', ({ button }) => this.enabled && button !== RIGHT_BUTTON && this.#click());
    document.addEventListener('pointerlockchange', () => (this.#lock = 'works'));
    // Browsers also refuse for a moment after Esc, which says nothing about the next try.
    document.addEventListener('pointerlockerror', () => this.#lock === 'untried' && (this.#lock = 'refused'));
  }

  get running(): boolean {
    return this.#down.has('ShiftLeft') || this.#down.has('ShiftRight');
  }

  get crouching(): boolean {
    return this.enabled && this.#down.has('KeyC');
  }

  /** Upward, for flying: -1, 0 or 1. */
  get rise(): number {
    return this.#axis('KeyQ', 'KeyE');
  }

  /** Toward the right and toward the back, each -1, 0 or 1. */
  get direction(): [x: number, z: number] {
    return [this.#axis('KeyA', 'KeyD'), this.#axis('KeyW', 'KeyS')];
  }

  /** Lets the arrow keys act for `dt` seconds. */
  step(dt: number): void {
    const angle = KEY_TURN_SPEED * dt;
    this.#look(this.#axis('ArrowLeft', 'ArrowRight') * angle, this.#axis('ArrowUp', 'ArrowDown') * angle);
  }

  get #locked(): boolean {
    return document.pointerLockElement === this.canvas;
  }

  #axis(negative: string, positive: string): number {
    return this.enabled ? Number(this.#down.has(positive)) - Number(this.#down.has(negative)) : 0;
  }

  #look(right: number, down: number): void {
    this.yaw -= right;
    this.pitch = MathUtils.clamp(this.pitch - down, -MAX_PITCH, MAX_PITCH);
  }

  #press(event: KeyboardEvent): void {
    if (!isForPage(event)) return;
    const { code, repeat } = event;
    this.#down.add(code);
    if (repeat || !this.enabled) return;
    if (code === 'KeyE') this.actions?.use();
    if (code === 'KeyQ') this.actions?.useOtherwise();
  }

  // Dragging looks around too, for wherever the pointer cannot be locked.
  #move({ movementX, movementY, buttons }: PointerEvent): void {
    if (!this.enabled || (!this.#locked && buttons === 0)) return;
    this.#dragged += Math.hypot(movementX, movementY);
    this.#look(movementX * RADIANS_PER_PIXEL, movementY * RADIANS_PER_PIXEL);
  }

  #click(): void {
    if (this.#locked) return this.actions?.use();
    if (this.#dragged > CLICK_SLOP) return;
    if (!this.canvas.requestPointerLock || this.#lock === 'refused') this.actions?.use();
    // A refusal is also an event, which is handled above.
    Promise.resolve(this.canvas.requestPointerLock?.()).catch(() => undefined);
  }
}
