// A line of text on a pill that always faces the viewer.

import * as THREE from 'three';

const PIXELS = 96;
const METRES = 0.11;
const FONT = `600 ${PIXELS * 0.56}px system-ui, sans-serif`;

function paint(text: string, mostPixels: number): HTMLCanvasElement {
  const canvas = document.createElement('canvas');
  const pen = canvas.getContext('2d')!;
  pen.font = FONT;
  canvas.width = Math.min(pen.measureText(text).width, mostPixels) + PIXELS * 0.8;
  canvas.height = PIXELS;
  pen.fillStyle = 'rgb(22 27 34 / 80%)';
  pen.roundRect(0, 0, canvas.width, PIXELS, PIXELS / 2);
  pen.fill();
  Object.assign(pen, { font: FONT, fillStyle: 'white', textAlign: 'center', textBaseline: 'middle' });
  pen.fillText(text, canvas.width / 2, PIXELS * 0.53, mostPixels);
  return canvas;
}

export class Label extends THREE.Sprite {
  /** Text that would be wider than `widest` metres is squeezed. */
  constructor(text: string, widest = 1) {
    const canvas = paint(text, (widest * PIXELS) / METRES);
    const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
    super(new THREE.SpriteMaterial({ map, toneMapped: false, depthWrite: false }));
    this.scale.set((METRES * canvas.width) / PIXELS, METRES, 1);
  }

  override dispose(): void {
    this.material.map?.dispose();
    this.material.dispose();
  }
}
