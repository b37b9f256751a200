// Runs the SDK, a network and the server's code on one clock, which the test owns.

import { once } from 'node:events';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { after, before, test } from 'node:test';
import { connect } from '../../../../clients/js/dist/index.js';
import { PlainClient } from '../../support/plain-client.mjs';
import { sleep } from '../../support/sdk.mjs';
import { seeded } from '../../support/seeded.mjs';
import { Clock } from './clock.mjs';
import { Network, networkAt, responseFrom, SimulatedWebSocket } from './network.mjs';
import { SteppedServer } from './stepped-server.mjs';

/** Milliseconds on the clock, after which a test is taken to wait for something that will not come. */
const TIME_LIMIT = 600_000;

/** As `fetch`, to a real server. Node's own has timers, which would run on the test's clock. */
async function fetchWhole(url, { method, headers } = {}) {
  const [answer] = await once(request(url, { method, headers, agent: false }).end(), 'response');
  return responseFrom(url, await buffer(answer), { status: answer.statusCode, headers: answer.headers });
}

/** Runs `story(clock)` with all that the SDK knows of time, chance and the network under the test's control. */
export async function onClock(story) {
  const restorers = [];
  function replace(owner, name, value) {
    const original = owner[name];
    restorers.push(() => (owner[name] = original));
    owner[name] = value;
  }
  const clock = new Clock(replace);
  const { instantiate } = WebAssembly;
  replace(WebAssembly, 'instantiate', (...given) => clock.waitFor(instantiate(...given)));
  replace(Math, 'random', seeded(1));
  replace(globalThis, 'WebSocket', SimulatedWebSocket);
  replace(globalThis, 'fetch', async (url, init) => {
    const response = await (networkAt(url)?.fetch(new URL(url), init) ?? clock.waitFor(fetchWhole(url, init)));
    init?.signal?.throwIfAborted();
    return response;
  });
  try {
    return await clock.run(story(clock), TIME_LIMIT);
  } finally {
    for (const restore of restorers) restore();
  }
}

/**
 * Starts a stepped server for one test file. Each `test(name, story)` has a new clock and new rooms, and
 * the other functions are for use in it. `scenes` are paths. With `inRounds`, it reads and ticks as a busy server does.
 */
export function useSimulation({ scenes = [], inRounds = false } = {}) {
  let server, direct, clients;
  let rooms = 0;
  before(async () => (server = await SteppedServer.start({ scenes })));
  after(() => server.stop());

  async function join(url, options) {
    const room = await connect(url, options);
    clients.push(room);
    return room;
  }

  return {
    test: (name, story) => test(name, (t) => onClock(async (clock) => {
      server.tickOn(clock, inRounds ? 2 : 1);
      [direct, clients] = [new Network(server), []];
      try {
        await story(t);
      } finally {
        for (const client of clients) client.close();
        await sleep(250); // For the closes to reach the server.
      }
    })),

    /** A room's address with no latency. */
    roomUrl: (name) => direct.roomUrl(name),

    join,

    /** Connects one user for each set of options to a new room, whose `name` the result has. One with `via` goes through that network. */
    async joinNewRoom(...users) {
      const joined = Object.assign([], { name: `room-${++rooms}` });
      for (const { via = direct, ...options } of users) joined.push(await join(via.roomUrl(joined.name), options));
      return joined;
    },

    /** Joins with a client that shares no code with the SDK. */
    async joinPlainly(name, Client = PlainClient, protocol = 'holdfast.v1') {
      const client = new Client(new SimulatedWebSocket(direct.roomUrl(name), protocol));
      clients.push(client.socket);
      await once(client.socket, 'open');
      client.send({ type: 'hello' });
      await client.until(() => client.state, 'the first state');
      return client;
    },

    /** A way to the server with 150 ms of round trip and 20 of jitter, unless the settings differ. */
    network: (settings) => new Network(server, { roundTrip: 150, jitter: 20, ...settings }),

    /** A way through a proxy, with no latency unless the settings give some. Its `connect` or `fetch` is as a network's listener has it, with the server first. */
    proxy: (proxy, settings) => new Network({
      connect: (...given) => (proxy.connect ? proxy.connect(server, ...given) : server.connect(...given)),
      fetch: (...given) => (proxy.fetch ? proxy.fetch(server, ...given) : server.fetch(...given)),
    }, settings),
  };
}
