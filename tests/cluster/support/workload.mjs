// Twelve rooms of users on a cluster, and what must hold of them after each fault.

import assert from 'node:assert/strict';
import { expect, named } from '../../e2e/support/api.mjs';
import { MUG } from '../../e2e/support/sdk-hands.mjs';
import { eventually } from '../../e2e/support/server.mjs';
import { countAt, fillRoom } from './users.mjs';

export const ROOMS = Array.from({ length: 12 }, (_, i) => `class-${i + 1}`);
// A hold has to outlast any shorter silence.
const SILENCE_MS = 11_000;

export const eachRoom = (action, rooms = ROOMS) => Promise.all(rooms.map(action));

export async function readLog(api, room, after = 0) {
  const { events, next, more } = await expect(200, api('GET', `/rooms/${room}/events?after=${after}`));
  return more ? [...events, ...(await readLog(api, room, next))] : events;
}

export class Workload {
  /** Each room's users, by its name. */
  rooms = new Map();
  #crashes = [];
  #shown = [];

  static async open(t, cluster, rate) {
    const workload = new Workload(cluster);
    await eachRoom(async (room) => workload.rooms.set(room, await fillRoom(t, cluster.proxy.roomUrl(room), room, rate)));
    await workload.settled();
    return workload;
  }

  constructor(cluster) {
    this.cluster = cluster;
  }

  get users() {
    return [...this.rooms.values()].flat();
  }

  /** Waits until every user is at work under their room's newest owner, and every mug is in a hand. */
  async settled() {
    const since = Date.now();
    const behind = (claims) => this.users.filter((user) => !user.isServed(claims.get(user.roomName)?.fence, since) || !user.room.objects.get(MUG.id).holders.length);
    const errors = () => this.users.flatMap((user) => user.errors);
    await eventually(() => errors().length || !behind(this.cluster.claims()).length, () => `users ${behind(this.cluster.claims()).map(({ name }) => name)}`);
    assert.deepEqual(errors(), []);
  }

  /**
   * Notes how the rooms are, lets `fault` happen, and waits until all is well again with everyone there
   * as themselves. Resolves to each room that moved, with what was noted of it and its `users`.
   */
  async through(fault) {
    for (const user of this.users) user.stall = 0;
    const claims = this.cluster.claims();
    const noted = await eachRoom((room) => this.#note(room, claims.get(room).fence));
    // Reading the logs holds up the users, whose counts would then be old before anything had happened.
    await this.settled();
    await fault();
    await this.settled();
    await eachRoom((room) => this.#assertAllPresent(room));
    return noted.filter(({ room, fence }) => this.cluster.claims().get(room).fence !== fence);
  }

  // A node that does not own the room can tell only what Redis has, so no crash may undo that.
  async #note(room, fence) {
    const { api } = this.cluster.nodes().find((node) => node !== this.cluster.ownerOf(room));
    const [{ objects }, events] = [await expect(200, api('GET', `/rooms/${room}`)), await readLog(api, room)];
    this.#shown.push({ room, events });
    const newer = await readLog(this.cluster.ownerOf(room).api, room, events.length);
    return { room, fence, users: this.rooms.get(room), savedCount: countAt(named(objects, 'counter').pose), logged: events.length + newer.length };
  }

  async #assertAllPresent(room) {
    const { users } = await expect(200, this.cluster.ownerOf(room).api('GET', `/rooms/${room}`));
    const listed = users.map(({ id, name, role, subject, connected }) => ({ id, name, role, subject, connected })).sort((a, b) => a.id - b.id);
    assert.deepEqual(listed, this.rooms.get(room).map(({ self }) => ({ ...self, subject: self.name, connected: true })));
  }

  /** Kills or freezes a node. Returns when, and the rooms that it had. */
  crash(node, signal) {
    const claims = this.cluster.claimsOf(node);
    this.#crashes.push(...claims);
    this.cluster.signal(node, signal);
    return { at: Date.now(), rooms: claims.map(({ room }) => room) };
  }

  /** For rooms that moved after a crash: the most seconds until a user was back, and by which a room was out of date. */
  assertRecovered(moves, crash) {
    assert.deepEqual(moves.map(({ room }) => room).sort(), crash.rooms.sort());
    const ages = moves.map(({ room, fence, users: [instructor], savedCount }) => {
      const { found } = instructor.returns.find((each) => each.fence > fence);
      assert.ok(found >= savedCount, `${room} came back at count ${found}, though Redis had had ${savedCount}`);
      return crash.at - instructor.countedAt[found];
    });
    const returns = moves.flatMap(({ users }) => users.map(({ connection }) => connection.firstAt - crash.at));
    return { back: Math.max(...returns) / 1000, age: Math.max(0, ...ages) / 1000 };
  }

  /** For rooms that were handed over: the longest pause of a user in seconds, and how many lost a hold by being late. */
  async assertNothingLost(moves) {
    assert.ok(moves.length > 0, 'no room moved');
    const pauses = [];
    let late = 0;
    for (const { room, fence, users, logged } of moves) {
      for (const { found, confirmed } of users[0].returns.filter((each) => each.fence > fence)) {
        assert.ok(found >= confirmed, `${room} came back at count ${found}, though it had confirmed ${confirmed}`);
      }
      const events = await readLog(this.cluster.api, room, logged);
      assert.deepEqual(events.filter(({ kind }) => kind === 'leave'), []);
      for (const user of users) {
        const pause = user.connection.firstAt - user.connections.findLast((connection) => connection.fence === fence).lastAt;
        const dropped = events.find((event) => event.kind === 'release' && event.user === user.self.id && event.reason !== 'opened');
        assert.ok(!dropped || pause + user.stall >= SILENCE_MS, `${user.name} was back in ${pause} ms, and lost a hold: ${JSON.stringify(dropped)}`);
        late += dropped ? 1 : 0;
        pauses.push(pause);
      }
      if (!events.some(({ kind, object }) => kind === 'release' && object === MUG.id)) this.#assertMugKept(users, fence);
    }
    return { pause: Math.max(...pauses) / 1000, late };
  }

  #assertMugKept(users, fence) {
    const holder = (connection) => connection.holds.findLast(([, object]) => object === MUG.id)[2];
    const [{ connections, connection }] = users;
    assert.equal(connection.holds.find(([, object]) => object === MUG.id)[2], holder(connections.findLast((each) => each.fence === fence)));
  }

  /** All that has happened so far, as history.mjs takes it. */
  async history() {
    const connections = this.users.flatMap((user) => user.connections.map((connection) => ({ ...connection, events: [...connection.events], holds: [...connection.holds] })));
    const logs = await eachRoom(async (room) => [room, await readLog(this.cluster.api, room)]);
    return { leases: this.cluster.leases(), connections, crashes: this.#crashes, logs: Object.fromEntries(logs), shown: this.#shown };
  }
}
