// What isolates the pump: its control panel, its two valves and the lock-out tag.

import type { Condition, Item, Socket } from '../manifest.js';
import { BRASS, IRON, RED, STEEL, YELLOW } from '../materials.js';
import type { Material } from '../materials.js';
import { Picture } from '../picture.js';
import { around, box, cylinder, hoop, placed, rod, tipped, turned } from '../shapes.js';
import type { Part, Point, Solid } from '../shapes.js';
import { GO, GREY, INK, SLATE } from './finishes.js';
import { CONTROLS, offset, PUMP } from './layout.js';
import { handwheel, WHEEL_RADIUS, wheelOf } from './pipework.js';
import { notice, sign, sticker } from './signs.js';

const VALVE_TURNS = 2;
const BUTTON_TRAVEL = 0.012;
/** The middle of the panel's face, and where things are on it. */
const FACE = offset(CONTROLS, [0, 1.15, 0]);
const [START, STOP, ISOLATOR, TAG] = [-0.225, -0.085, 0.075, 0.225].map((x): Point => [x, x > 0.2 ? 0.06 : 0, 0]);

export const TAG_SOCKETS: readonly Socket[] = [
  { name: 'tag peg', position: offset(FACE, offset(TAG, [0, 0, 0.04])), rotation: [0, 0, 0, 1], radius: 0.1, accepts: ['tag'] },
  // The valve has whole turns, so this is at the bottom of its wheel when it is closed.
  { name: 'lock-out point', parent: 'suction valve', position: offset(wheelOf(PUMP, -1), [0, -WHEEL_RADIUS, 0.032]), rotation: [0, 0, 0, 1], radius: 0.1, accepts: ['tag'] },
];

export const ISOLATED: readonly Condition[] = [
  { object: 'isolator', at: 'off' },
  { object: 'suction valve', at: 'closed' },
  { object: 'discharge valve', at: 'closed' },
  { socket: 'lock-out point' },
];

/** A mushroom head that springs back. `position` is on the surface that it is set in, which faces +Z before `yaw`. */
export function pushButton(name: string, material: Material, position: Point, yaw = 0): Item {
  const head = turned(material, 16, [[0.012, 0], [0.012, 0.026]], [[0.012, 0.026], [0.028, 0.026]], [[0.028, 0.026], [0.028, 0.036], [0.02, 0.043], [0, 0.046]]);
  const joint = { type: 'slider', axis: [0, 0, -1], min: 0, max: BUTTON_TRAVEL, spring: 0, labels: { min: 'released', max: 'pressed' } } as const;
  return { name, solids: tipped([head]), position, yaw: yaw || undefined, joint };
}

function legend(): Picture {
  const picture = new Picture([0.62, 0.36], 0xdfe1de, 900).band([0.12, 0.18], INK.blue).text('PUMP P-101', [0, 0.15], 0.03, INK.white);
  const disc = ([x, y]: Point, width: number, color: number) => picture.line([[x, y], [x, y]], width, color);
  disc(START, 0.075, INK.black);
  disc(STOP, 0.1, INK.yellow);
  disc(ISOLATOR, 0.125, INK.yellow);
  for (const [words, [x]] of [['START', START], ['STOP', STOP], ['ISOLATOR', ISOLATOR]] as const) picture.text(words, [x, -0.1], 0.02, INK.black);
  return picture.text('ON', [ISOLATOR[0], 0.08], 0.016, INK.black).text('OFF', [ISOLATOR[0] - 0.07, 0.055], 0.016, INK.black).text('LOCK-OUT', [TAG[0], 0.098], 0.016, INK.red);
}

export function controlPanel(): Part {
  const steps = ['PRESS STOP', 'TURN THE ISOLATOR OFF', 'CLOSE BOTH VALVES', 'TAG THE SUCTION VALVE', 'TAKE OUT THE 4 BOLTS', 'COVER, SEAL, IMPELLER', 'UNCLAMP. LIFT WITH 2 PEOPLE'];
  const solids = [
    box(GREY, around(0, 0.66), around(0, 0.4), [-0.18, 0]),
    sticker(legend()),
    ...placed([rod(STEEL, [0, -0.012, 0], [0, -0.012, 0.028], 0.005)], TAG),
    ...placed(sign(notice('STRIPPING THE PUMP', INK.blue, 0.66, steps, 0.025, true)), [0, 0.47, -0.06]),
    ...[-0.27, 0.27].flatMap((x) => [
      box(SLATE, around(x, 0.05), [-FACE[1], 0.68], [-0.11, -0.06]),
      box(SLATE, around(x, 0.14), [-FACE[1], 0.012 - FACE[1]], [-0.2, 0]),
    ]),
    ...[-0.06, 0, 0.06].map((x) => rod(IRON, [x, -0.2, -0.1], [x, -FACE[1], -0.1], 0.012)),
  ];
  return { name: 'control panel', solids: placed(solids, FACE) };
}

/** A padlock and its card, hanging from the origin. */
function tag(): Solid[] {
  const card = placed([box(RED, around(0, 0.08), around(0, 0.1), around(0, 0.004)), sticker(notice('DANGER', INK.red, 0.074, ['DO NOT', 'OPERATE', 'LOCKED', 'OUT'], 0.0078), 0.002)], [0, -0.125, 0]);
  return [
    ...placed([hoop(STEEL, 0.014, 0.003, 8, Math.PI)], [0, -0.012, 0]),
    ...[-0.014, 0.014].map((x) => rod(STEEL, [x, -0.012, 0], [x, -0.034, 0], 0.003)),
    box(BRASS, around(0, 0.044), [-0.076, -0.034], around(0, 0.02)),
    ...card,
  ];
}

export function controlItems(): Item[] {
  const wheel = handwheel();
  const open = 360 * VALVE_TURNS;
  const joint = { type: 'hinge', axis: [0, 0, 1], min: 0, max: open, value: open, labels: { min: 'closed', max: 'open' } } as const;
  const knob = [...tipped([cylinder(RED, 0.035, [0.001, 0.016])]), box(RED, around(0, 0.02), [-0.04, 0.058], [0.016, 0.05]), box(YELLOW, around(0, 0.006), [0.02, 0.055], [0.05, 0.051])];
  return [
    pushButton('stop button', RED, offset(FACE, STOP)),
    pushButton('start button', GO, offset(FACE, START)),
    { name: 'isolator', solids: knob, position: offset(FACE, ISOLATOR), push: false, joint: { type: 'hinge', axis: [0, 0, 1], min: 0, max: 90, labels: { min: 'on', max: 'off' } } },
    { name: 'suction valve', solids: wheel, position: wheelOf(PUMP, -1), joint, requires: [{ socket: 'lock-out point', not: true }] },
    { name: 'discharge valve', solids: wheel, position: wheelOf(PUMP, 1), joint },
    { name: 'tag', solids: tag(), position: TAG_SOCKETS[0].position, mass: 0.15 },
  ];
}
