// Who and what is in a room, as of the last state.

import { compose, positionOf, rotationOf } from './math.js';
import { OPTIONAL_IN_STATE, type EventMessage, type ObjectUpdate, type RoomListing, type State } from './net/messages.js';
import { withAbsoluteMesh } from './net/scene.js';
import type { Fixture, Pose, RoomObject, Socket, User, Zone } from './types.js';

export interface RoomChanges {
  joined: User[];
  left: User[];
  added: RoomObject[];
  removed: RoomObject[];
}

/** Sockets and zones are the scene's, so while that is the same, those that applications already have stay. */
function addMissing<T extends { name: string }>(named: Map<string, T>, entries: T[] = []): void {
  for (const entry of entries) if (!named.has(entry.name)) named.set(entry.name, { ...entry });
}

/** A room that has started afresh may have given an added object's id, and even its name, to a copy of something else. */
const isSame = (known: RoomObject, listed?: RoomObject) => known.name === listed?.name && known.like === listed.like;

function fromListing(listed: RoomObject, sceneUrl: URL): RoomObject {
  const object = { ...withAbsoluteMesh(listed, sceneUrl), locked: listed.locked ?? false };
  // A replay lists one state's objects to another, which has sockets of its own.
  delete object.sockets;
  return object;
}

function moveWith(parent: Pose, fixture: Fixture): void {
  const pose = compose(parent, fixture.in_parent!);
  fixture.position = positionOf(pose);
  fixture.rotation &&= rotationOf(pose);
}

function lock(object: RoomObject, locked: boolean): void {
  Object.assign(object, { locked }, object.joint && { joint: { ...object.joint, locked } });
}

export class RoomState {
  readonly users = new Map<number, User>();
  readonly objects = new Map<number, RoomObject>();
  readonly sockets = new Map<string, Socket>();
  readonly zones = new Map<string, Zone>();
  /** A server that does not say lets a hand lift anything. */
  strength = Infinity;
  readonly layers = new Map<string, boolean>();

  /**
   * Starts from a welcome, keeping what applications may have a reference to, unless it is of `anotherScene`.
   * Returns what came and went meanwhile.
   */
  applyWelcome(welcome: RoomListing, sceneUrl: URL, resumed: boolean, anotherScene = false): RoomChanges {
    if (anotherScene) for (const named of [this.sockets, this.zones, this.layers]) named.clear();
    this.strength = welcome.strength ?? Infinity;
    addMissing(this.sockets, welcome.sockets);
    addMissing(this.zones, welcome.zones);
    for (const layer of welcome.layers ?? []) this.layers.set(layer.name, layer.on);
    const byId = new Map(welcome.objects.map((listed) => [listed.id, listed]));
    const removed = [...this.objects.values()].filter((known) => anotherScene || !isSame(known, byId.get(known.id)));
    for (const { id } of removed) this.objects.delete(id);
    const added = welcome.objects.flatMap((listed) => (this.#update(fromListing(listed, sceneUrl)) ? [] : this.#add(listed, sceneUrl)));
    // A server that has forgotten us, or the last second before a crash, may have given the old ids to other users.
    const others = welcome.users.filter(({ id }) => id !== welcome.id);
    const left = [...this.users.values()].filter((known) => !resumed || !others.some(({ id, name }) => id === known.id && name === known.name));
    for (const { id } of left) this.users.delete(id);
    const joined = others.filter(({ id }) => !this.users.has(id));
    for (const user of joined) this.users.set(user.id, user);
    return { joined, left, added, removed };
  }

  /** Applies an event, and returns who and what came or went with it. */
  applyEvent({ kind, user: userId = 0, object: objectId = 0, name = '', role = 'participant', item }: EventMessage, sceneUrl: URL): Partial<RoomChanges> {
    const [user, object] = [this.users.get(userId), this.objects.get(objectId)];
    if (kind === 'join' && !user) {
      const joiner = { id: userId, name, role };
      this.users.set(userId, joiner);
      return { joined: [joiner] };
    }
    if (kind === 'leave' && user && this.users.delete(userId)) return { left: [user] };
    if (kind === 'added' && item) return { added: [this.#add(item, sceneUrl)] };
    if (kind === 'removed' && object && this.objects.delete(objectId)) return { removed: [object] };
    if (kind === 'layer_on' || kind === 'layer_off') this.layers.set(name, kind === 'layer_on');
    if ((kind === 'locked' || kind === 'unlocked') && object) lock(object, kind === 'locked');
    return {};
  }

  /** Applies a state, and returns the users and objects that it updated. */
  applyState(state: Pick<State, 'users' | 'objects'>): { users: NonNullable<State['users']>; objects: RoomObject[] } {
    const users = state.users?.filter(({ id }) => this.users.has(id)) ?? [];
    for (const { id, ...avatar } of users) this.users.get(id)!.avatar = avatar;
    return { users, objects: state.objects?.flatMap((update) => this.#update(update) ?? []) ?? [] };
  }

  #add(listed: RoomObject, sceneUrl: URL): RoomObject {
    const object = fromListing(listed, sceneUrl);
    const { id, like } = object;
    const all = [...this.sockets.values()];
    const sockets = like ? all.filter(({ parent_name }) => parent_name === like).map((socket) => ({ ...socket, parent: id })) : all.filter(({ parent }) => parent === id);
    if (sockets.length > 0) Object.assign(object, { sockets });
    this.objects.set(id, object);
    return this.#moveFixtures(object);
  }

  #update(update: ObjectUpdate): RoomObject | undefined {
    const object = this.objects.get(update.id);
    if (!object) return undefined;
    for (const key of OPTIONAL_IN_STATE) if (key in object && !(key in update)) delete object[key];
    return this.#moveFixtures(Object.assign(object, update));
  }

  #moveFixtures(object: RoomObject): RoomObject {
    for (const socket of object.sockets ?? []) moveWith(object.pose, socket);
    for (const zone of this.zones.values()) if (zone.parent === object.id) moveWith(object.pose, zone);
    return object;
  }
}
