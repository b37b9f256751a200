// Scores a procedure in the workshop: close the valve, fetch the wrench, put it in the rack.
//
//     node clients/examples/scorer.mjs ws://127.0.0.1:7440/rooms/lobby [INSTRUCTOR_TOKEN]
//
// It sets the exercise up with commands, judges it by events alone, and tells the room the score.

import { decode, encode } from '@msgpack/msgpack';
import WebSocket from 'ws';

const [url = 'ws://127.0.0.1:7440/rooms/lobby', token] = process.argv.slice(2);
const socket = new WebSocket(url, 'holdfast.v1');
const send = (message) => socket.send(encode(message));

const [RESET, OPEN_VALVE] = [1, 2]; // The ids of our commands.
const names = new Map();
const faults = [];
let steps, wrench, tickRate, startTick, started;

function setUp(welcome) {
  for (const { id, name } of welcome.users) names.set(id, name);
  const idOf = (wanted) => welcome.objects.find(({ name }) => name === wanted)?.id;
  const valve = idOf('valve');
  wrench = idOf('wrench');
  if (!valve || !wrench) return fail('this room lacks the valve or the wrench');
  tickRate = welcome.tick_rate;
  steps = [
    { what: 'closed the valve', kind: 'stop', object: valve, reason: 'min' },
    { what: 'fetched the wrench', kind: 'grab', object: wrench },
    { what: 'put it in the rack', kind: 'socket', object: wrench, name: 'rack' },
  ];
  send({ type: 'command', id: RESET, action: 'reset' });
  send({ type: 'command', id: OPEN_VALVE, action: 'move', object: valve, value: Math.PI });
}

function blame(points, what) {
  faults.push({ points, what });
  console.log(`-${points}: ${what}`);
}

function judge(event) {
  const who = names.get(event.user);
  if (event.kind === 'zone_enter' && event.name === 'store' && who) blame(10, `${who} went into the store`);
  if (event.kind === 'zone_enter' && event.name === 'bench top' && event.object === wrench && steps[1].done) {
    blame(5, 'the wrench went back to the bench');
  }
  const matches = (step) => ['kind', 'object', 'reason', 'name'].every((key) => step[key] === event[key]);
  const step = who && steps.find((each) => !each.done && matches(each));
  if (!step) return;
  step.done = true;
  console.log(`${who} ${step.what}`);
  if (steps.slice(0, steps.indexOf(step)).some(({ done }) => !done)) blame(25, `${who} ${step.what} too soon`);
  if (steps.every(({ done }) => done)) finish((event.tick - startTick) / tickRate);
}

function finish(seconds) {
  const score = Math.max(0, faults.reduce((left, { points }) => left - points, 100));
  console.log(`Score: ${score} of 100, in ${seconds.toFixed(1)} s`);
  send({ type: 'message', topic: 'score', data: { score, seconds, faults } });
  socket.close();
}

function fail(cause) {
  console.error(`scorer: ${cause}`);
  process.exitCode = 1;
  socket.close();
}

socket.on('open', () => send({ type: 'hello', name: 'Scorer', role: 'instructor', scene: 'workshop', token }));
socket.on('error', (error) => fail(error.message));
socket.on('message', (bytes) => {
  if (socket.readyState !== WebSocket.OPEN) return;
  const message = decode(bytes);
  if (message.type === 'welcome') setUp(message);
  else if (message.type === 'error' || message.error) fail((message.error ?? message).message);
  else if (message.type === 'result' && message.id === OPEN_VALVE) {
    started = true;
    console.log('Ready: close the valve, fetch the wrench, put it in the rack');
  } else if (message.kind === 'join') names.set(message.user, message.name);
  else if (message.kind === 'reset' && !started) startTick = message.tick;
  else if (message.type === 'event' && started && !message.by) judge(message);
});
