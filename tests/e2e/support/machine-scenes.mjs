// Two small scenes for the tests of the SDK and the page: one of things to work on, and one of things to ride.

import { sceneFolder } from './server-scenes.mjs';

/** An OBJ file of boxes, each its size and its middle. */
function boxes(...list) {
  const faces = [[1, 3, 4, 2], [5, 6, 8, 7], [1, 2, 6, 5], [3, 7, 8, 4], [1, 5, 7, 3], [2, 4, 8, 6]];
  return list.flatMap(([size, middle = [0, 0, 0]], index) => [
    ...[0, 1, 2, 3, 4, 5, 6, 7].map((corner) => `v ${size.map((length, axis) => middle[axis] + (corner >> axis & 1 ? length : -length) / 2).join(' ')}`),
    ...faces.map((face) => `f ${face.map((corner) => 8 * index + corner).join(' ')}`),
  ]).join('\n') + '\n';
}

const UPRIGHT_TO_FRONT = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
export const TURN = 2 * Math.PI;
const screw = (turns, rest) => ({ type: 'screw', axis: [0, 1, 0], pitch: 0.004, min: 0, max: 360 * turns, comes_out: true, ...rest });

/** A bench along x, with a wall behind it. The pump's cover faces the user, and is held by a bolt and a thumbscrew. */
const WORKS = {
  world: [{ mesh: 'room.obj' }],
  spawn: [{ position: [0, 0, 0] }],
  objects: [
    { name: 'pump', mesh: 'pump.obj', position: [0, 1.151, -0.85], locked: true },
    { name: 'cover', mesh: 'cover.obj', position: [0, 1.2, -0.689], parent: 'pump', mass: 2, requires: [{ socket: 'bolt', not: true }, { socket: 'thumbscrew', not: true }] },
    { name: 'bolt', mesh: 'bolt.obj', position: [0.11, 1.31, -0.678], rotation: UPRIGHT_TO_FRONT, parent: 'pump', joint: screw(3, { tool: 'wrench' }) },
    { name: 'thumbscrew', mesh: 'thumbscrew.obj', position: [-0.11, 1.31, -0.678], rotation: UPRIGHT_TO_FRONT, parent: 'pump', joint: screw(4) },
    { name: 'wrench', mesh: 'wrench.obj', position: [0.5, 0.907, -0.6], mate: { position: [0, 0, -0.09] } },
    { name: 'driver', mesh: 'driver.obj', position: [-0.55, 0.916, -0.6], tool: true },
    { name: 'stud', mesh: 'bolt.obj', position: [-0.9, 0.9, -0.65], joint: screw(3, { comes_out: false, tool: ['driver', 'wrench'] }) },
    { name: 'StopButton', mesh: 'button.obj', position: [1.2, 1.3, -1.08], joint: { type: 'slider', axis: [0, 0, -1], max: 0.012, spring: 0 } },
    { name: 'valve', mesh: 'wheel.obj', position: [1.9, 1.3, -0.95], joint: { axis: [0, 0, 1], max: 180, labels: { min: 'open', max: 'closed' } } },
    { name: 'selector', mesh: 'wheel.obj', position: [2.6, 1.3, -0.95], joint: { axis: [0, 0, 1], max: 90, labels: { min: '<b>{user}</b>', max: 'bypass' } } },
    { name: 'damper', mesh: 'wheel.obj', position: [3.3, 1.3, -0.95], joint: { axis: [0, 0, 1], max: 90 } },
    { name: 'door', mesh: 'door.obj', position: [-3, 0, -0.7], joint: { axis: [0, 1, 0], max: 70, labels: { min: 'closed', max: 'open' } }, requires: [{ object: 'lever', at: 'max' }] },
    { name: 'lever', mesh: 'lever.obj', position: [-2.25, 1.05, -0.62], parent: 'door', joint: { axis: [0, 0, 1], max: 40, spring: 0 } },
    { name: 'case', mesh: 'crate.obj', position: [-2, 0.401, 3], mass: 40 },
    { name: 'motor', mesh: 'crate.obj', position: [2, 0.401, 3], mass: 90 },
    { name: 'lift', mesh: 'deck.obj', position: [6, 0.1, 2], joint: { type: 'slider', axis: [0, 1, 0], max: 4, speed: 0.5, labels: { min: 'down', max: 'up' } } },
    { name: 'box', mesh: 'box.obj', position: [6, 1.051, 1.2] },
    { name: 'press', mesh: 'crate.obj', position: [-6, 2.6, 3], joint: { type: 'slider', axis: [0, -1, 0], max: 2, speed: 1 } },
  ],
  sockets: [{ name: 'tray', parent: 'lift', position: [6.3, 1.051, 1.2], accepts: ['box'] }],
  zones: [{ name: 'cab', parent: 'lift', position: [6, 1.1, 2], size: [2, 2, 2] }],
};

const deck = (name, x, joint) => [
  { name, mesh: 'deck.obj', position: [x, 0.1, 0], joint },
  { name: `${name} box`, mesh: 'box.obj', position: [x, 1.051, -0.8] },
];

/** Each deck has a table with a box on it. The turntable also has a jib, with a hook on that. */
const RIDES = {
  world: [{ mesh: 'yard.obj' }],
  spawn: [{ position: [5, 0, 3] }],
  walk: { teleport: 50 },
  objects: [
    ...deck('lift', 0, { type: 'slider', axis: [0, 1, 0], max: 30, speed: 1.5 }),
    ...deck('turntable', 10, { axis: [0, 1, 0], max: 3600, speed: 60 }),
    ...deck('wagon', 20, { type: 'slider', axis: [0, 0, -1], max: 120, speed: 5 }),
    { name: 'jib', mesh: 'wheel.obj', position: [11.5, 2.5, 1.5], parent: 'turntable', joint: { type: 'slider', axis: [0, 1, 0], max: 5, speed: 0.3 } },
    { name: 'hook', mesh: 'box.obj', position: [11.5, 2.5, 1.7], parent: 'jib' },
    { name: 'load', mesh: 'crate.obj', position: [-10, 0.401, 0], mass: 45 },
  ],
  sockets: [{ name: 'peg', parent: 'turntable', position: [10.3, 1.051, -0.8], accepts: ['turntable box'] }],
  zones: [{ name: 'cab', parent: 'lift', position: [0, 1.1, 0], size: [2, 2, 2] }],
};

/** A folder with `works.json` and `rides.json`. */
export function machineFolder() {
  return sceneFolder({
    'works.json': WORKS,
    'rides.json': RIDES,
    'room.obj': boxes([[20, 0.2, 20], [0, -0.1, 0]], [[2.4, 0.05, 0.7], [-0.2, 0.875, -0.75]], [[5.4, 2.5, 0.1], [1.3, 1.25, -1.15]]),
    'yard.obj': boxes([[80, 0.2, 160], [0, -0.1, -60]]),
    'pump.obj': boxes([[0.4, 0.5, 0.3]]),
    'cover.obj': boxes([[0.3, 0.3, 0.02]]),
    'bolt.obj': boxes([[0.024, 0.02, 0.024], [0, 0.01, 0]], [[0.008, 0.03, 0.008], [0, -0.015, 0]]),
    'thumbscrew.obj': boxes([[0.04, 0.025, 0.012], [0, 0.0125, 0]], [[0.008, 0.03, 0.008], [0, -0.015, 0]]),
    'wrench.obj': boxes([[0.022, 0.012, 0.18], [0, 0, 0.02]], [[0.04, 0.012, 0.04], [0, 0, -0.09]]),
    'driver.obj': boxes([[0.03, 0.03, 0.11], [0, 0, 0.045]], [[0.006, 0.006, 0.12], [0, 0, -0.07]]),
    'button.obj': boxes([[0.04, 0.04, 0.04]]),
    'wheel.obj': boxes([[0.3, 0.03, 0.03]], [[0.03, 0.3, 0.03]]),
    'door.obj': boxes([[0.85, 2, 0.04], [0.425, 1.01, 0]]),
    'lever.obj': boxes([[0.14, 0.02, 0.02], [-0.06, 0, 0]], [[0.02, 0.02, 0.06], [0, 0, -0.03]]),
    'crate.obj': boxes([[0.5, 0.8, 0.5]]),
    'box.obj': boxes([[0.06, 0.1, 0.06]]),
    'deck.obj': boxes([[4, 0.08, 4], [0, -0.04, 0]], [[1, 0.9, 0.5], [0, 0.45, -0.9]]),
  });
}

export const named = (room, name) => [...room.objects.values()].find((object) => object.name === name);
