// The way into a room on one link: the welcome, the solver that it names, and the first state.

import { after } from '../clock.js';
import { download, type DownloadOptions } from './download.js';
import { HoldfastError } from '../error.js';
import type { Link } from './connection.js';
import { sceneUrl } from './scene.js';
import type { Solver } from '../predict/solver.js';
import type { User } from '../types.js';
import type { ServerMessage, Welcome } from './messages.js';

export interface Arrival {
  link: Link;
  welcome: Welcome;
  solver: Solver;
  /** All that has come since the welcome, with at least one state. It grows until the link has a new listener. */
  backlog: ServerMessage[];
}

export interface ArrivalOptions extends Pick<DownloadOptions, 'withScene'> {
  url: URL;
  /** Seconds in which the socket must open, and for which nothing may happen after that. */
  opening: number;
  patience: number;
  /** From an earlier link. It serves again if the server's is the same. */
  solver?: Solver;
  progress?: DownloadOptions['progress'];
  /** The user exists from here on, even if the rest fails. */
  welcomed(welcome: Welcome): void;
}

export function selfIn({ id, users }: Welcome): User {
  return users.find((user) => user.id === id) ?? { id, name: '', role: 'participant' };
}

/** After a failure, the link has ended and may have to be discarded. */
export function arrive(link: Link, options: ArrivalOptions): Promise<Arrival> {
  const { url, opening, patience } = options;
  const backlog: ServerMessage[] = [];
  const downloading = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let loaded: Pick<Arrival, 'welcome' | 'solver'> | undefined;

  function wait(seconds = patience): void {
    clearTimeout(timer);
    timer = after(seconds, () => link.abandon(new HoldfastError('timeout', `${url.host} did not answer within ${seconds} s`, true)));
  }

  async function load(welcome: Welcome): Promise<void> {
    options.welcomed(welcome);
    if (!welcome.solver) throw new HoldfastError('protocol', 'the server names no solver');
    wait();
    // From now on the server holds its states back until these few have been read.
    link.send({ type: 'ack', tick: 0 });
    const progress = (done: number, total: number) => {
      wait();
      options.progress?.(done, total);
    };
    const room = welcome.fence === undefined ? undefined : url.pathname.split('/').at(-1);
    const fetching = { withScene: options.withScene && selfIn(welcome).role !== 'spectator', room, signal: downloading.signal, progress };
    const { solver } = options;
    const known = solver?.version === welcome.solver.version && solver.hasScene === fetching.withScene ? solver : undefined;
    loaded = { welcome, solver: known ?? (await download(sceneUrl(url, welcome.scene.url), welcome.solver, fetching)) };
  }

  wait(opening);
  return new Promise<Arrival>((resolve, reject) => {
    const finish = () => loaded && backlog.some(({ type }) => type === 'packed') && resolve({ link, backlog, ...loaded });
    link.listener = {
      opened: () => wait(),
      message(message) {
        if (message.type === 'welcome') {
          load(message).then(finish, (error: HoldfastError) => link.abandon(error));
        } else {
          backlog.push(message);
          finish();
        }
      },
      closed(cause) {
        reject(cause ?? new HoldfastError('closed', 'the connection is closed'));
        downloading.abort();
      },
    };
  }).finally(() => clearTimeout(timer));
}
