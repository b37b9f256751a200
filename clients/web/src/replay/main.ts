// Opens the recording that the address names, loads its scene and starts the frame loop.

import { HoldfastError } from 'holdfast-client';
import { openReplay, recordingUrl, type Replay } from 'holdfast-client/replay';
import { guarded } from 'holdfast-client/three';
import { Observer } from '../observer/observer.js';
import { Address } from '../page/address.js';
import { Hud } from '../page/hud.js';
import { LoadingScreen } from '../page/loading-screen.js';
import { loadWorld, watchGraphics } from '../page/view-problems.js';
import { Stage } from '../render/stage.js';
import { ERROR_TITLES } from './error-titles.js';
import { bindKeys } from './keys.js';
import { LazyRenderer } from './lazy-renderer.js';
import { drawPage } from './page.js';
import { readPermalink } from './permalink.js';
import { Player } from './player.js';

// The part of the loading bar that goes to the recording. The meshes get the rest.
const OPEN_FRACTION = 0.3;
const ASK_AGAIN_MILLISECONDS = 2000;

const address = new Address();
const query = new URLSearchParams(location.search);
const permalink = readPermalink(query);
const loadingScreen = new LoadingScreen(ERROR_TITLES);
const hud = new Hud();

async function open(): Promise<Replay> {
  const id = query.get('recording');
  if (!id) throw new HoldfastError('bad_url', 'the address names no recording');
  loadingScreen.showProgress('Opening the recording…');
  for (;;) {
    try {
      return await openReplay(recordingUrl(address.room, id), { token: address.options.token, time: permalink.time });
    } catch (error) {
      if (!(error instanceof HoldfastError && error.code === 'recording_empty' && error.retry)) throw error;
      loadingScreen.showProgress('Waiting for someone to join the room…');
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MILLISECONDS));
    }
  }
}

async function show(replay: Replay, stage: Stage): Promise<void> {
  const world = await loadWorld(replay, stage, loadingScreen, hud, OPEN_FRACTION);
  const player = new Player(replay, new Observer(hud.canvas, stage.camera, world), hud);
  await stage.prepare();
  player.start(permalink);
  bindKeys(player);
  const lazyRenderer = new LazyRenderer(world, stage);
  stage.renderer.setAnimationLoop(() => {
    guarded(() => lazyRenderer.update(guarded(() => player.frame()) ?? replay.view()));
    guarded(() => drawPage(player));
  });
  Object.assign(window, { holdfast: { replay, world } });
  loadingScreen.hide();
  hud.show('spectator');
}

let replay: Replay | undefined;
try {
  document.title = `Replay of ${address.room} – Holdfast`;
  const stage = new Stage(hud.canvas, address.highQuality);
  watchGraphics(stage, loadingScreen);
  replay = await open();
  await show(replay, stage);
} catch (error) {
  loadingScreen.fail(error);
  replay?.close();
}
