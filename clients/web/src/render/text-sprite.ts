// A line of text in the world that can change, and that nothing hides.

import { Label } from 'holdfast-client/three';
import { Group } from 'three';

const MAX_WIDTH = 2.2;

export class TextSprite extends Group {
  #label?: Label;
  #text = '';

  /** `anchor` is the part of its width that is left of its position. */
  constructor(private readonly anchor = 0.5) {
    super();
  }

  get text(): string {
    return this.#text;
  }

  write(text: string): void {
    if (text === this.#text) return;
    this.#text = text;
    this.#label?.removeFromParent().dispose();
    this.#label = undefined;
    if (!text) return;
    this.#label = new Label(text, MAX_WIDTH);
    this.#label.center.x = this.anchor;
    this.#label.material.depthTest = false;
    this.#label.renderOrder = 2;
    this.add(this.#label);
  }
}
