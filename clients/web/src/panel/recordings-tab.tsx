// The room's recordings, newest first: to replay, download or delete.

import { useState } from 'preact/hooks';
import { stopCause } from '../page/notices.js';
import type { Api } from './api.js';
import type { PanelContext } from './context.js';
import { LoadStatus, useResource } from './use-resource.js';
import { More, PAGE } from './widgets.js';

interface Summary {
  id: string;
  status: string;
  reason?: string;
  started?: string;
  duration?: number;
  bytes?: number;
}

const STATUSES: Record<string, string | undefined> = {
  waiting: 'Waiting for someone to join',
  recording: 'Being recorded',
  cut: 'Cut short by a crash; it plays up to there',
  unreadable: 'This server cannot read it',
};
const OPEN_MAX_AGE_SECONDS = 2;

const isOpen = ({ status }: Summary) => status === 'recording' || status === 'waiting';

async function list(api: Api, path: string): Promise<Summary[]> {
  const all: Summary[] = [];
  for (let after: string | undefined, more = true; more; ) {
    const page = await api.get<{ recordings: Summary[]; more: boolean; next?: string }>(path, { after });
    all.push(...page.recordings);
    [after, more] = [page.next, page.more];
  }
  return all.reverse();
}

function describeLength({ duration = 0, bytes = 0 }: Summary): string {
  const [hours, minutes, seconds] = [duration / 3600, (duration / 60) % 60, duration % 60].map(Math.floor);
  const time = hours > 0 ? `${hours} h ${minutes} min` : minutes > 0 ? `${minutes} min ${seconds} s` : `${seconds} s`;
  return `${time} · ${bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`}`;
}

function Row({ panel, summary, path, refresh }: { panel: PanelContext; summary: Summary; path: string; refresh: () => void }) {
  const { api, address } = panel;
  const { id, status, reason, started } = summary;
  const title = started ? new Date(started).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' }) : id;
  const cause = stopCause(reason);
  const note = STATUSES[status] ?? (cause && `Ended: ${cause}`);
  // No link, whose address would have the token in it for anyone that it was copied to.
  const replay = () => open(address.page('replay.html', { room: address.room, recording: id }), '_blank', 'noopener');
  const download = () => panel.attempt('download the recording', () => api.download(`${id}.hfr`, `${path}/file`).then(() => `Downloaded ${id}.hfr.`));
  const remove = () => {
    const consequence = `${isOpen(summary) ? 'Recording stops, and the' : 'The'} file is deleted from the server for good.`;
    panel.confirm({ title: `Delete the recording of ${title}?`, consequence, verb: 'Delete' }, 'delete the recording', async () => {
      await api.send('DELETE', path).finally(refresh);
      return 'Deleted the recording.';
    });
  };
  return (
    <li aria-label={title}>
      <div class="row title"><bdi>{title}</bdi><small>{describeLength(summary)}</small></div>
      {note && <small class={isOpen(summary) ? 'live' : undefined}>{note}</small>}
      <div class="row">
        {started && status !== 'unreadable' && <button onClick={replay}>Replay</button>}
        <button onClick={download}>Download</button>
        <button class="danger last" onClick={remove}>Delete</button>
      </div>
    </li>
  );
}

export function RecordingsTab({ panel }: { panel: PanelContext }) {
  const { room, api, address } = panel;
  const [shown, show] = useState(PAGE);
  const path = `rooms/${address.room}/recordings`;
  const resource = useResource(room, {
    what: 'list the recordings',
    read: () => list(api, path),
    outdatedBy: (kind) => kind.startsWith('recording_'),
    maxAge: (all) => (room.recording || all.some(isOpen) ? OPEN_MAX_AGE_SECONDS : undefined),
  });
  const all = resource.value ?? [];
  return (
    <>
      <LoadStatus of={resource} />
      <ul class="list">
        {all.slice(0, shown).map((summary) => <Row key={summary.id} panel={panel} summary={summary} path={`${path}/${summary.id}`} refresh={resource.refresh} />)}
      </ul>
      <More shown={shown} total={all.length} show={show} />
      {resource.value?.length === 0 && <p class="aside">This room has no recordings. Record, at the top, starts one, and everyone in the room sees that it is on.</p>}
    </>
  );
}
