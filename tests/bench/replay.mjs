// Opening an hour's recording in the replay page, and seeking in it. Usage: node replay.mjs [USERS]
/* global window, document, requestAnimationFrame, MutationObserver */
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

import { apiOf, expect } from '../e2e/support/api.mjs';
import { createTab, launchBrowser, until } from '../e2e/browser/support/browser.mjs';
import { skipDrawCalls } from '../e2e/browser/support/in-page.mjs';
import { repeatRecording } from '../e2e/support/long-recording.mjs';
import { seeded } from '../e2e/support/seeded.mjs';
import { sceneFolder } from '../e2e/support/server-scenes.mjs';
import { programPath, startServer } from '../e2e/support/server.mjs';
import { printTable, quantile } from './table.mjs';

const USERS = Number(process.argv[2] ?? 16);
const [WARM_UP, RECORDED, HOUR] = [8, 60, 3600];
const [OPENINGS, SEEKS] = [5, 200];

const row = (what, times) => [what, times.length, ...[0.5, 0.95, 1].map((share) => quantile(times, share).toFixed(0))];

async function recordLoad(server, api) {
  const options = ['--clients', USERS, '--strokers', 25, '--warm-up', WARM_UP, '--seconds', RECORDED + 3, '--timeout', 30];
  const load = promisify(execFile)(programPath('holdfast-load'), [server.wsUrl, ...options].map(String));
  await Promise.race([sleep(1000 * WARM_UP), load]);
  const { id } = await expect(201, api('POST', '/rooms/load/recordings'));
  await sleep(1000 * RECORDED);
  await expect(200, api('POST', `/rooms/load/recordings/${id}/stop`));
  await load;
  return id;
}

function noteOpening() {
  const shown = () => document.getElementById('status')?.hidden && (window.openedAt ??= performance.now());
  new MutationObserver(shown).observe(document, { subtree: true, attributeFilter: ['hidden'] });
}

async function seek(time) {
  const { replay, world } = window.holdfast;
  const began = performance.now();
  await replay.seek(time);
  world.draw(replay.view());
  const posed = performance.now() - began;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return { posed, framed: performance.now() - began };
}

/** A function that gives the milliseconds of processor time that the page's thread has used. */
async function threadClock(tab) {
  const session = await tab.context().newCDPSession(tab);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => 1000 * (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime').value;
}

async function measure(browser, url, duration) {
  const [openings, seeks, random] = [[], [], seeded(1)];
  for (let count = 0; count < OPENINGS; count++) {
    // Each tab has an empty cache. Painting in software would take far longer than all that is measured.
    const tab = await createTab(browser, [skipDrawCalls, noteOpening], { width: 1280, height: 720 });
    await tab.goto(url);
    openings.push(await until(tab, () => window.openedAt));
    await tab.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const busy = await threadClock(tab);
    for (let each = 0; each < SEEKS / OPENINGS; each++) {
      const before = await busy();
      seeks.push({ ...(await tab.evaluate(seek, random() * duration)), busy: (await busy()) - before });
    }
    if (tab.problems.length > 0) throw new Error(tab.problems.join('\n'));
    await tab.close();
  }
  printTable(['Milliseconds', 'Trials', 'Median', '95%', 'Worst'], [
    row('Opening the page, until the room is shown', openings),
    row('A seek, until the scene is posed', seeks.map(({ posed }) => posed)),
    row("A seek, until the end of the page's next frame", seeks.map(({ framed }) => framed)),
    row("The same, in CPU time of the page's thread", seeks.map(({ busy }) => busy)),
  ]);
}

const folder = sceneFolder({});
const server = await startServer({ args: ['--data', folder.path('')] });
let browser;
try {
  const api = apiOf(server);
  console.error(`Recording ${USERS} users for ${RECORDED} s`);
  const id = await recordLoad(server, api);
  const path = folder.path(`recordings/load/${id}.hfr`);
  writeFileSync(path, repeatRecording(readFileSync(path), HOUR).file);
  const { duration, bytes } = await expect(200, api('GET', `/rooms/load/recordings/${id}`));
  const { events } = await expect(200, api('GET', `/rooms/load/recordings/${id}/events`));
  console.log(`An hour of ${USERS} users is ${(bytes / 1e6).toFixed(0)} MB, with ${events.length} events.`);
  browser = await launchBrowser();
  await measure(browser, `${server.url}/replay.html?room=load&recording=${id}&t=0&quality=low`, duration);
} finally {
  await browser?.close();
  await server.stop();
  folder.remove();
}
