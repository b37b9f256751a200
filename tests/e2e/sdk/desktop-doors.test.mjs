// A desktop click on doors as models have them, from both sides.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { BoxGeometry, Matrix4, Vector3 } from 'three';
import { scratchFolder } from '../support/inspect-scenes.mjs';
import { DesktopUser, meshOfObj } from './support/desktop-user.mjs';
import { useSimulation } from './support/simulation.mjs';

/** Each box is `[x0, x1, y0, y1, z0, z1]`. */
function objOf(boxes, matrix = new Matrix4()) {
  const corners = boxes.flatMap(([x0, x1, y0, y1, z0, z1]) => {
    const { position } = new BoxGeometry(x1 - x0, y1 - y0, z1 - z0).translate((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2).applyMatrix4(matrix).toNonIndexed().attributes;
    return Array.from({ length: position.count }, (_, i) => new Vector3().fromBufferAttribute(position, i).toArray().join(' '));
  });
  return corners.map((corner, i) => `v ${corner}\n${i % 3 === 2 ? 'f -3 -2 -1\n' : ''}`).join('');
}

const ring = (z0, z1) => [[0, 0.1, 0, 2, z0, z1], [0.8, 0.9, 0, 2, z0, z1], [0.1, 0.8, 1.9, 2, z0, z1]];
const ASKEW = new Matrix4().makeRotationY(0.8).setPosition(7, 0, -3);

// Each fills a doorway from x = 0 to 0.9, in a wall 0.4 m thick, and swings toward -z.
const DOORS = {
  glazed: { boxes: [...ring(0, 0.08), [0.1, 0.8, 0, 0.2, 0, 0.08], [0.1, 0.8, 0.2, 1.9, 0.037, 0.043]] },
  'with its casings': { boxes: [[0, 0.9, 0, 2, 0, 0.05], ...ring(-0.025, 0), ...ring(0.4, 0.425)] },
  barred: { boxes: [...ring(0, 0.03), [0.2, 0.22, 0, 2, 0, 0.03], [0.7, 0.72, 0, 2, 0, 0.03]] },
  tall: { boxes: [[0, 0.9, 0, 7, 0, 0.05]] },
  'askew in its own frame': { boxes: [[0, 0.9, 0, 2, 0, 0.05]], modelled: ASKEW },
  'of a small room': { boxes: [[0, 0.9, 0, 2, 0, 0.05]], walls: [[-0.3, 1.7, 0, 2.5, -1.3, -1.2], [-0.3, -0.2, 0, 2.5, -1.2, 0], [1.6, 1.7, 0, 2.5, -1.2, 0]] },
};

const { folder, save } = scratchFolder();
const doors = Object.entries(DOORS).map(([name, { boxes, modelled = new Matrix4(), walls = [] }], i) => {
  const back = new Matrix4().makeTranslation(4 * i, 0.01, 0).multiply(modelled.clone().invert());
  const rotation = [0, Math.sin(Math.atan2(back.elements[8], back.elements[0]) / 2), 0, Math.cos(Math.atan2(back.elements[8], back.elements[0]) / 2)];
  const joint = { anchor: new Vector3().applyMatrix4(modelled).toArray(), labels: { min: 'closed', max: 'open' } };
  const text = objOf(boxes, modelled);
  const around = objOf([[-1.5, -0.005, 0, 2.5, 0, 0.4], [0.905, 2.5, 0, 2.5, 0, 0.4], [-1.5, 2.5, -0.1, 0, -3, 3], ...walls]);
  return { text, object: { name, mesh: save(`${i}.obj`, text), position: back.elements.slice(12, 15), rotation, joint }, world: { mesh: save(`walls-${i}.obj`, around), position: [4 * i, 0, 0] } };
});
const scene = save('doors.json', { world: doors.map(({ world }) => world), objects: doors.map(({ object }) => object), spawn: [{ position: [0.45, 0, 2] }] });
const { test, joinNewRoom } = useSimulation({ scenes: [join(folder, scene)] });

async function enter() {
  const [room, instructor] = await joinNewRoom({}, { role: 'instructor' });
  const user = new DesktopUser(room, ({ id }) => meshOfObj(doors[id - 1].text));
  async function standAt(position) {
    await instructor.command({ action: 'move_user', user: room.id, position });
    await user.play(0.3);
  }
  return { room, instructor, user, standAt };
}

doors.forEach(({ object: { name } }, i) => test(`a click opens a door ${name}`, async () => {
  const { room, instructor, user, standAt } = await enter();
  for (const z of [0.8, -0.7]) {
    await instructor.command({ action: 'reset', users: true });
    await standAt([4 * i + 0.45, 0, z]);
    assert.equal(await user.click([4 * i + 0.71, 1.3, 0.02]), `Click to open the ${name}`);
    assert.ok(room.objects.get(i + 1).value > 1.4, `from z = ${z} it is at ${room.objects.get(i + 1).value}: ${user.notices}`);
  }
}));

test('a click that cannot open a door says why', async () => {
  const { instructor, user, standAt } = await enter();
  await standAt([0.45, 0, 2.5]);
  await user.click([0.45, 1.3, 0]);
  await standAt([0.45, 0, 0.8]);
  await instructor.command({ action: 'move_user', user: instructor.id, position: [0.6, 0, -0.25] });
  await user.click([0.45, 1.3, 0]);
  await instructor.command({ action: 'lock', object: 1, locked: true });
  await user.click([0.45, 1.3, 0]);
  assert.deepEqual(user.notices, ['Walk closer to the glazed', 'Something is in the way of the glazed', 'The glazed is locked']);
});
