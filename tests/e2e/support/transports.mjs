// Runs the same tests on a server without TLS and on one with it.

import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { after, before, describe } from 'node:test';
import { connect as connectTls } from 'node:tls';

import { makeCertificate } from './credentials.mjs';
import { sceneFolder } from './server-scenes.mjs';
import { startServer } from './server.mjs';

/**
 * `define` gets an object that has `server` once the tests run, and `connect()`. That gives a new
 * `tcp` socket and the `stream` to speak on, which without TLS is the same.
 */
export function describeTransports(define) {
  for (const secure of [false, true]) {
    describe(secure ? 'with TLS' : 'without TLS', () => {
      let folder, certificate;
      const transport = {
        connect() {
          const tcp = connect({ host: '127.0.0.1', port: transport.server.port, noDelay: true });
          return { tcp, stream: secure ? connectTls({ socket: tcp, host: '127.0.0.1', ca: certificate.pem }) : tcp };
        },
      };
      before(async () => {
        folder = sceneFolder({});
        certificate = secure && makeCertificate(folder.path('server'), 'server');
        transport.server = await startServer({ args: secure ? ['--tls-cert', certificate.cert, '--tls-key', certificate.key] : [] });
      });
      after(async () => {
        folder.remove();
        assert.deepEqual(await transport.server.stop(), { code: 0, signal: null }, transport.server.log());
        assert.doesNotMatch(transport.server.log(), /event=libwebsockets/);
      });
      define(transport);
    });
  }
}
