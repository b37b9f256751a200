// A handshake: the welcome, the solver that it names, and the first state. A connection begins with one, and has
// another whenever the room's scene changes.

import { after } from '../clock.js';
import { HoldfastError } from '../error.js';
import type { Solver } from '../predict/solver.js';
import type { User } from '../types.js';
import type { Connection } from './connection.js';
import { download, type DownloadOptions } from './download.js';
import type { ServerMessage, Welcome } from './messages.js';
import { sceneUrl } from './scene.js';

export interface Handshake extends Pick<DownloadOptions, 'locate'> {
  connection: Connection;
  welcome: Welcome;
  solver: Solver;
  /** All that has come since the welcome, with at least one state. It grows until the connection has a new listener. */
  buffered: ServerMessage[];
}

export interface HandshakeOptions extends Pick<DownloadOptions, 'withScene'> {
  url: URL;
  /** Seconds in which the socket must open. */
  connectTimeout: number;
  /** Seconds for which nothing may arrive after that. */
  timeout: number;
  /** From an earlier connection. It serves again if the server's is the same. */
  solver?: Solver;
  progress?: DownloadOptions['progress'];
  /** The user exists from here on, even if the rest fails. */
  onWelcome(welcome: Welcome): void;
}

/** In a cluster a file's address has the room's name, by which a proxy finds the server that named the file. */
function locator(url: URL, { scene, fence }: Welcome): Handshake['locate'] {
  const room = fence === undefined ? '' : `room=${url.pathname.split('/').at(-1)}`;
  return (name) => new URL(name + (room && (name.includes('?') ? '&' : '?')) + room, sceneUrl(url, scene.url));
}

export function selfIn({ id, users }: Welcome): User {
  return users.find((user) => user.id === id) ?? { id, name: '', role: 'participant' };
}

/** After a failure, the connection has ended and may have to be discarded. */
export function performHandshake(connection: Connection, options: HandshakeOptions): Promise<Handshake> {
  const { url, connectTimeout, timeout } = options;
  let buffered: ServerMessage[] = [];
  let downloading: AbortController | undefined;
  let done = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let loaded: Pick<Handshake, 'welcome' | 'solver' | 'locate'> | undefined;

  function wait(seconds = timeout): void {
    clearTimeout(timer);
    timer = after(seconds, () => connection.abandon(new HoldfastError('timeout', `${url.host} did not answer within ${seconds} s`, true)));
  }

  async function load(welcome: Welcome, signal: AbortSignal): Promise<Solver> {
    options.onWelcome(welcome);
    if (!welcome.solver) throw new HoldfastError('protocol', 'the server names no solver');
    wait();
    // From now on the server holds its states back until these few have been read.
    connection.send({ type: 'ack', tick: 0 });
    const progress = (done: number, total: number) => {
      wait();
      options.progress?.(done, total);
    };
    const fetching = { withScene: options.withScene && selfIn(welcome).role !== 'spectator', locate: locator(url, welcome), signal, progress };
    const { solver } = options;
    const known = solver?.version === welcome.solver.version && solver.hasScene === fetching.withScene ? solver : undefined;
    return known ?? download(welcome.solver, fetching);
  }

  wait(connectTimeout);
  return new Promise<Handshake>((resolve, reject) => {
    const finish = () => (done = !!loaded && buffered.some(({ type }) => type === 'packed')) && resolve({ connection, buffered, ...loaded });
    connection.listener = {
      opened: () => wait(),
      message(message) {
        if (message.type !== 'welcome' || done) {
          buffered.push(message);
          return void finish();
        }
        // A later welcome replaces an earlier one, and what was said of that one's scene.
        downloading?.abort();
        const { signal } = (downloading = new AbortController());
        [loaded, buffered] = [undefined, buffered.filter(({ type }) => type !== 'packed' && type !== 'event')];
        load(message, signal).then(
          (solver) => {
            if (!signal.aborted) loaded = { welcome: message, solver, locate: locator(url, message) };
            finish();
          },
          (error: HoldfastError) => signal.aborted || connection.abandon(error),
        );
      },
      closed(cause) {
        reject(cause ?? new HoldfastError('closed', 'the connection is closed'));
        downloading?.abort();
      },
    };
  }).finally(() => clearTimeout(timer));
}
