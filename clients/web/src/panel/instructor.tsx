// Puts the instructor's panel on the page, and its markers in the scene.

import type { Room, View } from 'holdfast-client';
import type { World } from 'holdfast-client/three';
import { render } from 'preact';
import type { Camera } from 'three';
import type { Viewpoint } from '../observer/viewpoint.js';
import { element, plain } from '../page/dom.js';
import type { Hud } from '../page/hud.js';
import { onKey } from '../page/input.js';
import type { Scenes } from '../scenes/scenes.js';
import type { PanelServices } from './context.js';
import { Markers } from './markers.js';
import { Panel } from './panel.js';
import { Picker } from './picker.js';

function Prompt({ picker }: { picker: Picker }) {
  return (
    <div id="prompt" class="panel" role="status">
      <strong>{plain(picker.prompt ?? '')}</strong>
      <small>Click, or aim with the arrow keys and press Enter.</small>
      <button onClick={() => picker.cancel()}>Cancel</button>
    </div>
  );
}

/** A state does not say that a machine is blocked: it is so from its event until it moves again. */
function watchBlocked(room: Room): PanelServices['blocked'] {
  const blocked = new Map<number, { tick: number; value?: number }>();
  room.on('stop', ({ object, reason, tick }) => (reason === 'blocked' ? blocked.set(object, { tick }) : blocked.delete(object)));
  room.on('state', (tick) => {
    for (const [id, stop] of blocked) {
      const value = room.objects.get(id)?.value;
      if (value === undefined || (tick >= stop.tick && value !== (stop.value ??= value))) blocked.delete(id);
    }
  });
  return blocked;
}

export class Instructor {
  readonly #services: PanelServices;
  readonly #button = element('instructor-button');
  #open = false;

  constructor(world: World, camera: Camera, viewpoint: Viewpoint, scenes: Scenes, hud: Hud) {
    const [{ room }, { address, api }] = [world, scenes];
    const [picker, markers] = [new Picker(world, camera, hud.canvas), new Markers(room)];
    this.#services = { room, world, viewpoint, address, api, scenes, picker, markers, blocked: watchBlocked(room), memory: new Map() };
    world.add(picker, markers);
    picker.onChange = () => this.#draw();
    viewpoint.onChange(() => this.#draw());
    this.#button.hidden = false;
    this.#button.addEventListener('click', () => (this.#open ? this.show(false) : this.#enter()));
    // The scene has the keys if this is heard, so the panel is wanted even if it is already open.
    onKey('KeyI', () => this.#enter());
    room.on('close', () => {
      this.show(false);
      render(null, element('instructor'));
    });
  }

  show(open: boolean): void {
    this.#open = open;
    this.#services.picker.cancel();
    if (open && document.pointerLockElement) document.exitPointerLock();
    this.#draw();
  }

  update(view: View): void {
    this.#services.picker.update();
    this.#services.markers.update(view);
  }

  /** Opens the panel and gives it the keys. */
  #enter(): void {
    this.show(true);
    element('instructor').querySelector<HTMLElement>('[aria-selected=true]')?.focus();
  }

  #draw(): void {
    const { picker } = this.#services;
    this.#button.ariaPressed = String(this.#open);
    document.body.classList.toggle('instructing', this.#open);
    document.body.classList.toggle('picking', picker.prompt !== undefined);
    const panel = <Panel services={this.#services} open={this.#open} close={() => this.show(false)} />;
    render([panel, picker.prompt && <Prompt picker={picker} />], element('instructor'));
  }
}
