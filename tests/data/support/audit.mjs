// Checks a spectator's trace for anything that sank into the scene or went through it. It knows
// only the plain protocol and the mesh files, and shares no code with the server.
import { Vector3 } from 'three';

import { Shape } from './shape.mjs';
import { Surfaces } from './surfaces.mjs';

const BODY = { radius: 0.2, aboveFeet: 0.56, belowHead: 0.1, skin: 0.002 };
const HEAD_RADIUS = 0.1;

// The joint radii that holdfast-load sends: the wrist, then each finger from root to tip.
const JOINT_RADII = [
  [20],
  [18, 12, 10, 9],
  [18, 11, 9, 8, 8],
  [18, 11, 9, 8, 8],
  [18, 10, 8, 8, 7],
  [17, 9, 8, 7, 7],
].flatMap((finger) => finger.map((millimetres) => millimetres / 1000));

/** How deep anything may sink, in metres. */
const TOLERANCE = 0.001;

// The server puts a hand and what it holds back, by way of the head, once it is 0.25 m from the
// tracked one.
const LEAST_RESTART = 0.15;

const parentOf = (joint) => (joint % 5 === 0 ? 0 : joint - 1);

function pointsOf(user) {
  const head = new Vector3(...user.head.slice(0, 3));
  const [x, y, z] = user.feet;
  const bottom = new Vector3(x, y + BODY.aboveFeet, z);
  const top = new Vector3(x, Math.max(bottom.y, head.y - BODY.belowHead), z);
  const joints = (hand) =>
    hand?.joints && JOINT_RADII.map((_, j) => new Vector3().fromArray(hand.joints, 3 * j));
  return { head, bottom, top, left: joints(user.left), right: joints(user.right) };
}

class Audit {
  findings = [];
  counts = { states: 0, bodies: 0, hands: 0, handsOnScene: 0, objects: 0, roundEdges: 0 };
  deepest = { body: 0, head: 0, hand: 0 };

  #surfaces;
  #shapes;
  #tick = 0;
  #users = new Map();
  #objects = new Map();
  #broughtBack = new Set(); // What the hands that restarted in this state hold.

  constructor(surfaces, shapes) {
    this.#surfaces = surfaces;
    this.#shapes = shapes;
  }

  read(message) {
    if (message.type === 'state') {
      this.#tick = message.tick;
      this.counts.states++;
      this.#broughtBack.clear();
      for (const user of message.users ?? []) this.#user(user);
      for (const object of message.objects ?? []) this.#object(object);
    } else if (message.type === 'event' && message.kind === 'respawn') {
      // It left the world and was put back, so there is no path from where it was.
      this.#users.delete(message.user);
      this.#objects.delete(message.object);
    }
  }

  #report(kind, who, points, more = {}) {
    const at = points.map((point) => point.toArray());
    this.findings.push({ kind, tick: this.#tick, ...who, at, ...more });
  }

  #clearance(part, who, from, to, radius) {
    const depth = this.#surfaces.depth(from, to, radius);
    this.deepest[part] = Math.max(this.deepest[part], depth);
    if (depth > TOLERANCE) this.#report(`${part} sinks`, who, [from, to], { depth });
  }

  // States are samples of a path that may bend between them. A straight line that only clips an
  // edge is counted, and one with no short way round is a crossing.
  #path(part, who, from, to) {
    if (!this.#surfaces.blocks(from, to)) return true;
    const wayRound = this.#surfaces.hasWayRound(from, to);
    if (wayRound) this.counts.roundEdges++;
    else this.#report(`${part} crosses`, who, [from, to]);
    return wayRound;
  }

  // A body shrinks with its head at once, but grows only into free room. So one whose head has risen
  // beside an overhang must keep its clearance up to the height that it last had room for.
  #fitBody(now, before) {
    const length = now.top.y - now.bottom.y;
    const roomy = this.#surfaces.depth(now.top, now.top, BODY.radius + BODY.skin) === 0;
    now.grown = roomy || !before ? length : Math.min(length, before.grown);
    if (this.#surfaces.depth(now.bottom, now.top, BODY.radius) > TOLERANCE) {
      now.top.y = now.bottom.y + now.grown;
    }
  }

  #user(user) {
    const who = { user: user.id };
    const now = pointsOf(user);
    const before = this.#users.get(user.id);
    this.#users.set(user.id, now);
    this.counts.bodies++;
    this.#fitBody(now, before);
    this.#clearance('body', who, now.bottom, now.top, BODY.radius);
    this.#clearance('head', who, now.head, now.head, HEAD_RADIUS);
    if (before) {
      this.#path('body', who, before.bottom, now.bottom);
      this.#path('body', who, before.top, now.top);
      this.#path('head', who, before.head, now.head);
    }
    for (const hand of ['left', 'right']) {
      const restarted = now[hand] && this.#restarted(before?.[hand], now[hand], now.head);
      if (restarted) this.#broughtBack.add(user[hand].holding);
      if (now[hand]) this.#hand({ ...who, hand }, !restarted && before?.[hand], now[hand]);
    }
  }

  #restarted(before, [wrist], head) {
    return before?.[0].distanceTo(wrist) > LEAST_RESTART && !this.#surfaces.blocks(head, wrist);
  }

  #hand(who, before, joints) {
    this.counts.hands++;
    if (this.#surfaces.near([...joints, ...(before || [])], JOINT_RADII[0]).length === 0) return;
    let followed = before; // Up to the first joint that crosses.
    joints.forEach((joint, j) => {
      const where = { ...who, joint: j };
      const parent = parentOf(j);
      const boneRadius = Math.min(JOINT_RADII[j], JOINT_RADII[parent]);
      this.#clearance('hand', where, joints[parent], joint, boneRadius);
      if (JOINT_RADII[j] > boneRadius) this.#clearance('hand', where, joint, joint, JOINT_RADII[j]);
      followed &&= this.#path('hand', where, before[j], joint);
    });
    const touches = (joint, j) => this.#surfaces.depth(joint, joint, JOINT_RADII[j] + 0.003) > 0;
    if (joints.some(touches)) this.counts.handsOnScene++;
  }

  #object({ id, pose }) {
    const who = { object: id };
    const shape = this.#shapes.get(id);
    const now = shape.landmarks(pose);
    this.counts.objects++;
    if (shape.sinks(this.#surfaces, pose, TOLERANCE)) {
      this.#report('object sinks', who, [], { pose });
    }
    if (this.#broughtBack.has(id)) this.#objects.delete(id);
    this.#objects.get(id)?.forEach((point, i) => this.#path('object', who, point, now[i]));
    this.#objects.set(id, now);
  }
}

/**
 * Makes an auditor for the static `triangles`. `objects` maps each object's id to its triangles, in
 * its own frame. Given the decoded messages of one connection, the auditor returns the `findings`,
 * the `counts` of what it checked, and the `deepest` that anything sank.
 */
export function auditor(triangles, objects) {
  const surfaces = new Surfaces(triangles);
  const shapes = new Map([...objects].map(([id, mesh]) => [id, new Shape(mesh)]));
  return (messages) => {
    const run = new Audit(surfaces, shapes);
    for (const message of messages) run.read(message);
    const { findings, counts, deepest } = run;
    return { findings, counts, deepest };
  };
}
