// The recorded lifts of the data folder, as scenes and inputs for the SDK.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { act } from '../../e2e/support/sdk.mjs';

const FOLDER = join(process.env.HOLDFAST_TEST_DATA, 'lifts');
const PLACE = [0, 0.9, -0.5]; // On the table, under the object.
const slab = (y, half, z) => [[-1, 1], [1, 1], [1, -1], [-1, -1]].map(([east, south]) => `v ${east * half} ${y} ${z + south * half}\n`).join('') + 'f -4 -3 -2 -1\n';

/** The first lift of each recording. Its `files` are a scene called `name`, in which the object lies as it really did. */
export function firstLifts() {
  return readdirSync(FOLDER).filter((file) => file.endsWith('.json')).map((file) => {
    const { rate, mesh, scale, frames, lifts: [lift] } = JSON.parse(readFileSync(join(FOLDER, file)));
    const name = file.replace('.json', '');
    const [x, , z, ...rotation] = frames[lift.rest].object;
    const shift = [PLACE[0] - x, PLACE[1] - lift.table, PLACE[2] - z];
    const placed = (points) => points.map((value, i) => value + shift[i % 3]);
    const placeAt = (frame) => placed(frames[frame].object.slice(0, 3));
    const files = {
      'room.obj': slab(0, 5, 0) + slab(PLACE[1], 0.25, PLACE[2]),
      [mesh]: readFileSync(join(FOLDER, mesh), 'utf8'),
      [file]: { world: [{ mesh: 'room.obj' }], spawn: [{ position: [0, 0, 0] }], objects: [{ name, mesh, scale, position: placeAt(lift.rest), rotation }] },
    };
    const handsAt = (frame) => ({ left: { joints: placed(frames[frame].left) }, right: { joints: placed(frames[frame].right) } });
    return { ...lift, name, rate, files, placeAt, handsAt };
  });
}

/** Plays the hands from one frame of the recording to another, and calls `watch` with each view and frame. */
export function playLift(room, lift, from, to, watch) {
  const inputAt = (t) => lift.handsAt(from + Math.round(t * (to - from)));
  return act(room, (to - from) / lift.rate, inputAt, { rate: lift.rate, watch: (view, frame) => watch?.(view, from + frame) });
}
