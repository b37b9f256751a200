// Joins the room that the address names, loads its scene and starts the frame loop.

import { connect, roomUrl, type Room } from 'holdfast-client';
import { App } from './app.js';
import { Viewpoint } from './observer/viewpoint.js';
import { showViewpointBar } from './observer/viewpoint-bar.js';
import { Address } from './page/address.js';
import { ERROR_TITLES } from './page/error-titles.js';
import { Hud } from './page/hud.js';
import { LoadingScreen } from './page/loading-screen.js';
import { showNotices } from './page/notices.js';
import { People } from './page/people.js';
import { noticeSceneChanges } from './page/scene-notices.js';
import { loadWorld, watchGraphics } from './page/view-problems.js';
import { Instructor } from './panel/instructor.js';
import { Stage } from './render/stage.js';
import { Scenes } from './scenes/scenes.js';

// The part of the loading bar that goes to the solver and the baked scene. The meshes get the rest.
const JOIN_FRACTION = 0.35;

const address = new Address();
const loadingScreen = new LoadingScreen(ERROR_TITLES);
const hud = new Hud();
const scenes = new Scenes(address);

async function join(): Promise<Room> {
  const joining = `Joining ${address.room}…`;
  loadingScreen.showProgress(joining);
  const room = await connect(roomUrl(address.room), {
    ...address.options,
    scene: await scenes.sceneToJoin(),
    name: address.options.name ?? address.takeGuestName(),
    progress: (loaded, total) => loadingScreen.showProgress(joining, total > 0 ? (JOIN_FRACTION * loaded) / total : undefined),
  });
  room.on('close', (cause) => cause && loadingScreen.fail(cause));
  room.on('scene_changed', ({ name }) => address.changeScene(name));
  // Leaving the page lets go at once; coming back to a cached copy of it has to join anew.
  addEventListener('pagehide', () => {
    if (room.connected && !address.options.name) address.storeGuestName(room.self.name);
    room.close();
  });
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  return room;
}

async function enter(room: Room, stage: Stage): Promise<void> {
  const world = await loadWorld(room, stage, loadingScreen, hud, JOIN_FRACTION);
  noticeSceneChanges(world, hud);
  const viewpoint = new Viewpoint(world, stage.camera, hud);
  const app = new App(world, stage, viewpoint, hud, address.debug);
  new People(room, viewpoint, address, hud).start();
  showViewpointBar(room, viewpoint);
  await stage.prepare();
  if (loadingScreen.failed) return;
  app.start();
  Object.assign(window, { holdfast: { room, world } });
  loadingScreen.hide();
  hud.show(room.self.role);
  const { role = room.self.role } = address.options;
  if (role !== room.self.role) hud.notify(`You joined as a ${room.self.role}. To be ${role === 'instructor' ? 'an' : 'a'} ${role}, ask whoever runs the room for a link`);
  if (room.self.role !== 'instructor') return;
  const instructor = new Instructor(world, stage.camera, viewpoint, scenes, hud);
  app.onView = (view) => instructor.update(view);
  instructor.show(true);
}

let room: Room | undefined;
try {
  const stage = new Stage(hud.canvas, address.highQuality);
  watchGraphics(stage, loadingScreen);
  room = scenes.room = await join();
  showNotices(room, address, hud);
  await enter(room, stage);
} catch (error) {
  loadingScreen.fail(error);
  scenes.offerAfter(error);
  room?.close();
}
