// Keeps the user from standing in blank sky with no word of why: a mesh that does not load, and graphics that stop.

import { World, type Source } from 'holdfast-client/three';
import type { Stage } from '../render/stage.js';
import type { Hud } from './hud.js';
import type { LoadingScreen } from './loading-screen.js';

const LOADING = 'Loading the scene…';
const MISSING = {
  title: 'A part of the scene cannot be shown',
  cause: 'one of its files did not load, so there may be floors, walls or objects that you cannot see',
  advice: 'Check your network, and try again. If it goes on, tell whoever runs the server.',
  bearable: true,
};
const MISSING_IN_VR = `${MISSING.title}. Leave VR to try again`;
const GRAPHICS_LOST = {
  title: 'The 3D view has stopped',
  cause: 'the graphics card was reset, or ran out of memory',
  advice: 'Close other tabs and programs, and try again.',
  detail: 'The WebGL context was lost. With quality=low in its address, the page needs less memory.',
};

/** The error goes by itself if the browser gives the graphics back. */
export function watchGraphics({ renderer }: Stage, screen: LoadingScreen): void {
  renderer.domElement.addEventListener('webglcontextlost', () => {
    void renderer.xr.getSession()?.end();
    screen.setProblem('graphics', GRAPHICS_LOST);
  });
  renderer.domElement.addEventListener('webglcontextrestored', () => screen.setProblem('graphics', undefined));
}

/** Its meshes fill the loading bar from `start` on. Trying again fetches them anew, and leaves the user in the room. */
export async function loadWorld<R extends Source>(room: R, stage: Stage, screen: LoadingScreen, hud: Hud, start: number): Promise<World<R>> {
  const { xr } = stage.renderer;
  let missing: string[] = [];

  // A headset cannot show the page.
  function warnInVr(): void {
    if (missing.length > 0 && xr.isPresenting) hud.warning = MISSING_IN_VR;
    else if (hud.warning === MISSING_IN_VR) hud.warning = '';
  }

  function setMissing(problems: string[]): void {
    missing = problems;
    screen.setProblem('missing', missing.length > 0 ? { ...MISSING, detail: missing.join('\n'), retry: () => void retry() } : undefined);
    warnInVr();
  }

  async function retry(): Promise<void> {
    screen.restart(LOADING);
    await world.reload();
    screen.hide();
  }

  for (const event of ['sessionstart', 'sessionend'] as const) xr.addEventListener(event, warnInVr);
  const world = await World.load(room, stage.renderer, stage.camera, {
    progress: (fraction) => screen.showProgress(LOADING, start + (1 - start) * fraction),
    missing: (problem) => setMissing([...missing, problem]),
  });
  world.addEventListener('scene_loading', () => setMissing([]));
  world.addEventListener('scene_loaded', () => stage.show(world));
  stage.show(world);
  return world;
}
