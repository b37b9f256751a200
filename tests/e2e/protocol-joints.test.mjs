// Joints and sockets over the wire, as the worker, a watcher and a late joiner see them.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { PlainClient } from './support/plain-client.mjs';
import { closeOn, FACING_EAST, moveHand, objectOf, standAt, workJoint } from './support/plain-hand.mjs';
import { sceneFolder, WEDGE, WALLED_FLOOR } from './support/server-scenes.mjs';
import { startServer } from './support/server.mjs';

const TURNS = 6 * Math.PI;
const RACK = [4.935, 1.35, 0.07];

let server;
before(async () => (server = await startServer()));
after(async () => assert.deepEqual(await server.stop(), { code: 0, signal: null }, server.log()));

/** What a client has been told about an object, without the ticks. */
function story(client, { id }) {
  return client.all('event', { object: id }).map(({ kind, user, hand, reason, name }) => [kind, user, hand, reason ?? name]);
}

describe('joints and sockets', { concurrency: true }, () => {
  test("a valve's value follows three turns, keeps to its stops, and is told to a late joiner", async () => {
    const url = server.roomUrl('valve');
    const [worker, watcher] = [await PlainClient.join(url), await PlainClient.join(url)];
    const valve = objectOf(watcher, 'valve');
    assert.deepEqual([valve.value, valve.joint.type, valve.joint.min, valve.joint.locked], [0, 'hinge', 0, false]);
    assert.ok(Math.abs(valve.joint.max - TURNS) < 1e-5);
    assert.equal('value' in objectOf(watcher, 'mug'), false);

    await standAt(worker, [4.1, -2.25], FACING_EAST);
    await workJoint(worker, 'valve', [4.64, 1.36, -2.25], TURNS + 0.6, 1.5);
    await watcher.until(() => watcher.state.tick >= worker.state.tick);
    const values = watcher.all('state').flatMap(({ objects }) => objects.filter(({ id }) => id === valve.id)).map(({ value }) => value);
    assert.ok(values.every((value, i) => value >= (values[i - 1] ?? 0) && value < TURNS + 1e-5), `${values}`);
    assert.ok(values.some((value) => value > 1 && value < TURNS - 1) && values.at(-1) > TURNS - 1e-5, `${values}`);
    const by = [worker.id, 'right'];
    assert.deepEqual(story(watcher, valve), [['grab', ...by, undefined], ['stop', ...by, 'max'], ['release', ...by, 'opened']]);

    const late = await PlainClient.join(url);
    assert.equal(late.welcome.objects.find(({ id }) => id === valve.id).value, objectOf(watcher, 'valve').value);
  });

  test("a drawer's value is its travel, and it comes to each stop with what lies in it", async () => {
    const worker = await PlainClient.join(server.roomUrl('drawer'));
    await standAt(worker, [0.55, -0.1], 0);
    const handle = (travel) => [0.55, 0.745, -0.89 + travel];
    await workJoint(worker, 'drawer', handle(0), 0.36, 0.6);
    assert.ok(Math.abs(objectOf(worker, 'drawer').value - 0.34) < 1e-5);
    assert.ok(Math.abs(objectOf(worker, 'nut').pose[2] - (-1.16 + 0.34)) < 0.02);
    await workJoint(worker, 'drawer', handle(0.34), -0.4, 0.6);
    assert.ok(objectOf(worker, 'drawer').value < 0.001);
    assert.deepEqual(worker.all('event', { kind: 'stop' }).map(({ reason }) => reason), ['max', 'min']);
  });

  test('a tool leaves its socket in a hand, and snaps only to one that accepts it', async () => {
    const url = server.roomUrl('rack');
    const worker = await PlainClient.join(url);
    const [rack, hook] = worker.welcome.sockets;
    assert.deepEqual([rack.name, rack.accepts, hook.name, hook.accepts], ['rack', ['wrench'], 'hook', ['hammer']]);
    assert.ok(RACK.every((value, i) => Math.abs(value - rack.position[i]) < 1e-4) && Math.abs(rack.radius - 0.16) < 1e-6);
    const hammer = objectOf(worker, 'hammer');
    assert.equal(hammer.socket, 'hook');

    await standAt(worker, [4.3, 0.3], FACING_EAST);
    const near = ([x, y, z], gap) => [x - gap, y - 0.05, z];
    await closeOn(worker, near(hook.position, 0.03));
    await moveHand(worker, 0.2, (progress) => near(hook.position, 0.03 + 0.1 * progress), 1);
    assert.equal('socket' in worker.objects.get(hammer.id), false);
    await moveHand(worker, 0.1, () => near(hook.position, 0.13), 0);
    assert.equal(objectOf(worker, 'hammer').socket, 'hook');
    assert.deepEqual(objectOf(worker, 'hammer').pose, hammer.pose);
    const late = await PlainClient.join(url);
    assert.equal(late.welcome.objects.find(({ id }) => id === hammer.id).socket, 'hook');

    await closeOn(worker, near(hook.position, 0.03));
    await moveHand(worker, 0.1, () => near(hook.position, 0.13), 1);
    await moveHand(worker, 0.4, () => near(rack.position, 0.13), 1);
    await moveHand(worker, 0.1, () => near(rack.position, 0.13), 0);
    await worker.until(() => objectOf(worker, 'hammer').pose[1] < 1);
    const by = [worker.id, 'right'];
    const takenAndLetGo = [['grab', ...by, undefined], ['unsocket', ...by, 'hook'], ['release', ...by, 'opened']];
    assert.deepEqual(story(worker, hammer), [...takenAndLetGo, ['socket', ...by, 'hook'], ...takenAndLetGo]);
  });

  test('a locked joint refuses a grasp, and does not move', async (t) => {
    const joint = { type: 'slider', axis: [0, 0, 1], min: 0, max: 0.3, locked: true };
    const objects = [{ name: 'bolt', mesh: 'wedge.obj', position: [0, 1, -0.7], joint }];
    const manifest = { world: [{ mesh: 'floor.obj' }], spawn: [{ position: [0, 0, 0] }], objects };
    const folder = sceneFolder({ 'floor.obj': WALLED_FLOOR, 'wedge.obj': WEDGE, 'gate.json': manifest });
    t.after(folder.remove);
    const gate = await startServer({ args: [folder.path('gate.json')] });
    t.after(() => gate.stop());

    const worker = await PlainClient.join(gate.roomUrl('gate'));
    await worker.act(0, () => ({}));
    await workJoint(worker, 'bolt', [0, 1, -0.38], 0.2, 0.2);
    const bolt = objectOf(worker, 'bolt');
    assert.deepEqual([bolt.joint.locked, bolt.value], [true, 0]);
    assert.deepEqual(story(worker, bolt), [['refused', worker.id, 'right', 'locked']]);
  });
});
