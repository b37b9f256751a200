// The replay page, as an instructor uses it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TRAINEE, useLesson } from '../support/lesson.mjs';
import { repeatRecording } from '../support/long-recording.mjs';
import { near } from '../support/sdk.mjs';
import { BALL, MUG } from '../support/sdk-hands.mjs';
import { until, useBrowser } from './support/browser.mjs';

const lesson = useLesson();
const { open } = useBrowser();
const WIDE = { viewport: { width: 1000, height: 500 } };
const pageOf = (id) => `${lesson.server.url}/replay.html?room=class&recording=${id}&quality=low`;

/** Where things are drawn and what the page says, after two more frames. */
async function look() {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const { replay, world } = window.holdfast;
  const shown = (node) => (node?.visible ? node.position.toArray() : undefined);
  const users = [...replay.users.keys()].map((id) => [id, { head: shown(world.getObjectByName(`user:${id}`)?.getObjectByName('head')), at: replay.view().users.get(id)?.head }]);
  const props = [...world.props.values()].map((prop) => [prop.object.id, shown(prop)]);
  return { time: replay.time, eye: shown(world.rig), users: Object.fromEntries(users), props: Object.fromEntries(props) };
}

async function lookAt(tab, time) {
  await until(tab, (wanted) => !window.holdfast.replay.waiting && Math.abs(window.holdfast.replay.time - wanted) < 1e-3, time);
  return tab.evaluate(look);
}

test('an instructor plays a lesson, finds its events, changes the viewpoint and shares a moment', async (t) => {
  const tab = await open(t, `${pageOf(lesson.id)}#token=${lesson.token}`, { ...WIDE, network: true });
  await until(tab, () => window.holdfast?.replay.time > 0);
  await tab.keyboard.press('Space');
  await tab.keyboard.press('Home');
  const start = await lookAt(tab, 0);
  const { events, duration } = await tab.evaluate(() => ({ events: window.holdfast.replay.events, duration: window.holdfast.replay.duration }));
  const timeOf = (kind) => events.find((event) => event.kind === kind).time;
  assert.deepEqual([start.users[lesson.traineeId], BALL.id in start.props, tab.url().includes('token')], [undefined, true, false]);

  // The second lane has the hands' events.
  const bar = await tab.getByRole('slider').boundingBox();
  await tab.mouse.move(bar.x + (bar.width * timeOf('grab')) / duration + 1, bar.y + 12);
  await tab.getByRole('tooltip').getByText(`${TRAINEE} took mug`).waitFor();
  await tab.mouse.down();
  await tab.mouse.up();
  await lookAt(tab, timeOf('grab'));

  await tab.getByRole('searchbox').fill('ball removed');
  await tab.locator('#count', { hasText: /^1 of/ }).waitFor();
  await tab.locator('#rows').getByText('ball was removed by Teacher').click();
  const later = await lookAt(tab, timeOf('removed'));
  assert.ok(!(BALL.id in later.props) && later.props[MUG.id][1] > start.props[MUG.id][1] + 0.15);
  near(later.users[lesson.traineeId].head, later.users[lesson.traineeId].at.slice(0, 3), 1e-6);
  assert.equal(await tab.locator('#player b').count(), 0);

  await tab.locator('#viewpoints button', { hasText: `${TRAINEE}holds the mug` }).click();
  await tab.getByRole('button', { name: 'Their eyes' }).click();
  const theirs = await tab.evaluate(look);
  near(theirs.eye, later.users[lesson.traineeId].at.slice(0, 3), 1e-6);
  assert.equal(theirs.users[lesson.traineeId].head, undefined);

  await tab.keyboard.down('KeyE');
  await until(tab, (height) => window.holdfast.world.rig.position.y > height + 0.5, theirs.eye[1]);
  await tab.keyboard.up('KeyE');
  const flown = await tab.evaluate(look);
  await tab.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await tab.getByRole('button', { name: 'Copy link' }).click();
  await tab.getByText('The link to this moment is copied').waitFor();
  const link = await tab.evaluate(() => navigator.clipboard.readText());
  assert.ok(!link.includes(lesson.token));
  await tab.goto(`${link}&quality=low`);
  await tab.locator('#controls').waitFor();
  near((await lookAt(tab, flown.time)).eye, flown.eye, 0.002);

  await tab.getByRole('button', { name: 'Faster' }).click();
  await tab.keyboard.press('KeyR');
  await tab.getByRole('button', { name: 'Play', exact: true }).click();
  assert.deepEqual([(await lookAt(tab, 0)).props, await tab.textContent('#speed')], [start.props, '2×']);
  assert.deepEqual([tab.problems, tab.urls.filter((url) => !/^(blob|data):/.test(url) && !url.startsWith(lesson.server.url))], [[], []]);
});

test('an hour that a crash cut short is searched by its timeline, and what cannot be watched says why', async (t) => {
  const { file } = repeatRecording(lesson.file, 3600);
  const id = lesson.plant(file.subarray(0, -500));
  const tab = await open(t, pageOf(id), WIDE);
  await tab.getByText('You cannot watch this recording').waitFor();
  await tab.goto(`${pageOf(id)}&t=0#token=${lesson.token}`);
  await tab.getByText('It was cut short').waitFor();

  const bar = await tab.getByRole('slider').boundingBox();
  const duration = await tab.evaluate(() => window.holdfast.replay.duration);
  await tab.mouse.move(bar.x + 10, bar.y + 45);
  await tab.mouse.down();
  await tab.mouse.move(bar.x + bar.width / 2, bar.y + 45, { steps: 5 });
  await tab.mouse.up();
  await lookAt(tab, duration / 2);
  assert.match(await tab.locator('#rows [aria-current=true] time').textContent(), /^(29:5|30:0)/);
  assert.ok((await tab.locator('#rows li').count()) < 40);
  await tab.mouse.wheel(0, -3000);
  await tab.getByRole('button', { name: 'Show all' }).waitFor();
  await tab.mouse.click(bar.x + 0.75 * bar.width, bar.y + 45);
  await lookAt(tab, duration / 2 + 1.25);
  await tab.keyboard.press('End');
  await lookAt(tab, duration);

  await lesson.api('DELETE', `/rooms/class/recordings/${id}`);
  await tab.keyboard.press('PageDown');
  await tab.getByText(/Cannot load this moment: .* no recording/).waitFor();
  await tab.reload();
  await tab.getByText('There is no such recording').waitFor();
});

test('a mesh that does not load, and lost graphics, each give an error that stays', async (t) => {
  const tab = await open(t, 'about:blank', { ...WIDE, network: true });
  await tab.route('**/building.glb', (route) => route.fulfill({ status: 403 }), { times: 1 });
  await tab.goto(`${pageOf(lesson.id)}#token=${lesson.token}`);
  await tab.getByRole('alert').getByText('A part of the scene cannot be shown').waitFor();
  await tab.getByRole('button', { name: 'Try again' }).click();
  await until(tab, () => document.getElementById('status').hidden && window.holdfast.world.scenery.getObjectByProperty('isMesh', true) !== undefined);
  await tab.evaluate(() => document.getElementById('view').getContext('webgl2').getExtension('WEBGL_lose_context').loseContext());
  await tab.getByRole('alert').getByText('The 3D view has stopped').waitFor();
});
