// The page's recording badge again, high in a headset's view, where nothing hides it.

import { Label } from 'holdfast-client/three';

export function createRecordingBadge(): Label {
  const sprite = Object.assign(new Label('● Recording'), { name: 'recording', renderOrder: 2 });
  sprite.material.color.set('#ff6b5c');
  sprite.material.depthTest = false;
  sprite.position.set(0, 0.4, -1.2);
  return sprite;
}
