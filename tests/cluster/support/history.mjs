// Checks what a cluster did, from what its nodes logged and its users saw. No check depends on speed.
//
// A history has:
// - `leases`: each `room_*` line of the nodes' logs, as {node, time, event, room, fence};
// - `connections`: each connection of each user, as {room, fence, user, servedAt, events, holds}. `servedAt` is
//   when the newest request that the node answered was sent, and `holds` has each [tick, object, user] in its states;
// - `crashes`: each {room, fence} whose node was killed or frozen, and so may have lost its last events;
// - `logs`: each room's event log at the end; and `shown`, each {room, events} that the API gave earlier.

import { isDeepStrictEqual } from 'node:util';

const keyOf = ({ tick, kind, user, hand, object, reason }) => [tick, kind, user, hand, object, reason].join(' ').trim();
const claimsOf = ({ leases }, room) => leases.filter((line) => line.event === 'room_claimed' && line.room === room);
const countOf = (keys) => keys.reduce((counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1), new Map());

function* fencesRise(history) {
  for (const room of new Set(history.leases.map((line) => line.room))) {
    const claims = claimsOf(history, room).sort((a, b) => a.time - b.time || a.fence - b.fence);
    for (const [i, { node, fence }] of claims.slice(1).entries()) {
      if (fence <= claims[i].fence) yield `${room}: node ${node} claimed fence ${fence} after node ${claims[i].node} had claimed ${claims[i].fence}`;
    }
  }
}

// An answer may be read late, but it cannot have been made before its request was sent.
function* oneOwner(history) {
  const successor = (room, fence, time) => claimsOf(history, room).find((claim) => claim.fence > fence && claim.time < time);
  for (const { room, fence, user, servedAt } of history.connections) {
    if (!claimsOf(history, room).some((claim) => claim.fence === fence)) yield `${room}: user ${user} was served under fence ${fence}, which nobody claimed`;
    const next = successor(room, fence, servedAt);
    if (next) yield `${room}: two owners: user ${user} was served under fence ${fence} after node ${next.node} had claimed ${next.fence}`;
  }
  for (const { node, time, room, fence } of history.leases.filter(({ event }) => event === 'room_continued')) {
    const next = successor(room, fence, time);
    if (next) yield `${room}: two owners: node ${node} continued under fence ${fence} after node ${next.node} had claimed ${next.fence}`;
  }
}

function* oneHolderInStates({ connections }) {
  const holders = new Map();
  for (const { room, fence, holds } of connections) {
    for (const [tick, object, user] of holds) {
      const moment = `${room}: at tick ${tick} of fence ${fence}, object ${object}`;
      const other = holders.get(moment) ?? user;
      if (other !== user) yield `${moment} is held by users ${other} and ${user}`;
      holders.set(moment, user);
    }
  }
}

function* oneHolderInLogs({ logs }) {
  for (const [room, events] of Object.entries(logs)) {
    let holds = [];
    for (const event of events) {
      const { number, kind, user, hand, object } = event;
      if (kind === 'release') holds = holds.filter((hold) => !(hold.object === object && hold.user === user && hold.hand === hand));
      if (kind !== 'grab') continue;
      const other = holds.find((hold) => hold.object === object && hold.user !== user);
      if (other) yield `${room}: after event ${number}, object ${object} is held by users ${other.user} and ${user}`;
      holds = [...holds.filter((hold) => hold !== other), event];
    }
  }
}

function* logsAreUnbroken({ logs, shown }) {
  for (const [room, events] of Object.entries(logs)) {
    const misnumbered = events.findIndex(({ number }, i) => number !== i + 1);
    if (misnumbered >= 0) yield `${room}: the log has number ${events[misnumbered].number} in place of ${misnumbered + 1}`;
    const early = events.find(({ tick }, i) => tick < events[i - 1]?.tick);
    if (early) yield `${room}: the log goes back to tick ${early.tick} at event ${early.number}`;
  }
  for (const { room, events } of shown) {
    const changed = events.find((event, i) => !isDeepStrictEqual(event, logs[room][i]));
    if (changed) yield `${room}: event ${changed.number} was shown by the API, and then lost or changed`;
  }
}

function* logsHaveAllThatWasHeard({ connections, crashes, logs }) {
  for (const [room, events] of Object.entries(logs)) {
    const logged = events.map(keyOf);
    const sound = connections.filter((connection) => connection.room === room && !crashes.some((crash) => crash.room === room && crash.fence === connection.fence));
    const mostHeard = new Map();
    for (const connection of sound.filter((each) => each.events.length > 0)) {
      const heard = connection.events.map(keyOf);
      const found = logged.some((_, start) => heard.every((key, i) => key === logged[start + i]));
      if (!found) yield `${room}: the log differs from what user ${connection.user} heard under fence ${connection.fence}, at "${heard.find((key) => !logged.includes(key)) ?? 'their order'}"`;
      for (const [key, count] of countOf(heard)) mostHeard.set(key, Math.max(count, mostHeard.get(key) ?? 0));
    }
    for (const [key, count] of countOf(logged)) {
      if (count > mostHeard.get(key)) yield `${room}: the log repeats "${key}"`;
    }
  }
}

/** Everything that is wrong with a history, each as a sentence. */
export function faultsOf(history) {
  const checks = [fencesRise, oneOwner, oneHolderInStates, oneHolderInLogs, logsAreUnbroken, logsHaveAllThatWasHeard];
  return [...new Set(checks.flatMap((check) => [...check(history)]))];
}
