// A server that speaks just enough of the protocol for holdfast-load, and misbehaves on request.
import { decode, encode } from '@msgpack/msgpack';
import { once } from 'node:events';
import { WebSocketServer } from 'ws';

function welcome(id) {
  const scene = { name: 'mock', url: '/scenes/mock/' };
  const rates = { tick_rate: 60, send_rate: 60 };
  return { type: 'welcome', id, resume: 'none', ...rates, scene, users: [], objects: [] };
}

function state(tick, seq) {
  const rig = { seq, epoch: 0, origin: [0, 0, 0], yaw: 0, grounded: true, fade: 0, bump: [] };
  const you = { ...rig, feet: [0, 0, 0], head: [0, 1.6, 0, 0, 0, 0, 1] };
  return { type: 'state', tick, you, users: [], objects: [] };
}

/**
 * Listens on loopback until the test `t` ends, and answers each input with a state. `tamper` is
 * given each state and its socket, and returns what to send: a message, bytes, text or nothing.
 * Returns the `url`, and the `visits`: each connection's `path`, `messages` and `closed` code.
 */
export async function startMock(t, { tamper = (message) => message, ...options } = {}) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, ...options });
  t.after(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  const visits = [];
  server.on('connection', (socket, request) => {
    const closed = new Promise((done) => socket.on('close', done));
    const visit = { path: request.url, messages: [], closed };
    const id = visits.push(visit);
    socket.on('error', () => socket.terminate());
    socket.on('message', (bytes) => {
      const message = decode(bytes);
      const tick = visit.messages.push(message);
      if (message.type === 'ack') return;
      if (message.type === 'hello') socket.send(encode(welcome(id)));
      const answer = tamper(state(tick, message.seq ?? 0), socket);
      if (answer) socket.send(answer.type ? encode(answer) : answer);
    });
  });
  await once(server, 'listening');
  return { url: `ws://127.0.0.1:${server.address().port}`, visits };
}
