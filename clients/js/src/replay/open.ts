import { HoldfastError } from '../error.js';
import { checkRoomName, withScheme } from '../net/address.js';
import { compile } from '../net/download.js';
import { Solver } from '../predict/solver.js';
import { StateDecoder } from './chunk.js';
import { ChunkCache } from './chunk-cache.js';
import { EventList, type ListedEvent } from './event-list.js';
import { RecordingApi } from './recording-api.js';
import { Replay } from './replay.js';
import type { RecordingIndex, ReplayOptions } from './types.js';

/** The address of a recording on the server whose web client is at `base`, by default the current page. */
export function recordingUrl(room: string, id: string, base: string | URL = globalThis.location?.href): URL {
  checkRoomName(room);
  if (!/^[\w-]{1,64}$/.test(id)) throw new HoldfastError('bad_url', `"${id}" is not a recording's id`);
  return new URL(`api/rooms/${room}/recordings/${id}`, withScheme(base, 'http'));
}

function emptyError({ status }: { status: string }): HoldfastError {
  if (status === 'waiting') return new HoldfastError('recording_empty', 'the recording begins when someone joins the room', true);
  if (status === 'recording') return new HoldfastError('recording_empty', 'the recording has only just begun', true);
  return new HoldfastError('recording_empty', `the recording ${status === 'cut' ? 'was cut' : 'ended'} before it had anything in it`);
}

async function open(api: RecordingApi, time: number): Promise<Replay> {
  const index = await api.json<RecordingIndex>('');
  const start = index.welcome;
  if (!start || !index.chunks?.length) throw emptyError(index);
  const [instance, { events }] = await Promise.all([api.file(index.decoder).then(compile), api.json<{ events: ListedEvent[] }>('/events')]);
  const eventList = new EventList(start);
  eventList.extend(events);
  const replay = new Replay(api, start, new ChunkCache(index, api, new StateDecoder(new Solver(instance, ''), start)), eventList);
  // Damage at one moment is no reason to withhold the rest.
  await replay.seek(time).catch((error: HoldfastError) => {
    if (error.code === 'recording_damaged') return;
    replay.close();
    throw error;
  });
  return replay;
}

/** Opens the recording at `address`. Resolves, paused, once it has the events and the first moment. */
export async function openReplay(address: string | URL, options: ReplayOptions = {}): Promise<Replay> {
  const url = withScheme(address, 'http');
  if (!/\/api\/rooms\/[^/]+\/recordings\/[^/]+$/.test(url.pathname)) {
    throw new HoldfastError('bad_url', `a recording's address ends in /api/rooms/NAME/recordings/ID, and "${url.pathname}" does not`);
  }
  const api = new RecordingApi(url, options);
  try {
    return await open(api, options.time ?? 0);
  } catch (error) {
    api.close();
    throw error;
  }
}
