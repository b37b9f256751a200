// Simulated users of the workshop, on the SDK. Each keeps a record of its connections, for the history check.

import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../../clients/js/dist/index.js';
import { signToken } from '../../e2e/support/credentials.mjs';
import { BALL, controller, MUG, tracked } from '../../e2e/support/sdk-hands.mjs';
import { HEAD, PATIENCE } from '../../e2e/support/sdk.mjs';
import { seeded } from '../../e2e/support/seeded.mjs';

const [OPEN, CLOSED] = [0.38, 1];
const [COUNTER_STEP, COUNTER_ROW] = [0.05, 100];

/** An instructor keeps a count by where it puts an object, high above the workshop. */
export const placeOf = (count) => [(count % COUNTER_ROW) * COUNTER_STEP, 20, Math.floor(count / COUNTER_ROW) * COUNTER_STEP];
export const countAt = ([x, , z]) => Math.round(x / COUNTER_STEP) + COUNTER_ROW * Math.round(z / COUNTER_STEP);

class User {
  /** As history.mjs has them, and with the times of each one's first and last state and the `cause` of its end. */
  connections = [];
  /** The longest time on a connection for which the room may have had no input. Whoever reads it may reset it. */
  stall = 0;
  /** What went wrong that the SDK did not mend. */
  errors = [];
  #sentAt = [];

  constructor(roomName, name, room) {
    Object.assign(this, { roomName, name, room, self: room.self });
    this.#begin();
    room.on('state', (tick) => this.#see(tick));
    room.on('event', (event) => this.connection.events.push(event));
    room.on('disconnect', ({ code }) => (this.connection.cause = code));
    room.on('reconnect', ({ resumed }) => {
      if (!resumed) this.errors.push(`${name} came back as a new user`);
      this.#begin();
    });
    for (const kind of ['error', 'close']) room.on(kind, (error) => error && this.errors.push(`${name}: ${kind} ${error.code}: ${error.message}`));
  }

  get connection() {
    return this.connections.at(-1);
  }

  /** Whether the room's owner, under this fence, has answered an input that was sent after `time`. */
  isServed(fence, time) {
    return this.room.connected && this.connection.fence === fence && this.connection.servedAt > time;
  }

  #begin() {
    const now = Date.now();
    this.#sentAt = [];
    this.connections.push({ room: this.roomName, fence: this.room.fence, user: this.room.id, firstAt: now, lastAt: now, servedAt: 0, events: [], holds: [] });
  }

  #see(tick) {
    const { connection, room } = this;
    connection.lastAt = Date.now();
    const servedAt = this.#sentAt[room.you.seq] ?? connection.servedAt;
    this.stall = Math.max(this.stall, connection.lastAt - (connection.servedAt || connection.firstAt));
    connection.servedAt = servedAt;
    if (room.you.right?.holding) connection.holds.push([tick, room.you.right.holding, room.id]);
    for (const { id } of [MUG, BALL]) for (const { user } of room.objects.get(id).holders) connection.holds.push([tick, id, user]);
  }

  input(input) {
    const now = Date.now();
    this.room.input({ head: HEAD, ...input });
    this.#sentAt[this.room.seq] ??= now;
  }

  /** Goes to stand before an object, and returns true once there. */
  reaches({ stand: [x, z] }) {
    const { feet, yaw } = this.room.you;
    if (Math.hypot(feet[0] - x, feet[2] - z) < 0.05) return true;
    // Teleports must come a while apart, and a turn must wait for the outcome of the last.
    if (this.room.you.seq === this.room.seq) this.input(this.room.seq % 4 === 3 ? { teleport: [x, 0, z], turn: -yaw } : {});
    return false;
  }
}

/** Closes a hand on the mug and never opens it. Of two in a room, one holds it and one waits in line. */
class MugHolder extends User {
  #frames = 0;

  act() {
    if (!this.#frames && !this.reaches(MUG)) return;
    const [x, y, z] = tracked(this.room, MUG.grip);
    const way = Math.min(++this.#frames / 4, 1);
    this.input({ right: controller([x, y, z + 0.12 * (1 - way)], this.#frames > 4 ? CLOSED : OPEN) });
  }
}

/** Grabs at the ball and lets go again, against the others. */
class BallGrabber extends User {
  #random = seeded([...this.name].reduce((seed, letter) => Math.imul(seed, 31) + letter.charCodeAt(0), 0));
  #squeeze = OPEN;
  #until = 0;

  act() {
    if (!this.#until && !this.reaches(BALL)) return;
    if (Date.now() > this.#until) {
      this.#squeeze = this.#until && this.#squeeze === OPEN ? CLOSED : OPEN;
      this.#until = Date.now() + 200 + 600 * this.#random();
    }
    this.input({ right: controller(tracked(this.room, BALL.grip), this.#squeeze) });
  }
}

/** Keeps counting up, which shows how old a room is when it comes back. */
class Instructor extends User {
  /** When each count was sent. */
  countedAt = [Date.now()];
  /** The highest count that the room has confirmed. */
  confirmed = 0;
  /** For each new connection: the count that it `found`, and what had been `confirmed` by then. */
  returns = [];

  async count(counter, rate) {
    let open = true;
    this.room.on('close', () => (open = false));
    this.room.on('reconnect', () => {
      const object = this.room.objects.get(counter);
      this.returns.push({ found: object ? countAt(object.pose) : -1, confirmed: this.confirmed, fence: this.room.fence });
    });
    for (; open; await sleep(1000 / rate)) {
      if (!this.room.connected || this.room.paused) continue;
      const count = this.countedAt.push(Date.now()) - 1;
      // A command that is cut off by a lost connection may or may not have been done.
      await this.room.command({ action: 'move', object: counter, position: placeOf(count) }).then(() => (this.confirmed = count), () => {});
    }
  }

  act() {
    this.input({});
  }
}

const KINDS = [Instructor, MugHolder, MugHolder, BallGrabber, BallGrabber, BallGrabber, BallGrabber, BallGrabber];

/** Fills a room with eight users, who act `rate` times a second until the test `t` ends. The instructor is first. */
export async function fillRoom(t, url, roomName, rate) {
  const users = [];
  const timer = setInterval(() => users.forEach((user) => user.room.connected && user.act()), 1000 / rate);
  t.after(() => (clearInterval(timer), users.forEach((user) => user.room.close())));
  for (const [i, Kind] of KINDS.entries()) {
    const [name, role] = [`${roomName}-${i}`, Kind === Instructor ? 'instructor' : 'participant'];
    const token = signToken({ room: roomName, sub: name, role });
    users.push(new Kind(roomName, name, await connect(url, { name, role, token, predict: false, timeout: PATIENCE / 1000 })));
  }
  const { object } = await users[0].room.command({ action: 'spawn', like: 'block', name: 'counter', position: placeOf(0) });
  users[0].count(object, rate);
  return users;
}
