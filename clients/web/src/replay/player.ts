// All that the page's buttons and keys can do.

import type { HoldfastError, Pose, View } from 'holdfast-client';
import { countUntil, type Replay } from 'holdfast-client/replay';
import { followable, type Observer } from '../observer/observer.js';
import { cannot } from '../page/error-text.js';
import type { Hud } from '../page/hud.js';
import { EventFilter } from './event-filter.js';
import { linkTo, type Permalink } from './permalink.js';

const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32];
// While it plays, "previous" passes over an event that went by within this many seconds by the clock.
const JUST_PASSED = 0.5;

export class Player {
  readonly eventFilter: EventFilter;
  /** Whether the list of events is open. */
  showEvents = innerWidth > 900;
  #head?: Pose;
  #errorText = '';

  constructor(
    readonly replay: Replay,
    readonly observer: Observer,
    private readonly hud: Hud,
  ) {
    this.eventFilter = new EventFilter(replay);
    replay.on('error', (error) => this.#failed(error));
  }

  /** With no time it plays, and with no viewpoint it looks over someone's shoulder. */
  start({ time, user, behind = false, camera }: Permalink): void {
    const { observer } = this;
    if (camera) observer.startAt({ head: camera, feet: [0, 0, 0] });
    observer.behind = user ? behind : true;
    if (user) observer.follow(user);
    else if (!camera) this.followNext(1);
    if (time === undefined) this.replay.play();
  }

  /** Moves on by one frame, and returns what to draw. */
  frame(): View {
    const view = this.observer.look(this.replay.view());
    this.#head = view.you.head;
    if (!this.replay.waiting) this.#errorText = '';
    this.hud.warning = this.#errorText || (this.replay.damaged ? 'This part of the recording is damaged' : '');
    return view;
  }

  toggle(): void {
    this.#errorText = '';
    if (this.replay.playing) this.replay.pause();
    else this.replay.play();
  }

  seek(time: number): void {
    this.#errorText = '';
    this.replay.seek(time).catch((error: HoldfastError) => this.#failed(error));
  }

  skip(seconds: number): void {
    this.seek(this.replay.time + seconds);
  }

  /** To the next event of the selection, or with -1 the one before. */
  skipToEvent(step: 1 | -1): void {
    const [{ time, playing, speed }, { events }] = [this.replay, this.eventFilter];
    const passed = playing && step * speed < 0 ? JUST_PASSED * Math.abs(speed) : 0;
    const event = step > 0 ? events[countUntil(events, time + passed)] : events[countUntil(events, time - passed - 1e-6) - 1];
    if (event) this.seek(event.time);
  }

  /** The next speed up, or with -1 down, if there is one. */
  nextSpeed(step: 1 | -1): number | undefined {
    return SPEEDS[SPEEDS.indexOf(Math.abs(this.replay.speed)) + step];
  }

  changeSpeed(step: 1 | -1): void {
    const speed = this.nextSpeed(step);
    if (speed) this.replay.speed = Math.sign(this.replay.speed) * speed;
  }

  reverse(): void {
    this.replay.speed *= -1;
  }

  /** Follows the next user who has a body, or with -1 the one before. */
  followNext(step: 1 | -1): void {
    const ids = followable(this.replay.users, step);
    this.observer.follow(ids[(ids.indexOf(this.observer.user ?? 0) + 1) % ids.length]);
  }

  async copyLink(): Promise<void> {
    const { user, behind } = this.observer;
    const link = linkTo(this.replay.recording, { time: this.replay.time, user, behind, camera: this.#head });
    try {
      await navigator.clipboard.writeText(link);
      this.hud.notify('The link to this moment is copied. Only an instructor can open it');
    } catch {
      // A page on plain HTTP has no clipboard.
      history.replaceState(null, '', link);
      this.hud.notify('The link to this moment is in the address bar');
    }
  }

  #failed(error: HoldfastError): void {
    if (error.code === 'recording_damaged') return;
    if (this.replay.waiting) this.#errorText = cannot('load this moment', error);
    else this.hud.notify(cannot('load more of the recording', error));
  }
}
