// The latest notice, low in a headset's view, since the page's own text cannot be seen there.

import { Group } from 'three';
import { Label } from './label.js';

const MILLISECONDS = 3000;

export class Caption extends Group {
  #label?: Label;
  #unshown?: string;
  #until = 0;

  constructor() {
    super();
    this.name = 'caption';
    this.position.set(0, -0.4, -1.2);
    this.scale.setScalar(0.6);
  }

  show(text: string): void {
    this.#unshown = text;
    this.#until = performance.now() + MILLISECONDS;
  }

  update(inHeadset: boolean): void {
    this.visible = inHeadset && performance.now() < this.#until;
    if (!this.visible || this.#unshown === undefined) return;
    this.#label?.removeFromParent().dispose();
    this.#label = new Label(this.#unshown);
    this.#unshown = undefined;
    // What the user works on is nearer than the caption, and would hide it.
    this.#label.material.depthTest = false;
    this.add(this.#label);
  }
}
