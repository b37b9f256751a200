// What a client that is turned away sees.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get as getPlain } from 'node:http';
import { get as getSecure } from 'node:https';
import { text } from 'node:stream/consumers';

import { PlainClient } from './plain-client.mjs';
import { eventually } from './server.mjs';

/** Says hello, and resolves to the fatal error, having checked that nothing else came. */
export async function refusalOf(url, hello = {}, options = {}) {
  const client = await PlainClient.open(url, options);
  client.send({ type: 'hello', ...hello });
  await client.until(() => client.closed ?? client.welcome);
  const [error, ...rest] = client.received;
  assert.deepEqual([error.type, error.fatal, rest, client.closed?.reason], ['error', true, [], error.code]);
  return error;
}

/**
 * Waits until the server has space for the client that `open()` gives, and resolves to it, joined. Until
 * then the only answer may be the error `code`, and `waiting()` is awaited after each.
 */
export function joinWhenAdmitted(code, open, hello = {}, waiting = () => {}) {
  return eventually(async () => {
    const client = await open();
    client.send({ type: 'hello', ...hello });
    await client.until(() => client.state ?? client.all('error')[0], 'the first state');
    if (client.state) return client;
    assert.equal(client.all('error')[0].code, code);
    await waiting();
  }, () => `the end of ${code}`);
}

/** One GET on a connection of its own, with no redirect followed. */
export async function getOnce(url, options = {}) {
  const request = (String(url).startsWith('https') ? getSecure : getPlain)(url, { agent: false, ...options });
  const [response] = await once(request, 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}
