// The frame loop: the headset or the desktop drives the room, and the room's view is drawn.

import type { Room, View } from 'holdfast-client';
import type { World } from 'holdfast-client/three';
import { DebugView } from './debug/debug-view.js';
import { Desktop } from './desktop/desktop.js';
import { Highlights } from './highlights.js';
import type { Hud } from './page/hud.js';
import { SocketMarks } from './sockets.js';
import { Spectator, type Body } from './spectator.js';
import type { Stage } from './stage.js';
import { Caption } from './vr/caption.js';
import { pulseOnContact } from './vr/haptics.js';
import { Headset } from './vr/headset.js';
import { Locomotion } from './vr/locomotion.js';

// With no frame for this long, the desktop's input is driven by the server's states instead.
const LATE_MILLISECONDS = 50;
// B and Y, in the "xr-standard" mapping of most controllers.
const DEBUG_BUTTON = 5;

export class App {
  readonly #room: Room;
  readonly #body: Body;
  readonly #desktop: Desktop;
  readonly #headset: Headset;
  readonly #locomotion: Locomotion;
  readonly #highlights: Highlights;
  readonly #marks: SocketMarks;
  readonly #debug: DebugView;
  readonly #caption: Caption;
  #drawnAt = performance.now();

  constructor(
    private readonly world: World,
    private readonly stage: Stage,
    hud: Hud,
    debug: boolean,
  ) {
    const room = (this.#room = world.room);
    this.#body = room.self.role === 'spectator' ? new Spectator(room, world.scene) : room;
    this.#desktop = new Desktop(world, this.#body, stage.camera, hud);
    this.#headset = new Headset(stage.renderer.xr, hud);
    this.#locomotion = new Locomotion(world, stage.renderer.xr);
    this.#highlights = new Highlights(room, world.props);
    this.#marks = new SocketMarks(room, world.props);
    this.#debug = new DebugView(room, stage.camera, debug);
    this.#caption = new Caption(hud);
    world.add(this.#highlights, this.#marks, this.#locomotion, this.#debug);
    stage.camera.add(this.#caption);
    pulseOnContact(room, stage.renderer.xr);
  }

  start(): void {
    const { renderer } = this.stage;
    renderer.setAnimationLoop((time, frame?: XRFrame) => this.#frame(time / 1000, frame));
    // A hidden tab gets no frames and few timers, yet its user should keep hold of what they carry.
    this.#room.on('state', () => {
      if (!renderer.xr.isPresenting && performance.now() - this.#drawnAt > LATE_MILLISECONDS) this.#desktop.advance();
    });
    this.#room.on('close', () => {
      this.#headset.exit();
      renderer.setAnimationLoop(null);
    });
  }

  #frame(seconds: number, frame: XRFrame | undefined): void {
    this.#drawnAt = performance.now();
    const view = frame ? this.#stepHeadset(seconds, frame) : this.#stepDesktop();
    this.world.draw(view);
    this.#highlights.update(view, this.#desktop.target);
    this.#marks.update(view);
    this.#debug.update(view, frame !== undefined);
    this.#caption.update(frame !== undefined);
    this.stage.render(view);
  }

  #stepDesktop(): View {
    this.#locomotion.cancel();
    this.#desktop.advance();
    return this.#desktop.look(this.#debug.distance);
  }

  #stepHeadset(seconds: number, frame: XRFrame): View {
    const tracked = this.world.track(frame);
    if (tracked) {
      const steering = this.#locomotion.step(seconds, frame, tracked, this.#body.view());
      this.#body.input({ ...tracked, ...steering, turn: steering.turn + this.#desktop.suspend() });
    } else {
      this.#locomotion.cancel();
    }
    if (this.#headset.justPressed(DEBUG_BUTTON)) this.#debug.toggle();
    const view = this.#body.view();
    return { ...view, fade: Math.max(view.fade, this.#locomotion.blink(seconds)) };
  }
}
