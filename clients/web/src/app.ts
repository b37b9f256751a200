// The frame loop: the headset or the desktop drives the room, and the room's view is drawn.

import type { Room, Scene } from 'holdfast-client';
import { Avatars } from './avatars.js';
import { Caption } from './caption.js';
import { Desktop } from './desktop.js';
import { Headset } from './headset.js';
import type { Hud } from './hud.js';
import type { Props } from './props.js';
import { SocketMarks } from './sockets.js';
import type { Stage } from './stage.js';

// With no frame for this long, the desktop's input is driven by the server's states instead.
const LATE_MILLISECONDS = 50;

export class App {
  readonly #avatars: Avatars;
  readonly #desktop: Desktop;
  readonly #headset: Headset;
  readonly #marks: SocketMarks;
  readonly #caption = new Caption();
  #steppedAt = performance.now();

  constructor(
    private readonly room: Room,
    scene: Scene,
    private readonly stage: Stage,
    private readonly props: Props,
    hud: Hud,
  ) {
    this.#avatars = new Avatars(room);
    this.#desktop = new Desktop(room, scene.walk, stage, props, hud);
    this.#headset = new Headset(stage.renderer.xr, scene.walk, hud);
    this.#avatars.update(room.view());
    this.#marks = new SocketMarks(room, props);
    stage.world.add(props, this.#avatars, this.#marks);
    stage.camera.add(this.#caption);
    hud.onNotice = (text) => this.#caption.show(text);
  }

  start(): void {
    const { renderer } = this.stage;
    renderer.setAnimationLoop((_time, frame?: XRFrame) => this.#frame(frame));
    // A hidden tab gets no frames and few timers, yet its user should keep hold of what they carry.
    this.room.on('state', () => {
      if (!renderer.xr.isPresenting && performance.now() - this.#steppedAt > LATE_MILLISECONDS) this.#stepDesktop();
    });
    this.room.on('close', () => {
      this.#headset.exit();
      renderer.setAnimationLoop(null);
    });
  }

  #frame(frame: XRFrame | undefined): void {
    if (!this.room.connected) return;
    if (frame) this.#stepHeadset(frame);
    else this.#stepDesktop();
    const view = this.room.view();
    this.#avatars.update(view);
    this.props.update(view, this.#desktop.target);
    this.#marks.update();
    this.#caption.update(frame !== undefined);
    this.stage.render(view);
  }

  #stepDesktop(): void {
    const now = performance.now();
    const input = this.#desktop.step(Math.min((now - this.#steppedAt) / 1000, 0.1));
    this.#steppedAt = now;
    this.stage.placeCamera(input.head);
    this.room.input(input);
  }

  #stepHeadset(frame: XRFrame): void {
    const input = this.#headset.read(frame, this.stage.rig.rotation.y);
    if (input) this.room.input({ ...input, turn: (input.turn ?? 0) + this.#desktop.suspend() });
  }
}
