// The page's recording badge again, high in a headset's view, where nothing hides it.

import { Label } from 'holdfast-client/three';

export function createRecordingSign(): Label {
  const sign = Object.assign(new Label('● Recording'), { name: 'recording', renderOrder: 2 });
  sign.material.color.set('#ff6b5c');
  sign.material.depthTest = false;
  sign.position.set(0, 0.4, -1.2);
  return sign;
}
