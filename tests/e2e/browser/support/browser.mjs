// Headless Chromium with the web client in it, for tests.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { after, before } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { encode } from '@msgpack/msgpack';
import { chromium } from 'playwright-core';
import { addPolling, installHeadset, keepSocket, paceFrames, renderOnRequest, skipDrawCalls, skipGraphicsLoading } from './in-page.mjs';

// Painting one frame in software can take a busy machine many seconds.
const TIMEOUT = 120_000;
const SMALL_WINDOW = { width: 320, height: 240 };
// The first four load the browser's own toolbar as pages, for every window. The last two keep a tab's process and its compiled scripts.
const UNWANTED_FEATURES = ['InitialWebUI', 'WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIReloadButton', 'SpareRendererForSitePerProcess', 'RenderDocument'];

function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const places = ['chromium', 'chromium-browser'].flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.HOLDFAST_CHROMIUM || places.find((path) => existsSync(path));
  if (!found) throw new Error('chromium is not on PATH; install it, or set HOLDFAST_CHROMIUM to its path');
  return found;
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    timeout: TIMEOUT,
    args: [
      '--disable-gpu',
      '--enable-unsafe-swiftshader',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      `--disable-features=${UNWANTED_FEATURES}`,
    ],
  });
}

/** Has the page resume on a new connection, and so take a new welcome. It is told that its room has moved, which costs no wait and no notice. */
export async function reconnect(tab) {
  const moved = [...encode({ type: 'error', code: 'moved', message: 'moved', fatal: true, retry: true })];
  const resumed = await tab.evaluate((bytes) => new Promise((resolve) => {
    window.holdfast.room.on('reconnect', (outcome) => resolve(outcome.resumed));
    // A goodbye would end the user.
    window.socket.close = () => {};
    window.socket.onmessage({ data: Uint8Array.from(bytes).buffer });
  }), moved);
  if (!resumed) throw new Error('the page came back as a new user');
}

/** A blank tab that runs `scripts` in each page. Its `problems` are the uncaught errors and console errors. */
export async function createTab(browser, scripts, viewport = SMALL_WINDOW) {
  const tab = Object.assign(await browser.newPage({ viewport }), { problems: [] });
  tab.setDefaultTimeout(TIMEOUT);
  tab.on('pageerror', (error) => tab.problems.push(error.message));
  tab.on('console', (line) => line.type() === 'error' && tab.problems.push(line.text()));
  await tab.addInitScript([addPolling, ...scripts].map((script) => (typeof script === 'string' ? script : `(${script})()`)).join('\n;'));
  // Playwright has every WebSocket message copied to it, which costs a third of a test's time, and has no option against that.
  await devtoolsOf(tab).send('Network.disable');
  return tab;
}

const devtoolsOf = (tab) => tab._connection.toImpl(tab).delegate._mainFrameSession._client;

/** From now on the tab may have routes, and `tab.urls` has every URL that the tab asks for. */
export async function watchNetwork(tab) {
  tab.urls = [];
  tab.context().on('request', (request) => tab.urls.push(request.url()));
  tab.on('websocket', (socket) => tab.urls.push(socket.url()));
  await devtoolsOf(tab).send('Network.enable');
}

/** Renders the page's next frame, so that a fault in a shader or a material shows among its `problems`. */
export const renderFrame = (tab) => tab.evaluate(() => window.renderFrame());

/** Paints the next frame of a tab that was opened with `paint`, and returns the colours of the pixels at these `[x, y]`. */
export function paintFrame(tab, points) {
  return tab.evaluate((wanted) => window.renderFrame(() => {
    const context = new OffscreenCanvas(innerWidth, innerHeight).getContext('2d');
    context.drawImage(document.querySelector('canvas'), 0, 0);
    return wanted.map(([x, y]) => [...context.getImageData(x, y, 1, 1).data]);
  }), points);
}

const inputsApplied = (tab) => until(tab, () => window.holdfast.room.you.seq > 1 || window.holdfast.room.self.role === 'spectator');

/** Waits until the room is shown. It then reconnects, so that every test runs on a second welcome. The tab's `id` is its user's. */
async function enterRoom(tab) {
  await until(tab, () => ['hud', 'retry'].some((id) => document.getElementById(id).checkVisibility()));
  const failure = await tab.evaluate(() => !window.holdfast && document.getElementById('message').textContent);
  if (failure) throw new Error(failure);
  // Were the first inputs lost with the connection, the page would start with a correction.
  await inputsApplied(tab);
  await reconnect(tab);
  tab.id = await tab.evaluate(() => {
    /** Where a named thing, or a named part of it, is drawn in the server's world space. */
    window.drawn = (...names) => {
      const { world } = window.holdfast;
      const node = names.reduce((parent, name) => parent?.getObjectByName(name), world);
      return node?.visible ? world.worldToLocal(node.getWorldPosition(node.position.clone())) : undefined;
    };
    window.events = [];
    window.holdfast.room.on('event', (event) => window.events.push(Object.values(event).join(' ')));
    return window.holdfast.room.id;
  });
  await inputsApplied(tab);
  return tab;
}

function describePage() {
  const { you, stats } = window.holdfast?.room ?? {};
  const hint = document.getElementById('hint')?.textContent;
  return JSON.stringify({ hint, notices: window.notices, feet: you?.feet, holding: you?.right?.holding, events: window.events?.slice(-8), stats });
}

/** Waits until `condition(argument)` is truthy in the tab, and returns its value. The page must stay the same one meanwhile. */
export async function until(tab, condition, argument) {
  try {
    return await tab.evaluate(`window.until(${condition}, ${JSON.stringify(argument)}, ${TIMEOUT})`);
  } catch (cause) {
    const page = await tab.evaluate(describePage).catch(() => 'the tab is gone');
    throw new Error([`gave up waiting for ${condition}`, JSON.stringify(argument), page, ...tab.problems].join('\n'), { cause });
  }
}

/**
 * Starts a browser for one test file. `open(t, url, options)` loads a page for the length of the test `t`,
 * and `enter` also waits for its room. The options:
 * - `headset`: 'hand' or 'controller', for an emulated one as `window.headset`;
 * - `paint`: frames that are rendered have pixels;
 * - `network`: as `watchNetwork`, from the start;
 * - `prepare`: a function that runs in the page before the page's own script;
 * - `viewport`.
 */
export function useBrowser() {
  let browser;
  /** A tab that has been used before loads a page in half the time. */
  const idle = new Set();
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  async function open(t, url, { headset, paint, network, prepare, viewport = SMALL_WINDOW } = {}) {
    const scripts = [keepSocket, paceFrames, renderOnRequest];
    if (!paint) scripts.push(skipDrawCalls, skipGraphicsLoading);
    if (headset) scripts.push(readFileSync(createRequire(import.meta.url).resolve('iwer/build/iwer.min.js'), 'utf8'), installHeadset);
    if (prepare) scripts.push(prepare);
    const setup = scripts.join();
    const tab = [...idle].find((each) => each.setup === setup && idle.delete(each)) ?? Object.assign(await createTab(browser, scripts, viewport), { setup });
    t.after(() => release(tab));
    if (network) await watchNetwork(tab);
    tab.problems = [];
    await tab.setViewportSize(viewport);
    await tab.goto(url);
    if (headset) await tab.evaluate((mode) => (window.headset.primaryInputMode = mode), headset);
    return tab;
  }

  async function release(tab) {
    // Routes outlast a page, so a tab that may have some serves no other test.
    if (tab.urls || tab.isClosed()) return tab.close();
    await tab.evaluate(() => sessionStorage.clear());
    await tab.goto('about:blank');
    idle.add(tab);
  }

  return { open, enter: async (...request) => enterRoom(await open(...request)) };
}

/** Keeps every notice of a tab, since they fade, and returns a function that waits for the next with some text. */
export async function collectNotices(tab) {
  await tab.evaluate(() => {
    window.notices = [];
    const keep = (changes) => window.notices.push(...changes.flatMap(({ addedNodes }) => [...addedNodes].map((node) => node.textContent)));
    new MutationObserver(keep).observe(document.getElementById('notices'), { childList: true });
  });
  return (text) => until(tab, (wanted) => window.notices.splice(0, window.notices.indexOf(wanted) + 1).length > 0, text);
}

/** Saves a test a walk: one of the page's inputs also teleports its user, after the quarter second that must lie between two teleports. */
export async function goTo(tab, [x, z]) {
  const { refusal, feet, seq } = await tab.evaluate((goal) => new Promise((resolve) => {
    const { room } = window.holdfast;
    const { input } = room;
    let waited = 0;
    window.waits++;
    room.input = (frame) => {
      const seq = room.seq + 1;
      if (waited < 0.26) {
        input.call(room, frame);
        // A headset's frame counts for no more than this.
        if (room.seq === seq) waited += Math.min(frame.dt ?? 0, 1 / 72);
        return;
      }
      const { refusal } = room.checkTeleport(goal);
      (room.input = input).call(room, { ...frame, teleport: goal });
      window.waits--;
      resolve({ refusal, feet: room.view().you.feet, seq });
    };
  }), [x, 0, z]);
  assert.ok(!refusal && Math.hypot(feet[0] - x, feet[2] - z) <= 0.01, `cannot go to ${x}, ${z}: ${refusal ?? feet}`);
  await until(tab, (sent) => window.holdfast.room.you.seq >= sent, seq);
}

/** Gives the page `window.freeze(milliseconds)`, which blocks its thread as a long frame would, but uses no processor time. */
export async function allowFreezing(tab) {
  const devtools = await tab.context().newCDPSession(tab);
  devtools.on('Fetch.requestPaused', async ({ requestId, request }) => {
    await sleep(Number(request.url.split('/').at(-1)));
    // The tab may have gone meanwhile.
    await devtools.send('Fetch.fulfillRequest', { requestId, responseCode: 204 }).catch(() => {});
  });
  await devtools.send('Fetch.enable', { patterns: [{ urlPattern: '*/freeze/*' }] });
  await tab.evaluate(() => {
    window.freeze = (milliseconds) => {
      const request = new XMLHttpRequest();
      request.open('GET', `freeze/${milliseconds}`, false);
      request.send();
    };
  });
}

/** Waits for a few of the page's frames, in which it acts on the keys that are down. */
export function fewFrames(tab) {
  return tab.evaluate(async () => {
    for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
  });
}

/** The latest state of the object with this name. */
export function objectIn(tab, name) {
  return tab.evaluate((wanted) => [...window.holdfast.room.objects.values()].find((object) => object.name === wanted), name);
}
