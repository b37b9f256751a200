// The SDK's replay, on a real recording and on long, cut and damaged copies of it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { describe, test } from 'node:test';
import { openReplay, recordingUrl } from '../../../clients/js/dist/replay/index.js';
import { expect } from '../support/api.mjs';
import { signToken } from '../support/credentials.mjs';
import { TRAINEE, useLesson } from '../support/lesson.mjs';
import { repeatRecording } from '../support/long-recording.mjs';
import { blocksOf, playAll } from '../support/recording-reader.mjs';
import { keep, near, record, until } from '../support/sdk.mjs';
import { BALL, DOOR, mix, MUG } from '../support/sdk-hands.mjs';
import { seeded } from '../support/seeded.mjs';

const lesson = useLesson();
const framesOf = async (id) => (await playAll(lesson.api, `/rooms/class/recordings/${id}`)).frames;
const viewAt = async (replay, time) => (await replay.seek(time), replay.view());

async function open(t, id = lesson.id, { room = 'class', base = lesson.server.url, ...options } = {}) {
  const replay = await openReplay(recordingUrl(room, id, base), { token: lesson.token, ...options });
  t.after(() => replay.close());
  return replay;
}

/** A proxy under a path prefix. It keeps the `chunks` that were asked for, and answers `refusals` of them with a 503. */
async function startFront(t) {
  const front = { chunks: [], refusals: 0 };
  const proxy = createServer(({ url, headers }, response) => {
    if (url.includes('/chunks/') && front.chunks.push(url) && front.refusals-- > 0) return response.writeHead(503, { 'retry-after': 0.01 }).end('<html>');
    request(lesson.server.url + url.replace(/^\/vr/, ''), { headers }, (answer) => answer.pipe(response.writeHead(url.startsWith('/vr/') ? answer.statusCode : 404))).end();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  t.after(() => (proxy.close(), proxy.closeAllConnections()));
  return Object.assign(front, { base: `http://127.0.0.1:${proxy.address().port}/vr/` });
}

function assertAsLive(replay, live) {
  const view = replay.view();
  const facts = (things, keys) => [...things.values()].sort((a, b) => a.id - b.id).map((thing) => keys.map((key) => thing[key]));
  assert.deepEqual(facts(replay.users, ['id', 'name', 'role']), facts(live.users, ['id', 'name', 'role']));
  const keys = ['id', 'name', 'mesh', 'holders', 'locked', 'socket', 'value'];
  assert.deepEqual(facts(replay.objects, keys), facts(live.objects, keys));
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

describe('a replay', { concurrency: true }, () => {
  test('each moment is what a spectator saw, whether it is reached forward, backward or at random', async (t) => {
    const replay = await open(t);
    // Whatever happens between two ticks has the time of the first, so a spectator's state may lack it.
    const eventful = new Set(replay.events.map(({ time }) => time));
    const frames = (await framesOf(lesson.id)).filter(({ tick, time }) => lesson.seen.has(tick) && !eventful.has(time));
    assert.ok(frames.length > 20 && frames.some(({ objects }) => objects.get(MUG.id).holders.length) && frames.some(({ objects }) => !objects.has(BALL.id)));
    const random = seeded(8);
    for (const { time, tick } of [...frames, ...[...frames].reverse(), ...frames.map(() => frames[Math.floor(random() * frames.length)])]) {
      await replay.seek(time);
      assertAsLive(replay, lesson.seen.get(tick));
    }
    assert.deepEqual([(await replay.scene()).name, replay.zones.has('store'), replay.recording.status], ['workshop', true, 'ended']);
  });

  test('it has the events that a spectator heard, with the names of the time', async (t) => {
    const { events } = await open(t);
    const bare = ({ kind, tick, user, object, name, reason, by }) => ({ kind, tick, user, object, name, reason, by });
    const later = ({ kind }) => kind !== 'recording_started';
    assert.deepEqual(events.filter(later).map(bare), lesson.heard.filter(later).map(bare));
    const told = events.map(({ kind, user_name, object_name, by_name }) => [kind, user_name, object_name, by_name].filter(Boolean).join());
    for (const line of [`grab,${TRAINEE},mug`, `leave,${TRAINEE}`, 'added,spare,Teacher', 'removed,spare,Teacher']) assert.ok(told.includes(line), line);
  });

  test("at an event's own time the room shows its outcome, from whichever side it is reached", async (t) => {
    const replay = await open(t);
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

  test('halfway between two states, also those of two chunks, things are halfway', async (t) => {
    const [replay, frames] = [await open(t), await framesOf(lesson.id)];
    let moved = 0;
    for (const [index, { time }] of frames.slice(1).entries()) {
      const earlier = frames[index].time;
      const [from, to, half] = [await viewAt(replay, earlier), await viewAt(replay, time), await viewAt(replay, (earlier + time) / 2)];
      const [before, after, between] = [from, to, half].map(({ users }) => users.get(1).left?.joints);
      if (!before || !after || time - earlier > 2 || replay.events.some((event) => [earlier, (earlier + time) / 2].includes(event.time))) continue;
      near(between, mix(before, after, 0.5), 1e-9);
      moved += before[0] !== after[0];
    }
    assert.ok(moved > 20);
  });

  test('it plays to the end and back at any speed, passing each event once, and what stays keeps its identity', async (t) => {
    const [replay, reference] = [await open(t), await open(t)];
    const [heard, mug, teacher, shown] = [record(replay, 'event', 'end', 'error'), replay.objects.get(MUG.id), replay.users.get(1), []];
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

  test('in an hour it fetches only what it needs, keeps only so much, and reads ahead', async (t) => {
    const { file, period } = repeatRecording(lesson.file, 3600);
    const front = await startFront(t);
    const [long, short] = [await open(t, lesson.plant(file), { base: front.base, time: 1 }), await open(t)];
    const heads = (replay) => [...replay.users.values()].flatMap(({ avatar }) => avatar?.head ?? []);
    const rounds = (count, time = 1.01) => long.seek(count * period + time);
    assert.ok(long.duration >= 3600 && long.events.length > 100 * short.events.length);
    await Promise.all([rounds(100), short.seek(1.01)]);
    assert.deepEqual([heads(long), front.chunks.length], [heads(short), 2]);

    // As when the timeline is dragged.
    await Promise.all(Array.from({ length: 50 }, (_, step) => rounds(101 + step)));
    assert.deepEqual([long.time, long.waiting, front.chunks.length], [150 * period + 1.01, false, 4]);
    await rounds(0);
    assert.equal(front.chunks.length, 4);
    for (let count = 1; count <= 30; count++) await rounds(count);
    await rounds(0);
    assert.equal(front.chunks.length, 35);

    long.view();
    await until(() => front.chunks.length === 36);
    assert.ok(long.objects.get(MUG.id).mesh.startsWith(front.base));
  });

  test('a server that is away for a moment is asked again; one that stays away stops the playing, until it is started again', async (t) => {
    const front = await startFront(t);
    const replay = await open(t, lesson.plant(repeatRecording(lesson.file, 600).file), { base: front.base });
    front.refusals = 2;
    await replay.seek(100);
    front.refusals = Infinity;
    await assert.rejects(replay.seek(200), { code: 'unreachable', message: /503/, retry: true });
    const heard = record(replay, 'error');
    replay.play();
    await until(() => (replay.view(), !replay.playing));
    assert.deepEqual([heard.length, replay.time, replay.waiting], [1, 200, true]);
    front.refusals = 0;
    replay.play();
    await until(() => (replay.view(), replay.time > 200));
    const seeking = replay.seek(300);
    replay.close();
    await assert.rejects(seeking, { code: 'closed' });
  });

  test('one that is cut anywhere plays up to the cut', async (t) => {
    const [whole, blocks, random] = [await open(t), blocksOf(lesson.file), seeded(3)];
    for (const [index, { offset, next }] of blocks.entries()) {
      const opening = open(t, lesson.plant(lesson.file.subarray(0, offset + Math.floor(random() * (next - offset)))));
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

  test('damage in the middle is told of, and what follows it still plays', async (t) => {
    const { file, period } = repeatRecording(lesson.file, 60);
    const [whole, blocks] = [await open(t, lesson.plant(file)), blocksOf(file)];
    for (const kind of [2, 3]) {
      const spoilt = blocks.find((block) => block.kind === kind && block.end > period + 0.1);
      const replay = await open(t, lesson.plant(Buffer.from(file).fill(0, spoilt.next - 30, spoilt.next - 4)), { time: spoilt.end - 0.01 });
      assert.equal(replay.damaged, true);
      await assert.rejects(replay.seek(spoilt.end - 0.02), { code: 'recording_damaged' });
      assert.deepEqual(await viewAt(replay, 1), await viewAt(whole, 1));
      const heard = record(replay, 'error');
      replay.speed = 4;
      await replay.seek(period - 0.2);
      replay.play();
      await until(() => (replay.view(), heard.length > 0));
      replay.speed = 50;
      await until(() => (replay.view(), !replay.playing && !replay.waiting));
      assert.deepEqual([heard.map(([, { code }]) => code), replay.view()], [['recording_damaged'], await viewAt(whole, Infinity)]);
    }
  });

  test('one that is still being written grows under the viewer, and ends', async (t) => {
    await expect(201, lesson.api('PUT', '/rooms/live'));
    const { id } = await expect(201, lesson.api('POST', '/rooms/live/recordings'));
    await assert.rejects(open(t, id, { room: 'live' }), { code: 'recording_empty', retry: true });
    const walker = await lesson.join('live', { role: 'instructor' });
    t.after(() => walker.close());
    let replay;
    while (!replay) replay = await open(t, id, { room: 'live' }).catch((error) => assert.ok(error.retry) ?? walker.ping().then(() => undefined));
    const [heard, { duration }] = [record(replay, 'end', 'error'), replay];
    replay.speed = 10;
    replay.play();
    await walker.command({ action: 'remove', object: MUG.id });
    await keep(walker, { move: [0.1, 0] }, () => (replay.view(), !replay.objects.has(MUG.id)));
    assert.ok(replay.duration > duration && replay.playing && replay.recording.status === 'recording');
    await walker.command({ action: 'record', on: false });
    await until(() => (replay.view(), !replay.playing && !replay.waiting));
    const whole = await open(t, id, { room: 'live', time: Infinity });
    assert.deepEqual([heard, replay.recording, replay.events, replay.view()], [[['end', whole.duration]], whole.recording, whole.events, whole.view()]);
  });

  test('what cannot be opened says why', async (t) => {
    const newer = Buffer.from(lesson.file);
    newer.writeUInt32LE(2, 8);
    await assert.rejects(open(t, lesson.plant(newer)), { code: 'recording_unreadable', message: /version/, retry: false });
    await assert.rejects(open(t, '20260302-091407246-ffffffff'), { code: 'unknown_recording' });
    await assert.rejects(open(t, lesson.id, { token: undefined }), { code: 'token_required' });
    await assert.rejects(open(t, lesson.id, { token: 'é\n' }), { code: 'bad_token' });
    await assert.rejects(open(t, lesson.id, { token: async () => signToken() }), { code: 'forbidden' });
    await assert.rejects(open(t, '../..'), { code: 'bad_url' });
    await assert.rejects(openReplay(lesson.server.roomUrl('class')), { code: 'bad_url', message: /recordings\/ID/ });
  });
});
