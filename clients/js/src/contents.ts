// Who and what is in a room, as the server last told.

import { HoldfastError } from './error.js';
import { withAbsoluteMesh } from './scene.js';
import type { RoomObject, Socket, User } from './types.js';
import type { ObjectNews, State, Welcome } from './wire.js';

export class Contents {
  readonly users = new Map<number, User>();
  readonly objects = new Map<number, RoomObject>();
  readonly sockets = new Map<string, Socket>();
  #scene?: string;

  /** Starts from a welcome, keeping what applications may have a reference to. Returns who came and went meanwhile. */
  enter(welcome: Welcome, sceneUrl: URL, resumed: boolean): { joined: User[]; left: User[] } {
    const scene = JSON.stringify([welcome.scene.name, welcome.objects.map(({ id, name }) => [id, name])]);
    if (scene !== (this.#scene ??= scene)) throw new HoldfastError('scene_changed', 'the room now has another scene', true);
    for (const socket of welcome.sockets ?? []) this.sockets.set(socket.name, socket);
    for (const listed of welcome.objects) {
      const object = withAbsoluteMesh(listed, sceneUrl);
      if (!this.#update(object)) this.objects.set(object.id, object);
    }
    // A server that has forgotten us may have given the old ids to other users.
    const others = welcome.users.filter(({ id }) => id !== welcome.id);
    const left = [...this.users.values()].filter((known) => !resumed || !others.some(({ id }) => id === known.id));
    for (const { id } of left) this.users.delete(id);
    const joined = others.filter(({ id }) => !this.users.has(id));
    for (const user of joined) this.users.set(user.id, user);
    return { joined, left };
  }

  /** Takes in a state, and returns the users and objects that it had news of. */
  apply(state: State): { users: NonNullable<State['users']>; objects: RoomObject[] } {
    const users = state.users?.filter(({ id }) => this.users.has(id)) ?? [];
    for (const { id, ...avatar } of users) this.users.get(id)!.avatar = avatar;
    return { users, objects: state.objects?.flatMap((news) => this.#update(news) ?? []) ?? [] };
  }

  #update(news: ObjectNews): RoomObject | undefined {
    const object = this.objects.get(news.id);
    // One that has left its socket says so by leaving the key out.
    if (object) delete object.socket;
    return object && Object.assign(object, news);
  }
}
