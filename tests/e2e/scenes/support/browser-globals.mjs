// The little of a browser that the three.js adapter needs to load meshes under Node.js. Images are
// decoded to nothing, but for those that three.js decodes itself.

import { resolveObjectURL } from 'node:buffer';
import { runInThisContext } from 'node:vm';

/** Runs its script on this thread. */
class Worker {
  #receiver;

  constructor(url) {
    const scope = Object.create(globalThis, { postMessage: { value: (data) => this.onmessage({ data }) } });
    const start = (script) => runInThisContext(`(self, process, onmessage) => { ${script}\n; return onmessage; }`)(scope);
    this.#receiver = resolveObjectURL(url).text().then(start);
  }

  postMessage(message) {
    const data = structuredClone(message);
    this.#receiver.then((receive) => receive({ data }));
  }
}

// For the name over an avatar.
const context = new Proxy({}, { get: () => () => ({ width: 1 }) });

Object.assign(globalThis, {
  document: { createElement: () => ({ getContext: () => context }) },
  Worker,
  self: globalThis,
  location: { href: 'http://127.0.0.1/' },
  ProgressEvent: class {},
  createImageBitmap: async () => ({ width: 1, height: 1 }),
  reportError(error) {
    throw error;
  },
});

export const RENDERER = { xr: {}, capabilities: {}, extensions: { has: () => false } };
