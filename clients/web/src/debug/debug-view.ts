// Shows what the solver sees, over the scene, with the connection's statistics beside it.

import type { Room, View } from 'holdfast-client';
import { Group, MathUtils, type Camera } from 'three';
import { element } from '../page/dom.js';
import { onKey } from '../page/input.js';
import { Overlay } from './overlay.js';
import { StatsPanel } from './stats-panel.js';

const METRES_PER_PIXEL = 0.004;
const MAX_DISTANCE = 4;

export class DebugView extends Group {
  /** How far the wheel has taken a desktop's camera back, from where the user's own segments can be seen. */
  distance = 0;
  readonly #overlay = new Overlay();
  readonly #statsPanel: StatsPanel;

  constructor(
    private readonly room: Room,
    camera: Camera,
    shown: boolean,
  ) {
    super();
    this.name = 'debug';
    this.#statsPanel = new StatsPanel(room);
    this.add(this.#overlay);
    camera.add(this.#statsPanel);
    element('debug-button').addEventListener('click', () => this.toggle());
    onKey('KeyG', () => this.toggle());
    element('view').addEventListener('wheel', (event) => this.#zoom(event), { passive: true });
    this.#show(shown);
  }

  toggle(): void {
    this.#show(!this.visible);
  }

  update(view: View, inHeadset: boolean): void {
    this.#statsPanel.visible = this.visible && inHeadset;
    if (!this.visible) return;
    // A spectator has no solver to ask, but the connection's statistics still apply.
    const solver = this.room.self.role === 'spectator' ? { cells: [], boxes: [], segments: [] } : this.room.debug(Overlay.RANGE);
    this.#overlay.update(solver, view.you.feet);
    this.#statsPanel.update(solver);
  }

  #zoom({ deltaY }: WheelEvent): void {
    if (this.visible) this.#setDistance(MathUtils.clamp(this.distance + deltaY * METRES_PER_PIXEL, 0, MAX_DISTANCE));
  }

  #setDistance(distance: number): void {
    this.distance = distance;
    // The middle of the view is then not where the user aims.
    element('crosshair').hidden = distance > 0;
  }

  #show(shown: boolean): void {
    this.#setDistance(0);
    this.visible = shown;
    element('debug').hidden = !shown;
    element('debug-button').ariaPressed = String(shown);
    this.#statsPanel.restart();
  }
}
