// The SDK's replay, on a real recording and on long, cut and damaged copies of it.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { openReplay, recordingUrl } from '../../../clients/js/dist/replay/index.js';
import { relative } from '../../../clients/js/dist/math.js';
import { signToken } from '../support/credentials.mjs';
import { inClassroom, TRAINEE, useLesson } from '../support/lesson.mjs';
import { repeatRecording } from '../support/long-recording.mjs';
import { machineFolder, named } from '../support/machine-scenes.mjs';
import { blocksOf, playAll } from '../support/recording-reader.mjs';
import { act, collect, gap, near, sendUntil, sleep, until } from '../support/sdk.mjs';
import { BALL, DOOR, mix, MUG } from '../support/sdk-hands.mjs';
import { seeded } from '../support/seeded.mjs';
import { Network, responseFrom } from './support/network.mjs';
import { onClock } from './support/simulation.mjs';

const lesson = useLesson();
const test = (name, story) => it(name, () => onClock(story));
const framesOf = async (id) => (await playAll(lesson.api, `/rooms/class/recordings/${id}`)).frames;
const viewAt = async (replay, time) => (await replay.seek(time), replay.view());

const open = async (id = lesson.id, { base = lesson.server.url, ...options } = {}) => openReplay(recordingUrl('class', id, base), { token: lesson.token, ...options });

/** A proxy under a path prefix. It keeps the `chunks` that were asked for, and answers `refusals` of them with a 503. */
function startProxy(beforeFetch) {
  const proxy = new Network({
    async fetch(url, init) {
      beforeFetch?.();
      const { pathname, search } = url;
      assert.match(pathname, /^\/vr\//);
      if (pathname.includes('/chunks/') && proxy.chunks.push(pathname) && proxy.refusals-- > 0) {
        return responseFrom(url, Buffer.from('<html>'), { status: 503, headers: { 'retry-after': 0.01 } });
      }
      return fetch(lesson.server.url + pathname.slice('/vr'.length) + search, init);
    },
  });
  return Object.assign(proxy, { chunks: [], refusals: 0, base: `${proxy.url}/vr/` });
}

function assertAsLive(replay, live) {
  const view = replay.view();
  const facts = (things, keys) => [...things.values()].sort((a, b) => a.id - b.id).map((thing) => keys.map((key) => thing[key]));
  assert.deepEqual(facts(replay.users, ['id', 'name', 'role']), facts(live.users, ['id', 'name', 'role']));
  const keys = ['id', 'name', 'mesh', 'holders', 'locked', 'socket', 'value'];
  const served = [...live.objects.values()].map((object) => ({ ...object, mesh: object.mesh.replace(/^.*?\/workshop\//, lesson.sceneFolder) }));
  assert.deepEqual(facts(replay.objects, keys), facts(served, keys));
  for (const [id, { pose, joint }] of live.objects) {
    near(view.objects.get(id), pose, 0.001);
    assert.equal(replay.objects.get(id).joint?.locked, joint?.locked);
  }
  for (const [id, { avatar }] of live.users) {
    assert.equal(view.users.has(id), avatar !== undefined);
    if (!avatar) continue;
    near(view.users.get(id).head, avatar.head, 0.003);
    for (const side of ['left', 'right']) {
      const hand = view.users.get(id)[side];
      assert.deepEqual([!hand, hand?.holding], [!avatar[side], avatar[side]?.holding]);
      avatar[side]?.joints.forEach((number, index) => near([hand.joints[index]], [number], 0.006));
    }
  }
}

test('each moment is what a spectator saw, whether it is reached forward, backward or at random', async () => {
  const replay = await open();
  // Whatever happens between two ticks has the time of the first, so a spectator's state may lack it.
  const eventful = new Set(replay.events.map(({ time }) => time));
  const frames = (await framesOf(lesson.id)).filter(({ tick, time }) => lesson.seen.has(tick) && !eventful.has(time));
  assert.ok(frames.length > 60 && frames.some(({ objects }) => objects.get(MUG.id).holders.length) && frames.some(({ objects }) => !objects.has(BALL.id)));
  const random = seeded(8);
  for (const { time, tick } of [...frames, ...[...frames].reverse(), ...frames.map(() => frames[Math.floor(random() * frames.length)])]) {
    await replay.seek(time);
    assertAsLive(replay, lesson.seen.get(tick));
  }
  assert.deepEqual([(await replay.scene()).name, replay.zones.has('store'), replay.recording.status], ['workshop', true, 'ended']);
});

test('it has the events that a spectator heard, with the names of the time', async () => {
  const { events } = await open();
  const bare = ({ kind, tick, user, object, name, reason, by }) => ({ kind, tick, user, object, name, reason, by });
  const later = ({ kind }) => kind !== 'recording_started';
  assert.deepEqual(events.filter(later).map(bare), lesson.heard.filter(later).map(bare));
  const told = events.map(({ kind, user_name, object_name, by_name }) => [kind, user_name, object_name, by_name].filter(Boolean).join());
  for (const line of [`grab,${TRAINEE},mug`, `leave,${TRAINEE}`, 'added,spare,Teacher', 'removed,spare,Teacher']) assert.ok(told.includes(line), line);
});

test("at an event's own time the room shows its outcome, from whichever side it is reached", async () => {
  const replay = await open();
  const outcomes = {
    grab: ({ user, object, hand }) => replay.objects.get(object).holders[0]?.user === user && replay.view().users.get(user)[hand].holding === object,
    release: ({ object }) => replay.objects.get(object).holders.length === 0,
    join: ({ user }) => replay.view().users.has(user),
    moved: ({ object }) => object !== DOOR || replay.view().values.get(object) === 1,
    reset: () => replay.view().values.get(DOOR) === 0,
  };
  const events = replay.events.filter(({ kind }) => kind in outcomes);
  assert.deepEqual(new Set(events.map(({ kind }) => kind)), new Set(Object.keys(outcomes)));
  for (const event of [...events, ...[...events].reverse()]) {
    await replay.seek(event.time);
    assert.ok(outcomes[event.kind](event), JSON.stringify(event));
  }
  await replay.seek(events.find(({ kind }) => kind === 'grab').time - 0.001);
  assert.deepEqual(replay.objects.get(MUG.id).holders, []);
});

test('halfway between two states, also those of two chunks, things are halfway', async () => {
  const [replay, frames] = [await open(), await framesOf(lesson.id)];
  let moved = 0;
  for (const [index, { time }] of frames.slice(1).entries()) {
    const earlier = frames[index].time;
    const [from, to, half] = [await viewAt(replay, earlier), await viewAt(replay, time), await viewAt(replay, (earlier + time) / 2)];
    const [before, after, between] = [from, to, half].map(({ users }) => users.get(1).left?.joints);
    if (!before || !after || time - earlier > 2 || replay.events.some((event) => [earlier, (earlier + time) / 2].includes(event.time))) continue;
    near(between, mix(before, after, 0.5), 1e-9);
    moved += before[0] !== after[0];
  }
  assert.ok(moved > 60);
});

test('it plays to the end and back at any speed, passing each event once, and what stays keeps its identity', async () => {
  const [replay, reference] = [await open(), await open()];
  const [heard, mug, teacher, shown] = [collect(replay, 'event', 'end', 'error'), replay.objects.get(MUG.id), replay.users.get(1), []];
  for (const speed of [7.5, -20]) {
    replay.speed = speed;
    replay.play();
    await until(() => {
      const view = replay.view();
      if (!replay.waiting) shown.push([replay.time, view]);
      return !replay.playing;
    });
  }
  const passed = replay.events.filter(({ time }) => time > 0).map((event) => ['event', event]);
  assert.deepEqual(heard, [...passed, ['end', replay.duration], ['end', 0]]);
  assert.ok(replay.objects.get(MUG.id) === mug && replay.users.get(1) === teacher);
  for (const [time, view] of shown) assert.deepEqual(view, await viewAt(reference, time));
  assert.throws(() => (replay.speed = NaN), { code: 'bad_input' });
  await assert.rejects(replay.seek('5'), { code: 'bad_input' });
});

test('in an hour it fetches only what it needs, keeps only so much, and reads ahead', async () => {
  const { file, period } = repeatRecording(lesson.file, 3600);
  const proxy = startProxy();
  const [long, short] = [await open(lesson.plant(file), { base: proxy.base, time: 1 }), await open()];
  const heads = (replay) => [...replay.users.values()].flatMap(({ avatar }) => avatar?.head ?? []);
  const rounds = (count, time = 1.01) => long.seek(count * period + time);
  assert.ok(long.duration >= 3600 && long.events.length > 100 * short.events.length);
  await Promise.all([rounds(100), short.seek(1.01)]);
  assert.deepEqual([heads(long), proxy.chunks.length], [heads(short), 2]);

  // As when the timeline is dragged.
  await Promise.all(Array.from({ length: 50 }, (_, step) => rounds(101 + step)));
  assert.deepEqual([long.time, long.waiting, proxy.chunks.length], [150 * period + 1.01, false, 4]);
  await rounds(0);
  assert.equal(proxy.chunks.length, 4);
  for (let count = 1; count <= 30; count++) await rounds(count);
  await rounds(0);
  assert.equal(proxy.chunks.length, 35);

  long.view();
  await until(() => proxy.chunks.length === 36);
  assert.ok(long.objects.get(MUG.id).mesh.startsWith(proxy.base));
});

test('a server that is away for a moment is asked again; one that stays away stops the playing, until it is started again', async () => {
  const proxy = startProxy();
  const replay = await open(lesson.plant(repeatRecording(lesson.file, 600).file), { base: proxy.base });
  proxy.refusals = 2;
  await replay.seek(100);
  proxy.refusals = Infinity;
  await assert.rejects(replay.seek(200), { code: 'unreachable', message: /503/, retry: true });
  const heard = collect(replay, 'error');
  replay.play();
  await until(() => (replay.view(), !replay.playing));
  assert.deepEqual([heard.length, replay.time, replay.waiting], [1, 200, true]);
  proxy.refusals = 0;
  replay.play();
  await until(() => (replay.view(), replay.time > 200));
  const seeking = replay.seek(300);
  replay.close();
  await assert.rejects(seeking, { code: 'closed' });
});

test('one that is cut anywhere plays up to the cut', async () => {
  const [whole, blocks, random] = [await open(), blocksOf(lesson.file), seeded(3)];
  for (const [index, { offset, next }] of blocks.entries()) {
    const opening = open(lesson.plant(lesson.file.subarray(0, offset + Math.floor(random() * (next - offset)))));
    if (index < 2) {
      await assert.rejects(opening, { code: 'recording_empty', message: /cut/, retry: false });
      continue;
    }
    const [replay, { end }] = [await opening, blocks[index - 1]];
    assert.deepEqual([replay.recording.status, replay.duration], ['cut', end]);
    assert.deepEqual(await viewAt(replay, end / 2), await viewAt(whole, end / 2));
    replay.speed = 100;
    replay.play();
    await until(() => (replay.view(), !replay.playing && !replay.waiting));
    assert.deepEqual([replay.time, replay.damaged, replay.events], [end, false, whole.events.slice(0, replay.events.length)]);
  }
});

test('damage in the middle is told of, and what follows it still plays', async () => {
  const { file, period } = repeatRecording(lesson.file, 60);
  const [whole, blocks] = [await open(lesson.plant(file)), blocksOf(file)];
  for (const kind of [2, 3]) {
    const spoilt = blocks.find((block) => block.kind === kind && block.end > period + 0.1);
    const replay = await open(lesson.plant(Buffer.from(file).fill(0, spoilt.next - 30, spoilt.next - 4)), { time: spoilt.end - 0.01 });
    assert.equal(replay.damaged, true);
    await assert.rejects(replay.seek(spoilt.end - 0.02), { code: 'recording_damaged' });
    assert.deepEqual(await viewAt(replay, 1), await viewAt(whole, 1));
    const heard = collect(replay, 'error');
    replay.speed = 4;
    await replay.seek(period - 0.2);
    replay.play();
    await until(() => (replay.view(), heard.length > 0));
    replay.speed = 50;
    await until(() => (replay.view(), !replay.playing && !replay.waiting));
    assert.deepEqual([heard.map(([, { code }]) => code), replay.view()], [['recording_damaged'], await viewAt(whole, Infinity)]);
  }
});

it('one that is still being written grows under the viewer, and ends', () => inClassroom(async ({ join, readRecording }) => {
  const walker = await join({ role: 'instructor' });
  await walker.command({ action: 'record', on: true });
  const id = walker.recording;
  const { base } = startProxy(() => lesson.plant(readRecording(id), id, new Date('2100-01-01')));
  await assert.rejects(open(id, { base }), { code: 'recording_empty', retry: true });
  await sleep(1500);
  const replay = await open(id, { base });
  const [heard, { duration }] = [collect(replay, 'end', 'error'), replay];
  replay.speed = 10;
  replay.play();
  await walker.command({ action: 'remove', object: MUG.id });
  await sendUntil(walker, { move: [0.1, 0] }, () => (replay.view(), !replay.objects.has(MUG.id)));
  assert.ok(replay.duration > duration && replay.playing && replay.recording.status === 'recording');
  await walker.command({ action: 'record', on: false });
  await until(() => (replay.view(), !replay.playing && !replay.waiting));
  const whole = await open(id, { base, time: Infinity });
  assert.deepEqual([heard, replay.recording, replay.events, replay.view()], [[['end', whole.duration]], whole.recording, whole.events, whole.view()]);
}));

test('what cannot be opened says why', async () => {
  const newer = Buffer.from(lesson.file);
  newer.writeUInt32LE(2, 8);
  await assert.rejects(open(lesson.plant(newer)), { code: 'recording_unreadable', message: /version/, retry: false });
  await assert.rejects(open('20260302-091407246-ffffffff'), { code: 'unknown_recording' });
  await assert.rejects(open(lesson.id, { token: undefined }), { code: 'token_required' });
  await assert.rejects(open(lesson.id, { token: 'é\n' }), { code: 'bad_token' });
  await assert.rejects(open(lesson.id, { token: async () => signToken() }), { code: 'forbidden' });
  await assert.rejects(open('../..'), { code: 'bad_url' });
  await assert.rejects(openReplay(lesson.server.roomUrl('class')), { code: 'bad_url', message: /recordings\/ID/ });
});

it('between two states of a recording, riders and their loads stay in their places on moving ground', async (t) => {
  const folder = machineFolder();
  t.after(folder.remove);
  const DECKS = { lift: 0, turntable: 10, wagon: 20 };
  const { file, riders } = await inClassroom(async ({ join, readRecording }) => {
    const rooms = await Promise.all(Object.keys(DECKS).map(() => join({ role: 'instructor' })));
    const stand = (seconds) => Promise.all(rooms.map((room) => act(room, seconds, () => ({}))));
    const [teacher] = rooms;
    for (const [i, x] of Object.values(DECKS).entries()) await teacher.command({ action: 'move_user', user: rooms[i].id, position: [x + 1.5, 0.1, 0.5] });
    await stand(0.5);
    await teacher.command({ action: 'record', on: true });
    const id = teacher.recording;
    for (const name of Object.keys(DECKS)) await teacher.command({ action: 'move', object: named(teacher, name).id, value: 20 });
    await stand(3);
    await teacher.command({ action: 'record', on: false });
    await sleep(100);
    return { file: readRecording(id), riders: rooms.map((room) => room.id) };
  }, [folder.path('rides.json')]);

  const replay = await open(lesson.plant(file));
  t.after(() => replay.close());
  let worst = 0;
  for (let time = replay.duration; time > 0.1; time -= 0.037) {
    const { objects, users } = await viewAt(replay, time);
    Object.keys(DECKS).forEach((name, i) => {
      const onDeck = (point) => relative(objects.get(named(replay, name).id), [...point.slice(0, 3), 0, 0, 0, 1]);
      worst = Math.max(worst, gap(onDeck(users.get(riders[i]).feet), [1.5, 0, 0.5]), gap(onDeck(objects.get(named(replay, `${name} box`).id)), [0, 0.951, -0.8]));
    });
  }
  t.diagnostic(`at most ${(1000 * worst).toFixed(2)} mm off`);
  assert.ok(worst < 0.01, `${worst}`);
  await replay.seek(2.5);
  const lift = named(replay, 'lift');
  assert.deepEqual([lift.target, replay.users.get(riders[0]).avatar.ground, lift.value > 2], [20, lift.id, true]);
  near(replay.zones.get('cab').position, [0, 1.1 + lift.value, 0], 0.002);
});
