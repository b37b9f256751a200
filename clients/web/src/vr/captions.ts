// What the page says, repeated in a headset's view, since the page cannot be seen there.

import { Label } from 'holdfast-client/three';
import { Group } from 'three';
import type { Hud } from '../page/hud.js';
import { TextSprite } from '../render/text-sprite.js';

const MILLISECONDS = 3000;

/** The page's warning, or its latest notice. */
export class Caption extends Group {
  readonly #sprite = new TextSprite();
  #notice = '';
  #until = 0;

  constructor(private readonly hud: Hud) {
    super();
    this.name = 'caption';
    this.position.set(0, -0.4, -1.2);
    this.scale.setScalar(0.6);
    this.add(this.#sprite);
    hud.onNotice = (text) => {
      this.#notice = text;
      this.#until = performance.now() + MILLISECONDS;
    };
  }

  /** `otherwise` is shown while there is nothing else to say. */
  update(inHeadset: boolean, otherwise: string): void {
    const text = this.hud.warning || (performance.now() < this.#until ? this.#notice : otherwise);
    this.visible = inHeadset && text !== '';
    if (this.visible) this.#sprite.write(text);
  }
}

export function createRecordingBadge(): Label {
  const sprite = Object.assign(new Label('● Recording'), { name: 'recording', renderOrder: 2 });
  sprite.material.color.set('#ff6b5c');
  sprite.material.depthTest = false;
  sprite.position.set(0, 0.4, -1.2);
  return sprite;
}
