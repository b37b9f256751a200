// The room at one moment of a recording.

import { blendBody, blendObject, bodyOf, placementOf, type Body, type Placement } from '../interpolate/blend.js';
import { Drawing } from '../interpolate/drawing.js';
import { RoomState } from '../room-state.js';
import type { Pose, RoomObject, User, View } from '../types.js';
import type { Chunk, Entry, PartialState, StateDecoder } from './chunk.js';
import { countUntil } from './event-list.js';
import type { Opening, RecordingStart } from './types.js';

// States are further apart than this many seconds only if the room stood still, or some are lost.
const MAX_BLEND_SECONDS = 2;

const byId = <T extends { id: number }>(list: T[] = []) => new Map(list.map((each) => [each.id, each]));

export class Cursor {
  /** Users and objects keep their identity for as long as they stay, however the cursor moves. */
  readonly roomState = new RoomState();
  #chunk?: Chunk;
  #taken = 0;
  #stateTime = 0;
  /** How far it is on the way to the next state. */
  #toward?: { next?: PartialState; fraction: number };
  // All of a view is at one moment, so nothing is eased, and a seek leaves no trace.
  readonly #drawing = new Drawing(false);
  /** Each object as it was last drawn, with the pose that it had if it was at rest there. */
  readonly #placed = new Map<number, Placement & { rest?: Pose }>();

  constructor(
    private readonly start: RecordingStart,
    private readonly sceneUrl: URL,
    private readonly decoder: StateDecoder,
  ) {
    this.#fill(this.roomState, start.users, start.objects);
  }

  /** The chunk is decoded up to `time`, and `next` is the state after that, if there is one. */
  moveTo(chunk: Chunk, opening: Opening, time: number, next?: Entry): void {
    const count = countUntil(chunk.entries, time);
    if (chunk === this.#chunk && count >= this.#taken) this.#play(this.roomState, chunk.entries.slice(this.#taken, count));
    else this.#jump(opening, chunk.entries.slice(0, count));
    [this.#chunk, this.#taken] = [chunk, count];
    // At the very time of an event the room shows its outcome, which only the next state has.
    const last = chunk.entries.at(count - 1);
    if (last?.event && last.time === time && next?.state) this.roomState.applyState({ objects: next.state.objects, users: this.decoder.avatars(next.state) });
    const gap = (next?.time ?? Infinity) - this.#stateTime;
    this.#toward = gap <= MAX_BLEND_SECONDS && time > this.#stateTime ? { next: next?.state, fraction: (time - this.#stateTime) / gap } : undefined;
  }

  view(): Pick<View, 'users' | 'objects' | 'values'> {
    const { next, fraction = 0 } = this.#toward ?? {};
    const [users, objects, changed] = [new Map<number, Body>(), this.#placed, [] as number[]];
    const [nextUsers, nextObjects] = [byId(next && this.decoder.avatars(next)), byId(next?.objects)];
    const poses = (id: number) => this.roomState.objects.get(id)?.pose;
    const nextPoses = (id: number) => nextObjects.get(id)?.pose ?? poses(id);
    for (const [id, { avatar }] of this.roomState.users) {
      const [from, to] = [avatar && bodyOf(avatar, avatar.ground, poses), nextUsers.get(id)];
      if (from) users.set(id, to ? blendBody(from, bodyOf(to, to.ground, nextPoses, from), fraction) : from);
    }
    this.roomState.objects.forEach((object, id) => {
      const [last, to, frame] = [objects.get(id), nextObjects.get(id), object.carrier ? poses(object.carrier) : undefined];
      if (!to && last?.rest === object.pose && last.frame === frame) return;
      const from = placementOf(object, object.carrier, poses);
      objects.set(id, to ? blendObject(from, placementOf({ ...to, joint: object.joint }, to.carrier, nextPoses, from), fraction) : { ...from, rest: object.pose });
      changed.push(id);
    });
    if (objects.size > this.roomState.objects.size) changed.push(...[...objects.keys()].filter((id) => !poses(id) && objects.delete(id)));
    return this.#drawing.draw({ users, objects, changed }, 0);
  }

  #fill(roomState: RoomState, users: User[], objects: RoomObject[], layers = this.start.layers): void {
    roomState.applyWelcome({ ...this.start, users: users.map((user) => ({ ...user })), objects, layers }, this.sceneUrl, true);
  }

  #play(roomState: RoomState, entries: Entry[]): void {
    let last: PartialState | undefined;
    for (const { time, event, state } of entries) {
      if (event) roomState.applyEvent(event, this.sceneUrl);
      if (!state) continue;
      roomState.applyState(state);
      [last, this.#stateTime] = [state, time];
    }
    // Each state has everyone.
    if (last) roomState.applyState({ users: this.decoder.avatars(last) });
  }

  /** Plays from the chunk's opening into a scratch state, and then copies the outcome. */
  #jump({ users, removed = [], objects: changed = [], layers }: Opening, entries: Entry[]): void {
    const objects = byId([...this.start.objects, ...changed]);
    const renewed = byId(changed);
    for (const id of removed) if (!renewed.has(id)) objects.delete(id);
    const scratch = new RoomState();
    this.#fill(scratch, users, [...objects.values()], layers);
    this.#play(scratch, entries);
    this.#fill(this.roomState, [...scratch.users.values()], [...scratch.objects.values()], [...scratch.layers].map(([name, on]) => ({ name, on })));
    for (const [id, user] of this.roomState.users) user.avatar = scratch.users.get(id)?.avatar;
  }
}
