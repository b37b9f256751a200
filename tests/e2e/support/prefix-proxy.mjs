// A reverse proxy on loopback that puts a server under a path prefix.

import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';

/** Returns `url` (ending in the prefix and a slash), `strays` (paths outside the prefix) and `stop`. */
export async function startProxy(serverUrl, prefix) {
  const { hostname: host, port } = new URL(serverUrl);
  const strays = [];
  const sockets = new Set();
  const inner = ({ url }) => (url.startsWith(`${prefix}/`) ? url.slice(prefix.length) : void strays.push(url));

  // It has no idle connection that times out, which after a stall could happen under a request.
  const proxy = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    const path = inner(incoming);
    if (!path) return response.writeHead(404).end();
    request({ host, port, path, agent: false }, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
      .on('error', () => response.destroy())
      .end();
  });
  proxy.on('upgrade', (incoming, socket) => {
    const path = inner(incoming);
    if (!path) return socket.destroy();
    const upstream = connect({ host, port, noDelay: true });
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${path} HTTP/1.1\r\n${headers.join('')}\r\n`);
    socket.pipe(upstream).pipe(socket);
    for (const [one, other] of [[socket, upstream], [upstream, socket]]) {
      one.on('error', () => other.destroy()).on('close', () => other.destroy());
    }
  });
  proxy.on('connection', (socket) => sockets.add(socket));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  const stop = () => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  };
  return { url: `http://127.0.0.1:${proxy.address().port}${prefix}/`, strays, stop };
}
