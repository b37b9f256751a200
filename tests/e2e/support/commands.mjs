// An instructor's side of the plain protocol.

import assert from 'node:assert/strict';

let lastId = 0;

/** Sends a command, and resolves to its result. */
export function tryCommand(client, action, keys = {}) {
  const id = ++lastId;
  client.send({ type: 'command', id, action, ...keys });
  return client.first('result', { id });
}

/** The same for one that must succeed. Resolves to the id of what it spawned. */
export async function command(client, action, keys) {
  const { error, object } = await tryCommand(client, action, keys);
  assert.equal(error, undefined);
  return object;
}

export function assertNear(actual, expected, tolerance = 0.001) {
  assert.ok(expected.every((value, i) => Math.abs(value - actual[i]) <= tolerance), `${actual} is not near ${expected}`);
}
