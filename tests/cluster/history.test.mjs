// The history check, on a good history with one fault planted at a time.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { faultsOf } from './support/history.mjs';

const [room, MUG] = ['class', 1];
const act = (tick, kind, user) => ({ tick, kind, user, hand: 'right', object: MUG });
const numbered = (events) => events.map((event, i) => ({ ...event, number: i + 1 }));

/** The room moves from node a to b, pauses there, and goes to c when b is killed with a release unsaved. */
function goodHistory() {
  const [first, second, third] = [[act(10, 'grab', 1), act(12, 'refused', 2)], [act(30, 'release', 1), act(30, 'grab', 2)], [act(41, 'refused', 1)]];
  const lease = (node, time, event, fence) => ({ node, time, event: `room_${event}`, room, fence });
  const connection = (fence, user, servedAt, events, holds) => ({ room, fence, user, servedAt, events: [...events], holds });
  return {
    leases: [lease('a', 0, 'claimed', 1), lease('a', 1001, 'released', 1), lease('b', 1000, 'claimed', 2), lease('b', 2000, 'paused', 2), lease('b', 2500, 'continued', 2), lease('c', 7000, 'claimed', 5)],
    connections: [
      connection(1, 1, 990, first, [[10, MUG, 1], [12, MUG, 1]]),
      connection(1, 2, 1000, first.slice(1), [[12, MUG, 1]]),
      connection(2, 1, 2990, [...second, act(42, 'release', 2), act(42, 'grab', 1)], [[30, MUG, 2], [42, MUG, 1]]),
      connection(5, 2, 9000, third, [[42, MUG, 2]]),
    ],
    crashes: [{ room, fence: 2 }],
    logs: { [room]: numbered([...first, ...second, ...third]) },
    shown: [{ room, events: numbered(first) }],
  };
}

function editLog({ logs }, ...splice) {
  logs[room].splice(...splice);
  logs[room] = numbered(logs[room]);
}

const PLANTED = [
  ['a fence given to two nodes', (h) => h.leases.push({ ...h.leases[5], node: 'a', time: 7001 }), /node a claimed fence 5 after node c had claimed 5/],
  ['fences that start again', (h) => h.leases.push({ ...h.leases[0], time: 9500 }), /claimed fence 1 after node c had claimed 5/],
  ['a room served with no claim', (h) => h.leases.pop(), /fence 5, which nobody claimed/],
  ['an old owner that still answers', (h) => (h.connections[1].servedAt = 1001), /two owners: user 2 was served under fence 1 after node b/],
  ['a crashed owner that still answers', (h) => (h.connections[2].servedAt = 7500), /two owners: user 1 was served under fence 2 after node c/],
  ['an old owner that continues', (h) => (h.leases[4].time = 7500), /two owners: node b continued under fence 2/],
  ['two users who are each told that they hold the mug', (h) => (h.connections[1].holds = [[12, MUG, 2]]), /tick 12 of fence 1, object 1 is held by users 1 and 2/],
  ['one state with two holders', (h) => h.connections[3].holds.push([42, MUG, 1]), /tick 42 of fence 5, object 1 is held by users 2 and 1/],
  ['a grab with no release before it', (h) => editLog(h, 2, 1), /after event 3, object 1 is held by users 1 and 2/],
  ['a release by the other hand', (h) => (h.logs[room][2].hand = 'left'), /after event 4, object 1 is held by users 1 and 2/],
  ['a gap in the numbers', (h) => h.logs[room][4].number++, /number 6 in place of 5/],
  ['a number used twice', (h) => h.logs[room][4].number--, /number 4 in place of 5/],
  ['a log that goes back in time', (h) => (h.logs[room][2].tick = 11), /goes back to tick 11 at event 3/],
  ['an event that is lost after the API has shown it', (h) => h.shown[0].events.push({ ...act(20, 'refused', 2), number: 3 }), /event 3 was shown by the API/],
  ['an event that is lost in a move', (h) => h.connections[0].events.push(act(14, 'refused', 2)), /what user 1 heard under fence 1, at "14 refused/],
  ['an event that is logged again after a move', (h) => editLog(h, 2, 0, act(12, 'refused', 2)), /the log repeats "12 refused/],
  ['events that are heard out of order', (h) => h.connections[0].events.reverse(), /what user 1 heard under fence 1, at "their order"/],
  ['an event that is heard twice', (h) => h.connections[3].events.push(act(41, 'refused', 1)), /what user 2 heard under fence 5/],
  ['a lost tail with no crash to excuse it', (h) => h.crashes.pop(), /what user 1 heard under fence 2, at "42 release/],
];

test('a good history has no fault', () => assert.deepEqual(faultsOf(goodHistory()), []));

for (const [name, plant, expected] of PLANTED) {
  test(`the history check finds ${name}`, () => {
    const history = goodHistory();
    plant(history);
    const faults = faultsOf(history);
    assert.equal(faults.length, 1, faults.join('\n'));
    assert.match(faults[0], expected);
  });
}
