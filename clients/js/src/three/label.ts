// A line of text on a pill that always faces the viewer.

import * as THREE from 'three';

const PIXELS = 96;
const METRES = 0.11;
const FONT = `600 ${PIXELS * 0.56}px system-ui, sans-serif`;

function drawLabel(text: string, maxPixels: number): HTMLCanvasElement {
  const canvas = document.createElement('canvas');
  const context = canvas.getContext('2d')!;
  context.font = FONT;
  canvas.width = Math.min(context.measureText(text).width, maxPixels) + PIXELS * 0.8;
  canvas.height = PIXELS;
  context.fillStyle = 'rgb(22 27 34 / 80%)';
  context.roundRect(0, 0, canvas.width, PIXELS, PIXELS / 2);
  context.fill();
  Object.assign(context, { font: FONT, fillStyle: 'white', textAlign: 'center', textBaseline: 'middle' });
  context.fillText(text, canvas.width / 2, PIXELS * 0.53, maxPixels);
  return canvas;
}

export class Label extends THREE.Sprite {
  /** Text that would be wider than `maxWidth` metres is squeezed. */
  constructor(text: string, maxWidth = 1) {
    const canvas = drawLabel(text, (maxWidth * PIXELS) / METRES);
    const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
    super(new THREE.SpriteMaterial({ map, toneMapped: false, depthWrite: false }));
    this.scale.set((METRES * canvas.width) / PIXELS, METRES, 1);
  }

  override dispose(): void {
    this.material.map?.dispose();
    this.material.dispose();
  }
}
