// Who is here, to follow, move or remove.

import type { User } from 'holdfast-client';
import { userName } from 'holdfast-client/three';
import { useState } from 'preact/hooks';
import { pointOf, toVec3 } from '../math.js';
import { FollowButton, listPeople } from '../page/people.js';
import { Person } from '../page/person.js';
import type { PanelContext } from './context.js';
import { bring } from './placement.js';
import { matches, More, PAGE, Search, usePersistentState } from './widgets.js';

// With fewer people, a search would only be in the way.
const WORTH_SEARCHING = 8;

function Actions({ panel, user }: { panel: PanelContext; user: User }) {
  const { room, viewpoint, picker, world } = panel;
  const [name, other, embodied] = [userName(user), user.id !== room.id, user.role !== 'spectator'];
  const move = () =>
    panel.attempt(`move ${name}`, async () => {
      const hit = await picker.pick(`Where should ${other ? name : 'you'} stand?`);
      if (!hit) return undefined;
      // From a point on a wall, they stand before it.
      const position = pointOf(hit.normal).setY(0).multiplyScalar(world.scene.walk.radius).add(pointOf(hit.point));
      await room.command({ action: 'move_user', user: user.id, position: toVec3(position) });
      if (!other) viewpoint.stop();
      return `Moved ${name}.`;
    });
  const summon = () => panel.attempt(`bring ${name}`, () => bring(room, user.id).then(() => `Brought ${name} to you.`));
  const remove = () => {
    const consequence = 'They leave at once and let go of what they hold. Their link still lets them join again.';
    panel.confirm({ title: `Remove ${name} from the room?`, consequence, verb: 'Remove' }, `remove ${name}`, async () => {
      await room.command({ action: 'remove_user', user: user.id });
      return `Removed ${name}.`;
    });
  };
  return (
    <div class="row">
      {other && embodied && <FollowButton user={user} viewpoint={viewpoint} />}
      {!other && <button aria-pressed={viewpoint.flying} onClick={() => (viewpoint.flying ? viewpoint.stop() : viewpoint.fly())}>Fly</button>}
      {embodied && <button aria-label={`Move ${name}`} onClick={move}>Move…</button>}
      {other && embodied && <button aria-label={`Bring ${name} to me`} onClick={summon}>Bring to me</button>}
      {other && <button aria-label={`Remove ${name}`} class="danger last" onClick={remove}>Remove</button>}
    </div>
  );
}

export function PeopleTab({ panel }: { panel: PanelContext }) {
  const [search, setSearch] = usePersistentState(panel, 'people', '');
  const [shown, show] = useState(PAGE);
  const everyone = listPeople(panel.room);
  const found = everyone.filter(({ user }) => matches(userName(user), search));
  return (
    <>
      {(everyone.length >= WORTH_SEARCHING || search) && <div class="row"><Search label="Find a person" text={search} change={setSearch} /></div>}
      <ul class="list">
        {found.slice(0, shown).map(({ user, notes }) => (
          <li key={user.id}>
            <div class="row title"><Person user={user} /><small>{notes}</small></div>
            <Actions panel={panel} user={user} />
          </li>
        ))}
      </ul>
      <More shown={shown} total={found.length} show={show} />
      {everyone.length === 1 && <p class="aside">Nobody else is here yet. The room's name, at the top left, has the link to share.</p>}
    </>
  );
}
