// The processor time that the SDK takes of a frame, with 150 ms of round trip.
// Run it with `make bench-sdk`.

import { setTimeout } from 'node:timers/promises';
import { connect } from '../../clients/js/dist/index.js';
import { Solver } from '../../clients/js/dist/predict/solver.js';
import { startDelayProxy } from '../e2e/support/delay-proxy.mjs';
import { act } from '../e2e/support/sdk.mjs';
import { bareHand, goTo, MUG } from '../e2e/support/sdk-hands.mjs';
import { startServer } from '../e2e/support/server.mjs';
import { printTable, summary, timed } from './table.mjs';

const [RATE, SECONDS] = [90, 10];

const server = await startServer();
const proxy = await startDelayProxy(server.url);
const room = await connect(proxy.roomUrl('bench'));
const calls = { input: timed(room, 'input'), view: timed(room, 'view'), state: timed(Solver.prototype, 'receive') };
const hands = (height) => (t) => {
  const at = (x) => [x + 0.04 * Math.sin(60 * t), height, -0.3 + 0.04 * Math.cos(60 * t)];
  return { left: bareHand('left', at(-0.22)), right: bareHand('right', at(0.22)) };
};

await goTo(room, MUG.stand);
const rows = [];
for (const [name, height] of [['Warming up', 0.88], ['Both hands free', 1.3], ['Both rubbing the bench', 0.88]]) {
  await act(room, SECONDS, hands(height), { rate: RATE, watch() {} });
  rows.push([name, ...Object.values(calls).map(summary)]);
  await setTimeout(100);
}
printTable(['Milliseconds a call: median / 90%', ...Object.keys(calls)], rows);
console.log(`The server corrected the prediction ${room.stats.corrections} times.`);
room.close();
proxy.stop();
await server.stop();
