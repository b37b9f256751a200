// Machines in the web client: worked with a mouse, told of in words, and shown in the panel and in a replay.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { connect } from '../../../clients/js/dist/index.js';
import { relative } from '../../../clients/js/dist/math.js';
import { startDelayProxy } from '../support/delay-proxy.mjs';
import { machineFolder, named, TURN } from '../support/machine-scenes.mjs';
import { gap, near } from '../support/sdk.mjs';
import { eventually, startServer } from '../support/server.mjs';
import { collectNotices, fewFrames, until, useBrowser } from './support/browser.mjs';
import { accept, click, hint, takeMouse } from './support/mouse.mjs';
import { openPane, outcome, press } from './support/panel.mjs';

const { enter, open } = useBrowser();
const WIDE = { viewport: { width: 1000, height: 600 } };
let folder, server, proxy;
before(async () => {
  folder = machineFolder();
  server = await startServer({ args: ['--data', folder.path('data'), folder.path('works.json'), folder.path('rides.json'), 'pump-room'] });
  proxy = await startDelayProxy(server.url, { roundTrip: 150, jitter: 20 });
});
after(async () => {
  proxy.stop();
  await server.stop();
  folder.remove();
});

/** A tab with a mouse, over 150 ms, and an instructor's room that sees the server's side. */
async function join(t, room, scene) {
  const boss = await connect(server.roomUrl(room), { role: 'instructor', predict: false, scene });
  t.after(() => boss.close());
  if (!scene) await boss.command({ action: 'move_user', user: boss.id, position: [0, 0, 8] });
  const tab = await enter(t, `${proxy.url}/?room=${room}&quality=low&name=Ada`);
  const [aim, notice] = [await takeMouse(tab), await collectNotices(tab)];
  async function stand(x, z, y = 0) {
    await boss.command({ action: 'move_user', user: tab.id, position: [x, y, z] });
    await until(tab, ([east, south]) => Math.hypot(window.holdfast.room.view().you.feet[0] - east, window.holdfast.room.view().you.feet[2] - south) < 0.01, [x, z]);
  }
  /** Keeps aiming at a point until the page offers `text` there, and the head has stopped rising from a stoop. */
  async function offered(point, text) {
    let said;
    await eventually(async () => {
      const height = () => tab.evaluate(() => window.holdfast.room.view().you.head[1] - window.holdfast.room.view().you.feet[1]);
      const before = await height();
      await aim(typeof point === 'function' ? await point() : point);
      await fewFrames(tab);
      return (said = await tab.locator('#hint').textContent()) === text && Math.abs((await height()) - before) < 0.002;
    }, () => `"${text}", and not "${said}"`).catch(async (error) => {
      throw new Error(`${error.message}; ${await tab.evaluate(() => JSON.stringify([window.notices, window.events.slice(-6)]))}`);
    });
  }
  const use = async (point, text) => (await offered(point, text), click(tab));
  return { boss, tab, aim, notice, stand, offered, use, object: (name) => named(boss, name) };
}

const [BOLT, THUMBSCREW, COVER, BENCH] = [[0.11, 1.31, -0.66], [-0.11, 1.31, -0.655], [0, 1.15, -0.68], 0.9];
const PUT_DOWN = 'Click to put it down · Q to throw it';

describe('machines on a desktop', { concurrency: 2 }, () => {
  test('a mouse takes the cover off the pump and puts it all back, with fingers and a wrench', async (t) => {
    const { tab, notice, stand, offered, use, object } = await join(t, 'strip');
    const homes = ['cover', 'bolt', 'thumbscrew'].map((name) => [name, object(name).pose]);
    await stand(0.1, -0.05);
    await offered(COVER, 'The cover is fastened');
    await offered(BOLT, 'The bolt needs the wrench');

    await use(THUMBSCREW, 'Click to loosen the thumbscrew');
    await notice('You loosened the thumbscrew');
    await use(THUMBSCREW, 'Click to take the thumbscrew out · Q to tighten it');
    await notice('You took the thumbscrew out');
    await use([-0.3, BENCH, -0.5], PUT_DOWN);

    await use([0.5, 0.91, -0.55], 'Click to pick up the wrench');
    await use(BOLT, 'Click to loosen the bolt');
    await notice('You loosened the bolt');
    await use([0.55, BENCH, -0.6], PUT_DOWN);
    near([object('bolt').value], [3 * TURN], 0.3);
    await use(BOLT, 'Click to take the bolt out');
    await notice('You took the bolt out');
    await use([0.3, BENCH, -0.5], PUT_DOWN);

    await use(COVER, 'Click to take the cover off');
    await notice('You took the cover off');
    await until(tab, () => window.drawn('socket:cover'));
    await use(COVER, 'Click to put the cover back');
    await notice('You put the cover back');

    for (const [name, hole] of [['thumbscrew', THUMBSCREW], ['bolt', BOLT]]) {
      await use(object(name).pose.slice(0, 3), `Click to pick up the ${name}`);
      await use(hole, `Click to put the ${name} in`);
      await notice(`You put the ${name} in`);
    }
    await offered(THUMBSCREW, 'Click to take the thumbscrew out · Q to tighten it');
    await tab.keyboard.press('q');
    await notice('You tightened the thumbscrew');
    await use(object('wrench').pose.slice(0, 3), 'Click to pick up the wrench');
    await use(BOLT, 'Click to tighten the bolt');
    await notice('You tightened the bolt');
    for (const [name, home] of homes) await eventually(() => gap(object(name).pose, home.slice(0, 3)) < 0.001);
    assert.deepEqual(tab.problems, []);
  });

  test('a driver turns a stud both ways, and a door opens by its lever', async (t) => {
    const { tab, notice, stand, offered, use, object } = await join(t, 'driver');
    await stand(-0.7, -0.1);
    await offered([-0.9, 0.91, -0.65], 'The stud needs the driver or the wrench');
    await use([-0.55, 0.92, -0.55], 'Click to pick up the driver');
    await use([-0.9, 0.91, -0.65], 'Click to loosen the stud');
    await notice('You loosened the stud');
    await use([-0.9, 0.92, -0.65], 'Click to tighten the stud');
    await notice('You tightened the stud');
    await use([-0.55, BENCH, -0.6], PUT_DOWN);
    await eventually(() => object('driver').holders.length === 0);

    await stand(-2.4, 0);
    await use([-2.6, 1.4, -0.68], 'Click to open the door by the lever');
    await notice('You pressed the lever');
    await notice('You fully opened the door');
    await eventually(() => object('lever').value === 0 && object('door').value > 1.15);
    assert.deepEqual(tab.problems, []);
  });

  test('hints, notices and the log use the labels as text, and without them claim nothing', async (t) => {
    const { boss, tab, notice, stand, use } = await join(t, 'words');
    await boss.command({ action: 'record', on: true });
    const said = [];
    for (const [x, name, ...steps] of [
      [1.2, 'StopButton', ['press the StopButton', 'pressed the StopButton']],
      [1.9, 'valve', ['close the valve', 'closed the valve'], ['open the valve', 'fully opened the valve']],
      [2.6, 'selector', ['set the selector to bypass', 'set the selector to bypass'], ['set the selector to <b>{user}</b>', 'set the selector to <b>{user}</b>']],
      [3.3, 'damper', ['move the damper', 'moved the damper as far as it goes'], ['move the damper back', 'moved the damper back']],
    ]) {
      await stand(x, -0.3);
      for (const [order, deed] of steps) {
        await use([x, 1.3, named(boss, name).pose[2]], `Click to ${order}`);
        await notice(`You ${deed}`);
        said.push(`Ada ${deed.replace('the ', '')}`);
      }
    }
    const { recording } = boss;
    await boss.command({ action: 'record', on: false });

    const panel = await enter(t, `${server.url}/?room=words&role=instructor&quality=low`, WIDE);
    await panel.keyboard.press('i');
    await openPane(panel, 'Log');
    const replay = await open(t, `${server.url}/replay.html?room=words&recording=${recording}&t=0&quality=low`, { viewport: { width: 1000, height: 1200 } });
    for (const [page, lines] of [[panel, '.log li > span'], [replay, '#rows .sentence']]) {
      await until(page, ([selector, all]) => all.every((text) => [...document.querySelectorAll(selector)].some((line) => line.textContent === text)), [lines, [...said, 'StopButton went back']]);
      assert.equal(await page.locator(`${lines} b`).count(), 0);
    }
    assert.deepEqual([...tab.problems, ...panel.problems, ...replay.problems], []);
  });

  test('both hands lift a case; a motor is only dragged, until a second mouse helps', async (t) => {
    const [one, other] = [await join(t, 'heavy'), await join(t, 'heavy')];
    const [{ tab, object }, SET_DOWN] = [one, (name) => `Walk to carry the ${name}, and look up to raise it · Click to set it down`];
    await one.stand(-2, 3.75);
    await one.use([-2, 0.7, 3.25], 'Click to lift the case with both hands');
    await eventually(() => object('case').pose[1] > 0.48);
    await accept(tab, SET_DOWN('case'));
    await eventually(() => object('case').holders.length === 0 && object('case').pose[1] < 0.41);

    await one.stand(2, 3.75);
    await one.use([2, 0.7, 3.25], 'The motor is too heavy to lift alone · Click to drag it');
    await hint(tab, 'The motor is too heavy: walk to drag it, or get help · Click to let go');
    await one.notice('The motor is too heavy to lift. Drag it, or have someone else take hold too');
    await tab.keyboard.down('s');
    await eventually(() => object('motor').pose[2] > 4);
    await tab.keyboard.up('s');
    await until(tab, () => window.holdfast.room.you.feet[2] === window.holdfast.room.view().you.feet[2]);
    assert.ok(object('motor').pose[1] < 0.41);

    const side = () => [object('motor').pose[0] + 0.25, 0.7, object('motor').pose[2]];
    await other.stand(side()[0] + 0.5, side()[2] + 0.1);
    await other.use(side, 'Click to help with the motor');
    await Promise.all([tab, other.tab].map((each) => hint(each, SET_DOWN('motor'))));
    await eventually(() => object('motor').holders.length === 4 && object('motor').pose[1] > 0.48);
    assert.deepEqual([...tab.problems, ...other.tab.problems], []);
  });

  test('on the rising lift, a mouse moves a box to a socket whose marker rides along', async (t) => {
    const { boss, tab, notice, stand, use, object } = await join(t, 'lift');
    const onLift = (x) => () => tab.evaluate((east) => [east, window.drawn('object:lift').y + 0.98, 1.2], x);
    await stand(6.1, 1.75, 0.1);
    await boss.command({ action: 'move', object: object('lift').id, value: 4 });
    await eventually(() => object('lift').value > 0.05);
    // It goes up and down for as long as the test takes.
    boss.on('stop', ({ object: id, reason }) => void boss.command({ action: 'move', object: id, value: reason === 'max' ? 0 : 4 }).catch(() => {}));
    await use(onLift(6), 'Click to pick up the box');
    await until(tab, () => Math.abs(window.drawn('socket:tray')?.y - window.drawn('object:lift').y - 0.951) < 0.001);
    await use(onLift(6.3), 'Click to put the box on the tray');
    await notice('You put the box on the tray');
    await notice('The lift is now up');
    assert.deepEqual(tab.problems, []);
  });

  for (const [name, x] of [['turntable', 10], ['wagon', 20]]) {
    test(`on the moving ${name}, a mouse picks a box up and puts it down where it was`, async (t) => {
      const { boss, tab, stand, offered, object } = await join(t, name, 'rides');
      const [deck, box] = [object(name), object(`${name} box`)];
      const onDeck = () => relative(deck.pose, box.pose).slice(0, 3);
      await stand(x - 0.1, -0.25, 0.1);
      await offered([x, 1.03, -0.8], `Click to pick up the ${box.name}`);
      await boss.command({ action: 'move', object: deck.id, value: deck.joint.max });
      await eventually(() => deck.value > 0.3);
      await click(tab);
      await eventually(() => box.holders.length > 0 && onDeck()[1] > 1.1);
      await accept(tab, PUT_DOWN);
      await eventually(() => box.holders.length === 0 && onDeck()[1] < 0.96);
      near(onDeck(), [0, 0.951, -0.83], 0.06);
      assert.deepEqual(tab.problems, []);
    });
  }

  test('in the pump room, a ring and a cover that lie face down are turned over and seated, and the hook leads its crane', async (t) => {
    const { boss, tab, stand, use, object } = await join(t, 'pump', 'pump-room');
    const middleOf = (name) => () => tab.evaluate((id) => {
      const prop = window.holdfast.world.props.get(id);
      return prop.bounds.getCenter(prop.position.clone()).applyQuaternion(prop.quaternion).add(prop.position).toArray();
    }, object(name).id);
    const [x, , z] = object('cover').pose;
    const drop = (name, position, rotation) => boss.command({ action: 'move', object: object(name).id, position, rotation, falls: true });
    for (const number of [1, 2, 3, 4]) {
      await boss.command({ action: 'move', object: object(`bolt ${number}`).id, value: 100 });
      await drop(`bolt ${number}`, [x + 1 + number / 10, 0.1, z + 2]);
    }
    for (const [name, east] of [['cover', -0.4], ['seal', 0.4]]) await drop(name, [x + east, 0.08, z + 1.1], [Math.SQRT1_2, 0, 0, Math.SQRT1_2]);
    await stand(x, z + 0.65);
    for (const name of ['seal', 'cover']) {
      await use(middleOf(name), `Click to pick up the ${name}`);
      await use(boss.sockets.get(name).position, `Click to put the ${name} back`);
      await eventually(() => object(name).socket === name);
    }

    const [east, up, south] = object('hook').pose;
    await stand(east, south + 0.7);
    await use([east, up + 0.13, south], 'Click to take hold of the hook');
    await hint(tab, 'Walk to lead the hook, and look up or down to move it so · Click to let go');
    for (const [key, name] of [['d', 'trolley'], ['s', 'bridge'], ['ArrowUp', 'hook']]) {
      await tab.keyboard.down(key);
      await eventually(() => object(name).value > 0.3);
      await tab.keyboard.up(key);
    }
    assert.deepEqual(tab.problems, []);
  });

  test("the instructor's panel shows trees, screws, a machine's target, and what blocks it", async (t) => {
    const tab = await enter(t, `${server.url}/?room=panel&role=instructor&quality=low`, WIDE);
    const notice = await collectNotices(tab);
    await tab.keyboard.press('i');
    const pane = await openPane(tab, 'Objects');
    const row = (name) => pane.locator('li', { has: tab.getByRole('button', { name, exact: true }) });
    const says = (name, text) => row(name).locator('.title small', { hasText: text }).waitFor();
    const levels = await pane.locator('.list > li').evaluateAll((items) => items.map((item) => `${item.ariaLevel} ${item.querySelector('bdi').textContent}`));
    assert.deepEqual(levels.slice(0, 5), ['1 pump', '2 cover', '2 bolt', '2 thumbscrew', '1 wrench']);
    await says('cover', /^fastened$/);

    await press(pane, 'bolt');
    await press(pane, 'Loosen');
    await outcome(tab, 'Set bolt to 3 turns.');
    await press(pane, 'Take out');
    await outcome(tab, 'Took bolt out.');
    await says('bolt', /^out$/);

    await press(pane, 'lift');
    await says('lift', /^down · 0 m$/);
    await press(pane, 'up');
    await outcome(tab, 'Sent lift to 4 m.');
    await says('lift', /→ 4 m$/);

    await tab.evaluate(() => window.holdfast.room.command({ action: 'move_user', user: window.holdfast.room.id, position: [-6, 0, 3] }));
    await press(pane, 'press');
    await press(pane, 'End');
    await notice('The press has stopped: something is in its way');
    await says('press', /^blocked · /);
    await press(pane, 'Start');
    await says('press', /^0 m$/);
    assert.deepEqual(tab.problems, []);
  });
});
