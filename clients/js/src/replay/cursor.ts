// The room at one moment of a recording.

import { blendAvatar, blendObject, placementOf, type Placement } from '../interpolate/blend.js';
import { Contents } from '../room-state.js';
import { viewOf } from '../interpolate/interpolation.js';
import type { Avatar, RoomObject, User, View } from '../types.js';
import type { Chunk, Entry } from './chunk.js';
import type { Reader, Skimmed } from './state-decoder.js';
import { countUntil } from './search.js';
import type { Opening, Start } from './types.js';

// States are further apart than this many seconds only if the room stood still, or some are lost.
const LONGEST_BLEND = 2;

const byId = <T extends { id: number }>(list: T[] = []) => new Map(list.map((each) => [each.id, each]));

export class Cursor {
  /** Users and objects keep their identity for as long as they stay, however the cursor moves. */
  readonly contents = new Contents();
  #chunk?: Chunk;
  #taken = 0;
  #stateTime = 0;
  /** How far it is on the way to the next state. */
  #toward?: { next?: Skimmed; share: number };

  constructor(
    private readonly start: Start,
    private readonly sceneUrl: URL,
    private readonly reader: Reader,
  ) {
    this.#fill(this.contents, start.users, start.objects);
  }

  /** The chunk is decoded up to `time`, and `next` is the state after that, if there is one. */
  moveTo(chunk: Chunk, opening: Opening, time: number, next?: Entry): void {
    const count = countUntil(chunk.entries, time);
    if (chunk === this.#chunk && count >= this.#taken) this.#play(this.contents, chunk.entries.slice(this.#taken, count));
    else this.#jump(opening, chunk.entries.slice(0, count));
    [this.#chunk, this.#taken] = [chunk, count];
    // At the very time of an event the room shows its outcome, which only the next state has.
    const last = chunk.entries.at(count - 1);
    if (last?.event && last.time === time && next?.state) this.contents.apply({ objects: next.state.objects, users: this.reader.avatars(next.state) });
    const gap = (next?.time ?? Infinity) - this.#stateTime;
    this.#toward = gap <= LONGEST_BLEND && time > this.#stateTime ? { next: next?.state, share: (time - this.#stateTime) / gap } : undefined;
  }

  view(): Pick<View, 'users' | 'objects' | 'values'> {
    const { next, share = 0 } = this.#toward ?? {};
    const [users, objects] = [new Map<number, Avatar>(), new Map<number, Placement>()];
    const [nextUsers, nextObjects] = [byId(next && this.reader.avatars(next)), byId(next?.objects)];
    for (const [id, { avatar }] of this.contents.users) {
      const to = nextUsers.get(id);
      if (avatar) users.set(id, to ? blendAvatar(avatar, to, share) : avatar);
    }
    for (const [id, object] of this.contents.objects) {
      const to = nextObjects.get(id);
      objects.set(id, to ? blendObject(object, to, share) : placementOf(object));
    }
    return viewOf({ users, objects });
  }

  #fill(contents: Contents, users: User[], objects: RoomObject[]): void {
    contents.enter({ ...this.start, users: users.map((user) => ({ ...user })), objects }, this.sceneUrl, true);
  }

  #play(contents: Contents, entries: Entry[]): void {
    let last: Skimmed | undefined;
    for (const { time, event, state } of entries) {
      if (event) contents.hear(event, this.sceneUrl);
      if (!state) continue;
      contents.apply(state);
      [last, this.#stateTime] = [state, time];
    }
    // Each state has everyone.
    if (last) contents.apply({ users: this.reader.avatars(last) });
  }

  /** Plays from the chunk's opening on the side, and then takes over the outcome. */
  #jump({ users, removed = [], objects: changed = [] }: Opening, entries: Entry[]): void {
    const objects = byId([...this.start.objects, ...changed]);
    const renewed = byId(changed);
    for (const id of removed) if (!renewed.has(id)) objects.delete(id);
    const aside = new Contents();
    this.#fill(aside, users, [...objects.values()]);
    this.#play(aside, entries);
    this.#fill(this.contents, [...aside.users.values()], [...aside.objects.values()]);
    for (const [id, user] of this.contents.users) user.avatar = aside.users.get(id)?.avatar;
  }
}
