// The second built-in scene: a two-storey plant room, with a pump to isolate, strip, carry and rebuild.

import { zone } from '../manifest.js';
import type { Sample } from '../manifest.js';
import { around } from '../shapes.js';
import { building, LAMPS } from './building.js';
import { controlItems, controlPanel, TAG_SOCKETS } from './controls.js';
import { doorItems, fan, furnishings, scaffold } from './fittings.js';
import { gallery, ladder } from './gallery.js';
import { hoistItems, HOOK_SOCKET, runways } from './hoist.js';
import { BENCH, GALLERY, HALL, PUMP, SPAWNS, STORE } from './layout.js';
import { LIFT_ZONE, liftItems, liftShaft } from './lift.js';
import { pipework } from './pipework.js';
import { couplingGuards, PUMP_SEAT, pumpItems, pumpSets } from './pump.js';
import { benches, TOOL_SOCKETS, toolItems } from './tools.js';

export function pumpRoom(): Sample {
  const benchTop = GALLERY.height + BENCH.height;
  const parts = [...building(), ...gallery(), pipework(), pumpSets(), controlPanel(), benches(), runways(), liftShaft(), furnishings(), fan()];
  return {
    world: [
      { name: 'building', parts, lamps: LAMPS },
      { name: 'ladder', parts: [ladder()], climb: true },
      { name: 'guards', parts: [couplingGuards()], layer: 'guards' },
      { name: 'scaffold', parts: [scaffold()], layer: 'scaffold' },
    ],
    spawn: SPAWNS,
    objects: [...pumpItems(), ...controlItems(), ...toolItems(), ...hoistItems(), ...liftItems(), ...doorItems()],
    sockets: [PUMP_SEAT, ...TAG_SOCKETS, ...TOOL_SOCKETS, HOOK_SOCKET],
    zones: [
      zone('pump bay', around(PUMP[0], 2), [0, 2.5], [PUMP[2] - 1.5, PUMP[2] + 1.2]),
      zone('gallery', [HALL.west, HALL.east], [GALLERY.height, HALL.height], [HALL.north, GALLERY.south]),
      zone('bench top', BENCH.x, [benchTop, benchTop + 0.6], BENCH.z),
      zone('store', [STORE.west, STORE.east], [0, STORE.height], [STORE.north, HALL.north - 0.2]),
      LIFT_ZONE,
    ],
  };
}
