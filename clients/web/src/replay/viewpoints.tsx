// Says which recording this is, and offers the free camera and the eyes of whoever is in the room at the moment.

import type { User } from 'holdfast-client';
import type { Recording, Replay } from 'holdfast-client/replay';
import { stopCause } from '../page/notices.js';
import { Person } from '../page/person.js';
import type { Player } from './player.js';

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function Notes({ status, reason, scene_changed }: Recording) {
  const cause = stopCause(reason);
  return (
    <>
      {status === 'recording' && <small class="note">It is still being recorded.</small>}
      {status === 'cut' && <small class="note">It was cut short, and plays up to the cut.</small>}
      {cause && <small>It ends because {cause}.</small>}
      {scene_changed && <small class="note">The scene has been edited since, so things may be out of place.</small>}
    </>
  );
}

function describeUser({ objects }: Replay, { id, role }: User): string {
  const held = [...objects.values()].filter(({ holders }) => holders[0]?.user === id).map(({ name }) => name);
  return held.length > 0 ? `holds the ${held.join(' and the ')}` : role === 'participant' ? '' : role;
}

function Absent({ replay, id }: { replay: Replay; id: number }) {
  const name = replay.events.find(({ user }) => user === id)?.user_name ?? '';
  return (
    <li>
      <button aria-pressed>
        <Person user={{ id, name, role: 'participant' }} />
        <small>not here now</small>
      </button>
    </li>
  );
}

export function Viewpoints({ player: { replay, observer } }: { player: Player }) {
  const { recording, users } = replay;
  return (
    <details id="viewpoints" class="panel" open={innerWidth > 600}>
      <summary>
        Replay of <strong>{recording.room}</strong>
        <small>{DATE.format(new Date(recording.started))}</small>
        <Notes {...recording} />
      </summary>
      <ul aria-label="Viewpoint">
        <li>
          <button aria-pressed={!observer.user} onClick={() => observer.follow(undefined)}>
            <span class="dot free" />
            Free camera
          </button>
        </li>
        {[...users.values()].map((user) => (
          <li key={user.id}>
            <button aria-pressed={observer.user === user.id} disabled={user.role === 'spectator'} onClick={() => observer.follow(user.id)}>
              <Person user={user} />
              <small>{describeUser(replay, user)}</small>
            </button>
          </li>
        ))}
        {observer.user && !users.has(observer.user) ? <Absent replay={replay} id={observer.user} /> : null}
      </ul>
      <div class="choices">
        <button disabled={!observer.user} aria-pressed={!!observer.user && !observer.behind} onClick={() => (observer.behind = false)}>Their eyes</button>
        <button disabled={!observer.user} aria-pressed={!!observer.user && observer.behind} onClick={() => (observer.behind = true)}>From behind</button>
      </div>
    </details>
  );
}
