// Working the instructor's panel, by the names that a screen reader would give.

import { readFileSync } from 'node:fs';
import { until } from './browser.mjs';

export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

export async function openPane(tab, name) {
  await tab.getByRole('tab', { name }).click();
  return tab.getByRole('tabpanel', { name });
}

/** Waits until the panel says how an action went. */
export const outcome = (tab, text) => tab.locator('aside footer p', { hasText: text }).waitFor();

export const agree = (tab, verb) => press(tab.getByRole('dialog'), verb);

/** Waits until the elements that a selector finds have just these texts. */
export function texts(tab, selector, expected) {
  const same = ([wanted, all]) => JSON.stringify([...document.querySelectorAll(wanted)].map((each) => each.textContent)) === JSON.stringify(all);
  return until(tab, same, [selector, expected]).catch(async (cause) => {
    throw new Error(`${selector} has ${JSON.stringify(await tab.locator(selector).allTextContents())}`, { cause });
  });
}

/** Presses a button that downloads, and resolves to the file's name and bytes. */
export async function download(tab, name) {
  const [file] = await Promise.all([tab.waitForEvent('download'), press(tab, name)]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

/** Gives the tab `eye()`, the camera's place in the world, and `onScreen(point)`. */
export function addCameraProbes(tab) {
  return tab.evaluate(() => {
    const { world } = window.holdfast;
    const camera = world.rig.getObjectByProperty('isCamera', true);
    const vector = () => world.position.clone();
    window.eye = () => world.worldToLocal(camera.getWorldPosition(vector()));
    window.gaze = () => camera.getWorldDirection(vector());
    window.onScreen = (point) => {
      const { x, y } = world.localToWorld(vector().fromArray(point)).project(camera);
      const { clientWidth, clientHeight } = document.getElementById('view');
      return Math.abs(camera.aspect - clientWidth / clientHeight) < 1e-6 && [((1 + x) * clientWidth) / 2, ((1 - y) * clientHeight) / 2];
    };
  });
}

export function eyeComesTo(tab, point, within = 0.02) {
  return until(tab, ([[x, y, z], limit]) => window.eye().distanceTo({ x, y, z }) < limit, [point, within]);
}

/** Answers the panel's request for a place, with a click on where a point of the world is drawn. */
export async function pickPoint(tab, point) {
  await tab.locator('#prompt').waitFor();
  await tab.mouse.click(...(await until(tab, (wanted) => window.onScreen(wanted), point)));
}
