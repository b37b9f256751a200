// Work on machines with nothing but a look and a pinch, over 150 ms of round trip.

import assert from 'node:assert/strict';
import { after } from 'node:test';
import { compose, relative } from '../../../clients/js/dist/math.js';
import { machineFolder, named, TURN } from '../support/machine-scenes.mjs';
import { collect, gap, near } from '../support/sdk.mjs';
import { MockHeadset } from './support/headset.mjs';
import { useSimulation } from './support/simulation.mjs';

const folder = machineFolder();
after(folder.remove);
const { test, joinNewRoom, network } = useSimulation({ scenes: [folder.path('works.json')] });

async function enter(...places) {
  const [boss, ...rooms] = await joinNewRoom({ role: 'instructor' }, ...places.map(() => ({ via: network() })));
  await boss.command({ action: 'move_user', user: boss.id, position: [0, 0, 8] });
  const users = await Promise.all(rooms.map(async (room, i) => {
    const headset = new MockHeadset(room);
    await room.scene();
    await boss.command({ action: 'move_user', user: room.id, position: places[i], yaw: 0 });
    await headset.play(0.5);
    /** A point of an object, where it is drawn. */
    const at = (name, point = [0, 0, 0]) => compose(room.view().objects.get(named(room, name).id), [...point, 0, 0, 0, 1]).slice(0, 3);
    async function until(done, seconds = 15) {
      for (let tries = 0; !done(); tries++) {
        assert.ok(tries < 4 * seconds, `gave up waiting for ${done}`);
        await headset.play(0.25);
      }
    }
    return { room, headset, at, until, holds: (name) => named(room, name).holders.some(({ user }) => user === room.id) };
  }));
  return { boss, users, ...users[0] };
}

test('a tap unscrews a thumbscrew and takes it out; others put it back and tighten it', async () => {
  const { room, headset, at, until, holds } = await enter([-0.1, 0, -0.1]);
  const screw = named(room, 'thumbscrew');
  const [home, hole] = [screw.pose, at('thumbscrew')];
  await headset.tap(at('thumbscrew', [0, 0.02, 0]));
  await until(() => screw.value > TURN);
  await headset.tap([0, 2, -1], 0.6);
  assert.ok(screw.value < 3.5 * TURN && !holds('thumbscrew'), 'a second tap stops it');
  await headset.tap(at('thumbscrew', [0, 0.02, 0]));
  await until(() => screw.value < 0.01 && !holds('thumbscrew'));

  await headset.tap(at('thumbscrew', [0, 0.02, 0]));
  await until(() => screw.value === undefined && screw.pose[2] > -0.55);
  assert.ok(holds('thumbscrew') && screw.socket === undefined);
  await headset.play(1);
  await headset.tap(hole);
  await until(() => screw.socket === 'thumbscrew' && !holds('thumbscrew'));
  near([screw.value], [4 * TURN], 0.01);
  await headset.play(0.3);
  await headset.tap(at('thumbscrew', [0, 0.02, 0]));
  await until(() => screw.value < 0.01 && !holds('thumbscrew'));
  near(screw.pose, home.slice(0, 3), 1e-3);
});

for (const [tool, name, place, grip] of [['wrench', 'bolt', [0.3, 0, -0.1], [0, 0, 0.07]], ['wrench', 'stud', [-0.3, 0, -0.1], [0, 0, 0.07]], ['driver', 'stud', [-0.6, 0, -0.1], [0, 0, 0.06]]]) {
  test(`the ${tool} turns the ${name} through all of its turns and back, which fingers cannot`, async () => {
    const { room, headset, at, until, holds } = await enter(place);
    const [screw, refusals] = [named(room, name), collect(room, 'refused')];
    const { corrections } = room.stats;
    const head = () => at(name, [0, 0.015, 0]);
    await headset.tap(head(), 1);
    assert.deepEqual([screw.value, refusals.map(([, { reason }]) => reason)], [0, ['fastened']]);
    await headset.tap(at(tool, grip), 1.5);
    for (const goal of [screw.joint.max, 0]) {
      assert.ok(holds(tool));
      await headset.tap(head());
      await until(() => Math.abs(screw.value - goal) < 0.01, 40);
      await headset.play(2);
      near([screw.value], [goal], 0.2);
    }
    assert.equal(room.stats.corrections, corrections);
  });
}

test('the cover comes off once its screws are out, and goes back on', async () => {
  const { boss, room, headset, at, until, holds } = await enter([0, 0, -0.1]);
  const [cover, bolt] = [named(room, 'cover'), named(room, 'bolt')];
  const home = cover.pose;
  await headset.tap(at('cover', [0, -0.05, 0.01]), 1);
  assert.ok(cover.fastened && !holds('cover'));
  await boss.command({ action: 'move', object: named(room, 'thumbscrew').id, value: 100 });
  await boss.command({ action: 'move', object: named(room, 'thumbscrew').id, position: [-0.3, 0.95, -0.5], falls: true });
  await boss.command({ action: 'move', object: bolt.id, value: bolt.joint.max });
  await headset.play(0.5);
  await headset.tap(at('bolt', [0, 0.015, 0]), 2);
  assert.ok(holds('bolt') && bolt.value === undefined);
  await headset.tap([0.3, 0.9, -0.5]);
  await until(() => !holds('bolt') && !cover.fastened);
  await headset.play(0.3);

  await headset.tap(at('cover', [0, -0.05, 0.01]), 2);
  assert.ok(holds('cover') && cover.socket === undefined && gap(cover.pose, home.slice(0, 3)) > 0.15);
  await headset.tap(home.slice(0, 3));
  await until(() => cover.socket === 'cover');
  near(cover.pose, home, 1e-4);

  // Taken up by its inner face, it has to change hands on the way.
  await boss.command({ action: 'move', object: cover.id, position: [-0.45, 0.92, -0.9], rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2], falls: true });
  await headset.play(1);
  await headset.tap(at('cover'), 1.5);
  await headset.tap(home.slice(0, 3));
  await until(() => cover.socket === 'cover');
});

test('a button is down for as long as it is pinched at, and a tap presses it once', async () => {
  const { room, headset, at, until } = await enter([1.2, 0, -0.3]);
  const [button, stops] = [named(room, 'StopButton'), collect(room, 'stop')];
  const source = headset.pinch(at('StopButton', [0, 0, 0.02]));
  await headset.play(2.5);
  near([button.value], [0.012], 0.001);
  headset.remove(source);
  await until(() => button.value === 0);
  await headset.play(0.5);
  await headset.tap(at('StopButton', [0, 0, 0.02]), 2.5);
  assert.deepEqual(stops.map(([, { reason }]) => reason), ['max', 'min', 'max', 'min']);
});

test('one pinch holds the lever down while another pushes the door', async () => {
  const { room, headset, at } = await enter([-2.4, 0, 0]);
  const [door, lever] = [named(room, 'door'), named(room, 'lever')];
  const onLever = headset.pinch(at('lever', [-0.11, 0, 0.01]), [-0.15, 1.1, -0.25]);
  await headset.play(0.4);
  await headset.drag(onLever, [0.03, -0.11, 0], 0.4);
  assert.ok(lever.value > 0.65 && !door.fastened, `the lever is at ${lever.value}`);
  const onDoor = headset.pinch(at('door', [0.75, 1.4, 0.02]));
  await headset.play(0.4);
  await headset.drag(onDoor, [0, 0, -0.15], 0.5);
  assert.ok(door.value > 0.12, `the door is at ${door.value}`);
  near(relative(door.pose, lever.pose), [0.75, 1.05, 0.08], 1e-3);
});

test('a tap lifts with both hands; what is too heavy for that is dragged, until another joins in', async () => {
  const { users: [alone, first, second] } = await enter([-2, 0, 3.8], [2, 0, 3.8], [2.8, 0, 3]);
  await alone.headset.tap(alone.at('case', [0, 0.3, 0.25]), 1.5);
  assert.ok(named(alone.room, 'case').pose[1] > 0.5 && named(alone.room, 'case').holders.length === 2);

  const motor = named(first.room, 'motor');
  const source = first.headset.pinch(first.at('motor', [0, 0.3, 0.25]));
  await first.headset.play(0.5);
  await first.headset.drag(source, [0, 0.2, 0.2], 1);
  await first.headset.play(0.3);
  near(motor.pose, [2, 0.401, 3.2], 0.04);
  await Promise.all([first.headset.play(2.5), second.headset.tap(second.at('motor', [0.25, 0.3, 0]), 2)]);
  assert.ok(motor.holders.length === 4 && motor.pose[1] > 0.5, `${motor.holders.length} hands have it at ${motor.pose}`);
});

test('on the moving lift, a pinch teleports, takes a box, and puts it in a socket that rides along', async () => {
  const { boss, room, headset, at, until, holds } = await enter([6, 0, 4.6]);
  const [lift, box] = [named(room, 'lift'), named(room, 'box')];
  await headset.tap(at('lift', [1, 0, 1]), 0.4);
  assert.equal(room.you.ground, lift.id);
  await boss.command({ action: 'move', object: lift.id, value: 4 });
  await until(() => lift.value > 0.1);
  await headset.tap(at('lift', [0, 0, -0.2]), 0.4);
  near(relative(lift.pose, [...room.you.feet, 0, 0, 0, 1]), [0, 0, -0.2], 0.1);
  await headset.tap(at('box'), 1);
  assert.ok(holds('box'));
  await headset.tap(at('lift', [0.3, 0.951, -0.8]));
  await until(() => box.socket === 'tray');
  assert.ok(lift.target === 4 && box.carrier === lift.id);
});
