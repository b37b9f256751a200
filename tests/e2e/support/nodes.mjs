// Servers that share a Redis, with no proxy before them: a test sends each client where it likes.

import { apiOf } from './api.mjs';
import { STORAGE_SCENE, storageFolder } from './storage-scene.mjs';
import { PlainClient } from './plain-client.mjs';
import { redisFor } from './redis.mjs';
import { serveFor } from './server.mjs';

/** Resolves to `{redis, nodes, addNode(env)}`. Each node serves the storage scene, with a zone over it, and has an `api`. */
export async function nodesFor(t, count, redisOptions) {
  const redis = await redisFor(t, redisOptions);
  const folder = storageFolder({ ...STORAGE_SCENE, zones: [{ name: 'bay', position: [0, 1, 0], size: [4, 2, 4] }] });
  t.after(folder.remove);
  async function addNode(env = {}) {
    const node = await serveFor(t, { args: ['--threads', '2', ...folder.args], env: { HOLDFAST_REDIS: redis.url, ...env } });
    return { ...node, api: apiOf(node) };
  }
  return { redis, addNode, nodes: await Promise.all(Array.from({ length: count }, () => addNode())) };
}

/** Comes back as `client`'s user, on this node. */
export const resumeOn = (node, room, client) => PlainClient.join(node.roomUrl(room), { resume: client.welcome.resume });

/** The room's whole event log, as this node gives it. */
export async function logOf(node, room, query = '') {
  const { status, body, text } = await node.api('GET', `/rooms/${room}/events${query}`);
  if (status !== 200) throw new Error(text);
  return body.events;
}
