// Headless Chromium with the web client in it, for tests.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { after, before } from 'node:test';
import { encode } from '@msgpack/msgpack';
import { chromium } from 'playwright-core';

// Drawing in software on a busy machine can take seconds a frame.
const PATIENCE = 120_000;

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
    timeout: PATIENCE,
    args: [
      '--disable-gpu',
      '--enable-unsafe-swiftshader',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

async function wearHeadset(page, inputMode) {
  await page.addInitScript({ path: createRequire(import.meta.url).resolve('iwer/build/iwer.min.js') });
  await page.addInitScript((mode) => {
    window.headset = new window.IWER.XRDevice(window.IWER.metaQuest3);
    window.headset.installRuntime({ forceInstall: true });
    window.headset.primaryInputMode = mode;
  }, inputMode);
}

function skipPainting() {
  for (const call of ['clear', 'drawArrays', 'drawArraysInstanced', 'drawElements', 'drawElementsInstanced']) {
    WebGL2RenderingContext.prototype[call] = () => {};
  }
}

function keepSocket() {
  window.WebSocket = class extends WebSocket {
    constructor(...all) {
      super(...all);
      window.socket = this;
    }
  };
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

/**
 * Opens `url` in a tab of its own, which also keeps `requests` (every URL that it asked for) and
 * `problems` (uncaught errors and console errors). With `headset` ('hand' or 'controller') it has
 * an emulated one, as `window.headset`. `prepare` runs in the page before the page's own script.
 *
 * With `paint: false` the page runs as usual but WebGL's draw calls do nothing, as they do after
 * `stopPainting()`. Tests that hold something need that: a software frame can take over a second,
 * after which hands count as lost.
 */
export async function openTab(browser, url, { headset, prepare, paint = true, viewport = { width: 320, height: 240 } } = {}) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(PATIENCE);
  const tab = Object.assign(page, { requests: [], problems: [], stopPainting: () => page.evaluate(skipPainting) });
  page.context().on('request', (request) => tab.requests.push(request.url()));
  page.on('websocket', (socket) => tab.requests.push(socket.url()));
  page.on('pageerror', (error) => tab.problems.push(error.message));
  page.on('console', (line) => line.type() === 'error' && tab.problems.push(line.text()));
  if (!paint) await page.addInitScript(skipPainting);
  await page.addInitScript(keepSocket);
  if (prepare) await page.addInitScript(prepare);
  if (headset) await wearHeadset(page, headset);
  await page.goto(url);
  return tab;
}

/** As `openTab`, and waits until the room is drawn. It then reconnects, so every story is played on a second welcome. The tab's `id` is its user's. */
export async function enterRoom(browser, url, options) {
  const tab = await openTab(browser, url, options);
  await tab.locator('#hud:visible, #retry:visible').waitFor();
  if (await tab.isVisible('#retry')) throw new Error(await tab.textContent('#message'));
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
  await until(tab, () => window.holdfast.room.you.seq > 1 || window.holdfast.room.self.role === 'spectator');
  return tab;
}

function describeSituation() {
  const { you, stats } = window.holdfast?.room ?? {};
  const hint = document.getElementById('hint')?.textContent;
  return JSON.stringify({ hint, notices: window.notices, feet: you?.feet, holding: you?.right?.holding, events: window.events?.slice(-8), stats });
}

/** Waits until `condition(argument)` is truthy in the tab, and returns its value. */
export async function until(tab, condition, argument) {
  try {
    return await (await tab.waitForFunction(condition, argument, { polling: 20 })).jsonValue();
  } catch (cause) {
    const situation = await tab.evaluate(describeSituation).catch(() => 'the tab is gone');
    throw new Error([`gave up waiting for ${condition}`, JSON.stringify(argument), situation, ...tab.problems].join('\n'), { cause });
  }
}

/** Starts a browser for one test file. `open` and `enter` take a test, and close their tabs when it ends. */
export function useBrowser() {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());
  const closing = (open) => async (t, url, options) => {
    const tab = await open(browser, url, options);
    t.after(() => tab.close());
    return tab;
  };
  return { open: closing(openTab), enter: closing(enterRoom) };
}

/** Keeps every notice of a tab, since they fade, and returns a function that waits for the next with some text. */
export async function hearNotices(tab) {
  await tab.evaluate(() => {
    window.notices = [];
    const keep = (changes) => window.notices.push(...changes.flatMap(({ addedNodes }) => [...addedNodes].map((node) => node.textContent)));
    new MutationObserver(keep).observe(document.getElementById('notices'), { childList: true });
  });
  return (text) => until(tab, (wanted) => window.notices.splice(0, window.notices.indexOf(wanted) + 1).length > 0, text);
}

/** Saves a test a walk: the page's next input also teleports its user, once that is allowed. */
export async function goTo(tab, [x, z]) {
  await tab.evaluate((feet) => {
    const { room } = window.holdfast;
    const { input } = room;
    window.arrival = undefined;
    room.input = (frame) => {
      const { refusal } = room.checkTeleport(feet);
      input.call(room, refusal ? frame : { ...frame, teleport: feet });
      const [atX, , atZ] = room.view().you.feet;
      if (refusal && refusal !== 'too_soon') console.error(`cannot go to ${feet}: ${refusal}`);
      else if (Math.hypot(atX - feet[0], atZ - feet[2]) > 0.01) return;
      else window.arrival = room.seq;
      room.input = input;
    };
  }, [x, 0, z]);
  await until(tab, () => window.holdfast.room.you.seq >= window.arrival);
}

/** The latest news of the object with this name. */
export function objectIn(tab, name) {
  return tab.evaluate((wanted) => [...window.holdfast.room.objects.values()].find((object) => object.name === wanted), name);
}
