// A crowd's room with no network, and slow links to a crowd through a proxy that buffers everything.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

import { decode, encode } from '@msgpack/msgpack';
import WebSocket from 'ws';

import { startDelayProxy } from '../e2e/support/delay-proxy.mjs';
import { bareHand } from '../e2e/support/sdk-hands.mjs';
import { programPath } from '../e2e/support/server.mjs';
import { printTable, quantile } from './table.mjs';

const percent = (share) => `${Math.round(share * 100)}%`;

export async function measureRoom(scene, users, settleSeconds) {
  const { stdout } = await promisify(execFile)(programPath('tests/server-room'), [scene, users, settleSeconds, 5].map(String));
  const run = JSON.parse(stdout);
  printTable(
    ['Users, with no network', "The room's thread", 'In its first second', 'A join', 'Hands in contact', 'States a second', 'Longest without news of anyone', 'Received, at most', 'Errors'],
    [[`${users.toLocaleString('en')} in one room`, percent(run.busy), percent(run.first_second), `${(run.join * 1000).toFixed(2)} ms`, percent(run.contact),
      run.states.toFixed(1), `${run.silence.toFixed(2)} s`, `${Math.round(run.bytes / 125)} kbit/s`, run.errors]],
  );
}

const [LINK_SETTLE_SECONDS, LINK_SECONDS] = [6, 15];
export const LINKS_SECONDS = LINK_SETTLE_SECONDS + LINK_SECONDS + 2;

// With several rates, a link has each for an equal part of the time.
const LINKS = [
  ['1 Mbit/s', { kilobits: [1000] }],
  ['0.5 Mbit/s', { kilobits: [500] }],
  ['0.25 Mbit/s', { kilobits: [250] }],
  ['0.5 Mbit/s, no acks', { kilobits: [500], acks: false }],
  ['0.5 Mbit/s, a spectator', { kilobits: [500], role: 'spectator' }],
  ['0.5 Mbit/s, plain', { kilobits: [500], plain: true }],
  ['0.25 Mbit/s, plain, no acks', { kilobits: [250], plain: true, acks: false }],
  ['2, then 0.4, then 2 Mbit/s', { kilobits: [2000, 400, 2000] }],
  ['10 Mbit/s, 600 ms round trip', { kilobits: [10000], roundTrip: 600 }],
];

/** The rise in `tick` and `you.seq` of a packed state, which are its first two counts. */
function skim(bytes) {
  let at = 1;
  const count = (scale = 1) => (bytes[at] & 127) * scale + (bytes[at++] > 127 ? count(scale * 128) : 0);
  return [count(), count()];
}

/** A user who stands with both hands up, and notes when each state arrives and how long each input took. */
async function watch(url, { acks = true, plain = false, role = 'participant' }) {
  const socket = new WebSocket(url, plain ? 'holdfast.v1' : 'holdfast.v1.packed');
  const [sent, states] = [[0], []];
  let [tick, seq] = [0, 0];
  socket.on('message', (bytes) => {
    const [now, before] = [performance.now(), seq];
    const message = bytes[0] === 2 ? skim(bytes) : decode(bytes);
    if (bytes[0] === 2) [tick, seq] = [tick + message[0], message[1]];
    else if (message.type === 'state') [tick, seq] = [message.tick, message.you.seq];
    else return;
    states.push({ tick, now, bytes: bytes.length, waits: sent.slice(before + 1, seq + 1).map((time) => now - time) });
    // As often as the SDK does when it sends no inputs.
    if (acks && role === 'spectator' && states.length % 3 === 0) socket.send(encode({ type: 'ack', tick }));
  });
  await once(socket, 'open');
  socket.send(encode({ type: 'hello', role }));
  const body = { head: [0, 1.6, 0, 0, 0, 0, 1], left: bareHand('left', [-0.2, 1.3, -0.3]), right: bareHand('right', [0.2, 1.3, -0.3]) };
  const input = () => socket.send(encode({ type: 'input', seq: sent.push(performance.now()) - 1, dt: 1 / 60, ...body, ack: acks ? tick : null }));
  const timer = role === 'spectator' ? undefined : setInterval(input, 1000 / 60);
  return { states, stop: () => (clearInterval(timer), socket.terminate()) };
}

/** Joins the room of a crowd over each link at once. A state is behind by how much later it comes than with no proxy. */
export async function measureLinks(server, room) {
  const direct = await watch(server.roomUrl(room), { role: 'spectator' });
  const links = await Promise.all(
    LINKS.map(async ([name, link]) => {
      const proxy = await startDelayProxy(server.url, { roundTrip: link.roundTrip ?? 20, jitter: 4 });
      proxy.throttle(link.kilobits[0]);
      return { name, ...link, proxy, user: await watch(proxy.roomUrl(room), link) };
    }),
  );
  await sleep(LINK_SETTLE_SECONDS * 1000);
  const start = performance.now();
  for (let third = 0; third < 3; third++) {
    for (const { proxy, kilobits } of links) proxy.throttle(kilobits[third % kilobits.length]);
    await sleep((LINK_SECONDS * 1000) / 3);
  }
  direct.stop();
  const arrivals = new Map(direct.states.map(({ tick, now }) => [tick, now]));
  const spread = (times) => (times.length > 0 ? [0.5, 0.99].map((share) => Math.round(quantile(times, share))).join(' / ') : '');
  const rows = links.map(({ name, proxy, user }) => {
    user.stop();
    proxy.stop();
    const states = user.states.filter(({ now }) => now > start);
    const behind = states.filter(({ tick }) => arrivals.has(tick)).map(({ tick, now }) => now - arrivals.get(tick));
    const bytes = states.reduce((sum, state) => sum + state.bytes, 0);
    return [name, spread(behind), spread(states.flatMap(({ waits }) => waits)), (states.length / LINK_SECONDS).toFixed(1), `${Math.round(bytes / LINK_SECONDS / 125)} kbit/s`];
  });
  printTable(['Link to a crowd', 'Behind, ms: median / 99%', 'Ack, ms: median / 99%', 'States a second', 'Received'], rows);
}
