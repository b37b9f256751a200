// Maintenance in the built-in pump room, at 150 ms of round trip. The measurements are from scene/samples/pump-room.

import assert from 'node:assert/strict';
import { gap, near } from '../support/sdk.mjs';
import { angleBetween, Fitter, matrixOf, poseOf, shifted, tiltBetween } from './support/fitter.mjs';
import { useSimulation } from './support/simulation.mjs';

const { test, joinNewRoom, network } = useSimulation({ scenes: ['pump-room'] });

const TURN = 2 * Math.PI;
const LEVEL = [0, 0, 0, 1];
const FACE_UP = [-Math.SQRT1_2, 0, 0, Math.SQRT1_2];
const HEAD_SOUTH = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
const BOTH = ['left', 'right'];
const BOLTS = ['bolt 1', 'bolt 2', 'bolt 3', 'bolt 4'];
const PARTS = ['cover', 'seal', 'impeller', ...BOLTS];
const GALLERY = 3;
const LADDER = { x: 2.45, z: -1.84 };
const STAND = { pump: [0, 0.95], table: [-1.3, 1.05], panel: [1.3, 0.9] };
/** Where each is taken, in its own frame. */
const GRIP = {
  wheel: [0, 0.15, 0.03],
  tag: [0, -0.06, 0.03],
  tool: [0, 0.08, 0.18],
  bolt: [0, 0.04, 0],
  cover: [0, 0, 0.08],
  seal: [0, 0.118, 0.04],
  impeller: [0, 0, 0.11],
  hook: [0, 0.2, 0.08],
  gate: [1.5, 1.16, 0],
  clamp: [0.21, 0.08, 0.1],
};

/** Keeps every event but those of zones, as words. `expect` checks all since it was last called. */
function logEvents(fitter) {
  const { room } = fitter;
  const log = [];
  room.on('event', ({ kind, object, name, label, reason }) => {
    if (object && !kind.startsWith('zone')) log.push([kind, room.objects.get(object).name, name ?? label ?? reason].filter((word) => word && word !== 'opened').join(': '));
  });
  return async (...expected) => {
    await fitter.catchUp();
    assert.deepEqual(log.splice(0), expected.flat(Infinity));
  };
}

const worked = (name, end) => [`grab: ${name}`, `stop: ${name}: ${end}`, `release: ${name}`];
const sent = (name, end) => [`moved: ${name}`, `stop: ${name}: ${end}`];
const takenFrom = (name, socket = name) => [`grab: ${name}`, `unsocket: ${name}: ${socket}`];
const putIn = (name, socket = name) => [`release: ${name}`, `socket: ${name}: ${socket}`];

/**
 * How far an object may hop as it is let go into a socket. A fist round a bolt or the seal keeps it from
 * its seat until it opens, and a load cannot be lifted to the hook.
 */
const longestHop = (socket) => (socket.thread || ['seal', 'hook'].includes(socket.name) ? 0.07 : 0.01);

/** Lists each time that an object goes further between two states than a quick hand could take it. */
function watchForJumps(room) {
  const [speed, spin] = [2, 15];
  const posesNow = () => new Map([...room.objects.values()].map(({ id, pose }) => [id, [...pose]]));
  const [jumps, seated] = [[], new Map()];
  let [poses, lastTick] = [new Map(), 0];
  // A command puts a joint that has no power where it says, at once.
  room.on('moved', ({ object }) => room.objects.get(object).joint.speed || poses.delete(object));
  room.on('socket', ({ object, name }) => seated.set(object, room.sockets.get(name)));
  room.on('state', (tick) => {
    const seconds = (tick - lastTick) / 60;
    for (const [id, before] of poses) {
      const [{ name, pose }, socket] = [room.objects.get(id), seated.get(id)];
      // A screw that is put in its hole turns about its axis, at once, to where the thread starts.
      const [metres, radians] = [gap(pose.slice(0, 3), before.slice(0, 3)), (socket?.thread ? tiltBetween : angleBetween)(pose, before)];
      if (metres > (socket ? longestHop(socket) : speed * seconds) || radians > spin * seconds) jumps.push(`${name} by ${metres} m and ${radians} radians at tick ${tick}`);
    }
    [poses, lastTick] = [posesNow(), tick];
    seated.clear();
  });
  return jumps;
}

async function enter(...roles) {
  const rooms = await joinNewRoom(...roles.map((role) => ({ role, via: network() })));
  const fitters = rooms.map((room) => new Fitter(room));
  for (const fitter of fitters) await fitter.faceNorth();
  return fitters;
}

const send = (instructor, name, value) => instructor.room.command({ action: 'move', object: instructor.object(name).id, value });

/** A part's pose in the pump's frame. */
const placeOnPump = (fitter, name) => poseOf(matrixOf(fitter.object('pump').pose).invert().multiply(matrixOf(fitter.object(name).pose)));

function assertInPlace(fitter, places) {
  for (const [part, place] of places) {
    near(placeOnPump(fitter, part).slice(0, 3), place.slice(0, 3), 0.001);
    assert.ok(angleBetween(placeOnPump(fitter, part), place) < 0.005, `the ${part} is askew`);
  }
}

async function hangTag(fitter, grip = GRIP.tag) {
  await fitter.take('tag', grip);
  await fitter.shift([0, 0, 0.3]);
  await fitter.walk([[1.2, 1.4], [-0.8, 1.4]]);
  const hanging = [...fitter.pointOn('suction valve', [0, -0.15, 0.032]), ...LEVEL];
  await fitter.bring('tag', [shifted(hanging, [0, 0, 0.1]), shifted(hanging, [0.01, 0, 0.015])]);
  await fitter.letGo();
}

async function isolate(fitter, expect) {
  await fitter.walk([STAND.panel]);
  for (const away of [0.25, 0.08, 0.25]) await fitter.reach(fitter.pointOn('stop button', [0, 0, away]));
  await fitter.play(0.5);
  await expect('stop: stop button: pressed', 'stop: stop button: released');
  await fitter.work('isolator', [0, 0, 0.08], 1.7);
  await expect(worked('isolator', 'off'));
  for (const [valve, x] of [['discharge valve', 0.64], ['suction valve', -0.64]]) {
    await fitter.walk([[x, 1.05]]);
    await fitter.work(valve, GRIP.wheel, -2.05 * TURN);
    await expect(worked(valve, 'closed'));
  }
  await fitter.walk([STAND.panel]);
  await hangTag(fitter);
  await expect(takenFrom('tag', 'tag peg'), putIn('tag', 'lock-out point'));
}

/** Returns a function that hangs it up again. */
async function fetchTool(fitter, tool) {
  await fitter.walk([STAND.table]);
  const peg = fitter.seen(tool);
  await fitter.take(tool, GRIP.tool);
  await fitter.shift([0, 0, 0.6]);
  await fitter.walk([[-1.1, 1.15], [0, 1.15], STAND.pump]);
  return async () => {
    await fitter.bring(tool, [[0.1, 1.3, 0.75, ...peg.slice(3)]]);
    await fitter.walk([STAND.table]);
    await fitter.bring(tool, [shifted(peg, [0, 0, 0.1]), shifted(peg, [0, 0, 0.01])]);
    await fitter.letGo();
  };
}

/** With its handle hanging down. */
async function setOn(fitter, tool, bolt) {
  const onHead = [...fitter.pointOn(bolt, [0, 0.007, 0]), ...HEAD_SOUTH];
  await fitter.bring(tool, [shifted(onHead, [0, 0, 0.07]), onHead]);
  await fitter.play(0.15);
}

const liftOff = (fitter) => fitter.shift([0, 0, 0.08]);

async function strip(fitter, expect) {
  const hangUp = await fetchTool(fitter, 'wrench');
  for (const bolt of BOLTS) {
    for (let stroke = 0; stroke < 3; stroke++) {
      await setOn(fitter, 'wrench', bolt);
      await fitter.turn(bolt, 0.52 * TURN);
      await liftOff(fitter);
    }
  }
  await hangUp();
  await expect(takenFrom('wrench', 'wrench peg'), BOLTS.map((bolt) => `stop: ${bolt}: loose`), putIn('wrench', 'wrench peg'));

  await fitter.walk([[-0.5, 1.05]]);
  for (const [i, bolt] of BOLTS.entries()) {
    await fitter.take(bolt, GRIP.bolt);
    await fitter.shift([0, 0, 0.4], ['right'], 0.6);
    const inTray = [...fitter.pointOn('tray', [-0.12 + 0.08 * i, 0.06, 0.04]), ...fitter.seen(bolt).slice(3)];
    await fitter.bring(bolt, [[-0.9, 1.1, 0.72, ...inTray.slice(3)], inTray]);
    await fitter.letGo();
    await expect(takenFrom(bolt), `release: ${bolt}`);
  }

  await layDown(fitter, 'cover', 0.885);
  await layDown(fitter, 'seal', 0.93);
  await expect(takenFrom('cover'), 'release: cover', takenFrom('seal'), 'release: seal');

  // The impeller is only looked at, and travels in the pump.
  await fitter.walk([[0, 1.1], STAND.pump]);
  const place = placeOnPump(fitter, 'impeller');
  await fitter.take('impeller', GRIP.impeller);
  await fitter.shift([0, 0, 0.25], ['right'], 0.4);
  await fitter.catchUp();
  assert.ok(placeOnPump(fitter, 'impeller')[2] > 0.15, 'the impeller came off its shaft');
  await fit(fitter, 'impeller', place);
  await expect(takenFrom('impeller'), putIn('impeller'));
}

/** Takes a part off the pump, and lays it face up on the table, at this height. */
async function layDown(fitter, part, height) {
  await fitter.walk([STAND.pump]);
  await fitter.take(part, GRIP[part]);
  await fitter.shift([0, 0, 0.2], ['right'], 0.5);
  await fitter.shift([0, 0.2, 0.2]);
  await fitter.walk([[0, 1.25], [-1.72, 1.25], [-1.72, 1.1]]);
  await fitter.bring(part, [[-1.72, 1.1, 0.5, ...FACE_UP], [-1.72, height, 0.47, ...FACE_UP]]);
  await fitter.letGo();
}

/** Brings a part to its seat a little askew, as a hand would. `place` is in the pump's frame. */
async function fit(fitter, part, place) {
  const seat = poseOf(matrixOf(fitter.object('pump').pose).multiply(matrixOf(place)));
  await fitter.bring(part, [shifted(seat, [0, 0, 0.12])]);
  await fitter.bring(part, [shifted(seat, [0.006, -0.004, 0.008])], ['right'], 0.3);
  await fitter.letGo();
}

async function rebuild(fitter, expect, places) {
  for (const part of ['seal', 'cover']) {
    await fitter.walk([[-1.72, 1.1]]);
    await fitter.take(part, GRIP[part]);
    await fitter.bring(part, [[-1.72, 1.15, 0.5, ...FACE_UP], [-1.72, 1.15, 0.8, ...LEVEL]]);
    await fitter.walk([[0, 1.1]]);
    await fit(fitter, part, places.get(part));
    await expect(`grab: ${part}`, putIn(part));
  }
  await fitter.walk([[-0.5, 1.05]]);
  for (const bolt of BOLTS) {
    await fitter.closeOn(shifted(fitter.pointOn(bolt, [0, 0.03, 0]), [0, 0.045, 0]), 'right', [0, 0.15, 0.05]);
    await fitter.bring(bolt, [[-1, 1.1, 0.7, ...HEAD_SOUTH], [-0.3, 1.05, 0.7, ...HEAD_SOUTH]]);
    await fit(fitter, bolt, shifted(places.get(bolt), [0, 0, 0.012]));
    await expect(`grab: ${bolt}`, putIn(bolt));
  }
  const hangUp = await fetchTool(fitter, 'ratchet');
  for (const bolt of BOLTS) {
    await setOn(fitter, 'ratchet', bolt);
    for (let stroke = 0; stroke < 5; stroke++) for (const way of [-1, 1]) await fitter.turn(bolt, way * 0.34 * TURN);
    await liftOff(fitter);
  }
  await hangUp();
  await expect(takenFrom('ratchet', 'ratchet peg'), BOLTS.map((bolt) => `stop: ${bolt}: tight`), putIn('ratchet', 'ratchet peg'));
}

/** Two fitters side by side, each with a hand on a handle of the pump and one on its rim. */
class Pair {
  constructor(...fitters) {
    this.fitters = fitters;
  }

  /** `side` is -1 for the one on the left, and 1 for the other. */
  each(action) {
    return Promise.all(this.fitters.map((fitter, i) => action(fitter, 2 * i - 1)));
  }

  /** The route is that of the point between them. */
  walk(route, speed = 0.8) {
    return this.each((fitter, side) => fitter.walk(route.map(([x, z]) => [x + 0.3 * side, z]), speed));
  }

  takePump() {
    return this.each(async (fitter, side) => {
      const [inner, outer] = side < 0 ? ['right', 'left'] : ['left', 'right'];
      await fitter.take('pump', [0.2 * side, 0.22, -0.03], inner);
      await fitter.take('pump', [0.17 * side, -0.04, 0.04], outer);
      await fitter.play(0.3);
    });
  }

  raise(height) {
    return this.each(async (fitter) => {
      await fitter.shift([0, height, 0], BOTH, 0.4);
      await fitter.play(0.3);
    });
  }

  letGo() {
    return this.each((fitter) => fitter.letGo(BOTH));
  }
}

/** Their hands are full, so the gates too are worked by commands. The lift does not start with one open. */
async function rideLift(pair, value, [entered, left]) {
  const [fitter] = pair.fitters;
  const move = async (name, to) => {
    const arrived = () => Math.abs(fitter.object(name).value - to) < 1e-4;
    await Promise.all([send(fitter, name, to), pair.each((each) => each.waitFor(arrived, 10))]);
  };
  await assert.rejects(send(fitter, 'lift', value), { code: 'blocked' });
  await move(entered, 0);
  await move('lift', value);
  await move(left, Math.PI / 2);
}

async function carryUpAndBack(pair, expect) {
  const [fitter, mate] = pair.fitters;
  const [taken, dropped] = [Array(3).fill('grab: pump'), Array(3).fill('release: pump')];
  await fitter.walk([[0.2, 0.9]]);
  await fitter.work('clamp', GRIP.clamp, 1.4, 2);
  for (const stand of [[3.4, 0.7], [4.1, 1.6]]) {
    await mate.walk([stand]);
    await mate.work('lift gate', GRIP.gate, 0.85, 1);
  }
  await expect(worked('clamp', 'released'), 'grab: lift gate', 'release: lift gate', worked('lift gate', 'open'));

  const toLift = [[0, 0.85], [0, 2], [4.35, 2], [4.35, -0.6]];
  const toStand = [[4.35, -0.6], [4.35, -2.6], [1.1, -2.6], [1.1, -3.23]];
  await pair.walk(toLift.slice(0, 1));
  await pair.takePump();
  await pair.raise(0.2);
  await pair.walk(toLift);
  await rideLift(pair, 2.94, ['lift gate', 'landing gate']);
  await pair.walk(toStand);
  await pair.raise(-0.05);
  await pair.letGo();
  await expect(takenFrom('pump', 'bedplate'), taken, sent('lift gate', 'closed'), sent('lift', 'up'), sent('landing gate', 'open'), dropped, putIn('pump', 'stand'));
  near(fitter.object('pump').pose, [1.1, GALLERY + 1.091, -3.78, ...LEVEL], 0.001);

  await pair.takePump();
  await pair.raise(0.05);
  await pair.walk([...toStand].reverse());
  await rideLift(pair, 0, ['landing gate', 'lift gate']);
  await pair.walk([...toLift].reverse());
  await pair.raise(-0.195);
  await pair.letGo();
  await mate.walk([[1.5, 2]]);
  await fitter.walk([[0.2, 0.95]]);
  await fitter.work('clamp', GRIP.clamp, -1.4, 2);
  await expect(takenFrom('pump', 'stand'), taken, sent('landing gate', 'closed'), sent('lift', 'down'), sent('lift gate', 'open'), dropped, putIn('pump', 'bedplate'), worked('clamp', 'clamped'));
}

test('a fitter isolates the pump, strips it, takes it upstairs and back with a mate, and rebuilds it', async () => {
  const [fitter, mate] = await enter('instructor', 'participant');
  const expect = logEvents(fitter);
  const jumps = watchForJumps(fitter.room);
  const bedded = [...fitter.object('pump').pose];
  const places = new Map(PARTS.map((part) => [part, placeOnPump(fitter, part)]));
  const zones = [];
  mate.room.on('zone_enter', ({ object, name }) => object === fitter.object('pump').id && zones.push(name));

  await isolate(fitter, expect);
  await fitter.walk([[-0.64, 1.05]]);
  await fitter.closeOn(fitter.pointOn('suction valve', GRIP.wheel));
  await fitter.letGo();
  await fitter.walk([STAND.pump]);
  await fitter.closeOn(fitter.pointOn('cover', GRIP.cover));
  await fitter.letGo();
  await expect('refused: suction valve: fastened', 'refused: cover: fastened');

  await strip(fitter, expect);
  await carryUpAndBack(new Pair(fitter, mate), expect);
  await rebuild(fitter, expect, places);

  assert.deepEqual(jumps, []);
  assert.deepEqual(zones, ['lift car', 'gallery', 'bench top', 'lift car', 'pump bay']);
  near(fitter.object('pump').pose, bedded, 0.001);
  assertInPlace(fitter, places);
});

/** Isolates the pump by commands, and hangs the tag. */
async function skipIsolation(fitter) {
  for (const [name, value] of [['isolator', TURN / 4], ['suction valve', 0], ['discharge valve', 0]]) await send(fitter, name, value);
  await fitter.play(0.3);
  await fitter.walk([STAND.panel]);
  await hangTag(fitter);
}

test('bare hands stop the pump, close a valve and hang the tag, but do not turn a bolt', async () => {
  const [fitter] = await enter('participant');
  fitter.bare = true;
  const expect = logEvents(fitter);
  await fitter.walk([STAND.panel]);
  for (const away of [0.2, 0.05, 0.2]) await fitter.reach(fitter.pointOn('stop button', [0, -0.1, away]));
  await fitter.play(0.5);
  await expect('stop: stop button: pressed', 'stop: stop button: released');
  await fitter.work('isolator', [0, 0, 0.04], 1.8);
  await expect(worked('isolator', 'off'));
  for (const [valve, x] of [['discharge valve', 0.64], ['suction valve', -0.64]]) {
    await fitter.walk([[x, 1.05]]);
    await fitter.work(valve, [0.15, 0, 0], -2.05 * TURN, 4);
    await expect(worked(valve, 'closed'));
  }
  await fitter.walk([STAND.panel]);
  await hangTag(fitter, [0, -0.055, 0.005]);
  await expect(takenFrom('tag', 'tag peg'), putIn('tag', 'lock-out point'));
  await fitter.walk([STAND.pump]);
  await fitter.closeOn(fitter.pointOn('bolt 1', [0, 0.004, 0]));
  await fitter.turn('bolt 1', 1);
  await fitter.letGo();
  await expect('refused: bolt 1: fastened');
  assert.equal(fitter.object('bolt 1').value, 0);
});

test('one fitter cannot lift the pump, but drags it, and the hoist lifts it with its parts', async () => {
  const [fitter] = await enter('instructor');
  const jumps = watchForJumps(fitter.room);
  await skipIsolation(fitter);
  await fitter.walk([[0.2, 0.95]]);
  await fitter.work('clamp', GRIP.clamp, 1.4, 2);
  await fitter.catchUp();
  const expect = logEvents(fitter);
  const bedded = [...fitter.object('pump').pose];
  const places = new Map(PARTS.map((part) => [part, placeOnPump(fitter, part)]));
  await fitter.walk([[0, 0.85]]);
  await fitter.take('pump', [-0.2, 0.22, -0.03], 'left');
  await fitter.take('pump', [0.2, 0.22, -0.03], 'right');
  await fitter.shift([0, 0.15, 0], BOTH, 0.3);
  await fitter.catchUp();
  near([fitter.object('pump').pose[1]], [bedded[1]], 0.003);
  await fitter.shift([0, -0.15, -0.02], BOTH, 0.3);
  await fitter.letGo(BOTH);
  await expect(takenFrom('pump', 'bedplate'), 'grab: pump', 'release: pump', putIn('pump', 'bedplate'));

  // The spare motor goes down onto its pallet, and is dragged off the hook.
  await fitter.walk([[-1, 2.8], [-2.3, 2.8], [-2.3, 2.6]]);
  await fitter.work('hook', GRIP.hook, -0.6, 0.5);
  await fitter.take('spare motor', [0, 0.12, 0.3]);
  await fitter.shift([0, 0, 0.25], ['right'], 0.2);
  await fitter.letGo();
  await fitter.play(0.5);
  await expect('grab: hook', 'release: hook', takenFrom('spare motor', 'hook'), 'release: spare motor');

  // The trolley follows its ring, and both it and the bridge follow the hook.
  await fitter.work('hook', GRIP.hook, 1, 0.7);
  await fitter.walk([[-2, 3.1]]);
  await fitter.take('trolley', [0.35, 1.28, 0.54]);
  await fitter.walk([[0, 3.1]], 0.8);
  await fitter.letGo();
  await fitter.walk([[-0.3, 2.5]]);
  await fitter.take('hook', GRIP.hook);
  await fitter.walk([[-0.3, 1.5], [0, 0.9]], 0.8);
  await fitter.bring('hook', [shifted(bedded, [0, 0.35, -0.01])], ['right'], 0.4);
  await fitter.letGo();
  await expect(['hook', 'trolley', 'hook'].map((name) => [`grab: ${name}`, `release: ${name}`]));

  await fitter.take('pump', [0.2, 0.22, -0.03]);
  await fitter.shift([0, 0, 0.08], ['right'], 0.2);
  await fitter.play(0.3);
  await fitter.letGo();
  await fitter.work('hook', GRIP.hook, 0.4, 0.5);
  await expect(takenFrom('pump', 'bedplate'), putIn('pump', 'hook'), 'grab: hook', 'release: hook');
  assert.ok(fitter.object('pump').pose[1] > bedded[1] + 0.4, 'the pump went up');
  assertInPlace(fitter, places);
  assert.deepEqual(jumps, []);
});

test('the door closes by itself with its lever, and the fan turns', async () => {
  const [fitter] = await enter('participant');
  const expect = logEvents(fitter);
  await fitter.walk([[1.9, 1.5], [1.95, -2.8], [2.8, -4.05]]);
  await fitter.work('door lever', [0.11, 0, 0.11], 0.8, 2);
  await fitter.play(0.5);
  await expect(worked('door lever', 'down'), 'stop: door lever: up');
  const shut = [...fitter.object('door lever').pose];
  await fitter.take('door', [-0.7, 1.35, 0.09]);
  await fitter.turn('door', 0.6, 1);
  await fitter.catchUp();
  near([fitter.object('door').value], [0.6], 0.03);
  assert.ok(fitter.object('door lever').pose[2] < shut[2] - 0.45, 'the lever went with the door');
  await fitter.letGo();
  await fitter.play(2.5);
  await expect('grab: door', 'release: door', 'stop: door: closed');
  near(fitter.object('door lever').pose, shut, 0.001);

  const before = fitter.seen('fan');
  await fitter.play(0.5);
  near([angleBetween(fitter.seen('fan'), before)], [TURN / 4], 0.1);
});

test('the scaffold is in the way until its layer is switched off', async () => {
  const [fitter] = await enter('instructor');
  await fitter.walk([[2.6, 4.5]]);
  await assert.rejects(fitter.walk([[3.6, 4.5]]), /walked to \[2\.8/);
  await fitter.room.command({ action: 'layer', name: 'scaffold', on: false });
  await fitter.play(0.3);
  await fitter.walk([[3.6, 4.5]]);
});

/** Holds the stick until `arrived`, and checks that the view stays clear and the head never leaps. */
async function climbByStick(fitter, move, arrived) {
  for (let frames = 0; !arrived(fitter.room.view()); frames++) {
    assert.ok(frames < 300, `stuck at [${fitter.feet}]`);
    const head = fitter.room.view().you.head.slice(0, 3);
    await fitter.play(1 / 30, () => ({ move }));
    assert.equal(fitter.room.view().fade, 0);
    near(fitter.room.view().you.head.slice(0, 3), head, 0.1);
  }
  await fitter.play(0.2);
  await fitter.catchUp();
}

test('a lone visitor goes up the ladder to the bench and down again, by stick', async () => {
  const [fitter] = await enter('participant');
  await fitter.walk([[LADDER.x, -1]]);
  await climbByStick(fitter, [0, -1.2], ({ you }) => you.feet[2] < -2.5);
  near([fitter.room.you.feet[1]], [GALLERY], 0.005);
  await fitter.walk([[1.1, -3.2], [LADDER.x, -2.6]]);
  await climbByStick(fitter, [0, 1.2], ({ you }) => you.feet[1] < 0.01);
  assert.deepEqual([fitter.room.you.grounded, fitter.room.stats.corrections], [true, 0]);
});

test('a visitor goes up the ladder hand over hand, and back down', async () => {
  const [fitter] = await enter('participant');
  await fitter.walk([[LADDER.x, -1.45]]);
  /** Takes a rung, lets go with the other hand, and pulls. */
  async function haul(step, height, by) {
    const [side, other] = step % 2 ? BOTH : [...BOTH].reverse();
    await fitter.closeOn([LADDER.x + (side === 'left' ? -0.15 : 0.15), height, LADDER.z + 0.04], side);
    fitter.open(other);
    await fitter.shift([0, 0, 0.15], [other]);
    const [, before] = fitter.feet;
    await fitter.shift([0, -by, 0], [side]);
    near([fitter.feet[1]], [before + by], 0.02);
  }
  for (let step = 0; step < 3; step++) await haul(step, 1.73 + 0.5 * step, 0.5);
  await fitter.catchUp();
  near([fitter.room.you.feet[1]], [1.5], 0.05);
  for (let step = 3; step < 6; step++) await haul(step, 3.98 - 0.5 * step, -0.5);
  await fitter.letGo(BOTH);
  await fitter.catchUp();
  near([fitter.room.you.feet[1]], [0], 0.005);
  assert.equal(fitter.room.stats.corrections, 0);
});
