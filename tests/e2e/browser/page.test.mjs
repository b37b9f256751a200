// The web client's page: loading, the user list, the link, tokens, and what it says when things fail.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, before, test } from 'node:test';
import { encode } from '@msgpack/msgpack';
import { connect } from '../../../clients/js/dist/index.js';
import { startDelayProxy } from '../support/delay-proxy.mjs';
import { PlainClient } from '../support/plain-client.mjs';
import { cleanEnvironment, programPath, startServer } from '../support/server.mjs';
import { collectNotices, objectIn, until, useBrowser, watchNetwork } from './support/browser.mjs';
import { accept, hint, takeMouse } from './support/mouse.mjs';

const SECRET = { HOLDFAST_SECRET: 'a key for the tests of the web page, and nothing else' };
const WIDE = { viewport: { width: 800, height: 500 } };

const { open, enter } = useBrowser();
let server;
before(async () => (server = await startServer()));
after(() => server.stop());

const rowsOf = (tab) => tab.$$eval('#users li', (rows) => rows.map((row) => [...row.children].slice(1).map(({ textContent }) => textContent)));

/** Waits for the page to give up, and returns its title, the cause, the advice and the error's own words. */
async function failure(tab) {
  await tab.getByRole('button', { name: 'Try again' }).waitFor();
  await tab.getByText('Details, for whoever runs the server').click();
  await tab.locator('#detail:not(:empty)').waitFor();
  return Promise.all(['#title', '#message', '#advice', '#detail'].map((part) => tab.textContent(part)));
}

test('the pump room opens by its scene alone, beside the lobby, with every mesh shown', async (t) => {
  const lobby = await PlainClient.join(server.roomUrl('lobby'));
  t.after(() => lobby.close());
  const tab = await enter(t, `${server.url}/?scene=pump-room&quality=low`);
  assert.deepEqual([lobby.welcome.scene.name, await tab.evaluate(() => window.holdfast.world.scene.name)], ['workshop', 'pump-room']);
  assert.deepEqual(tab.problems, []);
});

test('the user list follows the room, names stay text, and the link is only the room', async (t) => {
  const tab = await enter(t, `${server.url}/?room=names&name=Host&scene=workshop&token=mine&quality=low`, WIDE);
  const notice = await collectNotices(tab);
  const name = '<b>Bold</b> & <img src=x>';
  const guest = await PlainClient.join(server.roomUrl('names'), { name, role: 'instructor' });
  await notice(`${name} joined`);
  await tab.keyboard.press('u');
  await tab.locator('#users li').nth(1).waitFor();
  assert.deepEqual(await rowsOf(tab), [['Host', 'you'], [name, 'instructor']]);
  assert.equal(await tab.locator('#hud b, #hud img').count(), 0);
  await guest.act(0.1, () => ({}));
  assert.ok((await until(tab, (id) => window.drawn(`user:${id}`, 'name'), guest.id)).y > 1.7);
  await guest.close();
  const reverser = await PlainClient.join(server.roomUrl('names'), { name: '\u202eBack' });
  await notice('Back joined');
  await reverser.close();
  await tab.getByText('only you').waitFor();
  assert.deepEqual(await rowsOf(tab), [['Host', 'you']]);

  await tab.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await tab.getByRole('button', { name: 'Copy' }).click();
  await notice('The link is copied');
  assert.equal(await tab.evaluate(() => navigator.clipboard.readText()), `${server.url}/?room=names&scene=workshop`);
  assert.doesNotMatch(tab.url(), /mine/);
  // The keys work after Copy, also on plain HTTP, where it can only select the link.
  for (const [said, shown] of [['The link is copied', 'visible'], ['Press Ctrl+C to copy the link', 'hidden']]) {
    await tab.getByRole('button', { name: 'Copy' }).click();
    await notice(said);
    await tab.keyboard.press('g');
    await tab.locator('#debug').waitFor({ state: shown });
    await tab.evaluate(() => delete Navigator.prototype.clipboard);
  }

  // Letters that are typed into a field are no commands.
  await tab.getByLabel('Your name').fill('');
  await tab.keyboard.type('gaudy');
  assert.ok((await tab.isVisible('#users')) && !(await tab.isVisible('#debug')));
  const spectator = await PlainClient.join(server.roomUrl('names'), { role: 'spectator' });
  t.after(() => spectator.close());
  await tab.keyboard.press('Enter');
  await spectator.first('event', { kind: 'join', name: 'gaudy' });
  assert.deepEqual(tab.problems, []);
});

test('a room that cannot be joined says why', async (t) => {
  const tab = await open(t, `${server.url}/?room=<i>x</i>&quality=low`, WIDE);
  const [title, , , detail] = await failure(tab);
  assert.equal(title, 'This address is not right');
  assert.ok(detail.startsWith('"<i>x</i>" is not a room name'), detail);
  await tab.goto(`${server.url}/?room=new&scene=castle&quality=low`);
  assert.match((await failure(tab)).join('\n'), /no scene of that name.\nCheck the link.*\n.*castle/);
  await watchNetwork(tab);
  await tab.routeWebSocket(/rooms/, (socket) => socket.close());
  await tab.goto(`${server.url}/?quality=low`);
  assert.match((await failure(tab)).join('\n'), /\nCheck your network.*\n.*127\.0\.0\.1/);
});

test('a token in the fragment admits, also after a reload, and a spectator can look around', async (t) => {
  const guarded = await startServer({ env: SECRET });
  t.after(() => guarded.stop());
  const tokenFor = (room) =>
    execFileSync(programPath('holdfast'), ['token', '--room', room, '--user', 'visitor', '--role', 'spectator'], { env: cleanEnvironment(SECRET), encoding: 'utf8' }).trim();
  const address = `${guarded.url}/?room=class&quality=low`;
  const tab = await open(t, address, WIDE);
  assert.match((await failure(tab)).join('\n'), /^You cannot join this room\nThis room takes a link that was made for you/);
  await tab.goto(`${address}&token=${tokenFor('class').slice(0, 50)}`);
  assert.deepEqual((await failure(tab)).slice(1, 3), ['This link is incomplete, or is not for this server.', 'Ask for a new one.']);
  await tab.goto(`${address}&token=${tokenFor('another')}`);
  assert.match((await failure(tab)).join('\n'), /^You cannot join this room\nThis link is for another room/);

  await tab.goto(`${address}#token=${tokenFor('class')}`);
  await tab.locator('#hud').waitFor();
  assert.equal(tab.url(), address);
  await tab.reload();
  await tab.locator('#hud').waitFor();
  await tab.keyboard.press('u');
  await tab.getByText('you · spectator').waitFor();
  await tab.keyboard.down('w');
  await until(tab, () => window.holdfast.world.rig.position.z < 0);
  assert.deepEqual(tab.problems, []);
});

test('the loading bar fills, and a server that restarts is joined again', async (t) => {
  const first = await startServer();
  t.after(() => first.stop());
  const proxy = await startDelayProxy(first.url, { roundTrip: 0, jitter: 0 });
  t.after(() => proxy.stop());
  const watchBar = () => {
    window.bar = [];
    new MutationObserver((changes) => window.bar.push(changes.at(-1).target.value)).observe(document, { subtree: true, attributeFilter: ['value'] });
  };
  const tab = await enter(t, `${proxy.url}/?room=restart&debug&quality=low`, { ...WIDE, prepare: watchBar });
  const bar = await tab.evaluate(() => window.bar.filter((value) => typeof value === 'number'));
  assert.deepEqual(bar, [...bar].sort((a, b) => a - b));
  assert.ok(bar.some((value) => value > 0 && value < 0.5) && bar.at(-1) === 1, String(bar));

  const notice = await collectNotices(tab);
  await first.stop();
  await tab.getByText('Connection lost. Reconnecting…').waitFor();
  proxy.aim(server.url);
  await notice('Reconnected, as a new user');
  await tab.keyboard.down('w');
  await until(tab, () => window.holdfast.room.you.feet[2] < -0.7 && window.drawn('object:mug'));
  await tab.locator('#stats', { hasText: /Round trip\d+ ms.*Received[\d.]+ kB\/s.*Corrections\d+.*BUMPfront/ }).waitFor();
});

test('objects that an instructor adds and removes come and go on the page, and a gesture gives way to them', async (t) => {
  const tab = await enter(t, `${server.url}/?room=stock&quality=low`, WIDE);
  const notice = await collectNotices(tab);
  const instructor = await connect(server.roomUrl('stock'), { role: 'instructor', predict: false, timeout: 120 });
  t.after(() => instructor.close());
  await instructor.command({ action: 'spawn', like: 'bottle', name: 'spare', position: [1, 1.5, 0] });
  await instructor.command({ action: 'remove', object: 1 });
  await until(tab, () => window.drawn('object:spare')?.y === 1.5 && !window.drawn('object:mug'));
  await instructor.command({ action: 'reset' });
  await notice('The room was reset');
  await until(tab, () => window.drawn('object:mug') && !window.drawn('object:spare'));

  const aim = await takeMouse(tab);
  await instructor.command({ action: 'spawn', like: 'wrench', name: 'copy', position: [0, 1.2, 0.4] });
  await aim([0, 1.2, 0.4]);
  await accept(tab, 'Click to pick up the copy');
  await until(tab, () => window.drawn('socket:rack'));

  await instructor.command({ action: 'move_user', user: tab.id, position: [3.9, 0, -2.25] });
  await until(tab, () => window.holdfast.room.view().you.feet[0] > 3.8);
  await aim([4.66, 1.2, -2.25]);
  await accept(tab, 'Click to open the valve');
  const { id: object } = await objectIn(tab, 'valve');
  await until(tab, (id) => window.holdfast.room.objects.get(id).value > 1, object);
  await instructor.command({ action: 'reset' });
  await hint(tab, 'Click to open the valve');
  await instructor.command({ action: 'lock', object, locked: true });
  await hint(tab, 'The valve is locked');

  await instructor.command({ action: 'move_user', user: tab.id, position: [0, 0, 1], yaw: Math.PI });
  await until(tab, () => Math.abs(window.holdfast.room.view().you.head[4]) > 0.95);
  assert.deepEqual(tab.problems, []);
});

test('a room that a cluster pauses or moves is not said to be lost', async (t) => {
  const tab = await open(t, 'about:blank', { ...WIDE, network: true });
  let socket, held;
  await tab.routeWebSocket(/rooms/, (near) => {
    socket = near;
    near.connectToServer().onMessage((message) => socket === near && (held ? held.push([near, message]) : near.send(message)));
    // A node that has given a room up passes on no goodbye.
    near.onClose(() => {});
  });
  await tab.goto(`${server.url}/?room=cluster&role=spectator&debug&quality=low`);
  await tab.locator('#stats', { hasText: 'Round trip' }).waitFor();
  await collectNotices(tab);
  for (const [code, fatal, warning] of [['paused', false, 'The room is paused'], ['moved', true, 'The room is moving']]) {
    held = [];
    socket.send(Buffer.from(encode({ type: 'error', code, message: code, fatal, retry: true })));
    await tab.getByText(warning).waitFor();
    for (const [near, message] of held) if (near === socket) near.send(message);
    held = undefined;
    await tab.locator('#warning').waitFor({ state: 'hidden' });
  }
  assert.deepEqual(await tab.evaluate(() => window.notices), []);
  assert.deepEqual(tab.problems, []);
});
