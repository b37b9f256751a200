// Joins the room that the address names, loads its scene and starts the frame loop.

import { connect, roomUrl, type ConnectOptions, type Room } from 'holdfast-client';
import { App } from './app.js';
import { Hud } from './hud.js';
import { Models } from './models.js';
import { narrate } from './narration.js';
import { Props } from './props.js';
import { Stage } from './stage.js';

const query = new URLSearchParams(location.search);
const hud = new Hud();

async function join(name: string): Promise<Room> {
  const option = (key: string) => query.get(key) || undefined;
  hud.busy(`Joining ${name}…`);
  const room = await connect(roomUrl(name), {
    name: option('name'),
    token: option('token'),
    scene: option('scene'),
    contact: option('contact') as ConnectOptions['contact'],
  });
  // Leaving the page lets go at once; coming back to a cached copy of it has to join anew.
  addEventListener('pagehide', () => room.close());
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  return room;
}

async function enter(room: Room, stage: Stage): Promise<void> {
  const scene = await room.scene();
  const loading = `Loading ${scene.name}…`;
  hud.busy(loading);
  const models = new Models(stage.renderer, {
    progress: (fraction) => hud.busy(loading, fraction),
    missing: (problem) => hud.notify(problem),
  });
  const [scenery, props] = await Promise.all([models.scenery(scene), Props.load(room, models)]);
  stage.show(scene, scenery);
  const app = new App(room, scene, stage, props, hud);
  await stage.prepare();
  if (!room.connected) return;
  app.start();
  Object.assign(window, { holdfast: { room, world: stage.world } });
  hud.ready();
}

let room: Room | undefined;
try {
  const name = query.get('room') || 'lobby';
  const stage = new Stage(hud.canvas, query.get('quality') !== 'low');
  room = await join(name);
  narrate(room, name, hud);
  await enter(room, stage);
} catch (error) {
  hud.fail(error);
  room?.close();
}
