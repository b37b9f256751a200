// The default scene: a hall with a bench, a store and a mezzanine.

import type { Sample } from '../manifest.js';
import { building } from './building.js';
import { fittings, mounts } from './fittings.js';
import { furniture } from './furniture.js';
import { SPAWNS, ZONES } from './layout.js';
import { mezzanine } from './mezzanine.js';
import { objects } from './objects.js';
import { rack, SOCKETS } from './rack.js';

export function workshop(): Sample {
  const items = [...objects(), ...fittings()];
  const parts = [...building(), ...mezzanine(), ...furniture(), ...mounts(), rack(items)];
  return { world: [{ name: 'building', parts }], spawn: SPAWNS, objects: items, sockets: SOCKETS, zones: ZONES };
}
