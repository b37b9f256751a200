// Requests that share a connection, sent one after another's answer or without waiting for it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { before, test } from 'node:test';

import { describeTransports } from './support/transports.mjs';

const head = (line, ...headers) => [`${line} HTTP/1.1`, 'Host: localhost', ...headers, '', ''].join('\r\n');
const withBody = (line, body, ...headers) => head(line, `Content-Length: ${body.length}`, ...headers) + body;
const [HEALTH, ROOM] = [head('GET /healthz'), head('GET /api/rooms/r')];
const RESET = withBody('POST /api/rooms/r/reset', '{"users":true}');
const LAST = head('GET /healthz', 'Connection: close');

describeTransports((transport) => {
  before(async () => assert.deepEqual(await statuses(withBody('PUT /api/rooms/r', '{}'), LAST), [201, 200]));

  /** Writes each text once the last has brought one more answer, and reads until the server closes. */
  async function statuses(...texts) {
    const socket = transport.connect().stream;
    const closed = new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
    let answers = '';
    const found = () => [...answers.matchAll(/HTTP\/1\.[01] (\d+)/g)].map(([, status]) => Number(status));
    socket.on('data', (bytes) => (answers += bytes));
    for (const [index, text] of texts.entries()) {
      while (found().length < index) await once(socket, 'data');
      socket.write(text);
    }
    await closed;
    return found();
  }

  test('bodies are read on a connection that is kept, whatever they hold', async () => {
    const requests = [HEALTH, RESET, ROOM, RESET, withBody('POST /api/rooms/r/reset', RESET), withBody('GET /healthz', '{}'), RESET, LAST];
    assert.deepEqual(await statuses(...requests), [200, 200, 200, 200, 400, 200, 200, 200]);
  });

  test('requests with no body are answered in order, though none waited', async () => {
    assert.deepEqual(await statuses(ROOM + head('GET /absent') + head('GET /api/rooms/absent') + ROOM + LAST), [200, 404, 404, 200, 200]);
  });

  test('a request with a body that did not wait closes the connection, after the earlier answers', async () => {
    const partly = [RESET.slice(0, -1), RESET.slice(0, RESET.indexOf('{'))];
    for (const second of [RESET, ...partly, head('POST /api/rooms/r/reset'), withBody('GET /', '{}'), withBody('POST /healthz', '{}')]) {
      for (const first of [HEALTH, ROOM, RESET]) assert.deepEqual(await statuses(first + second), [200]);
      assert.deepEqual(await statuses(ROOM + HEALTH + second), [200, 200]);
    }
  });

  test('one whose head ends after the last answer has waited', async () => {
    assert.deepEqual(await statuses(ROOM + RESET.slice(0, 40), RESET.slice(40), LAST), [200, 200, 200]);
  });

  test('an unknown upgrade is refused, also on a connection that is kept', async () => {
    assert.deepEqual(await statuses(HEALTH, head('GET /', 'Connection: Upgrade', 'Upgrade: other')), [200, 403]);
  });
});
