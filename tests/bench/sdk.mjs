// The processor time that the SDK takes of a frame, with 150 ms of round trip.
// Usage: node tests/bench/sdk.mjs

import { setTimeout } from 'node:timers/promises';
import { connect } from '../../clients/js/dist/index.js';
import { Solver } from '../../clients/js/dist/predict/solver.js';
import { startDelayProxy } from '../e2e/support/delay-proxy.mjs';
import { act } from '../e2e/support/sdk.mjs';
import { bareHand, goTo, MUG } from '../e2e/support/sdk-hands.mjs';
import { startServer } from '../e2e/support/server.mjs';

const [RATE, SECONDS] = [90, 10];

/** Wraps a method, and returns the list that the milliseconds of each call go into. */
function timed(owner, name) {
  const [times, method] = [[], owner[name]];
  owner[name] = function (...given) {
    const start = performance.now();
    const result = method.apply(this, given);
    times.push(performance.now() - start);
    return result;
  };
  return times;
}

function summary(times) {
  const sorted = times.splice(0).sort((a, b) => a - b);
  return [0.5, 0.9].map((share) => sorted[Math.floor(share * sorted.length)].toFixed(3)).join(' / ');
}

const server = await startServer();
const proxy = await startDelayProxy(server.url);
const room = await connect(proxy.roomUrl('bench'));
const calls = { input: timed(room, 'input'), view: timed(room, 'view'), state: timed(Solver.prototype, 'receive') };
const hands = (height) => (t) => {
  const at = (x) => [x + 0.04 * Math.sin(60 * t), height, -0.3 + 0.04 * Math.cos(60 * t)];
  return { left: bareHand('left', at(-0.22)), right: bareHand('right', at(0.22)) };
};

await goTo(room, MUG.stand);
const rows = {};
for (const [name, height] of [['warming up', 0.88], ['both hands free', 1.3], ['both rubbing the bench', 0.88]]) {
  await act(room, SECONDS, hands(height), { rate: RATE, watch() {} });
  rows[name] = Object.fromEntries(Object.entries(calls).map(([call, times]) => [call, summary(times)]));
  await setTimeout(100);
}
console.log('Milliseconds a call: median / 90th percentile');
console.table(rows);
console.log(`${room.stats.corrections} corrections`);
room.close();
proxy.stop();
await server.stop();
