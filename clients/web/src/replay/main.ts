// Opens the recording that the address names, loads its scene and starts the frame loop.

import { HoldfastError } from 'holdfast-client';
import { openReplay, recordingUrl, type Replay } from 'holdfast-client/replay';
import { guarded, World } from 'holdfast-client/three';
import { Address } from '../page/address.js';
import { Cover } from '../page/loading-screen.js';
import { Hud } from '../page/hud.js';
import { MISSING_MESH } from '../page/error-text.js';
import { Stage } from '../render/stage.js';
import { Observer } from '../observer/observer.js';
import { failureOf } from './error-titles.js';
import { bindKeys } from './keys.js';
import { readMoment } from './permalink.js';
import { drawPage } from './page.js';
import { Picture } from './lazy-renderer.js';
import { Player } from './player.js';

// The part of the loading bar that goes to the recording. The meshes get the rest.
const OPENING = 0.3;
const ASK_AGAIN_MILLISECONDS = 2000;

const address = new Address();
const query = new URLSearchParams(location.search);
const moment = readMoment(query);
const cover = new Cover(failureOf);
const hud = new Hud();

async function open(): Promise<Replay> {
  const id = query.get('recording');
  if (!id) throw new HoldfastError('bad_url', 'the address names no recording');
  cover.busy('Opening the recording…');
  for (;;) {
    try {
      return await openReplay(recordingUrl(address.room, id), { token: address.options.token, time: moment.time });
    } catch (error) {
      if (!(error instanceof HoldfastError && error.code === 'recording_empty' && error.retry)) throw error;
      cover.busy('Waiting for someone to join the room…');
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MILLISECONDS));
    }
  }
}

async function watch(replay: Replay, stage: Stage): Promise<void> {
  const world = await World.load(replay, stage.renderer, stage.camera, {
    progress: (fraction) => cover.busy('Loading the scene…', OPENING + (1 - OPENING) * fraction),
    missing: () => hud.notify(MISSING_MESH),
  });
  stage.show(world);
  const player = new Player(replay, new Observer(hud.canvas, stage.camera, world), hud);
  await stage.prepare();
  player.start(moment);
  bindKeys(player);
  const picture = new Picture(world, stage);
  stage.renderer.setAnimationLoop(() => {
    guarded(() => picture.update(guarded(() => player.frame()) ?? replay.view()));
    guarded(() => drawPage(player));
  });
  Object.assign(window, { holdfast: { replay, world } });
  cover.lift();
  hud.show('spectator');
}

let replay: Replay | undefined;
try {
  document.title = `Replay of ${address.room} – Holdfast`;
  const stage = new Stage(hud.canvas, address.rich);
  replay = await open();
  await watch(replay, stage);
} catch (error) {
  cover.fail(error);
  replay?.close();
}
