// The other users and the objects as they are drawn: a little in the past, between two states.

import { blendAvatar, blendObject, placementOf, type Placement } from './blend.js';
import { Playhead, Track } from './timeline.js';
import type { Avatar, RoomObject, View } from './types.js';
import type { State, Welcome } from './wire.js';

function sample<T>(tracks: Map<number, Track<T>>, time: number): Map<number, T> {
  const values = new Map<number, T>();
  for (const [id, track] of tracks) values.set(id, track.at(time));
  return values;
}

export class Playback {
  /** Seconds between states. */
  readonly interval: number;
  /** One interval to blend across, and one for a state to be late. */
  readonly delay: number;
  readonly #tickRate: number;
  readonly #playhead: Playhead;
  readonly #users = new Map<number, Track<Avatar>>();
  readonly #objects = new Map<number, Track<Placement>>();

  constructor(welcome: Welcome) {
    this.interval = 1 / welcome.send_rate;
    this.delay = 2 * this.interval;
    this.#tickRate = welcome.tick_rate;
    this.#playhead = new Playhead(this.delay);
    for (const object of welcome.objects) this.#objects.set(object.id, new Track(placementOf(object), this.interval, blendObject));
  }

  /** `objects` are those that the state of this tick had news of. */
  add(tick: number, users: NonNullable<State['users']>, objects: readonly RoomObject[], now: number): void {
    const stamp = tick / this.#tickRate;
    this.#playhead.arrived(stamp, now);
    for (const object of objects) this.#objects.get(object.id)?.add(stamp, placementOf(object));
    for (const user of users) {
      const track = this.#users.get(user.id) ?? new Track<Avatar>(user, this.interval, blendAvatar);
      this.#users.set(user.id, track);
      track.add(stamp, user);
    }
  }

  removeUser(id: number): void {
    this.#users.delete(id);
  }

  view(now: number): Pick<View, 'users'> & { objects: Map<number, Placement> } {
    const time = this.#playhead.time(now);
    return { users: sample(this.#users, time), objects: sample(this.#objects, time) };
  }
}
