// The instructor's panel, following, and the recording badge, on a server that has a secret.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../../clients/js/dist/index.js';
import { apiOf, expect, named } from '../support/api.mjs';
import { assertNear } from '../support/commands.mjs';
import { SECRET, signToken } from '../support/credentials.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { eventually, programPath, startServer } from '../support/server.mjs';
import { sceneFolder, WALLED_FLOOR } from '../support/server-scenes.mjs';
import { collectNotices, fewFrames, reconnect, renderFrame, until, useBrowser } from './support/browser.mjs';
import { enterVr, frames } from './support/headset.mjs';
import { addCameraProbes, agree, download, eyeComesTo, openPane, outcome, pickPoint, press, texts } from './support/panel.mjs';

const HOSTILE = '=1+1 <img src=x>';
const INSTRUCTOR = signToken({ role: 'instructor' });

const { enter } = useBrowser();
let folder, server, api;
before(async () => {
  folder = sceneFolder({ 'yard.obj': WALLED_FLOOR });
  const scenes = [programPath('workshop/workshop.json'), folder.path('yard.obj')];
  server = await startServer({ args: ['--data', folder.path('data'), ...scenes], env: { HOLDFAST_SECRET: SECRET } });
  api = apiOf(server, INSTRUCTOR);
});
after(async () => {
  await server.stop();
  folder.remove();
});

async function visit(t, query, token, options) {
  const tab = await enter(t, `${server.url}/?${query}&quality=low#token=${token}`, { viewport: { width: 900, height: 500 }, ...options });
  await addCameraProbes(tab);
  return tab;
}

async function trainee(t, room, name) {
  const client = await PlainClient.join(server.roomUrl(room), { name, token: signToken() });
  t.after(() => client.socket.terminate());
  await client.act(0.05, () => ({}));
  return client;
}

test('an instructor runs a class from the panel', async (t) => {
  const tab = await visit(t, 'room=class&name=Teacher', INSTRUCTOR);
  const student = await trainee(t, 'class', HOSTILE);
  const state = () => expect(200, api('GET', '/rooms/class'));
  const objectNamed = async (name) => named((await state()).objects, name);
  const studentComesTo = (feet) => student.until(() => feet.every((value, axis) => Math.abs(value - student.you.feet[axis]) < 0.06), `feet at ${feet}`);

  await t.test('people are moved, brought and followed, and a bad place is refused with its cause', async () => {
    await press(tab, `Move ${HOSTILE}`);
    await pickPoint(tab, [-1.5, 0, -2.5]);
    await studentComesTo([-1.5, 0, -2.5]);
    await press(tab, `Move ${HOSTILE}`);
    await pickPoint(tab, [1.6, 4.2, -4]);
    await outcome(tab, /^Cannot move =1\+1 <img src=x>: (there is nothing to stand on|a person does not fit) there\. Pick a place/);

    await press(tab, `Follow ${HOSTILE}`);
    await reconnect(tab);
    await eyeComesTo(tab, student.you.head);
    assert.ok(await until(tab, (id) => window.drawn(`user:${id}`, 'head'), tab.id), 'the instructor sees their own body');
    await press(tab, 'Stop');
    await eyeComesTo(tab, [0, 1.62, 1]);
    await press(tab, `Bring ${HOSTILE} to me`);
    await studentComesTo([0, 0, -0.2]);
    assert.equal(await tab.locator('body img').count(), 0);
  });

  await t.test('objects are added, locked, moved and removed, and joints are set', async () => {
    const pane = await openPane(tab, 'Objects');
    await press(pane, 'Pick…');
    await pickPoint(tab, [0, 0.95, -1.2]);
    await pane.getByRole('group', { name: 'mug' }).waitFor();
    await until(tab, () => window.drawn('selected')?.z < -1.1);
    await pane.getByLabel('A copy of').selectOption('bottle');
    await pane.getByLabel('Name of the copy').fill('mug');
    await press(pane, 'Add…');
    await pickPoint(tab, [0.9, 0.9, -1.6]);
    await outcome(tab, 'Cannot add mug: another object has that name. Choose another, or leave it empty.');
    await pane.getByLabel('Name of the copy').fill('spare');
    await press(pane, 'Add…');
    await pickPoint(tab, [0.9, 0.9, -1.6]);
    await outcome(tab, 'Added spare.');
    assertNear((await objectNamed('spare')).pose, [0.9, 0.9, -1.6], 0.04);

    await press(pane, 'Move…');
    await pickPoint(tab, [-0.9, 0.9, -1.6]);
    await outcome(tab, 'Moved spare.');
    assertNear((await objectNamed('spare')).pose, [-0.9, 0.9, -1.6], 0.06);
    await pane.getByRole('button', { name: 'Lock spare' }).dblclick({ delay: 150 });
    await pane.getByLabel('Y in metres').fill('2');
    await press(pane, 'Set');
    await eventually(async () => (await objectNamed('spare')).pose[1] === 2);
    assert.ok((await objectNamed('spare')).locked);
    await press(pane, 'Unlock spare');
    await eventually(async () => (await objectNamed('spare')).pose[1] < 1.5);
    await press(pane, 'Remove');
    await agree(tab, 'Remove');
    await outcome(tab, 'Removed spare.');
    assert.equal(await objectNamed('spare'), undefined);

    await press(pane, 'valve');
    await pane.getByLabel('Value in degrees').fill('540');
    await tab.keyboard.press('Enter');
    await outcome(tab, 'Set valve to 540°.');
    assert.ok(Math.abs((await objectNamed('valve')).value - 3 * Math.PI) < 1e-3);
    await press(pane, 'Open');
    await outcome(tab, 'Set valve to 1080°.');
  });

  await t.test('a door that is added low on a wall stands on the floor, and can be moved and turned', async () => {
    const pane = await openPane(tab, 'Objects');
    await expect(200, api('PATCH', `/rooms/class/objects/${(await objectNamed('door')).id}`, { value: 1 }));
    await pane.getByLabel('A copy of').selectOption('door');
    await pane.getByLabel('Name of the copy').fill('gate');
    await press(pane, 'Add…');
    await pickPoint(tab, [0, 0.6, -1.03]);
    await outcome(tab, 'Added gate.');
    const { min } = await tab.evaluate(() => [...window.holdfast.room.objects.values()].at(-1));
    assertNear([(await objectNamed('gate')).pose[1] + min[1]], [0], 0.01);

    await press(pane, 'Lock gate');
    await pane.getByLabel('Value in degrees').fill('10');
    await tab.keyboard.press('Enter');
    await outcome(tab, 'Set gate to 10°.');
    await press(pane, 'Move…');
    await pickPoint(tab, [-1.5, 0, -2.5]);
    await outcome(tab, 'Moved gate.');
    await press(pane, 'Turn');
    await outcome(tab, 'Turned gate.');
    const { value, locked } = await objectNamed('gate');
    assert.ok(locked && Math.abs(value - Math.PI / 18) < 1e-3);
    await press(pane, 'Close');
    await outcome(tab, 'Set gate to 0°.');
    const { id, pose } = await objectNamed('gate');
    assertNear([pose[0], pose[1] + min[1], pose[2], Math.abs(pose[6])], [-1.5, 0, -2.5, 1], 0.1);
    await until(tab, ([x, y, z]) => window.drawn('object:gate').distanceTo({ x, y, z }) < 0.001, pose);
    await expect(204, api('DELETE', `/rooms/class/objects/${id}`));
  });

  await t.test('zones are drawn, and list who and what is in them', async () => {
    await openPane(tab, 'Zones');
    await until(tab, () => window.drawn('zones') && window.drawn('zones', 'zone:store').x > 5);
    await renderFrame(tab);
    await texts(tab, '[aria-label="valve station"] .chips li', ['valve']);
    await expect(200, api('PATCH', `/rooms/class/users/${student.id}`, { position: [4, 0, -2.2] }));
    await texts(tab, '[aria-label="valve station"] .chips li', [HOSTILE, 'valve']);
    await press(tab, 'Go and see store');
    await until(tab, () => window.eye().x > 5.2);
    await press(tab, 'Back to my body');
    await openPane(tab, 'People');
    await until(tab, () => !window.drawn('zones'));
  });

  await t.test('hundreds of objects are searched, and what is typed does not walk the avatar', async () => {
    const spawner = await connect(server.roomUrl('class'), { name: 'Stock', role: 'instructor', token: INSTRUCTOR, predict: false, timeout: 120 });
    const crate = (n) => spawner.command({ action: 'spawn', like: 'block', name: `sawdust ${n}`, position: [(n % 20) / 5 - 2, 3, 2 + Math.floor(n / 20) / 10] });
    await Promise.all(Array.from({ length: 300 }, (_, n) => crate(n))).finally(() => spawner.close());
    const pane = await openPane(tab, 'Objects');
    await pane.getByText('50 of 310').waitFor();
    await pane.getByLabel('Find an object').focus();
    for (const key of 'saw') await tab.keyboard.down(key);
    await fewFrames(tab);
    for (const key of 'saw') await tab.keyboard.up(key);
    await tab.keyboard.type('dust 299');
    await texts(tab, '#tab .name', ['sawdust 299']);
    await eyeComesTo(tab, [0, 1.62, 1], 0.001);
  });

  await t.test('the log is live, paged and filtered, and downloads as CSV', async () => {
    const pane = await openPane(tab, 'Log');
    const added = (from, count) => Array.from({ length: count }, (_, i) => `sawdust ${from - i} was added by Stock`);
    await texts(tab, '.log span', ['Stock left', ...added(299, 49)]);
    await pane.getByLabel('Kind of event').selectOption('Steering');
    await texts(tab, '.log span', added(299, 50));
    await press(pane, 'Older');
    await texts(tab, '.log span', added(249, 50));

    await pane.getByLabel('Person').selectOption(HOSTILE);
    const moves = [`${HOSTILE} was moved`, `${HOSTILE} was moved by Teacher`, `${HOSTILE} was moved by Teacher`];
    await texts(tab, '.log span', moves);
    await expect(200, api('PATCH', `/rooms/class/users/${student.id}`, { position: [2, 0, 0] }));
    await texts(tab, '.log span', [moves[0], ...moves]);
    const { name, bytes } = await download(tab, 'Download CSV');
    assert.equal(name, 'class-events.csv');
    assert.equal(String(bytes), (await api('GET', `/rooms/class/events.csv?kind=moved&user=${student.id}`)).text);

    await openPane(tab, 'People');
    await reconnect(tab);
    await openPane(tab, 'Log');
    await texts(tab, '.log span', [moves[0], ...moves]);
    assert.deepEqual(await pane.locator('option:checked').allTextContents(), ['Steering', HOSTILE, 'Any object']);

    // No row of one filter is shown under the next, however long that takes.
    await tab.evaluate(() => {
      const { fetch } = window;
      const released = new Promise((resolve) => (window.releaseRequests = resolve));
      window.fetch = (...request) => released.then(() => fetch(...request));
    });
    await pane.getByLabel('Person').selectOption('Teacher');
    await texts(tab, '.log span', []);
    await tab.evaluate(() => window.releaseRequests());
    await pane.getByLabel('Object').selectOption('spare');
    await texts(tab, '.log span', ['removed', 'unlocked', 'moved', 'locked', 'moved', 'added'].map((done) => `spare was ${done} by Teacher`));

    const dayOf = async (index) => new Date((await pane.locator('.log time').evaluateAll((all) => all.map(({ dateTime }) => dateTime))).at(index)).toLocaleDateString('sv');
    const [from, to] = [await dayOf(-1), await dayOf(0)];
    await pane.getByLabel('To date').fill('2001-01-01');
    await pane.getByText('No event matches.').waitFor();
    await pane.getByLabel('From date').fill(from);
    await pane.getByText('"From" is later than "To".').waitFor();
    await pane.getByLabel('To date').fill(to);
    await until(tab, () => document.querySelectorAll('.log li').length === 6);
    await pane.getByLabel('From time').pressSequentially('1');
    await pane.getByText('A date or a time is not complete.').waitFor();
    await press(pane, 'Clear the filter');
    await until(tab, () => document.querySelectorAll('.log li').length === 50);
  });

  await t.test('the log has one person for all their visits, also once they have gone, and tells namesakes apart', async () => {
    for (const [name, sub] of [['Sam', 'sam1'], ['Sam', 'sam1'], ['Sam', 'sam2'], ['Samuel', 'sam2']]) {
      await (await PlainClient.join(server.roomUrl('class'), { name, role: 'spectator', token: signToken({ sub }) })).close();
    }
    const pane = await openPane(tab, 'Log');
    await pane.getByLabel('Kind of event').selectOption('Joining and leaving');
    for (const [person, visits] of [['Sam', 3], ['Sam (sam1)', 2], ['Sam (sam2)', 1], ['Sam, Samuel (sam2)', 2], ['Samuel', 1]]) {
      await pane.getByLabel('Person').selectOption({ label: person });
      await until(tab, (count) => document.querySelectorAll('.log li').length === count, 2 * visits);
    }
  });

  await t.test('on a small window and by keyboard alone: a reset is confirmed first, and a place is picked', async () => {
    await tab.setViewportSize({ width: 340, height: 480 });
    const keys = async (...all) => {
      for (const key of all) await tab.keyboard.press(key);
    };
    await keys('Escape', 'i', 'Shift+Tab', 'Shift+Tab', 'Enter');
    await tab.getByRole('dialog', { name: 'Reset the room?' }).waitFor();
    await keys('Enter');
    await tab.locator('dialog').waitFor({ state: 'detached' });
    assert.equal((await state()).objects.length, 310);
    await keys('Enter');
    await tab.getByRole('dialog').waitFor();
    await keys('Shift+Tab', 'Space', 'Tab', 'Tab', 'Enter');
    await outcome(tab, 'Reset the room.');
    assert.equal((await state()).objects.length, 10);
    await studentComesTo([1.2, 0, 1]);

    await keys('Tab', 'Tab', 'Home', 'Tab', 'Tab', 'Enter');
    await tab.getByText('Where should you stand?').waitFor();
    await tab.keyboard.down('ArrowDown');
    await until(tab, () => window.gaze().y < -0.8);
    await tab.keyboard.up('ArrowDown');
    await keys('Enter');
    await outcome(tab, 'Moved Teacher.');
    await until(tab, () => window.eye().z < 0.95);
    assert.ok(await tab.$$eval('aside button', (all) => all.every((each) => each.getBoundingClientRect().right <= innerWidth)));
    await tab.setViewportSize({ width: 900, height: 500 });
  });

  await t.test('a recording is started, stopped, downloaded, replayed and deleted', async () => {
    const pane = await openPane(tab, 'Recordings');
    await pane.getByText('This room has no recordings.').waitFor();
    await tab.getByRole('button', { name: 'Record', exact: true }).dblclick({ delay: 150 });
    const { name: id } = await student.first('event', { kind: 'recording_started' });
    await tab.locator('#recording').waitFor();
    await pane.getByText('Being recorded').waitFor();
    await (await openPane(tab, 'Rooms')).getByRole('listitem').filter({ hasText: /^class● Recording/ }).waitFor();
    await openPane(tab, 'Recordings');
    await press(tab, 'Stop recording');
    await tab.locator('#recording').waitFor({ state: 'hidden' });
    await pane.getByText('Being recorded').waitFor({ state: 'hidden' });
    const { recordings } = await expect(200, api('GET', '/rooms/class/recordings'));
    const { name, bytes } = await download(tab, 'Download');
    assert.deepEqual([name, String(bytes.subarray(0, 8)), bytes.length], [`${id}.hfr`, 'HOLDFREC', recordings[0].bytes]);

    await tab.evaluate(() => (window.open = (url) => (window.opened = String(url))));
    await press(pane, 'Replay');
    assert.equal(await tab.evaluate(() => window.opened), `${server.url}/replay.html?room=class&recording=${id}&quality=low#token=${INSTRUCTOR}`);
    await press(pane, 'Delete');
    await agree(tab, 'Delete');
    await pane.getByText('This room has no recordings.').waitFor();
    await expect(404, api('GET', `/rooms/class/recordings/${id}`));
  });

  await t.test('removing the user who is followed brings the instructor back to their body', async () => {
    const notice = await collectNotices(tab);
    await openPane(tab, 'People');
    await press(tab, `Follow ${HOSTILE}`);
    await press(tab, `Remove ${HOSTILE}`);
    await agree(tab, 'Remove');
    assert.equal((await student.ended()).reason, 'removed');
    await notice(`No longer following ${HOSTILE}`);
    await eyeComesTo(tab, await tab.evaluate(() => window.holdfast.room.you.head));
    assert.deepEqual(tab.problems, []);
  });

  await t.test('a room is created on another scene, and gone to', async () => {
    const pane = await openPane(tab, 'Rooms');
    const create = async (name) => {
      await pane.getByLabel('Name of the new room').fill(name);
      await pane.getByLabel('Scene').selectOption('yard');
      await press(pane, 'Create');
    };
    await create('../class');
    await outcome(tab, "a room's name takes only");
    await create('class');
    await outcome(tab, /^Cannot create the room: .*scene/);
    await create('outside');
    await press(pane, 'Go to outside');
    await tab.waitForURL(/room=outside/);
    await until(tab, () => window.holdfast?.world.scene.name === 'yard');
    await texts(tab, '#tab .title', ['Teacheryou · instructor']);
    assert.doesNotMatch(tab.url(), /token/);
  });
});

test('a spectator follows anyone, on a desktop and in a headset, and is shown that recording is on', async (t) => {
  const [first, second] = [await trainee(t, 'stage', 'First'), await trainee(t, 'stage', 'Second')];
  const { id } = await expect(201, api('POST', '/rooms/stage/recordings'));
  const noteFirstView = () => {
    const note = () => {
      window.badgedWhileLoading ||= !document.getElementById('recording').hidden && !document.getElementById('status').hidden;
      window.firstNotice ||= document.getElementById('notices').textContent;
    };
    new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ['hidden'] });
  };
  const tab = await visit(t, 'room=stage&role=instructor', signToken({ role: 'spectator' }), { headset: 'controller', prepare: noteFirstView });
  assert.match(await tab.evaluate(() => window.firstNotice), /^You joined as a spectator. To be an instructor, ask/);
  assert.ok(await tab.evaluate(() => window.badgedWhileLoading));
  const notice = await collectNotices(tab);
  await tab.keyboard.press('i');
  assert.equal(await tab.locator('aside, #instructor-button:visible').count(), 0);

  await tab.keyboard.press('f');
  await first.act(0.5, () => ({ move: [0, 1], yaw: Math.PI / 2 }));
  await eyeComesTo(tab, first.you.head);
  await until(tab, (user) => window.gaze().x < -0.99 && !window.drawn(`user:${user}`, 'head'), first.id);
  await tab.keyboard.press('v');
  await until(tab, (user) => window.eye().x > 1.5 && window.drawn(`user:${user}`, 'head'), first.id);
  // With their back to the east wall, the camera stays on this side of it.
  await expect(200, api('PATCH', `/rooms/stage/users/${first.id}`, { position: [4.2, 0, 1.5], yaw: Math.PI / 2 }));
  await until(tab, () => Math.abs(window.eye().x - 4.86) < 0.05);
  await tab.keyboard.press('v');
  await tab.keyboard.press('u');
  await press(tab, 'Follow Second');
  await eyeComesTo(tab, second.you.head);
  await second.close();
  await notice('No longer following Second');
  await tab.keyboard.down('e');
  await until(tab, () => window.eye().y > 2.5);
  await tab.keyboard.up('e');

  await enterVr(tab);
  assert.ok(await until(tab, () => window.drawn('recording')));
  for (const value of [1, 0]) {
    await tab.evaluate((pressed) => window.headset.controllers.right.updateButtonValue('a-button', pressed), value);
    await frames(tab);
  }
  await first.act(0.3, () => ({ move: [-1, 0] }));
  await eyeComesTo(tab, first.you.head, 0.1);
  await expect(200, api('POST', `/rooms/stage/recordings/${id}/stop`));
  await until(tab, () => !window.drawn('recording'));
  assert.deepEqual(tab.problems, []);
});
