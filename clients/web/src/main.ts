// Joins the room that the address names, loads its scene and starts the frame loop.

import { connect, roomUrl, type Room } from 'holdfast-client';
import { World } from 'holdfast-client/three';
import { App } from './app.js';
import { Address } from './page/address.js';
import { Cover } from './page/loading-screen.js';
import { failureOf } from './page/error-titles.js';
import { Hud } from './page/hud.js';
import { narrate } from './page/notices.js';
import { People } from './page/people.js';
import { MISSING_MESH } from './page/error-text.js';
import { announceRecording } from './page/recording.js';
import { Instructor } from './panel/instructor.js';
import { Stage } from './render/stage.js';
import { showBar } from './observer/viewpoint-bar.js';
import { Watch } from './observer/viewpoint.js';

// The part of the loading bar that goes to the solver and the baked scene. The meshes get the rest.
const JOINING = 0.35;

const address = new Address();
const cover = new Cover(failureOf);
const hud = new Hud();

async function join(): Promise<Room> {
  const joining = `Joining ${address.room}…`;
  cover.busy(joining);
  const room = await connect(roomUrl(address.room), {
    ...address.options,
    name: address.options.name ?? address.takeGuestName(),
    progress: (loaded, total) => cover.busy(joining, total > 0 ? (JOINING * loaded) / total : undefined),
  });
  room.on('close', (cause) => cause && cover.fail(cause));
  // Leaving the page lets go at once; coming back to a cached copy of it has to join anew.
  addEventListener('pagehide', () => {
    if (room.connected && !address.options.name) address.keepGuestName(room.self.name);
    room.close();
  });
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  return room;
}

async function enter(room: Room, stage: Stage): Promise<void> {
  const world = await World.load(room, stage.renderer, stage.camera, {
    progress: (fraction) => cover.busy('Loading the scene…', JOINING + (1 - JOINING) * fraction),
    missing: () => hud.notify(MISSING_MESH),
  });
  stage.show(world);
  const watch = new Watch(world, stage.camera, hud);
  const app = new App(world, stage, watch, hud, address.debug);
  new People(room, watch, address, hud).start();
  showBar(room, watch);
  await stage.prepare();
  if (cover.failed) return;
  app.start();
  Object.assign(window, { holdfast: { room, world } });
  cover.lift();
  hud.show(room.self.role);
  const { role = room.self.role } = address.options;
  if (role !== room.self.role) hud.notify(`You joined as a ${room.self.role}. To be ${role === 'instructor' ? 'an' : 'a'} ${role}, ask whoever runs the room for a link`);
  if (room.self.role !== 'instructor') return;
  const instructor = new Instructor(world, stage.camera, watch, address, hud);
  app.onView = (view) => instructor.update(view);
  instructor.show(true);
}

let room: Room | undefined;
try {
  const stage = new Stage(hud.canvas, address.rich);
  room = await join();
  announceRecording(room, hud);
  narrate(room, hud);
  await enter(room, stage);
} catch (error) {
  cover.fail(error);
  room?.close();
}
