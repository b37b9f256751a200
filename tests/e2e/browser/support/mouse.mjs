// Playing the web client with a mouse.

import { until } from './browser.mjs';

const RADIANS_PER_PIXEL = 0.0025;

/** Takes the mouse in a tab that still faces -Z, and returns a function that aims it at a point. */
export async function takeMouse(tab) {
  const [x, y] = [160, 60];
  await tab.mouse.click(x, y);
  await until(tab, () => document.pointerLockElement !== null);
  return async (point) => {
    const head = await tab.evaluate(() => window.holdfast.room.view().you.head);
    const [dx, dy, dz] = point.map((value, i) => value - head[i]);
    const [right, down] = [Math.atan2(dx, -dz), Math.atan2(-dy, Math.hypot(dx, dz))];
    await tab.mouse.move(x + right / RADIANS_PER_PIXEL, y + down / RADIANS_PER_PIXEL);
  };
}

export async function click(tab) {
  await tab.mouse.down();
  await tab.mouse.up();
}

export const hint = (tab, text) =>
  until(tab, (expected) => document.getElementById('hint').textContent === expected, text);

/** Clicks once the page offers `text`. */
export async function accept(tab, text) {
  await hint(tab, text);
  await click(tab);
}
