// The frame loop: the headset or the desktop drives the room, and the room's view is drawn.

import type { Room, View } from 'holdfast-client';
import { guarded, type World } from 'holdfast-client/three';
import { DebugView } from './debug/debug-view.js';
import { Desktop } from './desktop/desktop.js';
import type { Viewpoint } from './observer/viewpoint.js';
import { describeViewpoint } from './observer/viewpoint-bar.js';
import type { Hud } from './page/hud.js';
import { Highlights } from './render/highlights.js';
import { SocketMarkers } from './render/socket-markers.js';
import type { Stage } from './render/stage.js';
import { Caption, createRecordingBadge } from './vr/captions.js';
import { pulseOnContact } from './vr/haptics.js';
import { Headset } from './vr/headset.js';
import { Locomotion } from './vr/locomotion.js';
import { PointerHints } from './vr/pointer-hints.js';

// With no frame for this long, the desktop's input is driven by the server's states instead.
const LATE_MILLISECONDS = 50;
// A and X, then B and Y, in the "xr-standard" mapping of most controllers.
const FOLLOW_BUTTON = 4;
const DEBUG_BUTTON = 5;

export class App {
  /** Gets each view just before it is drawn. */
  onView?: (view: View) => void;
  readonly #room: Room;
  /** A spectator has no body for it to play. */
  readonly #desktop?: Desktop;
  readonly #headset: Headset;
  readonly #locomotion: Locomotion;
  readonly #highlights: Highlights;
  readonly #markers: SocketMarkers;
  readonly #debug: DebugView;
  readonly #caption: Caption;
  readonly #recordingBadge = createRecordingBadge();
  readonly #hints: PointerHints;
  #hint = '';
  #drawn: View;
  #drawnAt = performance.now();

  constructor(
    private readonly world: World,
    private readonly stage: Stage,
    private readonly viewpoint: Viewpoint,
    hud: Hud,
    debug: boolean,
  ) {
    const room = (this.#room = world.room);
    this.#drawn = room.view();
    if (room.self.role !== 'spectator') this.#desktop = new Desktop(world, stage.camera, hud);
    this.#headset = new Headset(stage.renderer.xr, hud);
    this.#locomotion = new Locomotion(world, stage.renderer.xr);
    this.#highlights = new Highlights(room, world.props);
    this.#markers = new SocketMarkers(room);
    this.#debug = new DebugView(room, stage.camera, debug);
    this.#caption = new Caption(hud);
    this.#hints = new PointerHints(room);
    world.add(this.#highlights, this.#markers, this.#locomotion, this.#debug);
    stage.camera.add(this.#caption, this.#recordingBadge);
    pulseOnContact(room, stage.renderer.xr);
    viewpoint.onChange(() => this.#switchControls());
    this.#switchControls();
  }

  start(): void {
    const { renderer } = this.stage;
    renderer.setAnimationLoop((time, frame?: XRFrame) => this.#frame(time / 1000, frame));
    // A hidden tab gets no frames and few timers, yet its user should keep hold of what they carry.
    this.#room.on('state', () => {
      if (!renderer.xr.isPresenting && performance.now() - this.#drawnAt > LATE_MILLISECONDS) this.#desktop?.advance();
    });
    this.#room.on('close', () => {
      this.#headset.exit();
      renderer.setAnimationLoop(null);
    });
  }

  /** The controls are either the body's or the observer's. */
  #switchControls(): void {
    this.#locomotion.mayTeleport = !this.viewpoint.away;
    if (this.#desktop) this.#desktop.enabled = !this.viewpoint.away;
  }

  #frame(seconds: number, frame: XRFrame | undefined): void {
    this.#drawnAt = performance.now();
    const stepped = guarded(() => (frame ? this.#stepHeadset(seconds, frame) : this.#stepDesktop()));
    const view = (this.#drawn = stepped ?? guarded(() => this.#room.view()) ?? this.#drawn);
    guarded(() => this.world.draw(view));
    guarded(() => this.#highlights.update(view, this.#desktop?.target ?? this.world.props.get(this.#room.aims.find(({ action }) => action === 'take' || action === 'turn')?.object)));
    guarded(() => this.#markers.update(view));
    guarded(() => this.#debug.update(view, frame !== undefined));
    guarded(() => this.#caption.update(frame !== undefined, [describeViewpoint(this.#room, this.viewpoint), this.#hint].filter(Boolean).join(' · ')));
    this.#recordingBadge.visible = frame !== undefined && Boolean(this.#room.recording);
    guarded(() => this.onView?.(view));
    this.stage.render(view);
  }

  #stepDesktop(): View {
    this.#locomotion.cancel();
    guarded(() => this.#desktop?.advance());
    return this.#desktop && !this.viewpoint.away ? this.#desktop.look(this.#debug.distance) : this.viewpoint.observer.look(this.viewpoint.everyone);
  }

  #stepHeadset(seconds: number, frame: XRFrame): View {
    const { viewpoint } = this;
    this.stage.quality.update(seconds, frame);
    if (this.#headset.justPressed(DEBUG_BUTTON)) this.#debug.toggle();
    if (this.#headset.justPressed(FOLLOW_BUTTON)) viewpoint.next(1, true);
    const tracked = this.world.track(frame);
    if (!tracked) {
      this.#locomotion.cancel();
      return viewpoint.away ? this.#drawn : this.#room.view();
    }
    if (this.#headset.justPinched(tracked) && viewpoint.away) viewpoint.next(1, true);
    const locomotion = this.#locomotion.step(seconds, frame, tracked, viewpoint.away ? this.#drawn : this.#room.view());
    this.#desktop?.suspend();
    if (this.#desktop) this.#room.input({ ...tracked, ...(viewpoint.away ? { pointers: [] } : locomotion) });
    this.#hint = this.#hints.hint(seconds, tracked, viewpoint.away);
    if (viewpoint.away) return viewpoint.observer.lookInHeadset(viewpoint.everyone, { ...tracked, ...locomotion });
    const view = this.#room.view();
    return { ...view, fade: Math.max(view.fade, this.#locomotion.blink(seconds)) };
  }
}
