// What one room can do to another. The server has one core, and so one room thread. While each case
// runs, a bystander in a room of their own times their states, so does a user in the busy room, and
// newcomers try other rooms. Usage: node fairness.mjs [CASE...]
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

import { decode, encode } from '@msgpack/msgpack';
import WebSocket from 'ws';

import { boxesObj } from '../data/support/meshes.mjs';
import { STANDING } from '../e2e/support/plain-client.mjs';
import { UPRIGHT } from '../e2e/support/plain-hand.mjs';
import { programPath, startServer } from '../e2e/support/server.mjs';
import { BOX, writeBolts } from './bolts.mjs';
import { Mesh } from './shapes.mjs';
import { printTable } from './table.mjs';

const [SERVER_CORE, CLIENT_CORE] = ['0', '1'];
const SECONDS = Number(process.env.SECONDS_A_CASE ?? 5);
const OBJECTS = 4096;
const STATE = Buffer.from(encode('state'));

/** A plain client that decodes nothing but errors, so that hundreds cost little. */
class Client {
  seq = 0;
  stateTimes = [];

  /** Resolves at the first state, or with `refused` set. */
  static async join(url, room, hello = {}) {
    const client = new Client();
    const socket = (client.socket = new WebSocket(`${url}/rooms/${room}`, { perMessageDeflate: false }));
    await new Promise((done) => {
      socket.on('open', () => client.send({ type: 'hello', ...hello }));
      socket.on('error', () => {});
      socket.on('close', (code, reason) => done((client.refused = String(reason) || 'lost')));
      socket.on('message', (bytes) => {
        if (bytes.subarray(0, 16).includes(STATE)) done(client.stateTimes.push(performance.now()));
        else if (bytes.subarray(0, 16).includes('result')) client.onResult?.(decode(bytes));
      });
    });
    return client;
  }

  send(message) {
    this.socket.send(encode(message));
  }

  input(fields) {
    this.send({ type: 'input', seq: ++this.seq, dt: 1 / 60, head: STANDING, ...fields });
  }

  command(fields) {
    this.send({ type: 'command', id: 1, ...fields });
  }

  /** Sends `fields(seconds)` 60 times a second, for as long as it is connected. */
  play(fields = () => ({})) {
    const start = performance.now();
    const timer = setInterval(() => {
      while (this.seq < (performance.now() - start) * 0.06) this.input(fields(this.seq / 60));
    }, 8);
    this.socket.once('close', () => clearInterval(timer));
    return this;
  }
}

// ---- The watchers, on a thread of their own

function describeStates(client, from, to) {
  const times = [from, ...client.stateTimes.filter((time) => time > from), to];
  return { rate: ((times.length - 2) * 1000) / (to - from), gap: Math.max(...times.slice(1).map((time, i) => time - times[i])) };
}

async function watch({ url, scene }) {
  const clients = await Promise.all([Client.join(url, 'quiet', { scene: 'yard' }), scene && Client.join(url, 'busy-1', { scene })]);
  const watchers = clients.filter(Boolean).map((client) => client.play());
  // The first state of a large room uses up a client's rate for a while.
  while (watchers.some((client) => client.stateTimes.length < 3)) await sleep(50);
  parentPort.postMessage('ready');
  await once(parentPort, 'message');
  const [from, newcomers] = [performance.now(), []];
  const timer = setInterval(() => newcomers.push(Client.join(url, `new-${newcomers.length}`, { scene: 'yard' })), 1000);
  await once(parentPort, 'message');
  clearInterval(timer);
  const states = watchers.map((client) => describeStates(client, from, performance.now()));
  parentPort.postMessage({ states, refused: (await Promise.all(newcomers)).filter((client) => client.refused).length, tried: newcomers.length });
}

// ---- The scenes

async function writeScenes(folder) {
  const write = async (name, text) => (await writeFile(join(folder, name), text), join(folder, name));
  const scene = (name, more) => write(`${name}.json`, JSON.stringify({ spawn: [{ position: [0, 0, 0] }], world: [{ mesh: 'floor.obj' }], ...more }));
  await write('floor.obj', boxesObj([{ min: [-20, -0.1, -20], max: [20, 0, 20] }]));
  await write('cube.obj', boxesObj([{ min: [0, 0, 0], max: [0.05, 0.05, 0.05] }]));
  await write('slab.obj', boxesObj([{ min: [-0.1, -0.05, -0.1], max: [1.1, 0, 1.1] }]));
  const cubes = (count, place) => Array.from({ length: count }, (_, i) => ({ name: `cube ${i}`, mesh: 'cube.obj', position: place(i) }));
  const stock = cubes(OBJECTS, (i) => [5 + (i % 64) * 0.15, 0.001, Math.floor(i / 64) * 0.15]);
  const pile = cubes(OBJECTS - 1, (i) => [5 + (i % 16) * 0.06, 1.001 + (i >> 8) * 0.051, ((i >> 4) % 16) * 0.06]);

  // A rough sheet, 12 cm square, of 320,000 triangles.
  const rough = new Mesh().part('rough');
  const { positions, indexes } = rough.parts.at(-1);
  for (let i = 0; i < 401 * 401; i++) {
    positions.push((i % 401) * 0.0003 - 0.06, 1 + 0.001 * Math.sin(i * i), Math.floor(i / 401) * 0.0003 - 0.51);
    if (i % 401 < 400 && i < 400 * 401) indexes.push(i, i + 401, i + 1, i + 1, i + 401, i + 402);
  }
  await write('rough.obj', rough.obj());
  return {
    workshop: 'workshop',
    yard: await scene('yard'),
    bolts: writeBolts(folder),
    store: await scene('store', { objects: stock }),
    depot: await scene('depot', { objects: stock }),
    pile: await scene('pile', { objects: [{ name: 'slab', mesh: 'slab.obj', position: [5, 1, 0], locked: true }, ...pile] }),
    dense: await scene('dense', { world: [{ mesh: 'floor.obj' }, { mesh: 'rough.obj' }] }),
  };
}

// ---- The cases. Each sets itself up, and returns what is then timed.

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));
const DOWNWARD = [0, 0, 0, 1];
const circling = (height, radius, rotation = UPRIGHT) => (time) => ({
  right: { grip: [BOX[0] + radius * Math.cos(6 * time), Math.max(height, 1.4 - time), BOX[2] + radius * Math.sin(6 * time), ...rotation], squeeze: 0.2 },
});

const stirring = (rooms) => async ({ enter }) => {
  const users = await times(rooms, (i) => enter(`busy-${i + 1}`));
  return () => users.forEach((user) => user.play(circling(BOX[1] + 0.1, 0.025, DOWNWARD)));
};

/** Moves every object of the room a little, so that all of them have to be saved. */
async function moveAll(enter, room) {
  await times(8, async (part) => {
    const mover = await enter(room, { role: 'instructor' });
    if (mover.refused) throw new Error(`an instructor was refused: ${mover.refused}`);
    let left = OBJECTS / 8;
    const moved = new Promise((done) => (mover.onResult = () => --left || done()));
    for (let i = part; i < OBJECTS; i += 8) mover.command({ action: 'move', object: i + 1, position: [5.05 + (i % 64) * 0.15, 0.001, Math.floor(i / 64) * 0.15] });
    await moved;
    mover.socket.close(1000);
  });
}

/** Has so many join the busy room, and puts them all on its spawn. */
async function gather(enter, count) {
  const users = await times(count, () => enter('busy-1', { role: 'instructor' }));
  for (let id = 2; id <= count + 1; id++) users[0].command({ action: 'move_user', user: id, position: [0, 0, 0] });
  await sleep(200);
  return users;
}

const commanding = (next) => async ({ enter, repeat }) => {
  const instructor = await enter('busy-1', { role: 'instructor' });
  let sent = 0;
  return () => repeat(() => (instructor.command(next(sent++)), sleep(5)));
};

const CASES = {
  bolts: ['2 rooms stir 50 bolts each', 'bolts', stirring(2)],
  boxes: ['24 rooms stir 50 bolts each', 'bolts', stirring(24)],
  pile: ['A pile of 4,095 cubes falls', 'pile', async ({ enter }) => {
    const instructor = await enter('busy-1', { role: 'instructor' });
    return () => instructor.command({ action: 'remove', object: 1 });
  }],
  burst: ['1,000 users come at once, to 1,000 rooms', undefined, ({ server, note }) => async () => {
    const args = [server.wsUrl, '--clients', '1000', '--rooms', '1000', '--scene', 'workshop', '--seconds', String(SECONDS), '--json'];
    const output = await new Promise((done) => execFile(programPath('holdfast-load'), args, (error, text) => done(text)));
    const { joined, states_per_client_s: rate } = JSON.parse(output);
    note(`${joined} admitted, at ${rate.toFixed(1)} states a second, and ${1000 - joined} refused`);
  }, 'workshop'],
  joins: ['200 join a room of 4,096 objects', 'store', ({ enter, note }) => async () => {
    const start = performance.now();
    const users = await times(200, () => enter('busy-1'));
    note(`${users.filter((user) => !user.refused).length} admitted within ${((performance.now() - start) / 1000).toFixed(1)} s`);
  }],
  leaves: ['200 of 250 leave a room at once', 'store', async ({ enter }) => {
    const users = await times(250, () => enter('busy-1'));
    return () => users.slice(50).forEach((user) => user.socket.close(1000));
  }],
  resets: ['A room of 4,096 is reset 200 times a second', 'store', commanding(() => ({ action: 'reset' }))],
  recording: ['Its recording is switched as often', 'store', commanding((i) => ({ action: 'record', on: i % 2 === 0 }))],
  reads: ['32 programs read it without pause', 'store', ({ api, repeat }) => () => times(32, () => repeat(() => api('GET', 'busy-1')))],
  scenes: ['With all of them moved, its scene is changed without pause', 'store', async ({ enter, api, repeat }) => {
    await moveAll(enter, 'busy-1');
    let changes = 0;
    return () => repeat(() => api('PATCH', 'busy-1', { scene: changes++ % 2 ? 'store' : 'depot' }));
  }],
  waking: ['8 programs wake it without pause', undefined, async ({ enter, api, repeat }) => {
    await moveAll((room, hello) => enter(room, { ...hello, scene: 'store' }), 'busy-1');
    return () => times(8, () => repeat(async () => (await api('PATCH', 'busy-1/objects/1', { locked: true }), sleep(100))));
  }, 'store'],
  saving: ['12 such rooms are being saved', 'store', async ({ enter }) => {
    const users = await times(12, (i) => enter(`busy-${i + 1}`));
    for (let i = 1; i <= 12; i++) await moveAll(enter, `busy-${i}`);
    return () => users.forEach((user) => user.play((time) => ({ move: [Math.cos(time), Math.sin(time)] })));
  }],
  backlog: ['24 users send 3 s of inputs at once, on a mesh of 0.3 mm triangles', 'dense', async ({ enter, repeat }) => {
    const users = await gather(enter, 24);
    await sleep(2000);
    return () => repeat(() => {
      for (const user of users) for (let i = 0; i < 180; i++) user.input(circling(1, 0.03)(user.seq / 60));
      return sleep(3000);
    });
  }],
  hands: ['24 users rub that mesh', 'dense', async ({ enter }) => {
    const users = await gather(enter, 24);
    return () => users.forEach((user) => user.play(circling(1, 0.03)));
  }],
  messages: ['4 of 100 users send 4,000 messages a second each', 'yard', async ({ enter, repeat }) => {
    const users = await times(100, () => enter('busy-1'));
    users.forEach((user) => user.socket._socket.removeAllListeners('data').resume());
    return () => repeat(() => {
      for (const user of users.slice(0, 4)) for (let i = 0; i < 40; i++) user.send({ type: 'message', topic: 'chat', data: i });
      return sleep(10);
    });
  }],
};

async function measureCase([title, scene, setUp, unwatchedScene], scenes, folder) {
  const served = new Set(['yard', scene ?? unwatchedScene, ...(scene === 'store' ? ['depot'] : [])]);
  const data = await mkdtemp(join(folder, 'data-'));
  const server = await startServer({ args: ['--data', data, ...[...served].map((name) => scenes[name])], prefix: ['taskset', '-c', SERVER_CORE] });
  const watcher = new Worker(fileURLToPath(import.meta.url), { workerData: { url: server.wsUrl, scene } });
  const clients = [];
  let [running, remark] = [true, ''];
  try {
    await once(watcher, 'message');
    const run = await setUp({
      server,
      note: (text) => (remark = text),
      enter: (room, hello) => Client.join(server.wsUrl, room, { scene, ...hello }).then((client) => (clients.push(client), client)),
      api: async (method, path, body) => (await fetch(`${server.url}/api/rooms/${path}`, { method, body: JSON.stringify(body) })).arrayBuffer(),
      async repeat(act) {
        while (running) await act();
      },
    });
    watcher.postMessage('start');
    await Promise.all([run(), sleep(SECONDS * 1000).then(() => (running = false))]);
    watcher.postMessage('stop');
    const [{ states: [quiet, busy], refused, tried }] = await once(watcher, 'message');
    const slowed = new Set([...server.log().matchAll(/event=room_slowed room=(\S+)/g)].map(([, room]) => room));
    return [title, quiet.rate.toFixed(1), `${quiet.gap.toFixed(0)} ms`, `${tried - refused} of ${tried}`, busy?.rate.toFixed(1) ?? '', slowed.size, remark];
  } finally {
    clients.forEach((client) => client.socket.terminate());
    await watcher.terminate();
    await server.stop('SIGKILL');
  }
}

/** Prints the table. With no names, it has every case. */
export async function measureFairness(folder, names = []) {
  const pin = (cores) => execFileSync('taskset', ['-apc', cores, String(process.pid)], { encoding: 'utf8' });
  const scenes = await writeScenes(folder);
  const before = /: (\S+)\n/.exec(pin(CLIENT_CORE))[1];
  const rows = [];
  for (const name of names.length > 0 ? names : Object.keys(CASES)) rows.push(await measureCase(CASES[name], scenes, folder));
  pin(before);
  printTable(['Meanwhile', "A bystander's states a second", 'Their longest gap', 'Newcomers admitted', "The busy room's states a second", 'Rooms slowed', ''], rows);
}

if (!isMainThread) {
  await watch(workerData);
} else if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = await mkdtemp(join(tmpdir(), 'holdfast-bench-'));
  await measureFairness(folder, process.argv.slice(2)).finally(() => rm(folder, { recursive: true }));
}
