// The real buildings in IFC: every door is opened and walked through from each side, on a desktop and by hand.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Box3, Vector3 } from 'three';
import { connect } from '../../clients/js/dist/index.js';
import { DesktopUser, meshesOfGlb } from '../e2e/sdk/support/desktop-user.mjs';
import { passByHand, passOnDesktop, sidesOf, standBefore } from '../e2e/sdk/support/doorways.mjs';
import { useSimulation } from '../e2e/sdk/support/simulation.mjs';
import { inspectReport } from '../e2e/support/inspect.mjs';
import { scratchFolder } from '../e2e/support/inspect-scenes.mjs';
import { startServer } from '../e2e/support/server.mjs';

const data = process.env.HOLDFAST_TEST_DATA;
assert.ok(data, 'HOLDFAST_TEST_DATA must name the folder of test files');
const { folder, here, save } = scratchFolder();

// The areas are what can be reached after IfcConvert, with no doors.
const BUILDINGS = [
  { name: 'duplex', leaves: 14, spaces: 21, area: 125 },
  { name: 'AC20-FZK-Haus', leaves: 6, spaces: 7, area: 330 },
];

const server = await startServer({ args: BUILDINGS.map(({ name }) => join(data, 'bim', `${name}.ifc`)) });
for (const building of BUILDINGS) {
  const room = await connect(server.roomUrl(building.name), { scene: building.name });
  building.glb = join(folder, save(`${building.name}.glb`, Buffer.from(await (await fetch((await room.scene()).world[0].mesh)).arrayBuffer())));
  building.meshOf = await meshesOfGlb(building.glb);
  room.close();
}
await server.stop();
const simulation = useSimulation({ scenes: BUILDINGS.map(({ glb }) => glb) });

/** The middle of what sticks out the farthest on one side of a leaf. */
function handleOf(mesh, side) {
  const points = [];
  mesh.updateMatrixWorld();
  mesh.traverse(({ geometry, matrixWorld }) => {
    for (let i = 0; i < (geometry?.attributes.position.count ?? 0); i++) points.push(new Vector3().fromBufferAttribute(geometry.attributes.position, i).applyMatrix4(matrixWorld));
  });
  const farthest = Math.max(...points.map(({ z }) => side * z));
  return new Box3().setFromPoints(points.filter(({ z }) => side * z > farthest - 0.021)).getCenter(new Vector3()).toArray();
}

for (const { name, leaves, spaces, area, glb, meshOf } of BUILDINGS) {
  test(`${name} has its doors and spaces, and its floor can be reached`, () => {
    const { objects, zones, warnings, reachable } = inspectReport([glb, '--map', 'plan.svg'], here);
    assert.deepEqual([objects.length, zones.length, warnings], [leaves, spaces, []]);
    assert.ok(reachable.area > 0.95 * area, `${reachable.area} m² can be reached`);
  });

  const ways = {
    'on a desktop': (room) => ((user) => (doorway) => passOnDesktop(user, doorway))(new DesktopUser(room, meshOf)),
    'with a controller': (room) => (doorway) => passByHand(room, doorway, handleOf(meshOf(doorway.leaf), doorway.side), false),
    'with a bare hand': (room) => (doorway) => passByHand(room, doorway, handleOf(meshOf(doorway.leaf), doorway.side), true),
  };
  for (const [way, prepare] of Object.entries(ways)) {
    simulation.test(`every door of ${name} is passed ${way}`, async () => {
      const [room, instructor] = await simulation.joinNewRoom({ scene: name }, { role: 'instructor' });
      const [pass, faults] = [prepare(room), []];
      for (const doorway of sidesOf(room)) {
        const fault = (await standBefore(instructor, room, doorway)) ? await pass(doorway) : 'there is nowhere to stand';
        if (fault) faults.push(`${doorway.label}: ${fault}`);
      }
      assert.deepEqual(faults, []);
    });
  }
}
