// Enough clients stream inputs for the server to read them in rounds.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { PlainClient } from './support/plain-client.mjs';
import { eventually } from './support/server.mjs';
import { describeTransports } from './support/transports.mjs';

const CLIENTS = 20;

/** How often the I/O threads have gone to sleep. */
function sleeps({ pid }) {
  const threads = readdirSync(`/proc/${pid}/task`).map((id) => readFileSync(`/proc/${pid}/task/${id}/status`, 'utf8'));
  return threads.filter((status) => status.includes('holdfast-io')).map((status) => Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(status)[1]));
}

describeTransports((transport) => {
  test('clients that stream inputs wake the server for few of them, and lose nothing', async (t) => {
    const { server } = transport;
    const clients = await Promise.all(Array.from({ length: CLIENTS }, async (_, i) => {
      const { tcp, stream } = transport.connect();
      return Object.assign(await PlainClient.join(server.roomUrl(`room-${i % 2}`), {}, { createConnection: () => stream }), { tcp });
    }));

    // They take turns, so that their inputs come one by one.
    let sent = 0;
    const began = performance.now();
    const streaming = setInterval(() => {
      for (; sent < ((performance.now() - began) / 1000) * 60 * CLIENTS; sent++) clients[sent % CLIENTS].input();
    }, 1);
    t.after(() => clearInterval(streaming));
    await eventually(async () => {
      const [before, inputs] = [sleeps(server), sent];
      await sleep(500);
      return sleeps(server).every((count, i) => count - before[i] < (sent - inputs) / 10);
    }, () => 'a thread to wake for under a tenth of the inputs');

    // Each of these is the first that its socket has had besides inputs.
    const [pinger, talker, bulky, leaver, vanisher, ...rest] = clients;
    const data = Buffer.alloc(60_000, 'bulk');
    const { tick } = pinger.state;
    pinger.send({ type: 'ping', t: 'first' });
    for (let i = 0; i < 50; i++) talker.send({ type: 'message', topic: 'count', data: i });
    bulky.send({ type: 'message', topic: 'bulk', data });
    leaver.socket.close(1000);
    vanisher.tcp.resetAndDestroy();
    assert.ok((await pinger.first('pong', { t: 'first' })).tick >= tick);
    await rest[0].first('message', { data: 49 });
    assert.deepEqual(rest[0].all('message').map(({ data }) => data), [...Array(50).keys()]);
    assert.deepEqual(Buffer.from((await pinger.first('message', { topic: 'bulk' })).data), data);
    await talker.first('event', { kind: 'leave', user: leaver.id, reason: 'closed' });
    await server.logged(`event=lost room=room-0 user=${vanisher.id}\\s`);

    // The last inputs have none behind them to push them through, and nor has what comes later.
    clearInterval(streaming);
    for (const client of [pinger, talker, bulky, ...rest]) {
      await client.until(() => client.you.seq === client.seq);
      await client.sync();
      assert.deepEqual(client.all('error'), []);
    }
    await rest[0].states(45);
    await rest[0].act(0.1, () => ({}));
    for (const client of clients) client.socket.terminate();
  });
});
